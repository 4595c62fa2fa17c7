//! Choosing which of a listing's articles to request in this run.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::future::try_join_all;
use mannerly_engine::{Failures, Finding, Heading, Link, Links, Outcome, Result, Source, Turn};
use mannerly_rules::Site;
use mannerly_store::Fingerprint;
use url::Url;

use super::memory::Memory;
use super::revisions::{RevisionId, RevisionNeed, Revisions};
use crate::articles::Articles;
use crate::articles::age::{is_too_old, last_moment, too_old};
use crate::articles::id::ArticleId;
use crate::job::NewsPurpose;

const SEEN_CHECKS_AT_ONCE: usize = 16;

pub(super) async fn enqueue_articles(
    turn: &mut Turn<'_, NewsPurpose>,
    source: &Source,
    (feed, heading): (&Url, &Heading),
    links: &Links,
) -> Result<()> {
    let (articles, revisions, policy) = (Articles::new(turn.db()), Revisions::new(turn.db()), turn.policy());
    let mut revised = HashMap::new();
    for page in Memory::open_pages(&heading.notes) {
        let id = RevisionId::of(feed, &page);
        if let Some(revision) = revisions.get(&id).await? {
            revised.insert(page, (id, revision.need));
        }
    }
    let (mut pages, mut listed) = (HashSet::new(), Vec::new());
    for link in links.iter().filter(|link| pages.insert(Fingerprint::of_page(&link.0))) {
        match (turn.objection(&link.0, &source.scope).await?, revised.get(&ArticleId::of(&link.0))) {
            (None, revision) => listed.push((link, revision)),
            (Some(finding), revision) => pass_over(turn, &link, revision, finding).await?,
        }
    }
    let mut failures = HashMap::new();
    for site in listed.iter().map(|(link, _)| Site::of(&link.0)).collect::<BTreeSet<_>>() {
        failures.extend(Failures::new(turn.db()).of(&site).await?);
    }
    listed.sort_by_cached_key(|(Link(url, published), revision)| {
        let newest_first = Reverse(published.map(|published| published.timestamp()));
        (failures.get(&Fingerprint::of_page(url)).copied(), revision.is_none(), newest_first)
    });

    let (mut unseen, mut room) = (Vec::new(), policy.fetch.max_pages);
    for some in listed.chunks(SEEN_CHECKS_AT_ONCE) {
        let seen = try_join_all(some.iter().map(|(link, _)| articles.has_seen(&link.0))).await?;
        for ((link, revision), is_seen) in some.iter().zip(seen) {
            // A correction of an article that is kept may be of any age.
            let date = link.1.map(last_moment).filter(|_| revision.is_none());
            let is_wanted_again =
                matches!(revision, Some((_, RevisionNeed::Refetch(_)))) && policy.fetch.corrections;
            let finding = match date.filter(|date| is_too_old(*date, source.max_age(), turn.db().now())) {
                _ if is_seen && !is_wanted_again => Outcome::AlreadySeen.into(),
                Some(date) => {
                    turn.note_too_old(date);
                    too_old(source)
                }
                None if room == 0 => Outcome::OverMaxPages.into(),
                None => {
                    room -= 1;
                    match revision {
                        Some((id, need)) => enqueue_revised(turn, source, link, id, need).await?,
                        None => unseen.push(link.clone()),
                    }
                    continue;
                }
            };
            pass_over(turn, link, *revision, finding).await?;
        }
    }
    turn.enqueue_pages(NewsPurpose::Article(source.id.clone()), unseen).await
}

async fn enqueue_revised(
    turn: &mut Turn<'_, NewsPurpose>,
    source: &Source,
    link: &Link,
    id: &RevisionId,
    need: &RevisionNeed,
) -> Result<()> {
    let (source, id) = (source.id.clone(), id.clone());
    let (purpose, link) = match need {
        RevisionNeed::NewArticle { .. } => (NewsPurpose::Moved(source, id), link.clone()),
        RevisionNeed::Refetch(url) => (NewsPurpose::Refetch(source, id), Link(url.clone(), link.1)),
    };
    turn.enqueue_pages(purpose, vec![link]).await
}

/// Counts a link that is not requested. If it is an entry's new address, that may have its article already.
async fn pass_over(
    turn: &mut Turn<'_, NewsPurpose>,
    link: &Link,
    revision: Option<&(RevisionId, RevisionNeed)>,
    finding: Finding,
) -> Result<()> {
    if let Some((id, RevisionNeed::NewArticle { .. })) = revision {
        Revisions::new(turn.db()).settle_move(id, turn.policy(), &finding).await?;
    }
    turn.count(&link.0, &finding);
    Ok(())
}
