//! Handing a page to the extractor, which may run elsewhere.

use std::ops::RangeInclusive;
use std::time::Duration;

use mannerly_store::SEE_THE_DOCTOR;
use serde_json::Value;
use tokio::time::sleep;

use super::Turn;
use super::reply::Document;
use crate::extractor::{ExtractFailure, Extractor, Page, Visit};
use crate::job::JobPurpose;
use crate::outcome::{Finding, Outcome};
use crate::task::Task;

const PAUSES: RangeInclusive<Duration> = Duration::from_millis(250)..=Duration::from_secs(10);

impl<P: JobPurpose> Turn<'_, P> {
    /// Has `extractor` record the page. `wanted` is the job's own data, which travels with it. While the
    /// extractor is unavailable the page waits in memory, and nothing more is fetched.
    pub async fn extract(
        &mut self,
        extractor: &dyn Extractor,
        task: &Task<P>,
        document: Document,
        wanted: Value,
    ) -> Finding {
        let Document { content_type, terms, body, .. } = document;
        let (agent, heeds_tdm) = (self.policy.bot.name.clone(), self.policy.signals.tdm_reservation);
        let page = Page { visit: self.visit(task), agent, heeds_tdm, terms, content_type, wanted, body };
        let mut pause = *PAUSES.start();
        loop {
            match extractor.try_record(&page).await {
                Ok(finding) => return finding,
                // The site is not to blame for a damaged item. The cause may have come from another function, as text.
                Err(ExtractFailure::BadPage(cause)) if cause.to_string().ends_with(SEE_THE_DOCTOR) => {
                    return Finding::new(Outcome::ExtractorBroken, cause);
                }
                Err(ExtractFailure::BadPage(cause)) => return Finding::new(Outcome::Unreadable, cause),
                Err(ExtractFailure::Broken(cause)) => {
                    tracing::error!(url = %task.url, %cause, "the site's run ends, since its pages cannot be recorded");
                    self.state.progress.stopped.get_or_insert(Outcome::ExtractorBroken);
                    return Finding::new(Outcome::ExtractorBroken, cause);
                }
                Err(ExtractFailure::Unavailable(cause)) => {
                    tracing::warn!(url = %task.url, %cause, "the page waits")
                }
            }
            sleep(pause + self.db.random_up_to(pause)).await;
            pause = (pause * 2).min(*PAUSES.end());
        }
    }

    /// A visit to the task's address, now.
    #[doc(hidden)]
    pub fn visit(&self, task: &Task<P>) -> Visit {
        Visit { url: task.url.clone(), run: self.run, at: self.db.now() }
    }
}
