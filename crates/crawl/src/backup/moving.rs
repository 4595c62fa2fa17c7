//! Moving a bot. Both places are stopped while it is copied, and the old one is closed for good before the new one
//! opens, so no crash leaves two at work. Any step can be repeated.

use std::time::Duration;

use mannerly_engine::{Control, RelocationPhase, Runs, SiteState, Sources, VisitedSites};
use mannerly_news::{Articles, SummarizerLeases};
use mannerly_prices::Watches;
use mannerly_rules::Preset;
use mannerly_store::{Database, StoreError};
use tokio::time::{sleep, timeout};

use super::Progress;
use super::merging::pass_on_requests;
use super::mirror::{Comparison, mirror};

/// By then every worker has read that it must stop.
const NOTICE: Duration = Duration::from_millis(1500);
const BETWEEN_LOOKS: Duration = Duration::from_millis(250);

/// No call to a function lasts longer.
const LAST_WORKER: Duration = Duration::from_mins(15);

/// A copy is made again while something still writes, as a scheduler does for a minute.
const ROUNDS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_secs(2);

/// Reading both places back takes less than this.
const HORIZON: Duration = Duration::from_hours(1);

/// One end of a move.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub db: &'a Database,
    /// Such as "the stack prod".
    pub name: &'a str,
}

/// Why a bot was not moved.
#[derive(Debug, thiserror::Error)]
pub enum MoveError {
    #[error("there is no bot to move in {0}")]
    NoBot(String),
    #[error(
        "{0} holds another bot; move to a new folder or stack, or merge the two with `backup` and `restore`"
    )]
    Occupied(String),
    #[error("{place} is set up for a {there} bot, and this is a {here} bot")]
    OtherPreset { place: String, there: Preset, here: Preset },
    #[error("{0}")]
    Elsewhere(mannerly_engine::Relocation),
    #[error("no move from here is under way")]
    NotMoving,
    #[error("this move was called off, or another took its place")]
    Overtaken,
    #[error("a worker in {0} is still at work after 15 minutes")]
    Busy(String),
    #[error("the two places still differ in their {0}, so something is writing to one of them")]
    Differs(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// A move that both places allow.
pub struct Move<'a> {
    from: Place<'a>,
    to: Place<'a>,
    id: u64,
}

impl<'a> Move<'a> {
    /// Changes nothing. `None` if the bot is at work in `to` already, having come from `from`.
    pub async fn plan(from: Place<'a>, to: Place<'a>) -> Result<Option<Self>, MoveError> {
        let (here, there) = (Runs::new(from.db).control().await?, Runs::new(to.db).control().await?);
        let is_same_bot = here.bot.is_some() && here.bot == there.bot;
        let awaited =
            there.relocation.as_ref().filter(|it| it.phase == RelocationPhase::Arriving).map(|it| it.id);
        let id = match &here.relocation {
            Some(own) if own.phase != RelocationPhase::Arriving && awaited == Some(own.id) => {
                return Ok(Some(Self { from, to, id: own.id }));
            }
            Some(own) if own.phase == RelocationPhase::Left && is_same_bot && there.relocation.is_none() => {
                return Ok(None);
            }
            Some(own) if own.phase != RelocationPhase::Leaving => {
                return Err(MoveError::Elsewhere(own.clone()));
            }
            // A new one also for a move that changes its mind, so that only one new place can ever open.
            _ => from.db.random(),
        };
        if is_vacant(from.db, &here).await? {
            return Err(MoveError::NoBot(from.name.to_owned()));
        }
        if !(is_same_bot && there.relocation.is_some() || is_vacant(to.db, &there).await?) {
            return Err(MoveError::Occupied(to.name.to_owned()));
        }
        match (here.preset, there.preset) {
            (Some(here), Some(there)) if here != there => {
                Err(MoveError::OtherPreset { place: to.name.to_owned(), there, here })
            }
            _ => Ok(Some(Self { from, to, id })),
        }
    }

    /// Stops both places, and waits for the requests that are under way.
    pub async fn stop(&self) -> Result<(), MoveError> {
        let (from, to) = (self.from, self.to);
        let leave = |control: &mut Control| {
            if control.relocation.as_ref().is_none_or(|own| own.phase == RelocationPhase::Leaving) {
                control.bot = control.bot.or(Some(self.id));
                control.relocate(self.id, to.name, RelocationPhase::Leaving);
            }
        };
        let bot = self.ours(Runs::new(from.db).change_control(leave).await?)?.bot;
        from.db.tidy().await?;
        let arrive = |control: &mut Control| {
            if control.bot.is_none() || control.bot == bot && control.relocation.is_some() {
                control.bot = bot;
                control.relocate(self.id, from.name, RelocationPhase::Arriving);
            }
        };
        self.ours(Runs::new(to.db).change_control(arrive).await?)?;
        timeout(LAST_WORKER, until_idle(from.db))
            .await
            .map_err(|_| MoveError::Busy(from.name.to_owned()))??;
        Ok(())
    }

    /// Copies until both places read back alike.
    pub async fn copy(&self, progress: Progress<'_>) -> Result<Comparison, MoveError> {
        let (from, to, mut round) = (self.from.db, self.to.db, 0);
        loop {
            // What publishers have asked of the new place must outlive the copying over it.
            pass_on_requests(to, from, progress).await?;
            mirror(from, to, progress).await?;
            let comparison = Comparison::read(from, to, from.now() + HORIZON, progress).await?;
            let differences = comparison.differences();
            round += 1;
            if differences.is_empty() {
                return Ok(comparison);
            } else if round == ROUNDS {
                return Err(MoveError::Differs(differences.join(", ")));
            }
            sleep(FIRST_PAUSE * (1 << (round - 1))).await;
        }
    }

    /// Closes the old place and opens the new. Follow it with [`Self::clear`].
    pub async fn hand_over(&self) -> Result<(), MoveError> {
        let is_ours = |control: &Control| control.relocation.as_ref().is_some_and(|it| it.id == self.id);
        let close = |control: &mut Control| {
            if is_ours(control) {
                control.relocate(self.id, self.to.name, RelocationPhase::Left);
            }
        };
        let mut moved = self.ours(Runs::new(self.from.db).change_control(close).await?)?;
        // On disk before the other end opens.
        self.from.db.tidy().await?;
        moved.settle();
        let open = |control: &mut Control| {
            if is_ours(control) {
                control.clone_from(&moved);
            }
        };
        match Runs::new(self.to.db).change_control(open).await?.relocation {
            Some(_) => Err(MoveError::Overtaken),
            None => Ok(self.to.db.tidy().await?),
        }
    }

    /// Deletes the text that is due to expire from a place that the bot has left.
    pub async fn clear(left: Place<'_>) -> Result<(), StoreError> {
        Articles::new(left.db).delete_expiring_text().await
    }

    fn ours(&self, control: Control) -> Result<Control, MoveError> {
        let is_ours = control.relocation.as_ref().is_some_and(|it| it.id == self.id);
        if is_ours { Ok(control) } else { Err(MoveError::Overtaken) }
    }
}

/// Lets the bot work here again, if the new place cannot have opened. Returns that place's name.
pub async fn cancel_move(db: &Database) -> Result<String, MoveError> {
    let relocation = Runs::new(db).relocation().await?.ok_or(MoveError::NotMoving)?;
    let stay = |control: &mut Control| {
        if control.relocation.as_ref().is_some_and(|own| own.phase == RelocationPhase::Leaving) {
            control.settle();
        }
    };
    match Runs::new(db).change_control(stay).await?.relocation {
        Some(lasting) => Err(MoveError::Elsewhere(lasting)),
        None => Ok(db.tidy().await.map(|()| relocation.other_place)?),
    }
}

/// Waits until the workers of a store that has just been stopped have recorded their last answers.
pub async fn until_idle(db: &Database) -> Result<(), StoreError> {
    sleep(NOTICE).await;
    for site in VisitedSites::new(db).all().await? {
        while SiteState::is_held(db, &site).await? {
            sleep(BETWEEN_LOOKS).await;
        }
    }
    while SummarizerLeases::new(db).is_held().await? {
        sleep(BETWEEN_LOOKS).await;
    }
    Ok(())
}

/// A new stack may have had runs with nothing to crawl, and publishers' requests.
async fn is_vacant(db: &Database, control: &Control) -> Result<bool, StoreError> {
    Ok(control.bot.is_none()
        && Sources::new(db).all().await?.is_empty()
        && VisitedSites::new(db).all().await?.is_empty()
        && Watches::new(db).all().await?.is_empty())
}
