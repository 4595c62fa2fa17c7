//! Taking down one product page. Its item stays, empty, so that planning passes it over at no cost
//! and a visit that is under way cannot write its prices back.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use mannerly_rules::Site;
use url::Url;

use super::history;
use super::page::{self, ProductPage, Visit};
use crate::items::Table;
use crate::outcome::Outcome;
use crate::store::runs::RunId;
use crate::store::takedown::Identity;
use crate::store::{Fingerprint, Result, Store};

impl Store {
    /// Of the site's pages that have prices. A page claims the addresses that it states or that redirect to it,
    /// and the one that it has moved to. Its product's name tells a move from a redirect to the next model.
    pub(in crate::store) async fn product_identities(&self, site: &Site) -> Result<Vec<Identity>> {
        let (mut priced, mut leading_to) = (Vec::new(), HashMap::<Fingerprint, Vec<Url>>::new());
        let mut pages = self.all::<ProductPage>(Table::Records, page::partition(site.as_str()), "");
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

    /// Removes the page's prices, history, changes and index entries, and says whether it had prices.
    /// With `even_if_unknown`, an address that has had no visit is marked too.
    pub(in crate::store) async fn withdraw_prices(&self, url: &Url, even_if_unknown: bool) -> Result<bool> {
        let (visit, mut had_prices) =
            (Visit { url: url.clone(), run: RunId::at(self.now()), at: self.now() }, false);
        let mut is_known = false;
        let empty = |old: Option<ProductPage>| {
            (is_known, had_prices) = (old.is_some(), old.as_ref().is_some_and(ProductPage::has_prices));
            let is_due = old.map_or(even_if_unknown, |old| !old.is_taken_down());
            is_due.then(|| ProductPage::new(&visit, Outcome::TakenDown))
        };
        self.update(&page::key(url), empty).await?;
        if is_known {
            let (site, page) = (Site::of(url), Fingerprint::of_page(url));
            self.delete_all(Table::Records, history::partition(url), "").await?;
            self.unindex_page(url).await?;
            self.purge_changes(&site, &|other: &Url| Fingerprint::of_page(other) == page).await?;
        }
        Ok(had_prices)
    }
}
