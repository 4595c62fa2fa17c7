//! The webhooks' secrets, in encrypted parameters of Systems Manager, and the function that sends them.

use std::time::Duration;

use async_trait::async_trait;
use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_sdk_lambda::primitives::Blob;
use aws_sdk_lambda::types::InvocationType;
use aws_sdk_ssm::error::ProvideErrorMetadata;
use aws_sdk_ssm::types::ParameterType;
use mannerly_crawl::webhooks::{SecretError, SecretStore, Secrets};

use crate::error::{AwsError, explain};
use crate::invoke::invoking_client;

/// Lambda only queues the call.
const LONGEST_WAKE: Duration = Duration::from_secs(5);

/// A parameter for each endpoint of a stack.
#[doc(hidden)]
pub struct WebhookParameters {
    client: aws_sdk_ssm::Client,
    path: String,
}

impl WebhookParameters {
    /// The role in template.yaml names the same path. Makes no call.
    pub fn of_stack(config: &SdkConfig, stack: &str) -> Self {
        Self { client: aws_sdk_ssm::Client::new(config), path: format!("/mannerly/{stack}/webhooks") }
    }

    fn name(&self, endpoint: &str) -> String {
        format!("{}/{endpoint}", self.path)
    }

    fn cannot(&self, verb: &str, endpoint: &str, cause: &str) -> SecretError {
        SecretError::Unavailable(format!("cannot {verb} the secret in {}: {cause}", self.place(endpoint)))
    }
}

#[async_trait]
impl SecretStore for WebhookParameters {
    async fn load(&self, endpoint: &str) -> Result<Option<Secrets>, SecretError> {
        match self.client.get_parameter().name(self.name(endpoint)).with_decryption(true).send().await {
            Ok(answer) => answer.parameter.and_then(|it| it.value).unwrap_or_default().parse().map(Some),
            Err(error) if error.code() == Some("ParameterNotFound") => Ok(None),
            Err(error) => Err(self.cannot("read", endpoint, &explain(&error))),
        }
    }

    async fn store(&self, endpoint: &str, secrets: &Secrets, replace: bool) -> Result<bool, SecretError> {
        let put = self.client.put_parameter().name(self.name(endpoint)).r#type(ParameterType::SecureString);
        match put.value(secrets.reveal()).overwrite(replace).send().await {
            Ok(_) => Ok(true),
            Err(error) if error.code() == Some("ParameterAlreadyExists") => Ok(false),
            Err(error) => Err(self.cannot("store", endpoint, &explain(&error))),
        }
    }

    fn place(&self, endpoint: &str) -> String {
        format!("the parameter {}", self.name(endpoint))
    }
}

/// The function that delivers a stack's webhooks.
#[doc(hidden)]
pub struct WebhooksFunction {
    client: aws_sdk_lambda::Client,
    name: String,
}

impl WebhooksFunction {
    /// Makes no call.
    pub fn new(config: &SdkConfig, name: String) -> Self {
        Self { client: invoking_client(config, LONGEST_WAKE, RetryConfig::disabled()), name }
    }

    /// Starts it, and does not wait for it.
    pub async fn wake(&self) -> Result<(), AwsError> {
        let call = self.client.invoke().function_name(&self.name).invocation_type(InvocationType::Event);
        let answer = call.payload(Blob::new("{}")).send().await;
        answer.map(drop).map_err(|error| AwsError::new(format!("wake {}", self.name), explain(&error)))
    }
}
