//! Backing a bot up to a file, restoring it, and moving it between stores.
//! What a backup holds of each kind of record, and how that is merged, is declared by the record's own crate.

mod counts;
mod file;
mod merging;
mod mirror;
mod moving;
mod restoring;
mod writing;

use mannerly_rules::Preset;
use mannerly_store::{BackupRule, Key, StoreError};

pub use self::counts::{Counts, Outcome, Progress};
pub use self::file::Head;
pub use self::merging::pass_on_requests;
pub use self::mirror::Comparison;
pub use self::moving::{Move, MoveError, Place, cancel_move, until_idle};
pub use self::restoring::Backup;
pub use self::writing::write;

/// Why a backup could not be written or restored.
#[derive(Debug, thiserror::Error)]
pub enum BackupError {
    #[error("it is not a Mannerly backup")]
    NotABackup,
    #[error("it has format {0}, and this Mannerly reads up to format {max}; upgrade Mannerly", max = mannerly_store::FORMAT)]
    Newer(u32),
    #[error("it is cut short after line {0}")]
    Cut(u64),
    #[error("it is damaged at or near line {line}: {cause}")]
    Damaged { line: u64, cause: String },
    #[error("it is of a {saved} bot, and this is a {here} bot; give each its own --data folder or stack")]
    OtherPreset { saved: Preset, here: Preset },
    #[error(transparent)]
    File(#[from] std::io::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

fn rule_for(key: &Key) -> &'static BackupRule {
    const OWN: &[BackupRule] = &[BackupRule::left_out("migrations")];
    let rules =
        [mannerly_prices::backup::RULES, mannerly_news::backup::RULES, mannerly_engine::backup::RULES, OWN];
    rules.into_iter().flatten().find(|rule| rule.holds(key)).unwrap_or(&BackupRule::OTHER)
}
