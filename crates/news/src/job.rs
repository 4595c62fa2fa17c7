//! What the engine asks of the news job.

use std::sync::Arc;

use async_trait::async_trait;
use mannerly_engine::{
    Content, Extractor, Finding, Job, JobPurpose, Need, Outcome, OutcomeGroup, Result, Role, Settled, Source,
    SourceId, Step, Task, TaskKind, Turn,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::articles::Articles;
use crate::extraction::WantedArticle;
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
}

impl JobPurpose for NewsPurpose {
    fn source(&self) -> &SourceId {
        let (Self::Listing(id, _) | Self::Article(id)) = self;
        id
    }

    fn kind(&self) -> TaskKind {
        match self {
            Self::Listing(..) => TaskKind::Feed,
            Self::Article(_) => TaskKind::Page,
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
        let NewsPurpose::Article(_) = purpose else { return Ok(Need::Request) };
        let known = Articles::new(turn.db()).known_outcome(&task.url, turn.run(), task.hops()).await?;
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
            (NewsPurpose::Article(_), Content::Page(document)) => {
                let wanted = WantedArticle {
                    published: task.published,
                    publication: source.name.clone(),
                    listed: Some(task.listed().clone()),
                    text_chars: turn.policy().keep.text_chars,
                    keep: turn.policy().keep.unshown,
                };
                Ok(Step::Done(
                    turn.extract(&*self.extractor, task, document, json!({ "article": wanted })).await,
                ))
            }
            _ => Ok(Step::Done(Outcome::Unreadable.into())),
        }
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
            NewsPurpose::Article(_) => {
                settle_article(turn, task, outcome).await?;
                let is_lost = outcome.group() != OutcomeGroup::Kept && outcome != Outcome::AlreadySeen;
                let is_final = is_lost && Articles::new(turn.db()).has_seen(task.listed()).await?;
                settled.role = if is_final { Role::FinalPage } else { Role::Page };
            }
        }
        Ok(settled)
    }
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
