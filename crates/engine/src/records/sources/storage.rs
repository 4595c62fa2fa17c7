//! Storing, reading and stopping sources.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use mannerly_rules::{Scope, Site};
use mannerly_store::{Result, handle};
use tokio::time::sleep;
use url::Url;

use super::{SOURCE_AGE, Source, SourceId};
use crate::keys;
use crate::records::agenda::Agenda;
use crate::records::gate::SiteState;

/// A site with work that has been silent for this long has no worker.
const ABANDONED: Duration = Duration::from_secs(120);

/// How long [`Sources::stop`] waits for an answer that is on its way.
const LAST_ANSWER_SECONDS: u32 = 30;

/// What registering a source changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Registration {
    /// It was new, and is crawled from the next start of a run.
    Added,
    /// It was there already, and now has the new patterns.
    Rescoped,
    /// It was there already, and keeps its patterns.
    Unchanged,
}

handle! {
    /// The registered sources.
    Sources
}

impl Sources<'_> {
    /// Registers a source. One that is already there keeps its patterns unless `scope` gives new ones.
    pub async fn add(self, url: &Url, as_typed: &str, scope: Option<&Scope>) -> Result<Registration> {
        let fresh =
            Source { scope: scope.cloned().unwrap_or_default(), ..Source::new(url, as_typed, self.db.now()) };
        if self.create(&fresh).await? {
            return Ok(Registration::Added);
        }
        let rescoped = match scope {
            Some(scope) => self.change(&fresh.id, |source| source.scope = scope.clone()).await?,
            None => false,
        };
        Ok(if rescoped { Registration::Rescoped } else { Registration::Unchanged })
    }

    /// Stores the source unless one has exactly its address, and says whether it did.
    pub async fn create(self, source: &Source) -> Result<bool> {
        self.db.create(source.id.key(), source).await
    }

    /// All sources, by site.
    pub async fn all(self) -> Result<Vec<Source>> {
        let mut sources: Vec<Source> = self.db.all(&keys::sources(), "").try_collect().await?;
        sources.sort_by(|a, b| (&a.site, &a.url).cmp(&(&b.site, &b.url)));
        Ok(sources)
    }

    /// Up to `limit` sources, from the one after `last`. Fewer means that there are no more.
    pub async fn after(self, last: Option<&SourceId>, limit: usize) -> Result<Vec<Source>> {
        let all = keys::sources().range("", limit);
        self.db
            .all_items(last.map_or(all.clone(), |last| all.after(&last.0)))
            .take(limit)
            .try_filter_map(|item| std::future::ready(self.db.decode(&item)))
            .try_collect()
            .await
    }

    /// What was kept from the source stays.
    pub async fn remove(self, source: &Source) -> Result<()> {
        self.db.delete(&source.id.key()).await
    }

    pub async fn pause(self, source: &Source) -> Result<()> {
        self.change(&source.id, |source| source.paused = true).await.map(drop)
    }

    /// Pauses the source. If it is being crawled, also waits until its last answer has been recorded.
    pub async fn stop(self, source: &Source) -> Result<()> {
        self.pause(source).await?;
        let mut busy = Vec::new();
        for site in source.sites() {
            let active_at = SiteState::read(self.db, site).await?.and_then(|state| state.active_at());
            if active_at.is_some_and(|at| self.db.now() < at + ABANDONED)
                && Agenda::new(self.db).wake_token(site).await?.is_some()
            {
                busy.push(site);
            }
        }
        if !busy.is_empty() {
            sleep(SOURCE_AGE).await;
        }
        let noticed_at = self.db.now();
        for site in busy {
            for _ in 0..LAST_ANSWER_SECONDS {
                let sending = SiteState::read(self.db, site).await?.and_then(|state| state.sending);
                if sending.is_none_or(|sending| sending.announced_at > noticed_at) {
                    break;
                }
                sleep(Duration::from_secs(1)).await;
            }
        }
        Ok(())
    }

    /// Ends a pause, and treats a rejected source as new.
    pub async fn resume(self, source: &Source) -> Result<()> {
        self.change(&source.id, Source::resume).await.map(drop)
    }

    /// The source that was registered with exactly this address.
    pub async fn at(self, url: &Url) -> Result<Option<Source>> {
        self.get(&SourceId::of(url)).await
    }

    pub async fn get(self, id: &SourceId) -> Result<Option<Source>> {
        self.db.get(&id.key()).await
    }

    pub async fn of(self, site: &Site) -> Result<Vec<Source>> {
        self.db.all(&keys::sources(), &format!("{site} ")).try_collect().await
    }

    /// Says whether anything changed. A source that has been removed stays removed.
    pub async fn change(self, id: &SourceId, mut change: impl FnMut(&mut Source)) -> Result<bool> {
        self.db
            .update(&id.key(), |old: Option<Source>| {
                let mut new = old.clone()?;
                change(&mut new);
                Some(new).filter(|new| Some(new) != old.as_ref())
            })
            .await
    }
}
