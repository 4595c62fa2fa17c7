//! Letters to publishers, through SES.

use std::error::Error;

use async_trait::async_trait;
use aws_sdk_sesv2::error::{ProvideErrorMetadata, SdkError};
use aws_sdk_sesv2::types::{Destination, EmailContent, RawMessage};
use mannerly_publisher::{Letter, Mailer, ServiceError};

pub struct Ses(pub aws_sdk_sesv2::Client);

#[async_trait]
impl Mailer for Ses {
    async fn send(&self, letter: &Letter) -> Result<(), ServiceError> {
        let action = "send mail through SES";
        let raw = RawMessage::builder().data(letter.to_mime().into_bytes().into()).build();
        let raw = raw.map_err(|cause| ServiceError::new(action, cause))?;
        let call = self
            .0
            .send_email()
            .from_email_address(letter.from.to_string())
            .destination(Destination::builder().to_addresses(letter.to.to_string()).build())
            .content(EmailContent::builder().raw(raw).build());
        call.send().await.map(drop).map_err(|error| match error.code() {
            // As in SES's sandbox, or before the contact address is verified.
            Some("MessageRejected") => failure(action, &error).made_final(),
            _ => failure(action, &error),
        })
    }
}

/// Never the raw exchange, which may hold a link's secret.
pub fn failure<E: ProvideErrorMetadata + Error>(action: &str, error: &SdkError<E>) -> ServiceError {
    match error.code() {
        Some(code) => ServiceError::new(action, format!("{code}: {}", error.message().unwrap_or_default())),
        None => ServiceError::new(action, error),
    }
}
