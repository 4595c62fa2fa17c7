//! `mannerly status`

use anyhow::Result;
use indicatif::HumanDuration;
use jiff::Timestamp;
use mannerly_crawl::Migration;
use mannerly_crawl::OutcomeGroup::{Failed, Kept, Skipped};
use mannerly_crawl::status::{RunStatus, Status};

use crate::deployment::Deployment;
use crate::output::{Table, counted, printable, say};

/// How many sites, and how many warnings, are shown without --all.
const SHOWN: usize = 30;

/// Room for two of the longest addresses, so that what to do is never cut off.
const WARNING_CHARS: usize = 6000;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Show every site and every warning, not only the first 30
    #[arg(long)]
    all: bool,
    /// Print all of it as one JSON object
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let policy = deployment.policy().await?;
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    super::doctor::look_over(deployment, &store).await;
    let status = Status::read(&store, policy.as_ref()).await?;
    if arguments.json {
        return say!("{}", serde_json::to_string(&status)?);
    }
    if policy.is_none() {
        eprintln!("note: there is no policy here, so the schedule and the shops' sizes are not checked");
    }
    let shown = if arguments.all { usize::MAX } else { SHOWN };
    print_runs(&status)?;
    status.migrations.iter().try_for_each(|migration| print_migration(migration, status.at))?;
    print_warnings(&status, shown)?;
    print_sites(&status, shown)
}

fn print_runs(status: &Status) -> Result<()> {
    match &status.run {
        None => say!("No run has started yet. `mannerly crawl` starts one.")?,
        Some(run) if run.finished_at.is_none() => {
            let state = if status.paused { "is paused" } else { "is unfinished" };
            let (began, left) = (ago(run.started_at, status.at), counted(run.sites_left, "site"));
            say!("Run {} {state}: begun {began}, {left} left. {}", run.number, totals(run))?;
        }
        Some(run) => print_ended(run, status.at)?,
    }
    status.previous_run.iter().try_for_each(|run| print_ended(run, status.at))?;
    status.next_run_at.iter().try_for_each(|at| {
        say!("The next is scheduled for {}, in {}.", at.strftime("%Y-%m-%d %H:%M UTC"), span(status.at, *at))
    })
}

fn print_ended(run: &RunStatus, now: Timestamp) -> Result<()> {
    match run.finished_at {
        Some(end) => {
            say!(
                "Run {} ended {}, after {}. {}",
                run.number,
                ago(end, now),
                span(run.started_at, end),
                totals(run)
            )
        }
        None => {
            say!("Run {} began {}, and was cut short. {}", run.number, ago(run.started_at, now), totals(run))
        }
    }
}

fn print_migration(migration: &Migration, now: Timestamp) -> Result<()> {
    let Migration { description, begins_at, items_read, .. } = migration;
    let state = if *begins_at > now {
        format!("It begins in {}, when the old release's workers have ended", span(now, *begins_at))
    } else {
        format!("It has read {}, and goes on while the bot runs", counted(*items_read, "item"))
    };
    say!("A migration is rebuilding {description}. {state}.")
}

fn totals(run: &RunStatus) -> String {
    let [kept, skipped, failed] = [Kept, Skipped, Failed].map(|group| run.tally.of(group));
    format!("{}: {kept} kept, {skipped} skipped, {failed} failed.", counted(run.tally.requests, "request"))
}

fn print_warnings(status: &Status, shown: usize) -> Result<()> {
    if status.warnings.is_empty() {
        return say!("\nNothing needs a person.");
    }
    say!("\nNeeds a person")?;
    for warning in status.warnings.iter().take(shown) {
        let site = warning.site.as_ref().map(|site| format!("{site}: ")).unwrap_or_default();
        say!("  ! {site}{}", printable(&warning.message, WARNING_CHARS))?;
    }
    print_rest(status.warnings.len(), shown)
}

fn print_sites(status: &Status, shown: usize) -> Result<()> {
    let mut table =
        Table::with_header(["SITE", "HEALTH", "REQUESTS", "KEPT", "FAILED", "LAST KEPT", "MAIN TROUBLE"]);
    for site in status.sites.iter().take(shown) {
        table.row([
            site.site.as_str(),
            &site.health.to_string(),
            &site.tally.requests.to_string(),
            &site.tally.of(Kept).to_string(),
            &site.tally.of(Failed).to_string(),
            &site.last_kept_at.map_or_else(|| "never".to_owned(), |at| ago(at, status.at)),
            &site.trouble.map(|trouble| trouble.to_string()).unwrap_or_default(),
        ]);
    }
    say!("")?;
    table.print_or("No sources yet. Register one with `mannerly sources add URL`.")?;
    print_rest(status.sites.len(), shown)
}

fn print_rest(count: usize, shown: usize) -> Result<()> {
    if count > shown { say!("… and {} more; --all shows them.", count - shown) } else { Ok(()) }
}

fn ago(then: Timestamp, now: Timestamp) -> String {
    format!("{} ago", span(then, now))
}

/// Zero if `to` is the earlier, as it can be when two machines' clocks differ.
fn span(from: Timestamp, to: Timestamp) -> HumanDuration {
    HumanDuration(to.duration_since(from).try_into().unwrap_or_default())
}
