//! The domains that must not be visited.

use std::time::Duration;

use futures_util::TryStreamExt;
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::{Domain, Site, parse_address};
use serde::{Deserialize, Serialize};
use url::Url;

use super::claims::{Claim, ClaimId, Proof};
use super::queries::READS_AT_ONCE;
use super::{Fingerprint, ONLY, Record, Result, Store};
use crate::items::{IndexKey, Key, Table};

const INDEX: &str = "optouts";

const LOOKS: u32 = 240;
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// A request this old was left on the gate by a worker that died.
const ABANDONED_AFTER: Duration = Duration::from_secs(6 * 60);

#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct OptOut {
    pub domain: Domain,
    pub added_at: Timestamp,
    pub asked_by: Option<String>,
    #[serde(default)]
    pub verified_by: Proof,
    /// The claim that led to it.
    pub claim: Option<ClaimId>,
}

impl Record for OptOut {
    fn index_key(&self) -> Option<IndexKey> {
        let shard = Fingerprint::of(self.domain.as_str()).shard();
        Some(IndexKey { partition: format!("{INDEX}#{shard}"), sort: self.domain.to_string() })
    }
}

fn key(domain: &Domain) -> Key {
    Key::new(Table::Records, format!("optout#{domain}"), ONLY)
}

fn site_of(domain: &Domain) -> Option<Site> {
    parse_address(&format!("https://{domain}")).ok().map(|url| Site::of(&url))
}

impl Store {
    /// Says whether the domain was new to the list.
    pub async fn add_opt_out(&self, domain: &Domain) -> Result<bool> {
        self.add_opt_out_asked_by(domain, None).await
    }

    /// Like [`add_opt_out`](Self::add_opt_out), with a note of who asked the operator for it.
    pub async fn add_opt_out_asked_by(&self, domain: &Domain, asked_by: Option<String>) -> Result<bool> {
        let (domain, added_at) = (domain.clone(), self.now());
        self.list_opt_out(OptOut { domain, added_at, asked_by, verified_by: Proof::Operator, claim: None })
            .await
    }

    /// Like [`add_opt_out`](Self::add_opt_out), for a publisher's claim.
    pub async fn add_claimed_opt_out(&self, domain: &Domain, claim: &Claim, proof: Proof) -> Result<bool> {
        self.list_opt_out(OptOut {
            domain: domain.clone(),
            added_at: self.now(),
            asked_by: claim.sender.clone(),
            verified_by: proof,
            claim: Some(claim.id.clone()),
        })
        .await
    }

    /// The first opt-out of a domain is the one that stays on record.
    async fn list_opt_out(&self, opt_out: OptOut) -> Result<bool> {
        let added = self.create(key(&opt_out.domain), &opt_out).await?;
        // A turn drops the queued work, and a site in a long wait would not have one for a while.
        if let Some(site) = site_of(&opt_out.domain)
            && self.wake_token(&site).await?.is_some()
        {
            self.wake(&site).await?;
        }
        self.tidy().await?;
        Ok(added)
    }

    /// Waits up to a minute for a request to `domain` that was sent before its opt-out, and whose
    /// page may yet be kept. Says whether there is none left.
    pub async fn wait_for_last_request(&self, domain: &Domain) -> Result<bool> {
        let Some(site) = site_of(domain) else { return Ok(true) };
        for _ in 0..LOOKS {
            let sending = self.site_state(&site).await?.and_then(|state| state.sending);
            let is_live = |at: Timestamp| self.now() < at + ABANDONED_AFTER;
            if !sending.is_some_and(|s| is_live(s.announced_at) && Domain::covering(&s.url).contains(domain))
            {
                return Ok(true);
            }
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        Ok(false)
    }

    /// Says whether the domain was on the list.
    pub async fn remove_opt_out(&self, domain: &Domain) -> Result<bool> {
        let Some(listed) = self.get::<OptOut>(&key(domain)).await? else { return Ok(false) };
        self.note_opt_out_ended(&listed).await?;
        self.delete(&key(domain)).await?;
        Ok(true)
    }

    pub async fn opt_outs(&self) -> Result<Vec<OptOut>> {
        self.indexed(Table::Records, INDEX, "")
            .map_ok(|key| async move { self.get(&key).await })
            .try_buffered(READS_AT_ONCE)
            .try_filter_map(|found| std::future::ready(Ok(found)))
            .try_collect()
            .await
    }

    /// The opt-out that covers `url`, as of now.
    pub async fn opt_out_for(&self, url: &Url) -> Result<Option<OptOut>> {
        let keys: Vec<Key> = Domain::covering(url).iter().map(key).collect();
        Ok(try_join_all(keys.iter().map(|key| self.get(key))).await?.into_iter().flatten().next())
    }
}
