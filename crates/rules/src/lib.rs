//! What a polite crawler may do, and when: the policy, robots.txt, pace, schedule, addresses and
//! lists of sources.
//!
//! Nothing here does I/O or reads a clock. Callers hand in bytes and times, and get decisions back.

#![warn(missing_docs)]

mod address;
#[doc(hidden)]
pub mod match_list;
mod network;
mod pace;
mod pattern;
mod policy;
mod retry_after;
mod robots;
mod schedule;
mod scope;
pub mod source_list;
#[doc(hidden)]
pub mod table;
mod tdm;
#[doc(hidden)]
pub mod text;

pub use address::{
    AddressError, Domain, DomainError, Site, address_key, check_address, is_file, is_public, parse_address,
};
pub use network::Network;
pub use pace::Pace;
pub use policy::{
    Bot, Browser, Endpoint, EventType, Fetch, Keep, MatchPolicy, MaxAge, Model, Policy, PolicyError, Preset,
    Provider, RobotsPolicy, Signals, Signing, Summary, Topic, Unreachable, Webhooks,
};
pub use retry_after::retry_after;
#[doc(hidden)]
pub use robots::content_usage_refuses;
pub use robots::{ContentSignal, Matching, Precedence, Robots, Verdict};
pub use schedule::Schedule;
pub use scope::{Scope, ScopeError};
#[doc(hidden)]
pub use tdm::{TdmFile, TdmRule};
