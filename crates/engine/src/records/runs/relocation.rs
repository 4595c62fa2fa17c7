//! The mark that keeps a bot from working in two places. It is part of the record that every worker already reads.

use std::fmt;

use mannerly_store::Result;
use serde::{Deserialize, Serialize};

use super::{Control, Runs};

/// A place that its bot has left, or has not finished arriving at. Nothing may be requested, sent or written there.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[doc(hidden)]
pub struct Relocation {
    /// The same at both ends of one move.
    pub id: u64,
    /// The other end, such as "the stack prod".
    pub other_place: String,
    pub phase: RelocationPhase,
    /// Whether the operator had paused crawling.
    pub was_paused: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum RelocationPhase {
    Leaving,
    /// The copy was found whole, so the other end may be at work.
    Left,
    Arriving,
}

impl fmt::Display for Relocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = &self.other_place;
        match self.phase {
            RelocationPhase::Leaving => write!(
                f,
                "this bot is being moved to {place}; if that was cut short, run `mannerly move` again, \
                 or call it off with `mannerly move --cancel`"
            ),
            RelocationPhase::Left => write!(f, "this bot has moved to {place}, and no longer works here"),
            RelocationPhase::Arriving => write!(
                f,
                "a bot is being moved here from {place}; if that was cut short, run the same `mannerly move` again"
            ),
        }
    }
}

impl Control {
    /// Also pauses crawling, which is what stops the workers.
    pub fn relocate(&mut self, id: u64, other_place: &str, phase: RelocationPhase) {
        let was_paused = self.relocation.as_ref().map_or(self.paused, |earlier| earlier.was_paused);
        self.relocation = Some(Relocation { id, other_place: other_place.to_owned(), phase, was_paused });
        self.paused = true;
    }

    /// Lets the bot work here, unless the operator had paused it.
    pub fn settle(&mut self) {
        if let Some(relocation) = self.relocation.take() {
            self.paused = relocation.was_paused;
        }
    }
}

impl Runs<'_> {
    pub async fn relocation(self) -> Result<Option<Relocation>> {
        Ok(self.control().await?.relocation)
    }
}
