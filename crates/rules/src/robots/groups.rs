//! Picks out of a robots.txt the directives that are addressed to one bot.

use std::collections::HashSet;
use std::time::Duration;

use super::directive::Directive;
use super::signal::Vocabulary;
use super::{ContentSignal, Robots, Rule};
use crate::pattern::path_of_address;

pub(super) struct Groups<'a> {
    name: &'a str,
    own: Group,
    everyone: Group,
    /// A Crawl-delay above the first User-agent line, where hosting companies often put one.
    leading_delay: Option<Duration>,
    leading_signals: Vec<ContentSignal>,
    sitemaps: Vec<String>,
    last_line: LastLine,
}

/// All the groups for one name, merged.
#[derive(Default)]
struct Group {
    exists: bool,
    takes_rules: bool,
    takes_delay: bool,
    rules: Vec<Rule>,
    crawl_delay: Option<Duration>,
    signals: Vec<ContentSignal>,
}

/// What was read last.
#[derive(Clone, Copy, PartialEq)]
enum LastLine {
    Start,
    Names,
    DelayAfterNames,
    Rules,
}

impl<'a> Groups<'a> {
    pub(super) fn new(agent: &'a str) -> Self {
        Self {
            name: product_token(agent.trim()),
            own: Group::default(),
            everyone: Group::default(),
            leading_delay: None,
            leading_signals: Vec::new(),
            sitemaps: Vec::new(),
            last_line: LastLine::Start,
        }
    }

    pub(super) fn add(&mut self, line: u32, directive: Directive<'_>) {
        match directive {
            Directive::UserAgent(names) => self.add_names(names),
            Directive::Allow(path) => self.add_rule(line, true, path.to_owned()),
            Directive::Disallow(path) => self.add_rule(line, false, rooted(path)),
            Directive::CrawlDelay(delay) => self.add_delay(delay),
            Directive::Signal(vocabulary, value) => {
                self.add_signal(ContentSignal::read(line, vocabulary, value))
            }
            Directive::Sitemap(address) => self.sitemaps.push(address.to_owned()),
        }
    }

    pub(super) fn finish(mut self) -> Robots {
        let mut seen = HashSet::new();
        self.sitemaps.retain(|address| !address.is_empty() && seen.insert(address.clone()));
        let signals =
            Vocabulary::ALL.into_iter().flat_map(|vocabulary| self.signals_in(vocabulary)).collect();
        let mut group = if self.own.exists { self.own } else { self.everyone };
        let mut seen = HashSet::new();
        group.rules.retain(|rule| seen.insert((rule.allow, rule.pattern.as_written().to_owned())));
        Robots {
            rules: group.rules,
            crawl_delay: group.crawl_delay.or(self.leading_delay),
            sitemaps: self.sitemaps,
            signals,
        }
    }

    /// A group for the bot that is silent on the use of content does not lift what is said to everyone.
    fn signals_in(&self, vocabulary: Vocabulary) -> Vec<ContentSignal> {
        [&self.own.signals, &self.everyone.signals, &self.leading_signals]
            .into_iter()
            .map(|signals| signals.iter().filter(|signal| signal.vocabulary == vocabulary).cloned().collect())
            .find(|signals: &Vec<_>| !signals.is_empty())
            .unwrap_or_default()
    }

    /// Under RFC 9309 only a rule ends a list of names. A Crawl-delay is no part of the RFC, and is meant
    /// for just the names directly above it.
    fn add_names(&mut self, names: &str) {
        let named =
            [(&mut self.own, names_bot(names, self.name)), (&mut self.everyone, names_everyone(names))];
        for (group, is_named) in named {
            group.exists |= is_named;
            group.takes_rules = is_named || (group.takes_rules && self.last_line != LastLine::Rules);
            group.takes_delay = is_named || (group.takes_delay && self.last_line == LastLine::Names);
        }
        self.last_line = LastLine::Names;
    }

    fn add_rule(&mut self, line: u32, allow: bool, path: String) {
        if self.last_line != LastLine::Start {
            self.last_line = LastLine::Rules;
        }
        if path.starts_with(['/', '*']) {
            for group in [&mut self.own, &mut self.everyone].into_iter().filter(|group| group.takes_rules) {
                group.rules.push(Rule { line, allow, pattern: path.clone().into() });
            }
        }
    }

    /// Like a Crawl-delay, it is meant for the names directly above it.
    fn add_signal(&mut self, signal: Option<ContentSignal>) {
        match self.last_line {
            LastLine::Start => self.leading_signals.extend(signal.clone()),
            LastLine::Names => self.last_line = LastLine::DelayAfterNames,
            LastLine::DelayAfterNames | LastLine::Rules => {}
        }
        for group in [&mut self.own, &mut self.everyone].into_iter().filter(|group| group.takes_delay) {
            group.signals.extend(signal.clone());
        }
    }

    fn add_delay(&mut self, delay: Duration) {
        match self.last_line {
            LastLine::Start => self.leading_delay = self.leading_delay.max(Some(delay)),
            LastLine::Names => self.last_line = LastLine::DelayAfterNames,
            LastLine::DelayAfterNames | LastLine::Rules => {}
        }
        for group in [&mut self.own, &mut self.everyone].into_iter().filter(|group| group.takes_delay) {
            group.crawl_delay = group.crawl_delay.max(Some(delay));
        }
    }
}

/// `private/` and `https://example.com/private/` both mean `/private/`. Only Disallow is read so loosely,
/// as a wrong guess then skips a page and never fetches a forbidden one.
fn rooted(path: &str) -> String {
    if path.is_empty() || path.starts_with(['/', '*']) {
        return path.to_owned();
    }
    path_of_address(path).unwrap_or_else(|| format!("/{path}"))
}

fn names_bot(names: &str, name: &str) -> bool {
    let mut words = names.split(|c: char| c.is_whitespace() || ",;|()\"'*\u{200B}".contains(c));
    !name.is_empty() && words.any(|word| product_token(word).eq_ignore_ascii_case(name))
}

/// The star in `User-agent: Foo *` is part of Foo's name.
fn names_everyone(names: &str) -> bool {
    names.split([',', ';']).any(|name| name.split_whitespace().next() == Some("*"))
}

/// The name without what follows it, such as a version.
fn product_token(word: &str) -> &str {
    word.split(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_').next().unwrap_or_default()
}
