//! What a publisher's signals mean for a page under a policy. Nothing here does I/O.

use http::HeaderMap;
use jiff::Timestamp;
use mannerly_extract::{Limits, Refusal, forbids_ai};
use mannerly_rules::{Policy, Robots, content_usage_refuses};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::outcome::{Finding, Outcome};

const ROBOTS_HEADER: &str = "X-Robots-Tag";

/// The line of robots.txt that keeps a page from being used, if the policy obeys one.
#[doc(hidden)]
pub fn refusal_in_robots(rules: &Robots, url: &Url, policy: &Policy) -> Option<Finding> {
    let signal = rules.refuses_ai_input(url).filter(|_| policy.signals.content_signal);
    let usage = || rules.refuses_ai_use(url).filter(|_| policy.signals.content_usage);
    signal.or_else(usage).map(|line| Finding::new(Outcome::ContentSignal, line))
}

/// The response header that keeps a page from being used, if the policy obeys one.
pub(crate) fn refusal_in_headers(headers: &HeaderMap, policy: &Policy) -> Option<Finding> {
    let find = |name: &str, refuses: &dyn Fn(&str) -> bool| {
        let value = values(headers, name).find(|value| refuses(value))?;
        Some(Finding::new(Outcome::Noai, format_args!("header {name}: {value}")))
    };
    // A proxy may have joined several of these headers into one.
    let reserves = |value: &str| value.split(',').any(|one| one.trim_matches([' ', '\t', '"']) == "1");
    find(ROBOTS_HEADER, &|value| forbids_ai(value, Some(&policy.bot.name)))
        .or_else(|| find("tdm-reservation", &reserves).filter(|_| policy.signals.tdm_reservation))
        .or_else(|| find("Content-Usage", &content_usage_refuses).filter(|_| policy.signals.content_usage))
}

/// The refusal that the page itself shows.
#[doc(hidden)]
pub fn refusal_in_page(refusal: Refusal, evidence: Option<&str>) -> Finding {
    let outcome = Outcome::from(refusal);
    evidence.map_or(outcome.into(), |evidence| Finding::new(outcome, evidence))
}

fn values(headers: &HeaderMap, name: &str) -> impl Iterator<Item = String> {
    headers.get_all(name).into_iter().map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

/// Which limits on showing a page are obeyed, and those that its headers set. It travels with the page,
/// since the extractor sees neither the policy nor the headers. The default obeys none.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Terms {
    pub snippets: bool,
    image_preview: bool,
    unavailable_after: bool,
    in_headers: Limits,
}

impl Terms {
    pub(crate) fn of(headers: &HeaderMap, policy: &Policy) -> Self {
        let limits = values(headers, ROBOTS_HEADER).map(|value| Limits::read(&value, Some(&policy.bot.name)));
        Self {
            snippets: policy.signals.snippets,
            image_preview: policy.signals.image_preview,
            unavailable_after: policy.signals.unavailable_after,
            in_headers: limits.fold(Limits::default(), Limits::and),
        }
    }

    /// The limits that bind a page whose meta tags set `in_page`, or why they leave nothing of it to use.
    pub fn limits(&self, in_page: Limits, now: Timestamp) -> Result<Limits, Finding> {
        let (in_headers, in_page) = (self.obeyed(self.in_headers), self.obeyed(in_page));
        for (limits, place) in [(in_headers, "header X-Robots-Tag"), (in_page, "robots meta tag")] {
            if let Some(end) = limits.unavailable_after.filter(|end| *end <= now) {
                return Err(Finding::new(
                    Outcome::Unavailable,
                    format_args!("{place}: unavailable_after: {end}"),
                ));
            }
            if limits.max_snippet == Some(0) {
                return Err(Finding::new(
                    Outcome::Nosnippet,
                    format_args!("{place}: nosnippet or max-snippet:0"),
                ));
            }
        }
        Ok(in_headers.and(in_page))
    }

    fn obeyed(&self, mut limits: Limits) -> Limits {
        limits.max_snippet.take_if(|_| !self.snippets);
        limits.max_image_preview.take_if(|_| !self.image_preview);
        limits.unavailable_after.take_if(|_| !self.unavailable_after);
        limits
    }
}
