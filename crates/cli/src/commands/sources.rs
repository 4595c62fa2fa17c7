//! `mannerly sources`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use mannerly_crawl::{Registration, Source, Store};
use mannerly_engine::{OptOuts, SettingsColumns, SourceSettings, Sources};
use mannerly_prices::{Prices, SourceTerms};
use mannerly_rules::source_list::{self, Listed, parse_source};
use mannerly_rules::{Scope, address_key, parse_address};
use url::Url;

use super::Rejects;
use crate::deployment::Deployment;
use crate::output::{Table, counted, say};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Register sources. No request is made
    Add {
        #[arg(required = true, value_name = "URL")]
        urls: Vec<String>,
        /// Fetch only pages that match, such as '/products/*'. May be repeated
        #[arg(long, value_name = "PATTERN")]
        include: Vec<String>,
        /// Fetch no page that matches. May be repeated
        #[arg(long, value_name = "PATTERN")]
        exclude: Vec<String>,
        #[command(flatten)]
        terms: Terms,
    },
    /// Change a registered source's weight, maximum age, currency or VAT
    #[command(mut_group("Terms", |group| group.required(true)))]
    Set {
        #[command(flatten)]
        chosen: Chosen,
        #[command(flatten)]
        terms: Terms,
    },
    /// Register every source in an OPML file, a CSV file or a list with one address per line.
    /// A CSV file may have the columns weight and max_age
    Import { file: PathBuf },
    /// Show each source and its state
    List,
    /// Forget sources. What was kept from them stays, and their offers are marked as gone
    Remove(Chosen),
    /// Leave sources out of runs
    Pause(Chosen),
    /// End a pause, give a rejected source another look, and wake resting pages
    Resume(Chosen),
}

#[derive(clap::Args)]
pub(crate) struct Terms {
    /// For a shop whose offers name no currency, such as NOK. 'none' takes it away
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// For a shop that publishes prices without VAT: the percentage to add. 'none' takes it away
    #[arg(long, value_name = "PERCENT")]
    vat: Option<String>,
    /// For a publication: how much it counts in the order of an edition, from 0.1 to 10. The default is 1
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    weight: Option<String>,
    /// For a publication: take no new article that is dated longer ago, such as 36h or 7d. 'none' takes it away
    #[arg(long, value_name = "TIME")]
    max_age: Option<String>,
}

impl Terms {
    /// What is not given stays as it is.
    fn over(&self, terms: SourceTerms) -> Result<SourceTerms> {
        let terms = self.currency.iter().try_fold(terms, |terms, code| terms.with_currency(code))?;
        Ok(self.vat.iter().try_fold(terms, |terms, percent| terms.with_vat(percent))?)
    }

    fn over_settings(&self, settings: SourceSettings) -> Result<SourceSettings> {
        let settings =
            self.weight.iter().try_fold(settings, |settings, weight| settings.with_weight(weight))?;
        Ok(self.max_age.iter().try_fold(settings, |settings, age| settings.with_max_age(age))?)
    }

    fn check(&self) -> Result<()> {
        self.over(SourceTerms::default())?;
        self.over_settings(SourceSettings::default()).map(drop)
    }

    /// Names what has changed, if anything has.
    async fn set(&self, store: &Store, source: &Source) -> Result<Option<&'static str>> {
        let (terms, settings) = (self.over(SourceTerms::of(source))?, self.over_settings(source.settings)?);
        let has_new_terms = Prices::new(store).set_source_terms(source, &terms).await?;
        Ok(match Sources::new(store).set_settings(source, settings).await? {
            true if has_new_terms => Some("the currency, VAT, weight and maximum age"),
            true => Some("the weight and maximum age"),
            false => has_new_terms.then_some("the currency and VAT"),
        })
    }
}

#[derive(clap::Args)]
pub(crate) struct Chosen {
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
}

pub(crate) async fn run(command: Command, deployment: &Deployment) -> Result<()> {
    match command {
        Command::Add { urls, include, exclude, terms } => {
            terms.check()?;
            let scoped = !include.is_empty() || !exclude.is_empty();
            let scope = scoped.then(|| Scope::new(include, exclude)).transpose()?;
            add(&urls, scope.as_ref(), &terms, &deployment.store().await?).await
        }
        Command::Set { chosen, terms } => {
            terms.check()?;
            let set = async |store: &Store, source: &Source| {
                terms.set(store, source).await?;
                let now = Sources::new(store).get(&source.id).await?.map(|source| terms_in_words(&source));
                let now = now.filter(|words| !words.is_empty()).map(|words| words.join("; "));
                Ok(format!(" ({})", now.as_deref().unwrap_or("as by default")))
            };
            change(&chosen, "set", set, deployment).await
        }
        Command::Import { file } => import(&file, deployment).await,
        Command::List => list(deployment).await,
        Command::Remove(chosen) => change(&chosen, "removed", remove, deployment).await,
        Command::Pause(chosen) => change(&chosen, "paused", pause, deployment).await,
        Command::Resume(chosen) => change(&chosen, "resumed", resume, deployment).await,
    }
}

async fn register(store: &Store, url: &Url, spelling: &str, scope: Option<&Scope>) -> Result<Registration> {
    if let Some(opt_out) = OptOuts::new(store).covering(url).await? {
        eprintln!("note: {url} will not be visited while {} is on the opt-out list", opt_out.domain);
    }
    Ok(store.add_source(url, spelling, scope).await?)
}

async fn add(urls: &[String], scope: Option<&Scope>, terms: &Terms, store: &Store) -> Result<()> {
    let (mut rejects, mut lines) = (Rejects::default(), Vec::new());
    for typed in urls {
        let Some((url, spelling)) = rejects.check(typed, parse_source(typed)) else { continue };
        let registration = register(store, &url, &spelling, scope).await?;
        let changed = match Sources::new(store).at(&url).await? {
            Some(source) => terms.set(store, &source).await?,
            None => None,
        };
        lines.push(match (registration, changed) {
            (Registration::Added, _) => format!("added {url}"),
            (Registration::Rescoped, _) => format!("set the patterns of {url}"),
            (Registration::Unchanged, Some(changed)) => format!("set {changed} of {url}"),
            (Registration::Unchanged, None) => format!("already registered: {url}"),
        });
    }
    // Printed last, so that a closed pipe cannot cut the work short.
    lines.iter().try_for_each(|line| say!("{line}"))?;
    rejects.finish()
}

fn read_list(file: &Path) -> Result<(Vec<Listed>, SettingsColumns)> {
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    input.take(source_list::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((source_list::parse(&bytes)?, SettingsColumns::read(&bytes)))
}

async fn import(file: &Path, deployment: &Deployment) -> Result<()> {
    let (entries, columns) = read_list(file).with_context(|| format!("cannot import {}", file.display()))?;
    let (store, mut rejects, mut added, mut known) = (deployment.store().await?, Rejects::default(), 0, 0);
    let mut set = 0;
    for entry in entries {
        let place = format!("line {}, \"{}\"", entry.line, entry.text);
        let Some((url, spelling)) = rejects.check(&place, parse_source(&entry.text)) else { continue };
        let Some(settings) = rejects.check(&place, columns.on_line(entry.line)) else { continue };
        match register(&store, &url, &spelling, None).await? {
            Registration::Added => added += 1,
            _ => known += 1,
        }
        set += u64::from(Sources::new(&store).set_listed(&url, settings).await?);
    }
    say!("{} added, {known} already registered, {} not usable.", counted(added, "source"), rejects.0)?;
    if set > 0 {
        say!("The weight or maximum age of {} is set.", counted(set, "source"))?;
    }
    rejects.finish()
}

async fn list(deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let mut table = Table::with_header(["STATE", "SOURCE", "NOTES"]);
    for source in Sources::new(&store).all().await? {
        let mut notes: Vec<String> = source.reason.iter().cloned().collect();
        notes.extend(source.feed.iter().map(|feed| format!("reads {feed}")));
        notes.extend(source.scope.include().iter().map(|pattern| format!("include {pattern}")));
        notes.extend(source.scope.exclude().iter().map(|pattern| format!("exclude {pattern}")));
        notes.extend(terms_in_words(&source));
        table.row([&source.state().to_string(), &source.registered_as, &notes.join("; ")]);
    }
    table.print_or("No sources yet. Register one with `mannerly sources add URL`.")
}

fn terms_in_words(source: &Source) -> Vec<String> {
    let words = [
        source.currency.as_ref().map(|code| format!("in {code}")),
        source.vat.as_ref().map(|percent| format!("adds {percent}% VAT")),
        source.settings.unusual_weight().map(|weight| format!("weight {weight}")),
        source.settings.written_max_age().map(|age| format!("maximum age {age}")),
    ];
    words.into_iter().flatten().collect()
}

async fn remove(store: &Store, source: &Source) -> Result<String> {
    Ok(remark("marked as gone", Prices::new(store).remove_source(source).await?))
}

async fn pause(store: &Store, source: &Source) -> Result<String> {
    store.pause_source(source).await?;
    Ok(String::new())
}

async fn resume(store: &Store, source: &Source) -> Result<String> {
    Ok(remark("woken", Prices::new(store).resume_source(source).await?))
}

fn remark(done: &str, pages: usize) -> String {
    if pages == 0 { String::new() } else { format!(" ({} {done})", counted(pages as u64, "page")) }
}

async fn change(
    chosen: &Chosen,
    done: &str,
    act: impl AsyncFn(&Store, &Source) -> Result<String>,
    deployment: &Deployment,
) -> Result<()> {
    let store = deployment.store().await?;
    let (sources, mut rejects) = (Sources::new(&store).all().await?, Rejects::default());
    for typed in &chosen.urls {
        if let Some(source) = rejects.check(typed, find(&sources, typed)) {
            let remark = act(&store, source).await?;
            say!("{done} {}{remark}", source.registered_as)?;
        }
    }
    rejects.finish()
}

/// By its exact address, or by one that only one source comes close to.
fn find<'a>(sources: &'a [Source], typed: &str) -> Result<&'a Source> {
    let url = parse_address(typed)?;
    if let Some(exact) = sources.iter().find(|source| source.url == url) {
        return Ok(exact);
    }
    let key = address_key(&url);
    let is_close =
        |source: &&Source| source.feed.iter().chain([&source.url]).any(|known| address_key(known) == key);
    match sources.iter().filter(is_close).collect::<Vec<_>>()[..] {
        [source] => Ok(source),
        [] => Err(anyhow!("not a registered source; `mannerly sources list` shows them")),
        [first, second, ..] => Err(anyhow!("could mean {} or {}", first.url, second.url)),
    }
}
