//! `mannerly restore`

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mannerly_crawl::backup::{Backup, Outcome, Progress};
use mannerly_engine::Runs;

use super::backup::report_damage;
use crate::deployment::Deployment;
use crate::output::{Meter, Table, counted, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A file that `backup` wrote, packed or unpacked
    file: PathBuf,
}

pub(crate) async fn run(Arguments { file }: Arguments, deployment: &Deployment) -> Result<()> {
    let meter = Meter::new();
    let show = |doing: &str, read| meter.show(doing, read);
    let refused = || format!("cannot restore {}, and nothing has changed", file.display());
    let mut backup = check(&file, deployment, &show).await.with_context(refused)?;
    let store = deployment.store().await?;
    backup.suits(Runs::new(&store).control().await?.preset).with_context(refused)?;
    let restored = backup.restore(&store, &show).await;
    drop(meter);
    let outcome = restored.context("the restore was cut short, and the same command goes on with it")?;

    let mut table = Table::with_header(["WHAT", "IN THE FILE", "NEW HERE"]);
    for (noun, count) in &backup.holds {
        table.row([noun, &count.to_string(), &outcome.written.get(noun).unwrap_or(&0).to_string()]);
    }
    table.print_or("The backup is empty.")?;
    report_removed(&outcome)?;
    say!("Restored the backup of {}.", backup.head.began_at.strftime("%Y-%m-%d %H:%M UTC"))?;
    if Runs::new(&store).is_paused().await? {
        say!("Crawling is paused until `mannerly resume`.")?;
    }
    report_damage(&outcome)
}

pub(super) fn report_removed(outcome: &Outcome) -> Result<()> {
    match outcome.removed {
        0 => Ok(()),
        removed => say!("Removed {} that had been taken down or purged.", counted(removed, "page")),
    }
}

/// Before the store is opened, since that would make one.
async fn check(path: &Path, deployment: &Deployment, progress: Progress<'_>) -> Result<Backup<File>> {
    ensure!(path.metadata()?.is_file(), "it is read more than once, so it must be a file");
    let backup = Backup::check(File::open(path)?, progress)?;
    backup.suits(deployment.policy().await?.map(|policy| policy.preset))?;
    Ok(backup)
}
