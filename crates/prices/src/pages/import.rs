//! Bringing in a history from a file. It goes before what the crawl has seen, and never in its place.

mod line;

use std::collections::BTreeMap;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_engine::{Blocks, OptOuts, Outcome, RunId, Visit, VisitedSites};
use mannerly_extract::Offer;
use mannerly_rules::Site;
use mannerly_rules::table::{Table, TableError};
use mannerly_store::{Fingerprint, READS_AT_ONCE, Result, StoreError};

use self::line::Line;
use super::days::day_of;
use super::history::{Provenance, description};
use super::likeness::{agree, is_other_offer};
use super::offer_id::Origin;
use super::page::{PriceInterval, ProductPage, key};
use super::page_offer::PageOffer;
use super::{Prices, compact};
use crate::catalog::Catalog;

/// A chunk holds these days' prices, so that importing a file again finds its own rows.
const CHUNK_DAYS: i64 = 24;

/// No page is without a row.
type ByPage = BTreeMap<Fingerprint, Vec<Line>>;

/// What an import did with a file's rows.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ImportReport {
    /// The rows that the history now has, including any that an earlier import gave it.
    pub imported: usize,
    /// The pages that those are for.
    pub pages: usize,
    /// The rows that were left out because the crawl had seen the offer itself by then.
    pub already_observed: usize,
    /// Each other row's line, counted from 1, and why it was left out.
    pub rejected: Vec<(usize, String)>,
}

/// Why nothing, or only a part, was imported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ImportError {
    /// The file as a whole cannot be read. Nothing was imported.
    #[error(transparent)]
    File(#[from] TableError),
    /// The store failed. Importing the file again finishes the work.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl ImportReport {
    fn add(mut self, other: Self) -> Self {
        self.imported += other.imported;
        self.pages += other.pages;
        self.already_observed += other.already_observed;
        self.rejected.extend(other.rejected);
        self
    }

    fn rejecting(lines: &[Line], why: &str) -> Self {
        Self { rejected: lines.iter().map(|line| (line.number, why.to_owned())).collect(), ..Self::default() }
    }
}

impl Prices<'_> {
    /// Adds the prices of a CSV file to their pages' histories, marked as imported. It lists no changes.
    pub async fn import_csv(self, file: &[u8]) -> std::result::Result<ImportReport, ImportError> {
        let (mut report, mut pages) = (ImportReport::default(), ByPage::new());
        for row in Table::read(file, line::REQUIRED)?.rows() {
            match Line::read(&row, self.db.now()) {
                Ok(line) => pages.entry(Fingerprint::of_page(&line.url)).or_default().push(line),
                Err(why) => report.rejected.push((row.line, why)),
            }
        }
        let pages = self.under_crawled_addresses(pages).await?;
        let import = |mut lines: Vec<Line>| async move {
            lines.sort_by_key(|line| line.first_seen);
            match self.import_page(&lines).await {
                Err(StoreError::Damaged { cause, .. }) => {
                    Ok(ImportReport::rejecting(&lines, &format!("its page cannot be stored: {cause}")))
                }
                imported => imported,
            }
        };
        let reports = stream::iter(pages.into_values()).map(import).buffer_unordered(READS_AT_ONCE);
        let mut report = reports.try_fold(report, |sum, one| std::future::ready(Ok(sum.add(one)))).await?;
        report.rejected.sort();
        Ok(report)
    }

    /// Moves the rows for an address that only a look-up would find to the crawled page that it finds.
    async fn under_crawled_addresses(self, pages: ByPage) -> Result<ByPage> {
        let resolve = |mut lines: Vec<Line>| async move {
            let url = lines[0].url.clone();
            let named = Catalog::new(self.db).crawled_elsewhere(&url).await?;
            for (line, (found, is_selected)) in lines.iter_mut().zip(named.iter().cycle()) {
                line.url = found.page.visit.url.clone();
                if *is_selected
                    && line.offer.variant.is_empty()
                    && line.offer.sku.is_none()
                    && line.offer.gtin.is_none()
                {
                    line.offer.variant.clone_from(&found.offer.variant);
                }
            }
            Result::Ok(lines)
        };
        let mut resolved = stream::iter(pages.into_values()).map(resolve).buffered(READS_AT_ONCE);
        let mut pages = ByPage::new();
        while let Some(lines) = resolved.try_next().await? {
            pages.entry(Fingerprint::of_page(&lines[0].url)).or_default().extend(lines);
        }
        Ok(pages)
    }

    /// `lines` are oldest first, and there is at least one.
    async fn import_page(self, lines: &[Line]) -> Result<ImportReport> {
        let url = &lines[0].url;
        if OptOuts::new(self.db).covering(url).await?.is_some() {
            return Ok(ImportReport::rejecting(lines, "its site has opted out"));
        }
        let is_blocked = Blocks::new(self.db).is_blocked(url).await?;
        loop {
            let (old, unchanged) = self.load_page(&key(url)).await?;
            if is_blocked || old.as_ref().is_some_and(ProductPage::is_taken_down) {
                return Ok(ImportReport::rejecting(lines, "its page has been taken down"));
            }
            let at = lines[lines.len() - 1].first_seen;
            let unvisited =
                || ProductPage::new(&Visit { url: url.clone(), run: RunId::at(at), at }, Outcome::FirstPrice);
            let old = Arc::new(old.unwrap_or_else(unvisited));
            let (mut report, intervals) = fit(lines, &self.offers_on(&old, "").await?);
            let mut page = (*old).clone();
            if intervals.is_empty() {
                return Ok(report);
            }
            // The page goes first, since only it leads a purge to its history.
            (page.has_history, page.revised_at) = (true, Some(self.db.now()));
            if page.days.is_empty() && page.held.is_empty() {
                intervals.iter().for_each(|interval| page.stand_in(interval));
            }
            VisitedSites::new(self.db).add(&Site::of(url)).await?;
            if self.save_page(&old, &mut page, unchanged).await? {
                self.add_imported(&page, intervals).await?;
                report.pages = 1;
                return Ok(report);
            }
        }
    }

    async fn add_imported(self, page: &ProductPage, intervals: Vec<PriceInterval>) -> Result<()> {
        let mut chunks = BTreeMap::<_, Vec<PriceInterval>>::new();
        for interval in intervals {
            let described = Fingerprint::of(&compact::stored(&description(&interval.offer)).to_string());
            let period = format!("i{:05} ", day_of(interval.first_seen) / CHUNK_DAYS);
            chunks
                .entry((interval.offer.variant.clone(), period, described.short()))
                .or_default()
                .push(interval);
        }
        for ((_, period, described), intervals) in &chunks {
            let name = format!("{period}{described}");
            self.add_to_chunk(&page.visit.url, &name, intervals).await?;
            // An earlier import may have described the same rows otherwise.
            self.drop_from_chunks(&page.visit.url, period, &name, intervals).await?;
        }
        let offers = chunks.values().filter_map(|intervals| intervals.last()).map(|it| &it.offer);
        Catalog::new(self.db).index_past_offers(page, offers.collect()).await
    }
}

impl ProductPage {
    /// Until the crawl reads the page, its latest imported price is its present one.
    fn stand_in(&mut self, interval: &PriceInterval) {
        match self.prices.iter_mut().find(|it| it.offer.variant == interval.offer.variant) {
            Some(present) if present.first_seen <= interval.first_seen => *present = interval.clone(),
            Some(_) => {}
            None => self.prices.push(interval.clone()),
        }
    }
}

/// The intervals that `lines` give to a page that has had the `known` offers.
fn fit(lines: &[Line], known: &[PageOffer]) -> (ImportReport, Vec<PriceInterval>) {
    let (mut report, mut intervals) = (ImportReport::default(), Vec::<PriceInterval>::new());
    let mut origins: Vec<(Offer, Origin)> = known.iter().map(|it| (it.offer.clone(), it.origin)).collect();
    for line in lines {
        let offer = match completed(line, known) {
            Ok(offer) => offer,
            Err(why) => {
                report.rejected.push((line.number, why.into()));
                continue;
            }
        };
        let rows = known.iter().filter(|it| it.offer.variant == offer.variant).flat_map(|it| &it.rows);
        let observed = rows.filter(|row| !row.is_imported()).map(|row| row.first_seen).min();
        // An export gives times to the millisecond.
        if observed.is_some_and(|first| first.as_millisecond() <= line.first_seen.as_millisecond()) {
            report.already_observed += 1;
            continue;
        }
        let mut same_time = intervals.iter().rev().take_while(|it| it.first_seen == line.first_seen);
        if same_time.any(|it| it.offer.variant == offer.variant && it.offer != offer) {
            let why = "an earlier row gives another price for the same time; add a sku, or the time of day";
            report.rejected.push((line.number, why.into()));
            continue;
        }
        let is_it = |(other, _): &(Offer, Origin)| {
            other.variant == offer.variant && !is_other_offer(other, Provenance::Imported, &offer)
        };
        let origin = origins.iter().find(|it| is_it(it)).map(|(_, origin)| *origin).unwrap_or_else(|| {
            origins.push((offer.clone(), Origin::of(&offer, line.first_seen)));
            Origin::of(&offer, line.first_seen)
        });
        let until =
            observed.map_or(line.last_seen, |first| line.last_seen.min(first - super::history::MOMENT));
        let interval = PriceInterval::new(offer, line.first_seen, until, Provenance::Imported);
        intervals.push(PriceInterval { origin: Some(origin), ..interval });
        report.imported += 1;
    }
    (report, intervals)
}

/// A row's offer under the name of its variant, and with what the page says where the row is silent.
fn completed(line: &Line, known: &[PageOffer]) -> std::result::Result<Offer, &'static str> {
    let given = &line.offer;
    let mut fitting: Vec<&PageOffer> =
        known.iter().filter(|it| !is_other_offer(given, Provenance::Imported, &it.offer)).collect();
    let has_code = |it: &&PageOffer| agree(&it.offer.gtin, &given.gtin).or(agree(&it.offer.sku, &given.sku));
    let is_named = |it: &&PageOffer| it.offer.variant == given.variant;
    if fitting.iter().any(is_named) {
        fitting.retain(is_named);
    } else if fitting.iter().any(|it| has_code(it) == Some(true)) {
        fitting.retain(|it| has_code(it) == Some(true));
    } else {
        fitting.retain(|it| given.variant.is_empty() && has_code(it).is_none());
    }
    if fitting.iter().any(|it| it.is_current) {
        fitting.retain(|it| it.is_current);
    }
    let mut offer = given.clone();
    match fitting[..] {
        [] if offer.variant.is_empty() => {
            let sku = given.sku.as_ref().map(|sku| format!("sku:{sku}"));
            offer.variant = sku.or(given.gtin.map(|gtin| format!("gtin:{gtin}"))).unwrap_or("only".into());
        }
        [] => {}
        [own] => {
            let page = own.offer.clone();
            (offer.variant, offer.gtin) = (page.variant, offer.gtin.or(page.gtin));
            (offer.name, offer.brand) = (offer.name.or(page.name), offer.brand.or(page.brand));
            (offer.sku, offer.mpn) = (offer.sku.or(page.sku), offer.mpn.or(page.mpn));
            (offer.color, offer.size) = (offer.color.or(page.color), offer.size.or(page.size));
            (offer.currency, offer.seller) = (offer.currency.or(page.currency), offer.seller.or(page.seller));
            offer.condition = offer.condition.or(page.condition);
            if !line.says_if_for_one {
                (offer.from_price, offer.min_quantity) = (page.from_price, page.min_quantity);
            }
        }
        _ => return Err("its page has several variants; say which in a column named sku, gtin or variant"),
    }
    Ok(offer)
}
