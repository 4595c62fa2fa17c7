//! The form.

use axum::Form;
use axum::extract::State;
use axum::extract::rejection::FormRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use mannerly_publisher::limits::{MAX_NOTE_CHARS, MAX_TARGETS};
use mannerly_publisher::{ClaimService, Field, Mistake, Submission};
use maud::{Markup, html};
use serde::{Deserialize, Serialize};

use super::client::Client;
use super::layout::{capitalized, page, sentence};
use super::public_path;
use super::refusal::Refusal;
use super::returned::{Returned, shown_at};
use super::status::to_status;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Typed {
    domains: String,
    links: String,
    purge: Option<String>,
    email: String,
    note: String,
}

impl Typed {
    fn parse(&self) -> Result<Submission, Vec<Mistake>> {
        let parsed = Submission::parse(&[&self.domains], &[&self.links], &self.email, &self.note);
        if self.purge.is_some() { parsed.and_then(Submission::with_purge) } else { parsed }
    }
}

pub(super) fn name_of(field: Field) -> &'static str {
    match field {
        Field::Domains => "domains",
        Field::Links => "links",
        Field::Email => "email",
        Field::Note => "note",
    }
}

pub(super) async fn show(State(service): State<ClaimService>, returned: Returned) -> Markup {
    let typed = returned.typed::<Typed>();
    let mistakes = typed.as_ref().and_then(|typed| typed.parse().err()).unwrap_or_default();
    form(&service, &typed.unwrap_or_default(), &mistakes, returned.alert.as_deref())
}

pub(super) async fn submit(
    State(service): State<ClaimService>,
    Client(client): Client,
    typed: Result<Form<Typed>, FormRejection>,
) -> Result<Response, Refusal> {
    let Form(typed) = typed.map_err(|why| Refusal::new(why.status(), why.body_text()))?;
    // Whatever goes wrong, the form comes back with what was typed.
    let again = |mistakes: &[Mistake], failure: Option<&str>| {
        (shown_at("/optout", &typed, failure), form(&service, &typed, mistakes, failure))
    };
    Ok(match typed.parse() {
        Err(mistakes) => (StatusCode::UNPROCESSABLE_ENTITY, again(&mistakes, None)).into_response(),
        Ok(submission) => match service.submit(submission, client).await.map_err(Refusal::from) {
            Ok(claim) => to_status(&service, &claim.id).into_response(),
            Err(refusal) => refusal.with(again(&[], Some(refusal.detail()))),
        },
    })
}

fn form(service: &ClaimService, typed: &Typed, mistakes: &[Mistake], failure: Option<&str>) -> Markup {
    let field = |field: Field, label: &str, hint: &str, value: &str| {
        let name = name_of(field);
        let own: Vec<_> = mistakes.iter().filter(|mistake| mistake.field == field).collect();
        let (about, invalid) = (format!("{name}-about"), (!own.is_empty()).then_some("true"));
        html! {
            label for=(name) { (label) }
            div id=(about) {
                p.hint { (hint) }
                @for mistake in &own { p.mistake { "Error: " (mistake.message) } }
            }
            @if field == Field::Email {
                input id=(name) name=(name) type="email" autocomplete="email" value=(value)
                    aria-describedby=(about) aria-invalid=[invalid];
            } @else {
                textarea id=(name) name=(name) rows="3" spellcheck=(field == Field::Note) autocapitalize="off"
                    aria-describedby=(about) aria-invalid=[invalid] { (value) }
            }
        }
    };
    let (noun, kept) = (service.page_noun(), service.kept_with_page());
    let content = html! {
        @if !mistakes.is_empty() || failure.is_some() {
            div role="alert" tabindex="-1" autofocus {
                h2 { "The request was not sent" }
                @if let Some(failure) = failure { p { (sentence(failure)) } }
                ul { @for mistake in mistakes {
                    li { a href={ "#" (name_of(mistake.field)) } { (mistake.message) } }
                } }
            }
        }
        p {
            "Ask " a href=(public_path(service, "/bot")) { "this crawler" } " to stay away from your site, or to remove "
            "what it has kept. Give up to " (MAX_TARGETS) " domains and links. Next you can show that the "
            "site is yours, and the request then takes effect at once. Otherwise a person reviews it."
        }
        form method="post" action=(public_path(service, "/optout")) novalidate {
            (field(Field::Domains, "Domains to leave alone",
                "One on each line, such as example.com. Its subdomains are covered too.", &typed.domains))
            label.option {
                input type="checkbox" name="purge" value="true" checked[typed.purge.is_some()];
                span { "Also remove all that was kept from these domains: every " (noun) ", with " (kept) ". This cannot be undone." }
            }
            (field(Field::Links, &format!("{}s to take down", capitalized(noun)),
                &format!("One link on each line. Each is removed with {kept}. The rest of the site is still visited."), &typed.links))
            (field(Field::Email, "Your email address (optional)",
                "An address at the site's own domain can be sent a link that confirms the request.", &typed.email))
            (field(Field::Note, "Note (optional)",
                &format!("A person reads it, and the request stays open until then. Up to {MAX_NOTE_CHARS} characters."), &typed.note))
            button { "Send request" }
        }
        @if let Some(contact) = service.contact() { p { "You can also write to " (contact) "." } }
    };
    page("Opt out or take down a page", content)
}
