//! Making the report, from the notes and from what the run left in the sandbox and the store.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_engine::{
    Finding, OptOuts, Outcome, RequestLog, RobotsAnswer, RobotsCopies, RobotsCopy, SandboxEnd, Sources,
    at_origin, refusal_in_robots,
};
use mannerly_extract::ListingKind;
use mannerly_news::{ArticleId, Articles, Fate};
use mannerly_prices::{Price, Prices};
use mannerly_rules::{Preset, Robots, Site};
use mannerly_store::{Database, Result, between};
use url::Url;

use super::Trial;
use super::notes::Notes;
use super::report::{
    ArticleSample, Earlier, Findings, LeftOut, Pages, ProductSample, Report, RobotsReport, RunLength, Sample,
};
use super::verdict::Judge;

const SHOWN_RULES: usize = 8;
const EXCERPT_START: usize = 280;
const EXCERPT_END: usize = 160;
/// An excerpt is cut at a space if there is one this near.
const LONG_WORD: usize = 30;

pub(super) struct Reporter<'a> {
    pub(super) trial: &'a Trial,
    pub(super) sandbox: &'a Database,
    pub(super) notes: Notes,
    pub(super) began: Timestamp,
}

impl Reporter<'_> {
    pub(super) async fn report(mut self, end: &SandboxEnd) -> Result<Report> {
        let robots = self.robots().await?;
        let (trial, notes) = (self.trial, &self.notes);
        let source = Sources::new(self.sandbox).get(&trial.source.id).await?;
        let source = source.as_ref().unwrap_or(&trial.source);
        let samples = self.samples().await?;
        let is_unread = |it: &&LeftOut| notes.listings.iter().all(|listing| listing.url != it.example);
        let others = notes.left_out.get(&Outcome::OtherSitemap).filter(is_unread);
        let (pages, is_shop) = (self.pages(&robots, end).await?, trial.policy.preset == Preset::Prices);
        let share = |has: fn(&Sample) -> bool| {
            let count = samples.iter().filter(|sample| has(sample)).count();
            (is_shop && !samples.is_empty()).then(|| count as f64 / samples.len() as f64)
        };
        let findings = Findings {
            url: source.url.clone(),
            is_shop,
            name: source.shown_name().map(str::to_owned),
            requests: notes.requests,
            listings: notes.listings.clone(),
            unread_sitemaps: notes.unread_sitemaps,
            other_sitemaps: others.map_or(0, |it| it.count),
            earlier: self.earlier().await?,
            run: self.run_length(&pages, &robots).await?,
            share_with_price: share(Sample::is_good),
            share_with_gtin: share(Sample::has_gtin),
            robots,
            pages,
            samples,
        };
        let judgement = Judge { trial, source, found: &findings, notes, end }.judge();
        Ok(Report { findings, judgement })
    }

    /// Of each origin that the trial had to do with. Its queued pages are held to it here, since a run holds a page
    /// on another site than its listing's to the rules only at that page's turn.
    async fn robots(&mut self) -> Result<Vec<RobotsReport>> {
        let Trial { store, policy, source, .. } = self.trial;
        let mut addresses = vec![&source.url];
        addresses.extend(self.notes.listings.iter().map(|listing| &listing.url));
        addresses.extend(self.notes.ended.iter().map(|(url, _)| url));
        let mut reports: Vec<RobotsReport> = Vec::new();
        for url in addresses.into_iter().map(|url| at_origin(url, "/robots.txt")).collect::<Vec<_>>() {
            if reports.iter().all(|known| known.url != url)
                && OptOuts::new(store).covering(&url).await?.is_none()
                && let Some(copy) = RobotsCopies::new(store).newest(&url, &policy.bot.name).await?
            {
                if let RobotsAnswer::Rules(rules) = &copy.answer {
                    self.notes.sift(&url, |page| match rules.check(page, policy.robots.matching) {
                        verdict if verdict.allowed() => refusal_in_robots(rules, page, policy),
                        verdict => Some(Finding::new(Outcome::Disallowed, verdict)),
                    });
                }
                reports.push(robots_report(url, &copy));
            }
        }
        Ok(reports)
    }

    async fn pages(&self, robots: &[RobotsReport], end: &SandboxEnd) -> Result<Pages> {
        let (notes, mut fetched) = (&self.notes, 0);
        for (url, _) in &notes.ended {
            fetched += u64::from(Articles::new(self.sandbox).has_seen(url).await?);
        }
        let over = notes.left_out.get(&Outcome::OverMaxPages).map_or(0, |it| it.count);
        let wanted = notes.queued.values().map(|pages| pages.len() as u64).sum::<u64>() + over;
        let is_page = |it: &&LeftOut| {
            !matches!(it.outcome, Outcome::OverMaxPages | Outcome::OtherSitemap | Outcome::TooManySitemaps)
        };
        let mut left_out: Vec<LeftOut> = notes.left_out.values().filter(is_page).cloned().collect();
        left_out.sort_by_key(|it| Reverse(it.count));
        let read =
            notes.listings.iter().filter(|it| it.kind.is_some_and(|it| it != ListingKind::SitemapIndex));
        let (read, unread) = (read.count() as u64, notes.unread_sitemaps);
        let unchecked = notes.queued.iter().filter(|(url, _)| robots.iter().all(|it| it.url != **url));
        let listed = wanted + left_out.iter().map(|it| it.count).sum::<u64>();
        Ok(Pages {
            listed,
            wanted,
            fetched,
            is_lower_bound: unread > 0 || notes.is_partly_read || (listed == 0 && *end != SandboxEnd::Over),
            estimate: (unread > 0 && read > 0 && !notes.has_unread_indexes)
                .then(|| wanted * (read + unread) / read),
            unchecked: unchecked.map(|(_, pages)| pages.len() as u64).sum(),
            left_out,
        })
    }

    /// Sites are crawled side by side, so the one that has most of the pages decides.
    async fn run_length(&self, pages: &Pages, robots: &[RobotsReport]) -> Result<Option<RunLength>> {
        let (Trial { store, policy, .. }, notes) = (self.trial, &self.notes);
        let mut by_site: BTreeMap<Site, u64> = BTreeMap::new();
        for (robots, pages) in &notes.queued {
            *by_site.entry(Site::of(robots)).or_default() += pages.len() as u64;
        }
        let Some((site, count)) = by_site.iter().max_by_key(|(_, count)| **count) else { return Ok(None) };
        let share = *count as f64 / by_site.values().sum::<u64>() as f64;

        let own = || robots.iter().filter(|it| Site::of(&it.url) == *site);
        let crawl_delay = own().filter_map(|it| it.crawl_delay_seconds).map(Duration::from_secs_f64).max();
        let wait = policy.pace.wait(site, crawl_delay);
        let log = RequestLog::new(store).between(site, self.began - Duration::from_micros(1), store.now());
        let log: Vec<_> = log.try_collect().await?;
        let answers: Vec<_> =
            log.iter().filter_map(|it| Some(between(it.at, it.facts.answered_at?))).collect();
        let answer = answers.iter().sum::<Duration>() / answers.len().max(1) as u32;

        let left = pages.estimate.unwrap_or(pages.wanted).saturating_sub(pages.fetched);
        let pages = left.min(policy.fetch.max_pages as u64);
        let listings = notes.listings.iter().filter(|it| Site::of(&it.url) == *site).count();
        let others = (listings + own().count()) as u64 + notes.unread_sitemaps;
        let requests = pages as f64 * share + others as f64;
        let seconds = requests * answer.as_secs_f64()
            + (requests - 1.0).max(0.0) * (wait + policy.pace.jitter / 2).as_secs_f64();
        Ok(Some(RunLength { pages, seconds: seconds.ceil() as u64, wait_seconds: wait.as_secs_f64() }))
    }

    async fn samples(&self) -> Result<Vec<Sample>> {
        let prices: Vec<Price> = match self.trial.policy.preset {
            Preset::Prices => Prices::new(self.sandbox).all().try_collect().await?,
            Preset::News => Vec::new(),
        };
        let mut samples = Vec::new();
        for (url, finding) in &self.notes.ended {
            // It led to a page that has been dealt with, or a crawl beside the trial came first.
            if finding.outcome == Outcome::AlreadySeen {
                continue;
            }
            samples.push(Sample {
                url: url.clone(),
                outcome: finding.outcome,
                detail: finding.detail.clone(),
                looks_like: self.notes.likenesses.get(url).copied().flatten(),
                article: self.article(url, finding).await?,
                product: product(url, &prices),
            });
        }
        Ok(samples)
    }

    async fn earlier(&self) -> Result<Vec<Earlier>> {
        let (articles, mut earlier) = (Articles::new(&self.trial.store), Vec::new());
        for url in &self.notes.requested_before {
            let outcome = match articles.fate(&articles.id_of(url).await?, None).await? {
                Some(Fate::Kept(_)) => Some(Outcome::Kept),
                Some(Fate::Declined { outcome, .. }) => Some(outcome),
                Some(Fate::TakenDown { .. }) => Some(Outcome::TakenDown),
                _ => articles.stand_in_tries(url).await?.map(|(outcome, _)| outcome),
            };
            earlier.extend(outcome.map(|outcome| Earlier { url: url.clone(), outcome }));
        }
        Ok(earlier)
    }

    async fn article(&self, url: &Url, finding: &Finding) -> Result<Option<ArticleSample>> {
        if finding.outcome != Outcome::Kept {
            return Ok(None);
        }
        let record = Articles::new(&self.trial.store).record(&ArticleId::of(url), None).await?;
        Ok(record.map(|record| {
            let article = record.article;
            let text = article.text.unwrap_or_default();
            ArticleSample {
                title: article.title,
                published: article.published,
                publication: article.publication,
                characters: text.chars().count(),
                excerpt: excerpt(&text),
            }
        }))
    }
}

fn excerpt(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let letters: Vec<char> = line.chars().collect();
    let Some(end) = letters.len().checked_sub(EXCERPT_END).filter(|end| *end > EXCERPT_START) else {
        return line;
    };
    let is_space = |at: &usize| letters[*at] == ' ';
    let cut = (EXCERPT_START - LONG_WORD..EXCERPT_START).rfind(is_space).unwrap_or(EXCERPT_START);
    let end = (end..end + LONG_WORD).find(is_space).map_or(end, |space| space + 1);
    format!("{} … {}", String::from_iter(&letters[..cut]), String::from_iter(&letters[end..]))
}

fn product(url: &Url, prices: &[Price]) -> Option<ProductSample> {
    let offers = || prices.iter().filter(|price| price.url == *url).map(|price| &price.offer);
    let best = offers().min_by_key(|offer| (offer.price.is_none(), offer.gtin.is_none()))?;
    Some(ProductSample {
        name: best.name.clone(),
        price: best.price.map(|price| price.to_string()),
        currency: best.currency.clone(),
        gtin: best.gtin.as_ref().map(ToString::to_string),
        offers: offers().count(),
    })
}

fn robots_report(url: Url, copy: &RobotsCopy) -> RobotsReport {
    let none = Robots::default();
    let (rules, failure) = match &copy.answer {
        RobotsAnswer::Rules(rules) => (&**rules, None),
        RobotsAnswer::Unreachable(finding) => (&none, Some(finding.clone())),
        RobotsAnswer::Pending => (&none, Some(Finding::new(Outcome::Redirected, "not followed to its end"))),
    };
    let mut lines = rules.rules().map(|rule| rule.to_string()).chain(rules.sitemaps().iter().cloned());
    let is_of_shops =
        |line: String| ["/cart", "/checkout", "/basket", "product"].iter().any(|it| line.contains(it));
    RobotsReport {
        url,
        read_at: copy.at,
        failure,
        rule_count: rules.rules().len(),
        rules: rules.rules().take(SHOWN_RULES).map(|rule| rule.to_string()).collect(),
        crawl_delay_seconds: copy.crawl_delay.map(|delay| delay.as_secs_f64()),
        is_like_a_shops: lines.any(is_of_shops),
    }
}
