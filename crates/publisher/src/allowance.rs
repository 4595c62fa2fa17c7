//! Counting calls and messages against their limits.

use std::net::IpAddr;

use mannerly_crawl::Allowance;
use mannerly_engine::Allowances;

use crate::limits::Rate;
use crate::{ClaimError, ClaimService, ServiceError};

/// What counts as one client.
pub(crate) fn network(client: IpAddr) -> String {
    match client.to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        // One subscriber has at least a /64.
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
    }
}

fn name(rate: Rate, who: &str) -> String {
    format!("{} {who}", rate.name)
}

impl ClaimService {
    pub(crate) async fn admit(&self, rate: Rate, client: IpAddr) -> Result<(), ClaimError> {
        match self.spend(rate, &network(client)).await? {
            Allowance::Granted { .. } => Ok(()),
            Allowance::Spent { renewed_in } => Err(ClaimError::TooMany { retry_after: renewed_in }),
        }
    }

    /// Sends a message if each of `limits` has room, and says whether it did. Only a message that
    /// was sent counts against them. `send` is told whether it is the last that they allow.
    pub(crate) async fn send_within<F: Future<Output = Result<(), ServiceError>>>(
        &self,
        limits: &[(Rate, String)],
        send: impl FnOnce(bool) -> F,
    ) -> Result<bool, ClaimError> {
        let (mut spent, mut is_last) = (0, false);
        for (rate, who) in limits {
            let Allowance::Granted { left } = self.spend(*rate, who).await? else { break };
            (spent, is_last) = (spent + 1, is_last || left == 0);
        }
        let sent = if spent == limits.len() { send(is_last).await.map(|()| true) } else { Ok(false) };
        if !matches!(sent, Ok(true)) {
            for (rate, who) in &limits[..spent] {
                Allowances::new(&self.store).refund(&name(*rate, who)).await?;
            }
        }
        Ok(sent?)
    }

    async fn spend(&self, rate: Rate, who: &str) -> Result<Allowance, ClaimError> {
        Ok(Allowances::new(&self.store).spend(&name(rate, who), rate.limit, rate.period).await?)
    }
}
