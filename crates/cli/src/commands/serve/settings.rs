//! The policy and the signing key that a server runs on.

use std::sync::Arc;

use anyhow::{Context, Result};
use mannerly_crawl::audit::SigningKey;
use mannerly_rules::Policy;

use crate::commands::crawl::signing_key;
use crate::deployment::Deployment;

#[derive(Clone)]
pub(super) struct Settings {
    pub(super) policy: Arc<Policy>,
    /// `None` while requests are not signed.
    pub(super) key: Option<SigningKey>,
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let id = |settings: &Self| settings.key.as_ref().map(SigningKey::id);
        self.policy == other.policy && id(self) == id(other)
    }
}

impl Settings {
    pub(super) async fn read(deployment: &Deployment) -> Result<Self> {
        let policy = match deployment.data_folder() {
            Some(_) => deployment.policy_file()?,
            None => {
                deployment.policy().await?.context("the stack has no policy; see `mannerly policy push`")?
            }
        };
        Self::with_present_key(Arc::new(policy), deployment).await
    }

    pub(super) async fn with_present_key(policy: Arc<Policy>, deployment: &Deployment) -> Result<Self> {
        Ok(Self { key: signing_key(deployment, &policy).await?, policy })
    }
}
