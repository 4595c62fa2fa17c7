//! Pages served with status 200 in place of the one asked for: errors, sign-in pages and consent walls.

use scraper::{ElementRef, Html, Node};

use super::stock_phrases::{
    APOLOGIES, CONSENT_BUTTONS, CONSENT_HEADINGS, CONSENT_TOPICS, ERROR_HEADINGS, MISSING, OURSELVES,
    OUTAGES, PRONOUNS, SIGN_IN_HEADINGS, WELCOMES,
};
use super::{Refusal, after_opening, mentions};
use crate::declared::is_json_ld;
use crate::{Document, charset, nesting};

/// A page with more running text than this is real content.
const MAX_ERROR_PROSE: usize = 700;
const PROSE_LENGTH: usize = 80;

/// A page with no more text than this, links aside, is only its message.
const MAX_MESSAGE: usize = 400;
/// A stock phrase may come with this many words, such as the site's name. More make it a headline.
const MAX_EXTRA_WORDS: usize = 3;
/// An error's message is among the first headings, and those after it are other stories'.
const MAX_LATER_HEADINGS: usize = 3;
const MAX_WALL_LINKS: usize = 12;

/// The kind of page that stands in for the real one, if this is such a page.
pub(crate) fn stand_in(html: &Html) -> Option<Refusal> {
    let page = Outline::read(html).filter(|page| !page.describes_content)?;
    if page.is_error() {
        Some(Refusal::ErrorPage)
    } else if page.is_sign_in() {
        Some(Refusal::Paywall)
    } else {
        page.is_consent_wall().then_some(Refusal::ConsentWall)
    }
}

/// Whether it is an error page that says the site is down, and not that there is no such page.
#[doc(hidden)]
pub fn is_outage_page(document: &Document) -> bool {
    let text = charset::decode(document.body, document.content_type);
    Outline::read(&Html::parse_document(&nesting::cap(&text))).is_some_and(|page| {
        let says = |phrases| page.title.iter().chain(&page.h1).any(|heading| mentions(heading, phrases));
        page.is_error() && says(OUTAGES) && !says(MISSING)
    })
}

/// Whether a heading announces an error, as opposed to reporting one.
fn is_error_heading(heading: &str) -> bool {
    let without_apology = after_opening(heading, APOLOGIES);
    let is_about_itself = without_apology.or(after_opening(heading, OURSELVES)).is_some();
    let without_status = after_opening(heading, "403|404|410|451|500|502|503|504");
    let is_stock = |text: &str| is_one_of(text, ERROR_HEADINGS) || is_one_of(text, OUTAGES);
    [Some(heading), without_apology, without_status].into_iter().flatten().any(is_stock)
        || is_mostly(heading, MISSING)
        || (is_about_itself && mentions_error(heading))
}

fn mentions_error(heading: &str) -> bool {
    heading.len() < 120 && (mentions(heading, MISSING) || mentions(heading, OUTAGES))
}

fn pieces(heading: &str) -> impl Iterator<Item = &str> {
    let pieces = heading.split(['|', '–', '—', '·']).flat_map(|piece| piece.split(" - "));
    pieces
        .map(|piece| piece.trim_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|piece| !piece.is_empty())
}

/// Whether a heading is one of the phrases and at most a site's name. A third piece would be a section.
fn is_one_of(heading: &str, phrases: &str) -> bool {
    pieces(heading).count() <= 2
        && pieces(heading).any(|piece| phrases.split('|').any(|known| known == piece))
}

fn is_mostly(heading: &str, phrases: &str) -> bool {
    let words = |text: &str| text.split(' ').count();
    let is_most_of =
        |piece: &str, known: &str| piece.contains(known) && words(piece) <= words(known) + MAX_EXTRA_WORDS;
    heading.len() < 120
        && pieces(heading).any(|piece| phrases.split('|').any(|known| is_most_of(piece, known)))
}

#[derive(Default)]
struct Outline {
    /// In lower case, like `h1`.
    title: Option<String>,
    h1: Option<String>,
    /// Such a title settles it, however many teasers the page offers instead.
    is_titled_missing: bool,
    /// Bytes of running text about anything but consent.
    prose: usize,
    /// Bytes of running text that asks for consent, and that only tells of it.
    consent_notice: usize,
    consent_report: usize,
    /// Bytes of all text but links and the first headings.
    text: usize,
    /// A later heading or a sentence announces an error.
    has_error_message: bool,
    later_headings: usize,
    links: usize,
    has_password_field: bool,
    has_accept_button: bool,
    /// It has the structured data of an article or an offer.
    describes_content: bool,
}

impl Outline {
    /// `None` as soon as the page has too much text to be a stand-in.
    fn read(html: &Html) -> Option<Self> {
        let mut outline = Self::default();
        let mut waiting = vec![html.tree.root()];
        while let Some(node) = waiting.pop() {
            if let Node::Text(text) = node.value() {
                outline.add_text(text.trim());
            }
            if outline.prose > 2 * MAX_ERROR_PROSE && !outline.is_titled_missing {
                return None;
            }
            if ElementRef::wrap(node).is_none_or(|element| outline.enter(element)) {
                waiting.extend(node.children().rev());
            }
        }
        Some(outline)
    }

    /// Records what an element shows about the page, and returns whether the text inside it counts.
    fn enter(&mut self, element: ElementRef) -> bool {
        match element.value().name() {
            "script" if element.attr("type").is_some_and(is_json_ld) => {
                self.describes_content |=
                    element.text().any(|json| mentions(json, "\"offers\"|\"headline\""));
            }
            "meta" => self.describes_content |= element.attr("property") == Some("article:published_time"),
            "button" | "input" | "a" => {
                let label = element.attr("value").map_or_else(|| label(element), str::to_lowercase);
                self.has_accept_button |=
                    label == "ok" || (label.len() < 40 && mentions(&label, CONSENT_BUTTONS));
                self.has_password_field |= element.attr("type") == Some("password");
                self.links += usize::from(element.value().name() == "a");
            }
            "title" if self.title.is_none() => {
                self.is_titled_missing = is_one_of(self.title.insert(label(element)), MISSING);
            }
            "h1" if self.h1.is_none() => self.h1 = Some(label(element)),
            "h1" | "h2" if self.later_headings < MAX_LATER_HEADINGS => {
                self.later_headings += 1;
                self.has_error_message |= is_error_heading(&label(element));
                return true;
            }
            "script" | "style" | "noscript" | "template" | "svg" | "nav" | "footer" => {}
            _ => return true,
        }
        false
    }

    fn add_text(&mut self, text: &str) {
        self.text += text.len();
        if text.is_empty() || (text.len() < PROSE_LENGTH && self.text > MAX_MESSAGE) {
            return;
        }
        let lower = text.to_lowercase().replace('’', "'");
        let is_about_itself =
            [APOLOGIES, OURSELVES].iter().any(|openings| after_opening(&lower, openings).is_some());
        if self.text <= MAX_MESSAGE && is_about_itself && mentions(&lower, MISSING) {
            self.has_error_message = true;
        } else if text.len() >= PROSE_LENGTH {
            let is_pronoun = |word: &str| PRONOUNS.split('|').any(|pronoun| pronoun == word);
            let total = if !mentions(&lower, CONSENT_TOPICS) {
                &mut self.prose
            } else if lower.split(' ').take(60).any(is_pronoun) {
                &mut self.consent_notice
            } else {
                &mut self.consent_report
            };
            *total += text.len();
        }
    }

    fn is_error(&self) -> bool {
        let is_bare = self.prose < 2 * PROSE_LENGTH && self.text <= MAX_MESSAGE;
        self.is_titled_missing
            || (self.prose <= MAX_ERROR_PROSE && self.headings().any(is_error_heading))
            || (self.prose == 0 && self.headings().any(mentions_error))
            || (is_bare && self.has_error_message)
    }

    fn is_sign_in(&self) -> bool {
        // The title goes first, since a page's first heading may be that of a sign-in dialog.
        self.has_password_field
            && self.prose <= MAX_ERROR_PROSE
            && self
                .headings()
                .take(if self.text <= MAX_MESSAGE && self.prose == 0 { 2 } else { 1 })
                .any(|heading| is_one_of(heading, SIGN_IN_HEADINGS))
    }

    fn headings(&self) -> impl Iterator<Item = &str> {
        self.title.as_deref().into_iter().chain(self.h1.as_deref())
    }

    /// A banner over a real page is not a wall: the page has a heading or text of its own.
    fn is_consent_wall(&self) -> bool {
        let announced = self.headings().any(|heading| is_mostly(heading, CONSENT_HEADINGS));
        let heads_notice = |h1: &str| {
            self.consent_notice > self.consent_report
                && self.links <= MAX_WALL_LINKS
                && [CONSENT_HEADINGS, CONSENT_TOPICS, WELCOMES].iter().any(|phrases| mentions(h1, phrases))
        };
        let nothing_else = self.prose == 0
            && self.consent_notice + self.consent_report > 0
            && self.h1.as_deref().is_none_or(heads_notice);
        self.has_accept_button && (announced || nothing_else)
    }
}

fn label(element: ElementRef) -> String {
    let words: Vec<&str> = element.text().flat_map(str::split_whitespace).take(40).collect();
    words.join(" ").to_lowercase().replace('’', "'")
}
