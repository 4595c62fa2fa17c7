//! What a crawl costs on AWS, and how long a run takes. Nothing here does I/O.

#![warn(missing_docs)]

mod estimate;
mod rates;
mod usage;

pub use estimate::{Estimate, FLEETS, SiteLoad, TURN};
pub use rates::Rates;
pub use usage::{Bill, Usage};
