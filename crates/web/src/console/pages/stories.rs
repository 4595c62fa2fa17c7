//! Stories as an app would show them, and the summaries that were held back.

use axum::extract::Query;
use axum::response::Response;
use jiff::Timestamp;
use mannerly_crawl::{ArticleRecord, StoryPage, StoryQuery};
use mannerly_news::Stories;
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use crate::console::format::{link, relative};
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, explained, heading, outside, pager, tabs};
use crate::console::view::{Answer, View};

const READY: &str = "/console/stories";
const HELD: &str = "/console/stories/held";
const PER_PAGE: usize = 24;

#[derive(Deserialize)]
pub(crate) struct Position {
    after: Option<String>,
}

impl Position {
    fn after(&self) -> Option<String> {
        self.after.clone().filter(|it| it.len() < 200 && it.bytes().all(|byte| matches!(byte, b' '..=b'~')))
    }
}

pub(crate) async fn list(view: View, Query(position): Query<Position>) -> Answer {
    let view = view.of_job(Preset::News);
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let mut query = StoryQuery::newest(PER_PAGE);
    query.after = position.after();
    let found = Stories::new(store).newest(&query, Some(policy.keep.unshown)).await?;
    let content = html! {
        @if policy.preset != Preset::News {
            section.card { (empty("This bot collects prices", html! { "Stories come from a bot whose policy has " code { "preset = \"news\"" } "." })) }
        } @else if found.records.is_empty() {
            section.card { (empty("No stories yet", html! { "They are written after each run, from the articles of your " a href="/console/sources" { "sources" } "." })) }
        }
        .stories { @for record in &found.records { (story(record, store.now())) } }
    };
    Ok(frame(&view, READY, &position, &found, content))
}

pub(crate) async fn held(view: View, Query(position): Query<Position>) -> Answer {
    let view = view.of_job(Preset::News);
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let found = Stories::new(store).held(PER_PAGE, position.after(), Some(policy.keep.unshown)).await?;
    let content = html! {
        @if found.records.is_empty() {
            section.card { (empty("Nothing is held back", html! { "A summary that fails its checks never reaches the app. It would show here, with the reasons." })) }
        }
        @for record in &found.records { (held_summary(record, store.now())) }
    };
    Ok(frame(&view, HELD, &position, &found, content))
}

fn frame(view: &View, path: &str, position: &Position, found: &StoryPage, content: Markup) -> Response {
    let choice = tabs(
        "Stories",
        [("Ready", READY), ("Held back", HELD)].map(|(name, to)| (name, to.into(), to == path)),
    );
    let (title, lead) = match path {
        READY => ("Stories", "As the app gets them, newest first."),
        _ => ("Held summaries", "These failed their checks, and the app never sees them."),
    };
    let page = html! {
        (heading(title, lead, choice))
        (content)
        (pager(
            position.after.as_ref().map(|_| ("Newest", path.to_owned())),
            found.next.as_ref().map(|next| ("Older", link(path, &[("after", next)]))),
        ))
    };
    view.page(Section::Stories, title, page)
}

fn story(record: &ArticleRecord, now: Timestamp) -> Markup {
    let (article, Some(draft)) = (&record.article, record.summary()) else { return html! {} };
    html! {
        article.card.story {
            @if let Some(picture) = &article.image_url {
                figure {
                    img src=(picture) alt="" loading="lazy" referrerpolicy="no-referrer";
                    figcaption { "Picture: " (article.publication) }
                }
            }
            .padded {
                p.byline { b dir="auto" { (article.publication) } " · " (relative(article.time(), now)) }
                h2 dir="auto" { (draft.headline) }
                p dir="auto" { (draft.summary) }
            }
            footer {
                (outside(&article.url, "Read the original"))
                span {
                    @if article.shown { (badge(Tone::Good, "Shown")) " " }
                    (badge(Tone::Plain, if draft.is_extract() { "Extract" } else { "Model-written" }))
                }
            }
        }
    }
}

fn held_summary(record: &ArticleRecord, now: Timestamp) -> Markup {
    let (article, Some(review)) = (&record.article, &record.review) else { return html! {} };
    html! {
        article.card.held {
            .padded {
                p.byline { b dir="auto" { (article.publication) } " · " (relative(article.time(), now)) }
                h2 dir="auto" { (article.title.as_deref().unwrap_or(article.url.as_str())) }
                @if let Some(reason) = &review.reason { p.trouble.sentence { (reason) } }
                @for (number, draft) in (1..).zip(&review.drafts) {
                    blockquote {
                        p.byline { "Draft " (number) @if let Some(writer) = &draft.writer { ", by " (writer) } }
                        p dir="auto" { b { (draft.headline) } br; (draft.summary) }
                        ul.trouble { @for fault in &draft.faults { li.sentence { (fault) } } }
                    }
                }
            }
            footer { (outside(&article.url, "Read the original")) (explained(&article.url, "What happened to it")) }
        }
    }
}
