//! What a store takes from a backup's record of runs.

use mannerly_store::{Database, Item, Result};

use super::{Control, Run, Runs};

/// A store that has had a run of its own takes nothing.
pub(crate) async fn restore(db: &Database, item: &Item) -> Result<bool> {
    let Some(mut saved) = db.decode::<Control>(item)? else { return Ok(false) };
    saved.settle();
    // Its frontiers are not in the backup, so the next crawl must find the run over, and begin another.
    let run = saved.run.map(|run| Run { sites_woken: true, woken_through: None, ..run });
    let before = Runs::new(db).control().await?;
    let adopt = |control: &mut Control| {
        if control.run.is_none() {
            control.run.clone_from(&run);
            control.previous_run.clone_from(&saved.previous_run);
            control.paused |= saved.paused;
            control.preset = control.preset.or(saved.preset);
        }
    };
    Ok(Runs::new(db).change_control(adopt).await? != before)
}
