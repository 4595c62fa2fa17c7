//! Which of a shop's pages hold one offer: at its old address and its new, or in several languages.

use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_extract::Offer;
use mannerly_store::{Fingerprint, READS_AT_ONCE, Result};
use url::Url;

use super::Catalog;
use super::family::Reach;
use super::find::is_language;
use super::merge::spread_voids;
use super::product::shop_of;
use crate::pages::Prices;
use crate::pages::history::Row;
use crate::pages::likeness::{
    agree, has_same_name, is_other_condition, is_other_product, is_other_seller, is_same_product,
};
use crate::pages::offer_id::OfferId;
use crate::pages::page::ProductPage;
use crate::pages::page_offer::PageOffer;

impl Catalog<'_> {
    /// `offer` first, and all that a look-up shows as one with it. Each has its history.
    pub(crate) async fn copies(self, offer: PageOffer) -> Result<Vec<PageOffer>> {
        self.copies_within(offer, Reach::Everywhere, |_| true).await
    }

    /// The offer's own id, and those of its copies in its shop. Empty if it is unknown.
    pub(crate) async fn ids_of_copies(self, id: &OfferId) -> Result<Vec<OfferId>> {
        let Some(offer) = Prices::new(self.db).offer_by_id(id).await? else { return Ok(Vec::new()) };
        Ok(self
            .copies_within(offer, Reach::OwnShop, |_| false)
            .await?
            .into_iter()
            .map(|copy| copy.id)
            .collect())
    }

    /// `offer` first.
    pub(super) async fn copies_within(
        self,
        offer: PageOffer,
        reach: Reach,
        needs_history: Needs,
    ) -> Result<Vec<PageOffer>> {
        let id = offer.id.clone();
        let groups = self.grouped(self.family(vec![offer], None, reach).await?, needs_history).await?;
        let mut own = groups.into_iter().find(|it| it.iter().any(|copy| copy.id == id)).unwrap_or_default();
        own.sort_by_key(|copy| copy.id != id);
        Ok(own)
    }

    /// As [`grouped`], after reading the histories that are asked for, and those that it takes to tell.
    pub(super) async fn grouped(
        self,
        family: Vec<PageOffer>,
        needs_history: Needs,
    ) -> Result<Vec<Vec<PageOffer>>> {
        let is_in_doubt = |own: &PageOffer| {
            let in_shop = || family.iter().filter(|it| it.id.site() == own.id.site());
            in_shop().count() > 1 && in_shop().any(|it| it.gone().is_some() || !it.page.marks.is_empty())
        };
        let needed: Vec<bool> = family.iter().map(|it| needs_history(it) || is_in_doubt(it)).collect();
        let read = |(offer, is_needed): (PageOffer, bool)| async move {
            if is_needed { Prices::new(self.db).with_history(offer).await } else { Ok(offer) }
        };
        let family = stream::iter(family.into_iter().zip(needed)).map(read).buffered(READS_AT_ONCE);
        let mut groups = grouped(family.try_collect().await?);
        groups.iter_mut().for_each(|copies| spread_voids(copies));
        Ok(groups)
    }
}

/// Whether an offer's history is wanted.
pub(super) type Needs = fn(&PageOffer) -> bool;

/// Divides the offers of one product into those that a shopper would count, each the oldest copy first.
fn grouped(mut offers: Vec<PageOffer>) -> Vec<Vec<PageOffer>> {
    offers.sort_by(|a, b| (a.origin, &a.id).cmp(&(b.origin, &b.id)));
    let mut groups: Vec<Vec<PageOffer>> = Vec::new();
    for offer in offers {
        let takes_it = |group: &&mut Vec<PageOffer>| {
            group.iter().any(|it| is_same_shop(it, &offer)) && !group.iter().any(|it| are_two(it, &offer))
        };
        match groups.iter_mut().find(takes_it) {
            Some(group) => group.push(offer),
            None => groups.push(vec![offer]),
        }
    }
    groups
}

fn is_same_shop(a: &PageOffer, b: &PageOffer) -> bool {
    let (one, other) = (&a.page.visit.url, &b.page.visit.url);
    let is_same_site = a.id.site() == b.id.site();
    shop_of(one) == shop_of(other)
        || is_same_site && (agree(&a.offer.sku, &b.offer.sku) == Some(true) || is_translation(a, b))
        || agree(&a.page.languages, &b.page.languages) == Some(true)
        || leads_to(&a.page, other)
        || leads_to(&b.page, one)
}

fn leads_to(page: &ProductPage, url: &Url) -> bool {
    page.redirects_to.as_ref().is_some_and(|to| Fingerprint::of_page(to) == Fingerprint::of_page(url))
}

/// Whether a shopper could choose between them.
fn are_two(a: &PageOffer, b: &PageOffer) -> bool {
    let (one, other) = (&a.offer, &b.offer);
    if is_other_seller(one, other) || is_other_condition(one, other) {
        return true;
    }
    if a.id.page_key() == b.id.page_key() {
        return a.is_current && b.is_current || !(precedes(a, b) || precedes(b, a));
    }
    let are_offered = a.gone().is_none() && b.gone().is_none();
    let is_waiting = |it: &PageOffer| it.page.hold(&it.offer.variant).is_some();
    let differ_now = are_offered && a.page.visit.run == b.page.visit.run && differ(a.last(), b.last());
    let (earlier, later) = if a.last().last_seen <= b.last().last_seen { (a, b) } else { (b, a) };
    let are_other_articles =
        agree(&one.sku, &other.sku) == Some(false) && !has_same_name(one, other) && !is_translation(a, b);
    (differ_now || differed_at_last(earlier, later)) && !(is_waiting(a) || is_waiting(b))
        || are_other_articles && (are_offered || !precedes(earlier, later))
}

/// Whether `later` asked something else when `earlier` was last seen, by its visits on both sides of that time.
fn differed_at_last(earlier: &PageOffer, later: &PageOffer) -> bool {
    let last = earlier.last();
    let next = later.rows.partition_point(|row| row.first_seen <= last.last_seen);
    let Some(before) = next.checked_sub(1).map(|place| &later.rows[place]) else { return false };
    let after = later.rows.get(next).filter(|_| before.last_seen < last.last_seen);
    differ(last, before) && after.is_none_or(|after| differ(last, after))
}

/// A voided price says nothing of whose it is.
fn differ(one: &Row, other: &Row) -> bool {
    let (a, b) = (&one.about.offer, &other.about.offer);
    a.currency == b.currency
        && (agree(&one.price, &other.price) == Some(false) || a.caveats() != b.caveats())
        && !(one.is_voided || other.is_voided)
}

/// It was last seen before the other was first.
fn precedes(earlier: &PageOffer, later: &PageOffer) -> bool {
    earlier.last().last_seen.as_microsecond() < later.origin.0
}

fn is_translation(a: &PageOffer, b: &PageOffer) -> bool {
    agree(&a.page.languages, &b.page.languages) == Some(true)
        || language(&a.page.visit.url) != language(&b.page.visit.url)
}

/// What its first folder, its subdomain or a parameter says.
fn language(url: &Url) -> Option<String> {
    let folder = url.path_segments().and_then(|mut parts| parts.next().filter(|_| parts.next().is_some()));
    let subdomain =
        shop_of(url).split_once('.').filter(|(_, rest)| rest.contains('.')).map(|(first, _)| first);
    let asked = url.query_pairs().find(|(name, _)| name.starts_with("lang")).map(|(_, value)| value);
    [folder, subdomain, asked.as_deref()]
        .into_iter()
        .flatten()
        .find(|it| is_language(it))
        .map(str::to_lowercase)
}

/// Those of the shop's offers with its SKU, or with none and its name, that are `own` elsewhere.
/// Some shops give every product the same SKU, and many products have the same name.
pub(super) fn among_namesakes(own: &PageOffer, mut namesakes: Vec<PageOffer>) -> Vec<PageOffer> {
    let is_on_offer = |it: &&PageOffer| {
        let is_sold_alike =
            !is_other_seller(&it.offer, &own.offer) && !is_other_condition(&it.offer, &own.offer);
        it.gone().is_none() && is_sold_alike && !is_translation(it, own)
    };
    let has_one_heir = namesakes.iter().chain([own]).filter(is_on_offer).count() <= 1;
    let has_moved =
        |from: &PageOffer, to: &PageOffer| has_one_heir && from.gone().is_some() && precedes(from, to);
    namesakes.retain(|other| {
        let (a, b) = (&own.offer, &other.offer);
        let is_copy = own.id.page_key() != other.id.page_key()
            && (a.sku.is_some() && has_same_name(a, b)
                || is_translation(own, other) && (a.price == b.price || has_same_name(a, b)));
        is_same_product(a, b) && (is_copy || has_moved(own, other) || has_moved(other, own))
    });
    namesakes
}

/// The one offer that is `own` on a page that a redirect, a stated address or `hreflang` ties to its own.
pub(super) fn twin_on(page: &Arc<ProductPage>, own: &PageOffer) -> Option<PageOffer> {
    if Fingerprint::of_page(&page.visit.url) == Fingerprint::of_page(&own.page.visit.url) {
        return None;
    }
    // A translation has another name, and perhaps another SKU.
    let is_translated = agree(&page.languages, &own.page.languages) == Some(true)
        && own.is_current
        && (page.prices.len(), own.page.prices.len()) == (1, 1);
    let mut twins: Vec<_> = page.prices.iter().collect();
    twins.retain(|it| {
        is_same_product(&own.offer, &it.offer)
            || is_translated && agree(&own.offer.gtin, &it.offer.gtin) != Some(false)
    });
    if twins.len() > 1 || own.page.prices.len() > 1 {
        let has_same_code = |it: &Offer| agree(&own.offer.gtin, &it.gtin).or(agree(&own.offer.sku, &it.sku));
        twins.retain(|it| it.offer.variant == own.offer.variant || has_same_code(&it.offer) == Some(true));
    }
    let [twin] = twins[..] else { return None };
    Some(PageOffer::present(page, twin))
}

/// Whether two offers of `page` are the same product, from two sellers or in two conditions.
pub(super) fn is_rival(one: &Offer, other: &Offer, page: &ProductPage) -> bool {
    let has_same_terms = |a: &Offer, b: &Offer| a.seller == b.seller && !is_other_condition(a, b);
    // Each seller has SKUs of its own. But a seller with several offers here has several products.
    let is_only_one =
        |offer: &Offer| page.prices.iter().filter(|it| has_same_terms(&it.offer, offer)).count() <= 1;
    !has_same_terms(one, other)
        && (&one.size, &one.color) == (&other.size, &other.color)
        && !is_other_product(one, other)
        && (agree(&one.sku, &other.sku) == Some(true) || is_only_one(one) && is_only_one(other))
}
