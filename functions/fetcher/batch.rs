//! SQS's event, and the answer that says which of its messages to deliver again.

use mannerly_crawl::dispatch::Message;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(crate) struct Batch {
    records: Vec<Record>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record {
    message_id: String,
    body: String,
}

/// Each message by its id; `None` for one that was refused.
pub(crate) struct Deliveries(Vec<(String, Option<Message>)>);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct BatchAnswer {
    batch_item_failures: Vec<Failure>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Failure {
    item_identifier: String,
}

impl Batch {
    pub(crate) fn open(self) -> Deliveries {
        let open = |Record { message_id, body }| {
            let message = Message::decode(&body)
                .inspect_err(|error| tracing::error!(message_id, %error, "a message was refused"));
            (message_id, message.ok())
        };
        Deliveries(self.records.into_iter().map(open).collect())
    }
}

impl Deliveries {
    pub(crate) fn messages(&self) -> impl Iterator<Item = &Message> {
        self.0.iter().filter_map(|(_, message)| message.as_ref())
    }

    /// A message that keeps being refused or failing ends in the dead-letter queue, and raises the alarm.
    pub(crate) fn answer(self, failed: impl Fn(&Message) -> bool) -> BatchAnswer {
        let failures = self.0.into_iter().filter(|(_, message)| message.as_ref().is_none_or(&failed));
        BatchAnswer { batch_item_failures: failures.map(|(id, _)| Failure { item_identifier: id }).collect() }
    }
}
