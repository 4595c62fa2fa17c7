//! The partitions of events. template.yaml grants them by the `event` that they start with.

use mannerly_store::partitions;

use super::EventId;

partitions! {
    members(event: &EventId) => Work "event#{event}";
    signatures() => Work "event-signatures";
    journal() => Work "event-journal";
    catch_up() => Work "event-catch-up";
}
