//! `mannerly search`

use anyhow::Result;

use crate::deployment::Deployment;

#[derive(clap::Args)]
pub(crate) struct Arguments {}

pub(crate) async fn run(_arguments: Arguments, _deployment: &Deployment) -> Result<()> {
    Ok(())
}
