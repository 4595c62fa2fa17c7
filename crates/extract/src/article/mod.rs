//! A page to its article.

mod about;
mod addresses;
mod body;
mod clutter;
mod dateline;
mod flow;
mod headline;
mod layout;
mod role;
mod slim;
mod teaser;
mod text;
mod totals;
mod wording;

use scraper::Html;
use url::Url;

use crate::declared::Declared;
use crate::{Document, Published, Refusal, charset, entities, is_challenge, line, refusal};

const MAX_LINE_CHARS: usize = 500;
/// Less than a sentence, in Latin letters.
const MIN_TEXT: usize = 40;
/// A page with less may be one that a script fills in.
const SCANT_TEXT: usize = 300;

/// What was read from an article's page.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Article {
    /// The headline, without the site's name.
    pub title: Option<String>,
    pub published: Option<Published>,
    /// Plain and uncut, with a blank line between paragraphs. It is filled in even if the page is refused.
    pub text: String,
    /// The picture that the publisher offers for sharing; always http or https.
    pub image_url: Option<Url>,
    pub publication: Option<String>,
    /// The addresses that the page gives as its own: canonical, short, AMP and Open Graph. They may be wrong.
    pub stated_addresses: Vec<Url>,
    /// Why the page must not be used, if it must not.
    pub refused: Option<Refusal>,
}

/// Reads a page as an article. A meta tag named `agent` binds as `robots` does.
pub fn article(document: &Document, agent: Option<&str>) -> Article {
    let source = charset::decode(document.body, document.content_type);
    let html = Html::parse_document(&slim::slim(&source));
    let declared = Declared::read(&html);
    let layout = flow::lay_out(&html, about::host(document.url).unwrap_or_default());

    let publications = about::publications(&declared);
    let headline = headline::headline(&layout, &declared, &about::site_names(&publications, document.url));
    let descriptions: Vec<&str> = declared.metas(&["og:description", "description"]).take(4).collect();
    let paragraphs = text::paragraphs(&layout, headline.paragraph, &descriptions);
    let mut length: usize = paragraphs.iter().map(|&index| layout.paragraphs[index].unlinked()).sum();
    let mut text = layout.text(paragraphs.iter().copied());
    if length < SCANT_TEXT
        && let Some(stated) = about::article_body(&declared).filter(|stated| stated.len() > 2 * text.len())
    {
        (length, text) = (stated.len(), stated);
    }

    let refused = is_challenge(document.body)
        .then_some(Refusal::Challenge)
        .or_else(|| refusal::declared(&declared, agent))
        .or_else(|| refusal::stand_in(&html))
        .or_else(|| teaser::is_teaser(&layout, headline.paragraph, &paragraphs).then_some(Refusal::Paywall))
        .or_else(|| teaser::has_subscribe_button(&html, length).then_some(Refusal::Paywall))
        .or_else(|| (length < MIN_TEXT || only_asks_for_scripts(&text)).then_some(Refusal::NoText))
        .or_else(|| (!charset::is_text(document.body)).then_some(Refusal::NoText));
    Article {
        title: headline.title,
        published: dateline::published(&layout, &declared, headline.paragraph, document.url),
        text,
        image_url: about::image_url(&html, &declared, document.url),
        publication: publications
            .into_iter()
            .next()
            .or(headline.suffix)
            .or_else(|| about::host(document.url).and_then(one_line)),
        stated_addresses: addresses::stated_addresses(&html, &declared, document.url),
        refused,
    }
}

fn only_asks_for_scripts(text: &str) -> bool {
    const REQUESTS: &str = "please enable javascript|you need to enable javascript|you must enable javascript|\
        site requires javascript|javascript is disabled in your|aktivieren sie javascript|veuillez activer javascript";
    text.len() < SCANT_TEXT && !text.contains('\n') && refusal::mentions(&text.to_lowercase(), REQUESTS)
}

/// Templates often escape a title twice, and JSON-LD is never unescaped by the parser.
fn one_line(text: &str) -> Option<String> {
    let line = line::tidy(&entities::decode(&entities::decode(text)), 4 * MAX_LINE_CHARS)?;
    Some(line.chars().take(MAX_LINE_CHARS).collect())
}
