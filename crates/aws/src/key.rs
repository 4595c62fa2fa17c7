//! The signing key, in an encrypted parameter of Systems Manager.

use aws_config::SdkConfig;
use aws_sdk_ssm::Client;
use aws_sdk_ssm::error::ProvideErrorMetadata;
use aws_sdk_ssm::types::ParameterType;
use mannerly_crawl::audit::SigningKey;

use crate::error::{AwsError, explain};

/// The Systems Manager parameter that holds a stack's signing key.
pub struct KeyParameter {
    client: Client,
    name: String,
}

impl KeyParameter {
    /// The roles in template.yaml name the same parameter. CloudFormation cannot make an encrypted one.
    pub(crate) fn of_stack(config: &SdkConfig, stack: &str) -> Self {
        Self { client: Client::new(config), name: format!("/mannerly/{stack}/signing-key") }
    }

    /// The parameter's path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `None` if no key has been made.
    pub async fn load(&self) -> Result<Option<SigningKey>, AwsError> {
        let answer = match self.client.get_parameter().name(&self.name).with_decryption(true).send().await {
            Ok(answer) => answer,
            Err(error) if error.code() == Some("ParameterNotFound") => return Ok(None),
            Err(error) => return Err(self.cannot("read", explain(&error))),
        };
        let secret = answer.parameter.and_then(|parameter| parameter.value).unwrap_or_default();
        SigningKey::from_secret(&secret).map(Some).map_err(|error| self.cannot("use", error))
    }

    /// Says whether the key was stored. One that is already there stays, unless `replace` is set.
    pub async fn store(&self, key: &SigningKey, replace: bool) -> Result<bool, AwsError> {
        let put = self.client.put_parameter().name(&self.name).r#type(ParameterType::SecureString);
        match put.value(key.to_secret()).overwrite(replace).send().await {
            Ok(_) => Ok(true),
            Err(error) if error.code() == Some("ParameterAlreadyExists") => Ok(false),
            Err(error) => Err(self.cannot("store", explain(&error))),
        }
    }

    fn cannot(&self, verb: &str, cause: impl ToString) -> AwsError {
        AwsError::new(format!("{verb} the signing key in the parameter {}", self.name), cause)
    }
}
