//! Having the stack's own function send webhooks, so that they come from where they always do.

use anyhow::Result;
use mannerly_aws::WebhookParameters;
use serde_json::json;

use super::Stack;

impl Stack {
    pub(crate) fn webhook_secrets(&self) -> WebhookParameters {
        self.aws.webhook_secrets()
    }

    /// The status with which the endpoint accepted a test event, or why it did not.
    pub(crate) async fn test_webhook(&self, name: &str) -> Result<Result<u16, String>> {
        Ok(serde_json::from_slice(&self.aws.call_webhooks(&json!({ "test": name })).await?)?)
    }

    /// Calls the function until it finds nothing due, and returns how many messages it delivered.
    pub(crate) async fn send_webhooks(&self) -> Result<u64> {
        let mut total = 0;
        loop {
            match serde_json::from_slice::<u64>(&self.aws.call_webhooks(&json!({})).await?)? {
                0 => return Ok(total),
                delivered => total += delivered,
            }
        }
    }
}
