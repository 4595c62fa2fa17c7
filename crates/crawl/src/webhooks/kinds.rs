//! The types of record in the partitions of webhooks, for `doctor`.

use super::notices::{Head, Notice};
use super::state::EndpointState;

mannerly_store::kinds! {
    Records "webhooks", "webhooks' places in lists" => EndpointState;
    Records "notices", "counters of notices for webhooks" => Head;
    Work "notices", "notices for webhooks" => Notice;
    Records "noticed", "open warnings and requests for webhooks" => Notice;
}
