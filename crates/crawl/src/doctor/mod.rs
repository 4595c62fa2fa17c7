//! Finding the items of a store that cannot be read, and setting right what can be after a loss.

mod examination;
mod kinds;
mod loss;
mod mending;

use serde::Serialize;

pub use self::examination::Examination;
pub use self::kinds::{fault_in, is_removal, kind_of};
pub use self::loss::Loss;
pub use self::mending::{Mended, mend};
use crate::Store;

/// Something that is wrong, and what to do about it. Both are whole sentences.
#[derive(Debug, Clone, Serialize)]
pub struct Finding {
    pub problem: String,
    /// A line for each part of the problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    pub remedy: String,
}

impl Finding {
    pub fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self { problem: problem.into(), details: Vec::new(), remedy: remedy.into() }
    }

    pub fn with_details(self, details: Vec<String>) -> Self {
        Self { details, ..self }
    }
}

/// The same store, on which a record that cannot be decoded reads as absent. Only for reading.
pub fn skipping_damage(store: Store) -> Store {
    Store(store.0.skipping_damage())
}
