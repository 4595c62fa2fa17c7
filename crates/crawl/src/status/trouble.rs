//! A site's troubles in words: what was seen, at which address, when it is tried again, and what to do.

use jiff::Timestamp;
use mannerly_engine::{
    Finding, Outcome, ProductiveRuns, RobotsCopies, Source, SourceState, Sources, TdmCopies, at_origin,
    tdm_file_of,
};
use mannerly_prices::Prices;
use mannerly_rules::{MaxAge, Preset, Site};
use mannerly_store::{Result, between};
use url::Url;

use super::advice::advice;
use super::retry::RetrySchedule;
use super::site::Health;
use super::verdict::{Losses, Verdict};
use super::warning::{Concern, Warning, roughly};
use crate::forwarding::Store;

/// Writes one site's warnings.
pub(super) struct Reporter<'a> {
    pub(super) store: &'a Store,
    pub(super) site: &'a Site,
    pub(super) productive_runs: Option<ProductiveRuns>,
    pub(super) retries: RetrySchedule<'a>,
}

impl Reporter<'_> {
    /// `sources` are those that are crawled. The first is named where they are all to blame.
    pub(super) async fn of_verdict(
        &self,
        verdict: &Verdict<'_>,
        sources: &[&Source],
    ) -> Result<Option<Warning>> {
        let concern = match verdict.health(self.productive_runs.is_some()) {
            Health::Stopped => Concern::Stopped,
            Health::Failing => Concern::Failing,
            _ => Concern::PagesFailing,
        };
        let (stop, counted) = (self.stop(), |losses: &Losses| self.counted(losses.pages));
        let (lead, losses) = match (verdict, sources) {
            (Verdict::Referred(other), [first, ..]) if concern != Concern::PagesFailing => {
                return Ok(Some(self.of_referral(concern, first, other.site).await?));
            }
            (Verdict::Giving | Verdict::Unproven | Verdict::Referred(_), _) | (Verdict::Unreadable, []) => {
                return Ok(None);
            }
            (Verdict::Silent, _) => return Ok(Some(self.of_silence(sources.first().copied()))),
            (Verdict::Unreadable, [first, others @ ..]) => {
                let all = if others.is_empty() {
                    String::new()
                } else {
                    format!(" All {} sources fail.", sources.len())
                };
                return self.about_source(concern, &format!("{stop}{all} "), first).await.map(Some);
            }
            (Verdict::Losing(losses), _) => (format!("{stop} {} gave nothing", counted(losses)), losses),
            (Verdict::Faltering(losses), _) => {
                (format!("It still gives, but {} failed", counted(losses)), losses)
            }
            (Verdict::CutOff(losses), _) => {
                (format!("Its last run ended early, and {} gave nothing", counted(losses)), losses)
            }
        };
        self.about_pages(concern, &lead, losses).await.map(Some)
    }

    pub(super) async fn of_source(&self, source: &Source) -> Result<Option<Warning>> {
        let (url, Some(reason)) = (&source.url, source.fault()) else { return Ok(None) };
        Ok(match source.state() {
            SourceState::Paused => None,
            SourceState::Rejected if !source.is_crawled() => {
                let message = format!(
                    "{url} was rejected: {reason}. It is not tried again. Register the site's feed, or \
                     `sources resume` it for another look."
                );
                Some(
                    self.warning(Concern::Rejected, message).about(Some(url), Some(Outcome::NoDatedArticles)),
                )
            }
            SourceState::Rejected => Some(self.about_source(Concern::Rejected, "", source).await?),
            _ => Some(self.about_source(Concern::SourceTrouble, "", source).await?),
        })
    }

    /// For a site whose sources list only pages of `other`.
    async fn of_referral(&self, concern: Concern, source: &Source, other: &Site) -> Result<Warning> {
        let (next, theirs) =
            (self.retries.next_try(self.site, None), Sources::new(self.store).of(other).await?);
        let (which, advice) = if Source::pause_their_site(&theirs) {
            ("is paused".to_owned(), format!("`sources resume` {other}"))
        } else {
            (
                format!("gives no {} for it", self.product()),
                format!("See what is skipped or fails on {other}"),
            )
        };
        let url = &source.url;
        let message = format!(
            "{url} leads to {other}, which {which}. It is read again {next}. {advice}, or `sources remove` {url}."
        );
        Ok(Warning { next_try_at: next.at, ..self.warning(concern, message).about(Some(url), None) })
    }

    fn of_silence(&self, source: Option<&Source>) -> Warning {
        let url = source.map(|source| source.feed.as_ref().unwrap_or(&source.url));
        let (listing, next) = (url.map_or("Its source", Url::as_str), self.retries.next_try(self.site, None));
        let message = format!(
            "{} {listing} has listed nothing new to keep since. It is read again {next}. \
             If the site publishes elsewhere now, register that address.",
            self.stop()
        );
        Warning { next_try_at: next.at, ..self.warning(Concern::Stopped, message).about(url, None) }
    }

    async fn about_source(&self, concern: Concern, lead: &str, source: &Source) -> Result<Warning> {
        let trouble = source.trouble.as_ref();
        let (url, cause) = (trouble.map_or(&source.url, |it| &it.url), trouble.map(|it| it.cause));
        // An article that was kept is trouble only if its source's selectors failed on it.
        if let (Some(Outcome::Kept), Some(reason)) = (cause, &source.reason) {
            let message = format!(
                "{lead}{}: {reason}. The article was kept. Try other selectors on a saved page with \
                 `mannerly extract article`, and change them with `sources set`.",
                source.url
            );
            return Ok(self.warning(concern, message).about(Some(url), None));
        }
        let next = self.retries.next_try(self.site, self.rest(Some(url), cause).await?);
        let rest = match trouble {
            Some(trouble) if trouble.is_partial && self.is_shop() => " Its other sitemaps are still read.",
            Some(trouble) if trouble.is_partial => " The bot falls back on the home page.",
            _ => "",
        };
        let (reason, advice) =
            (source.reason.as_deref().unwrap_or_default(), advice(cause.unwrap_or(Outcome::Unreadable)));
        let next = Some(next).filter(|_| cause != Some(Outcome::TakenDown));
        let retry = next
            .as_ref()
            .map_or("It is never tried again".to_owned(), |next| format!("It is tried again {next}"));
        let message = format!("{lead}{}: {reason}.{rest} {retry}. {advice}", source.url);
        let next_try_at = next.and_then(|next| next.at);
        Ok(Warning { next_try_at, ..self.warning(concern, message).about(Some(url), cause) })
    }

    async fn about_pages(&self, concern: Concern, lead: &str, losses: &Losses<'_>) -> Result<Warning> {
        let (loss, example) = (losses.typical, losses.typical.example.as_ref());
        let url = example.map(|example| &example.url);
        let mut finding = Finding::from(loss.cause);
        finding.detail = example.and_then(|example| example.detail.clone());
        let which = match url {
            Some(url) if losses.pages == 1 => format!(", {url}"),
            Some(url) => format!(", such as {url}"),
            None => String::new(),
        };
        let next = match self.rules_expire(url, loss.cause).await? {
            Some(at) => self.retries.next_try_after(self.site, Some(at), "our copy of the rules expires"),
            None => self.retries.next_try(self.site, self.rest(url, Some(loss.cause)).await?),
        };
        let is_final = (loss.is_final && !self.is_shop()) || loss.cause == Outcome::TakenDown;
        let retry = match loss.cause {
            _ if is_final && self.is_shop() => "That address is never requested again. New pages are tried",
            _ if is_final => "That address is never requested again. New articles are tried",
            Outcome::Disallowed
            | Outcome::ContentSignal
            | Outcome::TdmReserved
            | Outcome::Excluded
            | Outcome::File => "It is not requested while that holds, which is checked again",
            _ => "If it is still listed, it is tried again",
        };
        let message = format!("{lead}{which}: {finding}. {retry} {next}. {}", advice(loss.cause));
        let next_try_at = next.at.filter(|_| !is_final);
        Ok(Warning { next_try_at, ..self.warning(concern, message).about(url, Some(loss.cause)) })
    }

    /// When the robots.txt or tdmrep.json that bars `url` is due to be read again, if not in every run.
    async fn rules_expire(&self, url: Option<&Url>, cause: Outcome) -> Result<Option<Timestamp>> {
        let Some((url, policy)) = url.zip(self.retries.policy) else { return Ok(None) };
        let MaxAge::For(age) = policy.robots.max_age else { return Ok(None) };
        let read_at = match cause {
            Outcome::Disallowed | Outcome::ContentSignal => RobotsCopies::new(self.store)
                .newest(&at_origin(url, "/robots.txt"), &policy.bot.name)
                .await?
                .map(|copy| copy.at),
            Outcome::TdmReserved => {
                TdmCopies::new(self.store).newest(&tdm_file_of(url)).await?.map(|copy| copy.at)
            }
            _ => None,
        };
        Ok(read_at.map(|at| at + age))
    }

    /// Until when a shop's page is left alone.
    async fn rest(&self, url: Option<&Url>, cause: Option<Outcome>) -> Result<Option<Timestamp>> {
        let may_rest = matches!(cause, Some(Outcome::Resting | Outcome::NoProductData | Outcome::File));
        let Some(url) = url.filter(|_| may_rest) else { return Ok(None) };
        Ok(Prices::new(self.store).last_visit(url).await?.and_then(|visit| visit.rests_until))
    }

    fn stop(&self) -> String {
        let product = self.product();
        match self.productive_runs.map(|it| roughly(between(it.last_at, self.retries.now))) {
            Some(ago) => format!("It has stopped giving {product}; the last came {ago} ago."),
            None => format!("It has given no {product} so far."),
        }
    }

    fn counted(&self, pages: u64) -> String {
        let noun = if self.is_shop() { "page" } else { "article" };
        format!("{pages} {noun}{}", if pages == 1 { "" } else { "s" })
    }

    fn product(&self) -> &'static str {
        if self.is_shop() { "prices" } else { "articles" }
    }

    fn is_shop(&self) -> bool {
        self.retries.control.preset == Some(Preset::Prices)
    }

    pub(super) fn warning(&self, concern: Concern, message: String) -> Warning {
        Warning { site: Some(self.site.clone()), ..Warning::general((concern, message)) }
    }
}
