//! Answering for what the crawler did: who sent a request, whether it kept to the rules, and why an
//! address was or was not fetched.

mod check;
mod explain;
mod signing;
mod wording;

pub use check::{Breach, Promise, SiteAudit, audit};
pub use explain::{Explanation, Happening, explain};
pub use signing::{KEY_DIRECTORY_PATH, KeyError, SigningKey};
pub use wording::spell_out;
