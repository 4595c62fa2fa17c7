//! The page behind a mailed link: a request to confirm, or a choice to make.

use axum::Form;
use axum::extract::rejection::FormRejection;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use mannerly_crawl::{Ask, ClaimId, Target};
use mannerly_publisher::{Choice, ClaimService, Link, Mistake, Submission, pasted};
use mannerly_rules::Domain;
use maud::{Markup, html};
use serde::{Deserialize, Serialize};
use url::form_urlencoded::byte_serialize;

use super::layout::{page, sentence};
use super::refusal::{Refusal, claim_id};
use super::returned::{Returned, shown_at};
use super::status::{alerted, to_status, wish};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Chosen {
    choice: Option<Kind>,
    /// Empty for the sender's own.
    domains: String,
    links: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    OptOut,
    Purge,
    TakeDown,
    Person,
}

pub(super) async fn open(
    State(service): State<ClaimService>,
    Path((id, secret)): Path<(String, String)>,
    returned: Returned,
) -> Result<Response, Refusal> {
    let id = claim_id(&id)?;
    let mut trouble = Vec::from_iter(returned.alert.clone());
    Ok(match service.read_link(&id, &secret).await? {
        Link::Confirm(asks) => confirmation(&service, &asks, &trouble).into_response(),
        Link::Choose { domain, read_as } => {
            let typed = returned.typed::<Chosen>();
            trouble.extend(typed.iter().filter_map(|typed| typed.choice().err()).flatten());
            choices(&service, &typed.unwrap_or_else(|| Chosen::of(&domain, &read_as)), &trouble)
                .into_response()
        }
        _ => to_status(&service, &id).into_response(),
    })
}

pub(super) async fn confirm(
    State(service): State<ClaimService>,
    Path((id, secret)): Path<(String, String)>,
    chosen: Result<Form<Chosen>, FormRejection>,
) -> Result<Response, Refusal> {
    let id = claim_id(&id)?;
    let here =
        format!("/optout/requests/{id}/confirm/{}", String::from_iter(byte_serialize(secret.as_bytes())));
    let typed = chosen.as_ref().ok().map(|Form(typed)| typed.clone());
    Ok(apply(&service, &id, &secret, chosen, &here)
        .await
        .unwrap_or_else(|refusal| (shown_at(&here, typed, Some(refusal.detail())), refusal).into_response()))
}

async fn apply(
    service: &ClaimService,
    id: &ClaimId,
    secret: &str,
    chosen: Result<Form<Chosen>, FormRejection>,
    here: &str,
) -> Result<Response, Refusal> {
    let Link::Choose { domain, .. } = service.read_link(id, secret).await? else {
        let claim = service.confirm_link(id, secret).await?;
        return Ok(match chosen.ok().and_then(|chosen| chosen.choice().ok()) {
            Some(choice) if !choice.is_in(&claim) => {
                let alert = "the link works once, and this choice has not been applied; to ask for more, send a new request";
                (StatusCode::CONFLICT, alerted(service, id, alert).await?).into_response()
            }
            _ => to_status(service, id).into_response(),
        });
    };
    let Form(mut chosen) = chosen.map_err(|why| Refusal::new(why.status(), why.body_text()))?;
    if chosen.domains.trim().is_empty() {
        chosen.domains = domain.to_string();
    }
    Ok(match chosen.choice() {
        Ok(choice) => to_status(service, &service.choose(id, secret, &choice).await?.id).into_response(),
        Err(mistakes) => {
            let page = choices(service, &chosen, &mistakes);
            (StatusCode::UNPROCESSABLE_ENTITY, shown_at(here, &chosen, None), page).into_response()
        }
    })
}

impl Chosen {
    /// The fields start from what the mail seemed to ask. The choice itself is left to its sender.
    fn of(domain: &Domain, read_as: &[Ask]) -> Self {
        let (mut domains, mut links) = (Vec::new(), Vec::new());
        for ask in read_as {
            match &ask.target {
                Target::OptOut(domain) => domains.push(domain.to_string()),
                Target::Takedown(url) => links.push(url.to_string()),
            }
        }
        let domains = if domains.is_empty() { domain.to_string() } else { domains.join("\n") };
        Self { choice: None, domains, links: links.join("\n") }
    }

    fn choice(&self) -> Result<Choice, Vec<String>> {
        let has_path = |typed| pasted::address(typed).is_ok_and(|url| url.path() != "/");
        let opt_out = || Submission::parse(&[&self.domains], &[], "", "");
        let submission = match self.choice {
            None => return Err(vec!["choose one of the four".to_owned()]),
            Some(Kind::Person) => return Ok(Choice::LeaveForAPerson),
            // A choice takes effect at once, so a link to one page must not opt out its whole domain.
            Some(Kind::OptOut | Kind::Purge) if pasted::split(&self.domains).any(has_path) => {
                return Err(vec![
                    "an opt-out is of a whole domain, so give the domain without a path".to_owned(),
                ]);
            }
            Some(Kind::OptOut) => opt_out(),
            Some(Kind::Purge) => opt_out().and_then(Submission::with_purge),
            Some(Kind::TakeDown) => Submission::parse(&[], &[&self.links], "", ""),
        };
        let messages = |mistakes: Vec<Mistake>| mistakes.into_iter().map(|mistake| mistake.message).collect();
        submission.map(Choice::Ask).map_err(messages)
    }
}

fn alert(mistakes: &[String]) -> Markup {
    html! {
        @if !mistakes.is_empty() {
            div role="alert" tabindex="-1" autofocus { @for mistake in mistakes { p { (sentence(mistake)) } } }
        }
    }
}

fn confirmation(service: &ClaimService, asks: &[Ask], trouble: &[String]) -> Markup {
    let content = html! {
        (alert(trouble))
        @if asks.is_empty() {
            p { "What is left of this request concerns another site, so a person will review it." }
        } @else {
            p { "Nothing has changed yet. If you confirm, the crawler will:" }
            ul { @for ask in asks { li { (wish(service, ask)) } } }
            p { "This cannot be undone here. If you did not ask for it, close this page." }
            form method="post" { button { "Confirm" } }
        }
    };
    page("Confirm your request", content)
}

fn choices(service: &ClaimService, chosen: &Chosen, mistakes: &[String]) -> Markup {
    let (noun, kept) = (service.page_noun(), service.kept_with_page());
    let option = |kind, value: &str, label: &str, more: &str| {
        html! {
            label.option {
                input type="radio" name="choice" value=(value) required checked[chosen.choice == Some(kind)];
                span { strong { (label) } " " (more) }
            }
        }
    };
    let content = html! {
        (alert(mistakes))
        p { "You wrote to us, and a person will read your mail. To have something done at once, choose it here. Nothing changes until you confirm." }
        form method="post" {
            fieldset {
                legend { "What should the crawler do?" }
                (option(Kind::OptOut, "opt_out", "Opt out.", "Stop visiting the domains below, and their subdomains."))
                (option(Kind::Purge, "purge", "Opt out, and remove what was kept.", &format!("Also remove every {noun} from them, with {kept}.")))
                (option(Kind::TakeDown, "take_down", &format!("Take down {noun}s."), "Remove only the links below, and go on visiting the site."))
                (option(Kind::Person, "person", "Leave it for a person.", "Change nothing now."))
            }
            label for="domains" { "Domains, for an opt-out" }
            p.hint #domains-about { "Your own takes effect at once. A person reviews any other." }
            textarea #domains name="domains" rows="2" spellcheck="false" autocapitalize="off" aria-describedby="domains-about" { (chosen.domains) }
            label for="links" { "Links, for a takedown" }
            textarea #links name="links" rows="3" spellcheck="false" autocapitalize="off" { (chosen.links) }
            p { "This cannot be undone here. If you did not write to us, close this page." }
            button { "Confirm" }
        }
    };
    page("Choose what you want done", content)
}
