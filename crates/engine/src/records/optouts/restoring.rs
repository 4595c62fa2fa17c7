//! Restoring an opt-out. A restore never lifts one.

use mannerly_store::{Database, Item, Result, sortable};

use super::{OptOut, OptOuts, PUT_BACK};
use crate::keys;

/// It stays lifted if this store has lifted that very one.
pub(crate) async fn restore(db: &Database, item: &Item) -> Result<bool> {
    let Some(opt_out) = db.decode::<OptOut>(item)? else { return Ok(false) };
    let ended = keys::ended_opt_outs(&opt_out.domain).key(sortable(opt_out.added_at));
    if db.item(&ended).await?.is_some() {
        return Ok(false);
    }
    if db.item(&item.key).await?.is_some() {
        let is_put_back = |it: &OptOut| it.asked_by.as_deref() == Some(PUT_BACK);
        let fuller = |own: Option<OptOut>| {
            (own.is_some_and(|own| is_put_back(&own)) && !is_put_back(&opt_out)).then(|| opt_out.clone())
        };
        // A damaged one is doctor's to deal with, and stops no restore.
        return db.clone().skipping_damage().update(&item.key, fuller).await;
    }
    OptOuts::new(db).insert(opt_out).await
}
