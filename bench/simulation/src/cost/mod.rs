//! Metering a crawl that meets no fault.

mod meter;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use mannerly_cost::{FLEETS, Rates, Usage};
use mannerly_crawl::Scheduler;
use mannerly_crawl::items::Table;
use mannerly_rules::{Policy, Preset};

pub(crate) use self::meter::Meter;
use self::meter::stored_size;
use crate::process::{Process, Role};
use crate::scenario::DAY;
use crate::world::{EPOCH, World, on_virtual_clock};
use crate::{Scenario, fleet};

/// What is kept for good is paid for as in the twelfth month.
const FOR_GOOD_DAYS: f64 = 365.0;

/// One day of a stack.
#[derive(Debug, Clone, Default)]
pub struct Day {
    pub pages: f64,
    /// With the later expiry and storage of what the day added, and without the fetchers' time.
    pub usage: Usage,
    pub fetcher_gb_seconds: f64,
    pub store_calls: f64,
    pub write_units: BTreeMap<String, f64>,
    /// Without those of indexes and of expiry.
    pub read_units: BTreeMap<String, f64>,
    /// How long its last run took.
    pub run: Duration,
}

#[derive(Debug, Clone)]
pub struct Metered {
    pub policy: Arc<Policy>,
    pub first: Day,
    pub last: Day,
}

/// Crawls `sites` of `pages` each for `days`, which is at least two, with the medium fleet.
pub fn meter(preset: Preset, sites: u32, pages: u32, days: u32) -> Result<Metered> {
    let scenario = Scenario {
        preset,
        seed: 1,
        sites,
        pages,
        workers: FLEETS[1].1,
        days,
        faults: 0.0,
        sabotage: None,
        watched: vec![],
    };
    on_virtual_clock(async {
        let world = World::new(&scenario, Some(Meter::default()))?;
        fleet::deploy(&world).await?;
        let first = day(&world, 1).await?;
        let mut last = first.clone();
        for number in 2..=days {
            last = day(&world, number).await?;
        }
        let all_pages = world.judge.lock().pages as f64;
        let expiry = expire_all(&world).await?;
        let [first, last] = [first, last].map(|mut day| {
            let share = day.pages / all_pages.max(1.0);
            day.usage = day.usage + expiry.usage * share;
            for (kind, units) in &expiry.write_units {
                *day.write_units.entry(format!("{kind}, at expiry")).or_default() += units * share;
            }
            day
        });
        Ok(Metered { policy: world.policy.clone(), first, last })
    })
}

/// Tells a site's share from a page's by metering sites of two sizes.
pub fn rates(preset: Preset) -> Result<Rates> {
    let (sites, few, many) = if preset == Preset::News { (24, 2, 10) } else { (24, 20, 100) };
    let idle_day = meter(preset, 0, 1, 2)?.last.usage;
    let (small, large) = (meter(preset, sites, few, 2)?, meter(preset, sites, many, 2)?);
    let page = (large.last.usage - small.last.usage) * (1.0 / (large.last.pages - small.last.pages));
    let turns = f64::from(sites) * large.policy.schedule.times().len() as f64;
    let first_page =
        (large.first.usage - small.first.usage) * (1.0 / (large.first.pages - small.first.pages));
    Ok(Rates {
        idle_day,
        site: (small.last.usage - idle_day - page * small.last.pages) * (1.0 / turns),
        page,
        first_look: Usage { write_units: (first_page - page).write_units, ..Usage::default() },
    })
}

fn read_meter(world: &World) -> Meter {
    world.meter.as_ref().map(|meter| std::mem::take(&mut *meter.lock())).unwrap_or_default()
}

async fn day(world: &Arc<World>, number: u32) -> Result<Day> {
    let (pages_before, began, period) =
        (world.judge.lock().pages, DAY * (number - 1), world.scenario.between_runs());
    read_meter(world);
    for end in (1..).map(|run| began + period * run).take_while(|end| *end <= began + DAY) {
        world.sleep_until(end).await;
        world.judge.lock().close_run(end);
    }
    let (meter, violation) = (read_meter(world), world.judge.lock().violations.first().cloned());
    ensure!(violation.is_none(), "a promise was broken: {violation:?}");
    let run = Process::start(world, Role::Operator).store().latest_run().await?;
    let run = run.and_then(|run| Some(run.finished_at?.duration_since(run.started_at).unsigned_abs()));
    Ok(Day {
        pages: (world.judge.lock().pages - pages_before) as f64,
        usage: meter.usage + storage(world, began),
        fetcher_gb_seconds: meter.fetcher_gb_seconds,
        store_calls: meter.store_calls as f64,
        write_units: meter.write_units,
        read_units: meter.read_units,
        run: run.unwrap_or_default(),
    })
}

/// What was created since `began` is paid for over its whole life, and what stood before for one day.
fn storage(world: &World, began: Duration) -> Usage {
    let (database, mut usage) = (world.database.lock(), Usage::default());
    for row in [Table::Records, Table::Texts, Table::Work].into_iter().flat_map(|table| database.rows(table))
    {
        let (item, is_new) = (&row.item, row.created >= began);
        let days = match item.expires {
            Some(_) if row.written < began => continue,
            Some(expires) if is_new => {
                expires.duration_since(EPOCH + row.created).as_secs_f64() / DAY.as_secs_f64()
            }
            None if is_new => FOR_GOOD_DAYS,
            _ => 1.0,
        };
        let bytes = stored_size(item) as f64;
        match item.key.table {
            Table::Texts => usage.text_bytes += bytes,
            Table::Work if item.key.partition.starts_with("requests#") => usage.log_bytes += bytes,
            table => {
                usage.byte_days += bytes * days;
                usage.backup_byte_days += if table == Table::Records { bytes * days } else { 0.0 };
            }
        }
    }
    usage
}

/// Sweeps as the scheduler will once every text's time is up.
async fn expire_all(world: &Arc<World>) -> Result<Meter> {
    let process = Process::start(world, Role::Scheduler);
    let scheduler = Scheduler::new(process.store_ahead_by(world.policy.keep.unshown), world.policy.clone());
    process.store().set_paused(true).await?;
    let began = world.now();
    read_meter(world);
    scheduler.sweep().await?;
    let mut meter = read_meter(world);
    meter.call(Role::Scheduler, world.now() - began);
    Ok(meter)
}
