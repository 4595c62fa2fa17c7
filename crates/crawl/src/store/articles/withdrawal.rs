//! Removing one article, or all of a domain's, and the list of each host's articles that finds them.

use futures_util::{StreamExt, TryStreamExt};
use mannerly_rules::{Domain, Site};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{Article, ArticleId, Marker, key};
use crate::items::{Item, Key, Range, Table};
use crate::store::queries::{PAGE, READS_AT_ONCE};
use crate::store::stories::RemovalReason;
use crate::store::takedown::{Identity, Withdrawal};
use crate::store::{Record, Result, Store};

/// Lets a domain's articles be found without reading anyone else's.
#[derive(Serialize, Deserialize)]
struct HostEntry {
    /// Format 1 has only the key.
    identity: Option<Identity>,
}

impl Record for HostEntry {}

/// The entries of a host and its subdomains. `news.example.com` is filed under `com.example.news.`,
/// so a domain's own prefix is also that of its subdomains.
fn host_range(host: &str) -> Range {
    let labels: Vec<&str> = host.trim_end_matches('.').rsplit('.').collect();
    let partition = format!("hosted#{}", labels[..labels.len().min(2)].join("."));
    Range::new(Table::Records, partition, &format!("{}.", labels.join(".")), PAGE)
}

fn host_key(url: &Url) -> Key {
    let Range { partition, first, .. } = host_range(url.host_str().unwrap_or_default());
    Key::new(Table::Records, partition, format!("{first} {}", ArticleId::of(url)))
}

impl Store {
    /// Takes down every article kept from `domain` and its subdomains, shown or not, and returns how
    /// many there were. If it is cut short, calling it again does the rest.
    pub async fn purge_articles(&self, domain: &Domain) -> Result<usize> {
        let (mut entries, mut purged) = (self.all_items(host_range(domain.as_str())), 0);
        while let Some(entry) = entries.try_next().await? {
            if let Some(id) = ArticleId::at_end_of(&entry.key) {
                purged += usize::from(self.withdraw(&id, RemovalReason::Purged).await?);
            }
            self.delete(&entry.key).await?;
        }
        self.tidy().await?;
        Ok(purged)
    }

    pub(super) async fn file_by_host(&self, identity: &Identity) -> Result<()> {
        self.put(host_key(&identity.url), &HostEntry { identity: Some(identity.clone()) }).await
    }

    pub(super) async fn unfile_by_host(&self, url: &Url) -> Result<()> {
        self.delete(&host_key(url)).await
    }

    /// Of the articles that are kept from the site, or are about to be.
    pub(in crate::store) async fn article_identities(&self, site: &Site) -> Result<Vec<Identity>> {
        let identity = |item: Item| async move {
            if let Some(HostEntry { identity: Some(identity) }) = self.decode(&item)? {
                return Ok(Some(identity));
            }
            let Some(id) = ArticleId::at_end_of(&item.key) else { return Ok(None) };
            let article = self.article_record(&id, None).await?.map(|record| record.article);
            Ok(article.map(|it| Identity::new(&it.url, &[], it.title.as_deref(), it.text.as_deref())))
        };
        self.all_items(host_range(site.as_str()))
            .map_ok(identity)
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found)))
            .boxed()
            .try_collect()
            .await
    }

    pub(in crate::store) async fn article_withdrawal(&self, url: &Url) -> Result<Option<Withdrawal>> {
        Ok(match self.get(&key(Table::Records, url)).await? {
            Some(Marker::Leaving { reason, at, .. }) => Some(Withdrawal { at, reason, was_kept: Some(true) }),
            Some(Marker::TakenDown { at, reason, was_kept }) => {
                Some(Withdrawal { at, reason: reason.unwrap_or(RemovalReason::TakenDown), was_kept })
            }
            _ => None,
        })
    }

    /// Removes the article with its summary, lists it among the removals, and keeps its address from
    /// ever being fetched. Says whether one was kept.
    ///
    /// The article stops being served before its removal is listed, so that an app which drops it
    /// cannot be given it again.
    pub(in crate::store) async fn withdraw(&self, id: &ArticleId, reason: RemovalReason) -> Result<bool> {
        let (at, marker_key) = (self.now(), id.key(Table::Records));
        let close = |marker| match marker {
            Some(Marker::Kept { article, .. }) => {
                Some(Marker::Leaving { article: Box::new(Article { text: None, ..*article }), reason, at })
            }
            Some(Marker::Leaving { .. } | Marker::TakenDown { .. }) => None,
            _ => Some(Marker::TakenDown { at, reason: Some(reason), was_kept: Some(false) }),
        };
        self.update(&marker_key, close).await?;
        self.delete(&id.key(Table::Texts)).await?;
        let Some(Marker::Leaving { article, reason, at }) = self.get(&marker_key).await? else {
            return Ok(false);
        };
        self.unlist(&article).await?;
        self.list_removal(&article.url, reason).await?;
        self.unfile_by_host(&article.url).await?;
        self.put(marker_key, &Marker::TakenDown { at, reason: Some(reason), was_kept: Some(true) }).await?;
        Ok(true)
    }
}
