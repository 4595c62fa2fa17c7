//! The state shared by all sites while their health is judged.

use jiff::Timestamp;
use mannerly_engine::{Control, History, OptOut, SiteRecord};
use mannerly_rules::{Domain, Policy, Preset};
use url::Url;

use super::verdict::Evidence;
use crate::forwarding::Store;

pub(super) struct StatusContext<'a> {
    pub(super) store: &'a Store,
    pub(super) policy: Option<&'a Policy>,
    pub(super) control: &'a Control,
    pub(super) opt_outs: &'a [OptOut],
    pub(super) now: Timestamp,
}

impl StatusContext<'_> {
    pub(super) fn is_opted_out(&self, url: &Url) -> bool {
        let covering = Domain::covering(url);
        self.opt_outs.iter().any(|opt_out| covering.contains(&opt_out.domain))
    }

    /// The evidence in a site's record. An unfinished run can show that a site yields pages, but not that it
    /// does not.
    pub(super) fn evidence<'a>(
        &self,
        record: &SiteRecord,
        history: &'a History,
        has_work: bool,
        has_sources: bool,
    ) -> Evidence<'a> {
        let is_midway = has_work && Some(record.run) == self.control.run_id();
        let latest_run = self.control.run.as_ref().map(|run| run.started_at);
        Evidence {
            runs: &history.0[..history.0.len().saturating_sub(usize::from(is_midway))],
            productive_runs: record.productive_runs,
            // A site with no source has a turn only when another lists something new on it.
            looked_at: latest_run.filter(|_| !has_sources).map_or(record.at, |run| run.max(record.at)),
            is_yielding_now: is_midway && record.kept() > 0,
            is_shop: self.control.preset == Some(Preset::Prices),
            has_sources,
            unexplained_losses: record.unexplained_losses,
            ..Evidence::default()
        }
    }
}
