//! Reads one line of a robots.txt, forgiving what its author clearly meant.
//!
//! Only the key-and-value step of the `robotstxt` crate is used. Its whole-file parser panics on long
//! non-ASCII lines and mangles a stray `%`, and its matcher misses some wildcard matches.

use std::time::Duration;

use robotstxt::DefaultMatcher;
use robotstxt::parser::{ParseKeyType, ParsedRobotsKey, RobotsTxtParser};

use super::signal::Vocabulary;
use crate::retry_after::seconds;

pub(super) enum Directive<'a> {
    UserAgent(&'a str),
    Allow(&'a str),
    Disallow(&'a str),
    CrawlDelay(Duration),
    Sitemap(&'a str),
    Signal(Vocabulary, &'a str),
}

const KEYS: &[&str] =
    &["user-agent", "disallow", "allow", "crawl-delay", "sitemap", "content-signal", "content-usage"];

/// Usually one directive or none, but a line such as `User-agent: * Disallow: /` holds several.
pub(super) fn read_line(line: &str) -> Vec<Directive<'_>> {
    let line = line.split('#').next().unwrap_or_default().trim_matches(is_space);
    let mut parts = split_before_keys(line).into_iter().map(read_directive);
    // Prose or markup that merely mentions a key is not a rule.
    let Some(first) = parts.next().flatten() else { return Vec::new() };
    std::iter::once(first).chain(parts.flatten()).collect()
}

fn split_before_keys(line: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, before) in line.char_indices() {
        let next = at + before.len_utf8();
        // In `User-agent: *Disallow: /` a line break has been lost; in `Disallow: /*sitemap:` it has not.
        let ends_value = is_space(before) || (before == '*' && line[..at].ends_with([' ', ':']));
        if ends_value && starts_with_key(&line[next..]) {
            parts.push(&line[start..next]);
            start = next;
        }
    }
    parts.push(&line[start..]);
    parts
}

fn starts_with_key(text: &str) -> bool {
    KEYS.iter().filter_map(|key| Some((key, text.split_at_checked(key.len())?))).any(|(key, (word, rest))| {
        word.eq_ignore_ascii_case(key)
            && (rest.starts_with(" /") || rest.trim_start_matches(is_space).starts_with(':'))
    })
}

fn read_directive(text: &str) -> Option<Directive<'_>> {
    let (key, value) = key_and_value(text.trim_matches(is_space))?;
    let value = value.trim_matches(is_space);
    let key = key.replace(|c| is_space(c) || matches!(c, '-' | '_' | '‐'..='—'), "").to_ascii_lowercase();
    // Files joined end to end have a byte order mark before a later group.
    if key == "\u{FEFF}useragent" {
        return Some(Directive::UserAgent(value));
    }
    let mut parsed = ParsedRobotsKey::default();
    parsed.parse(&key);
    match parsed.get_type() {
        ParseKeyType::UserAgent => Some(Directive::UserAgent(value)),
        ParseKeyType::Allow => Some(Directive::Allow(value)),
        ParseKeyType::Disallow => Some(Directive::Disallow(value)),
        ParseKeyType::Sitemap => Some(Directive::Sitemap(value)),
        ParseKeyType::Unknown if key == "crawldelay" => crawl_delay(value).map(Directive::CrawlDelay),
        ParseKeyType::Unknown if key.starts_with("contentsignal") => {
            Some(Directive::Signal(Vocabulary::ContentSignal, value))
        }
        ParseKeyType::Unknown if key == "contentusage" => {
            Some(Directive::Signal(Vocabulary::ContentUsage, value))
        }
        ParseKeyType::Unknown => None,
    }
}

fn key_and_value(text: &str) -> Option<(&str, &str)> {
    // Chinese and Japanese keyboards type a full-width colon.
    if let Some(pair) = text.split_once('：').filter(|(key, _)| !key.contains([':', '/'])) {
        return Some(pair);
    }
    let (key, value, found) = RobotsTxtParser::<DefaultMatcher>::parse_key_value(text);
    // With the colon left out, the line is split at one inside the value: `Disallow /wiki/Special:`.
    if found && key.contains('/') { text.split_once(is_space) } else { found.then_some((key, value)) }
}

/// `10`, `0.5`, `1,5` and `10 seconds` are all in use.
fn crawl_delay(value: &str) -> Option<Duration> {
    let number = value.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').next()?;
    seconds(&number.trim_end_matches(',').replace(',', "."))
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200B}'..='\u{200F}' | '\u{2060}')
}
