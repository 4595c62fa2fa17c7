//! One article for the editor: its standing, its text, its drafts, its event and its history.

use axum::extract::Query;
use axum::response::{IntoResponse, Redirect};
use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_crawl::{ArticleId, ArticleRecord, Draft, Review, ReviewStanding, Store};
use mannerly_news::{Articles, Events};
use mannerly_rules::{Preset, parse_address};
use maud::{Markup, html};
use serde::Deserialize;

use super::aside::{draft, trouble};
use super::editing::EditorName;
use super::{ARTICLE, READY, article_address, byline};
use crate::console::format::{link, moment};
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, explained, heading, hidden_fields, outside};
use crate::console::view::{Answer, Failure, View};

const ACCOUNTS_SHOWN: usize = 30;

#[derive(Deserialize)]
pub(crate) struct Asked {
    /// Or an address.
    #[serde(default)]
    id: String,
}

/// `typed` is an id or an address.
pub(super) async fn id_of(store: &Store, typed: &str) -> Result<Result<ArticleId, String>, Failure> {
    Ok(match (typed.trim().parse(), parse_address(typed)) {
        (Ok(id), _) => Ok(id),
        (_, Ok(url)) => Ok(Articles::new(store).id_of(&url).await?),
        (_, Err(why)) => Err(why.to_string()),
    })
}

pub(crate) async fn show(view: View, editor: EditorName, Query(asked): Query<Asked>) -> Answer {
    if asked.id.is_empty() {
        return Ok(Redirect::to(READY).into_response());
    }
    let view = view.of_job(Preset::News);
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let (articles, keep) = (Articles::new(store), Some(policy.keep.unshown));
    let id = id_of(store, &asked.id).await?.map_err(Failure::bad_input)?;
    let found = articles.record(&id, keep).await?;
    let Some((record, review)) = found.as_ref().and_then(|record| Some((record, record.review.as_ref()?)))
    else {
        // The explanation knows why an address was not kept, and when a text went.
        return match found.map(|record| record.article.url.into()).or(asked
            .id
            .parse::<ArticleId>()
            .is_err()
            .then_some(asked.id))
        {
            Some::<String>(url) => {
                Ok(Redirect::to(&link("/console/explain", &[("url", &url)])).into_response())
            }
            None => Err(Failure::new(axum::http::StatusCode::NOT_FOUND, "No article is kept under this id.")),
        };
    };
    let members = match record.event() {
        Some(event) => Events::new(store).members(event).await?,
        None => Vec::new(),
    };
    let others = members.iter().filter(|member| **member != id).take(ACCOUNTS_SHOWN);
    let mut others: Vec<_> =
        try_join_all(others.map(|id| articles.record(id, keep))).await?.into_iter().flatten().collect();
    others.retain(|other| other.event() == record.event());

    let (article, now) = (&record.article, store.now());
    let content = html! {
        (heading("Edit a story", html! { (standing(record)) (outside(&article.url, "Read the original")) " · " (explained(&article.url, "What happened to it")) }, html! {}))
        .desk {
            div {
                (forms(&view, record, review, &editor))
                section.card #event {
                    header { h2 { "Its event" } }
                    ul.warnings { @for other in &others { (account(other, now)) } }
                    form.padded method="post" action=(ARTICLE) {
                        (hidden_fields(&[("id", &id.to_string())]))
                        @if others.is_empty() { p.muted { "No other account of it is known." } }
                        .fields {
                            label { "Another account's address" input name="other" value=[view.typed("other")] inputmode="url" spellcheck="false" autocapitalize="off"; }
                            (editor.field())
                        }
                        .decision {
                            button name="action" value="merge" { "Merge their events" }
                            @if !others.is_empty() { button name="action" value="split" { "Split this one off" } }
                        }
                    }
                }
                (history(review))
            }
            section.card #text {
                .padded {
                    (byline(record, now))
                    h2 dir="auto" { (article.title.as_deref().unwrap_or(article.url.as_str())) }
                    @for paragraph in article.text.iter().flat_map(|text| text.lines()).filter(|line| !line.is_empty()) {
                        p dir="auto" lang=[&article.details.language] { (paragraph) }
                    }
                }
            }
        }
    };
    Ok(view.page(Section::Stories, "Edit a story", content))
}

fn standing(record: &ArticleRecord) -> Markup {
    let name = record.standing().map_or("expired", ReviewStanding::name).replace('_', " ");
    badge(if record.summary().is_some() { Tone::Good } else { Tone::Warn }, name)
}

fn forms(view: &View, record: &ArticleRecord, review: &Review, editor: &EditorName) -> Markup {
    let last = review.drafts.last();
    let headline =
        view.typed("headline").or(last.map(|it| &*it.headline)).or(record.article.title.as_deref());
    let summary = view.typed("summary").or(last.map(|it| &*it.summary));
    let topics = view.bot().policy.summary.topic_names();
    let save = match (&review.standing, view.typed("accept"), &review.new_title) {
        (_, Some(_), _) => "Accept it all the same",
        (ReviewStanding::Story, _, Some(_)) => "Save and confirm",
        (ReviewStanding::Story | ReviewStanding::Hidden, ..) => "Save",
        (ReviewStanding::ReplacedBy(_), ..) => "Serve it beside its replacement",
        _ => "Approve and serve",
    };
    html! {
        form.card.stack #summary-form method="post" action=(ARTICLE) {
            (hidden_fields(&[("id", &record.id.to_string()), ("revision", &review.revision()), ("accept", view.typed("accept").unwrap_or_default())]))
            (trouble(record))
            label for="headline" { "Headline" }
            input #headline name="headline" value=[headline] dir="auto";
            label for="summary" { "Summary" span { "At most " (view.bot().policy.summary.max_words) " words" } }
            textarea #summary name="summary" rows="7" dir="auto" { (summary.unwrap_or_default()) }
            .fields {
                @if topics.len() > 1 {
                    label { "Topic" select name="topic" {
                        option value="" { @if review.topics.is_empty() { "None" } @else { (review.topics.join(", ")) } }
                        @for topic in topics.into_iter().filter(|topic| review.topics != [*topic]) {
                            option selected[view.typed("topic") == Some(topic)] { (topic) }
                        }
                    } }
                }
                (editor.field())
            }
            .decision {
                button.primary name="action" value="edit" { (save) }
                @match review.standing {
                    ReviewStanding::Hidden => button name="action" value="unhide" { "Unhide" },
                    ReviewStanding::ReplacedBy(_) => {},
                    _ => {
                        button name="action" value="retry" { "Summarize again" }
                        button name="action" value="hide" { "Hide" }
                    }
                }
            }
        }
        @if !review.drafts.is_empty() {
            section.card #drafts {
                header { h2 { "Drafts" } }
                .padded { @for (number, one) in (1..).zip(&review.drafts) { (draft(number, one, evidence(one))) } }
            }
        }
    }
}

fn evidence(draft: &Draft) -> Markup {
    html! {
        ul.muted { @for doubt in &draft.doubts { li.sentence { (doubt) } } }
        @if !draft.evidence.is_empty() {
            details {
                summary { "The checker's passages" }
                @for one in &draft.evidence {
                    p dir="auto" { b { (one.claim) } }
                    ul { @for passage in &one.passages { li dir="auto" { (passage) } } }
                }
            }
        }
    }
}

fn account(other: &ArticleRecord, now: Timestamp) -> Markup {
    html! {
        li.plain {
            a href=(article_address(other)) dir="auto" { (other.article.title.as_deref().unwrap_or(other.article.url.as_str())) }
            " " (standing(other))
            (byline(other, now))
        }
    }
}

fn history(review: &Review) -> Markup {
    html! {
        @if !review.history.is_empty() {
            section.card #history {
                header { h2 { "History" } }
                ol.warnings {
                    @for past in review.history.iter().rev() {
                        li.plain {
                            span.sentence { (past.action.name()) " by " bdi { (past.by.as_deref().unwrap_or("its publisher")) } }
                            p { (moment(past.at)) }
                            @if let Some(served) = &past.served { p dir="auto" { "Until then: " b { (served.headline) } " " (served.summary) } }
                        }
                    }
                }
            }
        }
    }
}
