//! The one place that reads the time of day.

use std::time::Duration;

use jiff::Timestamp;
use tokio::time::Instant;

/// The time of day, for what is stored. Waits are measured on Tokio's monotonic clock instead.
#[derive(Debug, Clone, Copy)]
pub struct Clock {
    origin: Option<(Timestamp, Instant)>,
}

impl Clock {
    /// Follows the operating system's clock.
    pub fn system() -> Self {
        Self { origin: None }
    }

    /// Starts at `start` and follows Tokio's clock, so it is virtual where that one is paused.
    pub fn starting_at(start: Timestamp) -> Self {
        Self { origin: Some((start, Instant::now())) }
    }

    /// The system's time can jump, so do not measure waits with it.
    #[expect(clippy::disallowed_methods, reason = "this is the clock")]
    pub fn now(&self) -> Timestamp {
        match self.origin {
            Some((start, at)) => start + at.elapsed(),
            None => Timestamp::now(),
        }
    }
}

#[doc(hidden)]
pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How long it is from `earlier` to `later`; zero if they are the other way round.
#[doc(hidden)]
pub fn between(earlier: Timestamp, later: Timestamp) -> Duration {
    later.duration_since(earlier).try_into().unwrap_or_default()
}

/// A form of `time` whose order as text is its order in time.
#[doc(hidden)]
pub fn sortable(time: Timestamp) -> String {
    format!("{:017}", time.as_microsecond().max(0))
}

/// A sort key under which later times come first.
#[doc(hidden)]
pub fn newest_first(time: Timestamp) -> String {
    format!("{:019}", i64::MAX - time.as_microsecond().max(0))
}
