//! A run's edition, as the app gets it, with the reason for each event's place.

use axum::extract::Query;
use axum::http::StatusCode;
use jiff::Timestamp;
use mannerly_news::{EditionEvent, Editions};
use mannerly_rules::Preset;
use maud::{Markup, html};

use super::{EDITION, PER_PAGE, Wanted, article_address, frame, story};
use crate::console::format::{counted, moment};
use crate::console::parts::{Tone, empty, notice, pager};
use crate::console::view::{Answer, Failure, View};

pub(crate) async fn show(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::News);
    let (store, keep) = (&view.bot().store, Some(view.bot().policy.keep.unshown));
    let (editions, filter) = (Editions::new(store), wanted.filter()?);
    let Some(edition) = editions.get(wanted.number).await? else {
        let help = html! { "A run has one once its summaries are done, unless it brought no story." };
        let content = html! { section.card { (empty("No such edition", help)) } };
        return Ok(frame(&view, EDITION, "Edition", "One story for each event, best first.", content));
    };
    let (edition, page) = match wanted.after().and_then(|place| place.parse().ok()) {
        None => editions.first_page(edition, PER_PAGE, &filter, keep).await?,
        from => {
            let revised = || {
                Failure::new(
                    StatusCode::CONFLICT,
                    "The edition has changed since. Open its first page again.",
                )
            };
            let page = editions.page(&edition, from, PER_PAGE, &filter, keep).await?.ok_or_else(revised)?;
            (edition, page)
        }
    };
    let earlier = editions.list(Some(edition.number), 1).await?.pop();
    let earlier =
        earlier.map(|it| ("The edition before", wanted.link(EDITION, &[("number", &it.number.to_string())])));
    let number = edition.number.to_string();
    let more = page.next.map(|place| {
        ("More events", wanted.link(EDITION, &[("number", &number), ("after", &place.to_string())]))
    });
    let content = html! {
        @if edition.waiting > 0 {
            (notice(Tone::Warn, html! { "It was made with " a href="/console/stories/waiting" { (counted(edition.waiting, "article")) } " still waiting for a summary." }))
        }
        (wanted.form(EDITION))
        @if page.events.is_empty() { section.card { (empty("No event to show", html! { "None matches the filter, or their stories have gone." })) } }
        .stories { @for one in &page.events { (event(one, store.now())) } }
        (pager(earlier, more))
    };
    let lead =
        format!("{}, best first. Made {}.", counted(edition.events, "event"), moment(edition.published_at));
    Ok(frame(&view, EDITION, &format!("Edition {number}"), &lead, content))
}

fn event(event: &EditionEvent, now: Timestamp) -> Markup {
    let more = html! {
        @if !event.others.is_empty() {
            p.byline {
                "Also in "
                @for (place, other) in event.others.iter().enumerate() {
                    @if place > 0 { ", " }
                    a href=(article_address(other)) title=[&other.article.title] { bdi { (other.article.publication) } }
                }
            }
        }
        p.byline { "Rank: " (event.rank.explanation()) @if event.is_continued { ". It has a story outside this edition." } }
    };
    story(&event.story, now, more)
}
