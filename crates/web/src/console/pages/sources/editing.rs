//! One source: changing its settings, pausing it and removing it.

use axum::Form;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use mannerly_crawl::Source;
use mannerly_crawl::sources::{EditFailure, Outlook, SourceEdit};
use mannerly_engine::Sources;
use mannerly_prices::Prices;
use mannerly_rules::Preset;
use maud::html;
use serde::Deserialize;
use url::Url;

use super::fields::{self, Typed};
use super::{PATH, first_reading, table};
use crate::console::format::{counted, link};
use crate::console::guard::own_path;
use crate::console::layout::Section;
use crate::console::parts::{heading, hidden_fields};
use crate::console::receipt::Receipt;
use crate::console::view::{Answer, Failure, View};

const EDIT_PATH: &str = "/console/sources/edit";

#[derive(Deserialize)]
pub(crate) struct Wanted {
    url: Option<Url>,
}

#[derive(Deserialize)]
pub(crate) struct Change {
    url: Url,
    #[serde(flatten)]
    settings: Typed,
}

#[derive(Deserialize)]
pub(crate) struct Pause {
    url: Url,
    paused: bool,
    #[serde(default)]
    back: String,
}

#[derive(Deserialize)]
pub(crate) struct Removal {
    url: Url,
}

pub(super) fn address(url: &Url) -> String {
    link(EDIT_PATH, &[("url", url.as_str())])
}

pub(crate) async fn show(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let Some(url) = wanted.url else { return Ok(Redirect::to(PATH).into_response()) };
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    // Going back after removing it leads here.
    let Some(source) = Sources::new(store).at(&url).await? else {
        return Ok(view.hand_over(Receipt::unchanged("That source is not registered."), PATH));
    };
    let reading = Outlook::read(store, policy).await?.of(store, &source).await?;
    let (name, is_news) =
        (source.shown_name().unwrap_or(source.site.as_str()), policy.preset == Preset::News);
    let which = hidden_fields(&[("url", source.url.as_str())]);
    let lead = html! {
        (table::state(&source)) (source.registered_as)
        @if let Some(reading) = reading { " · first read " (first_reading::when(&view, reading)) }
    };
    let content = html! {
        a.back href=(PATH) { "Sources" }
        (heading(name, lead, html! {}))
        .columns.uneven {
            form.card.stack #edit method="post" action=(EDIT_PATH) {
                h2 { "Settings" }
                (which)
                (fields::inputs(&view, Some(&source)))
                p.byline {
                    "An empty field has its default. Put spaces between patterns. "
                    @if is_news { "A name and selectors hold for articles that are fetched from now on." }
                    @else { "Currency and VAT hold from each page's next visit. Offers that new patterns leave out are marked as gone." }
                }
                button.primary { "Save" }
            }
            form.card.stack #remove method="post" action="/console/sources/remove" {
                h2 { "Remove" }
                (which)
                p.muted {
                    "It is no longer read, and its settings are forgotten. "
                    @if is_news { "The articles that were kept from it stay." }
                    @else { "Its prices stay, and the offers that no other source lists are marked as gone. During a run this can take 40 seconds." }
                }
                label.tick { input type="checkbox" required; span { "Yes, remove this source" } }
                button { "Remove" }
            }
        }
    };
    Ok(view.page(Section::Sources, name, content))
}

pub(crate) async fn save(view: View, Form(form): Form<Change>) -> Answer {
    let source = registered(&view, &form.url).await?;
    let stored = match form.settings.all() {
        Ok(edit) => edit.store(&view.bot().store, &source).await,
        Err(why) => Err(why.into()),
    };
    let receipt = match stored {
        Ok(edited) => {
            let changed: Vec<&str> = edited.changed.iter().map(|field| field.words()).collect();
            Receipt::either(
                !changed.is_empty(),
                format!("Saved: {}.", changed.join(", ")),
                "Nothing was changed.",
            )
        }
        Err(EditFailure::Invalid(why)) => Receipt::refused("Nothing was saved", why),
        Err(failure) => return Err(failure.into()),
    };
    Ok(view.hand_over(receipt, &address(&form.url)))
}

pub(crate) async fn pause(view: View, Form(form): Form<Pause>) -> Answer {
    let source = registered(&view, &form.url).await?;
    let woken = SourceEdit::pausing(form.paused).store(&view.bot().store, &source).await?.woken;
    if woken == 0 {
        return Ok(Redirect::to(own_path(&form.back)).into_response());
    }
    let message = format!("{} that rested will be tried in the next run.", counted(woken, "page"));
    Ok(view.hand_over(Receipt::done(message), &form.back))
}

pub(crate) async fn remove(view: View, Form(form): Form<Removal>) -> Answer {
    let source = registered(&view, &form.url).await?;
    let marked = Prices::new(&view.bot().store).remove_source(&source).await?;
    let message = html! {
        b { (source.registered_as) } " is removed."
        @if marked > 0 { " The offers on " (counted(marked, "page")) " are marked as gone." }
    };
    Ok(view.hand_over(Receipt::done(message), PATH))
}

async fn registered(view: &View, url: &Url) -> Result<Source, EditFailure> {
    Sources::new(&view.bot().store).at(url).await?.ok_or(EditFailure::Removed)
}

impl From<EditFailure> for Failure {
    fn from(failure: EditFailure) -> Self {
        match failure {
            EditFailure::Store(error) => error.into(),
            EditFailure::Removed => Self::new(StatusCode::NOT_FOUND, "That source has been removed."),
            EditFailure::Invalid(why) => Self::bad_input(why),
        }
    }
}
