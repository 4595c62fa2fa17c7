//! Restoring an opt-out. A restore never lifts one.

use mannerly_store::{Database, Item, Result, sortable};

use super::{OptOut, OptOuts};
use crate::keys;

/// It stays lifted if this store has lifted that very one.
pub(crate) async fn restore(db: &Database, item: &Item) -> Result<bool> {
    let Some(opt_out) = db.decode::<OptOut>(item)? else { return Ok(false) };
    let ended = keys::ended_opt_outs(&opt_out.domain).key(sortable(opt_out.added_at));
    if db.item(&ended).await?.is_some() || db.item(&item.key).await?.is_some() {
        return Ok(false);
    }
    OptOuts::new(db).insert(opt_out).await
}
