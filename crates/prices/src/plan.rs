//! Choosing which of a shop's listed pages to visit in this run: the longest unvisited first.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap, HashMap, HashSet};

use jiff::Timestamp;
use mannerly_engine::{
    Failures, Link, Links, Listings, Outcome, Result, Source, Sources, Step, Turn, Workload,
};
use mannerly_rules::Site;
use mannerly_store::Fingerprint;
use url::Url;

use crate::job::PricesPurpose;
use crate::pages::Prices;
use crate::pages::listed::{ListedPages, PageSet};
use crate::sitemap_progress::{SitemapProgress, SitemapState};
use crate::sitemaps::MAX_SITEMAPS;
use crate::visits::standing::Standing;

/// How many addresses are weighed before other turns, and the lease's renewal, get to run.
const YIELD_EVERY: usize = 200;

/// On how many sites one source's pages are watched for leaving its sitemaps.
const MAX_SITES: usize = 20;

#[derive(Default)]
struct Choice {
    /// For each site, all that is listed, and how many of those pages want a visit.
    by_site: BTreeMap<Site, (PageSet, u64)>,
    listed: HashSet<Fingerprint>,
    standings: HashMap<Site, HashMap<Fingerprint, Standing>>,
    /// When each page last failed, on the sites in `standings`.
    failures: HashMap<Fingerprint, Timestamp>,
    /// By last visit, then by place in the listings. The top is the first to be left out.
    best: BinaryHeap<(Option<Timestamp>, usize, Url)>,
}

pub(crate) async fn plan(turn: &mut Turn<'_, PricesPurpose>, source: &Source) -> Result<Step<PricesPurpose>> {
    if source.planned_in == Some(turn.run()) {
        return Ok(Step::Passed);
    }
    let (mut choice, mut any_read, mut trouble) = (Choice::default(), false, None);
    let mut sitemaps = SitemapProgress::new(turn.db(), &source.id, turn.run()).sitemaps().await?;
    sitemaps.sort_by(|a, b| a.listed.cmp(&b.listed));
    // Read afresh, since another site's turn may just have met the index.
    let cut_short_in = Sources::new(turn.db()).get(&source.id).await?.and_then(|source| source.cut_short_in);
    let mut is_complete = (1..MAX_SITEMAPS).contains(&sitemaps.len()) && cut_short_in != Some(turn.run());
    choice.by_site.extend(source.workloads.iter().map(|known| (known.site.clone(), Default::default())));
    for sitemap in sitemaps {
        match sitemap.state {
            SitemapState::Pages(url) => {
                if let Some(cached) = Listings::new(turn.db()).get(&url).await?
                    && let Some(links) = Listings::new(turn.db()).links(&url, &cached).await?
                {
                    weigh(turn, source, &links, &mut choice).await?;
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
    for (site, (on_site, pages)) in choice.by_site {
        ListedPages::new(turn.db()).keep(&site, &source.id, turn.run(), on_site, is_complete).await?;
        if pages > 0 || !is_complete {
            workloads.push(Workload { site, pages });
        }
    }
    let mut chosen: Vec<Link> =
        choice.best.into_sorted_vec().into_iter().map(|(.., url)| Link(url, None)).collect();
    if !choice.failures.is_empty() {
        chosen.sort_by_cached_key(|link| choice.failures.contains_key(&Fingerprint::of_page(&link.0)));
    }
    turn.enqueue_pages(PricesPurpose::Product(source.id.clone()), chosen).await?;
    let (run, lists_pages) = (turn.run(), !choice.listed.is_empty());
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
            None if !lists_pages => {
                source.note_trouble(&source.url.clone(), Outcome::NoProductData, "its sitemaps list no pages")
            }
            None => {}
        }
    };
    turn.change_source(&source.id, finish).await?;
    Ok(Step::Passed)
}

async fn weigh(
    turn: &mut Turn<'_, PricesPurpose>,
    source: &Source,
    links: &Links,
    choice: &mut Choice,
) -> Result<()> {
    for (position, Link(url, _)) in links.iter().enumerate() {
        if position % YIELD_EVERY == 0 {
            tokio::task::yield_now().await;
        }
        let page = Fingerprint::of_page(&url);
        if !choice.listed.insert(page) {
            continue;
        }
        let site = Site::of(&url);
        let is_watched = choice.by_site.len() < MAX_SITES || choice.by_site.contains_key(&site);
        let mut on_site = is_watched.then(|| choice.by_site.entry(site.clone()).or_default());
        if let Some((listed, _)) = &mut on_site {
            listed.insert(page);
        }
        if !turn.admits(&url, &source.scope).await? {
            continue;
        }
        let standings = match choice.standings.entry(site) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => {
                let standings = Prices::new(turn.db()).standings(unknown.key(), turn.run()).await?;
                choice.failures.extend(Failures::new(turn.db()).of(unknown.key()).await?);
                unknown.insert(standings)
            }
        };
        if let Some((_, wanting)) = on_site {
            *wanting += u64::from(!matches!(
                standings.get(&page),
                Some(Standing::Resting { .. } | Standing::TakenDown)
            ));
        }
        let failed_at = choice.failures.get(&page).copied();
        match standings.get(&page) {
            Some(Standing::TakenDown) => turn.count(&url, &Outcome::TakenDown.into()),
            Some(Standing::Resting { had_prices }) => {
                if *had_prices {
                    turn.count_lapsed();
                }
                turn.count(&url, &Outcome::Resting.into());
            }
            Some(Standing::VisitedThisRun) => turn.count(&url, &Outcome::AlreadySeen.into()),
            Some(Standing::VisitedAt(at)) => {
                choice.best.push((Some(*at).max(failed_at), choice.listed.len(), url))
            }
            None => choice.best.push((failed_at, choice.listed.len(), url)),
        }
        if choice.best.len() > turn.policy().fetch.max_pages
            && let Some((.., left_out)) = choice.best.pop()
        {
            turn.count(&left_out, &Outcome::OverMaxPages.into());
        }
    }
    Ok(())
}
