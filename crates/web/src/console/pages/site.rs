//! One site: its sources, its pace, its robots.txt, and what was asked of it and what was not.

use axum::extract::Path;
use axum::http::StatusCode;
use jiff::Timestamp;
use mannerly_crawl::OutcomeGroup;
use mannerly_crawl::audit::spell_out;
use mannerly_crawl::status::{RobotsReading, SiteDetail};
use mannerly_rules::{Policy, Site};
use maud::{Markup, html};
use url::Url;

use super::sources;
use crate::console::format::{ahead, host, number, path, relative};
use crate::console::layout::Section;
use crate::console::parts::{self, Tone, badge, empty, explained, figure, heading, site_address};
use crate::console::view::{Answer, Failure, View};

const RULES: usize = 200;
const SOURCES: usize = 50;

pub(crate) async fn show(view: View, Path(name): Path<String>) -> Answer {
    let unknown = || Failure::new(StatusCode::NOT_FOUND, format!("Nothing is known of the site {name}."));
    let site = Site::of(&Url::parse(&format!("https://{name}/")).map_err(|_| unknown())?);
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let (detail, now) = (SiteDetail::read(store, policy, &site).await?, store.now());
    if detail.sources.is_empty() && detail.status.last_turn_at.is_none() {
        return Err(unknown());
    }
    let lead = html! {
        (parts::health(detail.status.health))
        @if let Some(at) = detail.status.last_turn_at { " Last turn " (relative(at, now)) }
    };
    let shown = &detail.sources[..detail.sources.len().min(SOURCES)];
    let table = sources::table::of(&view, shown, &site_address(&site)).await?;
    let content = html! {
        a.back href="/console/sources" { "Sources" }
        (heading(site.as_str(), lead, html! {}))
        @if !detail.warnings.is_empty() { section.card { (parts::warnings(&detail.warnings, false)) } }
        section.card { (figures(&detail, policy, now)) }
        .columns { (left_out(&detail)) (robots(&detail.robots, now)) }
        (requests(&detail, now))
        @if !detail.sources.is_empty() {
            section.card #sources {
                header { h2 { "Sources on this site" } span.count { (number(detail.sources.len())) } }
                (table)
                @if detail.sources.len() > SOURCES { footer { a href={ "/console/sources?q=" (site) } { "Show them all" } } }
            }
        }
    };
    Ok(view.page(Section::Sources, site.as_str(), content))
}

fn figures(detail: &SiteDetail, policy: &Policy, now: Timestamp) -> Markup {
    let (status, site) = (&detail.status, &detail.status.site);
    let wait = policy.pace.wait(site, detail.crawl_delay);
    let why = html! {
        @match detail.held_until {
            Some(until) => { "next request " (ahead(until, now)) " at the earliest" },
            None if wait > policy.pace.delay_for(site) => "between requests, by its Crawl-delay",
            None => "between requests, by the policy",
        }
    };
    let kept = html! {
        @match status.last_kept_at { Some(at) => { "most recently " (relative(at, now)) }, None => "nothing so far" }
    };
    html! {
        dl.figures {
            (figure("Pace", spell_out(wait), why))
            (figure("Requests", number(status.tally.requests), "in its latest run"))
            (figure("Kept", number(status.tally.of(OutcomeGroup::Kept)), kept))
            @match status.pages {
                Some(pages) => (figure("Pages listed", number(pages), "that want a visit")),
                None => (figure("Failed", number(status.tally.of(OutcomeGroup::Failed)), "after any retries")),
            }
        }
    }
}

fn left_out(detail: &SiteDetail) -> Markup {
    let outcomes = detail.status.tally.outcomes.iter();
    let mut outcomes: Vec<_> = outcomes.filter(|(outcome, _)| outcome.group() > OutcomeGroup::Read).collect();
    outcomes.sort_by_key(|(outcome, count)| std::cmp::Reverse((outcome.group(), **count)));
    html! {
        section.card #skipped {
            header { h2 { "Skipped or failed" } p.aside { "In its latest run" } }
            @if outcomes.is_empty() { (empty("Nothing was left out", html! { "Each reason would show here, with an example." })) }
            ul.warnings {
                @for (outcome, count) in outcomes {
                    li.(Tone::of_group(outcome.group()).class()) {
                        .between { span.sentence { (outcome) } b { (number(count)) } }
                        @if let Some(example) = detail.examples.get(outcome) {
                            p { (explained(&example.url, path(&example.url))) @if let Some(why) = &example.detail { " · " (why) } }
                        }
                    }
                }
            }
        }
    }
}

fn robots(readings: &[RobotsReading], now: Timestamp) -> Markup {
    html! {
        section.card #robots {
            header { h2 { "robots.txt" } p.aside { "As it applies to this bot" } }
            @if readings.is_empty() { (empty("Not read yet", html! { "It is read before any other request to the site." })) }
            @for reading in readings {
                .padded {
                    p.muted { (host(&reading.url)) ", read " (relative(reading.at, now)) }
                    @match &reading.rules {
                        Err(why) => p.trouble { "It could not be read: " (why) "." },
                        Ok(robots) => pre tabindex="0" {
                            @if robots.rules().len() == 0 { "No rule applies.\n" }
                            @for rule in robots.rules().take(RULES) { (rule) "\n" }
                            @if robots.rules().len() > RULES { "… and " (number(robots.rules().len() - RULES)) " more\n" }
                            @if let Some(delay) = robots.crawl_delay() { "Crawl-delay: " (delay.as_secs_f64()) "\n" }
                            @for sitemap in robots.sitemaps().iter().take(RULES) { "Sitemap: " (sitemap) "\n" }
                        },
                    }
                }
            }
        }
    }
}

fn requests(detail: &SiteDetail, now: Timestamp) -> Markup {
    html! {
        section.card #requests {
            header { h2 { "Recent requests" } p.aside { "Times are UTC" } }
            @if detail.requests.is_empty() {
                (empty("No request is on record", html! { "Every request that is sent to the site is listed here." }))
            } @else {
                table {
                    thead { tr { th { "Address" } th { "Status" } th.number.wide { "Bytes" } th.wide { "Sent" } } }
                    tbody {
                        @for request in &detail.requests {
                            tr {
                                td.main {
                                    (explained(&request.url, path(&request.url)))
                                    small { (request.outcome) @if let Some(detail) = &request.detail { ": " (detail) } }
                                }
                                td {
                                    @match request.status {
                                        Some(code @ ..300) => (badge(Tone::Good, code)),
                                        Some(code @ ..400) => (badge(Tone::Plain, code)),
                                        Some(code) => (badge(Tone::Bad, code)),
                                        None => (badge(Tone::Bad, "No answer")),
                                    }
                                }
                                td.number.wide { (number(request.bytes)) }
                                td.wide.muted.whole { (format!("{}", request.at.strftime("%H:%M:%S%.1f"))) " · " (relative(request.at, now)) }
                            }
                        }
                    }
                }
            }
        }
    }
}
