//! The domains that must not be visited.

pub(crate) mod periods;
pub(crate) mod restoring;

use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::{Domain, Site, parse_address};
use mannerly_store::{Fingerprint, IndexKey, Key, READS_AT_ONCE, Record, Result, handle};
use serde::{Deserialize, Serialize};
use url::Url;

use super::agenda::Agenda;
use super::gate::SiteState;
use crate::keys;
use crate::records::claims::ask::Proof;
use crate::records::claims::record::{Claim, ClaimId};

const POLLS: u32 = 240;
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// A request this old was left on the gate by a worker that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(6 * 60);

/// Stands for who asked, in an opt-out of which a damaged store had only the domain left.
const PUT_BACK: &str = "unknown; put back by a repair";

/// An entry on the list of domains that get no requests.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptOut {
    /// Its subdomains are covered too.
    pub domain: Domain,
    /// When it came into force. Asking again does not change this.
    pub added_at: Timestamp,
    /// The claim's sender, or the operator's note of who asked.
    pub asked_by: Option<String>,
    /// How their right to ask was shown.
    #[serde(default)]
    pub verified_by: Proof,
    /// The claim that led to it.
    pub claim: Option<ClaimId>,
}

impl Record for OptOut {
    fn index_key(&self) -> Option<IndexKey> {
        Some(keys::opt_outs().shard_of(Fingerprint::of(self.domain.as_str())).index_key(self.domain.as_str()))
    }
}

fn key(domain: &Domain) -> Key {
    keys::opt_out(domain).only()
}

fn site_of(domain: &Domain) -> Option<Site> {
    parse_address(&format!("https://{domain}")).ok().map(|url| Site::of(&url))
}

handle! {
    /// The opt-out list, past and present.
    OptOuts
}

impl OptOuts<'_> {
    /// Says whether the domain was new to the list.
    pub async fn add(self, domain: &Domain) -> Result<bool> {
        self.add_asked_by(domain, None).await
    }

    /// Like [`add`](Self::add), with a note of who asked the operator for it.
    pub async fn add_asked_by(self, domain: &Domain, asked_by: Option<String>) -> Result<bool> {
        let (domain, added_at) = (domain.clone(), self.db.now());
        self.insert(OptOut { domain, added_at, asked_by, verified_by: Proof::Operator, claim: None }).await
    }

    /// For an opt-out whose record is lost. Restoring a backup that has the record replaces this one.
    pub async fn put_back(self, domain: &Domain) -> Result<bool> {
        self.add_asked_by(domain, Some(PUT_BACK.into())).await
    }

    /// Like [`add`](Self::add), for a publisher's claim.
    pub async fn add_claimed(self, domain: &Domain, claim: &Claim, proof: Proof) -> Result<bool> {
        self.insert(OptOut {
            domain: domain.clone(),
            added_at: self.db.now(),
            asked_by: claim.sender.clone(),
            verified_by: proof,
            claim: Some(claim.id.clone()),
        })
        .await
    }

    /// The first opt-out of a domain is the one that stays on record.
    async fn insert(self, opt_out: OptOut) -> Result<bool> {
        let added = self.db.create(key(&opt_out.domain), &opt_out).await?;
        // A turn drops the queued work, and a site in a long wait would not have one for a while.
        if let Some(site) = site_of(&opt_out.domain)
            && Agenda::new(self.db).wake_token(&site).await?.is_some()
        {
            Agenda::new(self.db).wake(&site).await?;
        }
        self.db.tidy().await?;
        Ok(added)
    }

    /// Waits up to a minute for a request to `domain` that was sent before its opt-out, and whose
    /// page may yet be kept. Says whether there is none left.
    pub async fn wait_for_last_request(self, domain: &Domain) -> Result<bool> {
        let Some(site) = site_of(domain) else { return Ok(true) };
        for _ in 0..POLLS {
            let sending = SiteState::read(self.db, &site).await?.and_then(|state| state.sending);
            let is_live = |at: Timestamp| self.db.now() < at + ABANDONED_AFTER;
            if !sending.is_some_and(|s| is_live(s.announced_at) && Domain::covering(&s.url).contains(domain))
            {
                return Ok(true);
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
        Ok(false)
    }

    /// Says whether the domain was on the list.
    pub async fn remove(self, domain: &Domain) -> Result<bool> {
        let Some(listed) = self.db.get::<OptOut>(&key(domain)).await? else { return Ok(false) };
        self.note_ended(&listed).await?;
        self.db.delete(&key(domain)).await?;
        Ok(true)
    }

    pub async fn all(self) -> Result<Vec<OptOut>> {
        self.db
            .indexed(&keys::opt_outs(), "")
            .map_ok(|key| async move { self.db.get(&key).await })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found)))
            .try_collect()
            .await
    }

    /// The opt-out that covers `url`, as of now.
    pub async fn covering(self, url: &Url) -> Result<Option<OptOut>> {
        let keys: Vec<Key> = Domain::covering(url).iter().map(key).collect();
        Ok(try_join_all(keys.iter().map(|key| self.db.get(key))).await?.into_iter().flatten().next())
    }
}
