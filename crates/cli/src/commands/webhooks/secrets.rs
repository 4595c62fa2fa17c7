//! Where endpoints' secrets are kept: in files beside the store, or in a stack's encrypted parameters.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use async_trait::async_trait;
use mannerly_crawl::webhooks::{SecretError, SecretStore, Secrets};
use mannerly_rules::Policy;
use tempfile::NamedTempFile;

use crate::deployment::Deployment;

const FOLDER: &str = "webhook-secrets";

pub(super) async fn of(deployment: &Deployment) -> Result<Arc<dyn SecretStore>> {
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        return Ok(Arc::new(stack.webhook_secrets()));
    }
    let data = deployment
        .data_folder()
        .context("this build has no --stack; install Mannerly with `--features aws`")?;
    Ok(Arc::new(Files(data.join(FOLDER))))
}

/// For a bot that moves. Its receivers know these secrets, so they replace any at the new place.
pub(crate) async fn copy_secrets(from: &Deployment, to: &Deployment, policy: &Policy) -> Result<usize> {
    let (from, to, mut copied) = (of(from).await?, of(to).await?, 0);
    for endpoint in &policy.webhooks.endpoints {
        if let Some(secrets) = from.load(&endpoint.name).await? {
            copied += usize::from(to.store(&endpoint.name, &secrets, true).await?);
        }
    }
    Ok(copied)
}

/// A folder with a file for each endpoint.
struct Files(PathBuf);

impl Files {
    /// The file appears whole or not at all, and only its owner can ever read it.
    fn write(&self, endpoint: &str, secrets: &Secrets, replace: bool) -> std::io::Result<bool> {
        std::fs::create_dir_all(&self.0)?;
        let mut draft = NamedTempFile::new_in(&self.0)?;
        writeln!(draft, "{}", secrets.reveal())?;
        draft.as_file().sync_all()?;
        let path = self.0.join(endpoint);
        match if replace { draft.persist(path) } else { draft.persist_noclobber(path) } {
            Ok(_) => Ok(true),
            Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
            Err(failure) => Err(failure.error),
        }
    }

    fn cannot(&self, verb: &str, endpoint: &str, cause: impl std::fmt::Display) -> SecretError {
        SecretError::Unavailable(format!("cannot {verb} the secret in {}: {cause}", self.place(endpoint)))
    }
}

#[async_trait]
impl SecretStore for Files {
    async fn load(&self, endpoint: &str) -> Result<Option<Secrets>, SecretError> {
        match std::fs::read(self.0.join(endpoint)) {
            Ok(bytes) => text(&bytes).parse().map(Some),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(self.cannot("read", endpoint, error)),
        }
    }

    async fn store(&self, endpoint: &str, secrets: &Secrets, replace: bool) -> Result<bool, SecretError> {
        self.write(endpoint, secrets, replace).map_err(|error| self.cannot("write", endpoint, error))
    }

    fn place(&self, endpoint: &str) -> String {
        self.0.join(endpoint).display().to_string()
    }
}

/// An editor or a shell may add a byte order mark, or write UTF-16.
pub(super) fn text(bytes: &[u8]) -> String {
    mannerly_rules::text::decode(bytes, || encoding_rs::UTF_8).into_owned()
}
