//! Reading all that can be read of a store that may be damaged.

use anyhow::{Context, Result, bail};
use mannerly_crawl::doctor::{Loss, mend, skipping_damage};
use mannerly_crawl::{Store, StoreError};
use mannerly_sqlite::{Folder, Salvage, Sqlite};

use super::glance::check_pages;
use super::{LINE_CHARS, salvaged};
use crate::deployment::Deployment;
use crate::output::printable;

/// Has `read` pass over damaged items, on a temporary copy if the file has bad pages. It then fails, naming
/// what could not be read.
pub(crate) async fn with_all_that_can_be_read(
    deployment: &Deployment,
    read: impl AsyncFnOnce(Option<&Store>) -> Result<()>,
) -> Result<()> {
    let folder = deployment.data_folder().filter(|folder| Sqlite::exists(folder)).map(Folder);
    if let Some(folder) = folder
        && let Err(damage @ StoreError::Corrupt(_)) = check_pages(folder).await
    {
        let (store, loss) = copy(folder).await.with_context(|| damage.to_string())?;
        read(Some(&store)).await?;
        name(&loss);
        return Err(damage.into());
    }
    let store = deployment.existing_store().await?.map(skipping_damage);
    read(store.as_ref()).await?;
    let damage = store.map(|store| store.damage()).unwrap_or_default();
    let Some(summary) = damage.summary() else { return Ok(()) };
    name(&Loss { keys: damage.items.into_keys().collect(), may_be_more: false });
    bail!("{}", printable(&summary, LINE_CHARS))
}

async fn copy(folder: Folder<'_>) -> Result<(Store, Loss), StoreError> {
    let (store, loss, _) = salvaged(Salvage::of(folder)?).await?;
    mend(&store, &loss).await?;
    Ok((store, loss))
}

fn name(loss: &Loss) {
    loss.lines().iter().for_each(|line| eprintln!("error: could not read {}", printable(line, LINE_CHARS)));
}
