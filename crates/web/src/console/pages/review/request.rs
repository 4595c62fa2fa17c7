//! One waiting request, as a form on which to decide it.

use mannerly_crawl::{Ask, Channel, Claim, KeptPage, Target};
use mannerly_publisher::{SHORT_ID, Standing};
use maud::{Markup, html};

use super::PATH;
use super::decision::field_of;
use crate::console::format::relative;
use crate::console::parts::{Tone, badge, outside};
use crate::console::view::{Failure, View};

/// `page` is the page of the list to come back to.
pub(super) async fn card(view: &View, claim: Claim, page: usize) -> Result<Markup, Failure> {
    let bot = view.bot();
    // A form that was refused comes back as it was ticked, so that sending it again grants nothing more.
    let refused = view.receipt.as_deref().filter(|it| it.is_about(("request", claim.id.as_str())));
    let is_ticked = |name: &str, value: &str| refused.map(|it| it.typed(name).any(|typed| typed == value));
    let (progress, noun) = (bot.service.progress(claim).await?, bot.service.page_noun());
    let (claim, mut asks) = (&progress.claim, Vec::new());
    for (ask, standing) in progress.asks() {
        asks.push(html! {
            (asked(ask, standing, &is_ticked))
            @if ask.is_unmatched() { (nearest(&bot.service.nearest_kept(ask).await?, noun, &is_ticked)) }
        });
    }
    let has_open = claim.asks.iter().any(Ask::is_open);
    let is_all_granted = !has_open && !claim.asks.is_empty();
    Ok(html! {
        article.card.request id={ "request-" (claim.id) } {
            form method="post" action={ (PATH) "/" (claim.id) } {
                input type="hidden" name="waiting" value=(page);
                input type="hidden" name="request" value=(claim.id);
                .padded {
                    p.byline {
                        code title=(claim.id) { (claim.id.as_str()[..SHORT_ID]) } " "
                        b { (claim.sender.as_deref().unwrap_or("No sender given")) }
                        @if claim.sender.is_some() && !claim.authenticated { " (unverified)" }
                        @if claim.channel == Channel::Mail { " · by mail · " } @else { " · through the form · " }
                        (relative(claim.received_at, bot.store.now()))
                    }
                    @if claim.asks.is_empty() { h2 { "No request was read in it" } }
                    @for ask in &asks { (ask) }
                    @if !claim.subject.is_empty() || !claim.message.is_empty() {
                        blockquote dir="auto" {
                            @if !claim.subject.is_empty() { p { b { (claim.subject) } } }
                            p.typed { (claim.message) }
                        }
                    }
                    ul.trouble { @for reason in &claim.reasons { li.sentence { (reason) } } }
                }
                .padded.other {
                    label {
                        @if has_open { "Approve this instead" } @else if is_all_granted { "Also approve" } @else { "Approve this" }
                        input name="target" value=[refused.and_then(|it| it.typed("target").next())] required[claim.asks.is_empty()] placeholder={ "Domains to opt out, or " (noun) "s to take down" };
                    }
                    label.tick {
                        input type="checkbox" name="target_purge" checked[is_ticked("target_purge", "on").unwrap_or(false)];
                        span { "Also remove all that was kept from the domains typed here" }
                    }
                }
                footer {
                    .decision {
                        button.primary name="approved" value="ticked" { @if is_all_granted { "Approve and close" } @else { "Approve" } }
                        button name="approved" value="false" formnovalidate { "Dismiss" }
                    }
                    span { "A removal cannot be undone." }
                }
            }
        }
    })
}

fn asked(ask: &Ask, standing: Standing, is_ticked: &impl Fn(&str, &str) -> Option<bool>) -> Markup {
    let (tone, label) = match standing {
        Standing::Waiting => {
            let (name, value) = field_of(ask);
            return html! { label.tick { input type="checkbox" name=(name) value=(value) checked[is_ticked(name, &value).unwrap_or(true)]; h2.sentence { (ask) } } };
        }
        Standing::NothingKept => (Tone::Warn, "nothing was kept there".to_owned()),
        Standing::RemovedInPart => (Tone::Warn, "removed in part".to_owned()),
        Standing::Lifted => (Tone::Warn, "lifted".to_owned()),
        Standing::UnderWay => (Tone::Busy, standing.to_string()),
        Standing::Declined => (Tone::Plain, standing.to_string()),
        _ => (Tone::Good, standing.to_string()),
    };
    html! { h2.sentence { (ask) " " (badge(tone, label)) } }
}

fn nearest(pages: &[KeptPage], noun: &str, is_ticked: &impl Fn(&str, &str) -> Option<bool>) -> Markup {
    html! {
        @if pages.is_empty() {
            p.muted { "The address is blocked. No " (noun) " like it is kept from that site." }
        } @else {
            p.muted { "The address is blocked. These are the nearest that are kept; tick any that was meant." }
        }
        @for page in pages {
            label.tick {
                input type="checkbox" name="nearest" value=(page.url) checked[is_ticked("nearest", page.url.as_str()).unwrap_or(false)]
                    aria-label=(Target::Takedown(page.url.clone()));
                span { @if let Some(title) = &page.title { b dir="auto" { (title) } br; } (outside(&page.url, page.url.as_str())) }
            }
        }
    }
}
