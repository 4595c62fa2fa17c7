//! The functions, wired as their `main`s wire them.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use mannerly_cost::TURN;
use mannerly_crawl::dispatch::{Dispatcher, Fleet, PolicyInForce, take_turns};
use mannerly_crawl::{Extractor, ExtractorError, Fetcher, Finding, LocalExtractor, Page};
use mannerly_summary::{RecentArticles, Summarizer};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::network::Network;
use crate::process::{CLOCK_SKEW, Process, Role};
use crate::queue::{Sender, deliver};
use crate::sites::Address;
use crate::world::{EPOCH, Fault, World};

const MINUTE: Duration = Duration::from_mins(1);

/// How long Lambda is taken to keep the summarizer's process, and what it holds in memory.
const MINUTES_WARM: u32 = 60;

/// When SQS delivers a message again that was not deleted.
const VISIBILITY: Duration = Duration::from_mins(36);

/// What a call of one function by another is taken to add.
const INVOKING: Duration = Duration::from_millis(10);

/// Reading a real page, at the share of a core that the extractor's memory buys.
const READING: Duration = Duration::from_millis(7);

/// Registers the sources, and starts the schedule and the fetchers.
pub(crate) async fn deploy(world: &Arc<World>) -> Result<()> {
    let store = Process::start(world, Role::Operator).store();
    let sources: Vec<_> =
        (0..world.scenario.sites).map(|site| world.sites.source(site)).collect::<Result<_>>()?;
    for some in sources.chunks(100) {
        let added = some.iter().map(|source| store.add_source(source, source.as_str(), None));
        futures_util::future::try_join_all(added).await?;
    }
    for _ in 0..world.scenario.workers {
        tokio::spawn(fetcher(world.clone()));
    }
    tokio::spawn(cron(world.clone()));
    Ok(())
}

async fn cron(world: Arc<World>) {
    let mut recent = RecentArticles::default();
    for minute in 1_u32.. {
        world.sleep_until(MINUTE * minute).await;
        if minute.is_multiple_of(MINUTES_WARM) {
            recent = RecentArticles::default();
        }
        for fires in [!world.strikes(Fault::LostTick), world.strikes(Fault::RepeatedTick)] {
            if fires {
                tokio::spawn(tick(world.clone()));
            }
        }
        if world.meter.is_some() && world.policy.preset == mannerly_rules::Preset::News {
            tokio::spawn(summarize(world.clone(), recent.clone()));
        }
    }
}

async fn tick(world: Arc<World>) {
    let (process, fleet) =
        (Process::start(&world, Role::Scheduler), Fleet { fetchers: world.scenario.workers, turn: TURN });
    let dispatcher = Dispatcher::new(process.store(), Arc::new(Sender(world.clone())), fleet);
    process.run(dispatcher.tick(Some(&PolicyInForce { policy: world.policy.clone(), since: EPOCH }))).await;
}

async fn summarize(world: Arc<World>, recent: RecentArticles) {
    let process = Process::start(&world, Role::Summarizer);
    let summarizer = Summarizer::new(process.store(), world.policy.clone()).with_recent(recent);
    process.run(summarizer.work(&CancellationToken::new())).await;
}

async fn fetcher(world: Arc<World>) {
    while let Some(message) = world.mailbox.receive().await {
        let process = Process::start(&world, Role::Fetcher);
        let extractor = Arc::new(Invoker { fetcher: process.clone(), in_flight: Mutex::new(()) });
        let fetcher = Fetcher::new(
            process.store(),
            world.policy.clone(),
            Arc::new(Network(process.clone())),
            extractor,
        )
        .with_clock_skew(CLOCK_SKEW);
        let limit = Instant::now() + Role::Fetcher.time_limit();
        let failed = process.run(take_turns(&fetcher, message.sites.clone(), TURN, limit)).await;
        if failed.is_none_or(|failed| !failed.is_empty()) {
            deliver(&world, message, VISIBILITY);
        }
    }
}

/// A fetcher's way to the extractor, one call at a time.
struct Invoker {
    fetcher: Arc<Process>,
    in_flight: Mutex<()>,
}

/// A page that is given up before the extractor has answered is as good as lost in a crash.
struct Unrecorded<'a>(Option<(&'a Process, u32)>);

impl Drop for Unrecorded<'_> {
    fn drop(&mut self) {
        if let Some((fetcher, site)) = self.0 {
            fetcher.world.judge.lock().interrupted(site, fetcher.id);
        }
    }
}

#[async_trait]
impl Extractor for Invoker {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        let world = &self.fetcher.world;
        let mut unrecorded =
            Unrecorded(Address::of(page.url()).map(|address| (&*self.fetcher, address.site)));
        let _only_call = self.in_flight.lock().await;
        sleep(INVOKING).await;
        if world.strikes(Fault::ExtractorOutage) {
            *world.extractor_down_until.lock() = world.now() + world.millis(5_000..=300_000);
        }
        if world.now() < *world.extractor_down_until.lock() {
            return Err(ExtractorError("it is throttled".to_owned()));
        }
        let (process, page) = (Process::start(world, Role::Extractor), page.clone());
        // A task of its own, since it goes on if its caller dies.
        let call = tokio::spawn(async move {
            let record = async {
                sleep(READING).await;
                LocalExtractor::new(process.store()).record(&page).await
            };
            process.run(record).await
        });
        let finding = call.await.ok().flatten().ok_or_else(|| ExtractorError("it crashed".to_owned()))??;
        unrecorded.0 = None;
        Ok(finding)
    }
}
