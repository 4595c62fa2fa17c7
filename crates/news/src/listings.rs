//! From a publication's address to its new articles: by its feed, or else by its home page.

mod comparison;
mod memory;
mod queueing;
pub(crate) mod revisions;
pub(crate) mod stage;

use mannerly_engine::{
    Finding, Heading, Links, Outcome, Result, Source, SourceId, SourceState, Step, Task, Turn, at_origin,
};
use mannerly_extract::ListingKind;
use url::Url;

use self::queueing::enqueue_articles;
use self::stage::{FeedMiss, Stage};
use crate::job::NewsPurpose;

/// A page often names its feed in two formats. Further ones are usually narrower.
const NAMED_FEEDS_TRIED: usize = 2;

pub(crate) async fn use_listing(
    turn: &mut Turn<'_, NewsPurpose>,
    task: &Task<NewsPurpose>,
    stage: &Stage,
    source: &Source,
    heading: &Heading,
    links: &Links,
) -> Result<Step<NewsPurpose>> {
    let unreadable = |why| Ok(Step::Done(Finding::new(Outcome::Unreadable, why)));
    // A home page's links are all dated, if only by words such as "yesterday".
    let is_dated = heading.kind == ListingKind::HomePage || links.iter().any(|link| link.1.is_some());
    let lists_nothing = links.is_empty() || (source.standing != SourceState::Active && !is_dated);
    let mut feed = source.feed.clone();
    match (heading.kind, stage) {
        (ListingKind::SitemapIndex, _) => return unreadable("a sitemap index; register a feed instead"),
        (ListingKind::HomePage, Stage::Named { .. }) => {
            return unreadable("named as a feed, but a web page");
        }
        (ListingKind::HomePage, _) => {
            let named = named_feed(task, stage, source, heading);
            if *stage == Stage::First && named.is_none() && lists_nothing && looks_like_feed(task.listed()) {
                return unreadable("a web page in place of the feed");
            }
            if *stage == Stage::First && *task.listed() == source.url {
                turn.change_source(&source.id, |source| source.home = Some(task.url.clone())).await?;
            }
            if let Some(next) = named {
                return Ok(Step::Then(next));
            }
            // A feed that the page named can be found again. One that moved here cannot.
            feed.take_if(|_| source.home.is_some());
        }
        _ if lists_nothing => {
            if let Some(next) = fallback(task, stage, source, heading.home.as_ref(), FeedMiss::Empty) {
                return Ok(Step::Then(next));
            }
        }
        (_, Stage::First) => feed = Some(task.lasting().clone()).filter(|lasting| *lasting != source.url),
        // A feed found while the registered one was failing is no replacement for it.
        (_, Stage::Named { home, .. }) if source.home.as_ref() == Some(home) => {
            feed = Some(task.lasting().clone())
        }
        _ => {}
    }
    if lists_nothing {
        return Ok(Step::Done(Outcome::NoDatedArticles.into()));
    }
    // Only a registered feed that broke stays on record as trouble: the operator cannot mend one that a home
    // page named.
    let stands_in = stage.miss() == Some(FeedMiss::Broken) && source.home.is_none();
    let learn = |source: &mut Source| {
        if stands_in {
            source.standing = SourceState::Active;
            source.set_trouble_partial(true);
        } else {
            source.mark_active();
        }
        source.feed.clone_from(&feed);
        source.name = heading.name.clone().or(source.name.take());
    };
    turn.change_source(&source.id, learn).await?;
    enqueue_articles(turn, source, (&task.url, heading), links).await?;
    Ok(Step::Done(Outcome::ListingRead.into()))
}

/// After a listing that gave no articles. Returns its fallback, if it has one.
pub(crate) async fn settle_listing(
    turn: &mut Turn<'_, NewsPurpose>,
    task: &Task<NewsPurpose>,
    id: &SourceId,
    stage: &Stage,
    finding: &Finding,
) -> Result<Option<Task<NewsPurpose>>> {
    use Outcome::*;
    let Some(source) = turn.source(id).await? else { return Ok(None) };
    let is_named = matches!(stage, Stage::Named { .. });
    let miss = match finding.outcome {
        NotFound | File | Unreadable | TooManyRedirects | BadRedirect => Some(FeedMiss::Broken),
        OptedOut | NotPublic | BadAddress if is_named => Some(FeedMiss::Missing),
        Disallowed | LoginRequired | PaymentRequired | Forbidden | Challenge if is_named => {
            Some(FeedMiss::Broken)
        }
        _ => None,
    };
    let next = miss.and_then(|miss| fallback(task, stage, &source, None, miss));
    let lists_nothing = finding.outcome == NoDatedArticles
        || (finding.outcome == NotFound && next.is_none() && stage.miss() == Some(FeedMiss::Empty));
    // The first feed that broke is the source's trouble, whatever becomes of those that stand in for it.
    if stage.miss() == Some(FeedMiss::Broken) {
        if next.is_none() && finding.outcome != SourceStopped {
            turn.change_source(id, |source| source.set_trouble_partial(false)).await?;
        }
    } else if lists_nothing && source.standing != SourceState::Active {
        turn.change_source(id, |source| source.reject(NoDatedArticles)).await?;
    } else if lists_nothing {
        let listing = source.feed.as_ref().unwrap_or(&source.url);
        turn.change_source(id, |source| source.note_trouble(listing, NoDatedArticles, NoDatedArticles))
            .await?;
    } else if next.is_none() {
        turn.note_trouble(id, task, finding).await?;
    } else if miss == Some(FeedMiss::Broken) {
        // Until its fallback has been tried, the source does not count as down unless it was already.
        let note = |source: &mut Source| {
            let was_down = source.is_down();
            source.note_trouble(&task.url, finding.outcome, finding);
            source.set_trouble_partial(!was_down);
        };
        turn.change_source(id, note).await?;
    }
    Ok(next)
}

/// The feed to try next among those that a home page names.
fn named_feed(
    task: &Task<NewsPurpose>,
    stage: &Stage,
    source: &Source,
    heading: &Heading,
) -> Option<Task<NewsPurpose>> {
    let position = match stage {
        Stage::BackHome { next, .. } => (*next)?,
        // A page that still names the feed we tried has no better one.
        Stage::Home { tried, .. } if heading.feeds.contains(tried) => return None,
        _ if heading.feeds.contains(task.listed()) => return None,
        _ => 0,
    };
    let stage = Stage::Named { home: task.url.clone(), position, miss: stage.miss() };
    Some(Task::new(heading.feeds.get(position)?.clone(), NewsPurpose::Listing(source.id.clone(), stage)))
}

/// Where to look when the feed that `task` asked for gave nothing.
fn fallback(
    task: &Task<NewsPurpose>,
    stage: &Stage,
    source: &Source,
    declared_home: Option<&Url>,
    miss: FeedMiss,
) -> Option<Task<NewsPurpose>> {
    let (home, stage) = match stage {
        Stage::First => {
            let home = source.home.as_ref().or(declared_home.filter(|home| **home != task.url));
            let home = home.cloned().unwrap_or_else(|| at_origin(task.listed(), "/"));
            if home == *task.listed() {
                return None;
            }
            (home, Stage::Home { tried: task.listed().clone(), miss })
        }
        Stage::Named { home, position, miss: earlier } => {
            let next = Some(position + 1).filter(|next| miss != FeedMiss::Empty && *next < NAMED_FEEDS_TRIED);
            (home.clone(), Stage::BackHome { next, miss: earlier.map_or(miss, |earlier| earlier.max(miss)) })
        }
        Stage::Home { .. } | Stage::BackHome { .. } => return None,
    };
    Some(Task::new(home, NewsPurpose::Listing(source.id.clone(), stage)))
}

fn looks_like_feed(url: &Url) -> bool {
    let address = url[url::Position::BeforePath..].to_ascii_lowercase();
    let mut words = address.split(|letter: char| !letter.is_ascii_alphabetic());
    words.any(|word| ["feed", "feeds", "rss", "atom", "xml", "rdf"].contains(&word))
}
