//! What came of a form. It is kept here while the browser is sent on to a page that shows it, so that
//! reloading and going back repeat nothing, and no link can make the console claim a result.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, Render, html};

use super::format::number;
use super::guard::own_path;
use super::parts::{Tone, notice};
use super::view::{Answer, Failure, View};

pub(super) const PARAMETER: &str = "receipt";

const KEPT: usize = 100;

/// Of all but the newest.
const KEPT_BYTES: usize = 50_000_000;

const REJECTS_SHOWN: usize = 50;

pub(super) struct Receipt {
    id: u64,
    tone: Tone,
    message: Markup,
    /// A sentence for each line of a list that could not be used.
    rejects: Vec<String>,
    /// The fields that are left in the form to put right, by name.
    typed: Vec<(&'static str, String)>,
}

impl Receipt {
    fn new(tone: Tone, message: impl Render) -> Self {
        Self { id: 0, tone, message: message.render(), rejects: Vec::new(), typed: Vec::new() }
    }

    pub(super) fn done(message: impl Render) -> Self {
        Self::new(Tone::Good, message)
    }

    pub(super) fn unchanged(message: impl Render) -> Self {
        Self::new(Tone::Plain, message)
    }

    pub(super) fn warning(message: impl Render) -> Self {
        Self::new(Tone::Warn, message)
    }

    /// `done` if something changed, or else `unchanged`.
    pub(super) fn either(is_changed: bool, done: impl Render, unchanged: impl Render) -> Self {
        if is_changed { Self::done(done) } else { Self::unchanged(unchanged) }
    }

    /// `what` did not happen, such as "Nothing was voided".
    pub(super) fn refused(what: &str, why: impl ToString) -> Self {
        Self::new(Tone::Bad, format!("{what}: {}.", why.to_string()))
    }

    /// Each with its line's number.
    pub(super) fn rejecting(self, rejects: impl IntoIterator<Item = (usize, String)>) -> Self {
        let rejects: Vec<_> = rejects.into_iter().map(|(line, why)| format!("Line {line}: {why}")).collect();
        Self { tone: if rejects.is_empty() { self.tone } else { Tone::Bad }, rejects, ..self }
    }

    pub(super) fn keeping(mut self, field: &'static str, text: &str) -> Self {
        self.typed.push((field, text.to_owned()));
        self
    }

    fn bytes(&self) -> usize {
        self.rejects.iter().chain(self.typed.iter().map(|(_, text)| text)).map(String::len).sum()
    }
}

impl Render for Receipt {
    fn render(&self) -> Markup {
        let content = html! {
            (self.message)
            ul { @for reject in self.rejects.iter().take(REJECTS_SHOWN) { li { (reject) } } }
            @if self.rejects.len() > REJECTS_SHOWN {
                a href={ "/console/receipts/" (self.id) } { "Show all " (number(self.rejects.len())) " lines" }
            }
        };
        html! { #receipt { (notice(self.tone, content)) } }
    }
}

/// The latest, newest first.
#[derive(Default)]
pub(super) struct Receipts(Mutex<VecDeque<Arc<Receipt>>>);

impl Receipts {
    pub(super) fn get(&self, id: u64) -> Option<Arc<Receipt>> {
        self.lock().iter().find(|receipt| receipt.id == id).cloned()
    }

    fn keep(&self, receipt: Receipt) {
        let (mut kept, mut bytes) = (self.lock(), 0);
        kept.truncate(KEPT - 1);
        kept.retain(|older| {
            bytes += older.bytes();
            bytes <= KEPT_BYTES
        });
        kept.push_front(Arc::new(receipt));
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Arc<Receipt>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl View {
    /// Sends the browser to `page`, which then shows the receipt.
    pub(super) fn hand_over(&self, receipt: Receipt, page: &str) -> Response {
        // Not counted, or an old tab would show another form's receipt after a restart.
        let id = getrandom::u64().unwrap_or_else(|_| self.bot().store.now().as_microsecond().unsigned_abs());
        self.console.receipts.keep(Receipt { id, ..receipt });
        let page = own_path(page);
        let joint = if page.contains('?') { '&' } else { '?' };
        Redirect::to(&format!("{page}{joint}{PARAMETER}={id}")).into_response()
    }

    /// What a form that was refused had in this field.
    pub(super) fn typed(&self, field: &str) -> Option<&str> {
        let typed = &self.receipt.as_ref()?.typed;
        typed.iter().find(|(name, _)| *name == field).map(|(_, text)| text.as_str())
    }
}

/// Every rejected line, as text.
pub(super) async fn rejects(view: View, Path(id): Path<u64>) -> Answer {
    let gone = || Failure::new(StatusCode::NOT_FOUND, "That list is no longer kept. Import the file again.");
    Ok((view.console.receipts.get(id).ok_or_else(gone)?.rejects.join("\n") + "\n").into_response())
}
