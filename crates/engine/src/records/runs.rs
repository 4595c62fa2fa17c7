//! Which run is going, and whether crawling is paused.

pub(crate) mod clock_watch;
pub(crate) mod relocation;
pub(crate) mod restoring;

use jiff::Timestamp;
use mannerly_rules::Preset;
use mannerly_store::{Record, Result, Stamp, StoreError, handle};
use serde::{Deserialize, Serialize};

use self::clock_watch::Jump;
use self::relocation::Relocation;
use super::sources::SourceId;
use crate::keys;

/// Grows from run to run. It is a time rather than a count, so a restored backup never reuses one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct RunId(i64);

impl RunId {
    #[doc(hidden)]
    pub fn at(time: Timestamp) -> Self {
        Self(time.as_millisecond())
    }

    /// When the run began, or later if an earlier run's clock was ahead of this one's.
    #[doc(hidden)]
    pub fn time(self) -> Timestamp {
        Timestamp::from_millisecond(self.0).unwrap_or_default()
    }

    /// Whether the run started later than `time`, to the millisecond.
    pub fn began_after(self, time: Timestamp) -> bool {
        self > Self::at(time)
    }
}

impl std::fmt::Display for RunId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:014}", self.0)
    }
}

/// One pass over all sources.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub(crate) id: RunId,
    /// Counts from 1.
    pub number: u64,
    /// By the clock of the scheduler that began it.
    pub started_at: Timestamp,
    /// `None` while it is going, and if the next run cut it short.
    pub finished_at: Option<Timestamp>,
    /// Every site with a source has been put on the agenda.
    pub(crate) sites_woken: bool,
    /// Until then, the last source whose site has been.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) woken_through: Option<SourceId>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Control {
    pub run: Option<Run>,
    /// The one before `run`. It has no `finished_at` if `run` cut it short.
    pub previous_run: Option<Run>,
    pub paused: bool,
    /// Why, if it was not the operator who paused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pause_reason: Option<String>,
    /// The job that this store has been used for.
    pub preset: Option<Preset>,
    pub schedule: Option<ScheduleMark>,
    /// Drawn at the bot's first move, so that a place that it has left knows it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bot: Option<u64>,
    /// While this is set, so is `paused`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub relocation: Option<Relocation>,
    /// A scheduler's last reading of the clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) clock: Option<Stamp>,
    /// The last that a scheduler noticed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) jump: Option<Jump>,
}

/// How far a schedule has been acted on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct ScheduleMark {
    pub schedule: String,
    pub through: Timestamp,
}

impl Record for Control {}

impl Control {
    /// Starts the next run, which ends the one before.
    pub(crate) fn begin_run(&mut self, preset: Preset, now: Stamp) {
        self.read_clock(now);
        let now = now.at();
        let (least, number) = self.run.as_ref().map_or((0, 1), |last| (last.id.0 + 1, last.number + 1));
        let id = RunId(now.as_millisecond().max(least));
        let run =
            Run { id, number, started_at: now, finished_at: None, sites_woken: false, woken_through: None };
        self.previous_run = self.run.replace(run);
        self.preset = Some(preset);
    }

    pub fn run_id(&self) -> Option<RunId> {
        self.run.as_ref().map(|run| run.id)
    }
}

handle! {
    /// The one record of the latest runs and of a pause.
    Runs
}

impl Runs<'_> {
    /// The run that is going, or else the last one.
    pub async fn latest(self) -> Result<Option<Run>> {
        Ok(self.control().await?.run)
    }

    pub async fn is_paused(self) -> Result<bool> {
        Ok(self.control().await?.paused)
    }

    /// Stops or restarts all crawling. A run that is going keeps its place.
    pub async fn set_paused(self, paused: bool) -> Result<()> {
        let set = |control: &mut Control| control.paused = paused || control.relocation.is_some();
        match self.change_control(set).await?.relocation {
            Some(relocation) => Err(StoreError::Failed(relocation.to_string())),
            None => self.db.tidy().await,
        }
    }

    /// Pauses until the operator resumes. A record that cannot be read is replaced.
    pub async fn pause_because(self, reason: &str) -> Result<()> {
        let pause =
            |control: &mut Control| (control.paused, control.pause_reason) = (true, Some(reason.into()));
        match self.change_control(pause).await {
            Err(mannerly_store::StoreError::Damaged { .. }) => {
                let mut control = Control::default();
                pause(&mut control);
                self.db.put(keys::control().only(), &control).await
            }
            changed => changed.map(drop),
        }
    }

    pub async fn control(self) -> Result<Control> {
        Ok(self.db.get(&keys::control().only()).await?.unwrap_or_default())
    }

    /// Returns what is stored afterwards.
    pub async fn change_control(self, mut change: impl FnMut(&mut Control)) -> Result<Control> {
        let mut result = Control::default();
        self.db
            .update(&keys::control().only(), |old: Option<Control>| {
                let old = old.unwrap_or_default();
                result = old.clone();
                change(&mut result);
                result.pause_reason.take_if(|_| !result.paused);
                (result != old).then(|| result.clone())
            })
            .await?;
        Ok(result)
    }
}
