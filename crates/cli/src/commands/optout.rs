//! `mannerly optout`

mod mail;
mod request;
mod review;
mod service;

use anyhow::Result;
use mannerly_crawl::Store;
use mannerly_engine::OptOuts;
use mannerly_rules::Domain;

pub(crate) use self::service::ServeArguments;
use super::Rejects;
use crate::deployment::Deployment;
use crate::output::{Table, counted, say};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Stop visiting domains and their subdomains, within a second
    Add {
        #[command(flatten)]
        domains: Domains,
        /// Also remove the articles, summaries and prices that were kept from them, for good
        #[arg(long)]
        purge: bool,
        /// Who asked for it, for the record
        #[arg(long, value_name = "WHO")]
        asked_by: Option<String>,
    },
    /// Show the opt-out list
    List,
    /// Take domains off the list
    Remove(Domains),
    /// Deal with a publisher's mail that was saved as a file
    Mail(mail::Arguments),
    /// List, show or settle the requests that wait for a person
    Review(review::Arguments),
}

#[derive(clap::Args)]
pub(crate) struct Domains {
    /// A domain, or any address on it
    #[arg(required = true, value_name = "DOMAIN")]
    domains: Vec<String>,
}

/// None of these needs the policy, so a broken one cannot stand in the way of an opt-out.
pub(crate) async fn run(command: Command, deployment: &Deployment) -> Result<()> {
    let (mut rejects, mut lines) = (Rejects::default(), Vec::new());
    match command {
        Command::Add { domains: Domains { domains }, purge, asked_by } => {
            let (store, mut added) = (deployment.store().await?, Vec::new());
            for typed in &domains {
                let Some(domain) = rejects.check(typed, typed.parse::<Domain>()) else { continue };
                let is_new = OptOuts::new(&store).add_asked_by(&domain, asked_by.clone()).await?;
                let state = if is_new { "now" } else { "already" };
                lines.push(format!("{domain} is {state} opted out, with its subdomains"));
                added.push(domain);
            }
            // Only once all are on the list, since a purge can take a while.
            for domain in added.iter().filter(|_| purge) {
                lines.push(remove_kept(&store, domain).await?);
            }
        }
        Command::Remove(Domains { domains }) => {
            let store = deployment.store().await?;
            for typed in &domains {
                let Some(domain) = rejects.check(typed, typed.parse::<Domain>()) else { continue };
                let removed = OptOuts::new(&store).remove(&domain).await?;
                let wider =
                    OptOuts::new(&store).covering(&mannerly_rules::parse_address(domain.as_str())?).await?;
                let still =
                    wider.map(|wider| format!("; it is covered by {}", wider.domain)).unwrap_or_default();
                if removed {
                    lines.push(format!("{domain} is off the opt-out list{still}"));
                } else {
                    rejects.add(typed, format_args!("not on the opt-out list{still}"));
                }
            }
        }
        Command::List => return list(deployment).await,
        Command::Mail(arguments) => return mail::run(&arguments, deployment).await,
        Command::Review(arguments) => return review::run(arguments, deployment).await,
    }
    lines.iter().try_for_each(|line| say!("{line}"))?;
    rejects.finish()
}

async fn remove_kept(store: &Store, domain: &Domain) -> Result<String> {
    let purged = mannerly_publisher::purge(store, domain).await?;
    if !purged.is_complete {
        eprintln!("note: a request to {domain} is still under way; purge again in a few minutes");
    }
    let articles = counted(purged.articles as u64, "article");
    let prices = counted(purged.product_pages as u64, "product page");
    Ok(format!("removed what was kept from {domain}: {articles} and the prices of {prices}"))
}

async fn list(deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let mut table = Table::with_header(["DOMAIN", "SINCE", "ASKED BY", "VERIFIED BY", "REQUEST"]);
    for opt_out in OptOuts::new(&store).all().await? {
        table.row([
            opt_out.domain.as_str(),
            &format!("{:.0}", opt_out.added_at),
            opt_out.asked_by.as_deref().unwrap_or("-"),
            &opt_out.verified_by.to_string(),
            opt_out.claim.as_ref().map_or("-", |id| &id.as_str()[..mannerly_publisher::SHORT_ID]),
        ]);
    }
    table.print_or("No domain has opted out.")
}
