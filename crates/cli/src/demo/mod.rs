//! `mannerly demo`: the real crawler, on fictional sites that this process serves on loopback.

mod catalogue;
mod console;
mod oddities;
mod publications;
mod samples;
mod server;
mod shops;

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use mannerly_crawl::{Event, Outcome, OutcomeGroup, Price, RunEnd, Store};
use mannerly_engine::{OptOuts, Sources};
use mannerly_news::Articles;
use mannerly_prices::Prices;
use mannerly_rules::{Policy, Preset};
use tokio_util::sync::CancellationToken;
use url::Url;

use self::server::Server;
use crate::commands::crawl::{crawl_here, stop_on_signal};
use crate::deployment::open_store;
use crate::output::{Progress, Table, printable, say};

/// Far below the presets' pace, so that the demo is quick.
const DELAY_MS: u32 = 400;

const OPTED_OUT: &str = "quiet-quarterly.test";

struct Demo {
    server: Server,
    stop: CancellationToken,
    declined: Arc<Mutex<Vec<(Url, String)>>>,
}

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Open the console on those sites, with months of sample prices, until Ctrl-C
    #[arg(long)]
    serve: bool,
    /// Where the console listens
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS:PORT", requires = "serve")]
    listen: SocketAddr,
}

pub(crate) async fn run(arguments: Arguments) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let demo = Demo { server: Server::start().await?, stop: stop_on_signal(), declined: Arc::default() };
    if arguments.serve {
        return console::open(&demo.server, folder.path(), arguments.listen, &demo.stop).await;
    }
    say!("Mannerly is crawling fictional sites on {}. Nothing leaves this machine.", demo.server.address())?;
    demo.news(&folder.path().join("news")).await?;
    demo.prices(&folder.path().join("prices")).await?;
    demo.show_manners()?;
    say!(
        "\n`mannerly demo --serve` opens the console. To crawl your own sources, start with `mannerly init`."
    )
}

fn policy(preset: Preset, name: &str) -> Result<Policy> {
    let policy = format!(
        "preset = \"{preset}\"
         bot = {{ name = \"{name}\", version = \"1.0\", url = \"https://bot.example\", contact = \"bot@bot.example\" }}
         schedule.times = []
         pace = {{ delay = \"{DELAY_MS}ms\", jitter = \"0s\" }}
         network.resolve = {{ \"*.test\" = \"127.0.0.1\" }}"
    );
    Ok(Policy::parse(policy.as_bytes())?)
}

async fn register(store: &Store, sources: Vec<Url>) -> Result<()> {
    for url in sources {
        Sources::new(store).add(&url, url.as_str(), None).await?;
    }
    Ok(())
}

impl Demo {
    async fn news(&self, folder: &Path) -> Result<()> {
        let store = open_store(folder)?;
        OptOuts::new(&store).add(&OPTED_OUT.parse()?).await?;
        register(&store, publications::publish(&self.server, store.now())?).await?;
        self.crawl(&store, Preset::News).await?;

        say!("\nArticles")?;
        let mut articles: Vec<_> = Articles::new(&store).all(None).try_collect().await?;
        articles.sort_by(|a, b| (&a.publication, &a.url).cmp(&(&b.publication, &b.url)));
        for article in articles {
            say!("  {} ({})", article.title.unwrap_or_default(), article.publication)?;
            say!("    {}", printable(&article.text.unwrap_or_default(), 90))?;
        }
        Ok(())
    }

    async fn prices(&self, folder: &Path) -> Result<()> {
        let store = open_store(folder)?;
        register(&store, shops::open(&self.server)?).await?;
        self.crawl(&store, Preset::Prices).await?;
        shops::start_the_sale(&self.server)?;
        self.crawl(&store, Preset::Prices).await?;

        say!("\nPrices, over two runs")?;
        let prices: Vec<Price> = Prices::new(&store).all().try_collect().await?;
        let mut table = Table::indented();
        for history in prices.chunk_by(|a, b| a.url == b.url) {
            let amounts: Vec<String> =
                history.iter().flat_map(|price| price.offer.price).map(|price| price.to_string()).collect();
            let Price { url, offer, .. } = &history[0];
            let amounts =
                format!("{} {}", amounts.join(" → "), offer.currency.as_deref().unwrap_or_default());
            let change = if history.len() > 1 { "price changed" } else { "unchanged" };
            table.row([
                offer.name.as_deref().unwrap_or_default(),
                url.host_str().unwrap_or_default(),
                &amounts,
                change,
            ]);
        }
        table.print()
    }

    async fn crawl(&self, store: &Store, preset: Preset) -> Result<()> {
        let (progress, declined) = (Progress::new(false), self.declined.clone());
        let watcher = progress.clone();
        let observer = move |event: Event<'_>| {
            watcher.show(event);
            if let Event::Settled { url, finding } = event
                && finding.outcome.group() > OutcomeGroup::Read
                && finding.outcome != Outcome::Resting
            {
                declined
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push((url.clone(), finding.to_string()));
            }
        };
        let ended = tokio::select! {
            ended = crawl_here(store, Arc::new(policy(preset, "DemoBot")?), None, observer, &self.stop) => ended,
            never = progress.follow_agenda(store) => match never {},
        };
        progress.finish();
        ensure!(ended?.1 == RunEnd::Over, "the demo was stopped");
        Ok(())
    }

    /// Told from the sites' own log, not the crawler's.
    fn show_manners(&self) -> Result<()> {
        let mut declined = self.declined.lock().unwrap_or_else(PoisonError::into_inner).clone();
        declined.sort();
        declined.dedup();
        for (heading, requested) in [("Declined to fetch", false), ("Fetched, but declined to use", true)] {
            say!("\n{heading}")?;
            let mut table = Table::indented();
            for (url, why) in declined.iter().filter(|(url, _)| self.server.was_asked_for(url) == requested) {
                table.row([&format!("{}{}", url.host_str().unwrap_or_default(), url.path()), why]);
            }
            table.print()?;
        }
        let (requests, shortest) = self.server.requests_and_shortest_wait();
        say!(
            "\nThe sites saw {requests} requests. The policy promised {DELAY_MS} ms between two to one site; \
             the shortest wait was {} ms.",
            shortest.as_millis()
        )
    }
}
