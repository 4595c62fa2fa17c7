//! One product in every shop: with its history, or at a glance.

use std::sync::Arc;

use jiff::Timestamp;
use mannerly_extract::Offer;
use mannerly_store::Result;
use url::Url;

use super::family::Reach;
use super::merge::merge;
use super::product::{Market, Period, PricedProduct, ShopPrice, count_shops};
use super::query::ProductQuery;
use super::{Catalog, timeline};
use crate::pages::marks::Mark;
use crate::pages::offer_id::OfferId;
use crate::pages::page::{PriceInterval, ProductPage};
use crate::pages::page_offer::PageOffer;

/// A product as it stands today, for a list.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProductGlance {
    /// As in [`PricedProduct::id`].
    pub id: String,
    /// The product as one shop describes it.
    pub offer: Offer,
    /// That shop's page.
    pub url: Url,
    /// That shop's picture, or else another's.
    pub image_url: Option<Url>,
    /// How many shops offer it now.
    pub shops: usize,
    /// Some shop has it in stock, in whatever condition.
    pub is_in_stock: bool,
    /// [`Market::cheapest_in_stock`] of each market that has one, the largest market first.
    pub cheapest: Vec<CheapestOffer>,
    pub(crate) offers: Vec<OfferId>,
}

/// The cheapest offer in one currency.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct CheapestOffer {
    /// Its page.
    pub url: Url,
    /// As it was last confirmed.
    pub offer: Offer,
}

impl Catalog<'_> {
    /// `None` if no price has been seen for it.
    pub async fn product(self, query: &ProductQuery, period: Period) -> Result<Option<PricedProduct>> {
        let family = self.family_of(query).await?;
        let Some(asked) = family.first().cloned() else { return Ok(None) };
        let (id, groups) = (product_id(&family), self.grouped(family, |_| true).await?);
        let (markets, hidden) = markets(&groups, period, self.db.now());
        let own = groups.iter().find(|group| group.iter().any(|it| it.id == asked.id) && !is_hidden(group));
        let shown = match query {
            ProductQuery::Gtin(_) => {
                let is_ranked = |it: &PageOffer| it.gone().is_none() && it.offer.caveats().is_empty();
                let visible = own.into_iter().chain(groups.iter().filter(|group| !is_hidden(group)));
                visible.min_by_key(|group| !group.iter().any(is_ranked))
            }
            _ => own,
        };
        // What was asked for by an old address is described as it is now.
        let is_asked = |it: &&PageOffer| (it.gone().is_none(), it.id == asked.id, it.last().last_seen);
        let described = shown.and_then(|group| group.iter().max_by_key(is_asked)).unwrap_or(&asked);
        let variants = described.page.prices.iter().filter(|it| !described.page.is_hidden(it));
        let variants = variants.filter(|_| described.is_current && !matches!(query, ProductQuery::Gtin(_)));
        let variants =
            variants.map(|it| as_shown(&PageOffer::present(&described.page, it), &markets)).collect();
        let offer = as_shown(described, &markets);
        Ok(Some(PricedProduct { id, offer, period, markets, variants, hidden }))
    }

    /// The product that one of a page's offers is, without reading histories. `None` if the offer is hidden.
    pub(crate) async fn glance(
        self,
        page: &ProductPage,
        interval: &PriceInterval,
    ) -> Result<Option<ProductGlance>> {
        let own = PageOffer::present(&Arc::new(page.clone()), interval);
        let family = self.family(vec![own.clone()], None, Reach::Everywhere).await?;
        let (id, offers) = (product_id(&family), family.iter().map(|it| it.id.clone()).collect());
        let groups = self.grouped(family, |it| it.last().is_voided).await?;
        let own = groups.iter().flatten().find(|it| it.id == own.id).cloned().unwrap_or(own);
        if groups.iter().any(|group| is_hidden(group) && group.iter().any(|it| it.id == own.id)) {
            return Ok(None);
        }
        let (markets, _) = markets(&groups, Period::ending(self.db.now(), 1), self.db.now());
        let shops = || markets.iter().flat_map(|market| &market.shops);
        let cheapest = markets.iter().filter_map(Market::cheapest_in_stock);
        let described = as_shown(&own, &markets);
        Ok(Some(ProductGlance {
            id,
            url: page.visit.url.clone(),
            image_url: described
                .image_url
                .clone()
                .or_else(|| shops().find_map(|it| it.offer.image_url.clone())),
            offer: described,
            shops: count_shops(shops().filter(|shop| shop.gone.is_none())),
            is_in_stock: shops().any(ShopPrice::is_in_stock),
            cheapest: cheapest
                .map(|it| CheapestOffer { url: it.url.clone(), offer: it.offer.clone() })
                .collect(),
            offers,
        }))
    }

    /// Every offer of the product, copies and hidden ones too, and the one that `query` names first.
    pub(crate) async fn family_of(self, query: &ProductQuery) -> Result<Vec<PageOffer>> {
        let gtin = if let ProductQuery::Gtin(gtin) = query { Some(*gtin) } else { None };
        self.family(self.named_by(query).await?, gtin, Reach::Everywhere).await
    }
}

/// Never with a voided price.
fn as_shown(own: &PageOffer, markets: &[Market]) -> Offer {
    let mut offer = own.offer.clone();
    if own.last().is_voided {
        let row = markets.iter().flat_map(|market| &market.shops).find(|shop| shop.id == own.id);
        (offer.price, offer.member_price) =
            row.map_or((None, None), |it| (it.offer.price, it.offer.member_price));
        offer.unit_price = None;
    }
    offer
}

/// A product is named for what was known of it first, so that later shops, codes and addresses change nothing.
fn product_id(family: &[PageOffer]) -> String {
    let Some(first) = family.iter().min_by_key(|it| (it.origin.0, &it.id)) else { return String::new() };
    let gtin = first.offer.gtin.filter(|_| first.origin.1 && !first.has(Mark::Split));
    gtin.map_or_else(|| first.id.to_string(), |gtin| gtin.to_string())
}

pub(super) fn is_hidden(copies: &[PageOffer]) -> bool {
    copies.iter().any(|copy| copy.has(Mark::Hidden))
}

/// The markets, and the offers that are hidden from them.
fn markets(groups: &[Vec<PageOffer>], period: Period, now: Timestamp) -> (Vec<Market>, Vec<ShopPrice>) {
    let (mut markets, mut hidden) = (Vec::<Market>::new(), Vec::new());
    for copies in groups {
        for merged in merge(copies) {
            let (shop, currency) = (timeline::shop_price(copies, &merged, period, now), merged.currency);
            match markets.iter_mut().find(|market| currency.is_some() && market.currency == currency) {
                _ if is_hidden(copies) => hidden.push(shop),
                Some(market) => market.shops.push(shop),
                None => markets.push(Market { currency, range: None, shops: vec![shop] }),
            }
        }
    }
    for market in &mut markets {
        market.shops.sort_by_cached_key(|shop| {
            let (price, is_ranked) = (shop.offer.price, shop.offer.caveats().is_empty());
            (shop.gone.is_some(), !is_ranked, !shop.is_in_stock(), price.is_none(), price, shop.url.clone())
        });
        let steps = market.shops.iter().flat_map(|shop| &shop.history);
        market.range = timeline::range(steps.filter(|step| step.caveats.is_empty()));
    }
    markets.sort_by_cached_key(|market| (std::cmp::Reverse(market.shop_count()), market.currency.clone()));
    (markets, hidden)
}
