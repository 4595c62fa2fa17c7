//! What the holder of a domain has the right to, and showing by a DNS record that one holds it.

use std::collections::BTreeSet;
use std::net::IpAddr;

use mannerly_crawl::{Ask, Channel, Claim, ClaimId, ClaimState, Proof, Target};
use mannerly_rules::Domain;
use sha2::{Digest, Sha256};
use tokio::task::JoinSet;

use crate::limits::CHECKS_PER_CLIENT;
use crate::mailbox::owners;
use crate::{ClaimError, ClaimService, ServiceError, reasons};

/// The record is looked for at a target's own domain, and at this many parents, from the top.
const PARENTS_TRIED: usize = 2;

/// A DNS record that a publisher adds to prove that they own a domain.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct TxtRecord {
    /// The full DNS name to add it at.
    pub name: String,
    /// The text that it must hold, which is good for one claim.
    pub value: String,
}

impl TxtRecord {
    /// The records that would settle what the claim still asks.
    pub fn wanted_for(claim: &Claim) -> Vec<Self> {
        let domains: BTreeSet<_> =
            unproven(claim).filter_map(|target| owners(target).into_iter().next()).collect();
        domains.iter().map(|domain| Self::at(domain, &claim.id)).collect()
    }

    /// The value is good for one claim, and does not give away that claim's status address.
    fn at(domain: &Domain, id: &ClaimId) -> Self {
        let value = format!("mannerly-request={}", &digest(&format!("dns {id}"))[..32]);
        Self { name: format!("_mannerly.{domain}"), value }
    }
}

/// A mail's unproven asks are only our reading of it, which is for a person to check.
fn unproven(claim: &Claim) -> impl Iterator<Item = &Target> {
    let is_open = claim.channel == Channel::Web && claim.state == ClaimState::Waiting;
    claim.asks.iter().filter(move |ask| is_open && ask.is_open()).map(|ask| &ask.target)
}

pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

impl ClaimService {
    /// Looks for the claim's DNS records, and does what those that are there give the right to.
    pub async fn check_dns(&self, id: &ClaimId, client: IpAddr) -> Result<Claim, ClaimError> {
        let claim = self.claim(id).await?;
        self.admit(CHECKS_PER_CLIENT, client).await?;
        let dns =
            self.dns.as_ref().ok_or_else(|| ServiceError::new("look up a record", "no DNS is set up"))?;
        let candidates = unproven(&claim).map(owners).flat_map(|owners| {
            let parents = owners.iter().rev().take(PARENTS_TRIED);
            owners.first().into_iter().chain(parents).cloned().collect::<Vec<_>>()
        });
        let mut lookups = JoinSet::new();
        for domain in candidates.collect::<BTreeSet<_>>() {
            let (dns, wanted) = (dns.clone(), TxtRecord::at(&domain, id));
            lookups.spawn(async move {
                let values = dns.txt(&wanted.name).await?;
                // Some DNS consoles keep the quotes that were pasted with the value.
                Ok(values
                    .iter()
                    .any(|value| value.trim().trim_matches('"') == wanted.value)
                    .then_some(domain))
            });
        }
        let (mut shown, mut failure) = (Vec::new(), None::<ServiceError>);
        for found in lookups.join_all().await {
            match found {
                Ok(domain) => shown.extend(domain),
                Err(error) => failure = Some(error),
            }
        }
        if let Some(error) = failure.filter(|_| shown.is_empty()) {
            return Err(error.into());
        }
        let owned = self.owned(&claim.asks, &shown).await?;
        self.amend(id, |claim| grant(claim, &owned, Proof::Dns)).await?;
        self.process_and_log(id).await
    }

    /// The open ones among `asks` that the holder of `domains` has the right to.
    pub(crate) async fn owned(&self, asks: &[Ask], domains: &[Domain]) -> Result<Vec<Ask>, ClaimError> {
        let mut owned = Vec::new();
        for ask in asks {
            if ask.is_open() && self.has_right(domains, &ask.target).await? {
                owned.push(ask.clone());
            }
        }
        Ok(owned)
    }

    /// A takedown needs the right to every address that it would touch.
    pub(crate) async fn has_right(&self, domains: &[Domain], target: &Target) -> Result<bool, ClaimError> {
        let is_owned = |target: &Target| owners(target).iter().any(|owner| domains.contains(owner));
        Ok(match target {
            Target::Takedown(url) if is_owned(target) => self
                .store
                .takedowns()
                .reach(url)
                .await?
                .into_iter()
                .all(|url| is_owned(&Target::Takedown(url))),
            _ => is_owned(target),
        })
    }
}

/// Records `proof` for the claim's open asks that are among `owned`, and says whether there were any.
pub(crate) fn grant(claim: &mut Claim, owned: &[Ask], proof: Proof) -> bool {
    let is_owned = |ask: &&mut Ask| ask.is_open() && owned.iter().any(|it| it.is_same(ask));
    let granted = claim.asks.iter_mut().filter(is_owned).map(|ask| ask.proof = Some(proof)).count();
    if granted > 0 {
        let is_partial = claim.asks.iter().any(Ask::is_open);
        claim.reasons = is_partial.then(|| reasons::PARTLY_PROVEN.to_owned()).into_iter().collect();
    }
    granted > 0 && claim.state == ClaimState::Waiting
}
