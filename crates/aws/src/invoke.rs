//! Calling a function and waiting for its answer.

use std::time::Duration;

use aws_config::SdkConfig;
use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_lambda::Client;
use aws_sdk_lambda::error::ProvideErrorMetadata;
use aws_sdk_lambda::primitives::Blob;
use serde::Deserialize;

use crate::error::{AwsError, explain};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FunctionError {
    error_type: Option<String>,
    error_message: String,
}

pub(crate) struct InvokeError {
    /// Lambda's code for a call that it refused, or the type of the function's own error.
    pub(crate) code: Option<String>,
    pub(crate) error: AwsError,
}

impl From<InvokeError> for AwsError {
    fn from(failure: InvokeError) -> Self {
        failure.error
    }
}

pub(crate) fn invoking_client(config: &SdkConfig, longest_call: Duration, retries: RetryConfig) -> Client {
    let timeouts = TimeoutConfig::builder().operation_attempt_timeout(longest_call).build();
    let config = aws_sdk_lambda::config::Builder::from(config).timeout_config(timeouts).retry_config(retries);
    Client::from_conf(config.build())
}

pub(crate) async fn invoke(
    client: &Client,
    function: &str,
    payload: Vec<u8>,
) -> Result<Vec<u8>, InvokeError> {
    let failed = |code, cause| InvokeError { code, error: AwsError::new(format!("run {function}"), cause) };
    let call = client.invoke().function_name(function).payload(Blob::new(payload));
    let answer =
        call.send().await.map_err(|error| failed(error.code().map(str::to_owned), explain(&error)))?;
    let body = answer.payload.map(Blob::into_inner).unwrap_or_default();
    // A function's own failure comes with status 200.
    let Some(kind) = answer.function_error else { return Ok(body) };
    Err(match serde_json::from_slice::<FunctionError>(&body) {
        Ok(error) => failed(error.error_type, error.error_message),
        Err(_) => failed(None, kind),
    })
}
