//! What the engine asks of the news job.

use std::sync::Arc;

use async_trait::async_trait;
use mannerly_engine::{
    Content, Extractor, FeedReading, Finding, Job, JobPurpose, Need, Outcome, OutcomeGroup, Result, Role,
    Settled, Source, SourceId, Step, Task, TaskKind, Turn,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::articles::Articles;
use crate::articles::id::ArticleId;
use crate::extraction::WantedArticle;
use crate::listings::revisions::{RevisionId, Revisions};
use crate::listings::stage::Stage;
use crate::listings::{settle_listing, use_listing};

/// Follows publications' feeds, and keeps each article once.
pub struct NewsJob {
    extractor: Arc<dyn Extractor>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum NewsPurpose {
    /// A publication's feed or home page.
    #[serde(rename = "news")]
    Listing(SourceId, Stage),
    Article(SourceId),
    /// An article at an address that its feed's entry did not have before.
    Moved(SourceId, RevisionId),
    /// A kept article whose feed's entry has changed.
    Refetch(SourceId, RevisionId),
}

impl JobPurpose for NewsPurpose {
    fn source(&self) -> &SourceId {
        let (Self::Listing(id, _) | Self::Article(id) | Self::Moved(id, _) | Self::Refetch(id, _)) = self;
        id
    }

    fn kind(&self) -> TaskKind {
        match self {
            Self::Listing(..) => TaskKind::Feed,
            Self::Article(_) | Self::Moved(..) => TaskKind::Page,
            Self::Refetch(..) => TaskKind::RefetchedPage,
        }
    }
}

impl NewsJob {
    /// Articles go to `extractor`, to be read and kept.
    pub fn new(extractor: Arc<dyn Extractor>) -> Self {
        Self { extractor }
    }
}

#[async_trait]
impl Job for NewsJob {
    type Purpose = NewsPurpose;

    fn first_task(&self, source: &Source) -> Task<NewsPurpose> {
        let url = source.feed.as_ref().unwrap_or(&source.url);
        Task::new(url.clone(), NewsPurpose::Listing(source.id.clone(), Stage::First))
    }

    async fn need(
        &self,
        turn: &Turn<'_, NewsPurpose>,
        task: &Task<NewsPurpose>,
        purpose: &NewsPurpose,
    ) -> Result<Need> {
        let (articles, id) = (Articles::new(turn.db()), ArticleId::of(&task.url));
        let known = match purpose {
            NewsPurpose::Listing(..) => None,
            NewsPurpose::Article(_) | NewsPurpose::Moved(..) => {
                articles.known_outcome(&task.url, turn.run(), task.hops()).await?
            }
            // What another page says is no correction of this one.
            NewsPurpose::Refetch(..) if id != ArticleId::of(task.listed()) => Some(Outcome::Redirected),
            NewsPurpose::Refetch(..) => articles.begin_refetch(&id, turn.run(), turn.policy()).await?,
        };
        Ok(known.map_or(Need::Request, Need::Nothing))
    }

    async fn read(
        &self,
        turn: &mut Turn<'_, NewsPurpose>,
        task: &Task<NewsPurpose>,
        purpose: &NewsPurpose,
        source: &Source,
        content: Content<'_>,
    ) -> Result<Step<NewsPurpose>> {
        match (purpose, content) {
            (NewsPurpose::Listing(_, stage), Content::Listing(heading, links)) => {
                use_listing(turn, task, stage, source, heading, links).await
            }
            (
                NewsPurpose::Article(_) | NewsPurpose::Moved(..) | NewsPurpose::Refetch(..),
                Content::Page(document),
            ) => {
                // A listing's own date has been judged already, and a correction may be of any age.
                let is_unjudged = task.published.is_none() && matches!(purpose, NewsPurpose::Article(_));
                let wanted = WantedArticle {
                    published: task.published,
                    publication: source.name.clone(),
                    listed: Some(task.listed().clone()),
                    text_chars: turn.policy().keep.text_chars,
                    keep: turn.policy().keep.unshown,
                    source: Some(source.id.clone()),
                    max_age: source.max_age().filter(|_| is_unjudged),
                    is_refetch: matches!(purpose, NewsPurpose::Refetch(..)),
                    credit: source.credit.clone(),
                    text_selector: source.text_selector.clone(),
                    leave_out_selector: source.leave_out_selector.clone(),
                };
                let finding =
                    turn.extract(&*self.extractor, task, document, json!({ "article": wanted })).await;
                if let (Outcome::Kept, Some(miss), None) = (finding.outcome, &finding.detail, &source.trouble)
                {
                    note_selector_miss(turn, task, &source.id, miss).await?;
                }
                Ok(Step::Done(finding))
            }
            _ => Ok(Step::Done(Outcome::Unreadable.into())),
        }
    }

    async fn take_notes(
        &self,
        turn: &Turn<'_, NewsPurpose>,
        source: &Source,
        feed: &FeedReading<'_>,
    ) -> Result<String> {
        Ok(Revisions::new(turn.db()).note(turn.policy(), source, feed).await?)
    }

    async fn settle(
        &self,
        turn: &mut Turn<'_, NewsPurpose>,
        task: &Task<NewsPurpose>,
        purpose: &NewsPurpose,
        finding: &Finding,
    ) -> Result<Settled<NewsPurpose>> {
        let (outcome, mut settled) = (finding.outcome, Settled::from(Role::Listing));
        match purpose {
            NewsPurpose::Listing(id, stage) if outcome.group() > OutcomeGroup::Read => {
                settled.fallback = settle_listing(turn, task, id, stage, finding).await?;
            }
            NewsPurpose::Listing(..) => {}
            NewsPurpose::Refetch(_, revision) => {
                Revisions::new(turn.db()).settle_refetch(revision, task.listed(), finding).await?;
                // The site gave this article before, so a failure now is not counted against it.
                settled.role = if outcome == Outcome::Corrected { Role::Page } else { Role::Listing };
            }
            NewsPurpose::Article(_) | NewsPurpose::Moved(..) => {
                settle_article(turn, task, outcome).await?;
                if let NewsPurpose::Moved(_, revision) = purpose {
                    Revisions::new(turn.db()).settle_move(revision, turn.policy(), finding).await?;
                }
                let is_lost = outcome.group() != OutcomeGroup::Kept && outcome != Outcome::AlreadySeen;
                let is_final = is_lost && Articles::new(turn.db()).has_seen(task.listed()).await?;
                settled.role = if is_final { Role::FinalPage } else { Role::Page };
            }
        }
        Ok(settled)
    }
}

/// It stands as the source's trouble until its listing is next read.
async fn note_selector_miss(
    turn: &mut Turn<'_, NewsPurpose>,
    task: &Task<NewsPurpose>,
    id: &SourceId,
    miss: &str,
) -> Result<()> {
    let note = |source: &mut Source| {
        source.note_trouble(&task.url, Outcome::Kept, miss);
        source.set_trouble_partial(true);
    };
    turn.change_source(id, note).await
}

async fn settle_article(
    turn: &mut Turn<'_, NewsPurpose>,
    task: &Task<NewsPurpose>,
    outcome: Outcome,
) -> Result<()> {
    // An address that we did not ask for is not seen: the rule against it may be lifted.
    let never_asked = matches!(
        outcome,
        Outcome::Disallowed
            | Outcome::ContentSignal
            | Outcome::TdmReserved
            | Outcome::OptedOut
            | Outcome::NotPublic
    );
    if outcome.is_open() || (never_asked && task.hops() == 0) {
        return Ok(());
    }
    if outcome.is_stand_in() {
        Articles::new(turn.db()).note_stand_in(&task.url, turn.run(), outcome).await?;
        return Ok(Articles::new(turn.db()).note_stand_in(task.listed(), turn.run(), outcome).await?);
    }
    // The last address of such a redirect chain may be perfectly good when it is listed itself.
    if never_asked || outcome == Outcome::TooManyRedirects {
        return Ok(Articles::new(turn.db()).decline(task.listed(), outcome).await?);
    }
    if !matches!(outcome, Outcome::Kept | Outcome::AlreadySeen) {
        Articles::new(turn.db()).decline(&task.url, outcome).await?;
    }
    Ok(Articles::new(turn.db()).note_redirect(task.listed(), &task.url).await?)
}
