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

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProductQuery {
    /// With no variant, the page's first.
    Address {
        url: Url,
        variant: Option<String>,
    },
    Gtin(Gtin),
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidProductQuery {
    #[error(transparent)]
    Gtin(#[from] InvalidGtin),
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

/// One variant on one page, with its stretches. There is at least one.
struct Track {
    page: ProductPage,
    /// As last described.
    offer: Offer,
    rows: Vec<Row>,
}

/// A page's key and a variant's tag.
type TrackId = (Key, String);

impl Track {
    fn id(&self) -> TrackId {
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
        self.page.stretch(&own.variant).is_some() && self.page.prices.iter().any(|it| is_sibling(&it.offer))
    }
}

impl Catalog<'_> {
    /// `None` if no price has been seen for it.
    pub async fn product(self, query: &ProductQuery, period: Period) -> Result<Option<PricedProduct>> {
        let (mut tracks, mut variants) = (Vec::new(), Vec::new());
        match query {
            ProductQuery::Gtin(gtin) => self.add_tracks(Code::Gtin(*gtin), &mut tracks).await?,
            ProductQuery::Address { url, variant } => {
                let Some(page) = self.page_at(url).await? else { return Ok(None) };
                variants = page.prices.iter().map(|stretch| stretch.offer.clone()).collect();
                let Some(variant) = variant.as_ref().or(variants.first().map(|offer| &offer.variant)) else {
                    return Ok(None);
                };
                tracks.extend(self.track(page, &tag(variant)).await?);
                if let Some(gtin) = tracks.first().and_then(|track| track.offer.gtin) {
                    self.add_tracks(Code::Gtin(gtin), &mut tracks).await?;
                }
            }
        }
        let Some(offer) = tracks.first().map(|track| track.offer.clone()) else { return Ok(None) };
        if let Some(gtin) = self.join_by_part(offer.gtin, &mut tracks).await? {
            self.add_tracks(Code::Gtin(gtin), &mut tracks).await?;
            self.join_by_part(Some(gtin), &mut tracks).await?;
        }
        Ok(Some(PricedProduct { offer, period, markets: markets(tracks, period, self.db.now()), variants }))
    }

    /// Adds the offers that share a brand and MPN with `tracks`, unless GTINs tell them apart.
    /// Returns the GTIN that they give to a product that had none.
    async fn join_by_part(self, gtin: Option<Gtin>, tracks: &mut Vec<Track>) -> Result<Option<Gtin>> {
        let (mut done, mut learnt) = (HashSet::new(), None);
        let parts: Vec<Code> = tracks
            .iter()
            .filter(|track| !track.shares_its_part())
            .filter_map(|track| Code::part_of(&track.offer))
            .collect();
        for part in parts.into_iter().filter(|part| done.insert(*part)) {
            let known = tracks.len();
            self.add_tracks(part, tracks).await?;
            let gtins: HashSet<Gtin> =
                tracks[known..].iter().filter_map(|it| it.offer.gtin).chain(gtin).collect();
            // Sizes often share an MPN, and an offer without a GTIN could be any of them.
            let is_alike =
                |track: &Track| !track.shares_its_part() && (gtins.len() < 2 || track.offer.gtin == gtin);
            let added = tracks.split_off(known);
            tracks.extend(added.into_iter().filter(is_alike));
            learnt = learnt.or(tracks[known..].iter().find_map(|track| track.offer.gtin));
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

    async fn add_tracks(self, code: Code, tracks: &mut Vec<Track>) -> Result<()> {
        let known: HashSet<TrackId> = tracks.iter().map(Track::id).collect();
        let places = self.db.index_entries(&keys::by_code(code).range("", MAX_OFFERS)).await?;
        let id =
            |(place, entry): (String, Key)| Some((page_key(&entry), place.split_once(' ')?.1.to_owned()));
        let wanted: Vec<TrackId> =
            places.into_iter().filter_map(id).filter(|id| !known.contains(id)).collect();
        let read = |(key, variant): TrackId| async move {
            match self.db.get(&key).await? {
                Some(page) => self.track(page, &variant).await,
                None => Ok(None),
            }
        };
        let found: Vec<_> = stream::iter(wanted).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        tracks
            .extend(found.into_iter().flatten().filter(|it| Code::all_of(&it.offer).any(|own| own == code)));
        Ok(())
    }

    async fn track(self, page: ProductPage, variant: &str) -> Result<Option<Track>> {
        let mut rows = Prices::new(self.db).rows_of(&page, Some(variant)).await?;
        let Some(offer) = rows.last().map(Row::offer) else { return Ok(None) };
        // A shop may reuse a page for the next model.
        rows.retain(|row| row.about.offer.gtin.zip(offer.gtin).is_none_or(|(then, now)| then == now));
        Ok(Some(Track { page, offer, rows }))
    }
}

fn markets(tracks: Vec<Track>, period: Period, now: Timestamp) -> Vec<Market> {
    let mut markets: Vec<Market> = Vec::new();
    for track in continued(tracks) {
        for (currency, rows) in by_currency(track.rows) {
            let shop = timeline::shop_price(&track.page, &rows, period, now);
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

/// A variant gets a new identity when its shop changes its SKU. It is still one line of prices.
fn continued(mut tracks: Vec<Track>) -> Vec<Track> {
    tracks.sort_by_key(|track| track.rows.first().map(|row| row.first_seen));
    let mut joined: Vec<Track> = Vec::new();
    for mut track in tracks {
        let leads_to_it = |earlier: &&mut Track| {
            earlier.page.visit.url == track.page.visit.url
                && earlier.page.stretch(&earlier.offer.variant).is_none()
                && earlier.rows.last().map(|row| row.last_seen) < track.rows.first().map(|row| row.first_seen)
        };
        match joined.iter_mut().find(leads_to_it) {
            Some(earlier) => {
                earlier.rows.append(&mut track.rows);
                earlier.offer = track.offer;
            }
            None => joined.push(track),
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
