//! `mannerly --stack NAME policy`

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result};
use clap::Subcommand;
use mannerly_crawl::Scheduler;
use mannerly_crawl::webhooks::Endpoints;

use super::{NO_POLICY, Stack};
use crate::deployment::Deployment;
use crate::output::say;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Validate the policy file, and put it in force on the stack
    Push,
    /// Print the policy in force, as it was pushed
    Show,
}

pub(super) async fn run(command: Command, stack: &Stack, deployment: &Deployment) -> Result<()> {
    match command {
        Command::Push => push(stack, deployment).await,
        Command::Show => {
            let file = stack.policies.download().await?.context(NO_POLICY)?;
            Ok(std::io::stdout().write_all(&file.bytes)?)
        }
    }
}

async fn push(stack: &Stack, deployment: &Deployment) -> Result<()> {
    let policy = Arc::new(deployment.policy_file()?);
    stack.check_browser(&policy)?;
    Scheduler::new(stack.store(), policy.clone()).check_preset().await?;
    for warning in policy.warnings() {
        eprintln!("warning: {warning}");
    }
    // First, so that a new endpoint misses nothing that happens under this policy.
    for endpoint in &policy.webhooks.endpoints {
        Endpoints::new(&stack.store).enrol(endpoint).await?;
    }
    stack.policies.upload(std::fs::read(deployment.config_path())?).await?;
    match policy.schedule.next(stack.store.now()) {
        Some(next) => say!("The policy is in force. The next run starts at {next}."),
        None => say!("The policy is in force. It has no schedule.times, so only `crawl` starts a run."),
    }
}
