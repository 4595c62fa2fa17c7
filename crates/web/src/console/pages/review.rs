//! Opt-outs and takedowns that wait for a person, and the opt-out list.

mod decision;
mod request;

use axum::extract::Query;
use mannerly_crawl::{ClaimId, OptOut};
use mannerly_engine::OptOuts;
use mannerly_publisher::{Outcome, Progress, SHORT_ID, Standing};
use maud::{Markup, html};
use serde::Deserialize;

pub(crate) use self::decision::decide;
use crate::console::format::{day, number};
use crate::console::layout::Section;
use crate::console::parts::{Tone, empty, heading, notice, pager};
use crate::console::view::{Answer, View};

const PATH: &str = "/console/review";
const REQUESTS_PER_PAGE: usize = 25;
const OPT_OUTS_PER_PAGE: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Shown {
    /// The id of the request that was just decided on.
    decided: String,
    /// A notice or a reply could not be sent.
    unsent: bool,
    /// The page of waiting requests.
    waiting: usize,
    /// The page of the opt-out list.
    page: usize,
}

pub(crate) async fn list(view: View, Query(shown): Query<Shown>) -> Answer {
    let bot = view.bot();
    let (waiting, opt_outs) = (bot.service.waiting().await?, OptOuts::new(&bot.store).all().await?);
    let decided = match ClaimId::parse(&shown.decided) {
        Some(id) => Some(bot.service.progress(bot.service.claim(&id).await?).await?),
        None => None,
    };
    let last = waiting.len().saturating_sub(1) / REQUESTS_PER_PAGE;
    let page = shown.waiting.min(last);
    let (first, mut cards) = (page * REQUESTS_PER_PAGE, Vec::new());
    for claim in waiting.iter().skip(first).take(REQUESTS_PER_PAGE) {
        cards.push(request::card(&view, claim.clone(), page).await?);
    }
    let to = |name, page: usize| (name, format!("{PATH}?waiting={page}"));
    let content = html! {
        (heading("Review", "Opt-outs and takedowns that need a person. Those that are clear and verified take effect at once.", html! {}))
        @if let Some(decided) = &decided { (result(decided)) }
        @if shown.unsent { (notice(Tone::Bad, "The reply could not be sent. The server's log says why.")) }
        @if waiting.is_empty() {
            section.card { (empty("Nothing waits for review", html! { "Publishers ask by mail or through the opt-out form." })) }
        }
        @if last > 0 {
            p.muted { (number(first + 1)) " to " (number(first + cards.len())) " of " (number(waiting.len())) " that wait, oldest first" }
        }
        @for card in &cards { (card) }
        (pager(page.checked_sub(1).map(|page| to("Previous", page)), (page < last).then(|| to("Next", page + 1))))
        (opt_out_list(&opt_outs, shown.page))
    };
    Ok(view.page(Section::Review, "Review", content))
}

/// What came of a decision, as the request now stands.
fn result(progress: &Progress) -> Markup {
    let (tone, words) = match progress.outcome() {
        Outcome::Waiting => (Tone::Warn, "still waits for review".to_owned()),
        Outcome::UnderWay => (Tone::Busy, "was approved, and the removal goes on by itself".to_owned()),
        Outcome::Dismissed => (Tone::Good, "was dismissed".to_owned()),
        outcome => (Tone::Good, outcome.to_string()),
    };
    let decided = progress.asks().filter(|(_, standing)| *standing != Standing::Waiting);
    let content = html! {
        "Request " code { (progress.claim.id.as_str()[..SHORT_ID]) } " " (words) "."
        ul { @for (ask, standing) in decided { li.sentence { (ask) ": " (standing) } } }
    };
    notice(tone, content)
}

fn opt_out_list(opt_outs: &[OptOut], page: usize) -> Markup {
    let last = opt_outs.len().saturating_sub(1) / OPT_OUTS_PER_PAGE;
    let page = page.min(last);
    let to = |name, page: usize| (name, format!("{PATH}?page={page}#opt-outs"));
    html! {
        section.card #opt-outs {
            header { h2 { "Opt-out list" } span.count { (number(opt_outs.len())) } p.aside { "Never visited, subdomains included" } }
            @match opt_outs.chunks(OPT_OUTS_PER_PAGE).nth(page) {
                None => (empty("Nobody has opted out", html! { code { "mannerly optout add DOMAIN" } " adds a domain yourself." })),
                Some(shown) => table {
                    thead { tr { th { "Domain" } th.wide { "On what grounds" } th { "Since" } } }
                    tbody {
                        @for opt_out in shown {
                            tr {
                                td.main { b { (opt_out.domain) } @if let Some(asker) = &opt_out.asked_by { small { (asker) } } }
                                td.wide.muted.whole { span.sentence { (opt_out.verified_by) } }
                                td.muted.whole { (day(opt_out.added_at)) }
                            }
                        }
                    }
                },
            }
            (pager(page.checked_sub(1).map(|page| to("Previous", page)), (page < last).then(|| to("Next", page + 1))))
        }
    }
}
