//! When each domain was on the opt-out list, also if it has since been taken off.

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_rules::{Domain, parse_address};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::clock::sortable;
use crate::items::{Key, Table};
use crate::store::optouts::OptOut;
use crate::store::{Record, Result, Store};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct OptOutPeriod {
    pub(crate) domain: Domain,
    pub(crate) from: Timestamp,
    /// `None` while it lasts.
    pub(crate) until: Option<Timestamp>,
}

impl Record for OptOutPeriod {}

fn partition(domain: &Domain) -> String {
    format!("ended-optouts#{domain}")
}

impl Store {
    /// Call this before the opt-out is removed.
    pub(crate) async fn note_opt_out_ended(&self, opt_out: &OptOut) -> Result<()> {
        let period =
            OptOutPeriod { domain: opt_out.domain.clone(), from: opt_out.added_at, until: Some(self.now()) };
        self.put(Key::new(Table::Records, partition(&period.domain), sortable(period.from)), &period).await
    }

    /// The opt-outs, past and present, that cover `url`.
    pub(crate) async fn opt_out_periods(&self, url: &Url) -> Result<Vec<OptOutPeriod>> {
        let mut periods = Vec::new();
        for domain in Domain::covering(url) {
            // The present one first: if it is removed meanwhile, it is among the ended.
            let present = match parse_address(&format!("https://{domain}")) {
                Ok(home) => self.opt_out_for(&home).await?.filter(|present| present.domain == domain),
                Err(_) => None,
            };
            let ended: Vec<OptOutPeriod> =
                self.all(Table::Records, partition(&domain), "").try_collect().await?;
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
