//! The bucket in which SES leaves each mail before it calls the function.

use lambda_runtime::Error;
use mannerly_fetcher::ses::failure;
use mannerly_publisher::{ClaimService, Provenance, SesReceipt};

pub(crate) struct Inbox {
    pub(crate) client: aws_sdk_s3::Client,
    pub(crate) bucket: String,
}

impl Inbox {
    /// An error makes Lambda try again, and in the end leave the event in the UnreadMail queue.
    pub(crate) async fn deliver(&self, service: &ClaimService, receipts: &[SesReceipt]) -> Result<(), Error> {
        let mut outcome = Ok(());
        for receipt in receipts {
            if let Err(error) = self.deliver_one(service, receipt).await {
                tracing::error!(%error, mail = receipt.message_id(), "a mail was not fully dealt with");
                outcome = Err(error);
            }
        }
        outcome
    }

    async fn deliver_one(&self, service: &ClaimService, receipt: &SesReceipt) -> Result<(), Error> {
        let original = format!("s3://{}/{}", self.bucket, receipt.message_id());
        let object = self.client.get_object().bucket(&self.bucket).key(receipt.message_id()).send().await;
        let object = object.map_err(|error| failure(&format!("read {original}"), &error))?;
        let raw = object.body.collect().await?.into_bytes();
        let handled = service.receive_mail(&raw, Provenance::Ses(receipt), &original).await?;
        tracing::info!(mail = receipt.message_id(), state = ?handled.claim.state, handled.is_repeat, "a mail was read");
        handled.unsent.iter().for_each(|error| tracing::error!(%error, "a message was not sent"));
        handled.unsent.into_iter().find(|error| !error.is_final()).map_or(Ok(()), |error| Err(error.into()))
    }
}
