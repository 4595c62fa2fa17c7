//! The limits that are counted: pages, tries, refusals, redirects and bytes.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use mannerly_engine::{LoggedRequest, Outcome, RequestKind, RunId};
use mannerly_news::{Articles, STAND_IN_RUNS};
use mannerly_rules::Site;
use mannerly_store::Fingerprint;

use super::breach::{Broken, Promise};
use super::history::Then;

/// As RFC 9309 asks.
const ROBOTS_REDIRECTS: u8 = 5;

/// One site's requests so far.
#[derive(Default)]
pub(super) struct Limits {
    run: Counts,
    /// When each article got a final answer.
    seen: HashMap<Fingerprint, Timestamp>,
    /// The runs in which each article was answered with a placeholder page.
    stand_ins: HashMap<Fingerprint, HashSet<RunId>>,
    /// Those of `seen` whose answer left nothing to keep.
    declined: HashSet<Fingerprint>,
    /// The runs in which each article was fetched again, and whether it was answered there.
    refetches: HashMap<Fingerprint, HashMap<RunId, bool>>,
}

#[derive(Default)]
struct Counts {
    run: Option<RunId>,
    /// Work that was queued under one policy is finished under the next, so the run's laxest counts.
    max_pages: usize,
    attempts: u32,
    pages_by_source: HashMap<Option<String>, HashSet<Fingerprint>>,
    /// `None` for an address whose count a crash may have lost.
    failures: HashMap<Fingerprint, Option<u32>>,
    blocks_in_a_row: u32,
    /// How many refusals in a row ended the site's run.
    ended_by: Option<u32>,
}

impl Limits {
    pub(super) fn judge(&mut self, request: &LoggedRequest, then: &Then<'_>) -> Vec<Broken> {
        if self.run.run != Some(request.facts.run) {
            self.run = Counts { run: Some(request.facts.run), ..Counts::default() };
        }
        self.run.max_pages = self.run.max_pages.max(then.policy.fetch.max_pages);
        self.run.attempts = self.run.attempts.max(then.policy.pace.attempts);
        let mut broken = vec![redirects(request, then), self.run.breaker(request, then)];
        if request.facts.kind.is_page() {
            broken.extend([bytes(request, then), self.run.pages(request), self.run.tries(request)]);
        }
        if request.facts.is_refetch {
            broken.push(self.refetched(request, then).map(|detail| (Promise::SeenOnce, detail)));
        } else if request.facts.kind == RequestKind::Page {
            broken.push(self.seen_before(request, then));
        }
        broken.into_iter().flatten().collect()
    }

    fn seen_before(&mut self, request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
        let page = Fingerprint::of_page(&request.url);
        // What was kept from a domain may have been purged when it opted out.
        let is_remembered = |seen: &Timestamp| {
            !then
                .opt_outs
                .iter()
                .any(|period| period.until.is_some_and(|until| (*seen..=request.at).contains(&until)))
        };
        let seen = self.seen.get(&page).copied().filter(is_remembered);
        let is_answered = is_answered(request);
        if is_answered && request.outcome.is_stand_in() {
            let runs = self.stand_ins.entry(page).or_default();
            if !runs.insert(request.facts.run) {
                return Some((Promise::SeenOnce, "the article had been tried in this run".to_owned()));
            }
            if runs.len() >= STAND_IN_RUNS as usize {
                self.seen.insert(page, request.at);
            }
        } else if is_answered {
            self.seen.insert(page, request.at);
            self.declined.extend((request.outcome != Outcome::Kept).then_some(page));
        }
        seen.map(|seen| (Promise::SeenOnce, format!("the article had been seen at {seen:.0}")))
    }

    /// What was wrong with asking for a kept article again. Its first request may have left the log.
    fn refetched(&mut self, request: &LoggedRequest, then: &Then<'_>) -> Option<String> {
        let page = Fingerprint::of_page(&request.url);
        self.seen.entry(page).or_insert(request.at);
        let runs = self.refetches.entry(page).or_default();
        let answered = runs.entry(request.facts.run).or_default();
        let was_answered = *answered;
        *answered |= is_answered(request);
        let (count, limit) = (runs.len(), Articles::MAX_REFETCHES);
        if !then.policy.fetch.corrections {
            Some("the article was fetched again, and fetch.corrections was off".to_owned())
        } else if self.declined.contains(&page) {
            Some("the article was fetched again, though it had not been kept".to_owned())
        } else if was_answered {
            Some("the article had been fetched again in this run".to_owned())
        } else {
            (count > limit)
                .then(|| format!("the article was fetched again in {count} runs; the limit was {limit}"))
        }
    }
}

fn is_answered(request: &LoggedRequest) -> bool {
    let leads_on = matches!(request.outcome, Outcome::Redirected | Outcome::TooManyRedirects);
    !request.outcome.is_open() && !leads_on && !request.unsettled
}

impl Counts {
    fn breaker(&mut self, request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
        let broken =
            self.ended_by.map(|count| (Promise::Breaker, format!("sent after {count} refusals in a row")));
        let leads_to_browser = request.finding().is_challenge()
            && matches!(request.facts.kind, RequestKind::RevisitedPage | RequestKind::Listing)
            && then.policy.browser.sites.contains(&Site::of(&request.url));
        if request.unsettled {
            self.blocks_in_a_row = 0;
        } else if leads_to_browser {
            return broken;
        } else if request.status == Some(403) || request.finding().is_challenge() {
            self.blocks_in_a_row += 1;
        } else if !request.outcome.is_transient() && request.outcome != Outcome::Redirected {
            self.blocks_in_a_row = 0;
        }
        if self.blocks_in_a_row >= then.policy.pace.breaker {
            self.ended_by.get_or_insert(self.blocks_in_a_row);
        }
        broken
    }

    fn pages(&mut self, request: &LoggedRequest) -> Option<Broken> {
        let pages = self.pages_by_source.entry(request.facts.source.clone()).or_default();
        let is_new = request.facts.hops == 0 && pages.insert(Fingerprint::of_page(&request.url));
        let (count, limit) = (pages.len(), self.max_pages);
        (is_new && count > limit).then(|| {
            (Promise::MaxPages, format!("page {count} of its source in this run; the limit was {limit}"))
        })
    }

    fn tries(&mut self, request: &LoggedRequest) -> Option<Broken> {
        let address = Fingerprint::of(request.url.as_str());
        let before = self.failures.get(&address).copied().unwrap_or(Some(0));
        if request.unsettled {
            self.failures.insert(address, None);
        } else if request.outcome.is_transient() {
            self.failures.insert(address, before.map(|count| count + 1));
        }
        let (failures, limit) = (before?, self.attempts);
        (failures >= limit)
            .then(|| (Promise::Attempts, format!("try {} in this run; the limit was {limit}", failures + 1)))
    }
}

fn redirects(request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
    let limit =
        if request.facts.kind.is_for_rules() { ROBOTS_REDIRECTS } else { then.policy.fetch.redirects };
    let hops = request.facts.hops;
    (hops > limit).then(|| (Promise::Redirects, format!("redirect {hops} in a row; the limit was {limit}")))
}

/// An error's body is read only to recognise a challenge, and has a small limit of its own.
fn bytes(request: &LoggedRequest, then: &Then<'_>) -> Option<Broken> {
    let (bytes, limit) = (request.bytes, then.policy.fetch.max_bytes as u64);
    (matches!(request.status, Some(200..=299)) && bytes > limit)
        .then(|| (Promise::MaxBytes, format!("{bytes} bytes were read; the limit was {limit}")))
}
