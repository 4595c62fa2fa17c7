//! Routers for publishers, apps and the console, served locally or in Lambda.

#![warn(missing_docs)]

pub mod api;
pub mod bot_page;
pub mod console;
pub mod publisher;
#[doc(hidden)]
pub mod webhooks;
