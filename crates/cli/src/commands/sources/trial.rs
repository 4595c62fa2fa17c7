//! `mannerly sources try`

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use mannerly_browser::Chromium;
use mannerly_crawl::audit::SigningKey;
use mannerly_crawl::trial::{Access, Report, Trial, Verdict, source_to_try};
use mannerly_crawl::{Event, HttpClient};
use mannerly_rules::source_list::parse_source;
use mannerly_rules::{Policy, Preset};

use super::settings::Settings;
use crate::commands::Exit;
use crate::commands::crawl::{signing_key, stop_on_signal};
use crate::deployment::Deployment;
use crate::output::{counted, printable, say};

/// What a stack's fetchers allow each other's clocks.
const STACK_SKEW: Duration = Duration::from_secs(1);

const LINE_CHARS: usize = 2500;

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 0 if the source works, at least in part, 1 if it does not, and 3 if the \
                        trial could not tell."
)]
pub(crate) struct Arguments {
    /// A feed or home page; or a shop, sitemap or product page
    #[arg(value_name = "URL")]
    address: String,
    /// Also fetch three of a publication's articles, and keep them as a crawl would
    #[arg(long)]
    articles: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Settings,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let typed = &arguments.address;
    let (url, spelling) = parse_source(typed).map_err(|why| anyhow!("{}: {why}", printable(typed, 200)))?;
    let edit = arguments.settings.edit()?;
    let is_local = deployment.data_folder().is_some();
    let policy = Arc::new(if is_local {
        deployment.policy_file()?
    } else {
        // A build that has no --stack says so here.
        deployment.store().await?;
        deployment.policy().await?.context("the stack has no policy; `policy push` gives it one")?
    });
    ensure!(
        !arguments.articles || policy.preset == Preset::News,
        "--articles is for a news bot; a shop's products are always sampled"
    );
    let store = deployment.store().await?;
    let (mut source, is_registered) = source_to_try(&store, &url, &spelling).await?;
    edit.apply(&mut source)?;
    if is_registered {
        eprintln!("note: {} is registered, so its settings apply where you give none", source.url);
    }
    if !is_local {
        eprintln!("note: the requests come from this machine, and a site may treat those from AWS otherwise");
    }
    let access = access(&policy, signing_key(deployment, &policy).await?, is_local)?;
    let trial = Trial { store, policy, access, source, keeps_articles: arguments.articles };
    let stop = stop_on_signal();
    eprintln!("note: a trial keeps the bot's pace, and waits if a crawl is at the site; Ctrl-C ends it");
    let report = Box::pin(trial.run_until(show_request, &stop)).await?;
    if arguments.json {
        say!("{}", serde_json::to_string(&report)?)?;
    } else {
        print(&report, is_registered)?;
    }
    match report.judgement.verdict {
        _ if stop.is_cancelled() => Err(Exit(130).into()),
        Verdict::Works | Verdict::Partly => Ok(()),
        Verdict::Fails => Err(Exit(1).into()),
        Verdict::Unknown => Err(Exit(3).into()),
    }
}

/// `is_local` unless the store is a stack's.
pub(crate) fn access(policy: &Policy, signing_key: Option<SigningKey>, is_local: bool) -> Result<Access> {
    Ok(Access {
        web: Arc::new(HttpClient::new(&policy.network)?),
        signing_key,
        browser: Chromium::for_policy(policy)?,
        skew: if is_local { Duration::ZERO } else { STACK_SKEW },
    })
}

fn show_request(event: Event<'_>) {
    if let Event::Requested { url, status, .. } = event {
        eprintln!("GET {}  {url}", status.map_or("---".into(), |status| status.to_string()));
    }
}

fn print(Report { findings, judgement }: &Report, is_registered: bool) -> Result<()> {
    let line = |indent: usize, text: &str| say!("{:indent$}{}", "", printable(text, LINE_CHARS));
    let name = findings.name.as_ref().map(|name| format!(" ({name})")).unwrap_or_default();
    let stays = if is_registered { "Its registration is unchanged." } else { "It was not registered." };
    line(
        0,
        &format!("Tried {}{name} with {}. {stays}", findings.url, counted(findings.requests, "request")),
    )?;
    for (heading, lines) in findings.sections() {
        say!("\n{heading}")?;
        lines.iter().try_for_each(|text| line(2, text))?;
    }
    if let Some(total) = findings.sample_line() {
        say!("\nSample")?;
        line(2, &total)?;
    }
    for sample in &findings.samples {
        line(2, sample.url.as_str())?;
        sample.lines().iter().try_for_each(|text| line(4, text))?;
    }
    say!()?;
    line(0, &format!("{}. {}", judgement.verdict, judgement.reason))?;
    judgement.advice.iter().try_for_each(|advice| line(2, &format!("- {advice}")))?;
    if matches!(judgement.verdict, Verdict::Works | Verdict::Partly) && !is_registered {
        line(2, "- To register it, give `mannerly sources add` the same address and settings.")?;
    }
    Ok(())
}
