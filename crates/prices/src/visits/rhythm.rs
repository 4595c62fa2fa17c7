//! How often a page changes.

use serde::{Deserialize, Serialize};

use crate::pages::page::ProductPage;

/// What a page's item remembers of its changes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rhythm(u32);

impl Rhythm {
    pub(crate) fn is_unknown(&self) -> bool {
        *self == Self::default()
    }

    /// After the look that made `new` of `old`.
    pub(crate) fn after(old: &ProductPage, new: &ProductPage) -> Self {
        Self(old.rhythm.0 + u32::from(new.outcome == mannerly_engine::Outcome::PriceChanged))
    }
}
