//! The offers and pages that matches are between.

use futures_util::TryStreamExt;
use futures_util::stream::{self, StreamExt};
use mannerly_extract::Offer;
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, Key, Result, StoreError};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Matches;
use crate::catalog::identity::Code;
use crate::pages::offer_id::OfferId;
use crate::pages::page::ProductPage;
use crate::pages::page_offer::PageOffer;
use crate::{Catalog, ProductQuery, keys};

/// As many offers of one code as a look-up reads.
const MAX_OFFERS: usize = 200;

/// A name is cut to this, so that a pair's item stays within one write unit.
const NAME_CHARS: usize = 120;

/// One side of a match.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchedOffer {
    /// What decisions name it by.
    pub id: OfferId,
    /// Its page.
    pub url: Url,
    /// As the shop has it, with its colour and size if the name lacks them.
    pub name: Option<String>,
}

impl MatchedOffer {
    pub(super) fn new(id: OfferId, url: &Url, offer: &Offer) -> Self {
        let name = offer.name.as_ref().map(|name| {
            let options = [&offer.color, &offer.size].into_iter().flatten();
            let unsaid = options.filter(|it| !format!(" {name} ").contains(&format!(" {it} ")));
            let whole = unsaid.fold(name.clone(), |name, option| format!("{name}, {option}"));
            whole.chars().take(NAME_CHARS).collect()
        });
        Self { id, url: url.clone(), name }
    }

    pub(super) fn of(found: &PageOffer) -> Self {
        Self::new(found.id.clone(), &found.page.visit.url, &found.offer)
    }
}

/// Names a page without giving its address.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PageName {
    pub(super) site: String,
    pub(super) hash: String,
}

impl PageName {
    pub(super) fn at(url: &Url) -> Self {
        Self { site: Site::of(url).as_str().to_owned(), hash: Fingerprint::of_page(url).to_string() }
    }

    pub(super) fn of(offer: &OfferId) -> Self {
        Self { site: offer.site().to_owned(), hash: offer.page_key().sort }
    }

    pub(super) fn key(&self) -> Key {
        keys::pages(&self.site).key(&self.hash)
    }

    /// What the ids of its offers start with.
    pub(super) fn id_prefix(&self) -> String {
        format!("{}~{}", self.site, self.hash)
    }
}

/// The codes that join an offer. An MPN that its page gives to every size joins nothing.
pub(super) fn codes_of(offer: &Offer, page: &ProductPage) -> Vec<Code> {
    let is_shared = |part: &Code| {
        let mut others = page.prices.iter().map(|it| &it.offer).filter(|it| it.variant != offer.variant);
        others.any(|other| other.mpn == offer.mpn && Code::part_of(other) == Some(*part))
    };
    offer.gtin.map(Code::Gtin).into_iter().chain(Code::part_of(offer).filter(|it| !is_shared(it))).collect()
}

impl Matches<'_> {
    /// Every offer that a look-up has as one product with this one, itself included.
    pub(super) async fn product_of(self, offer: &OfferId) -> Result<Vec<PageOffer>> {
        Catalog::new(self.db).family_of(&ProductQuery::Offer(offer.clone())).await
    }

    /// `None` for a damaged one too: it is reported when it is next visited, and must hold up no other.
    pub(super) async fn page(self, name: &PageName) -> Result<Option<ProductPage>> {
        match self.db.get(&name.key()).await {
            Err(StoreError::Damaged { .. }) => Ok(None),
            read => read,
        }
    }

    /// Whether it was purged or taken down.
    pub(super) async fn is_removed(self, name: &PageName) -> Result<bool> {
        match self.db.get::<ProductPage>(&name.key()).await {
            Err(StoreError::Damaged { .. }) => Ok(false),
            read => Ok(read?.is_none_or(|page| page.is_taken_down())),
        }
    }

    /// Whether one of `codes` leads to another page of the shop that `than` is in.
    pub(super) async fn codes_lead_elsewhere(self, codes: &[Code], than: &PageName) -> Result<bool> {
        let shop = keys::terms(&than.site).name;
        let leads_elsewhere = |code: Code| {
            let shop = &shop;
            async move {
                let entries = self.db.index_entries(&keys::by_code(code).range("", MAX_OFFERS)).await?;
                Ok(entries
                    .iter()
                    .any(|(sort, entry)| entry.partition == *shop && !sort.starts_with(&than.hash)))
            }
        };
        stream::iter(codes.to_vec()).then(leads_elsewhere).try_any(std::future::ready).await
    }
}
