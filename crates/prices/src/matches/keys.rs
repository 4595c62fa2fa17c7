//! The partitions of matches. These names are stored, so they never change.

use mannerly_store::partitions;

use super::MatchState;

partitions! {
    pairs(site: &str) => Records "matches#{site}";

    uncompared() => Work "uncompared";
    first_walk() => Work "compared";
    compared(site: &str) => Work "compared#{site}";
    alike(root: &str) => Work "alike#{root}";

    // In the table's index.
    by_state(state: MatchState) => Records "matches-{state}";
}
