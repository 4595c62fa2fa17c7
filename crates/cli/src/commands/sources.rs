//! `mannerly sources`

mod managing;
mod registering;
mod settings;
pub(crate) mod trial;

use std::path::PathBuf;

use anyhow::Result;

use self::managing::Chosen;
use self::settings::Settings;
use crate::deployment::Deployment;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Look at a source as a run would, and say whether it works. Nothing is registered
    Try(trial::Arguments),
    /// Register sources. No request is made
    Add {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        #[command(flatten)]
        settings: Settings,
    },
    /// Change a registered source's name, selectors, patterns or other settings. 'none' gives a default back
    #[command(mut_group("Settings", |group| group.required(true)))]
    Set {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        settings: Settings,
    },
    /// Register every source in an export, an OPML file, a CSV file or a list with one address per line
    Import {
        /// '-' reads standard input
        file: PathBuf,
    },
    /// Show each source and its state
    List,
    /// Forget sources. What was kept from them stays, and their offers are marked as gone
    Remove(Chosen),
    /// Leave sources out of runs
    Pause(Chosen),
    /// End a pause, give a rejected source another look, and wake resting pages
    Resume(Chosen),
}

pub(crate) async fn run(command: Command, deployment: &Deployment) -> Result<()> {
    match command {
        Command::Try(arguments) => trial::run(arguments, deployment).await,
        Command::Add { urls, settings } => registering::add(&urls, &settings, deployment).await,
        Command::Set { chosen, settings } => chosen.set(&settings.edit()?, deployment).await,
        Command::Import { file } => registering::import(&file, deployment).await,
        Command::List => managing::list(deployment).await,
        Command::Remove(chosen) => chosen.remove(deployment).await,
        Command::Pause(chosen) => chosen.pause(deployment).await,
        Command::Resume(chosen) => chosen.resume(deployment).await,
    }
}
