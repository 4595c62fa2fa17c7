//! Trying a source from the Add form, and what came of it.

use std::sync::Arc;

use axum::Form;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use mannerly_crawl::audit::spell_out;
use mannerly_crawl::sources::{SourceEdit, SourceField};
use mannerly_crawl::trial::{Report, TIME, Trial, Verdict, source_to_try};
use mannerly_rules::source_list::parse_source;
use maud::{Markup, html};

use crate::console::format::counted;
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, explained, heading, hidden_fields, notice, with_code};
use crate::console::receipt::Receipt;
use crate::console::trials::{Started, lock};
use crate::console::view::{Answer, Failure, View};

const SOURCES: &str = "/console/sources";
const ADDRESSES: &str = "addresses";
const ARTICLES: &str = "articles";

pub(crate) async fn start(view: View, Form(form): Form<Vec<(String, String)>>) -> Answer {
    let refuse = |why: String| Ok(view.hand_over(Receipt::refused("Nothing was tried", why), SOURCES));
    let given = |name: &str| {
        form.iter()
            .find(|(sent, value)| sent == name && !value.trim().is_empty())
            .map(|(_, value)| value.trim())
    };
    let address = given(ADDRESSES).unwrap_or_default();
    if address.lines().count() != 1 {
        return refuse("give one address, since sources are tried one at a time".to_owned());
    }
    let (url, spelling) = match parse_source(address) {
        Ok(parsed) => parsed,
        Err(why) => return refuse(why.to_string()),
    };
    let (store, policy) = (view.bot().store.clone(), view.bot().policy.clone());
    let (mut source, is_registered) = source_to_try(&store, &url, &spelling).await?;
    let fields = SourceField::ALL.into_iter().filter_map(|field| Some((field, given(field.name())?)));
    if let Err(why) = SourceEdit::read(fields).and_then(|edit| edit.apply(&mut source)) {
        return refuse(why.to_string());
    }
    let access = match view.console.access(&policy) {
        Ok(access) => access,
        Err(why) => return refuse(why),
    };
    let names = [ADDRESSES, ARTICLES].into_iter().chain(SourceField::ALL.map(SourceField::name));
    let started = Started {
        id: store.random(),
        bot: view.number,
        url: source.url.clone(),
        is_registered,
        typed: names.filter_map(|name| Some((name, given(name)?.to_owned()))).collect(),
        requests: Default::default(),
        result: Default::default(),
    };
    let trial = Trial { store, policy, access, source, keeps_articles: given(ARTICLES) == Some("true") };
    match view.console.memory.trials.start(started, trial) {
        Ok(id) => Ok(Redirect::to(&address_of(id)).into_response()),
        Err(why) => refuse(why),
    }
}

/// Leads back to the Add form, filled in as it was.
pub(crate) async fn change(view: View, Path(id): Path<u64>) -> Answer {
    let receipt = Receipt::unchanged("The form has what you tried.");
    let receipt =
        find(&view, id)?.typed.iter().fold(receipt, |receipt, (name, text)| receipt.keeping(name, text));
    Ok(view.hand_over(receipt, SOURCES))
}

pub(crate) async fn show(view: View, Path(id): Path<u64>) -> Answer {
    let started = find(&view, id)?;
    let result = started.result.get();
    let typed: Vec<_> = started.typed.iter().map(|(name, text)| (*name, text.as_str())).collect();
    let works =
        matches!(result, Some(Ok(it)) if matches!(it.judgement.verdict, Verdict::Works | Verdict::Partly));
    let actions = html! {
        // Forms go to the bot that is shown.
        @if result.is_some() && started.bot == view.number {
            form method="post" action=(SOURCES) {
                (hidden_fields(&typed))
                button formaction=(address_of(id)) { "Change and try again" }
                button.primary[works] {
                    @if started.is_registered { "Save these settings" } @else if works { "Add it" } @else { "Add it anyway" }
                }
            }
        }
    };
    let content = html! {
        #live data-every=[result.is_none().then_some(1)] {
            (heading("Trial of a source", started.url.as_str(), actions))
            @match result {
                None => (notice(Tone::Busy, html! {
                    "Trying it at the bot's usual pace. No request starts after " (spell_out(TIME)) ". "
                    a href=(address_of(id)) { "Refresh" }
                })),
                Some(Err(why)) => (notice(Tone::Bad, html! { "The trial failed: " (with_code(why)) "." })),
                Some(Ok(found)) => (report(found)),
            }
            (requests(&started))
        }
    };
    Ok(view.page(Section::Sources, "Trial", content))
}

fn address_of(id: u64) -> String {
    format!("{SOURCES}/try/{id}")
}

fn find(view: &View, id: u64) -> Result<Arc<Started>, Failure> {
    let gone = || Failure::new(StatusCode::NOT_FOUND, "That trial is no longer kept. Try the source again.");
    view.console.memory.trials.get(id).ok_or_else(gone)
}

fn report(Report { findings, judgement }: &Report) -> Markup {
    let tone = match judgement.verdict {
        Verdict::Works => Tone::Good,
        Verdict::Partly => Tone::Warn,
        Verdict::Fails => Tone::Bad,
        Verdict::Unknown => Tone::Plain,
    };
    html! {
        section.card #verdict role="status" {
            .padded {
                p { (badge(tone, judgement.verdict.to_string())) }
                @if let Some(name) = &findings.name { h2 { (name) } }
                p { (judgement.reason) }
            }
            @if !judgement.advice.is_empty() {
                ul.warnings { @for advice in &judgement.advice { li.(tone.class()) { (with_code(advice)) } } }
            }
        }
        @if let Some(total) = findings.sample_line() {
            section.card #sample {
                header { h2 { "Sample" } }
                p.padded { (total) }
                ul.warnings {
                    @for sample in &findings.samples {
                        @let tone = if sample.is_good() { Tone::Good } else { Tone::Warn };
                        li.(tone.class()) {
                            (explained(&sample.url, sample.url.as_str()))
                            @for line in sample.lines() { p { (line) } }
                        }
                    }
                }
            }
        }
        @for (title, lines) in findings.sections() {
            section.card {
                header { h2 { (title) } }
                .padded { @for line in lines { p { (line) } } }
            }
        }
    }
}

fn requests(started: &Started) -> Markup {
    let requests = lock(&started.requests);
    html! {
        section.card #requests {
            header { h2 { (counted(requests.len(), "request")) } }
            .padded {
                @for (status, url) in requests.iter() {
                    p { span.muted { @match status { Some(status) => (status), None => "no answer" } } " " (url) }
                }
                p.muted { "A trial registers nothing, and changes no source. Its requests are in the log." }
            }
        }
    }
}
