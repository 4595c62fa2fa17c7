//! What each function starts with: its logs, its settings from template.yaml, and the stack's store.

mod logs;
mod metrics;

use std::str::FromStr;
use std::sync::Arc;

use aws_config::SdkConfig;
use mannerly_crawl::{Clock, Store};

pub use self::metrics::Metrics;
use crate::{Dynamo, KeyParameter, PolicyBucket, TableNames, sdk_config};

/// An environment variable that a function needs is missing or malformed.
#[derive(Debug, thiserror::Error)]
#[error("the environment variable {0} is missing or malformed; template.yaml sets it")]
pub struct SettingError(&'static str);

/// What a Lambda function sets up once, and uses in every call.
#[non_exhaustive]
pub struct Function {
    /// For making further AWS clients.
    pub config: SdkConfig,
    /// On the stack's DynamoDB tables.
    pub store: Store,
    /// Labelled with the stack's name.
    pub metrics: Metrics,
}

impl Function {
    /// `name` is the function's crate, whose log lines are let through.
    pub async fn start(name: &'static str) -> Result<Self, SettingError> {
        logs::start(name);
        let config = sdk_config().await;
        let tables = TableNames {
            records: Self::setting("RECORDS_TABLE")?,
            texts: Self::setting("TEXTS_TABLE")?,
            work: Self::setting("WORK_TABLE")?,
        };
        let store = Store::new(Arc::new(Dynamo::new(&config, tables)), Clock::system());
        Ok(Self { config, store, metrics: Metrics::new(Self::setting("STACK_NAME")?) })
    }

    /// Parses the environment variable `name`.
    pub fn setting<T: FromStr>(name: &'static str) -> Result<T, SettingError> {
        std::env::var(name).ok().and_then(|value| value.parse().ok()).ok_or(SettingError(name))
    }

    /// Where the stack keeps the key that signs requests.
    pub fn signing_key(&self) -> Result<KeyParameter, SettingError> {
        Ok(KeyParameter::of_stack(&self.config, &Self::setting::<String>("STACK_NAME")?))
    }

    /// Where the stack keeps the policy in force.
    pub fn policy_bucket(&self) -> Result<PolicyBucket, SettingError> {
        Ok(PolicyBucket::new(&self.config, Self::setting("POLICY_BUCKET")?))
    }
}
