//! One signed request, and what its answer means.

use std::time::Duration;

use async_trait::async_trait;
use http::header::{CONTENT_TYPE, DATE, RETRY_AFTER, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode};
use jiff::Timestamp;
use mannerly_engine::{HttpClient, WebError};
use mannerly_rules::{Endpoint, Policy, retry_after};
use url::Url;

use super::message::Message;
use super::secret::Secrets;

/// Sends a webhook's request. It follows no redirect, and does not retry.
#[async_trait]
pub trait Post: Send + Sync {
    /// Returns when the answer's headers have arrived.
    async fn post(&self, url: &Url, headers: HeaderMap, body: String) -> Result<Response<()>, WebError>;
}

#[async_trait]
impl Post for HttpClient {
    async fn post(&self, url: &Url, headers: HeaderMap, body: String) -> Result<Response<()>, WebError> {
        Self::post(self, url, headers, body).await
    }
}

/// Why a message was not delivered.
#[derive(Debug, Default)]
pub(super) struct Failure {
    /// A clause about the endpoint. It holds no part of its address.
    pub(super) cause: String,
    pub(super) retry_after: Duration,
    /// The endpoint wants nothing more.
    pub(super) is_gone: bool,
}

impl Failure {
    pub(super) fn new(cause: String) -> Self {
        Self { cause, ..Self::default() }
    }

    fn of_error(error: &WebError, url: &Url) -> Self {
        Self::new(match error {
            WebError::NotPublic(_) => {
                "its host is not at a public address, and the policy does not name it under [network.resolve]"
                    .into()
            }
            // The errors of TLS name the host.
            _ => format!("it cannot be reached: {error}")
                .replace(url.host_str().unwrap_or(url.as_str()), "HOST"),
        })
    }

    fn of_answer(answer: &Response<()>, now: Timestamp) -> Self {
        let header = |name: HeaderName| answer.headers().get(name).and_then(|value| value.to_str().ok());
        let remedy = match answer.status() {
            StatusCode::PAYLOAD_TOO_LARGE => ", which a smaller batch in the policy may mend",
            status if status.is_redirection() => ", and redirects are not followed",
            _ => "",
        };
        let status = answer.status();
        let words = format!("{} {}", status.as_u16(), status.canonical_reason().unwrap_or_default());
        Self {
            cause: format!("it answered {}{remedy}", words.trim_end()),
            retry_after: header(RETRY_AFTER)
                .and_then(|it| retry_after(it, header(DATE), now))
                .unwrap_or_default(),
            is_gone: status == StatusCode::GONE,
        }
    }
}

/// Returns the status with which the endpoint accepted the message.
pub(super) async fn send(
    client: &dyn Post,
    policy: &Policy,
    endpoint: &Endpoint,
    message: &Message,
    secrets: &Secrets,
    now: Timestamp,
) -> Result<StatusCode, Failure> {
    let mut headers = HeaderMap::new();
    for (name, value) in [
        (CONTENT_TYPE, "application/json".to_owned()),
        (USER_AGENT, policy.bot.user_agent().to_string()),
        (HeaderName::from_static("webhook-id"), message.id.clone()),
        (HeaderName::from_static("webhook-timestamp"), now.as_second().to_string()),
        (HeaderName::from_static("webhook-signature"), secrets.sign(&message.id, now, &message.body)),
    ] {
        let value =
            HeaderValue::try_from(value).map_err(|_| Failure::new(format!("{name} cannot be sent")))?;
        headers.insert(name, value);
    }
    let timeout = policy.webhooks.timeout;
    match tokio::time::timeout(timeout, client.post(&endpoint.url, headers, message.body.clone())).await {
        Ok(Ok(answer)) if answer.status().is_success() => Ok(answer.status()),
        Ok(Ok(answer)) => Err(Failure::of_answer(&answer, now)),
        Ok(Err(error)) => Err(Failure::of_error(&error, &endpoint.url)),
        Err(_) => Err(Failure::new(format!("it gave no answer in {} s", timeout.as_secs_f64()))),
    }
}
