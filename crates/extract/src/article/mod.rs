//! A page to its article.

mod about;
pub(crate) mod addresses;
mod authors;
mod body;
mod clutter;
mod dateline;
mod details;
mod flow;
mod headline;
mod hover;
mod language;
mod layout;
mod noscript;
mod nosnippet;
mod place;
mod role;
mod selecting;
mod slim;
mod teaser;
mod text;
mod totals;
mod wording;
mod wrappers;

use scraper::Html;
use url::Url;

pub use self::details::ArticleDetails;
use self::place::Page;
pub use self::selecting::{Selected, SelectorMiss, article_by};
use crate::date::Order;
use crate::declared::Declared;
use crate::refusal::{self, Refused};
use crate::{Document, Limits, Published, Refusal, charset, entities, is_challenge, line};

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
    /// When it first appeared, or when it was changed if that is all the page tells. `None` if neither the
    /// page nor its address says.
    pub published: Option<Published>,
    /// Whether `published` is surely the date of publication, and so better than a listing's.
    #[doc(hidden)]
    pub is_surely_dated: bool,
    /// Plain and uncut, with a blank line between paragraphs. It is filled in even if the page is refused.
    pub text: String,
    /// The text without its parts that are marked `data-nosnippet`, if it has any. Empty if that leaves
    /// less than a sentence.
    #[doc(hidden)]
    pub unmarked_text: Option<String>,
    /// The picture that the publisher offers for sharing; always http or https.
    pub image_url: Option<Url>,
    /// The site's name as the page gives it, or else its host.
    pub publication: Option<String>,
    /// The addresses that the page gives as its own: canonical, short, AMP and Open Graph. They may be wrong.
    #[doc(hidden)]
    pub stated_addresses: Vec<Url>,
    /// Why the page must not be used, if it must not.
    pub refused: Option<Refusal>,
    /// What on the page shows it to be `noai` or paywalled, such as a tag with its value.
    #[doc(hidden)]
    pub evidence: Option<String>,
    /// What its robots meta tags allow to be shown.
    #[doc(hidden)]
    pub limits: Limits,
    /// The rest of what the page says of it.
    pub details: ArticleDetails,
}

/// Reads a page as an article. A meta tag named `agent` binds as `robots` does.
pub fn article(document: &Document, agent: Option<&str>) -> Article {
    read_page(document, agent).0
}

/// Also says whether it was read with the text that the page keeps in `<noscript>`.
fn read_page(document: &Document, agent: Option<&str>) -> (Article, bool) {
    let source = charset::decode(document.body, document.content_type);
    let (slim, has_noscript_text) = slim::slim_noting_noscript(&source);
    let html = Html::parse_document(&slim);
    let found = read(document, agent, &source, &html);
    // What a page keeps for readers without scripts is no way round its refusal or its paywall.
    if !has_noscript_text
        || !matches!(found.refused, None | Some(Refusal::NoText))
        || teaser::has_paywall_box(&html)
    {
        return (found, false);
    }
    let fuller = read(document, agent, &source, &Html::parse_document(&slim::slim_with_noscript(&source)));
    let is_same_story =
        found.text.len() < SCANT_TEXT || found.text.lines().take(20).all(|line| fuller.text.contains(line));
    if is_same_story && fuller.text.len() > found.text.len() { (fuller, true) } else { (found, false) }
}

fn read(document: &Document, agent: Option<&str>, source: &str, html: &Html) -> Article {
    let declared = Declared::read(html);
    let mut layout = flow::lay_out(html, about::host(document.url).unwrap_or_default());

    let publications = about::publications(&declared);
    let site_names = about::site_names(&publications, document.url);
    let headline = headline::headline(&layout, &declared, &site_names);
    let paragraphs = text::paragraphs(&mut layout, headline.paragraph, &descriptions(&declared));
    let mut length: usize = paragraphs.iter().map(|&index| layout.paragraphs[index].unlinked()).sum();
    let mut text = layout.text(paragraphs.iter().copied());
    let mut unmarked_text = nosnippet::text(&layout, &paragraphs);
    if length < SCANT_TEXT
        && let Some(stated) = about::article_body(&declared).filter(|stated| stated.len() > 2 * text.len())
    {
        if unmarked_text.is_none() && nosnippet::may_be_in(&layout, &stated) {
            unmarked_text = Some(text);
        }
        (length, text) = (stated.len(), stated);
    }

    let teaser = || {
        let is_teaser = teaser::is_teaser(&layout, headline.paragraph, &paragraphs)
            || teaser::has_subscribe_button(html, length);
        is_teaser
            .then(|| Refused::by(Refusal::Paywall, "a short text ends in a demand to subscribe or register"))
    };
    let refused = is_challenge(document.body)
        .then(|| Refusal::Challenge.into())
        .or_else(|| refusal::declared(&declared, agent))
        .or_else(|| refusal::stand_in(html).map(Refused::stand_in))
        .or_else(teaser)
        .or_else(|| (length < MIN_TEXT || only_asks_for_scripts(&text)).then(|| Refusal::NoText.into()))
        .or_else(|| (!charset::is_text(document.body)).then(|| Refusal::NoText.into()));

    let page = Page::new(&layout, headline.paragraph, &paragraphs);
    let language_tag = language::declared_tag(html, &declared);
    let language = language::of(&text, &language_tag);
    let details = ArticleDetails {
        authors: authors::authors(&page, &declared, &site_names),
        language: language.map(str::to_owned),
        canonical_url: addresses::canonical(html, &declared, document.url),
    };
    let image_url = about::image_url(html, &declared, document.url);
    let dated = dateline::published(&dateline::Evidence {
        page: &page,
        declared: &declared,
        source,
        addresses: &[document.url, details.canonical_url.as_ref().unwrap_or(document.url)],
        picture: image_url.as_ref(),
        order: Order::customary(language, &language_tag, document.url),
    });
    Article {
        title: headline.title,
        published: dated.map(|(date, _)| date),
        is_surely_dated: dated.is_some_and(|(_, is_sure)| is_sure),
        text,
        unmarked_text: unmarked_text.map(|rest| if rest.len() < MIN_TEXT { String::new() } else { rest }),
        image_url,
        publication: publications
            .into_iter()
            .next()
            .or(headline.suffix)
            .or_else(|| about::host(document.url).and_then(one_line)),
        stated_addresses: addresses::stated_addresses(html, &declared, document.url),
        refused: refused.as_ref().map(|refused| refused.refusal),
        evidence: refused.and_then(|refused| refused.evidence),
        limits: Limits::declared(&declared, agent),
        details,
    }
}

fn descriptions<'a>(declared: &'a Declared) -> Vec<&'a str> {
    declared.metas(&["og:description", "description"]).take(4).collect()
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
