//! `mannerly doctor --repair`

use std::time::Duration;

use anyhow::{Context, Result};
use mannerly_crawl::Store;
use mannerly_crawl::doctor::{Finding, Loss, mend};
use mannerly_sqlite::{Folder, Repair};

use super::{Report, salvaged};
use crate::deployment::Deployment;
use crate::output::counted;

/// How long the original is kept, unless some of its text must go sooner.
const LONGEST_KEPT: Duration = Duration::from_hours(7 * 24);

/// The copy is mended, and paused if need be, before it takes the original's place.
pub(super) async fn rebuild(folder: Folder<'_>, deployment: &Deployment, report: &mut Report) -> Result<()> {
    let unchanged = || format!("the store in {} was not repaired", folder.0.display());
    let (repair, salvage) = Repair::begin(folder).with_context(unchanged)?;
    let (store, loss, found) = salvaged(salvage).await.with_context(unchanged)?;
    let saved = found.items - found.unreadable.len() as u64;
    report.notes.push(format!("Repaired, with {} saved.", counted(saved, "item")));
    in_place(&store, &loss, report).await.with_context(unchanged)?;
    // A broken policy must not stand in the way, and each text has a time of its own.
    let text_ends = found.first_text_ends(deployment.retention().await.unwrap_or_default());
    let latest = store.now() + LONGEST_KEPT;
    drop(store);
    repair.finish(text_ends.map_or(latest, |ends| ends.min(latest)))?;
    Ok(())
}

pub(super) async fn in_place(store: &Store, loss: &Loss, report: &mut Report) -> Result<()> {
    let mended = mend(store, loss).await?;
    if loss.is_none() {
        report.notes.push("No item was lost.".into());
        return Ok(());
    }
    let restore = "`mannerly restore FILE` brings back those that your latest backup holds.";
    report.findings.push(Finding::new("These were lost:", restore).with_details(loss.lines()));
    if mended.is_paused {
        let opt_outs = mended
            .opt_outs
            .iter()
            .map(|domain| format!("the opt-out of {domain} is in force again, without its date and proof"));
        let blocks = (mended.blocks > 0)
            .then(|| format!("takedowns' blocks that are in force again: {}", mended.blocks));
        let finding = Finding::new(
            "Crawling is paused, since the loss may touch opt-outs, takedowns, publishers' requests or an earlier pause.",
            "Restore your latest backup, check `mannerly optout list` against your mail, and then `mannerly resume`.",
        );
        report.findings.push(finding.with_details(opt_outs.chain(blocks).collect()));
    }
    Ok(())
}
