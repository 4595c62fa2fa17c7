//! When a source that has never been read will be.

use jiff::Timestamp;
use mannerly_engine::{OptOuts, Runs, Source, SourceState};
use mannerly_rules::Policy;
use mannerly_store::{Database, StoreError};

/// What a new source waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FirstReading {
    /// Its publisher's opt-out being lifted.
    OptedOut,
    /// The end of its own pause.
    SourcePaused,
    /// The end of the pause of all crawling. Scheduled times pass unused until then.
    CrawlingPaused,
    /// The next run, which with no schedule starts only when asked.
    NextRun {
        at: Option<Timestamp>,
        /// The run that is going reads it sooner, but only if its site gets another turn.
        is_run_going: bool,
    },
}

/// What any new source waits for, unless it has a hindrance of its own.
#[derive(Debug, Clone, Copy)]
pub struct Outlook(FirstReading);

impl Outlook {
    pub async fn read(db: &Database, policy: &Policy) -> Result<Self, StoreError> {
        let control = Runs::new(db).control().await?;
        let is_run_going = control.run.is_some_and(|run| run.finished_at.is_none());
        let next_run = FirstReading::NextRun { at: policy.schedule.next(db.now()), is_run_going };
        Ok(Self(if control.paused { FirstReading::CrawlingPaused } else { next_run }))
    }

    /// `None` if a run has taken the source up before.
    pub async fn of(self, db: &Database, source: &Source) -> Result<Option<FirstReading>, StoreError> {
        Ok(if source.seeded_in.is_some() || source.standing != SourceState::New {
            None
        } else if OptOuts::new(db).covering(&source.url).await?.is_some() {
            Some(FirstReading::OptedOut)
        } else {
            Some(if source.paused { FirstReading::SourcePaused } else { self.0 })
        })
    }
}
