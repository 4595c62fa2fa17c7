//! What Content-Usage, tdmrep.json and an article's own limits say of an address, from the store alone.

use jiff::Timestamp;
use mannerly_rules::Policy;
use url::Url;

use crate::items::StoreError;
use crate::job::at_origin;
use crate::outcome::Outcome;
use crate::store::Store;
use crate::store::articles::Fate;
use crate::store::robots::RobotsAnswer;
use crate::store::tdm::{TdmAnswer, tdm_file_of};

/// One thing that a publisher has said of an address.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SignalNote {
    /// Set if it keeps the address from being requested or served today.
    pub obstacle: Option<Outcome>,
    /// Whole sentences. They may quote a site.
    pub text: String,
}

impl SignalNote {
    fn new(obstacle: impl Into<Option<Outcome>>, text: String) -> Self {
        Self { obstacle: obstacle.into(), text }
    }
}

/// What the signals that `policy` obeys say of `url`, and the limits that its article was kept under.
/// It makes no request.
pub async fn signals_for(
    store: &Store,
    policy: Option<&Policy>,
    url: &Url,
) -> Result<Vec<SignalNote>, StoreError> {
    let mut notes = Vec::new();
    if let Some(policy) = policy {
        notes.extend(content_usage(store, policy, url).await?);
        notes.extend(tdm_file(store, policy, url).await?);
    }
    notes.extend(article_limits(store, url).await?);
    Ok(notes)
}

async fn content_usage(store: &Store, policy: &Policy, url: &Url) -> Result<Option<SignalNote>, StoreError> {
    if !policy.signals.content_usage {
        return Ok(None);
    }
    let copy = store.robots_copy(&at_origin(url, "/robots.txt"), &policy.bot.name).await?;
    let Some(RobotsAnswer::Rules(rules)) = copy.map(|copy| copy.answer) else { return Ok(None) };
    let note =
        |line| SignalNote::new(Outcome::ContentSignal, format!("robots.txt keeps it from AI use: {line}."));
    Ok(rules.refuses_ai_use(url).map(note))
}

async fn tdm_file(store: &Store, policy: &Policy, url: &Url) -> Result<Option<SignalNote>, StoreError> {
    if !policy.signals.tdm_file {
        return Ok(None);
    }
    let address = tdm_file_of(url);
    let Some(copy) = store.tdm_copy(&address).await? else {
        return Ok(Some(SignalNote::new(
            None,
            format!("There is no copy of {address}; it is read before any page."),
        )));
    };
    let (at, obstacle) = (copy.at, copy.objection(url, policy).map(|finding| finding.outcome));
    let text = match (&copy.answer, copy.file.reservation(url)) {
        (TdmAnswer::Read, Some(rule)) => format!("tdmrep.json, as read at {at:.0}, reserves it: {rule}."),
        (TdmAnswer::Read, None) => format!("No tdmrep.json reserved it at {at:.0}."),
        (TdmAnswer::Pending, _) => {
            return Ok(Some(SignalNote::new(
                None,
                "tdmrep.json is being fetched from another site.".to_owned(),
            )));
        }
        (TdmAnswer::Failed(cause), rule) => {
            let then = match rule {
                Some(rule) => format!("When last read, it reserved the address: {rule}."),
                None if obstacle.is_some() => "The host's pages wait for the next run.".to_owned(),
                None => "The crawl goes on without it.".to_owned(),
            };
            format!("tdmrep.json could not be read at {at:.0}: {cause}. {then}")
        }
    };
    Ok(Some(SignalNote::new(obstacle, text)))
}

async fn article_limits(store: &Store, url: &Url) -> Result<Vec<SignalNote>, StoreError> {
    let id = store.article_id(url).await?;
    Ok(match store.fate(&id, None).await? {
        Some(Fate::Kept(record)) => {
            let length = |chars| format!("By its max-snippet, a summary has at most {chars} characters.");
            let end =
                |at: Timestamp| format!("By its unavailable_after, it is removed at {at:.0}, shown or not.");
            let texts = [record.article.max_snippet.map(length), record.article.unavailable_after.map(end)];
            texts.into_iter().flatten().map(|text| SignalNote::new(None, text)).collect()
        }
        Some(Fate::Declined { outcome: outcome @ Outcome::Unavailable, at }) => {
            let text = format!(
                "Its unavailable_after date had come by {at:.0}, so it is no longer served or fetched."
            );
            vec![SignalNote::new(outcome, text)]
        }
        _ => Vec::new(),
    })
}
