//! What happened to an address, and why.

mod obstacles;
mod past;
mod record;
mod retry;
mod signals;

use jiff::Timestamp;
use mannerly_engine::{Outcome, OutcomeGroup};
use mannerly_news::Articles;
use mannerly_rules::Policy;
use mannerly_store::StoreError;
use serde::Serialize;
use url::Url;

use crate::forwarding::Store;

/// The history of one address, in words. The text may quote a site.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The address that was asked about.
    pub url: Url,
    /// The answer in a few sentences, with when it is tried again if it gave nothing.
    pub verdict: String,
    /// `None` for a takedown or a purge, and where nothing has happened or stands in the way.
    pub outcome: Option<Outcome>,
    /// Oldest first, with those at the addresses that it redirects to.
    pub events: Vec<Happening>,
    /// What bears on a request for it today, a sentence each.
    pub now: Vec<String>,
}

/// One entry in an address's history.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Happening {
    /// When it happened.
    pub at: Timestamp,
    /// The address itself, or one that it redirects to.
    pub url: Url,
    /// The event in words, which may quote a site.
    pub what: String,
}

/// A sentence that may serve as the verdict.
struct Statement {
    outcome: Option<Outcome>,
    text: String,
}

impl Statement {
    fn new(outcome: impl Into<Option<Outcome>>, text: impl Into<String>) -> Self {
        Self { outcome: outcome.into(), text: text.into() }
    }
}

/// Reads the store, and makes no request. `policy` is the one in force; without it, robots.txt is read
/// as RFC 9309 says.
pub async fn explain(store: &Store, policy: Option<&Policy>, url: &Url) -> Result<Explanation, StoreError> {
    let mut url = url.clone();
    url.set_fragment(None);
    let mut past = past::trace(store, policy, &url).await?;
    let outlook = obstacles::survey(store, policy, &url).await?;
    if let Some(verdict) = &mut past.verdict
        && verdict.outcome.is_some_and(|outcome| outcome.group() > OutcomeGroup::Read)
    {
        let next_try = if verdict.outcome == Some(Outcome::TooOld)
            && !Articles::new(store).has_seen(&past.end).await?
        {
            "It is requested if it is still listed once `sources set --max-age` has raised or lifted that age."
                .to_owned()
        } else if past.end == url {
            retry::next_try(store, policy, &url, &outlook).await?
        } else {
            retry::next_try(store, policy, &past.end, &obstacles::survey(store, policy, &past.end).await?)
                .await?
        };
        verdict.text = format!("{} {next_try}", verdict.text);
    }
    let obstacles::Outlook { obstacles, notes } = outlook;
    let Statement { outcome, text: verdict } = past.verdict.unwrap_or_else(|| match obstacles.first() {
        Some(first) => Statement::new(first.outcome, format!("No request is on record. {}", first.text)),
        None => Statement::new(
            None,
            "No request is on record. Either no source listed it, it is still queued, or the log no longer \
             reaches back to it.",
        ),
    });
    let now = obstacles.into_iter().map(|obstacle| obstacle.text).chain(notes).collect();
    Ok(Explanation { url, verdict, outcome, events: past.events, now })
}
