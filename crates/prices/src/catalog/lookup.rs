//! From an address or a GTIN to one product in every shop.

use std::collections::HashSet;
use std::str::FromStr;

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_extract::{Gtin, InvalidGtin, Offer};
use mannerly_rules::{AddressError, parse_address};
use mannerly_store::{Key, READS_AT_ONCE, Result};
use url::Url;

use super::identity::Code;
use super::index::page_key;
use super::product::{Market, Period, PricedProduct, ShopPrice};
use super::{Catalog, timeline};
use crate::keys;
use crate::pages::Prices;
use crate::pages::history::{Row, tag};
use crate::pages::page::{self, ProductPage};

/// How many offers are read for one code. Only a placeholder is shared by more.
const MAX_OFFERS: usize = 200;

/// A product that is listed under yet another address is not looked for there.
const MAX_MOVES: usize = 3;

/// Which product to look up. Text of digits parses as a GTIN, and any other as an address.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProductQuery {
    /// With no variant, the page's first.
    Address {
        /// A product page. Redirects that the crawl has met are followed.
        url: Url,
        /// As in [`Offer::variant`].
        variant: Option<String>,
    },
    /// A barcode number, in whichever shops state it.
    Gtin(Gtin),
}

/// Why text names no product.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidProductQuery {
    /// It is all digits, and no valid GTIN.
    #[error(transparent)]
    Gtin(#[from] InvalidGtin),
    /// It is no web address.
    #[error(transparent)]
    Address(#[from] AddressError),
}

impl FromStr for ProductQuery {
    type Err = InvalidProductQuery;

    fn from_str(typed: &str) -> std::result::Result<Self, Self::Err> {
        let typed = typed.trim();
        if !typed.is_empty() && typed.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'-')) {
            return Ok(Self::Gtin(typed.parse()?));
        }
        Ok(Self::Address { url: parse_address(typed)?, variant: None })
    }
}

/// One variant on one page, with its intervals. There is at least one.
struct VariantHistory {
    page: ProductPage,
    /// As last described.
    offer: Offer,
    rows: Vec<Row>,
}

/// A page's key and a variant's tag.
type VariantKey = (Key, String);

impl VariantHistory {
    fn id(&self) -> VariantKey {
        (page::key(&self.page.visit.url), tag(&self.offer.variant))
    }

    /// Whether its page gives the same brand and MPN to another variant, as it may to every size.
    fn shares_its_part(&self) -> bool {
        let (own, part) = (&self.offer, Code::part_of(&self.offer));
        let is_sibling = |other: &Offer| {
            other.variant != own.variant
                && (own.gtin.is_none() || other.gtin != own.gtin)
                && Code::part_of(other) == part
        };
        self.page.interval(&own.variant).is_some() && self.page.prices.iter().any(|it| is_sibling(&it.offer))
    }
}

impl Catalog<'_> {
    /// `None` if no price has been seen for it.
    pub async fn product(self, query: &ProductQuery, period: Period) -> Result<Option<PricedProduct>> {
        let (mut histories, mut variants) = (Vec::new(), Vec::new());
        match query {
            ProductQuery::Gtin(gtin) => self.add_histories(Code::Gtin(*gtin), &mut histories).await?,
            ProductQuery::Address { url, variant } => {
                let Some(page) = self.page_at(url).await? else { return Ok(None) };
                variants = page.prices.iter().map(|interval| interval.offer.clone()).collect();
                let Some(variant) = variant.as_ref().or(variants.first().map(|offer| &offer.variant)) else {
                    return Ok(None);
                };
                histories.extend(self.history(page, &tag(variant)).await?);
                if let Some(gtin) = histories.first().and_then(|history| history.offer.gtin) {
                    self.add_histories(Code::Gtin(gtin), &mut histories).await?;
                }
            }
        }
        let Some(offer) = histories.first().map(|history| history.offer.clone()) else { return Ok(None) };
        if let Some(gtin) = self.join_by_part(offer.gtin, &mut histories).await? {
            self.add_histories(Code::Gtin(gtin), &mut histories).await?;
            self.join_by_part(Some(gtin), &mut histories).await?;
        }
        Ok(Some(PricedProduct {
            offer,
            period,
            markets: markets(histories, period, self.db.now()),
            variants,
        }))
    }

    /// Adds the offers that share a brand and MPN with `histories`, unless GTINs tell them apart.
    /// Returns the GTIN that they give to a product that had none.
    async fn join_by_part(
        self,
        gtin: Option<Gtin>,
        histories: &mut Vec<VariantHistory>,
    ) -> Result<Option<Gtin>> {
        let (mut done, mut learnt) = (HashSet::new(), None);
        let parts: Vec<Code> = histories
            .iter()
            .filter(|history| !history.shares_its_part())
            .filter_map(|history| Code::part_of(&history.offer))
            .collect();
        for part in parts.into_iter().filter(|part| done.insert(*part)) {
            let known = histories.len();
            self.add_histories(part, histories).await?;
            let gtins: HashSet<Gtin> =
                histories[known..].iter().filter_map(|it| it.offer.gtin).chain(gtin).collect();
            // Sizes often share an MPN, and an offer without a GTIN could be any of them.
            let is_alike = |history: &VariantHistory| {
                !history.shares_its_part() && (gtins.len() < 2 || history.offer.gtin == gtin)
            };
            let added = histories.split_off(known);
            histories.extend(added.into_iter().filter(is_alike));
            learnt = learnt.or(histories[known..].iter().find_map(|history| history.offer.gtin));
        }
        Ok(learnt.filter(|_| gtin.is_none()))
    }

    async fn page_at(self, url: &Url) -> Result<Option<ProductPage>> {
        let mut page = Prices::new(self.db).page(url).await?;
        for _ in 0..MAX_MOVES {
            let Some(to) = page.as_ref().and_then(|page| page.redirects_to.as_ref()) else { break };
            match Prices::new(self.db).page(to).await? {
                Some(moved) if !moved.prices.is_empty() => page = Some(moved),
                _ => break,
            }
        }
        Ok(page)
    }

    async fn add_histories(self, code: Code, histories: &mut Vec<VariantHistory>) -> Result<()> {
        let known: HashSet<VariantKey> = histories.iter().map(VariantHistory::id).collect();
        let places = self.db.index_entries(&keys::by_code(code).range("", MAX_OFFERS)).await?;
        let id =
            |(place, entry): (String, Key)| Some((page_key(&entry), place.split_once(' ')?.1.to_owned()));
        let wanted: Vec<VariantKey> =
            places.into_iter().filter_map(id).filter(|id| !known.contains(id)).collect();
        let read = |(key, variant): VariantKey| async move {
            match self.db.get(&key).await? {
                Some(page) => self.history(page, &variant).await,
                None => Ok(None),
            }
        };
        let found: Vec<_> = stream::iter(wanted).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        histories
            .extend(found.into_iter().flatten().filter(|it| Code::all_of(&it.offer).any(|own| own == code)));
        Ok(())
    }

    async fn history(self, page: ProductPage, variant: &str) -> Result<Option<VariantHistory>> {
        let mut rows = Prices::new(self.db).rows_of(&page, Some(variant)).await?;
        let Some(offer) = rows.last().map(Row::offer) else { return Ok(None) };
        // A shop may reuse a page for the next model.
        rows.retain(|row| row.about.offer.gtin.zip(offer.gtin).is_none_or(|(then, now)| then == now));
        Ok(Some(VariantHistory { page, offer, rows }))
    }
}

fn markets(histories: Vec<VariantHistory>, period: Period, now: Timestamp) -> Vec<Market> {
    let mut markets: Vec<Market> = Vec::new();
    for history in continued(histories) {
        for (currency, rows) in by_currency(history.rows) {
            let shop = timeline::shop_price(&history.page, &rows, period, now);
            match markets.iter_mut().find(|market| currency.is_some() && market.currency == currency) {
                Some(market) => market.shops.extend(shop),
                None => markets.push(Market { currency, range: None, shops: shop.into_iter().collect() }),
            }
        }
    }
    for market in &mut markets {
        let rank = |shop: &ShopPrice| {
            (!shop.is_in_stock(), shop.gone.is_some(), shop.offer.price.is_none(), shop.offer.price)
        };
        market.shops.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| a.url.cmp(&b.url)));
        market.range = timeline::range(market.shops.iter().flat_map(|shop| &shop.history));
    }
    markets.sort_by(|a, b| b.shops.len().cmp(&a.shops.len()).then_with(|| a.currency.cmp(&b.currency)));
    markets
}

/// A variant gets a new name when its shop changes its SKU. This joins its histories into one.
fn continued(mut histories: Vec<VariantHistory>) -> Vec<VariantHistory> {
    histories.sort_by_key(|history| history.rows.first().map(|row| row.first_seen));
    let mut joined: Vec<VariantHistory> = Vec::new();
    for mut history in histories {
        let leads_to_it = |earlier: &&mut VariantHistory| {
            earlier.page.visit.url == history.page.visit.url
                && earlier.page.interval(&earlier.offer.variant).is_none()
                && earlier.rows.last().map(|row| row.last_seen)
                    < history.rows.first().map(|row| row.first_seen)
        };
        match joined.iter_mut().find(leads_to_it) {
            Some(earlier) => {
                earlier.rows.append(&mut history.rows);
                earlier.offer = history.offer;
            }
            None => joined.push(history),
        }
    }
    joined
}

/// A row with no price goes with the currency before it.
fn by_currency(rows: Vec<Row>) -> Vec<(Option<String>, Vec<Row>)> {
    let first_priced = rows.iter().find(|row| row.price.is_some()).or(rows.first());
    let mut groups = vec![(first_priced.and_then(|row| row.about.offer.currency.clone()), Vec::new())];
    let mut current = 0;
    for row in rows {
        let currency = &row.about.offer.currency;
        if row.price.is_some() && groups[current].0 != *currency {
            current = groups.iter().position(|(known, _)| known == currency).unwrap_or_else(|| {
                groups.push((currency.clone(), Vec::new()));
                groups.len() - 1
            });
        }
        groups[current].1.push(row);
    }
    groups
}
