//! `mannerly watch`

use anyhow::Result;
use mannerly_prices::{WatchError, Watches};

use super::Rejects;
use crate::deployment::Deployment;
use crate::output::{Table, counted, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Watch products, in every shop that sells them
    Add(Products),
    /// Stop watching products, named as they were when added
    Remove(Products),
    /// Show the watched products
    List,
}

#[derive(clap::Args)]
struct Products {
    /// A page's address, a GTIN or a product's id
    #[arg(required = true, value_name = "PRODUCT")]
    products: Vec<String>,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    match arguments.command {
        Command::Add(chosen) => change(&chosen, add, deployment).await,
        Command::Remove(chosen) => change(&chosen, remove, deployment).await,
        Command::List => list(deployment).await,
    }
}

/// `act` returns what to say, or `None` if the product was not watched.
async fn change(
    chosen: &Products,
    act: impl AsyncFn(Watches<'_>, &str) -> Result<Option<String>, WatchError>,
    deployment: &Deployment,
) -> Result<()> {
    let (store, mut rejects, mut lines) = (deployment.store().await?, Rejects::default(), Vec::new());
    for typed in &chosen.products {
        match act(Watches::new(&store), typed).await {
            Ok(Some(line)) => lines.push(line),
            Ok(None) => rejects.add(typed, "not watched under that name; `mannerly watch list` shows them"),
            Err(WatchError::Store(error)) => return Err(error.into()),
            Err(error) => rejects.add(typed, error),
        }
    }
    // Printed last, so that a closed pipe cannot cut the work short.
    lines.iter().try_for_each(|line| say!("{line}"))?;
    rejects.finish()
}

async fn add(watches: Watches<'_>, typed: &str) -> Result<Option<String>, WatchError> {
    let (watch, is_new) = watches.add(typed).await?;
    let found = match watches.pages(&watch).await?.len() {
        0 => "no price has been seen for it yet".to_owned(),
        pages => counted(pages as u64, "page"),
    };
    Ok(Some(format!("{} {} ({found})", if is_new { "watching" } else { "already watching" }, watch.product)))
}

async fn remove(watches: Watches<'_>, typed: &str) -> Result<Option<String>, WatchError> {
    Ok(watches.remove(typed).await?.then(|| format!("no longer watching {}", typed.trim())))
}

async fn list(deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let (watches, mut table) = (Watches::new(&store), Table::with_header(["SINCE", "PAGES", "PRODUCT"]));
    for watch in watches.all().await? {
        let pages = watches.pages(&watch).await?.len();
        table.row([&watch.since.strftime("%Y-%m-%d").to_string(), &pages.to_string(), &watch.product]);
    }
    table.print_or("No product is watched. Watch one with `mannerly watch add PRODUCT`.")
}
