//! What is seen while a trial goes on.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mannerly_engine::{Event, Finding, Outcome, at_origin};
use url::Url;

use super::likeness::Likeness;
use super::report::{LeftOut, Listing};

const EARLIER_ARTICLES: usize = 10;

#[derive(Default)]
pub(super) struct Notes {
    pub(super) requests: u64,
    pub(super) listings: Vec<Listing>,
    /// One of them was cut short, so it may list more.
    pub(super) is_partly_read: bool,
    pub(super) unread_sitemaps: u64,
    /// Some of those are likely to be indexes, of any size.
    pub(super) has_unread_indexes: bool,
    /// The pages that a run would request, by their origin's robots.txt.
    pub(super) queued: BTreeMap<Url, Vec<Url>>,
    /// Those that it would not.
    pub(super) left_out: BTreeMap<Outcome, LeftOut>,
    /// How many pages were picked, and how those ended that did.
    pub(super) picked: usize,
    pub(super) ended: Vec<(Url, Finding)>,
    /// The first listed articles that have been requested before, and whether there are others.
    pub(super) requested_before: Vec<Url>,
    pub(super) has_untried: bool,
    /// Of each page that reached the extractor.
    pub(super) likenesses: HashMap<Url, Option<Likeness>>,
    /// The job is going through a listing, so what it settles is a page that it leaves out.
    pub(super) is_sifting: bool,
}

impl Notes {
    /// Returns the number of requests so far.
    pub(super) fn observe(&mut self, event: Event<'_>) -> u64 {
        match event {
            Event::Requested { .. } => self.requests += 1,
            Event::Settled { url, finding } if self.is_sifting => self.leave_out(url, finding),
            _ => {}
        }
        self.requests
    }

    pub(super) fn queue(&mut self, url: &Url) {
        self.queued.entry(at_origin(url, "/robots.txt")).or_default().push(url.clone());
    }

    /// Leaves out those of an origin's queued pages that there is an objection to.
    pub(super) fn sift(&mut self, robots: &Url, objection: impl Fn(&Url) -> Option<Finding>) {
        for url in self.queued.remove(robots).unwrap_or_default() {
            match objection(&url) {
                Some(finding) => self.leave_out(&url, &finding),
                None => self.queue(&url),
            }
        }
    }

    pub(super) fn leave_out(&mut self, url: &Url, finding: &Finding) {
        let (outcome, detail) = (finding.outcome, &finding.detail);
        if outcome == Outcome::AlreadySeen {
            self.note_requested_before(url);
        }
        let first = || LeftOut { outcome, count: 0, example: url.clone(), detail: detail.clone() };
        self.left_out.entry(outcome).or_insert_with(first).count += 1;
    }

    pub(super) fn note_requested_before(&mut self, url: &Url) {
        if self.requested_before.len() < EARLIER_ARTICLES {
            self.requested_before.push(url.clone());
        }
    }

    pub(super) fn listing(&mut self, url: &Url) -> &mut Listing {
        let place = self.listings.iter().position(|known| known.url == *url).unwrap_or_else(|| {
            let outcome = Outcome::ListingRead;
            self.listings.push(Listing { url: url.clone(), kind: None, entries: 0, outcome, detail: None });
            self.listings.len() - 1
        });
        &mut self.listings[place]
    }
}

#[derive(Clone, Default)]
pub(super) struct SharedNotes(Arc<Mutex<Notes>>);

impl SharedNotes {
    pub(super) fn lock(&self) -> MutexGuard<'_, Notes> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
