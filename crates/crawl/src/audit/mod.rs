//! Accounting for the crawl: whether its requests kept to the rules, and why an address was or was not
//! fetched.

mod check;
mod explain;
mod wording;

pub use self::check::breach::{Breach, Promise};
pub use self::check::{SiteAudit, audit};
pub use self::explain::{Explanation, Happening, explain};
pub use self::wording::spell_out;
pub use mannerly_engine::{KEY_DIRECTORY_PATH, KeyError, SigningKey};
