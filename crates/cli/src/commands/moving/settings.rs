//! What a bot has beside its store: the policy, the signing key and the webhooks' secrets.

use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use mannerly_crawl::Store;
use mannerly_crawl::audit::SigningKey;
use mannerly_engine::Runs;
use mannerly_rules::Policy;

use crate::commands::{keys, webhooks};
use crate::deployment::Deployment;
use crate::output::counted;

pub(super) struct Settings<'a> {
    here: &'a Deployment,
    there: &'a Deployment,
    /// The one that will be in force there.
    policy: Option<Policy>,
    /// Its file, if the new place lacks it.
    file: Option<Vec<u8>>,
    key: Option<SigningKey>,
}

impl<'a> Settings<'a> {
    /// Fails, before the bot is stopped, on whatever would keep it from working in the new place.
    pub(super) async fn read(here: &'a Deployment, there: &'a Deployment, store: &Store) -> Result<Self> {
        let (own, theirs) = (policy_file(here).await?, policy_file(there).await?);
        let parse = |file: &Vec<u8>| Policy::parse(file).map_err(|problems| anyhow::anyhow!("{problems}"));
        let policy =
            theirs.as_ref().or(own.as_ref()).map(parse).transpose().context("the policy is not valid")?;
        match (&policy, Runs::new(store).control().await?.preset) {
            (Some(policy), Some(preset)) => ensure!(
                policy.preset == preset,
                "this is a {preset} bot, and the new place's policy has preset = \"{}\"",
                policy.preset
            ),
            (Some(_), None) => {}
            (None, _) => eprintln!("note: there is no policy to take along, so the new place needs one"),
        }
        #[cfg(feature = "aws")]
        if let (Some(stack), Some(policy)) = (there.stack().await?, &policy) {
            stack.check_browser(policy)?;
        }
        if own.is_some() && theirs.is_some() && own != theirs {
            eprintln!(
                "warning: the new place has a policy of its own, which differs and stays in force there"
            );
        }
        Ok(Self { here, there, policy, file: own.filter(|_| theirs.is_none()), key: keys::load(here).await? })
    }

    pub(super) async fn copy(&self) -> Result<()> {
        // Sites know the bot by this key, so it replaces any that was made or left there.
        if let Some(key) = &self.key {
            eprintln!("Copied the signing key to {}", keys::store(key, true, self.there).await?.1);
        }
        if let Some(policy) = &self.policy {
            match webhooks::copy_secrets(self.here, self.there, policy).await? {
                0 => {}
                copied => eprintln!("Copied the secrets of {}", counted(copied as u64, "webhook")),
            }
        }
        let Some(file) = &self.file else { return Ok(()) };
        #[cfg(feature = "aws")]
        if let Some(stack) = self.there.stack().await? {
            return stack
                .replace_policy_file(file.clone())
                .await
                .inspect(|()| eprintln!("Pushed the policy"));
        }
        let path = self.there.config_path();
        std::fs::write(path, file).with_context(|| format!("cannot write {}", path.display()))?;
        eprintln!("Wrote the policy to {}", path.display());
        Ok(())
    }
}

async fn policy_file(deployment: &Deployment) -> Result<Option<Vec<u8>>> {
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        return stack.policy_file().await;
    }
    let path = deployment.config_path();
    match std::fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read the policy {}", path.display())),
    }
}
