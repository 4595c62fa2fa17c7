//! `mannerly init`

use std::fs::File;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result, bail};
use mannerly_rules::{Policy, Preset};

use crate::deployment::Deployment;
use crate::output::say;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The bot's job
    #[arg(long, value_enum, default_value = "news")]
    preset: Job,
    /// The bot's name, as robots.txt files will know it
    #[arg(long)]
    name: Option<String>,
    /// The page where publishers can read about the bot
    #[arg(long)]
    url: Option<String>,
    /// The mail address where publishers can reach you
    #[arg(long)]
    contact: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Job {
    News,
    Prices,
}

pub(crate) fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    let preset = match arguments.preset {
        Job::News => Preset::News,
        Job::Prices => Preset::Prices,
    };
    let given = [&arguments.name, &arguments.url, &arguments.contact];
    let [name, url, contact] = given.map(|value| value.as_deref().unwrap_or_default());
    // What was given is checked now, beside stand-ins for what was left to fill in.
    let or = |value: &'_ str, stand_in: &'_ str| if value.is_empty() { stand_in } else { value }.to_owned();
    let whole = Policy::starter(
        preset,
        &or(name, "Bot"),
        &or(url, "https://example.com"),
        &or(contact, "a@example.com"),
    );
    Policy::parse(whole.as_bytes()).context("nothing was written, since the policy would be invalid")?;

    let path = deployment.config_path();
    let mut file = match File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{} already exists; edit it, or name another file with --config", path.display())
        }
        file => file.with_context(|| format!("cannot write {}", path.display()))?,
    };
    file.write_all(Policy::starter(preset, name, url, contact).as_bytes())?;
    if [name, url, contact].contains(&"") {
        say!("Wrote {}. Fill in its [bot] section, then run `mannerly check`.", path.display())?;
    } else {
        say!("Wrote {}. Next: `mannerly sources add URL`, then `mannerly crawl`.", path.display())?;
    }
    if preset == Preset::News {
        say!("\nUntil you set two models, each story is an extract: the article's own opening sentences.")?;
        say!(
            "For written summaries, fill in your topics, [summary.writer] and [summary.checker] at the end"
        )?;
        say!("of the file, then try the models with `mannerly models test`.")?;
    }
    Ok(())
}
