//! Real price histories, served as a shop that is too large for one run, to see how fresh the planner keeps them.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http::HeaderMap;
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use mannerly_crawl::{
    Clock, Fetcher, LocalExtractor, Price, RunEnd, Scheduler, Store, Web, WebError, WebResponse, work_through,
};
use mannerly_rules::Policy;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::scenario::DAY;
use crate::world::{empty_store, on_virtual_clock};

const SHOP: &str = "https://shop.test/";

/// A run visits one page in this many.
const SHARE: usize = 5;

/// Days are counted from this one, by when every page can have had its first visit.
const FIRST_COUNTED: usize = SHARE + 1;

/// What the shop's sitemap says of its pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Lastmod {
    /// The date of the last change of price
    Honest,
    Missing,
    /// The time of the request, for every page
    AlwaysNow,
}

/// Each product's price in cents, on each day from `first_day`.
pub struct Histories {
    pub first_day: Date,
    pub prices: Vec<Vec<u64>>,
}

#[derive(Debug)]
pub struct Freshness {
    /// The share of product-days that ended with a stored price other than the shop's.
    pub out_of_date: f64,
    pub visits: usize,
    /// The most days from one visit of a page to the next, or to the end.
    pub longest_wait: usize,
}

impl Histories {
    /// Reads JSON Lines, gzipped or not, whose `prices` holds `[date, price]` at each change. Products with no
    /// price by `first_day` are left out.
    pub fn read(file: impl Read, first_day: Date, days: usize) -> Result<Self> {
        let mut file = BufReader::new(file);
        let text: Box<dyn Read> = match file.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(flate2::read::MultiGzDecoder::new(file)),
            _ => Box::new(file),
        };
        let mut prices = Vec::new();
        for (number, line) in (1..).zip(BufReader::new(text).lines()) {
            let line = line?;
            let changes = changes_in(&line).with_context(|| format!("line {number} is no price history"))?;
            let on = |day: Date| changes.iter().rfind(|(from, _)| *from <= day).map(|(_, cents)| *cents);
            prices.extend(first_day.series(1.day()).take(days).map(on).collect::<Option<Vec<_>>>());
        }
        Ok(Self { first_day, prices })
    }

    fn days(&self) -> usize {
        self.prices.first().map_or(0, Vec::len)
    }

    /// What visiting the pages in turn would give. It is worked out, not crawled.
    pub fn in_rotation(&self) -> f64 {
        let (products, per_run) = (self.prices.len(), self.prices.len() / SHARE);
        let mut seen = vec![Vec::new(); products];
        for visit in 0..per_run * self.days() {
            let (product, day) = (visit % products, visit / per_run);
            seen[product].push((day, self.prices[product][day]));
        }
        self.out_of_date(&seen)
    }

    /// `seen` has, for each product in order of time, the day on which each price was first stored.
    fn out_of_date(&self, seen: &[Vec<(usize, u64)>]) -> f64 {
        let wrong = |(prices, seen): (&Vec<u64>, &Vec<(usize, u64)>)| {
            let stored = |day| seen[..seen.partition_point(|(from, _)| *from <= day)].last().map(|it| it.1);
            (FIRST_COUNTED..prices.len()).filter(|day| stored(*day) != Some(prices[*day])).count()
        };
        let counted = self.prices.len() * self.days().saturating_sub(FIRST_COUNTED);
        self.prices.iter().zip(seen).map(wrong).sum::<usize>() as f64 / counted as f64
    }
}

fn changes_in(line: &str) -> Result<Vec<(Date, u64)>> {
    let line = line.trim_start_matches('\u{feff}').trim();
    if line.is_empty() {
        return Ok(Vec::new());
    }
    let mut row: HashMap<String, serde_json::Value> = serde_json::from_str(line)?;
    let changes: Vec<(Date, f64)> =
        serde_json::from_value(row.remove("prices").context("it has no `prices`")?)?;
    let mut changes: Vec<_> =
        changes.into_iter().map(|(day, price)| (day, (price * 100.0).round() as u64)).collect();
    changes.sort_by_key(|(day, _)| *day);
    Ok(changes)
}

struct Shop {
    prices: Vec<Vec<u64>>,
    lastmod: Lastmod,
    start: Timestamp,
    store: Store,
    /// For each product, the days of its visits.
    visits: Mutex<Vec<Vec<usize>>>,
}

impl Shop {
    fn day_of(&self, time: Timestamp) -> usize {
        (time.duration_since(self.start).as_secs() / 86_400) as usize
    }

    fn sitemap(&self, today: usize) -> String {
        let entry = |(product, prices): (usize, &Vec<u64>)| {
            let lastmod = match self.lastmod {
                Lastmod::Honest => {
                    let changed = (1..=today).rfind(|day| prices[*day] != prices[day - 1]).unwrap_or(0);
                    format!("<lastmod>{}</lastmod>", (self.start + DAY * changed as u32).strftime("%F"))
                }
                Lastmod::Missing => String::new(),
                Lastmod::AlwaysNow => format!("<lastmod>{:.0}</lastmod>", self.store.now()),
            };
            format!("<url><loc>{SHOP}{product}</loc>{lastmod}</url>")
        };
        format!("<urlset>{}</urlset>", self.prices.iter().enumerate().map(entry).collect::<String>())
    }

    fn page(&self, product: usize, today: usize) -> String {
        self.visits.lock()[product].push(today);
        let price = self.prices[product][today] as f64 / 100.0;
        let offer = format!(r#"{{"@type":"Offer","price":"{price:.2}","priceCurrency":"EUR"}}"#);
        format!(
            r#"<html><script type="application/ld+json">{{"@type":"Product","name":"No. {product}","offers":{offer}}}</script>"#
        )
    }
}

fn product_at(url: &Url) -> Option<usize> {
    url.path()[1..].parse().ok()
}

#[async_trait]
impl Web for Shop {
    async fn get(&self, url: &Url, _: HeaderMap) -> Result<WebResponse, WebError> {
        let today = self.day_of(self.store.now());
        let body = match product_at(url) {
            Some(product) => self.page(product, today),
            None if url.path() == "/sitemap.xml" => self.sitemap(today),
            None => String::new(),
        };
        Ok(http::Response::new(stream::iter([Ok(Bytes::from(body))]).boxed()))
    }
}

/// Crawls the histories as one shop, with a run of a fifth of its pages each day. Prices change at midnight.
pub fn replay(histories: &Histories, lastmod: Lastmod) -> Result<Freshness> {
    let (products, days) = (histories.prices.len(), histories.days());
    ensure!(
        products >= SHARE,
        "only {products} products have a price by {}; {SHARE} are needed",
        histories.first_day
    );
    ensure!(days > FIRST_COUNTED, "a replay takes more than {FIRST_COUNTED} days");
    let policy = format!(
        "preset = 'prices'\nfetch.max_pages = {}\npace = {{ delay = '1s', jitter = '0s' }}\n\
         bot = {{ name = 'ReplayBot', version = '1.0', url = 'https://bot.example/', contact = 'bot@bot.example' }}",
        products / SHARE
    );
    let policy = Arc::new(Policy::parse(policy.as_bytes())?);
    let start = Offset::UTC.to_timestamp(histories.first_day.at(0, 0, 0, 0))?;
    on_virtual_clock(async {
        let (store, began) = (Store::new(empty_store()?, Clock::starting_at(start)), Instant::now());
        let visits = Mutex::new(vec![Vec::new(); products]);
        let shop =
            Arc::new(Shop { prices: histories.prices.clone(), lastmod, start, store: store.clone(), visits });
        store.add_source(&SHOP.parse()?, SHOP, None).await?;
        let extractor = Arc::new(LocalExtractor::new(store.clone()));
        let fetcher = Arc::new(Fetcher::new(store.clone(), policy.clone(), shop.clone(), extractor));
        let (scheduler, stop) = (Scheduler::new(store.clone(), policy), CancellationToken::new());
        for day in 0..days as u32 {
            sleep_until(began + DAY * day + DAY / 8).await;
            let end =
                work_through(&scheduler.start_or_join().await?, &scheduler, fetcher.clone(), &stop).await?;
            ensure!(end == RunEnd::Over, "the run of day {day} ended as {end:?}");
        }
        let mut seen = vec![Vec::new(); products];
        for stored in store.prices().try_collect::<Vec<Price>>().await? {
            let price: f64 = stored.offer.price.map_or(Ok(0.0), |price| price.to_string().parse())?;
            seen[product_at(&stored.url).context("a price was stored for no product")?]
                .push((shop.day_of(stored.first_seen), (price * 100.0).round() as u64));
        }
        let visits = shop.visits.lock();
        let waits = visits.iter().flat_map(|on| {
            [&0].into_iter().chain(on).zip(on.iter().chain([&days])).map(|(from, to)| to - from)
        });
        Ok(Freshness {
            out_of_date: histories.out_of_date(&seen),
            visits: visits.iter().map(Vec::len).sum(),
            longest_wait: waits.max().unwrap_or(0),
        })
    })
}
