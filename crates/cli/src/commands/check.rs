//! `mannerly check`

use anyhow::Result;
use mannerly_rules::Policy;

use crate::deployment::Deployment;
use crate::output::say;

/// No policy accepts it, so a copy of the output cannot send events astray.
const HIDDEN: &str = "about:hidden";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Print the JSON Schema of all policies instead, for an editor
    #[arg(long)]
    schema: bool,
}

pub(crate) fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    if arguments.schema {
        return say!("{}", Policy::schema());
    }
    let mut policy = deployment.policy_file()?;
    // This output ends up in CI's logs, and any part of a webhook's address may be a token.
    for endpoint in &mut policy.webhooks.endpoints {
        endpoint.url = HIDDEN.parse()?;
    }
    say!("{}", policy.effective().trim_end())?;
    if !policy.webhooks.endpoints.is_empty() {
        eprintln!("note: each webhook's url is shown as {HIDDEN}, since it may hold a token");
    }
    for warning in policy.warnings() {
        eprintln!("warning: {warning}");
    }
    eprintln!(
        "{} is valid. Sites will see User-Agent: {}",
        deployment.config_path().display(),
        policy.bot.user_agent()
    );
    Ok(())
}
