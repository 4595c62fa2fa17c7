//! Ticks at chosen times, on an embedded store and a queue that no fetcher reads.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_crawl::dispatch::{Dispatcher, Fleet, Message, PolicyInForce, Queue, QueueError, Tick};
use mannerly_crawl::{Clock, Store};
use mannerly_rules::Policy;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::roles::{Role, Roles};
use tempfile::TempDir;

const FLEET: Fleet = Fleet { fetchers: 3, turn: Duration::from_secs(180) };

#[derive(Default)]
struct Outbox {
    sent: Mutex<Vec<Message>>,
    backlog: AtomicBool,
    down: AtomicBool,
}

#[async_trait]
impl Queue for Outbox {
    async fn has_backlog(&self) -> Result<bool, QueueError> {
        Ok(self.backlog.load(Relaxed))
    }

    async fn send(&self, message: &Message) -> Result<(), QueueError> {
        if self.down.load(Relaxed) {
            return Err(QueueError("down".to_owned()));
        }
        self.sent.lock().unwrap().push(message.clone());
        Ok(())
    }
}

struct Bot {
    items: Arc<Sqlite>,
    roles: Roles,
    outbox: Arc<Outbox>,
    in_force: PolicyInForce,
    _folder: TempDir,
}

fn policy(preset: &str) -> Arc<Policy> {
    let text = format!(
        "preset = '{preset}'\n\
         bot = {{ name = 'TestBot', version = '1', url = 'https://bot.example/', contact = 'a@bot.example' }}\n\
         schedule = {{ times = ['02:30'], timezone = 'Europe/Oslo' }}"
    );
    Arc::new(Policy::parse(text.as_bytes()).unwrap())
}

fn time(text: &str) -> Timestamp {
    format!("2027-{text}Z").parse().unwrap()
}

impl Bot {
    /// Its runs start at 02:30 in Oslo, which is 01:30 UTC in winter.
    async fn new(since: &str, sites: usize) -> Self {
        let folder = TempDir::new().unwrap();
        let items = Arc::new(Sqlite::open(folder.path()).unwrap());
        let in_force = PolicyInForce { policy: policy("news"), since: time(since) };
        let bot = Self {
            roles: Roles::new(items.clone()),
            items,
            outbox: Arc::default(),
            in_force,
            _folder: folder,
        };
        for site in 0..sites {
            let feed = format!("https://paper{site}.test/feed");
            bot.store(time(since)).add_source(&feed.parse().unwrap(), &feed, None).await.unwrap();
        }
        bot
    }

    fn store(&self, now: Timestamp) -> Store {
        Store::new(self.items.clone(), Clock::starting_at(now))
    }

    fn dispatcher(&self, now: Timestamp) -> Dispatcher {
        Dispatcher::new(
            self.roles.store(Role::Scheduler, Clock::starting_at(now)),
            self.outbox.clone(),
            FLEET,
        )
    }

    async fn tick(&self, now: &str) -> Tick {
        self.dispatcher(time(now)).tick(Some(&self.in_force)).await
    }

    /// Ticks every half hour, twice at once, and returns the times at which runs started.
    async fn starts(&self, until: &str) -> Vec<Timestamp> {
        let (mut now, mut starts) = (self.in_force.since, Vec::new());
        while now < time(until) {
            let (dispatcher, in_force) = (self.dispatcher(now), Some(&self.in_force));
            tokio::join!(dispatcher.tick(in_force), dispatcher.tick(in_force));
            let runs = self.store(now).latest_run().await.unwrap().map_or(0, |run| run.number);
            starts.resize(runs.try_into().unwrap(), now);
            now += Duration::from_mins(30);
        }
        starts
    }
}

#[tokio::test]
async fn a_time_that_the_clocks_skip_starts_one_run() {
    let starts = Bot::new("03-27T00:00", 0).await.starts("03-29T12:00").await;
    assert_eq!(starts, ["03-27T01:30", "03-28T01:30", "03-29T00:30"].map(time));
}

#[tokio::test]
async fn a_time_that_the_clocks_repeat_starts_one_run() {
    let starts = Bot::new("10-30T00:00", 0).await.starts("11-01T12:00").await;
    assert_eq!(starts, ["10-30T00:30", "10-31T00:30", "11-01T01:30"].map(time));
}

#[tokio::test]
async fn a_tick_that_is_days_late_starts_one_run() {
    let bot = Bot::new("01-10T00:00", 0).await;
    assert_eq!(bot.tick("01-13T09:00").await.started.unwrap().number, 1);
    assert!(bot.tick("01-13T09:01").await.started.is_none());
}

#[tokio::test]
async fn a_time_before_the_policy_was_pushed_is_not_made_up() {
    let tick = Bot::new("01-10T01:31", 0).await.tick("01-10T01:32").await;
    assert!(tick.started.is_none() && tick.on_schedule);
}

#[tokio::test]
async fn a_run_that_is_still_going_gives_way_to_the_next() {
    let bot = Bot::new("01-10T00:00", 1).await;
    assert_eq!(bot.tick("01-10T01:30").await.started.unwrap().number, 1);
    let before = bot.tick("01-11T01:29").await;
    assert!(before.started.is_none() && before.finished.is_none());
    let next = bot.tick("01-11T01:30").await;
    assert_eq!((next.started.unwrap().number, next.sites_sent), (2, 1));
}

#[tokio::test]
async fn a_run_with_no_work_left_is_finished_once() {
    let bot = Bot::new("01-10T00:00", 0).await;
    assert_eq!(bot.tick("01-10T01:30").await.finished.unwrap().number, 1);
    assert!(bot.tick("01-10T01:31").await.finished.is_none());
}

#[tokio::test]
async fn a_tick_sends_at_most_one_message_for_each_fetcher_and_no_site_twice() {
    let bot = Bot::new("01-10T00:00", 150).await;
    assert_eq!(bot.tick("01-10T01:30").await.sites_sent, 144);
    assert_eq!(bot.tick("01-10T01:31").await.sites_sent, 6);
    let sent = bot.outbox.sent.lock().unwrap();
    assert_eq!(sent.iter().map(|message| message.sites.len()).collect::<Vec<_>>(), [48, 48, 48, 6]);
    assert_eq!(sent.iter().flat_map(|message| &message.sites).collect::<BTreeSet<_>>().len(), 150);
}

#[tokio::test]
async fn a_message_that_waits_is_not_repeated_however_long_it_waits() {
    let bot = Bot::new("01-10T00:00", 1).await;
    assert_eq!(bot.tick("01-10T01:30").await.sites_sent, 1);
    bot.outbox.backlog.store(true, Relaxed);
    assert_eq!(bot.tick("01-10T09:00").await.sites_sent, 0);
}

#[tokio::test]
async fn a_message_that_could_not_be_sent_is_made_good_after_two_turns() {
    let bot = Bot::new("01-10T00:00", 1).await;
    bot.outbox.down.store(true, Relaxed);
    assert_eq!(bot.tick("01-10T01:30").await.errors.len(), 1);
    bot.outbox.down.store(false, Relaxed);
    assert_eq!(bot.tick("01-10T01:36").await.sites_sent, 0);
    assert_eq!(bot.tick("01-10T01:38").await.sites_sent, 1);
}

#[tokio::test]
async fn a_pause_passes_over_its_times_and_raises_no_alarm() {
    let bot = Bot::new("01-10T00:00", 1).await;
    let store = bot.store(time("01-10T00:00"));
    store.set_paused(true).await.unwrap();
    let paused = bot.tick("01-10T01:30").await;
    assert!(paused.started.is_none() && paused.on_schedule);
    store.set_paused(false).await.unwrap();
    assert!(bot.tick("01-10T01:31").await.started.is_none());
}

#[tokio::test]
async fn without_a_policy_that_suits_the_store_nothing_is_sent_and_the_schedule_is_not_kept() {
    let bot = Bot::new("01-10T00:00", 1).await;
    bot.tick("01-10T01:30").await;
    let other_job = PolicyInForce { policy: policy("prices"), since: time("01-10T02:00") };
    for (in_force, errors) in [(None, 0), (Some(&other_job), 1)] {
        let tick = bot.dispatcher(time("01-11T01:30")).tick(in_force).await;
        assert_eq!((tick.on_schedule, tick.sites_sent, tick.errors.len()), (false, 0, errors));
    }
}

#[tokio::test]
async fn a_start_too_large_for_one_tick_sends_sites_at_once_and_is_finished_by_the_next() {
    let bot = Bot::new("01-10T00:00", 20_100).await;
    let store = bot.store(time("01-10T01:30"));
    assert_eq!(bot.tick("01-10T01:30").await.sites_sent, 3 * 48);
    assert_eq!(store.sites_with_work().await.unwrap(), 20_000);
    bot.tick("01-10T01:31").await;
    assert_eq!(store.sites_with_work().await.unwrap(), 20_100);
}
