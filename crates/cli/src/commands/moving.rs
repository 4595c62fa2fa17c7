//! `mannerly move`

pub(super) mod guard;
mod settings;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mannerly_crawl::Store;
use mannerly_crawl::backup::{Comparison, Move, Place, cancel_move, pass_on_requests};
use mannerly_engine::Runs;
use mannerly_publisher::ClaimService;

use self::settings::Settings;
use super::backup::report_damage;
use super::restore::report_removed;
use crate::deployment::Deployment;
use crate::output::{Meter, Table, say};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub(crate) struct Arguments {
    /// Move it to this stack, which is deployed and has no other bot
    #[arg(long, value_name = "NAME")]
    to_stack: Option<String>,
    /// Move it to this folder
    #[arg(long, value_name = "DIR")]
    to_data: Option<PathBuf>,
    /// Call off a move that was cut short, and let the bot work here again
    #[arg(long)]
    cancel: bool,
}

pub(crate) async fn run(arguments: Arguments, here: &Deployment) -> Result<()> {
    let old = here.existing_store().await?.context("there is no bot to move")?;
    if arguments.cancel {
        let other = cancel_move(&old).await?;
        say!("The move is called off, and the bot works here again.")?;
        return say!("Delete {other}, which may hold a part of it, or move the bot there later.");
    }
    let there = here.elsewhere(arguments.to_data, arguments.to_stack);
    let new = there.store().await?;
    let (old_name, new_name) = (name_of(here)?, name_of(&there)?);
    ensure!(old_name != new_name, "the bot is in {old_name} already");
    let (from, to) = (Place { db: &old, name: &old_name }, Place { db: &new, name: &new_name });
    let Some(planned) = Move::plan(from, to).await? else {
        say!("The bot has moved to {new_name} already.")?;
        Move::clear(from).await?;
        return pass_on(&old, &new).await;
    };
    let settings = Settings::read(here, &there, &old).await?;

    let moved = async {
        eprintln!("Stopping the bot in {old_name}");
        planned.stop().await?;
        settings.copy().await?;
        let meter = Meter::new();
        let comparison = planned.copy(&|doing, read| meter.show(doing, read)).await?;
        planned.hand_over().await?;
        Move::clear(from).await?;
        anyhow::Ok(comparison)
    };
    let comparison = moved.await.context(
        "the move is not finished; the same command goes on with it, and `mannerly move --cancel` calls it off",
    )?;
    print_counts(&comparison)?;
    say!("The bot has moved to {new_name}, and no longer works in {old_name}.")?;
    if Runs::new(&new).is_paused().await? {
        say!("Crawling is paused there, as it was here, until `mannerly resume`.")?;
    }
    say!("Point your apps, the bot's page and its mail at the new place.")
}

fn print_counts(comparison: &Comparison) -> Result<()> {
    let mut table = Table::with_header(["WHAT", "OLD PLACE", "NEW PLACE"]);
    for (noun, (old, new)) in comparison.counts() {
        table.row([noun, &old.to_string(), &new.to_string()]);
    }
    table.print_or("Both places are empty.")
}

/// Brings over what publishers have asked of the old place since, and lets that place know what came of it.
async fn pass_on(old: &Store, new: &Store) -> Result<()> {
    let meter = Meter::new();
    let show = |doing: &str, read| meter.show(doing, read);
    let outcome = pass_on_requests(old, new, &show).await?;
    ClaimService::new(new.clone()).finish().await?;
    pass_on_requests(new, old, &show).await?;
    drop(meter);
    let mut table = Table::with_header(["WHAT", "PASSED ON"]);
    outcome.written.iter().for_each(|(noun, count)| table.row([noun, &count.to_string()]));
    table.print_or("No publisher's request was left to pass on.")?;
    report_removed(&outcome)?;
    report_damage(&outcome)
}

/// It is stored, and read from other working folders.
fn name_of(deployment: &Deployment) -> Result<String> {
    Ok(match deployment.data_folder() {
        Some(folder) => format!("the folder {}", folder.canonicalize()?.display()),
        None => format!("the stack {}", deployment.stack_name().unwrap_or_default()),
    })
}
