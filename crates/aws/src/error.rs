//! A failed call to AWS, as a sentence.

use std::error::Error;

use aws_sdk_dynamodb::error::{ProvideErrorMetadata, SdkError};

/// A failed call to AWS. It displays what was tried, and AWS's reason.
#[derive(Debug, thiserror::Error)]
#[error("cannot {action}: {cause}")]
pub struct AwsError {
    action: String,
    cause: String,
}

impl AwsError {
    pub(crate) fn new(action: impl Into<String>, cause: impl ToString) -> Self {
        Self { action: action.into(), cause: cause.to_string() }
    }
}

/// AWS's own code and message, or else the chain of causes. Never the raw exchange, which may hold text.
pub(crate) fn explain<E: ProvideErrorMetadata + Error + 'static>(error: &SdkError<E>) -> String {
    match (error.code(), error.message()) {
        (Some(code), Some(message)) => format!("{code}: {message}"),
        (Some(code), None) => code.to_owned(),
        (None, _) => {
            let causes = std::iter::successors(Some(error as &dyn Error), |&error| error.source());
            causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
        }
    }
}
