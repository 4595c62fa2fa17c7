//! Opt-outs and takedowns that publishers ask for, by mail or by form.
//!
//! Everything goes through a [`ClaimService`]. It stores each request as a claim before it acts, and acts
//! only on what the claim has proof for, so any step can be repeated after a crash.

#![warn(missing_docs)]

mod allowance;
mod choice;
mod deliveries;
mod dns;
mod error;
mod execution;
mod form;
mod letter;
pub mod limits;
mod link;
mod mail;
mod mailbox;
mod outlets;
mod ownership;
#[doc(hidden)]
pub mod pasted;
mod progress;
mod providers;
mod purge;
mod reasons;
mod review;
mod service;

pub use choice::Choice;
pub use dns::{Dns, Resolver};
pub use error::{ClaimError, ServiceError};
pub use form::{Field, Mistake, Submission};
pub use letter::{Letter, Notice, SHORT_ID};
pub use link::Link;
pub use mail::{Provenance, SesEventError, SesReceipt, is_mail, saved_mail};
pub use mailbox::{Mailbox, MailboxError};
pub use outlets::{Mailer, Notifier, Outbox, Sendmail};
pub use ownership::TxtRecord;
pub use progress::{Outcome, Progress, Standing};
pub use purge::{Purged, purge};
pub use service::{ClaimService, Handled};

/// The former name of [`ClaimService`].
#[deprecated = "use ClaimService"]
pub type Desk = ClaimService;
#[doc(hidden)]
pub use ClaimError as DeskError;
