//! Which ranges of the index a search reads, and where in them a page belongs.

use std::cmp::Reverse;
use std::collections::HashMap;

use futures_util::future::try_join_all;
use mannerly_extract::Gtin;
use mannerly_store::{Database, Fingerprint, PAGE, Range, Result};

use super::entries::{self, EVERY_PRODUCT, Entry};
use super::query::{Fit, Query};
use super::{keys, old_entries};
use crate::catalog::identity::Code;
use crate::catalog::words;
use crate::pages::page::ProductPage;

/// DynamoDB's limit for a sort key is 1,024.
const MAX_PLACE_BYTES: usize = 1000;

/// One range of the index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Source {
    Gtin(Gtin),
    /// The words that start so, in the entries of formats 1 and 2.
    OldWords(String),
    Words(String),
}

/// A place in a plan's sources. The default is before them all.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Position {
    pub(super) source: usize,
    pub(super) place: String,
}

/// How good a page looks from its entry alone. Less is better.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Promise(Fit, usize);

/// A page that fits the query.
pub(super) struct Match {
    pub(super) page: ProductPage,
    /// The numbers of the variants that fit best, in the page's order. There is at least one.
    pub(super) variants: Vec<usize>,
    pub(super) fit: Fit,
    /// The parts of the shortest of their names.
    pub(super) length: usize,
    /// The first of its entries that the plan reads. It is listed there, so it is listed once.
    pub(super) position: Position,
}

pub(super) struct Plan {
    pub(super) query: Query,
    /// The numbers of the part, and of the old word, whose entries are read.
    leads: [usize; 2],
    pub(super) sources: Vec<Source>,
}

impl Source {
    pub(super) fn range(&self) -> Range {
        match self {
            Self::Gtin(gtin) => crate::keys::by_code(Code::Gtin(*gtin)).range("", PAGE),
            Self::OldWords(start) => crate::keys::by_word(start).range(start, PAGE),
            Self::Words(start) => keys::by_word(start).range(start, PAGE),
        }
    }

    /// `None` if the entry shows that its page does not fit.
    pub(super) fn promise(&self, query: &Query, place: &str) -> Option<Promise> {
        match self {
            Self::Gtin(_) => Some(Promise::default()),
            _ if query.parts() == 0 => Some(Promise::default()),
            Self::OldWords(lead) => {
                let words = old_entries::matching(place, lead, &query.old_words)?;
                let unfinished = query.old_words.iter().filter(|it| !words.contains(&it.as_str())).count();
                Some(Promise(Fit { is_not_code: true, unfinished }, words.len()))
            }
            Self::Words(_) => {
                let entry = Entry::parse(place)?;
                let unfinished = query.unfinished(&entry.words, entry.cut, |_| true)?;
                let is_code = entry.length == entries::CODE && entry.word == query.whole;
                Some(Promise(Fit { is_not_code: !is_code, unfinished }, entry.length))
            }
        }
    }
}

impl Plan {
    /// Goes on from `cursor` if this query can have given it, and otherwise starts with the rarest word.
    pub(super) async fn new(db: &Database, query: Query, cursor: Option<&str>) -> Result<(Self, Position)> {
        if let Some((leads, position)) = cursor.and_then(|cursor| read_cursor(&query, cursor)) {
            return Ok((Self { sources: sources(&query, leads), query, leads }, position));
        }
        let of_part = |part| query.starts(part).map(|start| Source::Words(start.into())).collect();
        let lead = match query.gtins.iter().position(Option::is_some) {
            Some(part) => part,
            None => rarest(db, &query, (0..query.parts()).map(of_part).collect()).await?,
        };
        let old = query.old_words.iter().map(|word| vec![Source::OldWords(word.clone())]);
        let leads = [lead, rarest(db, &query, old.collect()).await?];
        Ok((Self { sources: sources(&query, leads), query, leads }, Position::default()))
    }

    pub(super) fn cursor(&self, Position { source, place }: &Position) -> String {
        format!("{}.{}.{source}.{place}", self.leads[0], self.leads[1])
    }

    /// Entries are only hints: this decides.
    pub(super) fn check(&self, page: ProductPage) -> Option<Match> {
        let (id, words) = (Fingerprint::of_page(&page.visit.url), words::of_page(&page));
        let fit = |number: usize| {
            let interval = Some(&page.prices[number]).filter(|interval| !page.is_hidden(interval))?;
            Some((self.query.fit(&interval.offer, &words[number])?, number))
        };
        let fitting: Vec<(Fit, usize)> = (0..words.len()).filter_map(fit).collect();
        let fit = fitting.iter().min()?.0;
        let place_in = |source: &Source| match source {
            Source::Gtin(gtin) => {
                let has_it = |(_, number): &(Fit, usize)| page.prices[*number].offer.gtin == Some(*gtin);
                fitting.iter().any(has_it).then(|| id.to_string())
            }
            Source::OldWords(_) => None,
            Source::Words(start) if start == EVERY_PRODUCT => Some(entries::place_by_name(id, &words[0])),
            Source::Words(start) => {
                let all = fitting.iter().flat_map(|(_, number)| &words[*number].words);
                let word = all.filter(|word| word.starts_with(start)).min()?;
                let having: Vec<_> = words.iter().filter(|variant| variant.words.contains(word)).collect();
                Some(entries::place(id, word, &having))
            }
        };
        let mut sources = self.sources.iter().enumerate();
        let position = sources.find_map(|(source, it)| Some(Position { source, place: place_in(it)? }))?;
        let variants: Vec<usize> = fitting.iter().filter(|it| it.0 == fit).map(|it| it.1).collect();
        let length = variants.iter().map(|number| words[*number].name.len()).min()?;
        Some(Match { page, variants, fit, length, position })
    }
}

/// Old entries come before new ones, so a page that is rebuilt during a search is met at least once.
fn sources(query: &Query, [lead, old_lead]: [usize; 2]) -> Vec<Source> {
    if query.parts() == 0 {
        return vec![Source::OldWords(EVERY_PRODUCT.into()), Source::Words(EVERY_PRODUCT.into())];
    }
    let gtin = query.gtins.get(lead).copied().flatten().map(Source::Gtin);
    let old = query.old_words.get(old_lead).cloned().map(Source::OldWords);
    // The whole query is first, so that a code is found however common its parts are.
    let words = [query.whole.as_str()].into_iter().chain(query.starts(lead));
    let mut sources: Vec<_> =
        gtin.into_iter().chain(old).chain(words.map(|it| Source::Words(it.into()))).collect();
    sources.dedup();
    sources
}

fn read_cursor(query: &Query, cursor: &str) -> Option<([usize; 2], Position)> {
    let mut fields = cursor.splitn(4, '.');
    let mut number = || fields.next()?.parse::<usize>().ok();
    let (leads, source) = ([number()?, number()?], number()?);
    let place = fields.next()?.to_owned();
    let range = sources(query, leads).get(source)?.range();
    let is_key = place.len() < MAX_PLACE_BYTES && place.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let is_inside = place.is_empty() || (range.first..range.last).contains(&place);
    (leads[0] < query.parts().max(1) && is_key && is_inside).then_some((leads, Position { source, place }))
}

/// The number of the choice with the fewest entries, as far as one read of each source shows. Among those with
/// more, the rarest is the one with most matches in what was read.
async fn rarest(db: &Database, query: &Query, choices: Vec<Vec<Source>>) -> Result<usize> {
    if choices.len() < 2 {
        return Ok(0);
    }
    let sample = |(choice, source): (usize, Source)| async move {
        let entries = db.index_entries(&source.range()).await?;
        let matches = entries.iter().filter(|(place, _)| source.promise(query, place).is_some()).count();
        Result::Ok((choice, entries.len(), matches, source.range().first.len()))
    };
    let all =
        choices.into_iter().enumerate().flat_map(|(choice, it)| it.into_iter().map(move |it| (choice, it)));
    let mut totals = HashMap::<usize, (usize, usize, usize)>::new();
    for (choice, entries, matches, length) in try_join_all(all.map(sample).collect::<Vec<_>>()).await? {
        // A choice's last source is its own word.
        let total = totals.entry(choice).or_default();
        *total = ((total.0 + entries).min(PAGE), total.1 + matches, length);
    }
    let rarity = |(choice, (entries, matches, length))| (entries, Reverse((matches, length)), choice);
    Ok(totals.into_iter().map(rarity).min().map_or(0, |(.., choice)| choice))
}
