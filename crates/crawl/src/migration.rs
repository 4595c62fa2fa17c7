//! Rebuilding the indexes that an older release's data lacks.

use std::time::Duration;

use mannerly_engine::Runs;
use mannerly_news::{AsideIndex, HostIndex};
use mannerly_prices::ProductIndex;
use mannerly_rules::Preset;
use mannerly_store::{Database, Migrations, Rebuild, Result, StoreError};
use tokio::time::Instant;

/// Each with the job whose records it is for, since a scan of the other's would be paid for in vain.
const REBUILDS: [(Preset, &dyn Rebuild); 3] =
    [(Preset::News, &HostIndex), (Preset::News, &AsideIndex), (Preset::Prices, &ProductIndex)];

/// Works for about `time` at most.
/// `overlap` is how long workers of the release before may still be writing.
pub(crate) async fn advance(db: &Database, overlap: Duration, time: Duration) -> Result<()> {
    let (began, preset) = (Instant::now(), Runs::new(db).control().await?.preset);
    for (_, rebuild) in REBUILDS.into_iter().filter(|(job, _)| preset.is_none_or(|it| it == *job)) {
        loop {
            match Migrations::new(db).step(rebuild, overlap).await {
                Ok(true) if began.elapsed() >= time => return Ok(()),
                Ok(true) => {}
                // Readers do without the index on a store that cannot scan.
                Ok(false) | Err(StoreError::CannotScan) => break,
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}
