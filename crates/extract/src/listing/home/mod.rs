//! Home pages: the feeds they name, and the dated articles they link to.

mod address;
mod cards;
mod dates;
mod feeds;
mod links;
mod outline;
mod structured;

use std::collections::HashMap;

use scraper::Html;
use url::Url;

use self::address::Site;
use super::xml::{self, Token};
use super::{Entry, Listing, ListingKind, title};
use crate::declared::Declared;
use crate::{Refusal, nesting, refusal};

const MAX_LINKS: usize = 10_000;
const MAX_ENTRIES: usize = 2_000;

/// One link to an article. The same article is often linked several times.
struct ArticleLink {
    /// Its place in the document.
    position: usize,
    url: Url,
    title: Option<String>,
    /// How surely `title` is the headline.
    strength: links::Strength,
    /// Whether the link is a picture or a prompt, with no words of its own.
    lacks_text: bool,
    date: Option<dates::Date>,
}

impl ArticleLink {
    fn title_rank(&self) -> impl Ord {
        (self.title.is_some(), !self.lacks_text, self.strength)
    }

    fn may_be_a_name(&self) -> bool {
        self.strength != links::Strength::Heading
            && self.title.as_ref().is_none_or(|it| it.split(' ').count() <= 4)
    }
}

pub(super) fn read(text: &str, url: &Url) -> Listing {
    if !is_html(text) {
        // A server's bare "Service Unavailable" is an outage like any other.
        let as_heading = Html::parse_document(&format!("<h1>{}", &text[..text.floor_char_boundary(200)]));
        let is_error = refusal::stand_in(&as_heading).is_some();
        return Listing::empty(if is_error { ListingKind::StandIn } else { ListingKind::Unknown });
    }
    let html = Html::parse_document(&nesting::cap(text));
    let site = Site::of(&html, url);
    let mut article_links = cards::article_links(&html, &site);
    article_links.extend(structured::article_links(&html, &site));
    let entries = merge(article_links);
    let feeds = feeds::named(&html, &site);
    // A page of nothing but links under a cookie banner looks like a consent wall, but its feed is wanted.
    let stands_in = |refusal| refusal != Refusal::ConsentWall || feeds.is_empty();
    if entries.is_empty() && refusal::stand_in(&html).is_some_and(stands_in) {
        return Listing::empty(ListingKind::StandIn);
    }
    Listing { kind: ListingKind::HomePage, title: site_name(&html), home: None, feeds, entries }
}

fn is_html(text: &str) -> bool {
    const TAGS: [&str; 19] = [
        "html", "head", "body", "meta", "title", "link", "script", "div", "p", "a", "h1", "h2", "main",
        "article", "section", "ul", "table", "nav", "br",
    ];
    let is_tag = |token| matches!(token, Token::Start(tag) if tag.name.is_any(&TAGS));
    let is_other_xml = text.trim_start().starts_with("<?xml") && !text.contains("<html");
    !text.trim_start().starts_with(['{', '[', '%'])
        && !is_other_xml
        && xml::tokens(text.as_bytes()).take(200).any(is_tag)
}

/// An entry for each address that is dated anywhere, with its best title and date.
fn merge(article_links: Vec<ArticleLink>) -> Vec<Entry> {
    let mut articles: HashMap<String, ArticleLink> = HashMap::new();
    for article_link in article_links {
        let key = address::key(&article_link.url);
        match articles.get_mut(&key) {
            None => drop(articles.insert(key, article_link)),
            Some(known) => {
                if article_link.title_rank() > known.title_rank() {
                    (known.title, known.strength, known.lacks_text) =
                        (article_link.title, article_link.strength, article_link.lacks_text);
                }
                known.date = dates::Date::best([known.date, article_link.date].into_iter().flatten());
            }
        }
    }
    let mut dated: Vec<ArticleLink> =
        articles.into_values().filter(|article| article.date.is_some()).collect();
    dated.sort_by_key(|article| article.position);
    let entry =
        |ArticleLink { url, title, date, .. }| Entry::new(url, title, date.and_then(|date| date.published));
    dated.into_iter().take(MAX_ENTRIES).map(entry).collect()
}

fn site_name(html: &Html) -> Option<String> {
    const FRONT_PAGE: [&str; 9] = [
        "home",
        "homepage",
        "home page",
        "front page",
        "forside",
        "forsiden",
        "hjem",
        "startseite",
        "accueil",
    ];
    let declared = Declared::read(html);
    let from_title = || {
        let parts =
            declared.title.as_deref()?.split(['|', '–', '—', '·', '•']).flat_map(|part| part.split(" - "));
        parts.filter_map(title).find(|part| !FRONT_PAGE.contains(&part.to_lowercase().as_str()))
    };
    declared.metas(&["og:site_name", "application-name"]).find_map(title).or_else(from_title)
}
