//! Reading a bounded stretch of a plan's entries, and the pages that they lead to.

use std::collections::HashSet;

use mannerly_store::{Database, Key, PAGE, Result};

use super::entries;
use super::plan::{Match, Plan, Position, Promise, Source};
use crate::catalog::index::{entry_key, page_key};
use crate::pages::page::ProductPage;

/// How many index entries one search looks through before it hands back a cursor.
const MAX_ENTRIES: usize = 20_000;

/// A page that may fit.
#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) page: Key,
    pub(super) promise: Promise,
    is_old: bool,
}

/// The entries after `start`, through `end`.
pub(super) struct Stretch<'a> {
    db: &'a Database,
    plan: &'a Plan,
    pub(super) start: Position,
    /// `None` if there are no more.
    pub(super) end: Option<Position>,
    /// In the index's order, each page once.
    pub(super) candidates: Vec<Candidate>,
}

/// Where a page is listed, as seen from a stretch.
enum Listed {
    Before(Box<Match>),
    Here(Box<Match>),
    /// After it, or nowhere.
    NotYet,
}

impl<'a> Stretch<'a> {
    /// Ends before the candidate that would be one more than `most`.
    pub(super) async fn read(db: &'a Database, plan: &'a Plan, start: Position, most: usize) -> Result<Self> {
        let mut stretch = Self { db, plan, start: start.clone(), end: None, candidates: Vec::new() };
        let (mut at, mut seen, mut read) = (start, HashSet::new(), 0);
        while let Some(source) = plan.sources.get(at.source) {
            if read >= MAX_ENTRIES {
                return Ok(Self { end: Some(at), ..stretch });
            }
            let range = if at.place.is_empty() { source.range() } else { source.range().after(&at.place) };
            let entries = db.index_entries(&range).await?;
            let count = entries.len();
            for (place, entry) in entries {
                if let Some(promise) = source.promise(&plan.query, &place)
                    && let page = page_key(&entry)
                    && seen.insert(page.clone())
                {
                    if stretch.candidates.len() == most {
                        return Ok(Self { end: Some(at), ..stretch });
                    }
                    let is_old = matches!(source, Source::OldWords(_));
                    stretch.candidates.push(Candidate { page, promise, is_old });
                }
                at.place = place;
            }
            read += count;
            if count < PAGE {
                at = Position { source: at.source + 1, place: String::new() };
            }
        }
        Ok(stretch)
    }

    /// The candidate's page, if it fits and no other stretch lists it.
    pub(super) async fn open(&self, candidate: Candidate) -> Result<Option<Match>> {
        Ok(match self.locate(&candidate.page, candidate.is_old).await? {
            Listed::Here(found) => Some(*found),
            Listed::Before(_) | Listed::NotYet => None,
        })
    }

    /// The page, if it fits and an earlier stretch lists it.
    pub(super) async fn listed_before(&self, page: &Key) -> Result<Option<Match>> {
        if self.start == Position::default() {
            return Ok(None);
        }
        Ok(match self.locate(page, false).await? {
            Listed::Before(found) => Some(*found),
            Listed::Here(_) | Listed::NotYet => None,
        })
    }

    async fn locate(&self, page: &Key, has_old_entry: bool) -> Result<Listed> {
        let page = self.db.get::<ProductPage>(page).await?;
        let Some(found) = page.and_then(|page| self.plan.check(page)) else { return Ok(Listed::NotYet) };
        if found.position <= self.start {
            return Ok(Listed::Before(Box::new(found)));
        }
        if self.end.as_ref().is_some_and(|end| found.position > *end) {
            // An old entry stands in for a new one that is not yet written.
            let new_entry = entry_key(&found.page.visit.url, &entries::name(&found.position.place));
            if !has_old_entry || self.db.item(&new_entry).await?.is_some() {
                return Ok(Listed::NotYet);
            }
        }
        Ok(Listed::Here(Box::new(found)))
    }
}
