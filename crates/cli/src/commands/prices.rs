//! `mannerly prices`

mod changes;
mod chart;
mod correct;
mod report;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use mannerly_crawl::{Period, ProductQuery};
use mannerly_prices::{Catalog, Correction};

use self::correct::{ChosenOffer, ChosenPrice};
use super::Exit;
use crate::deployment::Deployment;
use crate::output::{printable, say};

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// A product's address in any shop, its GTIN or its id. May be several
    #[arg(value_name = "URL|GTIN|ID", required = true)]
    products: Vec<String>,
    /// How many days to show, ending today
    #[arg(long, default_value_t = Period::DEFAULT_DAYS,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(Period::MAX_DAYS)))]
    days: u32,
    /// Which of the page's variants, as this command lists them [default: the one that the address selects]
    #[arg(long)]
    variant: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the latest changes of price and stock, newest first
    Changes(changes::Arguments),
    /// Say that a price was a slip. It is kept, and counts for nothing
    Void(ChosenPrice),
    /// Have a voided price count again
    Unvoid(ChosenPrice),
    /// Leave an offer out of look-ups, searches and the list of changes
    Hide(ChosenOffer),
    /// Show a hidden offer again
    Unhide(ChosenOffer),
    /// Add a history from a CSV file with the columns url, date and price
    Import { file: PathBuf },
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    match arguments.command {
        None => look_up(&arguments, deployment).await,
        Some(Command::Changes(arguments)) => changes::run(&arguments, deployment).await,
        Some(Command::Void(ChosenPrice { offer, price, on })) => {
            offer.correct(Correction::Void { price, on }, deployment).await
        }
        Some(Command::Unvoid(ChosenPrice { offer, price, on })) => {
            offer.correct(Correction::Unvoid { price, on }, deployment).await
        }
        Some(Command::Hide(offer)) => offer.correct(Correction::Hide, deployment).await,
        Some(Command::Unhide(offer)) => offer.correct(Correction::Unhide, deployment).await,
        Some(Command::Import { file }) => correct::import(&file, deployment).await,
    }
}

async fn look_up(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    let queries = arguments.products.iter().map(|typed| query(typed, arguments.variant.as_ref()));
    let queries: Vec<ProductQuery> = queries.collect::<Result<_>>()?;
    let (store, mut found) = (deployment.existing_store().await?, 0);
    for (typed, query) in arguments.products.iter().zip(&queries) {
        let product = match &store {
            Some(store) => {
                Catalog::new(store).product(query, Period::ending(store.now(), arguments.days)).await?
            }
            None => None,
        };
        let Some(product) = product else {
            let hint = match query {
                ProductQuery::Address { variant: Some(_), .. } => {
                    " with that variant; leave --variant out to list them"
                }
                ProductQuery::Address { .. } => "; `mannerly explain` says what happened to an address",
                _ => "",
            };
            eprintln!("error: no price has been seen for {}{hint}", printable(typed, 200));
            continue;
        };
        if found > 0 {
            say!("\n")?;
        }
        report::print(&product)?;
        found += 1;
    }
    if found == queries.len() { Ok(()) } else { Err(Exit(1).into()) }
}

fn query(typed: &str, chosen: Option<&String>) -> Result<ProductQuery> {
    let mut query = typed.parse().with_context(|| format!("\"{}\"", printable(typed, 200)))?;
    match &mut query {
        ProductQuery::Address { variant, .. } => *variant = chosen.cloned(),
        _ if chosen.is_some() => {
            bail!("--variant goes with an address; a GTIN or an id names its variant already")
        }
        _ => {}
    }
    Ok(query)
}
