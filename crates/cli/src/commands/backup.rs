//! `mannerly backup`

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::HumanBytes;
use mannerly_crawl::backup::{self, Backup, BackupError, Outcome};
use mannerly_engine::{RelocationPhase, Runs};
use tempfile::NamedTempFile;

use super::crawl::{INTERRUPTED, stop_on_signal};
use super::{Exit, Rejects};
use crate::deployment::Deployment;
use crate::output::{Meter, Table, counted, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to write it, such as bot.jsonl.gz. An earlier backup there is replaced once the new one is whole
    file: PathBuf,
}

pub(crate) async fn run(Arguments { file }: Arguments, deployment: &Deployment) -> Result<()> {
    let store = deployment.existing_store().await?.context("there is nothing to back up")?;
    match Runs::new(&store).relocation().await {
        Ok(Some(it)) if it.phase == RelocationPhase::Arriving => {
            bail!("only a part of the bot is here: {it}")
        }
        Ok(Some(it)) => eprintln!("warning: {it}"),
        // If that record is damaged, the backup names it.
        _ => {}
    }
    // A fault in the policy must not cost a backup.
    let preset = deployment.policy().await.ok().flatten().map(|policy| policy.preset);
    let cannot = || format!("cannot write a backup to {}", file.display());
    let (mut draft, stop) = (draft_for(&file, deployment).with_context(cannot)?, stop_on_signal());
    let outcome = {
        let meter = Meter::new();
        let show = |doing: &str, read| meter.show(doing, read);
        let writing = backup::write(&store, preset, &mut draft, &show);
        stop.run_until_cancelled(writing).await.ok_or(Exit(INTERRUPTED))?.with_context(cannot)?
    };
    let place = place_for(&file, &outcome).with_context(cannot)?;
    let bytes = keep(draft, &place).with_context(cannot)?;

    let mut table = Table::with_header(["WHAT", "SAVED"]);
    outcome.written.iter().for_each(|(noun, count)| table.row([noun, &count.to_string()]));
    table.print_or("The store is empty.")?;
    say!("Wrote {} ({}).", place.display(), HumanBytes(bytes))?;
    if place != file {
        say!("{} is left as it was, since it may hold what is damaged now.", file.display())?;
    }
    report_damage(&outcome)
}

/// Fails if any item was passed over.
pub(super) fn report_damage(outcome: &Outcome) -> Result<()> {
    let mut rejects = Rejects::default();
    outcome
        .damage
        .iter()
        .for_each(|error| rejects.add("passed over", crate::output::printable(&error.to_string(), 300)));
    if outcome.damaged > 0 {
        eprintln!(
            "error: {} passed over in all; see `mannerly doctor`",
            counted(outcome.damaged, "damaged item")
        );
    }
    rejects.finish()
}

/// A file beside `path` that only its owner can read.
fn draft_for(path: &Path, deployment: &Deployment) -> Result<NamedTempFile> {
    ensure!(path != Path::new("-"), "it cannot go to stdout, since it must appear whole or not at all");
    let folder = folder_of(path).canonicalize()?;
    let is_in_store =
        deployment.data_folder().and_then(|data| data.canonicalize().ok()) == Some(folder.clone());
    let is_database = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("mannerly.db"));
    ensure!(!(is_in_store && is_database), "that name is the store's own");
    ensure_replaceable(path)?;
    Ok(NamedTempFile::new_in(folder)?)
}

/// A backup that lacks damaged items does not take an earlier one's place.
fn place_for(path: &Path, outcome: &Outcome) -> Result<PathBuf> {
    if outcome.damaged == 0 || !path.metadata().is_ok_and(|earlier| earlier.len() > 0) {
        return Ok(path.to_owned());
    }
    let mut beside = path.to_owned();
    beside.as_mut_os_string().push(".partial");
    ensure_replaceable(&beside).with_context(|| beside.display().to_string())?;
    Ok(beside)
}

fn ensure_replaceable(path: &Path) -> Result<()> {
    if let Ok(existing) = path.metadata() {
        ensure!(existing.is_file(), "it is not a file; give the name of one");
        ensure!(
            existing.len() == 0 || is_a_backup(std::fs::File::open(path)?),
            "a file that is not a backup is there; remove it, or give another name"
        );
    }
    Ok(())
}

/// One that is cut or damaged counts, since it is there to be replaced.
fn is_a_backup(file: impl Read + Seek) -> bool {
    !matches!(Backup::head_of(file), Err(BackupError::NotABackup))
}

/// The file appears whole or not at all, also after a power cut. Returns its size.
fn keep(draft: NamedTempFile, path: &Path) -> std::io::Result<u64> {
    draft.as_file().sync_all()?;
    let bytes = draft.persist(path)?.metadata()?.len();
    // Not every system can sync a folder.
    _ = std::fs::File::open(folder_of(path)).and_then(|folder| folder.sync_all());
    Ok(bytes)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
