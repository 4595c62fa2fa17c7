//! A publisher's request, as the operator reads it.

use anyhow::Result;
use mannerly_crawl::{Ask, Channel, Claim, ClaimState, DeliveryState, LinkState};
use mannerly_publisher::{ClaimService, Handled, Outcome, Progress, SHORT_ID, Standing, pasted};
use url::Url;

use super::service::MailArguments;
use crate::commands::Rejects;
use crate::output::{Table, printable, say};

pub(super) async fn show(service: &ClaimService, claim: Claim) -> Result<()> {
    let progress = service.progress(claim).await?;
    let claim = &progress.claim;
    let channel = if claim.channel == Channel::Mail { "mail" } else { "web" };
    let mut table = Table::default();
    table.row(["Request", claim.id.as_str()]);
    table.row(["Received", &format!("{:.0}, by {channel}", claim.received_at)]);
    table.row(["From", &sender(claim)]);
    table.row(["State", &state(&progress)]);
    progress.asks().for_each(|(ask, standing)| table.row(["Asks", &describe(ask, standing)]));
    claim.original.iter().for_each(|original| table.row(["Original", original]));
    if !claim.subject.is_empty() {
        table.row(["Subject", &claim.subject]);
    }
    table.print()?;
    // The bar keeps the sender's lines from passing for ours.
    claim.message.lines().try_for_each(|line| say!("| {}", printable(line, 8000)))?;
    print_nearest(service, claim).await
}

pub(super) async fn print_outcome(
    handled: &Handled,
    service: &ClaimService,
    mail: &MailArguments,
    rejects: &mut Rejects,
) -> Result<()> {
    let (claim, progress) = (&handled.claim, service.progress(handled.claim.clone()).await?);
    say!("request {} {}", short_id(claim), printable(&state(&progress), 2000))?;
    progress.asks().try_for_each(|(ask, standing)| say!("  {}", describe(ask, standing)))?;
    print_nearest(service, claim).await?;
    handled.unsent.iter().for_each(|error| rejects.add(short_id(claim), error));
    let is_owed =
        claim.reply != DeliveryState::Unwanted && claim.state != ClaimState::Dismissed && !handled.is_repeat;
    if is_owed && (mail.mailer().is_none() || service.contact().is_none()) {
        eprintln!("note: the sender got no confirmation; that takes a policy, and --sendmail or --outbox");
    } else if is_owed
        && claim.state == ClaimState::Waiting
        && claim.link_state == LinkState::Due
        && service.public_url().is_none()
    {
        eprintln!("note: the sender got no link on which to choose; that takes --public-url");
    }
    Ok(())
}

/// For each takedown that found nothing, the pages that it may have meant and the command that removes each.
async fn print_nearest(service: &ClaimService, claim: &Claim) -> Result<()> {
    let (noun, approve) =
        (service.page_noun(), format!("mannerly optout review {} --approve", short_id(claim)));
    for ask in claim.asks.iter().filter(|ask| ask.is_unmatched() && claim.state == ClaimState::Waiting) {
        let pages = service.nearest_kept(ask).await?;
        match pages.len() {
            0 => say!("\nNo kept {noun} is near the request to {ask}.")?,
            _ => say!("\nThe kept {noun}s that are nearest the request to {ask}:")?,
        }
        for page in pages {
            say!("  {}", printable(page.title.as_deref().unwrap_or("(no title)"), 200))?;
            say!("    {approve} --take-down {}", argument(&page.url))?;
        }
        say!("To close the request and remove nothing more: {approve}")?;
    }
    Ok(())
}

/// The address as a shell passes it on, and as `--take-down` reads it back, unchanged.
fn argument(url: &Url) -> String {
    let is_kept_whole = pasted::split(url.as_str()).eq([url.as_str()]);
    let text = if is_kept_whole { url.to_string() } else { format!("<{url}>") };
    format!("'{}'", text.replace('\'', r"'\''"))
}

pub(super) fn short_id(claim: &Claim) -> &str {
    &claim.id.as_str()[..SHORT_ID]
}

pub(super) fn sender(claim: &Claim) -> String {
    match &claim.sender {
        Some(sender) if claim.authenticated => sender.clone(),
        Some(sender) => format!("{sender} (unverified)"),
        None => "unknown".to_owned(),
    }
}

pub(super) fn state(progress: &Progress) -> String {
    match progress.outcome() {
        Outcome::Waiting => format!("waits for review: {}", progress.claim.reasons.join("; ")),
        Outcome::UnderWay => {
            "is under way; `serve` or the stack finishes it, and so does --approve".to_owned()
        }
        Outcome::Done => "done".to_owned(),
        Outcome::Dismissed => "dismissed".to_owned(),
        outcome => outcome.to_string(),
    }
}

fn describe(ask: &Ask, standing: Standing) -> String {
    match (ask.done_at, ask.proof, standing) {
        (.., Standing::Waiting) => format!("{ask}: not done"),
        (Some(at), Some(proof), Standing::Done | Standing::Removed) => {
            format!("{ask}: {standing} at {at:.0}, verified by {proof}")
        }
        (_, Some(proof), _) => format!("{ask}: {standing}; the request was verified by {proof}"),
        _ => format!("{ask}: {standing}"),
    }
}
