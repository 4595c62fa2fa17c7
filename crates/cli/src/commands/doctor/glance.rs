//! The check with which other commands start, since damage that they never read would go unsaid.

use anyhow::{Result, bail};
use mannerly_crawl::doctor::Examination;
use mannerly_crawl::{Store, StoreError};
use mannerly_sqlite::{Folder, Sqlite};

use crate::deployment::Deployment;
use crate::output::printable;

/// Up to here, a whole check is too quick to notice.
const SMALL_BYTES: u64 = 32_000_000;

/// Checks all of a small store, and nothing of a larger one. What it finds goes into the store's `damage`.
pub(crate) async fn look_over(deployment: &Deployment, store: &Store) {
    if deployment.data_folder().is_some_and(|folder| is_small(Folder(folder))) {
        look_through(deployment, store).await;
    }
}

/// The same, but reads a larger store's pages too.
pub(crate) async fn look_through(deployment: &Deployment, store: &Store) {
    let Some(folder) = deployment.data_folder().map(Folder) else { return };
    match check_pages(folder).await {
        Err(StoreError::Corrupt(cause)) => store.note_corruption(&cause),
        Ok(()) if is_small(folder) => drop(Examination::of(store).await),
        // Any other failure is the command's own to meet and report.
        _ => {}
    }
}

pub(crate) fn fail_if_damaged(store: &Store) -> Result<()> {
    match store.damage().summary() {
        Some(damage) => bail!("{}", printable(&damage, 1000)),
        None => Ok(()),
    }
}

pub(super) async fn check_pages(folder: Folder<'_>) -> Result<(), StoreError> {
    Sqlite::inspect(folder)?.check_pages(is_small(folder)).await
}

fn is_small(folder: Folder<'_>) -> bool {
    folder.bytes() <= SMALL_BYTES
}
