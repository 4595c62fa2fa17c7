//! What came of a form. It is kept here while the browser is sent on to a page that shows it, so that
//! reloading and going back repeat nothing, and no link can make the console claim a result.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use maud::{Markup, Render, html};

use super::Console;
use super::format::number;
use super::forms::Sent;
use super::guard::own_path;
use super::parts::{Tone, notice, with_code};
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
    typed: Vec<(String, String)>,
    /// All of the form's fields are left, unless `typed` has some.
    is_refusal: bool,
}

impl Receipt {
    fn new(tone: Tone, message: impl Render) -> Self {
        Self {
            id: 0,
            tone,
            message: message.render(),
            rejects: Vec::new(),
            typed: Vec::new(),
            is_refusal: false,
        }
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
        Self { is_refusal: true, ..Self::new(Tone::Bad, format!("{what}: {}.", why.to_string())) }
    }

    pub(super) fn failed(failure: &Failure) -> Self {
        let message = html! { "That did not work: " (with_code(failure.message.trim_end_matches('.'))) "." };
        Self { is_refusal: true, ..Self::new(Tone::Bad, message) }
    }

    /// Each with its line's number.
    pub(super) fn rejecting(self, rejects: impl IntoIterator<Item = (usize, String)>) -> Self {
        let rejects: Vec<_> = rejects.into_iter().map(|(line, why)| format!("Line {line}: {why}")).collect();
        Self { tone: if rejects.is_empty() { self.tone } else { Tone::Bad }, rejects, ..self }
    }

    pub(super) fn keeping(mut self, field: &str, text: &str) -> Self {
        self.typed.push((field.to_owned(), text.to_owned()));
        self
    }

    fn bytes(&self) -> usize {
        let typed = self.typed.iter().flat_map(|(name, text)| [name, text]);
        self.rejects.iter().chain(typed).map(|text| size_of::<String>() + text.len()).sum()
    }

    /// Each value that was left in this field. Checkboxes share names.
    pub(super) fn typed<'a>(&'a self, field: &str) -> impl Iterator<Item = &'a str> {
        self.typed.iter().filter(move |(name, _)| name == field).map(|(_, text)| text.as_str())
    }

    /// Whether it has the fields of the form with this hidden field, on a page that has a form for each row.
    pub(super) fn is_about(&self, (field, value): (&str, &str)) -> bool {
        self.typed(field).any(|typed| typed == value)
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

impl Console {
    /// Sends the browser to `page`, which then shows the receipt.
    pub(super) fn hand_over(&self, mut receipt: Receipt, sent: &Sent, page: &str) -> Response {
        // Not counted, or an old tab would show another form's receipt after a restart.
        let id = getrandom::u64().unwrap_or_else(|_| self.now().as_microsecond().unsigned_abs());
        if receipt.is_refusal && receipt.typed.is_empty() {
            receipt.typed = sent.0.iter().filter(|(name, _)| name != "token").cloned().collect();
        }
        self.memory.receipts.keep(Receipt { id, ..receipt });
        let page = own_path(page).split('#').next().unwrap_or_default();
        let ((path, query), own) = (page.split_once('?').unwrap_or((page, "")), format!("{PARAMETER}="));
        let others = query.split_inclusive('&').filter(|pair| !pair.starts_with(&own)).collect::<String>();
        let joint = if others.is_empty() || others.ends_with('&') { "" } else { "&" };
        Redirect::to(&format!("{path}?{others}{joint}{own}{id}")).into_response()
    }
}

impl View {
    /// Sends the browser to `page`, which then shows the receipt.
    pub(super) fn hand_over(&self, receipt: Receipt, page: &str) -> Response {
        self.console.hand_over(receipt, &self.sent, page)
    }

    /// What a form that was refused had in this field.
    pub(super) fn typed(&self, field: &str) -> Option<&str> {
        self.receipt.as_ref()?.typed(field).next()
    }

    /// The same, if that form had the hidden field `about`.
    pub(super) fn typed_about(&self, about: (&str, &str), field: &str) -> Option<&str> {
        self.receipt.as_ref().filter(|receipt| receipt.is_about(about))?.typed(field).next()
    }
}

/// Every rejected line, as text.
pub(super) async fn rejects(view: View, Path(id): Path<u64>) -> Answer {
    let gone = || Failure::new(StatusCode::NOT_FOUND, "That list is no longer kept. Import the file again.");
    Ok((view.console.memory.receipts.get(id).ok_or_else(gone)?.rejects.join("\n") + "\n").into_response())
}
