//! How the engine's records are backed up and restored.

use mannerly_store::{BackupRule, Database, Item, Result, Stage};

use crate::records::claims::record::{Claim, ClaimState};
use crate::records::{optouts, runs};
use crate::takedown::blocks::restoring::{restore_block, restore_purge};

/// The record of runs, which is each place's own in a move.
pub const CONTROL: BackupRule = BackupRule::minor("control", Stage::Content)
    .restored_by(|db, item| Box::pin(runs::restoring::restore(db, item)));

/// The one kind that reaches a place while its bot is elsewhere.
pub const CLAIMS: BackupRule = BackupRule::new("claim#", "publishers' requests", Stage::Bans)
    .restored_by(|db, item| Box::pin(restore_claim(db, item)));

/// Every kind that the engine stores for good.
pub const RULES: &[BackupRule] = &[
    CONTROL,
    CLAIMS,
    BackupRule::new("optout#", "opt-outs", Stage::Bans)
        .restored_by(|db, item| Box::pin(optouts::restoring::restore(db, item))),
    BackupRule::new("block#", "blocks from takedowns", Stage::Bans)
        .restored_by(|db, item| Box::pin(restore_block(db, item))),
    BackupRule::new("purge#", "purges", Stage::Bans)
        .restored_by(|db, item| Box::pin(restore_purge(db, item))),
    // After the seen-markers, or a run that began meanwhile would fetch its articles again.
    BackupRule::new("sources", "sources", Stage::Dependents),
    // Only the request log refers to them.
    BackupRule::left_out("policies"),
    // After the opt-outs: one whose lifting was cut short is still in force.
    BackupRule::minor("ended-optouts#", Stage::Content),
    // After the pages, so that none is saved without its site.
    BackupRule::minor("sites", Stage::Dependents),
];

/// The store's own stands, unless it waits and the other has come further.
async fn restore_claim(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode::<Claim>(item)? else { return Ok(false) };
    let granted = |claim: &Claim| claim.asks.iter().filter(|ask| ask.proof.is_some()).count();
    let is_behind = |own: Claim| match (own.state, saved.state) {
        (ClaimState::Waiting, ClaimState::Waiting) => granted(&own) < granted(&saved),
        (ClaimState::Waiting, _) => granted(&own) <= granted(&saved),
        _ => false,
    };
    db.update(&item.key, |own: Option<Claim>| own.is_none_or(is_behind).then(|| saved.clone())).await
}
