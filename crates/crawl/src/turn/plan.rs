//! Choosing which of a shop's listed pages to visit in this run: the longest unvisited first.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use jiff::Timestamp;
use mannerly_rules::Site;
use url::Url;

use super::shop::MAX_SITEMAPS;
use super::{Result, Step, Turn};
use crate::outcome::Outcome;
use crate::store::Fingerprint;
use crate::store::listings::Links;
use crate::store::prices::Standing;
use crate::store::prices::roster::Roster;
use crate::store::sources::{Source, Workload};
use crate::store::surveys::SitemapState;
use crate::task::{Link, Purpose};

/// How many addresses are weighed before other turns, and the lease's renewal, get to run.
const BREATHER: usize = 200;

/// On how many sites one source's pages are watched for leaving its sitemaps.
const MAX_SITES: usize = 20;

#[derive(Default)]
struct Choice {
    /// For each site, all that is listed, and how many of those pages want a visit.
    rosters: BTreeMap<Site, (Roster, u64)>,
    listed: HashSet<Fingerprint>,
    standings: HashMap<Site, HashMap<Fingerprint, Standing>>,
    /// When each page last failed, on the sites in `standings`.
    failures: HashMap<Fingerprint, Timestamp>,
    /// By last visit, then by place in the listings. The top is the first to be left out.
    best: BinaryHeap<(Option<Timestamp>, usize, Url)>,
}

impl Turn<'_> {
    pub(super) async fn plan(&mut self, source: &Source) -> Result<Step> {
        if source.planned_in == Some(self.run) {
            return Ok(Step::Passed);
        }
        let _room = self.fetcher.memory.for_plan().await;
        let (mut choice, mut any_read, mut trouble) = (Choice::default(), false, None);
        let mut sitemaps = self.store.survey(&source.id, self.run).sitemaps().await?;
        sitemaps.sort_by(|a, b| a.listed.cmp(&b.listed));
        // Read afresh, since another site's turn may just have met the index.
        let cut_short_in = self.store.source(&source.id).await?.and_then(|source| source.cut_short_in);
        let mut is_complete = (1..MAX_SITEMAPS).contains(&sitemaps.len()) && cut_short_in != Some(self.run);
        choice.rosters.extend(source.workloads.iter().map(|known| (known.site.clone(), Default::default())));
        for sitemap in sitemaps {
            match sitemap.state {
                SitemapState::Pages(url) => {
                    if let Some(cached) = self.store.cached_listing(&url).await?
                        && let Some(links) = self.store.listing_links(&url, &cached).await?
                    {
                        self.weigh(source, &links, &mut choice).await?;
                        any_read = true;
                        is_complete &= cached.heading.is_complete;
                    } else {
                        is_complete = false;
                    }
                }
                SitemapState::Failed(finding) => trouble = Some((sitemap.listed, finding)),
                SitemapState::Open => is_complete = false,
                SitemapState::Index => {}
            }
        }
        is_complete &= trouble.is_none();
        let mut workloads = Vec::new();
        for (site, (roster, pages)) in choice.rosters {
            self.store.keep_roster(&site, &source.id, self.run, roster, is_complete).await?;
            if pages > 0 || !is_complete {
                workloads.push(Workload { site, pages });
            }
        }
        let mut chosen: Vec<Link> =
            choice.best.into_sorted_vec().into_iter().map(|(.., url)| Link(url, None)).collect();
        if !choice.failures.is_empty() {
            chosen.sort_by_cached_key(|link| choice.failures.contains_key(&Fingerprint::of_page(&link.0)));
        }
        self.enqueue_pages(Purpose::Product(source.id.clone()), chosen).await?;
        let (run, lists_pages) = (self.run, !choice.listed.is_empty());
        let finish = |source: &mut Source| {
            source.planned_in = Some(run);
            source.workloads.clone_from(&workloads);
            if any_read {
                source.mark_active();
            }
            match &trouble {
                Some((_, finding)) if finding.outcome == Outcome::SourceStopped => {}
                Some((sitemap, finding)) => {
                    source.note_trouble(sitemap, finding.outcome, finding);
                    source.set_trouble_partial(lists_pages);
                }
                None if !lists_pages => source.note_trouble(
                    &source.url.clone(),
                    Outcome::NoProductData,
                    "its sitemaps list no pages",
                ),
                None => {}
            }
        };
        self.change_source(&source.id, finish).await?;
        Ok(Step::Passed)
    }

    async fn weigh(&mut self, source: &Source, links: &Links, choice: &mut Choice) -> Result<()> {
        for (position, Link(url, _)) in links.iter().enumerate() {
            if position % BREATHER == 0 {
                tokio::task::yield_now().await;
            }
            let page = Fingerprint::of_page(&url);
            if !choice.listed.insert(page) {
                continue;
            }
            let site = Site::of(&url);
            let is_watched = choice.rosters.len() < MAX_SITES || choice.rosters.contains_key(&site);
            let mut roster = is_watched.then(|| choice.rosters.entry(site.clone()).or_default());
            if let Some((listed, _)) = &mut roster {
                listed.insert(page);
            }
            if !self.admits(&url, &source.scope).await? {
                continue;
            }
            let standings = match choice.standings.entry(site) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => {
                    let standings = self.store.standings(unknown.key(), self.run).await?;
                    choice.failures.extend(self.store.failures(unknown.key()).await?);
                    unknown.insert(standings)
                }
            };
            if let Some((_, wanting)) = roster {
                *wanting += u64::from(!matches!(
                    standings.get(&page),
                    Some(Standing::Resting { .. } | Standing::TakenDown)
                ));
            }
            let failed_at = choice.failures.get(&page).copied();
            match standings.get(&page) {
                Some(Standing::TakenDown) => self.count(&url, &Outcome::TakenDown.into()),
                Some(Standing::Resting { had_prices }) => {
                    self.state.progress.lapsed += u64::from(*had_prices);
                    self.count(&url, &Outcome::Resting.into());
                }
                Some(Standing::VisitedThisRun) => self.count(&url, &Outcome::AlreadySeen.into()),
                Some(Standing::VisitedAt(at)) => {
                    choice.best.push((Some(*at).max(failed_at), choice.listed.len(), url))
                }
                None => choice.best.push((failed_at, choice.listed.len(), url)),
            }
            if choice.best.len() > self.policy.fetch.max_pages
                && let Some((.., left_out)) = choice.best.pop()
            {
                self.count(&left_out, &Outcome::OverMaxPages.into());
            }
        }
        Ok(())
    }
}
