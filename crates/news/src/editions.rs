//! A run's new stories, one for each event, in order. An edition stores only ids, and its readers check each
//! against the article's record, so what is hidden, taken down or expired leaves it at once.

pub(crate) mod edition;
pub(crate) mod making;
mod ranking;
pub(crate) mod reading;

mannerly_store::handle! {
    /// The editions that are kept.
    Editions
}

mod keys {
    mannerly_store::partitions! {
        editions() => Work "editions";
        reach() => Work "editions#reach";
        sheets(build: u64) => Work "edition#{build:016x}";
    }
}
