//! What the engine asks of the prices job.

use std::sync::Arc;

use async_trait::async_trait;
use mannerly_engine::{
    Blocks, Content, Extractor, Finding, Job, JobPurpose, Need, Outcome, OutcomeGroup, Result, Role, Settled,
    Source, SourceId, Step, Task, TaskKind, Turn, Visit,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use crate::extraction::WantedOffers;
use crate::pages::Prices;
use crate::pages::confirming::EarlierRead;
use crate::pages::page::{ProductPage, key};
use crate::plan::{Lanes, plan};
use crate::sitemap_progress::SitemapProgress;
use crate::sitemaps::{close_failed_sitemap, open_shop, use_sitemap};
use crate::source_terms::SourceTerms;
use crate::visits::section::section_of;
use crate::visits::standing::Standing;

/// Follows shops' sitemaps, and visits each product page again and again.
pub struct PricesJob {
    extractor: Arc<dyn Extractor>,
    plans: Lanes,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum PricesPurpose {
    /// A shop's home page, or that of a part of it. It is not requested: it stands for the sitemaps that robots.txt names.
    Shop(SourceId),
    /// A registered address that may be a sitemap or a product page.
    Direct(SourceId),
    Sitemap(SourceId),
    /// Choosing a shop's pages for this run, once its sitemaps are read.
    Plan(SourceId),
    Product(SourceId),
}

impl JobPurpose for PricesPurpose {
    fn source(&self) -> &SourceId {
        let (Self::Shop(id) | Self::Direct(id) | Self::Sitemap(id) | Self::Plan(id) | Self::Product(id)) =
            self;
        id
    }

    fn kind(&self) -> TaskKind {
        match self {
            Self::Shop(_) => TaskKind::Origin,
            Self::Direct(_) => TaskKind::SitemapOrPage,
            Self::Sitemap(_) => TaskKind::Sitemap,
            Self::Plan(_) => TaskKind::Local,
            Self::Product(_) => TaskKind::RevisitedPage,
        }
    }
}

impl PricesJob {
    /// Product pages go to `extractor`, to be read and recorded.
    pub fn new(extractor: Arc<dyn Extractor>) -> Self {
        Self { extractor, plans: Lanes::new() }
    }
}

#[async_trait]
impl Job for PricesJob {
    type Purpose = PricesPurpose;

    fn first_task(&self, source: &Source) -> Task<PricesPurpose> {
        let (url, id) = (source.url.clone(), source.id.clone());
        let is_whole_shop = url.path() == "/" && url.query().is_none();
        Task::new(url, if is_whole_shop { PricesPurpose::Shop(id) } else { PricesPurpose::Direct(id) })
    }

    async fn need(
        &self,
        turn: &Turn<'_, PricesPurpose>,
        task: &Task<PricesPurpose>,
        purpose: &PricesPurpose,
    ) -> Result<Need> {
        let (db, url) = (turn.db(), &task.url);
        Ok(match purpose {
            // A write that timed out can queue a sitemap again. The source's mark outlasts a leap of the clock.
            PricesPurpose::Sitemap(id)
                if turn.source_as_read(id).is_some_and(|source| source.planned_in == Some(turn.run()))
                    || SitemapProgress::new(db, id, turn.run()).is_done(task.listed()).await? =>
            {
                Need::Nothing(Outcome::AlreadySeen)
            }
            PricesPurpose::Product(_) | PricesPurpose::Direct(_) => match read_page(turn, url).await? {
                None if Blocks::new(db).is_blocked(url).await? => Need::Nothing(Outcome::TakenDown),
                None => Need::Request,
                Some(page) => match page.standing(turn.run(), db.now()) {
                    Standing::TakenDown => Need::Nothing(Outcome::TakenDown),
                    Standing::VisitedThisRun => Need::Nothing(Outcome::AlreadySeen),
                    Standing::Resting { .. } => Need::Nothing(Outcome::Resting),
                    Standing::Due => {
                        let terms = turn.source_as_read(purpose.source()).map(SourceTerms::of);
                        let is_as_read = terms.is_none_or(|terms| terms.were_applied_to(&page));
                        if is_as_read { Need::Revisit(page.validators_for(url)) } else { Need::Request }
                    }
                },
            },
            _ => Need::Request,
        })
    }

    async fn read(
        &self,
        turn: &mut Turn<'_, PricesPurpose>,
        task: &Task<PricesPurpose>,
        _: &PricesPurpose,
        source: &Source,
        content: Content<'_>,
    ) -> Result<Step<PricesPurpose>> {
        match content {
            Content::Rules(rules) => open_shop(turn, task, &source.id, rules).await,
            Content::Listing(heading, links) => use_sitemap(turn, task, source, heading.kind, links).await,
            Content::Nothing => plan(turn, source, &self.plans).await,
            Content::Page(document) => {
                let wanted = WantedOffers {
                    validators: document.validators.clone().read_at(turn.db().now()),
                    terms: SourceTerms::of(source),
                    earlier: earlier_read(turn, &turn.visit(task)),
                };
                Ok(Step::Done(
                    turn.extract(&*self.extractor, task, document, json!({ "offers": wanted })).await,
                ))
            }
            Content::NotModified(validators) => {
                let visit = turn.visit(task);
                let earlier = earlier_read(turn, &visit);
                Ok(Step::Done(Prices::new(turn.db()).confirm(&visit, &validators, earlier).await?.into()))
            }
            _ => Ok(Step::Done(Outcome::Unreadable.into())),
        }
    }

    async fn settle(
        &self,
        turn: &mut Turn<'_, PricesPurpose>,
        task: &Task<PricesPurpose>,
        purpose: &PricesPurpose,
        finding: &Finding,
    ) -> Result<Settled<PricesPurpose>> {
        let (outcome, mut fallback) = (finding.outcome, None);
        match purpose {
            PricesPurpose::Product(_) => settle_product(turn, task, outcome).await?,
            PricesPurpose::Direct(id) if outcome != Outcome::ListingRead => {
                fallback = settle_direct(turn, task, id, finding).await?
            }
            PricesPurpose::Sitemap(id) if outcome.group() > OutcomeGroup::Read => {
                close_failed_sitemap(turn, task, id, finding).await?
            }
            PricesPurpose::Shop(id) | PricesPurpose::Plan(id) => turn.note_trouble(id, task, finding).await?,
            PricesPurpose::Direct(id) => turn.change_source(id, |source| source.section = None).await?,
            PricesPurpose::Sitemap(_) => {}
        }
        let is_page = match purpose {
            PricesPurpose::Product(_) => true,
            // One that gives nothing is its source's trouble.
            PricesPurpose::Direct(_) => {
                outcome.group() == OutcomeGroup::Kept || outcome == Outcome::TakenDown
            }
            _ => false,
        };
        let mut settled = Settled::from(if is_page { Role::Page } else { Role::Listing });
        settled.fallback = fallback;
        Ok(settled)
    }
}

/// Leaves the page's item with the turn, for [`earlier_read`].
async fn read_page(turn: &Turn<'_, PricesPurpose>, url: &Url) -> Result<Option<ProductPage>> {
    let item = turn.db().item(&key(url)).await?;
    let page = item.as_ref().map(|item| turn.db().decode(item)).transpose()?.flatten();
    turn.swap_read(item);
    Ok(page)
}

fn earlier_read(turn: &Turn<'_, PricesPurpose>, visit: &Visit) -> Option<EarlierRead> {
    EarlierRead::of(turn.swap_read(None)?, visit)
}

async fn settle_product(
    turn: &mut Turn<'_, PricesPurpose>,
    task: &Task<PricesPurpose>,
    outcome: Outcome,
) -> Result<()> {
    if outcome.is_postponement() || outcome == Outcome::OptedOut {
        return Ok(());
    }
    let visit = turn.visit(task);
    if outcome.group() != OutcomeGroup::Kept && !matches!(outcome, Outcome::AlreadySeen | Outcome::Resting) {
        let had_prices = Prices::new(turn.db()).record_visit(&visit, outcome).await?;
        if had_prices && outcome.group() == OutcomeGroup::Skipped {
            turn.count_lapsed();
        }
    }
    if task.hops() > 0 {
        let is_left_alone = matches!(outcome, Outcome::Resting | Outcome::TakenDown);
        let outcome = if is_left_alone { Outcome::NoProductData } else { outcome };
        let listed = Visit { url: task.listed().clone(), ..visit };
        Prices::new(turn.db()).record_redirect(&listed, &task.url, outcome).await?;
    }
    Ok(())
}

/// Returns the task that opens the shop, if the address stands for a part of one.
async fn settle_direct(
    turn: &mut Turn<'_, PricesPurpose>,
    task: &Task<PricesPurpose>,
    id: &SourceId,
    finding: &Finding,
) -> Result<Option<Task<PricesPurpose>>> {
    settle_product(turn, task, finding.outcome).await?;
    let Some(source) = turn.source(id).await? else { return Ok(None) };
    let prices = Prices::new(turn.db());
    // A page that is not requested stands as its last visit left it.
    let earlier = match finding.outcome {
        Outcome::AlreadySeen | Outcome::Resting => prices.page(&task.url).await?,
        _ => None,
    };
    let outcome = earlier.as_ref().map_or(finding.outcome, |page| page.outcome);
    if outcome.group() == OutcomeGroup::Kept {
        let is_product = |source: &mut Source| {
            source.mark_active();
            source.section = None;
        };
        return turn.change_source(id, is_product).await.map(|()| None);
    }
    // Once it is known to be a section, its own page may fail without stopping the rest.
    let mut section = source.section;
    let answered_at = earlier.as_ref().and_then(|page| page.redirects_to.as_ref()).unwrap_or(&task.url);
    if outcome == Outcome::NoProductData
        && let Some(found) = section_of(&source.url, answered_at)
        && !prices.page(&source.url).await?.is_some_and(|page| page.has_prices())
        && !prices.page(answered_at).await?.is_some_and(|page| page.has_prices())
    {
        turn.change_source(id, |source| source.section = Some(found.clone())).await?;
        section = Some(found);
    }
    if section.is_some() {
        return Ok(Some(Task::new(source.url, PricesPurpose::Shop(source.id))));
    }
    let finding = if earlier.is_some() { outcome.into() } else { finding.clone() };
    turn.note_trouble(id, task, &finding).await.map(|()| None)
}
