//! From what the operator typed to an offer. Unlike a look-up, a decision never settles for a page's first variant.

use super::offers::PageName;
use super::{MatchError, MatchedOffer, Matches};
use crate::catalog::find::selection;
use crate::pages::Prices;
use crate::pages::offer_id::OfferId;
use crate::pages::page::PriceInterval;
use crate::{Catalog, ProductQuery};

type Result<T> = std::result::Result<T, MatchError>;

/// The offers that a name may mean. There is at least one.
struct Meant<'a> {
    typed: &'a str,
    offers: Vec<MatchedOffer>,
    /// They share the GTIN that was typed, so joining one joins all.
    is_one_product: bool,
}

impl Meant<'_> {
    fn only(mut self) -> Result<MatchedOffer> {
        match self.offers.len() {
            1 => Ok(self.offers.remove(0)),
            _ => Err(MatchError::SeveralOffers(self.typed.to_owned(), self.offers)),
        }
    }

    fn any_of_one_product(mut self) -> Result<MatchedOffer> {
        if self.is_one_product {
            self.offers.truncate(1);
        }
        self.only()
    }
}

impl Matches<'_> {
    /// The one offer that an address, an id or a GTIN names.
    pub async fn offer_named(self, typed: &str) -> Result<MatchedOffer> {
        self.meant(typed).await?.only()
    }

    /// The two offers that two names mean. If a name could mean several, a lone match between them decides.
    pub async fn pair_named(self, a: &str, b: &str) -> Result<(MatchedOffer, MatchedOffer)> {
        let (a, b) = (self.meant(a).await?, self.meant(b).await?);
        let mut matched = Vec::new();
        for one in a.offers.iter().filter(|_| a.offers.len() + b.offers.len() > 2) {
            for pair in self.pairs_of(&one.id).await?.iter().filter(|pair| pair.state().is_some()) {
                let other = b.offers.iter().find(|it| it.id == *pair.ids().other_than(&one.id));
                matched.extend(other.map(|other| (one.clone(), other.clone())));
            }
        }
        match matched.pop() {
            Some(pair) if matched.is_empty() => Ok(pair),
            _ => Ok((a.any_of_one_product()?, b.any_of_one_product()?)),
        }
    }

    /// `like` is the id that the offer had in some store, and tells its page's variants apart.
    pub(super) async fn offer_like(self, typed: &str, like: Option<&OfferId>) -> Result<MatchedOffer> {
        let mut meant = self.meant(typed).await?;
        let is_like = |it: &MatchedOffer| like.is_some_and(|id| id.variant_tag() == it.id.variant_tag());
        if meant.offers.iter().any(is_like) {
            meant.offers.retain(is_like);
        }
        meant.any_of_one_product()
    }

    pub(super) async fn known_offer(self, id: &OfferId) -> Result<MatchedOffer> {
        let found = Prices::new(self.db).offer_by_id(id).await?;
        found.as_ref().map(MatchedOffer::of).ok_or_else(|| MatchError::NoSuchOffer(id.to_string()))
    }

    async fn meant<'t>(self, typed: &'t str) -> Result<Meant<'t>> {
        let query = typed.parse().map_err(|cause| MatchError::Unreadable(typed.to_owned(), cause))?;
        let found = Catalog::new(self.db).offer(&query).await?;
        let found = found.ok_or_else(|| MatchError::NoSuchOffer(typed.to_owned()))?;
        let mut offers = vec![MatchedOffer::new(found.id.clone(), &found.url, &found.offer)];
        match &query {
            ProductQuery::Gtin(gtin) => {
                let product = Catalog::new(self.db).family_of(&query).await?;
                let others = product.iter().filter(|it| it.id != found.id && it.offer.gtin == Some(*gtin));
                offers.extend(others.map(MatchedOffer::of));
            }
            ProductQuery::Address { url, .. } => {
                if let Some(page) = self.page(&PageName::of(&found.id)).await? {
                    let fit = |offer| selection(offer, &page.visit.url, url);
                    let fits_as_well = |it: &&PriceInterval| {
                        it.offer.variant != found.offer.variant
                            && selection(&it.offer, &page.visit.url, url) >= fit(&found.offer)
                    };
                    let others = page.prices.iter().filter(fits_as_well);
                    offers.extend(
                        others.map(|it| MatchedOffer::new(page.offer_id(it), &page.visit.url, &it.offer)),
                    );
                }
            }
            ProductQuery::Offer(_) => {}
        }
        Ok(Meant { typed, offers, is_one_product: matches!(query, ProductQuery::Gtin(_)) })
    }
}
