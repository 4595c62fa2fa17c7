//! Every limit of size, time and rate.

use std::time::Duration;

const HOUR: Duration = Duration::from_secs(60 * 60);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// The largest mail that SES receives.
pub const MAX_MAIL_BYTES: usize = 40 * 1024 * 1024;

/// Domains and links in one request.
pub const MAX_TARGETS: usize = 50;

/// The note that a request by web may carry.
pub const MAX_NOTE_CHARS: usize = 2000;

/// How long a mailed link can be used.
pub const LINK_LIFETIME: Duration = DAY;

/// The same form from the same client within this time is a second tap on Send.
pub(crate) const REPEAT_PERIOD: Duration = Duration::from_secs(10 * 60);

/// After this, another worker may take over a message that one began to send. Lambda retries after a minute.
pub(crate) const SENDING_LEASE: Duration = Duration::from_secs(45);

/// The kept pages that the operator is shown for a takedown that found nothing.
pub(crate) const NEAREST_SHOWN: usize = 5;

/// A mail's own words, without quotes and signature. A longer one is left to a person.
pub(crate) const MAX_WORDING_CHARS: usize = 20_000;

/// How much of a mail's text is kept with its claim.
pub(crate) const KEPT_CHARS: usize = 8000;

#[derive(Clone, Copy)]
pub(crate) struct Rate {
    pub(crate) name: &'static str,
    pub(crate) limit: u32,
    pub(crate) period: Duration,
}

pub(crate) const REQUESTS_PER_CLIENT: Rate = Rate { name: "requests", limit: 10, period: HOUR };
pub(crate) const CHECKS_PER_CLIENT: Rate = Rate { name: "checks", limit: 30, period: HOUR };
pub(crate) const LINKS_PER_INBOX: Rate = Rate { name: "links-inbox", limit: 3, period: DAY };
pub(crate) const LINKS_PER_SITE: Rate = Rate { name: "links-site", limit: 10, period: DAY };
pub(crate) const LINKS_IN_ALL: Rate = Rate { name: "links", limit: 200, period: DAY };
pub(crate) const REPLIES_PER_SITE: Rate = Rate { name: "replies", limit: 50, period: DAY };
/// Replies that report nothing done. This ends a mail loop with an auto-responder that does not say it is
/// one.
pub(crate) const RECEIPTS_PER_INBOX: Rate = Rate { name: "receipts", limit: 5, period: DAY };
pub(crate) const NOTICES_PER_CHANNEL: Rate = Rate { name: "notices", limit: 20, period: HOUR };
