//! When each domain was on the opt-out list, also if it has since been taken off.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_rules::{Domain, parse_address};
use mannerly_store::{Record, Result, sortable};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{OptOut, OptOuts};
use crate::keys;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct OptOutPeriod {
    pub domain: Domain,
    pub from: Timestamp,
    /// `None` while it lasts.
    pub until: Option<Timestamp>,
}

impl Record for OptOutPeriod {}

impl OptOuts<'_> {
    /// Call this before the opt-out is removed.
    pub(crate) async fn note_ended(self, opt_out: &OptOut) -> Result<()> {
        let period = OptOutPeriod {
            domain: opt_out.domain.clone(),
            from: opt_out.added_at,
            until: Some(self.db.now()),
        };
        self.db.put(keys::ended_opt_outs(&period.domain).key(sortable(period.from)), &period).await
    }

    /// The opt-outs, past and present, that cover `url`.
    pub async fn periods(self, url: &Url) -> Result<Vec<OptOutPeriod>> {
        let mut periods = Vec::new();
        for domain in Domain::covering(url) {
            // The present one first: if it is removed meanwhile, it is among the ended.
            let present = match parse_address(&format!("https://{domain}")) {
                Ok(home) => self.covering(&home).await?.filter(|present| present.domain == domain),
                Err(_) => None,
            };
            let ended: Vec<OptOutPeriod> =
                self.db.all(&keys::ended_opt_outs(&domain), "").try_collect().await?;
            periods.extend(present.map(|present| OptOutPeriod {
                domain,
                from: present.added_at,
                until: None,
            }));
            periods.extend(ended);
        }
        Ok(periods)
    }
}
