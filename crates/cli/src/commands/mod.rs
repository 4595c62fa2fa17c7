//! One file per command.

pub(crate) mod articles;
pub(crate) mod audit;
pub(crate) mod backup;
pub(crate) mod check;
pub(crate) mod crawl;
pub(crate) mod doctor;
pub(crate) mod estimate;
pub(crate) mod explain;
pub(crate) mod export;
pub(crate) mod extract;
pub(crate) mod init;
pub(crate) mod keys;
pub(crate) mod matches;
pub(crate) mod models;
pub(crate) mod moving;
pub(crate) mod optout;
pub(crate) mod page;
mod pause;
pub(crate) mod prices;
pub(crate) mod restore;
pub(crate) mod robots;
pub(crate) mod search;
pub(crate) mod serve;
pub(crate) mod sources;
pub(crate) mod status;
pub(crate) mod watch;
pub(crate) mod webhooks;

use anyhow::Result;

use crate::arguments::{Arguments, Command};
use crate::deployment::Deployment;
use crate::output::printable;

/// Ends the program with this status, when all there is to say has been said.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
pub(crate) struct Exit(pub(crate) u8);

pub(crate) async fn run(arguments: Arguments) -> Result<()> {
    let (deployment, guard) = (&Deployment::of(&arguments), moving::guard::Guard::of(&arguments.command));
    guard.run(deployment, Box::pin(dispatch(arguments.command, deployment))).await
}

async fn dispatch(command: Command, deployment: &Deployment) -> Result<()> {
    match command {
        Command::Demo(arguments) => crate::demo::run(arguments).await,
        Command::Init(arguments) => init::run(&arguments, deployment),
        Command::Check(arguments) => check::run(&arguments, deployment),
        Command::Estimate(arguments) => estimate::run(&arguments, deployment).await,
        Command::Sources(command) => sources::run(command, deployment).await,
        Command::Crawl(arguments) => crawl::run(&arguments, deployment).await,
        Command::Pause => pause::run(true, deployment).await,
        Command::Resume => pause::run(false, deployment).await,
        Command::Optout(command) => optout::run(command, deployment).await,
        Command::Articles(arguments) => articles::run(arguments, deployment).await,
        Command::Models(command) => models::run(command, deployment).await,
        Command::Export(arguments) => export::run(&arguments, deployment).await,
        Command::Backup(arguments) => backup::run(arguments, deployment).await,
        Command::Restore(arguments) => restore::run(arguments, deployment).await,
        Command::Move(arguments) => moving::run(arguments, deployment).await,
        Command::Doctor(arguments) => doctor::run(arguments, deployment).await,
        Command::Webhooks(arguments) => webhooks::run(arguments, deployment).await,
        Command::Extract(arguments) => extract::run(&arguments),
        Command::Robots(arguments) => robots::run(&arguments, deployment),
        Command::Serve(arguments) => serve::run(arguments, deployment).await,
        Command::Status(arguments) => status::run(arguments, deployment).await,
        Command::Prices(arguments) => prices::run(arguments, deployment).await,
        Command::Matches(arguments) => matches::run(arguments, deployment).await,
        Command::Watch(arguments) => watch::run(arguments, deployment).await,
        Command::Search(arguments) => search::run(arguments, deployment).await,
        Command::Explain(arguments) => explain::run(arguments, deployment).await,
        Command::Audit(arguments) => audit::run(arguments, deployment).await,
        Command::Page(arguments) => page::run(arguments, deployment).await,
        Command::Keys(arguments) => keys::run(arguments, deployment).await,
        #[cfg(feature = "aws")]
        Command::Stack(command) => crate::stack::run(command, deployment).await,
    }
}

/// The inputs that a command could not use. It goes on with the others, and fails at the end.
#[derive(Default)]
pub(crate) struct Rejects(usize);

impl Rejects {
    pub(crate) fn add(&mut self, input: &str, why: impl std::fmt::Display) {
        eprintln!("error: {}: {why:#}", printable(input, 200));
        self.0 += 1;
    }

    /// The value, or `None` after saying why there is none.
    pub(crate) fn check<T>(&mut self, input: &str, result: Result<T, impl std::fmt::Display>) -> Option<T> {
        result.map_err(|why| self.add(input, why)).ok()
    }

    pub(crate) fn finish(self) -> Result<()> {
        if self.0 == 0 { Ok(()) } else { Err(Exit(1).into()) }
    }
}
