//! Where a time and a price lie on a chart, and what its axes say.

use jiff::{SignedDuration, Timestamp};
use mannerly_extract::Money;
use mannerly_prices::PriceStep;

use crate::console::format::{float, number};

pub(super) const WIDTH: f64 = 1000.0;
const INTERVALS: u8 = 3;
const DATES: u8 = 4;

pub(super) struct Scale {
    bottom: f64,
    interval: f64,
    start: Timestamp,
    end: Timestamp,
    /// In pixels.
    pub(super) height: f64,
}

impl Scale {
    /// From the first step until `now`, so that a history of an hour fills the chart as one of a year does.
    /// `None` if there is no price to draw.
    pub(super) fn of(steps: &[&PriceStep], now: Timestamp, height: f64) -> Option<Self> {
        let prices = || steps.iter().flat_map(|step| step.price.into_iter().chain(step.member_price));
        let (lowest, highest) = (float(prices().min()?), float(prices().max()?));
        let margin = ((highest - lowest) * 0.04).max(highest * 0.03);
        let (lowest, highest) = ((lowest - margin).max(0.0), highest + margin);
        let magnitude = 10_f64.powf(((highest - lowest) / f64::from(INTERVALS)).log10().floor());
        let fit = |interval: f64| {
            let bottom = (lowest / magnitude).floor() * magnitude;
            (bottom + interval * f64::from(INTERVALS) >= highest).then_some((bottom, interval))
        };
        let rounds = [1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0];
        let (bottom, interval) = rounds.into_iter().find_map(|round| fit(round * magnitude))?;
        let start = steps.iter().map(|step| step.from).min()?;
        let shortest = start + SignedDuration::from_secs(DATES.into());
        let end = steps.iter().map(|step| step.to).fold(now.max(shortest), Ord::max);
        Some(Self { bottom, interval, start, end, height })
    }

    pub(super) fn x(&self, time: Timestamp) -> f64 {
        let share =
            time.duration_since(self.start).as_secs_f64() / self.end.duration_since(self.start).as_secs_f64();
        (share.clamp(0.0, 1.0) * WIDTH * 10.0).round() / 10.0
    }

    pub(super) fn y(&self, price: Money) -> f64 {
        let share = (float(price) - self.bottom) / (self.interval * f64::from(INTERVALS));
        ((1.0 - share) * self.height * 10.0).round() / 10.0
    }

    /// Each grid line's place and price, from the top.
    pub(super) fn levels(&self) -> impl Iterator<Item = (f64, String)> {
        (0..=INTERVALS).map(|level| {
            let price = self.bottom + self.interval * f64::from(INTERVALS - level);
            let y = self.height * f64::from(level) / f64::from(INTERVALS);
            (y.round(), number((price * 1e4).round() / 1e4))
        })
    }

    /// No two are the same, however short the chart.
    pub(super) fn dates(&self) -> impl Iterator<Item = String> {
        let length = self.end.duration_since(self.start);
        let format = match length.as_mins() {
            ..5 => "%H:%M:%S",
            _ if length.as_hours() < 5 * 24 => "%-d %b %H:%M",
            _ if length.as_hours() <= 300 * 24 => "%-d %b",
            _ => "%b %Y",
        };
        let time = move |tick: u8| self.start + length * i32::from(tick) / i32::from(DATES);
        (0..=DATES).map(move |tick| time(tick).strftime(format).to_string())
    }
}
