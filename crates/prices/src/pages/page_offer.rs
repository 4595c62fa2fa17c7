//! One offer on one page. A variant's rows are those of several offers if its page has been reused for
//! another model, or has shown several sellers in turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use mannerly_extract::Offer;
use mannerly_store::Result;

use super::Prices;
use super::history::{About, Provenance, Row, tag};
use super::likeness::is_other_offer;
use super::marks::Mark;
use super::offer_id::{OfferId, Origin};
use super::page::{Gone, GoneReason, PriceInterval, ProductPage};

#[derive(Clone)]
pub(crate) struct PageOffer {
    pub(crate) page: Arc<ProductPage>,
    pub(crate) id: OfferId,
    pub(crate) origin: Origin,
    /// As last described.
    pub(crate) offer: Offer,
    /// Oldest first, and never empty. Unless `is_whole`, only the present one.
    pub(crate) rows: Vec<Row>,
    pub(crate) is_whole: bool,
    /// The page still has it.
    pub(crate) is_current: bool,
}

impl PageOffer {
    /// Without its history.
    pub(crate) fn present(page: &Arc<ProductPage>, interval: &PriceInterval) -> Self {
        let row = Row::of(&page.visit.url, interval);
        Self { is_whole: !page.has_history, ..Self::new(page, vec![row]) }
    }

    fn new(page: &Arc<ProductPage>, mut rows: Vec<Row>) -> Self {
        let last = &rows[rows.len() - 1];
        let (offer, origin) = (last.offer(), last.origin());
        let begins_with_it =
            |it: &PriceInterval| it.first_seen.as_microsecond() == last.first_seen.as_microsecond();
        let is_current = page.interval(&offer.variant).is_some_and(begins_with_it);
        let id = OfferId::new(&page.visit.url, &offer.variant, origin);
        page.marks.void(&id, &mut rows);
        Self { page: page.clone(), id, origin, offer, rows, is_whole: true, is_current }
    }

    pub(crate) fn last(&self) -> &Row {
        &self.rows[self.rows.len() - 1]
    }

    pub(crate) fn gone(&self) -> Option<Gone> {
        let withdrawn = Gone { reason: GoneReason::Withdrawn, since: self.last().last_seen };
        if self.is_current { self.page.gone } else { Some(withdrawn) }
    }

    /// Whether `later` cannot go on from it.
    pub(super) fn is_other_than(&self, later: &Offer) -> bool {
        let present =
            self.page.interval(&self.offer.variant).filter(|_| self.is_current).map(|it| it.identified());
        is_other_offer(present.as_deref().unwrap_or(&self.offer), self.last().about.provenance, later)
    }

    /// When the bot found that it was gone, as near as its page's item tells.
    pub(crate) fn missed_at(&self) -> Option<Timestamp> {
        let since = self.gone()?.since;
        Some(self.page.revised_at.filter(|_| !self.is_current).unwrap_or(since))
    }

    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.page.marks.has(&self.id, mark)
    }
}

impl Prices<'_> {
    /// With their histories: the offers of the variants whose tags start with `variant`, each variant's latest first.
    pub(crate) async fn offers_on(self, page: &Arc<ProductPage>, variant: &str) -> Result<Vec<PageOffer>> {
        let mut by_variant = BTreeMap::<String, Vec<Row>>::new();
        for row in self.rows_of(page, variant).await? {
            match by_variant.get_mut(&row.about.offer.variant) {
                Some(rows) => rows.push(row),
                None => drop(by_variant.insert(row.about.offer.variant.clone(), vec![row])),
            }
        }
        Ok(by_variant.into_values().flat_map(by_offer).map(|rows| PageOffer::new(page, rows)).collect())
    }

    /// The same, for those that are `wanted`. The history is read only if the page's item cannot answer.
    pub(crate) async fn offers_where(
        self,
        page: &Arc<ProductPage>,
        variant: &str,
        wanted: impl Fn(&PageOffer) -> bool,
    ) -> Result<Vec<PageOffer>> {
        let present = page.prices.iter().find(|interval| tag(&interval.offer.variant).starts_with(variant));
        match present.map(|interval| PageOffer::present(page, interval)) {
            Some(present) if wanted(&present) && !page.sellers_vary => Ok(vec![present]),
            _ => Ok(self.offers_on(page, variant).await?.into_iter().filter(wanted).collect()),
        }
    }

    pub(crate) async fn offer_by_id(self, id: &OfferId) -> Result<Option<PageOffer>> {
        let Some(page) = self.db.get(&id.page_key()).await? else { return Ok(None) };
        let found = self.offers_where(&Arc::new(page), id.variant_tag(), |it| it.id == *id).await?;
        Ok(found.into_iter().next())
    }

    pub(crate) async fn with_history(self, offer: PageOffer) -> Result<PageOffer> {
        if offer.is_whole {
            return Ok(offer);
        }
        let all = self.offers_on(&offer.page, &tag(&offer.offer.variant)).await?;
        Ok(all.into_iter().find(|it| it.id == offer.id).unwrap_or(offer))
    }
}

/// Divides one variant's rows, going back from the latest. Those of formats 1 and 2 do not say whose they are.
fn by_offer(rows: Vec<Row>) -> Vec<Vec<Row>> {
    // Each offer as its earliest row so far describes it.
    let mut offers: Vec<(Offer, Vec<Row>)> = Vec::new();
    // The rows of a chunk are judged once: what it says, what that becomes, and whose it is.
    let mut judged: Option<(Arc<About>, Arc<About>, usize)> = None;
    for mut row in rows.into_iter().rev() {
        let (stored, labelled, place) = match judged.take() {
            Some(judged) if Arc::ptr_eq(&judged.0, &row.about) => judged,
            before => {
                let is_its = |place: &usize| match row.about.origin {
                    Some(origin) => offers[*place].1[0].origin() == origin,
                    None => !is_other_offer(&row.about.offer, row.about.provenance, &offers[*place].0),
                };
                let nearest = before.map(|(.., place)| place);
                let place = nearest.into_iter().chain(0..offers.len()).find(is_its).unwrap_or_else(|| {
                    offers.push((row.about.offer.clone(), Vec::new()));
                    offers.len() - 1
                });
                let later = &mut offers[place].0;
                let (labelled, gtin) = (labelled_by(&row.about, later), later.gtin);
                *later = labelled.offer.clone();
                later.gtin = later.gtin.or(gtin);
                (row.about.clone(), labelled, place)
            }
        };
        row.about = labelled.clone();
        offers[place].1.push(row);
        judged = Some((stored, labelled, place));
    }
    offers.into_iter().map(|(_, rows)| rows.into_iter().rev().collect()).collect()
}

/// What was learnt of an offer later also holds for the time when it was not known.
pub(super) fn labelled_by(about: &About, later: &Offer) -> Arc<About> {
    let mut about = about.clone();
    let offer = &mut about.offer;
    if about.provenance == Provenance::Unlabelled {
        (offer.condition, offer.from_price, offer.min_quantity) =
            (later.condition, later.from_price, later.min_quantity);
        offer.vat_included = later.vat_included.filter(|_| later.vat_added.is_none());
    }
    if later.vat_added.is_some() || later.vat_included == Some(false) {
        offer.vat_included = offer.vat_included.or(Some(false));
    }
    offer.currency = offer.currency.take().or_else(|| later.currency.clone());
    offer.image_url = offer.image_url.take().or_else(|| later.image_url.clone());
    offer.offer_url = offer.offer_url.take().or_else(|| later.offer_url.clone());
    offer.category = offer.category.take().or_else(|| later.category.clone());
    offer.shop_name = offer.shop_name.take().or_else(|| later.shop_name.clone());
    Arc::new(about)
}
