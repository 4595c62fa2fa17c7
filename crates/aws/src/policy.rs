//! The policy file in its S3 bucket.

use std::sync::Arc;

use aws_config::SdkConfig;
use aws_sdk_s3::Client;
use aws_sdk_s3::error::ProvideErrorMetadata;
use jiff::Timestamp;
use mannerly_crawl::dispatch::PolicyInForce;
use mannerly_rules::Policy;

use crate::error::{AwsError, explain};

/// The functions' roles in template.yaml may read this key alone.
const KEY: &str = "mannerly.toml";

/// The S3 bucket that holds a stack's policy.
pub struct PolicyBucket {
    client: Client,
    name: String,
}

/// The file as it was pushed, comments and all.
#[derive(Debug)]
#[non_exhaustive]
pub struct PolicyFile {
    /// The TOML, not yet validated.
    pub bytes: Vec<u8>,
    /// When it was uploaded.
    pub pushed_at: Timestamp,
}

impl PolicyBucket {
    /// `name` is the bucket's. Makes no call.
    pub fn new(config: &SdkConfig, name: String) -> Self {
        Self { client: Client::new(config), name }
    }

    /// `None` if no policy has been pushed.
    pub async fn in_force(&self) -> Result<Option<PolicyInForce>, AwsError> {
        let Some(file) = self.download().await? else { return Ok(None) };
        let policy = Policy::parse_stored(&file.bytes).map_err(|error| self.cannot("use", error))?;
        Ok(Some(PolicyInForce { policy: Arc::new(policy), since: file.pushed_at }))
    }

    /// `None` if no policy has been pushed.
    pub async fn download(&self) -> Result<Option<PolicyFile>, AwsError> {
        let object = match self.client.get_object().bucket(&self.name).key(KEY).send().await {
            Ok(object) => object,
            Err(error) if error.code() == Some("NoSuchKey") => return Ok(None),
            Err(error) => return Err(self.cannot("read", explain(&error))),
        };
        let pushed_at = object.last_modified.and_then(|time| Timestamp::from_second(time.secs()).ok());
        let pushed_at = pushed_at.ok_or_else(|| self.cannot("read", "S3 gave no time for it"))?;
        let body = object.body.collect().await.map_err(|error| self.cannot("read", error))?;
        Ok(Some(PolicyFile { bytes: body.to_vec(), pushed_at }))
    }

    /// Puts the file in force, if it is a valid policy.
    pub async fn upload(&self, bytes: Vec<u8>) -> Result<(), AwsError> {
        Policy::parse(&bytes).map_err(|error| self.cannot("replace", error))?;
        let put = self.client.put_object().bucket(&self.name).key(KEY).content_type("application/toml");
        put.body(bytes.into()).send().await.map(drop).map_err(|error| self.cannot("replace", explain(&error)))
    }

    fn cannot(&self, verb: &str, cause: impl ToString) -> AwsError {
        AwsError::new(format!("{verb} the policy at s3://{}/{KEY}", self.name), cause)
    }
}
