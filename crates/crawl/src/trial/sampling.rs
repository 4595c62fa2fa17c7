//! A job that does as another does, with a few of its sitemaps and pages.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use async_trait::async_trait;
use mannerly_engine::{
    Content, Finding, Job, JobPurpose, Link, Need, OptOuts, Outcome, OutcomeGroup, Result, Settled, Source,
    Step, Task, TaskKind, Turn, at_origin,
};
use mannerly_extract::ListingKind;
use mannerly_news::Articles;
use mannerly_prices::Prices;
use tokio::time::Instant;
use url::Url;

use super::TIME;
use super::notes::SharedNotes;
use crate::Store;

/// With indexes, and those that fail.
const MAX_SITEMAPS: usize = 12;
const MAX_SITEMAPS_OF_PAGES: usize = 8;
/// A shop that has an index for each of many languages must leave some requests for what they list.
const MAX_SIBLING_INDEXES: usize = 2;

pub(super) struct Sampling<J> {
    job: J,
    /// How many pages are requested.
    size: usize,
    store: Store,
    notes: SharedNotes,
    began: Instant,
    sitemaps: Mutex<Sitemaps>,
}

#[derive(Default)]
struct Sitemaps {
    /// Those that one index or robots.txt names are a group. Each counts its members that were indexes.
    group_of: HashMap<Url, usize>,
    indexes: Vec<usize>,
    begun: HashSet<Url>,
    of_pages: usize,
}

impl<J> Sampling<J> {
    pub(super) fn new(job: J, size: usize, store: &Store, notes: &SharedNotes) -> Self {
        let (store, notes) = (store.clone(), notes.clone());
        Self { job, size, store, notes, began: Instant::now(), sitemaps: Mutex::default() }
    }

    fn sitemaps(&self) -> MutexGuard<'_, Sitemaps> {
        self.sitemaps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn may_read_sitemap(&self, listed: &Url) -> bool {
        let mut sitemaps = self.sitemaps();
        let is_among_indexes = sitemaps
            .group_of
            .get(listed)
            .is_some_and(|group| sitemaps.indexes[*group] >= MAX_SIBLING_INDEXES);
        // On a slow site the rest of the time is for its pages.
        let is_late = sitemaps.of_pages > 0 && self.began.elapsed() > TIME / 3;
        let has_room = sitemaps.begun.len() < MAX_SITEMAPS && sitemaps.of_pages < MAX_SITEMAPS_OF_PAGES;
        if sitemaps.begun.contains(listed) || (has_room && !is_late && !is_among_indexes) {
            sitemaps.begun.insert(listed.clone());
            return true;
        }
        let mut notes = self.notes.lock();
        notes.unread_sitemaps += 1;
        notes.has_unread_indexes |= is_among_indexes;
        false
    }

    fn note_sitemap(&self, listed: &Url, kind: ListingKind) {
        let mut sitemaps = self.sitemaps();
        match (kind, sitemaps.group_of.get(listed).copied()) {
            (ListingKind::SitemapIndex, Some(group)) => sitemaps.indexes[group] += 1,
            (ListingKind::Sitemap | ListingKind::Feed, _) => sitemaps.of_pages += 1,
            _ => {}
        }
    }

    /// All stay queued, since the job goes on only once each has ended. Those to be read come first.
    fn order_sitemaps(&self, links: Vec<Link>) -> Vec<Link> {
        let mut sitemaps = self.sitemaps();
        let group = sitemaps.indexes.len();
        sitemaps.indexes.push(0);
        sitemaps.group_of.extend(links.iter().map(|link| (link.0.clone(), group)));
        let (first, rest) = spread(links, MAX_SITEMAPS_OF_PAGES);
        [first, rest].concat()
    }

    /// Counts the pages. A run would learn of an opt-out only at each one's turn.
    async fn count_pages(&self, links: Vec<Link>) -> Result<Vec<Link>> {
        let (mut opted_out, mut wanted) = (HashMap::new(), Vec::new());
        for link in links {
            let robots = at_origin(&link.0, "/robots.txt");
            if !opted_out.contains_key(&robots) {
                opted_out
                    .insert(robots.clone(), OptOuts::new(&self.store).covering(&robots).await?.is_some());
            }
            if opted_out[&robots] {
                self.notes.lock().leave_out(&link.0, &Outcome::OptedOut.into());
            } else {
                self.notes.lock().queue(&link.0);
                wanted.push(link);
            }
        }
        Ok(wanted)
    }

    /// The newest. One that has met a wall has only a few tries left, and those are for the runs.
    async fn pick_articles(&self, links: Vec<Link>) -> Result<Vec<Link>> {
        let mut picked = Vec::new();
        for link in links {
            if picked.len() >= self.size.max(1) {
                break;
            }
            match Articles::new(&self.store).stand_in_tries(&link.0).await? {
                Some(_) => self.notes.lock().note_requested_before(&link.0),
                None => picked.push(link),
            }
        }
        self.notes.lock().has_untried |= !picked.is_empty();
        picked.truncate(self.size);
        Ok(picked)
    }
}

/// `count` items at even distances, and the others.
fn spread<T>(items: Vec<T>, count: usize) -> (Vec<T>, Vec<T>) {
    let (length, count) = (items.len(), count.min(items.len()));
    let places: Vec<usize> = (0..count).map(|step| (2 * step + 1) * length / (2 * count)).collect();
    let (mut picked, mut rest) = (Vec::new(), Vec::new());
    for (place, item) in items.into_iter().enumerate() {
        if places.contains(&place) { picked.push(item) } else { rest.push(item) }
    }
    (picked, rest)
}

#[async_trait]
impl<J: Job> Job for Sampling<J> {
    type Purpose = J::Purpose;

    fn first_task(&self, source: &Source) -> Task<J::Purpose> {
        self.job.first_task(source)
    }

    async fn need(
        &self,
        turn: &Turn<'_, J::Purpose>,
        task: &Task<J::Purpose>,
        purpose: &J::Purpose,
    ) -> Result<Need> {
        // The job's own records of products are empty here, and a takedown may be in those alone.
        if matches!(purpose.kind(), TaskKind::RevisitedPage | TaskKind::SitemapOrPage)
            && let Some(visit) = Prices::new(&self.store).last_visit(&task.url).await?
            && visit.outcome == Outcome::TakenDown
        {
            return Ok(Need::Nothing(Outcome::TakenDown));
        }
        Ok(match self.job.need(turn, task, purpose).await? {
            Need::Request if purpose.kind() == TaskKind::Sitemap && !self.may_read_sitemap(task.listed()) => {
                Need::Nothing(Outcome::Rationed)
            }
            need => need,
        })
    }

    async fn read(
        &self,
        turn: &mut Turn<'_, J::Purpose>,
        task: &Task<J::Purpose>,
        purpose: &J::Purpose,
        source: &Source,
        content: Content<'_>,
    ) -> Result<Step<J::Purpose>> {
        if let Content::Listing(heading, links) = &content {
            self.note_sitemap(task.listed(), heading.kind);
            let mut notes = self.notes.lock();
            let is_sitemap = matches!(heading.kind, ListingKind::Sitemap | ListingKind::SitemapIndex);
            notes.is_partly_read |= is_sitemap && !heading.is_complete && purpose.kind() != TaskKind::Feed;
            let listing = notes.listing(&task.url);
            (listing.kind, listing.entries) = (Some(heading.kind), links.iter().count() as u64);
        }
        self.notes.lock().is_sifting = true;
        let step = self.job.read(turn, task, purpose, source, content).await;
        self.notes.lock().is_sifting = false;
        step
    }

    async fn choose(&self, purpose: &J::Purpose, links: Vec<Link>) -> Result<Vec<Link>> {
        let picked = match purpose.kind() {
            TaskKind::Sitemap => return Ok(self.order_sitemaps(links)),
            TaskKind::RevisitedPage => spread(self.count_pages(links).await?, self.size).0,
            _ => self.pick_articles(self.count_pages(links).await?).await?,
        };
        self.notes.lock().picked += picked.len();
        Ok(picked)
    }

    async fn settle(
        &self,
        turn: &mut Turn<'_, J::Purpose>,
        task: &Task<J::Purpose>,
        purpose: &J::Purpose,
        finding: &Finding,
    ) -> Result<Settled<J::Purpose>> {
        let settled = self.job.settle(turn, task, purpose, finding).await?;
        let (mut notes, outcome) = (self.notes.lock(), finding.outcome);
        let is_page = notes.likenesses.contains_key(&task.url);
        match purpose.kind() {
            TaskKind::Page | TaskKind::RevisitedPage => notes.ended.push((task.url.clone(), finding.clone())),
            // With a fallback it stands for a part of its shop, and is no product itself.
            TaskKind::SitemapOrPage if is_page && settled.fallback.is_some() => {}
            TaskKind::SitemapOrPage if is_page => {
                notes.queue(&task.url);
                notes.picked += 1;
                notes.ended.push((task.url.clone(), finding.clone()));
            }
            TaskKind::Feed | TaskKind::Sitemap | TaskKind::SitemapOrPage
                if outcome.group() > OutcomeGroup::Read
                    && !matches!(outcome, Outcome::Rationed | Outcome::AlreadySeen) =>
            {
                let listing = notes.listing(&task.url);
                (listing.outcome, listing.detail) = (outcome, finding.detail.clone());
            }
            _ => {}
        }
        Ok(settled)
    }
}
