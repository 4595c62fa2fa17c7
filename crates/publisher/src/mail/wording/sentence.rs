//! Text as sentences, with each domain and link lifted out.

use std::sync::LazyLock;

use mannerly_rules::Domain;
use regex::Regex;

use super::mention::{CANDIDATE, Mention};
use super::pattern;
use super::phrases::{JOINER, VERB, consists_of};
use crate::pasted;

/// Stands for a mention. It is a letter to the patterns, so it has word boundaries.
pub(super) const MARK: char = 'ꙮ';

/// Starts a line that had a bullet or a number.
const ITEM: char = '•';

static QUOTATION: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»"#));
static BULLET: LazyLock<Regex> = LazyLock::new(|| pattern(r"^([-*•–·]|\d{1,2}[.)])\s+"));
static END: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.!?;]+( |$)|\n"));
static BUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b(but|however|men)\b"));

/// A mail program wraps no line that is shorter than this.
const WRAPPED_CHARS: usize = 55;

#[derive(Debug)]
pub(super) struct Sentence {
    /// In lower case, with a [`MARK`] for each mention.
    pub(super) words: String,
    pub(super) mentions: Vec<Mention>,
    pub(super) is_question: bool,
    /// It follows "but".
    pub(super) is_reservation: bool,
    /// It had a bullet or a number.
    pub(super) is_item: bool,
}

/// How many of the first mentions in `words` form one list. In "a.no and b.no, since we moved to c.no", two do.
pub(super) fn listed_together(words: &str) -> usize {
    let pieces: Vec<&str> = words.split(MARK).collect();
    match &pieces[..] {
        [_, between @ .., _] => 1 + between.iter().take_while(|gap| consists_of(gap, &JOINER)).count(),
        _ => 0,
    }
}

/// Mentions of `ours` read as the word "bot".
pub(super) fn sentences(text: &str, ours: &[Domain]) -> Vec<Sentence> {
    let text = without_cited_requests(&unwrapped(&text.replace(MARK, " ")));
    let (marked, mentions) = lift_mentions(&text, ours);
    let marked =
        marked.to_lowercase().replace(['’', '‘', '`', '´'], "'").replace(['*', '"', '“', '”', '«', '»'], "");
    let (mut found, mut mentions, mut start) = (Vec::new(), mentions.into_iter(), 0);
    for end in END.find_iter(&marked).map(|end| end.end()).chain([marked.len()]) {
        let whole = &marked[std::mem::replace(&mut start, end)..end];
        for (position, part) in BUT.split(whole.trim_start_matches(ITEM)).enumerate() {
            if part.contains(char::is_alphanumeric) {
                let words = part.trim_end().trim_end_matches(['.', '!', '?', ';', ',']).split_whitespace();
                found.push(Sentence {
                    words: words.collect::<Vec<_>>().join(" "),
                    mentions: mentions.by_ref().take(part.matches(MARK).count()).collect(),
                    is_question: whole.contains('?'),
                    is_reservation: position > 0,
                    is_item: whole.starts_with(ITEM),
                });
            }
        }
    }
    found
}

/// A whole request in quotation marks is someone else's. A term, as in `your "do not crawl" list`, stays.
fn without_cited_requests(text: &str) -> String {
    let uncited = QUOTATION.replace_all(text, |found: &regex::Captures<'_>| {
        let cited = &found[0];
        let is_request = cited.split_whitespace().count() > 3 && VERB.is_match(&cited.to_lowercase());
        String::from(if is_request && cited != text.trim() { "quotation" } else { cited })
    });
    uncited.into_owned()
}

/// Joins the lines that go on a sentence, and leaves a line break between the others.
fn unwrapped(text: &str) -> String {
    let (mut joined, mut previous) = (String::new(), "");
    for line in text.lines().map(str::trim) {
        let item = BULLET.find(line).map(|bullet| &line[bullet.end()..]);
        let starts_afresh = line.starts_with(char::is_uppercase) && previous.chars().count() < WRAPPED_CHARS;
        joined.push(if line.is_empty() || item.is_some() || starts_afresh { '\n' } else { ' ' });
        joined.extend(item.map(|_| ITEM));
        joined.extend(
            item.unwrap_or(line).chars().filter(|c| !matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}')),
        );
        previous = line;
    }
    joined
}

fn lift_mentions(text: &str, ours: &[Domain]) -> (String, Vec<Mention>) {
    let (mut marked, mut mentions, mut copied) = (String::new(), Vec::<Mention>::new(), 0);
    let spans = CANDIDATE.find_iter(text).flat_map(|found| {
        pasted::spans(found.as_str())
            .into_iter()
            .map(move |span| found.start() + span.start..found.start() + span.end)
    });
    for span in spans {
        let (before, candidate) = (&text[copied..span.start], &text[span.clone()]);
        marked += if before.is_empty() { " " } else { before };
        copied = span.end;
        // Mail programs write a link as `example.com <http://example.com/>`.
        let repeats = |mention: &Mention| before.trim() == "<" && mentions.last() == Some(mention);
        match Mention::parse(candidate) {
            Some(mention) if ours.contains(&mention.domain) => marked += "bot",
            Some(mention) if repeats(&mention) => {}
            Some(mention) => {
                marked.push(MARK);
                mentions.push(mention);
            }
            None if candidate.contains('@') => marked += "address",
            None => marked += &candidate.replace(['.', '?', ';', '!'], "_"),
        }
    }
    (marked + &text[copied..], mentions)
}
