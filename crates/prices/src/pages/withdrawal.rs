//! Taking down one product page. Its item stays, empty, so that planning passes it over at no cost
//! and a visit that is under way cannot write its prices back.

use std::collections::HashMap;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_engine::{Identity, Keeper, Outcome, RunId, Runs, Visit};
use mannerly_rules::{Preset, Site};
use mannerly_store::{Database, Fingerprint, Result};
use url::Url;

use super::Prices;
use super::page::{self, ProductPage};
use crate::catalog::Catalog;
use crate::keys;
use crate::matches::Matches;

/// The prices job's part in a takedown.
#[doc(hidden)]
pub struct KeptProducts;

#[async_trait]
impl Keeper for KeptProducts {
    async fn identities(&self, db: &Database, site: &Site) -> Result<Vec<Identity>> {
        Prices::new(db).identities(site).await
    }

    async fn describe(&self, db: &Database, url: &Url) -> Result<Option<(Option<String>, Timestamp)>> {
        let page = Prices::new(db).page(url).await?.filter(ProductPage::has_prices);
        Ok(page.map(|page| (page.name().map(str::to_owned), page.visit.at)))
    }

    async fn withdraw(&self, db: &Database, url: &Url) -> Result<bool> {
        let is_prices_bot = Runs::new(db).control().await?.preset == Some(Preset::Prices);
        Prices::new(db).withdraw(url, is_prices_bot).await
    }
}

impl Prices<'_> {
    /// The identities of the site's pages that have prices. A page claims the addresses that it states or
    /// that redirect to it, and the one that it has moved to. Its product's name tells a move from a redirect
    /// to the next model.
    pub(crate) async fn identities(self, site: &Site) -> Result<Vec<Identity>> {
        let (mut priced, mut leading_to) = (Vec::new(), HashMap::<Fingerprint, Vec<Url>>::new());
        let mut pages = self.db.all::<ProductPage>(&keys::pages(site.as_str()), "");
        while let Some(page) = pages.try_next().await? {
            if page.has_prices() {
                let name = page.name().map(str::to_owned);
                priced.push((
                    name,
                    page.visit.url,
                    page.redirects_to.into_iter().chain(page.stated).collect(),
                ));
            } else if let Some(to) = &page.redirects_to {
                leading_to.entry(Fingerprint::of_page(to)).or_default().push(page.visit.url);
            }
        }
        let identity = |(name, url, mut claims): (Option<String>, Url, Vec<Url>)| {
            claims.extend(leading_to.remove(&Fingerprint::of_page(&url)).unwrap_or_default());
            Identity::new(&url, &claims, name.as_deref(), name.as_deref())
        };
        Ok(priced.into_iter().map(identity).collect())
    }

    /// Removes the page's prices, history, changes, matches and index entries, and says whether it had prices.
    /// With `even_if_unknown`, an address that has had no visit is marked too.
    pub(crate) async fn withdraw(self, url: &Url, even_if_unknown: bool) -> Result<bool> {
        let (visit, mut had_prices) =
            (Visit { url: url.clone(), run: RunId::at(self.db.now()), at: self.db.now() }, false);
        let mut is_known = false;
        let empty = |old: Option<ProductPage>| {
            (is_known, had_prices) = (old.is_some(), old.as_ref().is_some_and(ProductPage::has_prices));
            let is_due = old.map_or(even_if_unknown, |old| !old.is_taken_down());
            is_due.then(|| ProductPage::new(&visit, Outcome::TakenDown))
        };
        self.db.update(&page::key(url), empty).await?;
        if is_known {
            let (site, page) = (Site::of(url), Fingerprint::of_page(url));
            self.db.delete_all(&keys::history(url), "").await?;
            Catalog::new(self.db).unindex_page(url).await?;
            Matches::new(self.db).forget_page(url).await?;
            Catalog::new(self.db)
                .purge_changes(&site, &|other: &Url| Fingerprint::of_page(other) == page)
                .await?;
        }
        Ok(had_prices)
    }
}
