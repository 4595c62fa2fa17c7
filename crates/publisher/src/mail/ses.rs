//! What SES says about a mail that it received, in the event that it gives a Lambda function.

use serde::Deserialize;

use super::message::sole_address;
use crate::Mailbox;

const MISSING: &str = "missing";

/// The event is not one that SES makes for received mail.
#[derive(Debug, thiserror::Error)]
#[error("not an SES event for a received mail: {0}")]
pub struct SesEventError(String);

/// One received mail. The event has no body; that is in S3, under [`message_id`](Self::message_id).
#[derive(Debug, Clone, Deserialize)]
pub struct SesReceipt {
    mail: Mail,
    receipt: Receipt,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Mail {
    message_id: String,
    source: Option<String>,
    #[serde(default)]
    common_headers: CommonHeaders,
}

#[derive(Debug, Clone, Default, Deserialize)]
struct CommonHeaders {
    from: Option<Vec<String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Receipt {
    dmarc_verdict: Option<Verdict>,
    dkim_verdict: Option<Verdict>,
    spf_verdict: Option<Verdict>,
    spam_verdict: Option<Verdict>,
    virus_verdict: Option<Verdict>,
}

#[derive(Debug, Clone, Deserialize)]
struct Verdict {
    status: String,
}

#[derive(Deserialize)]
struct Event {
    #[serde(rename = "Records")]
    records: Vec<Record>,
}

#[derive(Deserialize)]
struct Record {
    ses: SesReceipt,
}

impl SesReceipt {
    /// Every mail in a Lambda event from SES.
    pub fn all_in(event: serde_json::Value) -> Result<Vec<Self>, SesEventError> {
        let event: Event = serde_json::from_value(event).map_err(|cause| SesEventError(cause.to_string()))?;
        Ok(event.records.into_iter().map(|record| record.ses).collect())
    }

    /// SES's own id for the mail, not its Message-ID header.
    pub fn message_id(&self) -> &str {
        &self.mail.message_id
    }

    /// A bounce has no envelope sender.
    pub(crate) fn is_bounce(&self) -> bool {
        let source = self.mail.source.as_deref().map(|source| source.trim_matches(['<', '>']));
        source.is_some_and(|source| source.is_empty() || source.to_lowercase().starts_with("mailer-daemon"))
    }

    pub(crate) fn is_junk(&self) -> bool {
        [&self.receipt.spam_verdict, &self.receipt.virus_verdict].into_iter().any(|it| status(it) == "FAIL")
    }

    /// Why the verdict does not vouch for `sender`, if it does not.
    pub(crate) fn doubt(&self, sender: &Mailbox) -> Option<String> {
        match status(&self.receipt.dmarc_verdict) {
            "PASS" if self.is_about(sender) => None,
            "PASS" => Some("SES's verdict is about another sender than the one in the mail".to_owned()),
            status => Some(format!("SES's DMARC verdict is {status}")),
        }
    }

    /// Whether the mail came from the sender's domain, which has no DMARC policy or has `p=none`.
    /// That is enough to write back, and not enough to act.
    pub(crate) fn is_gray_from(&self, sender: &Mailbox) -> bool {
        let envelope = self.mail.source.as_deref().and_then(|source| source.rsplit_once('@'));
        let is_same_site = envelope.is_some_and(|(_, host)| {
            psl::domain_str(&host.trim_end_matches('>').to_lowercase()) == Some(sender.site())
        });
        // GRAY says that SPF or DKIM passed, but SPF passes for a forger's own envelope too, and our
        // answer would then go to a stranger. SES passes DKIM only for the From domain's signature.
        let is_aligned = match (status(&self.receipt.dkim_verdict), status(&self.receipt.spf_verdict)) {
            ("PASS", _) | (MISSING, MISSING) => true,
            (_, spf) => spf == "PASS" && is_same_site,
        };
        status(&self.receipt.dmarc_verdict) == "GRAY" && is_aligned && self.is_about(sender)
    }

    fn is_about(&self, sender: &Mailbox) -> bool {
        // SES decodes the display name, so only what follows it is compared.
        let address = |from: &String| sole_address(&from[from.rfind('<').unwrap_or(0)..]);
        match self.mail.common_headers.from.as_deref() {
            None => true,
            Some([only]) => address(only).is_some_and(|from| from.host() == sender.host()),
            Some(_) => false,
        }
    }
}

fn status(verdict: &Option<Verdict>) -> &str {
    verdict.as_ref().map_or(MISSING, |verdict| &verdict.status)
}
