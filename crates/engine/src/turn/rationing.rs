//! Doing without a listing's request on a site that has a [`Ration`](crate::records::ration::Ration).

use super::reply::Reply;
use super::{Result, Step, Turn};
use crate::job::{Content, JobPurpose, TaskKind};
use crate::outcome::Outcome;
use crate::records::listings::{CachedListing, Listings, OtherAnswer};
use crate::records::sources::Source;
use crate::task::Task;

impl<P: JobPurpose> Turn<'_, P> {
    /// The step that stands in for the request, if the listing has had its turn in this round or the run's
    /// share is used up. Its last answer is then used again.
    pub(super) async fn spare_request(
        &mut self,
        task: &Task<P>,
        source: &Source,
        cached: Option<&CachedListing>,
    ) -> Result<Option<Step<P>>> {
        let Some(ration) = self.state.ration.filter(|_| task.is_listing() && task.failures == 0) else {
            return Ok(None);
        };
        let (listings, cached_in) = (Listings::new(self.db), cached.map(|cached| cached.run));
        let other = listings.other_answer(&task.url).await?.filter(|(run, _)| Some(*run) > cached_in);
        if other.as_ref().map(|(run, _)| *run).or(cached_in) < Some(ration.round) {
            let served = &mut self.state.progress.served;
            if ration.listings.is_none_or(|share| served.listings_asked.unwrap_or(0) < share) {
                return Ok(None);
            }
            served.has_listings_left = true;
        }
        Ok(Some(match (other, cached) {
            (Some((_, OtherAnswer::Redirect { to, permanently })), _) => {
                self.follow_redirect(task, to, permanently).1
            }
            // For what may be a page, a failure would be recorded as a visit.
            (Some((_, OtherAnswer::Failure(finding))), _) if task.kind() != Some(TaskKind::SitemapOrPage) => {
                Step::Done(finding)
            }
            (None, Some(cached)) => match self.cached_links(task, cached).await? {
                Some(links) => {
                    listings.renew(&task.url, cached, &links).await?;
                    self.hand_to_job(task, source, Content::Listing(&cached.heading, &links)).await?
                }
                None => Step::Then(task.clone()),
            },
            _ => Step::Done(Outcome::Rationed.into()),
        }))
    }

    /// Counts a listing's request against the ration, and keeps an answer that the cache of listings does not.
    pub(super) async fn note_rationed(&mut self, task: &Task<P>, reply: &Reply, is_page: bool) -> Result<()> {
        if self.state.ration.is_none() || !task.is_listing() {
            return Ok(());
        }
        *self.state.progress.served.listings_asked.get_or_insert(0) += 1;
        let answer = match reply {
            Reply::Ended(finding) if self.is_turned_away(finding.outcome) && self.has_had_a_listing() => {
                return Ok(());
            }
            // Kept now, it would stand in for the next try after a crash.
            Reply::Ended(finding) if self.is_tried_again(task, finding.outcome) => return Ok(()),
            Reply::Ended(finding) => OtherAnswer::Failure(finding.clone()),
            Reply::Redirect { to, permanently } => {
                OtherAnswer::Redirect { to: to.clone(), permanently: *permanently }
            }
            Reply::Document(_) => OtherAnswer::Page,
            Reply::NotModified(..) if is_page => OtherAnswer::Page,
            Reply::NotModified(..) | Reply::Listing { .. } => return Ok(()),
        };
        Ok(Listings::new(self.db).keep_other_answer(&task.url, self.run, answer).await?)
    }

    fn is_tried_again(&self, task: &Task<P>, outcome: Outcome) -> bool {
        outcome.is_transient() && !self.is_turned_away(outcome) && self.has_tries_left(task)
    }

    /// A listing that is refused before any other was answered has had its turn. Otherwise one that is always
    /// refused would keep the round from ending, and the site's other listings from being read again.
    fn has_had_a_listing(&self) -> bool {
        self.state.progress.served.answers.0 > 0
    }

    /// Whether an answer of the listing's has been kept in this round.
    pub(super) async fn has_had_its_turn(&self, task: &Task<P>) -> Result<bool> {
        let Some(ration) = self.state.ration else { return Ok(false) };
        Ok(Listings::new(self.db).other_answer(&task.url).await?.is_some_and(|(run, _)| run >= ration.round))
    }

    /// Whether the outcome is the site's answer to the number of requests, and not to this one.
    pub(super) fn is_turned_away(&self, outcome: Outcome) -> bool {
        outcome == Outcome::RateLimited || self.state.progress.stopped.is_some()
    }
}
