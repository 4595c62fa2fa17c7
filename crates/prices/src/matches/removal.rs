//! What a purge or a takedown removes here. The page goes first, so whoever writes later notices.

use std::collections::BTreeSet;

use futures_util::TryStreamExt;
use mannerly_rules::Site;
use mannerly_store::{Key, PAGE, READS_AT_ONCE, Range, Result};
use url::Url;

use super::backlog::{note_key, noted_page};
use super::offers::PageName;
use super::pairs::PairIds;
use super::{Matches, keys};
use crate::pages::offer_id::OfferId;

impl Matches<'_> {
    pub(crate) async fn forget_page(self, url: &Url) -> Result<()> {
        let page = PageName::at(url);
        self.forget(&page).await?;
        self.db.delete(&note_key(&page)).await
    }

    /// Forgets those of the site's pages that are no longer kept.
    pub(crate) async fn forget_removed_pages(self, site: &Site) -> Result<()> {
        let site = site.as_str();
        let filed = |key: &Key| Some(PageName { site: site.to_owned(), hash: key.sort.clone() });
        self.forget_removed(keys::compared(site).range("", PAGE), &filed).await?;
        let paired = |key: &Key| Some(PageName::of(&key.sort.split_once(' ')?.0.parse::<OfferId>().ok()?));
        self.forget_removed(keys::pairs(site).range("", PAGE), &paired).await?;
        let shards: Vec<_> = keys::uncompared().shards().collect();
        for shard in shards {
            self.forget_removed(shard.range(&format!("{site} "), PAGE), &noted_page).await?;
        }
        Ok(())
    }

    async fn forget_removed(
        self,
        range: Range,
        page_of: &(dyn Fn(&Key) -> Option<PageName> + Sync),
    ) -> Result<()> {
        let forget = |page: Option<PageName>| async move {
            if let Some(page) = page
                && self.is_removed(&page).await?
            {
                self.forget(&page).await?;
                self.db.delete(&note_key(&page)).await?;
            }
            Ok(())
        };
        self.db
            .all_items(range)
            .map_ok(|item| page_of(&item.key))
            .try_for_each_concurrent(READS_AT_ONCE, forget)
            .await
    }

    pub(super) async fn forget(self, page: &PageName) -> Result<()> {
        let items = self.db.all_items(keys::pairs(&page.site).range(&page.id_prefix(), PAGE));
        let pairs: Vec<Option<PairIds>> =
            items.map_ok(|item| PairIds::in_key(&item.key)).try_collect().await?;
        let sides = pairs.iter().flatten().flat_map(|ids| [&ids.0, &ids.1]).map(PageName::of);
        let partners: BTreeSet<PageName> = sides.filter(|other| other.site != page.site).collect();
        // Their second best may be their best now.
        for partner in &partners {
            self.note_again(partner).await?;
        }
        for ids in pairs.iter().flatten() {
            self.delete_pair(ids, |_| true).await?;
        }
        self.unfile(page).await
    }
}
