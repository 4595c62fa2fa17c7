//! What an address says by itself: its site, its identity, and whether it may be requested at all.

mod domain;
mod file;
mod host;
mod key;
mod public;
mod site;
mod tracking;
mod typed;

pub use domain::{Domain, DomainError};
pub use file::is_file;
pub(crate) use host::{ip_literal, is_host_name, name_and_parents};
pub use key::{address_key, source_key};
pub use public::is_public;
pub use site::Site;
pub use typed::{AddressError, check_address, parse_address};
