//! Why an editor's wish was not carried out.

use mannerly_crawl::StoreError;

use super::{MAX_NAME_CHARS, Objections};

/// Nothing was changed, unless the store failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The editor has not said who they are.
    #[error("give the editor's name, on one line of up to {MAX_NAME_CHARS} characters")]
    NoName,
    /// It is unknown, was taken down, or has lost its text.
    #[error("no article with a text is kept there")]
    Gone,
    /// The same, of the second article of a merge.
    #[error("no text is kept of the article to merge it with")]
    OtherGone,
    /// There is nothing to approve or to start from.
    #[error("it has no draft; write its summary, or retry it")]
    NoDraft,
    /// The words break a limit that nobody can override.
    #[error("{}", .0.join("; "))]
    OverLimit(Vec<String>),
    /// The editor must see these first, and ask again with their code.
    #[error("the checks object to it: {}", [&.0.faults[..], &.0.doubts[..]].concat().join("; "))]
    Objected(Objections),
    /// The summarizer would bring it back.
    #[error("it is hidden; unhide it first")]
    Hidden,
    /// It is already out of the app.
    #[error("it has been replaced, so the app no longer gets it")]
    Replaced,
    /// The editor had an earlier revision before them.
    #[error("someone has changed it since you read it; see its drafts and history, and ask again")]
    Outdated,
    /// With the topics that the policy has.
    #[error("the policy has no such topic; it has {}", .0.join(", "))]
    NoSuchTopic(Vec<String>),
    /// Another list was named.
    #[error("only the held and the off-topic articles can be retried all at once")]
    NotForAll,
    /// Its history would no longer fit beside its text.
    #[error("it has been changed too often, and can now only be hidden")]
    HistoryFull,
    /// The change may have been made. Asking again is safe.
    #[error(transparent)]
    Store(#[from] StoreError),
}
