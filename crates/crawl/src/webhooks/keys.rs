//! Every partition of webhooks. These names are stored, so they never change.

use mannerly_store::partitions;

use super::notices::Topic;

partitions! {
    endpoints() => Records "webhooks";
    last_notices() => Records "notices";
    noticed(topic: Topic) => Records "noticed#{topic}";

    notices(topic: Topic) => Work "notices#{topic}";
}
