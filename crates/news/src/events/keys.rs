//! The partitions of events. template.yaml grants them by the `event` that they start with.

use mannerly_store::partitions;

use super::EventId;

partitions! {
    members(event: &EventId) => Work "event#{event}";
    sheets() => Work "event-signatures";
    catch_up() => Work "event-catch-up";
}
