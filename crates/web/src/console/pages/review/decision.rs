//! The operator's decision on a request.

use axum::Form;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use mannerly_crawl::{Ask, ClaimId, Target};
use mannerly_publisher::{ClaimError, pasted};
use mannerly_rules::parse_address;

use super::PATH;
use crate::console::format::link;
use crate::console::view::{Answer, Failure, View};

/// Checkboxes share names, so the form is read as a list.
struct Fields(Vec<(String, String)>);

pub(crate) async fn decide(
    view: View,
    Path(id): Path<String>,
    Form(fields): Form<Vec<(String, String)>>,
) -> Answer {
    let service = &view.bot().service;
    let (id, fields) = (ClaimId::parse(&id).ok_or(ClaimError::Unknown)?, Fields(fields));
    let handled = match fields.one("approved") {
        "false" => service.dismiss(&id).await,
        "true" if fields.one("target").trim().is_empty() => service.approve(&id, &[]).await,
        // Only what the operator saw and ticked, whatever the request has come to ask since.
        "true" | "ticked" => service.approve_only(&id, &fields.approved()?).await,
        _ => return Err(Failure::bad_input("the form says neither to approve nor to dismiss")),
    };
    let unsent = match handled {
        // A second tap, or another operator was first. The page says how the request stands.
        Err(ClaimError::Settled) => Vec::new(),
        handled => handled?.unsent,
    };
    unsent.iter().for_each(|error| tracing::warn!(%error, "a letter was not sent"));
    let unsent = if unsent.is_empty() { "" } else { "true" };
    let back = [("decided", id.as_str()), ("unsent", unsent), ("waiting", fields.one("waiting"))];
    Ok(Redirect::to(&link(PATH, &back)).into_response())
}

/// The name and value of the checkbox that approves `ask`.
pub(super) fn field_of(ask: &Ask) -> (&'static str, String) {
    match &ask.target {
        Target::OptOut(domain) => (if ask.is_purge { "purge" } else { "opt_out" }, domain.to_string()),
        Target::Takedown(url) => ("take_down", url.to_string()),
    }
}

impl Fields {
    fn one(&self, wanted: &str) -> &str {
        self.0.iter().find(|(name, _)| name == wanted).map_or("", |(_, value)| value)
    }

    fn typed(&self) -> Result<Vec<Ask>, Failure> {
        let (purge, mut asks) = (!self.one("target_purge").is_empty(), Vec::new());
        for typed in pasted::split(self.one("target")) {
            match pasted::address(typed) {
                Ok(url) if url.path() != "/" || url.query().is_some() => {
                    asks.push(Ask::new(Target::Takedown(url), None))
                }
                _ => {
                    let domain =
                        typed.parse().map_err(|why| Failure::bad_input(format!("{typed:.80}: {why}")))?;
                    asks.extend(Ask::opt_out(domain, purge));
                }
            }
        }
        if asks.is_empty() && !self.one("target").trim().is_empty() {
            return Err(Failure::bad_input("what was typed holds no domain or link"));
        }
        if purge && !asks.iter().any(|ask| ask.is_purge) {
            return Err(Failure::bad_input("type the domain from which all that was kept is to be removed"));
        }
        Ok(asks)
    }

    /// What is typed takes the place of what the request asks, so that a tick left on grants nothing wider.
    fn approved(&self) -> Result<Vec<Ask>, Failure> {
        let mut asks = self.typed()?;
        let is_replaced = !asks.is_empty();
        for (name, value) in &self.0 {
            match name.as_str() {
                "opt_out" | "purge" | "take_down" if is_replaced => {}
                "opt_out" | "purge" => {
                    let domain = value.parse().map_err(Failure::bad_input)?;
                    asks.extend(Ask::opt_out(domain, name == "purge").last());
                }
                "take_down" | "nearest" => {
                    let url = parse_address(value).map_err(Failure::bad_input)?;
                    asks.push(Ask::new(Target::Takedown(url), None));
                }
                _ => {}
            }
        }
        Ok(asks)
    }
}
