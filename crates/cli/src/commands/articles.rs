//! `mannerly articles`

mod check;
mod editing;
mod reading;

use std::collections::VecDeque;

use anyhow::Result;
use futures_util::TryStreamExt;
use mannerly_crawl::{Fate, Showing, Store, Takedown};
use mannerly_news::Articles;
use mannerly_rules::parse_address;
use mannerly_web::api::Record;
use url::Url;

use super::{Exit, Rejects};
use crate::deployment::Deployment;
use crate::output::{Table, printable, say};

const LISTED: usize = 30;

/// How many of a site's pages are shown after a takedown that found nothing.
const NEAREST: usize = 3;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show the articles fetched last (the default)
    List {
        #[arg(long, default_value_t = LISTED)]
        limit: usize,
    },
    /// Show the newest stories, as the app gets them
    Stories(reading::Wanted),
    /// Show a run's edition: one story for each event, best first
    Edition(reading::WantedEdition),
    /// Show the summaries that were held back, and why
    Held {
        #[arg(long, default_value_t = LISTED)]
        limit: usize,
    },
    /// Show the articles that are not stories, and the stories that need a second look
    Aside(reading::WantedList),
    #[command(flatten)]
    Editing(editing::Command),
    /// Print articles' text with each draft of their summaries and its evidence, as JSON Lines
    Record(Chosen),
    /// Check summaries against their articles; with --config, by the policy's limits and checker too
    Check(check::Arguments),
    /// Keep articles' text for good, as the record of what was shown
    MarkShown(Chosen),
    /// Remove articles, shown or not, or product pages with their prices, and never fetch them again
    TakeDown(Chosen),
}

#[derive(clap::Args)]
struct Chosen {
    /// As listed, or after redirects
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let (mut rejects, mut lines) = (Rejects::default(), Vec::new());
    match arguments.command.unwrap_or(Command::List { limit: LISTED }) {
        Command::List { limit } => return list(limit, deployment).await,
        Command::Check(arguments) => return check::run(arguments, deployment).await,
        Command::Stories(wanted) => return reading::stories(&wanted, deployment).await,
        Command::Edition(wanted) => return reading::edition(&wanted, deployment).await,
        Command::Aside(wanted) => return reading::aside(&wanted, deployment).await,
        Command::Editing(command) => return editing::run(command, deployment).await,
        Command::Held { limit } => return reading::held(limit, deployment).await,
        Command::Record(Chosen { urls }) => {
            let keep = deployment.retention().await?;
            let store = deployment.existing_store().await?.ok_or(Exit(1))?;
            for typed in &urls {
                let Some(url) = rejects.check(typed, parse_address(typed)) else { continue };
                let record = match Articles::new(&store)
                    .fate(&Articles::new(&store).id_of(&url).await?, keep)
                    .await?
                {
                    Some(Fate::Kept(record)) => Record::of(*record).ok_or("its text has expired"),
                    Some(Fate::TakenDown { .. }) => Err("it has been taken down"),
                    _ => Err("no article is kept from this address"),
                };
                lines.extend(rejects.check(typed, record).as_ref().map(serde_json::to_string).transpose()?);
            }
        }
        Command::MarkShown(Chosen { urls }) => {
            let (keep, store) = (deployment.retention().await?, deployment.store().await?);
            for typed in &urls {
                let Some(url) = rejects.check(typed, parse_address(typed)) else { continue };
                match Articles::new(&store).mark_shown(&url, keep).await? {
                    Showing::Shown => lines.push(format!("shown, and kept for good: {url}")),
                    Showing::Expired => rejects.add(typed, "its text has already expired"),
                    Showing::TakenDown => rejects.add(typed, "it has been taken down"),
                    Showing::Declined(outcome) => {
                        rejects.add(typed, format_args!("it was not kept: {outcome}"))
                    }
                    _ => rejects.add(typed, "no article has this address"),
                }
            }
        }
        Command::TakeDown(Chosen { urls }) => {
            let store = deployment.store().await?;
            for typed in &urls {
                let Some(url) = rejects.check(typed, parse_address(typed)) else { continue };
                lines.extend(take_down(&store, &url).await?);
            }
        }
    }
    lines.iter().try_for_each(|line| say!("{line}"))?;
    rejects.finish()
}

async fn take_down(store: &Store, url: &Url) -> Result<Vec<String>> {
    let taken_down = |kept: &[Url]| kept.iter().map(|kept| format!("taken down: {kept}")).collect::<Vec<_>>();
    let mut lines = match store.takedowns().take_down_address(url).await? {
        Takedown::Removed(kept) => return Ok(taken_down(&kept)),
        Takedown::RemovedEarlier => return Ok(vec![format!("already taken down: {url}")]),
        Takedown::RemovedInPart(kept) => {
            [taken_down(&kept), vec!["other pages have this address too, with other texts".to_owned()]]
                .concat()
        }
        _ => vec![format!("nothing is kept from {url}, and it will never be fetched")],
    };
    for page in store.takedowns().nearest_kept(url, NEAREST).await? {
        lines.push(format!("  still kept: {}  {}", page.url, printable(&page.title.unwrap_or_default(), 60)));
    }
    Ok(lines)
}

async fn list(limit: usize, deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let (mut articles, mut latest) =
        (Articles::new(&store).all(deployment.retention().await?), VecDeque::new());
    while let Some(article) = articles.try_next().await? {
        latest.push_front(article);
        latest.truncate(limit);
    }
    let mut table = Table::with_header(["PUBLISHED", "TEXT", "TITLE", "ADDRESS"]);
    for article in latest {
        let day: String =
            article.published.iter().flat_map(|at| at.to_string().get(..10).map(str::to_owned)).collect();
        let text = match (article.shown, &article.text) {
            (true, _) => "shown",
            (false, Some(_)) => "kept",
            (false, None) => "expired",
        };
        table.row([
            &day,
            text,
            &printable(article.title.as_deref().unwrap_or_default(), 60),
            article.url.as_str(),
        ]);
    }
    table.print_or("No articles yet. `mannerly crawl` fetches them.")
}
