//! How the prices job's records are backed up and restored.

use mannerly_store::{BackupRule, Stage};

use crate::matches::pairs::restoring::{restore_verdict, save_verdict};
use crate::pages::history::restoring::restore_chunk;
use crate::pages::restoring::{enforce, restore_page};

/// Every kind that the job stores for good.
pub const RULES: &[BackupRule] = &[
    BackupRule::new("pages#", "product pages", Stage::Content)
        .restored_by(|db, item| Box::pin(restore_page(db, item)))
        .enforced_by(|db, item| Box::pin(enforce(db, item))),
    BackupRule::new("history#", "parts of price histories", Stage::Dependents)
        .restored_by(|db, item| Box::pin(restore_chunk(db, item))),
    BackupRule::new("matches#", "matches", Stage::Dependents)
        .saved_by(|db, item| Box::pin(save_verdict(db, item)))
        .restored_by(|db, item| Box::pin(restore_verdict(db, item))),
    BackupRule::new("watches", "watches", Stage::Content),
    BackupRule::left_out("terms#"),
    BackupRule::left_out("changes"),
];
