//! What the editor's forms do.

use std::convert::Infallible;
use std::time::Duration;

use axum::Form;
use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use axum::response::Response;
use mannerly_crawl::ArticleId;
use mannerly_news::ArticleList;
use mannerly_rules::Preset;
use mannerly_summary::{Edit, EditError, Edited, EditorsDesk};
use maud::{Markup, html};
use serde::Deserialize;
use tokio::time::Instant;
use url::form_urlencoded;

use super::{ARTICLE, article, aside};
use crate::console::format::{counted, link};
use crate::console::guard;
use crate::console::receipt::Receipt;
use crate::console::view::{Answer, Failure, View};

pub(super) const RETRY_ALL: &str = "/console/stories/retry";

const NAME_COOKIE: &str = "mannerly-editor";
const UNCHANGED: &str = "Nothing was changed";

/// After this, the rest of a long list is left for another click.
const RETRY_TIME: Duration = Duration::from_secs(20);

/// The name that this browser last edited under. All editors share one token, so it is theirs to give.
pub(crate) struct EditorName(String);

impl<S: Sync> FromRequestParts<S> for EditorName {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let encoded = guard::cookie(&parts.headers, NAME_COOKIE).unwrap_or_default();
        Ok(Self(form_urlencoded::parse(encoded.as_bytes()).map(|(name, _)| name).collect()))
    }
}

impl EditorName {
    pub(super) fn field(&self) -> Markup {
        html! { label { "Your name, for the record" input name="by" value=(self.0) required maxlength="100" autocomplete="name"; } }
    }
}

fn remembering(name: &str, mut response: Response) -> Response {
    let encoded: String = form_urlencoded::byte_serialize(name.trim().as_bytes()).collect();
    let cookie = format!("{NAME_COOKIE}={encoded}; Path=/console/stories; HttpOnly; SameSite=Lax");
    response.headers_mut().extend(HeaderValue::try_from(cookie).map(|cookie| (header::SET_COOKIE, cookie)));
    response
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Edit,
    Retry,
    Hide,
    Unhide,
    Merge,
    Split,
}

#[derive(Deserialize)]
pub(crate) struct Asked {
    id: ArticleId,
    action: Action,
    by: String,
    headline: Option<String>,
    summary: Option<String>,
    topic: Option<String>,
    accept: Option<String>,
    revision: Option<String>,
    other: Option<String>,
}

pub(crate) async fn edit(view: View, Form(asked): Form<Asked>) -> Answer {
    let view = view.of_job(Preset::News);
    let (bot, page) = (view.bot(), link(ARTICLE, &[("id", &asked.id.to_string())]));
    let desk = EditorsDesk::new(&bot.store, &bot.policy, &asked.by).map_err(Failure::bad_input)?;
    let answer = |receipt| Ok(remembering(&asked.by, view.hand_over(receipt, &page)));
    let refusal = |receipt: Receipt| {
        let fields = [
            ("headline", &asked.headline),
            ("summary", &asked.summary),
            ("topic", &asked.topic),
            ("other", &asked.other),
        ];
        let typed = fields.into_iter().filter_map(|(name, text)| Some((name, text.as_ref()?)));
        answer(typed.fold(receipt, |receipt, (name, text)| receipt.keeping(name, text)))
    };
    let edit = match asked.action {
        Action::Edit => Edit::Write {
            headline: asked.headline.clone(),
            summary: asked.summary.clone(),
            topic: asked.topic.clone().filter(|topic| !topic.is_empty()),
            accept: asked.accept.clone(),
        },
        Action::Retry => Edit::Retry,
        Action::Hide => Edit::Hide,
        Action::Unhide => Edit::Unhide,
        Action::Split => Edit::Split,
        Action::Merge => {
            match article::id_of(&bot.store, asked.other.as_deref().unwrap_or_default()).await? {
                Ok(other) => Edit::Merge(other),
                Err(why) => return refusal(Receipt::refused(UNCHANGED, why)),
            }
        }
    };
    match desk.if_still_at(asked.revision.as_deref()).apply(&asked.id, &edit).await {
        Ok(edited) => answer(done(&edit, &edited)),
        Err(EditError::Store(error)) => Err(error.into()),
        Err(EditError::Objected(found)) => {
            let message = html! {
                "Nothing is changed yet, as the checks object. Mend the words, or accept them all the same."
                ul { @for objection in found.faults.iter().chain(&found.doubts) { li.sentence { (objection) } } }
            };
            refusal(Receipt::warning(message).keeping("accept", &found.code))
        }
        Err(why) => refusal(Receipt::refused(UNCHANGED, why)),
    }
}

fn done(edit: &Edit, edited: &Edited) -> Receipt {
    let why_not = edited.record.review.as_ref().and_then(|review| review.why_not_a_story());
    let message = match (edit, why_not) {
        (Edit::Merge(_), _) => "They are now one event.".to_owned(),
        (Edit::Split, _) => "It now has an event of its own.".to_owned(),
        (_, None) => "Done. The app gets this story.".to_owned(),
        (_, Some(why)) => format!("Done. The app does not get it, as {}.", why.trim_end_matches('.')),
    };
    Receipt::either(edited.is_changed, message, "It was that way already.")
}

#[derive(Deserialize)]
pub(crate) struct AskedAll {
    list: String,
    by: String,
}

pub(crate) async fn retry_all(view: View, Form(asked): Form<AskedAll>) -> Answer {
    let (view, began) = (view.of_job(Preset::News), Instant::now());
    let failure = |error| match error {
        EditError::Store(error) => error.into(),
        other => Failure::bad_input(other),
    };
    let list = ArticleList::named(&asked.list).ok_or(EditError::NotForAll).map_err(failure)?;
    let desk = EditorsDesk::new(&view.bot().store, &view.bot().policy, &asked.by).map_err(failure)?;
    let mut page = desk.retry_page(list, None).await.map_err(failure)?;
    let mut count = page.count;
    while page.next.is_some() && began.elapsed() < RETRY_TIME {
        page = desk.retry_page(list, page.next).await.map_err(failure)?;
        count += page.count;
    }
    let rest = if page.next.is_some() { " Older ones are left: retry again for those." } else { "" };
    let done = format!("Sent back to the summarizer: {}.{rest}", counted(count, "article"));
    let receipt = Receipt::either(count > 0, done, "There was nothing to retry.");
    Ok(remembering(&asked.by, view.hand_over(receipt, &aside::address(list))))
}
