//! Webhooks, as Standard Webhooks has them. There is no outbox: each endpoint has a cursor in each numbered list
//! that it follows, and a message is made from the store as it is when it is sent.

mod attempt;
mod courier;
mod keys;
mod kinds;
mod list;
mod lookout;
mod message;
mod notices;
mod payloads;
mod secret;
mod sending;
mod state;
mod status;

pub use self::courier::{Courier, Shift};
pub(crate) use self::kinds::KINDS;
pub use self::payloads::{Entry, Page, Payloads};
pub use self::secret::{Secret, SecretError, SecretStore, Secrets};
pub use self::sending::Post;
pub use self::state::Endpoints;
pub use self::status::EndpointStatus;
