//! Different outlets' accounts of one event.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The same for every account of one event.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct EventId(String);

impl fmt::Display for EventId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

mannerly_store::handle! {
    /// Which articles are accounts of which event.
    Events
}
