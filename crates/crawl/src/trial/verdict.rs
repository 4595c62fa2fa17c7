//! Judging a trial's findings. Nothing here does I/O.

use std::collections::BTreeMap;
use std::fmt;

use mannerly_engine::{Outcome, Sandbox, SandboxEnd, Source};
use mannerly_extract::ListingKind;
use mannerly_rules::Unreachable;
use serde::Serialize;
use url::Url;

use super::cause::Cause;
use super::likeness::Likeness;
use super::notes::Notes;
use super::report::{Earlier, Findings, LeftOut, Sample};
use super::wording::{counted, ending};
use super::{MAX_REQUESTS, TIME, Trial};
use crate::audit::spell_out;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Works,
    Partly,
    Fails,
    /// The trial could not get far enough to tell.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Works => "It works",
            Self::Partly => "It works in part",
            Self::Fails => "It does not work",
            Self::Unknown => "Not known yet",
        })
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// `None` if it works.
    pub cause: Option<Cause>,
    /// What the verdict rests on.
    pub reason: String,
    /// What to change, with commands and flags between backticks.
    pub advice: Vec<String>,
}

pub(super) struct Judge<'a> {
    pub(super) trial: &'a Trial,
    /// As the trial's run has left it.
    pub(super) source: &'a Source,
    pub(super) found: &'a Findings,
    pub(super) notes: &'a Notes,
    pub(super) end: &'a SandboxEnd,
}

/// A cause, and the sentence that shows it.
type Obstacle = (Cause, String);

impl Judge<'_> {
    pub(super) fn judge(&self) -> Judgement {
        let (success, obstacles) = self.weigh();
        let cause = obstacles.first().map(|(cause, _)| *cause);
        let verdict = match (&success, cause) {
            (Some(_), None) => Verdict::Works,
            (Some(_), Some(_)) => Verdict::Partly,
            (None, Some(cause)) if !cause.is_passing() => Verdict::Fails,
            (None, _) => Verdict::Unknown,
        };
        let mut advice: Vec<String> = Vec::new();
        for words in obstacles.iter().map(|(cause, _)| cause.advice(self.found.is_shop)) {
            if advice.iter().all(|given| given != words) {
                advice.push(words.to_owned());
            }
        }
        advice.extend(success.as_ref().map(|_| self.hints()).unwrap_or_default());
        let sentences: Vec<String> =
            success.into_iter().chain(obstacles.into_iter().map(|it| it.1)).collect();
        Judgement { verdict, cause, reason: sentences.join(" "), advice }
    }

    /// What it gives, if anything, and what stands in its way, the greatest first.
    fn weigh(&self) -> (Option<String>, Vec<Obstacle>) {
        let Findings { samples, pages, earlier, is_shop, .. } = self.found;
        let good =
            samples.iter().filter(|sample| self.cause_of(sample).is_none_or(|it| it == Cause::Selectors));
        let (good, cut) = (good.count(), self.cut_short());
        let seen = pages.count(Outcome::AlreadySeen);
        let success = if good > 0 {
            let gave = if *is_shop { "had a price" } else { "gave an article" };
            format!("{good} of {} {gave}.", counted(samples.len() as u64, "sampled page"))
        } else if !samples.is_empty() {
            return (None, self.in_samples().into_iter().chain(cut).collect());
        } else if cut.is_some() && (self.notes.picked > 0 || pages.listed == 0) {
            return (None, cut.into_iter().collect());
        } else if *is_shop && pages.wanted > 0 {
            return (None, vec![(Cause::Limit, "No sampled page could be read.".to_owned())]);
        } else if !self.notes.has_untried
            && !earlier.is_empty()
            && earlier.iter().all(|it| it.outcome != Outcome::Kept)
        {
            return (None, self.in_earlier().into_iter().collect());
        } else if pages.wanted + seen > 0 {
            let new = if seen > 0 { format!(", {} of them new", pages.wanted) } else { String::new() };
            let allowed = if pages.unchecked == 0 { " that the bot may ask for" } else { "" };
            format!("It lists {}{allowed}{new}.", counted(pages.wanted + seen, "article"))
        } else {
            return (None, vec![self.in_left_out().unwrap_or_else(|| self.in_listings())]);
        };
        // The operator's own patterns and age are no fault while something is left.
        let refused = self.in_left_out().filter(|(cause, _)| {
            matches!(cause, Cause::Robots | Cause::Signal | Cause::OptedOut)
                && pages.left_out[0].count > pages.wanted + seen
        });
        let has_trouble = self.source.trouble.as_ref().is_some_and(|it| it.cause != Outcome::Kept);
        let failed = self.found.listings.iter().any(|listing| listing.outcome != Outcome::ListingRead);
        let listing = (has_trouble && failed).then(|| self.in_listings());
        (
            Some(success),
            self.in_samples().into_iter().chain(self.in_earlier()).chain(refused).chain(listing).collect(),
        )
    }

    fn cause_of(&self, sample: &Sample) -> Option<Cause> {
        match (self.found.is_shop, sample.looks_like) {
            (true, Some(Likeness::Article | Likeness::Feed)) => Some(Cause::WrongJob),
            (false, Some(Likeness::Product)) => Some(Cause::WrongJob),
            _ if sample.is_good() => sample.detail.as_ref().map(|_| Cause::Selectors),
            (_, Some(Likeness::Shell)) => Some(Cause::NeedsScripts),
            _ => Some(self.cause_at(&sample.url, sample.outcome)),
        }
    }

    /// What kept robots.txt from being read says more than that it was not.
    fn cause_at(&self, url: &Url, outcome: Outcome) -> Cause {
        let robots = self.found.robots.iter().find(|robots| robots.url.origin() == url.origin());
        match robots.and_then(|robots| robots.failure.as_ref()) {
            Some(failure) if outcome == Outcome::RobotsUnreachable && failure.is_challenge() => {
                Cause::Challenge
            }
            Some(failure) if outcome == Outcome::RobotsUnreachable => Cause::of(failure.outcome),
            _ => Cause::of(outcome),
        }
    }

    fn in_samples(&self) -> Vec<Obstacle> {
        let samples = &self.found.samples;
        let has_prices = self.found.is_shop && samples.iter().any(Sample::is_good);
        let mut by_cause: BTreeMap<Cause, Vec<&Sample>> = BTreeMap::new();
        for sample in samples {
            match self.cause_of(sample) {
                // A shop may have a blog, and pages with nothing on them.
                Some(Cause::WrongJob | Cause::NeedsScripts) if has_prices => {
                    by_cause.entry(Cause::NoProductData).or_default().push(sample)
                }
                Some(cause) => by_cause.entry(cause).or_default().push(sample),
                None => {}
            }
        }
        let mut causes: Vec<_> = by_cause.into_iter().collect();
        causes.sort_by_key(|(_, samples)| std::cmp::Reverse(samples.len()));
        let obstacle = |(cause, some): (Cause, Vec<&Sample>)| {
            let Sample { url, outcome, detail, .. } = some[0];
            let what = match (cause, detail) {
                (Cause::Selectors, Some(miss)) => miss.clone(),
                (Cause::WrongJob, _) if !self.found.is_shop => "a product with a price".to_owned(),
                (Cause::NoPrice, _) => "a product with no price".to_owned(),
                _ => ending(*outcome, detail.as_deref()),
            };
            let others = if some.len() > 1 { format!(" and {} more", some.len() - 1) } else { String::new() };
            (cause, format!("{url}{others}: {what}."))
        };
        causes.into_iter().map(obstacle).collect()
    }

    /// A second trial cannot fetch the first one's articles, and must not forget how they ended.
    fn in_earlier(&self) -> Option<Obstacle> {
        let all = &self.found.earlier;
        let lost: Vec<&Earlier> = all.iter().filter(|it| it.outcome != Outcome::Kept).collect();
        let Earlier { url, outcome } = lost.first().filter(|_| 2 * lost.len() > all.len())?;
        let (count, all) = (lost.len(), counted(all.len() as u64, "article"));
        Some((
            Cause::of(*outcome),
            format!("{count} of {all} requested before gave nothing, such as {url}: {outcome}."),
        ))
    }

    fn in_left_out(&self) -> Option<Obstacle> {
        let pages = &self.found.pages;
        let LeftOut { outcome, count, example, detail } = pages.left_out.first()?;
        let (listed, why) = (counted(pages.listed, "listed page"), ending(*outcome, detail.as_deref()));
        let sentence = format!("{count} of {listed} would be left out, such as {example}: {why}.");
        Some(match self.found.unread_sitemaps {
            1.. if pages.wanted == 0 => (Cause::Limit, format!("{sentence} Not all its sitemaps were read.")),
            _ => (Cause::of(*outcome), sentence),
        })
    }

    /// By the job's own account of the source.
    fn in_listings(&self) -> Obstacle {
        let Findings { is_shop, listings, robots, url: own, .. } = self.found;
        let failed = listings.iter().find(|listing| listing.outcome != Outcome::ListingRead);
        let trouble = self.source.trouble.as_ref().filter(|it| it.cause != Outcome::Rationed);
        let (url, outcome, words) = match (trouble, &self.source.reason, failed) {
            (Some(trouble), Some(reason), _) => (&trouble.url, trouble.cause, reason.clone()),
            (_, _, Some(it)) => (&it.url, it.outcome, ending(it.outcome, it.detail.as_deref())),
            _ if self.found.unread_sitemaps > 0 => {
                return (Cause::Limit, "The sitemaps that were read list no pages.".to_owned());
            }
            _ => (own, Outcome::Unreadable, "it lists nothing".to_owned()),
        };
        let has_read = |kind| listings.iter().any(|listing| listing.kind == Some(kind));
        let cause = match self.cause_at(url, outcome) {
            Cause::NoFeed if has_read(ListingKind::Feed) => Cause::UndatedFeed,
            Cause::NotFound | Cause::Unreadable if *is_shop && url != own => Cause::NoSitemap,
            Cause::NoProductData if *is_shop => Cause::NoSitemap,
            Cause::NoFeed | Cause::Unreadable
                if !is_shop && self.found.pages.listed == 0 && robots.iter().any(|it| it.is_like_a_shops) =>
            {
                Cause::WrongJob
            }
            Cause::Unreadable if !is_shop && has_read(ListingKind::SitemapIndex) => Cause::NoFeed,
            cause => cause,
        };
        // A source's own account names the address if it is another one.
        (cause, format!("{url}: {}.", words.strip_suffix(&format!(" ({url})")).unwrap_or(&words)))
    }

    fn cut_short(&self) -> Option<Obstacle> {
        let time = spell_out(TIME);
        Some(match self.end {
            SandboxEnd::Over => return None,
            SandboxEnd::Stopped if self.found.requests >= MAX_REQUESTS => {
                (Cause::Limit, format!("A trial ends after {MAX_REQUESTS} requests."))
            }
            SandboxEnd::Stopped => (Cause::Stopped, "The trial was stopped.".to_owned()),
            SandboxEnd::Paused => (Cause::Stopped, "All crawling was paused during the trial.".to_owned()),
            SandboxEnd::Busy(site) => {
                let waited = spell_out(Sandbox::PATIENCE);
                (
                    Cause::Busy,
                    format!("A crawl or another trial had {site} for the {waited} that this one waited."),
                )
            }
            SandboxEnd::Refusing(site) => (
                Cause::Busy,
                format!("{site} keeps refusing the bot, and gets no more requests in this run."),
            ),
            SandboxEnd::OutOfTime(Some((site, at))) => {
                (Cause::Held, format!("{site} may next be asked at {at:.0}, and a trial lasts {time}."))
            }
            SandboxEnd::OutOfTime(None) => (Cause::Limit, format!("A trial ends after {time}.")),
        })
    }

    /// What would make a source that gives something give more.
    fn hints(&self) -> Vec<String> {
        let Findings { samples, pages, is_shop, .. } = self.found;
        let (all, most) = (pages.estimate.unwrap_or(pages.wanted), self.trial.policy.fetch.max_pages as u64);
        let mut products = samples.iter().filter_map(|sample| sample.product.as_ref());
        let mut hints = Vec::new();
        if let Some((_, why)) = self.cut_short().filter(|_| samples.len() < self.notes.picked) {
            hints.push(format!(
                "The sample is short of the {} pages that were picked. {why}",
                self.notes.picked
            ));
        }
        if let Some(robots) = self.found.robots.iter().find(|robots| robots.failure.is_some())
            && self.trial.policy.robots.unreachable == Unreachable::Allow
        {
            hints.push(format!(
                "{} could not be read, and the policy goes on without it. Try again when it can be, since it \
                 may forbid these pages.",
                robots.url
            ));
        }
        if pages.unchecked > 0 {
            hints.push(format!(
                "The robots.txt of another host may forbid {}. It is read before the first is requested.",
                counted(pages.unchecked, "listed page")
            ));
        }
        if all > most {
            let runs = all.div_ceil(most);
            hints.push(format!(
                "`fetch.max_pages` is {most}, so it takes {runs} runs to reach every page. Raise it, or narrow \
                 the source with `--include`."
            ));
        }
        if products.any(|product| product.price.is_some() && product.currency.is_none()) {
            hints.push("Some prices name no currency. Give the shop's with `--currency`.".to_owned());
        }
        if *is_shop && !samples.iter().any(Sample::has_gtin) {
            hints.push(
                "No sampled product had a GTIN, so comparing it with other shops rests on part numbers and names."
                    .to_owned(),
            );
        }
        if !is_shop && !self.trial.keeps_articles && pages.wanted > 0 {
            hints.push(
                "No article was fetched, so paywalls, text and selectors are untried. `--articles` fetches a \
                 few, and keeps them."
                    .to_owned(),
            );
        } else if !is_shop && samples.is_empty() {
            hints.push(
                "Each listed article has been requested before, and none is fetched twice, so no name or \
                 selector was tried. Save one from a browser, and give it to `mannerly extract article`."
                    .to_owned(),
            );
        }
        hints
    }
}
