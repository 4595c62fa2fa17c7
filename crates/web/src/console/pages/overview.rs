//! The run, what needs a person, and each site's health.

use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use axum::{Extension, Form};
use jiff::Timestamp;
use mannerly_crawl::OutcomeGroup::{Failed, Kept, Skipped};
use mannerly_crawl::Scheduler;
use mannerly_crawl::status::{Health, RunStatus, SiteStatus, Status};
use mannerly_engine::Runs;
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use crate::api::RefusedSettings;
use crate::console::format::{ahead, counted, number, relative, span};
use crate::console::kept;
use crate::console::layout::Section;
use crate::console::parts::{self, Tone, badge, empty, figure, heading, pager};
use crate::console::view::{Answer, Failure, View};

const SITES: usize = 25;
const WARNINGS: usize = 6;
const OUTCOMES: usize = 6;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shown {
    /// Of the sites, counted from 0.
    page: usize,
    all_warnings: bool,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum CrawlAction {
    Start,
    Pause,
    Resume,
}

pub(crate) async fn control_crawl(view: View, Form(action): Form<CrawlAction>) -> Answer {
    let bot = view.bot();
    match action {
        CrawlAction::Start => {
            let started = Scheduler::new(bot.store.clone(), bot.policy.clone()).start_or_join().await;
            started.map_err(|error| Failure::new(StatusCode::CONFLICT, error))?;
        }
        CrawlAction::Pause => Runs::new(&bot.store).set_paused(true).await?,
        CrawlAction::Resume => Runs::new(&bot.store).set_paused(false).await?,
    }
    Ok(Redirect::to("/").into_response())
}

pub(crate) async fn show(
    view: View,
    refused: Option<Extension<RefusedSettings>>,
    Query(shown): Query<Shown>,
) -> Answer {
    let policy = &view.bot().policy;
    let status = Status::read(&view.bot().store, Some(policy)).await?;
    let is_going = status.run.as_ref().is_some_and(|run| run.finished_at.is_none());
    let kept = kept::total(view.bot()).await;
    let lead = html! {
        (policy.bot.name) " · "
        @match status.next_run_at {
            Some(at) => { "runs at " (policy.schedule) " · next " (ahead(at, status.at)) },
            None => "runs only when asked",
        }
        br;
        (kept)
    };
    let actions = html! {
        form method="post" action="/console/crawl" {
            @if status.paused {
                button #resume .primary name="action" value="resume" { "Resume crawling" }
            } @else {
                button #pause name="action" value="pause" { "Pause crawling" }
                @if !is_going && !status.sites.is_empty() { button #start .primary name="action" value="start" { "Run now" } }
            }
        }
    };
    let content = html! {
        #live data-every=(if is_going && !status.paused { 2 } else { 20 }) {
            (heading("Overview", lead, actions))
            @if let Some(Extension(RefusedSettings(why))) = &refused {
                (parts::notice(Tone::Bad, html! { "The bot goes on with its last usable settings: " (why) }))
            }
            @match &status.run {
                Some(run) => (run_card(run, &status, policy.preset)),
                None if status.sites.is_empty() => section.card {
                    (empty("Nothing to crawl yet", html! { a href="/console/sources" { "Add your first source" } ", and its runs will show here." }))
                },
                None => section.card { (empty("No run yet", html! { "One starts on schedule, or when you choose Run now." })) },
            }
            @if status.run.is_some() || !status.warnings.is_empty() {
                .columns { (warnings_card(&status, shown.all_warnings)) @if let Some(run) = &status.run { (outcomes_card(run)) } }
            }
            @if !status.sites.is_empty() { (sites_card(&status, shown.page)) }
        }
    };
    Ok(view.page(Section::Overview, "Overview", content))
}

fn run_card(run: &RunStatus, status: &Status, preset: Preset) -> Markup {
    let (tally, sites) = (&run.tally, run.sites_done + run.sites_left);
    let kept = if preset == Preset::News { "articles" } else { "product pages" };
    html! {
        section.card #run {
            header {
                h2 { "Run " (run.number) }
                @match run.finished_at {
                    Some(_) => (badge(Tone::Good, "Finished")),
                    None if status.paused => (badge(Tone::Warn, "Paused")),
                    None => (badge(Tone::Busy, "Running")),
                }
                p.aside { (timing(run, status.at)) }
            }
            @if run.finished_at.is_none() {
                .progress {
                    progress value=(run.sites_done as f64 + under_way(status)) max=(sites.max(1)) aria-label="Sites done" {}
                    span { (number(run.sites_done)) " of " (counted(sites, "site")) " done" }
                }
            }
            dl.figures {
                (figure("Requests", number(tally.requests), format!("to {}", counted(sites, "site"))))
                (figure("Kept", number(tally.of(Kept)), kept))
                (figure("Skipped", number(tally.of(Skipped)), "on purpose"))
                (figure("Failed", number(tally.of(Failed)), "after any retries"))
            }
            @for migration in &status.migrations {
                footer { "A migration is rebuilding " (migration.description) ": " (counted(migration.items_read, "item")) " read so far." }
            }
            @if let Some(before) = &status.previous_run {
                footer {
                    "Run " (before.number) ": " (counted(before.tally.requests, "request")) ", "
                    (number(before.tally.of(Kept))) " kept, " (number(before.tally.of(Failed))) " failed. "
                    (timing(before, status.at)) "."
                }
            }
        }
    }
}

/// How many sites' worth of pages the unfinished shops have been through. One shop can take all day.
fn under_way(status: &Status) -> f64 {
    let share = |site: &SiteStatus| {
        let pages = site.pages.filter(|pages| *pages > 0 && site.health == Health::Crawling)?;
        Some(((site.tally.of(Kept) + site.tally.of(Failed)) as f64 / pages as f64).min(0.99))
    };
    status.sites.iter().filter_map(share).sum()
}

fn timing(run: &RunStatus, now: Timestamp) -> Markup {
    html! {
        @match run.finished_at {
            Some(end) => { "Ended " (relative(end, now)) ", after " (span(run.started_at, end)) },
            None => { "Began " (relative(run.started_at, now)) },
        }
    }
}

fn warnings_card(status: &Status, all: bool) -> Markup {
    let count = status.warnings.len();
    let shown = if all { count } else { count.min(WARNINGS) };
    html! {
        section.card #warnings {
            header { h2 { "Needs a person" } @if count > 0 { span.count { (number(count)) } } }
            @if count == 0 {
                (empty("All is well", html! { "Stopped sites, shops that are too big and requests to review would show here." }))
            } @else {
                (parts::warnings(&status.warnings[..shown], true))
            }
            @if shown < count { footer { a href="/?all_warnings=true" { "Show all " (number(count)) } } }
        }
    }
}

fn outcomes_card(run: &RunStatus) -> Markup {
    let mut outcomes: Vec<_> = run.tally.outcomes.iter().collect();
    outcomes.sort_by_key(|(outcome, count)| (std::cmp::Reverse(**count), outcome.group()));
    let most = outcomes.first().map_or(1, |(_, count)| **count);
    let rest: u64 = outcomes.iter().skip(OUTCOMES).map(|(_, count)| **count).sum();
    html! {
        section.card {
            header { h2 { "What became of each address" } }
            @if outcomes.is_empty() { (empty("Nothing yet", html! { "Addresses are counted as they are dealt with." })) }
            ul.bars {
                @for (outcome, count) in outcomes.into_iter().take(OUTCOMES) {
                    li.(Tone::of_group(outcome.group()).class()) {
                        span.sentence { (outcome) } b { (number(count)) }
                        progress value=(count) max=(most) aria-hidden="true" {}
                    }
                }
            }
            @if rest > 0 { footer { "And " (number(rest)) " more. Each site's page says what was left out." } }
        }
    }
}

fn sites_card(status: &Status, page: usize) -> Markup {
    let last = (status.sites.len() - 1) / SITES;
    let page = page.min(last);
    let shown = status.sites.chunks(SITES).nth(page).unwrap_or_default();
    let to = |name, page: usize| (name, format!("/?page={page}#sites"));
    html! {
        section.card #sites {
            header { h2 { "Sites" } span.count { (number(status.sites.len())) } p.aside { "The worst off first" } }
            (parts::sites(shown, status.at))
            (pager(page.checked_sub(1).map(|page| to("Previous", page)), (page < last).then(|| to("Next", page + 1))))
        }
    }
}
