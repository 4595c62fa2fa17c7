//! The one way in which the command, the console and the API register, find and edit a source.

mod edit;
mod first_reading;
mod registering;
mod registry;
mod results;
mod setting;

pub use mannerly_rules::source_list::SourceField;

pub use self::edit::{EditFailure, Edited, SourceEdit};
pub use self::first_reading::{FirstReading, Outlook};
pub use self::registering::register;
pub use self::registry::{NotFound, Registry};
pub use self::results::{Registered, Rejected, Results};
pub use self::setting::{InvalidEdit, written};
