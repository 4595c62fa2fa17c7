//! The search that gives products, best first.
//!
//! A stretch of the index is ranked by what its keys say. Its pages are then read a batch at a time, and each
//! batch is ranked by what they say. So the order does not depend on the size of a page of results.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_store::{Key, READS_AT_ONCE, Result};

use super::plan::{Match, Plan};
use super::query::{Fit, Query};
use super::scan::Stretch;
use crate::catalog::{Catalog, words};
use crate::pages::page::PriceInterval;
use crate::pages::stock::is_in_stock;
use crate::{OfferId, ProductGlance};

/// How many pages are ranked against each other.
const STRETCH: usize = 1000;

const BATCH: usize = 16;

/// No batch is begun once about so many offers have been read to resolve products. That takes most of the time.
const MAX_OFFERS: usize = 200;

/// So many variants on an offer's page take as long to read as another offer.
const VARIANTS_LIKE_AN_OFFER: usize = 25;

/// Few, since those that are resolved together may turn out to be one product.
const GLANCES_AT_ONCE: usize = 4;

/// One page of products.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FoundProducts {
    /// Best first. For blank text, by name.
    pub products: Vec<ProductGlance>,
    /// Where to go on from, with the same text. There may be one even when there are no products.
    pub next: Option<String>,
}

impl Catalog<'_> {
    /// Up to `limit` products that fit `text` as in [`search`](Self::search). A product comes once however many
    /// shops sell it, and a page gives one product however many variants it has.
    pub async fn find_products(self, text: &str, after: Option<&str>, limit: usize) -> Result<FoundProducts> {
        let Some(query) = Query::parse(text) else { return Ok(FoundProducts::default()) };
        let after = after.and_then(read_cursor);
        let (plan, start) = Plan::new(self.db, query, after.map(|(.., stretch)| stretch)).await?;
        let here = plan.cursor(&start);
        let (first, mut skip) =
            after.filter(|it| it.2 == here).map_or((0, 0), |(batch, skip, _)| (batch, skip));
        let mut stretch = Stretch::read(self.db, &plan, start, STRETCH).await?;
        stretch.candidates.sort_by_key(|candidate| candidate.promise);
        let mut ranking = Ranking::new(self, &stretch);
        let (mut products, limit) = (Vec::new(), limit.max(1));
        for number in first..stretch.candidates.len().div_ceil(BATCH) {
            if products.len() == limit || ranking.offers_read > MAX_OFFERS {
                return Ok(FoundProducts { products, next: Some(format!("{number}.0.{here}")) });
            }
            let mut batch = ranking.batch(number).await?;
            if plan.query.parts() > 0 {
                sort(&mut batch);
            }
            for (place, ranked) in batch.into_iter().enumerate().skip(std::mem::take(&mut skip)) {
                if products.len() == limit {
                    return Ok(FoundProducts { products, next: Some(format!("{number}.{place}.{here}")) });
                }
                products.push(ranked.product);
            }
        }
        Ok(FoundProducts {
            products,
            next: stretch.end.as_ref().map(|end| format!("0.0.{}", plan.cursor(end))),
        })
    }
}

/// A batch's number, how many of its products were given, and where its stretch starts.
fn read_cursor(cursor: &str) -> Option<(usize, usize, &str)> {
    let mut fields = cursor.splitn(3, '.');
    Some((fields.next()?.parse().ok()?, fields.next()?.parse().ok()?, fields.next()?))
}

struct Ranked {
    product: ProductGlance,
    fit: Fit,
    length: usize,
}

impl Ranked {
    fn new(mut product: ProductGlance, found: &Match) -> Self {
        // It may have been found by a page that has since moved.
        if let Some(cheapest) = product.cheapest.first().filter(|_| found.page.gone.is_some()) {
            (product.url, product.offer) = (cheapest.url.clone(), cheapest.offer.clone());
        }
        Self { product, fit: found.fit, length: found.length }
    }

    fn rank(&self) -> impl Ord + use<> {
        let ProductGlance { shops, is_in_stock, .. } = self.product;
        (self.fit, shops == 0, self.length, !is_in_stock, Reverse(shops))
    }

    /// Its words without its size, if it has one.
    fn model(&self) -> Option<Vec<String>> {
        let offer = &self.product.offer;
        let size = words::parts(offer.size.as_deref()?);
        let fields = [&offer.brand, &offer.name, &offer.color].into_iter().flatten();
        let all = fields.flat_map(|field| words::parts(field)).map(|part| part.text);
        Some(all.filter(|word| size.iter().all(|part| part.text != *word)).collect())
    }
}

/// Where a shop has a page for each size, all but the best of them make way for other products.
fn sort(batch: &mut Vec<Ranked>) {
    batch.sort_by_key(Ranked::rank);
    let mut models = HashSet::new();
    let is_repeat = |ranked: &mut Ranked| ranked.model().is_some_and(|model| !models.insert(model));
    let repeats: Vec<_> = batch.extract_if(.., is_repeat).collect();
    batch.extend(repeats);
}

/// Lists a product at the first of its pages that fits. That needs no memory of earlier calls, and it also
/// passes over the other sizes of a shoe that is listed.
struct Ranking<'a> {
    catalog: Catalog<'a>,
    stretch: &'a Stretch<'a>,
    numbers: HashMap<&'a Key, usize>,
    /// The candidates that have been read, with `None` for those that do not fit.
    opened: HashMap<usize, Option<Arc<Match>>>,
    /// The offers of the products that have been resolved.
    resolved: HashSet<OfferId>,
    /// An estimate, which takes a product's other pages to be as large as the one that was found.
    offers_read: usize,
}

impl<'a> Ranking<'a> {
    fn new(catalog: Catalog<'a>, stretch: &'a Stretch<'a>) -> Self {
        let numbers = stretch.candidates.iter().map(|candidate| &candidate.page).zip(0..).collect();
        Self { catalog, stretch, numbers, opened: HashMap::new(), resolved: HashSet::new(), offers_read: 0 }
    }

    async fn batch(&mut self, batch: usize) -> Result<Vec<Ranked>> {
        let (catalog, stretch) = (self.catalog, self.stretch);
        let numbers = batch * BATCH..stretch.candidates.len().min((batch + 1) * BATCH);
        let open = |number: usize| stretch.open(stretch.candidates[number].clone());
        let pages: Vec<_> =
            stream::iter(numbers.clone()).map(open).buffered(READS_AT_ONCE).try_collect().await?;
        let mut waiting = Vec::new();
        for (number, found) in numbers.zip(pages) {
            let found = found.map(Arc::new);
            waiting.extend(found.clone().map(|found| (number, found)));
            self.opened.insert(number, found);
        }
        let (mut waiting, mut ranked) = (waiting.into_iter(), Vec::new());
        while waiting.len() > 0 {
            let is_new = |found: &Match| !self.resolved.contains(&found.page.offer_id(shown(found)));
            let some: Vec<_> = waiting.by_ref().filter(|it| is_new(&it.1)).take(GLANCES_AT_ONCE).collect();
            let glances: Vec<_> = some.iter().map(|(_, it)| catalog.glance(&it.page, shown(it))).collect();
            let products = try_join_all(glances).await?;
            for ((number, found), product) in some.into_iter().zip(products) {
                let Some(product) = product else { continue };
                self.offers_read +=
                    product.offers.len() * (1 + found.page.prices.len() / VARIANTS_LIKE_AN_OFFER);
                self.resolved.extend(product.offers.iter().cloned());
                if !self.has_earlier_page(&product, number).await? {
                    ranked.push(Ranked::new(product, &found));
                }
            }
        }
        Ok(ranked)
    }

    async fn has_earlier_page(&mut self, product: &ProductGlance, own: usize) -> Result<bool> {
        let stretch = self.stretch;
        // A page that once sold it may fit for the sake of the next model.
        let sells_it = |Match { page, variants, .. }: &Match| {
            variants.iter().any(|number| product.offers.contains(&page.offer_id(&page.prices[*number])))
        };
        let mut pages: HashSet<Key> = product.offers.iter().map(OfferId::page_key).collect();
        pages.remove(&stretch.candidates[own].page);
        for page in &pages {
            let Some(number) = self.numbers.get(page).copied().filter(|number| *number < own) else {
                continue;
            };
            let found = match self.opened.entry(number) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    new.insert(stretch.open(stretch.candidates[number].clone()).await?.map(Arc::new))
                }
            };
            if found.as_deref().is_some_and(sells_it) {
                return Ok(true);
            }
        }
        let before = |page: Key| async move { stretch.listed_before(&page).await };
        let earlier = stream::iter(pages).map(before).buffered(READS_AT_ONCE);
        earlier.try_any(|found| std::future::ready(found.as_ref().is_some_and(sells_it))).await
    }
}

/// Of the variants that fit best, the cheapest that is new and in stock, or the nearest to that.
fn shown(found: &Match) -> &PriceInterval {
    let rank = |interval: &&PriceInterval| {
        let offer = &interval.offer;
        (
            !is_in_stock(offer.availability.as_deref()),
            !offer.caveats().is_empty(),
            offer.price.is_none(),
            offer.price,
        )
    };
    let variants = found.variants.iter().map(|number| &found.page.prices[*number]);
    variants.min_by_key(rank).unwrap_or(&found.page.prices[0])
}
