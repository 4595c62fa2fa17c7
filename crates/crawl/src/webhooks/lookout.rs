//! Noticing what nothing else lists: new editions, requests that wait, and warnings that come and go. It compares
//! the store with what was noticed before, so no writer has to remember to announce anything.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use mannerly_engine::{Claims, Runs};
use mannerly_news::Editions;
use mannerly_rules::Policy;
use mannerly_store::{Database, Fingerprint, Result};
use serde_json::json;

use super::list::List;
use super::notices::{News, Notices, Topic};
use crate::forwarding::Store;
use crate::status::{Status, Warning};

/// Warnings take every site's record to read. They are also looked at when a run starts, ends or is paused.
const BETWEEN_LOOKS_AT_WARNINGS: Duration = Duration::from_mins(5);

/// Looks at what some endpoint wants.
pub(super) async fn look(store: &Store, policy: &Policy) -> Result<()> {
    let followed: Vec<List> = policy.webhooks.endpoints.iter().flat_map(List::followed_by).collect();
    if Runs::new(store).relocation().await?.is_some() {
        return Ok(());
    }
    let editions = if followed.contains(&List::Editions) { look_at_editions(store).await } else { Ok(()) };
    let requests = if followed.contains(&List::Reviews) { look_at_requests(store).await } else { Ok(()) };
    let warnings =
        if followed.contains(&List::Warnings) { look_at_warnings(store, policy).await } else { Ok(()) };
    editions.and(requests).and(warnings)
}

pub(super) async fn look_at_editions(db: &Database) -> Result<()> {
    loop {
        let mut log = Notices::new(db, Topic::Editions).writer().await?;
        let (mut new, mut before, mut limit) = (Vec::new(), None, 1);
        loop {
            let mut page = Editions::new(db).list(before, limit).await?;
            page.retain(|edition| edition.number > log.head.edition);
            let is_last = page.len() < limit;
            (before, limit) = (page.last().map(|edition| edition.number), 50);
            new.extend(page);
            if is_last {
                break;
            }
        }
        for edition in new.into_iter().rev() {
            log.add(String::new(), edition.published_at, News::Edition(edition.number)).await?;
        }
        // A new endpoint starts at the end of the list, so that must be the true one.
        if log.close().await? {
            return Ok(());
        }
    }
}

async fn look_at_requests(db: &Database) -> Result<()> {
    let mut log = Notices::new(db, Topic::Reviews).writer().await?;
    let mut noticed = log.open().await?;
    // One with no reason to wait is still being carried out.
    for claim in Claims::new(db).waiting().await?.into_iter().filter(|claim| !claim.reasons.is_empty()) {
        let subject = Fingerprint::of(claim.id.as_str()).to_string();
        if noticed.remove(&subject).is_none() {
            log.add(subject, claim.received_at, News::Request(claim.id)).await?;
        }
    }
    for (subject, notice) in noticed {
        // The index of those that wait may lag, so the claim itself decides.
        let News::Request(id) = &notice.news else { continue };
        if Claims::new(db).get(id).await?.is_none_or(|claim| claim.settled_at.is_some()) {
            log.forget(&subject).await?;
        }
    }
    log.close().await.map(drop)
}

async fn look_at_warnings(store: &Store, policy: &Policy) -> Result<()> {
    let (mut log, now) = (Notices::new(store, Topic::Warnings).writer().await?, store.now());
    let control = Runs::new(store).control().await?;
    let is_going = control.run.as_ref().is_some_and(|run| run.finished_at.is_none());
    let occasion = format!("{:?} {is_going} {}", control.run.as_ref().map(|run| run.number), control.paused);
    let is_recent = |at: Timestamp| at <= now && now < at + BETWEEN_LOOKS_AT_WARNINGS;
    if log.head.looked.as_ref().is_some_and(|(at, then)| is_recent(*at) && *then == occasion) {
        return log.close().await.map(drop);
    }

    let (noticed, mut present) = (log.open().await?, BTreeMap::new());
    for warning in Status::read(store, Some(policy)).await?.warnings {
        present.entry(subject(&warning)).or_insert(warning);
    }
    // A site is not cleared halfway through a run, unless runs never finish.
    let is_midway = is_going && control.previous_run.is_none_or(|run| run.finished_at.is_some());
    for (subject, notice) in noticed {
        if present.remove(&subject).is_none()
            && let News::WarningStarted(warning) = notice.news
            && (warning["site"].is_null() || !is_midway)
        {
            log.add(subject, now, News::WarningEnded(warning)).await?;
        }
    }
    for (subject, warning) in present {
        let mut data = json!(warning);
        data["next_try_at"] = json!(warning.next_try_at.map(|at| format!("{at:.0}")));
        (data["id"], data["started_at"]) = (json!(subject), json!(format!("{now:.0}")));
        log.add(subject, now, News::WarningStarted(data)).await?;
    }
    log.head.looked = Some((now, occasion));
    log.close().await.map(drop)
}

/// A warning's words and its example change from run to run, while it stays the same warning.
fn subject(warning: &Warning) -> String {
    Fingerprint::of(&json!([warning.concern, warning.site, warning.webhook]).to_string()).short()
}
