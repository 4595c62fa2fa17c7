//! A backup holds the operator's verdicts. The other pairs are found again when the pages are compared.

use mannerly_store::{Database, Item, Result};

use super::{Entry, Pair, Verdict};
use crate::matches::Matches;

fn is_decided(pair: &Pair) -> bool {
    matches!(pair.verdict, Some(Verdict::Accepted | Verdict::Refused))
}

pub(crate) async fn save_verdict(db: &Database, item: &Item) -> Result<Option<String>> {
    Ok(db.decode(item)?.and_then(Entry::into_pair).filter(is_decided).map(|_| item.body.clone()))
}

/// The store's own verdict stands.
pub(crate) async fn restore_verdict(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode(item)?.and_then(Entry::into_pair) else { return Ok(false) };
    let (matches, ids) = (Matches::new(db), saved.ids());
    let decide = |own: Option<Pair>| match own {
        Some(own) => (!is_decided(&own)).then_some(Pair { verdict: saved.verdict, ..own }),
        None => Some(saved.clone()),
    };
    Ok(!matches.has_lost_a_page(&ids).await? && matches.change_pair(&ids, decide).await?)
}
