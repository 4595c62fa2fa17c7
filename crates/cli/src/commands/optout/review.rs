//! `mannerly optout review`

use anyhow::{Result, bail};
use mannerly_crawl::{Ask, Target};
use mannerly_publisher::{ClaimError, ClaimService, pasted};
use mannerly_rules::Domain;
use url::Url;

use super::request::{print_outcome, sender, short_id, show, state};
use super::service::MailArguments;
use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::{Table, printable};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The requests to show or settle, by the start of their ids [default: list those that wait]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Do what they ask
    #[arg(long, requires = "ids", conflicts_with = "dismiss")]
    approve: bool,
    /// Close them without doing any more
    #[arg(long, requires = "ids")]
    dismiss: bool,
    /// Approve this opt-out, in place of what still waits
    #[arg(long, value_name = "DOMAIN", requires = "approve", value_parser = domains)]
    opt_out: Vec<Pasted<Domain>>,
    /// With --opt-out, also remove all that was kept from those domains, for good
    #[arg(long, requires = "opt_out")]
    purge: bool,
    /// Approve this takedown, in place of what still waits
    #[arg(long, value_name = "URL", requires = "approve", value_parser = links)]
    take_down: Vec<Pasted<Url>>,
    /// List the settled requests too
    #[arg(long, conflicts_with = "ids")]
    all: bool,
    #[command(flatten)]
    mail: MailArguments,
}

/// All that one argument holds.
#[derive(Clone)]
struct Pasted<T>(Vec<T>);

impl<T> Pasted<T> {
    fn parse(text: &str, one: impl Fn(&str) -> Result<T>) -> Result<Self> {
        let all = pasted::split(text).map(one).collect::<Result<Vec<_>>>()?;
        anyhow::ensure!(!all.is_empty(), "it holds no domain or link");
        Ok(Self(all))
    }
}

fn domains(text: &str) -> Result<Pasted<Domain>> {
    Pasted::parse(text, |domain| Ok(domain.parse()?))
}

fn links(text: &str) -> Result<Pasted<Url>> {
    Pasted::parse(text, |link| Ok(pasted::address(link)?))
}

pub(super) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else {
        return if arguments.ids.is_empty() { Ok(()) } else { bail!(ClaimError::Unknown) };
    };
    if arguments.ids.is_empty() {
        return list(&ClaimService::new(store), arguments.all).await;
    }
    let (service, mut rejects) = (arguments.mail.service_of(deployment).await?, Rejects::default());
    let opt_outs = arguments.opt_out.into_iter().flat_map(|pasted| pasted.0);
    let takedowns = arguments.take_down.into_iter().flat_map(|pasted| pasted.0);
    let instead: Vec<_> = opt_outs
        .flat_map(|domain| Ask::opt_out(domain, arguments.purge))
        .chain(takedowns.map(|url| Ask::new(Target::Takedown(url), None)))
        .collect();
    for typed in &arguments.ids {
        let Some(claim) = rejects.check(typed, service.find(typed).await) else { continue };
        let settled = match (arguments.approve, arguments.dismiss) {
            (true, _) if instead.is_empty() => service.approve(&claim.id, &[]).await,
            (true, _) => service.approve_only(&claim.id, &instead).await,
            (_, true) => service.dismiss(&claim.id).await,
            _ => {
                show(&service, claim).await?;
                continue;
            }
        };
        match settled {
            Ok(handled) => print_outcome(&handled, &service, &arguments.mail, &mut rejects).await?,
            Err(why @ ClaimError::NothingAsked) => {
                rejects.add(typed, format_args!("{why}; add --opt-out or --take-down"))
            }
            Err(why) => rejects.add(typed, why),
        }
    }
    rejects.finish()
}

async fn list(service: &ClaimService, all: bool) -> Result<()> {
    let settled = if all { service.settled().await? } else { Vec::new() };
    let mut table = Table::with_header(["ID", "RECEIVED", "FROM", "ASKS", "STATE"]);
    for claim in settled.into_iter().chain(service.waiting().await?) {
        let progress = service.progress(claim).await?;
        let claim = &progress.claim;
        let asks = match &claim.asks[..] {
            [] => format!("\"{}\"", printable(&claim.subject, 50)),
            [only] => only.to_string(),
            [first, more @ ..] => format!("{first} and {} more", more.len()),
        };
        table.row([
            short_id(claim),
            &format!("{:.0}", claim.received_at),
            &sender(claim),
            &asks,
            &state(&progress),
        ]);
    }
    table.print_or("No request waits for review.")
}
