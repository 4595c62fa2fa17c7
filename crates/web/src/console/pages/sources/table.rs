//! Sources as rows, each with its buttons.

use mannerly_crawl::audit::spell_out;
use mannerly_crawl::sources::{FirstReading, Outlook};
use mannerly_crawl::{Source, SourceState, StoreError};
use maud::{Markup, html};

use super::{editing, first_reading};
use crate::console::parts::{Tone, badge, hidden_fields, site_address};
use crate::console::view::View;

/// `back` is where its buttons return to.
pub(in crate::console) async fn of(
    view: &View,
    sources: &[Source],
    back: &str,
) -> Result<Markup, StoreError> {
    let store = &view.bot().store;
    let (outlook, mut rows) = (Outlook::read(store, &view.bot().policy).await?, Vec::new());
    for source in sources {
        rows.push(row(view, source, outlook.of(store, source).await?, back));
    }
    Ok(html! {
        table {
            thead { tr { th { "Source" } th { "State" } th { span.unseen { "Action" } } } }
            tbody { @for row in rows { (row) } }
        }
    })
}

pub(super) fn state(source: &Source) -> Markup {
    let tone = match source.state() {
        SourceState::Paused => Tone::Plain,
        SourceState::Rejected => Tone::Warn,
        SourceState::New => Tone::Busy,
        _ => Tone::Good,
    };
    badge(tone, source.state().to_string())
}

fn row(view: &View, source: &Source, reading: Option<FirstReading>, back: &str) -> Markup {
    let (action, pauses) = match source.state() {
        SourceState::Paused => ("Resume", false),
        SourceState::Rejected => ("Retry", false),
        _ => ("Pause", true),
    };
    html! {
        tr {
            td.main {
                a href=(site_address(&source.site)) { bdi { (source.shown_name().unwrap_or(source.site.as_str())) } }
                small { (source.registered_as) " · " a href=(editing::address(&source.url)) aria-label={ "Edit " (source.url) } { "Edit" } }
                @if let Some(feed) = &source.feed { small { "Reads " (feed) } }
                (settings(source))
                @if let Some(reading) = reading { small { "First read " (first_reading::when(view, reading)) } }
                @if let Some(reason) = &source.reason { small.trouble.sentence { (reason) } }
            }
            td { (state(source)) }
            td.number {
                form method="post" action="/console/sources/state" {
                    (hidden_fields(&[("url", source.url.as_str()), ("back", back)]))
                    button.small name="paused" value=(pauses) aria-label={ (action) " " (source.url) } { (action) }
                }
            }
        }
    }
}

fn settings(source: &Source) -> Markup {
    html! {
        @if let Some(selector) = source.text_selector() { small { "Text from " code { (selector) } } }
        @if let Some(selector) = source.leave_out_selector() { small { "Leaves out " code { (selector) } } }
        @for pattern in source.scope.include() { small { "Includes " code { (pattern) } } }
        @for pattern in source.scope.exclude() { small { "Excludes " code { (pattern) } } }
        @if let Some(currency) = &source.currency { small { "In " (currency) " unless a page says otherwise" } }
        @if let Some(vat) = &source.vat { small { (vat) "% VAT is added" } }
        @if let Some(weight) = source.settings.weight { small { "Weight " (weight) } }
        @if let Some(age) = source.max_age() { small { "No articles older than " (spell_out(age)) } }
    }
}
