//! Offers' prices as one step chart. Each line ends in its offer's number, so no colour need be told from another.
//! The lines stretch to any width; the labels do not.

mod scale;

use std::collections::BTreeSet;
use std::fmt::Write;

use jiff::Timestamp;
use mannerly_extract::{Caveat, Money};
use mannerly_prices::{Period, PriceStep, ShopPrice};
use maud::{Markup, html};

use self::scale::{Scale, WIDTH};
use super::format::{availability, day, number};

const MIN_HEIGHT: f64 = 220.0;

/// The room for one line's number, in pixels.
const TAG: f64 = 19.0;

/// As many as the style sheet has.
const COLOURS: usize = 6;

/// With more steps than this, each is too narrow to point at.
const MAX_HINTS: usize = 400;

/// One offer's steps that are drawn.
struct Series<'a> {
    number: usize,
    shop: &'a ShopPrice,
    steps: Vec<&'a PriceStep>,
}

/// An offer's number, as its line has it.
pub(super) fn tag(number: usize) -> Markup {
    html! { span.tag.(colour(number)) { (number) } }
}

fn colour(number: usize) -> String {
    format!("series-{}", (number - 1) % COLOURS + 1)
}

/// Draws only the prices that have exactly these `caveats`, since no others compare with them. Each offer comes
/// with its number. `None` if there is no such price.
pub(super) fn draw(offers: &[(usize, &ShopPrice)], caveats: &[Caveat], now: Timestamp) -> Option<Markup> {
    let is_drawn = |step: &&PriceStep| step.caveats == caveats && step.price.or(step.member_price).is_some();
    let series: Vec<Series> = offers
        .iter()
        .map(|&(number, shop)| Series { number, shop, steps: shop.history.iter().filter(is_drawn).collect() })
        .filter(|series| !series.steps.is_empty())
        .collect();
    let steps: Vec<&PriceStep> = series.iter().flat_map(|series| series.steps.iter().copied()).collect();
    let scale = Scale::of(&steps, now, MIN_HEIGHT.max(TAG * series.len() as f64))?;
    // With several lines, a band would not say whose gap it is.
    let gaps = if let [only] = &series[..] { &only.shop.gaps[..] } else { &[] };
    let not_for_sale: BTreeSet<String> = steps
        .iter()
        .filter(|step| !step.could_be_bought())
        .map(|step| availability(step.availability.as_deref()))
        .collect();
    Some(html! {
        figure.chart {
            .levels aria-hidden="true" { @for (_, price) in scale.levels() { span { (price) } } }
            svg height=(scale.height) role="img" aria-label="Prices over time. Each offer's history has the same figures." {
                svg viewBox={ "0 0 " (WIDTH) " " (scale.height) } preserveAspectRatio="none" {
                    @for gap in gaps.iter().filter_map(|gap| Period::between(gap.first_day, gap.last_day)) {
                        @let (left, right) = (scale.x(gap.start()), scale.x(gap.end()));
                        rect.gap x=(left) width=(format!("{:.1}", right - left)) height=(scale.height) {
                            title { "Not seen from " (gap.first_day()) " to " (gap.last_day()) }
                        }
                    }
                    @for (y, _) in scale.levels() { path.grid d={ "M0 " (y) "H" (WIDTH) } {} }
                    // The first is drawn last, and so on top.
                    @for one in series.iter().rev() { (lines(one, &scale, steps.len() <= MAX_HINTS)) }
                }
                (ends(&series, &scale))
            }
            .dates aria-hidden="true" { @for date in scale.dates() { span { (date) } } }
            figcaption {
                p { @for one in &series { a href={ "#offer-" (one.number) } { (tag(one.number)) (label(one.shop)) } } }
                p {
                    @if steps.iter().any(|step| step.member_price.is_some()) { span.key.members { "Member price" } }
                    @if !not_for_sale.is_empty() { span.key.not-for-sale { (Vec::from_iter(not_for_sale).join(", ")) } }
                    @if steps.iter().any(|step| step.is_imported) { span.key.imported { "Imported" } }
                    @if !gaps.is_empty() {
                        span.key.gap { "Not seen" }
                    } @else if series.iter().any(|one| !one.shop.gaps.is_empty()) {
                        span { "A line breaks on days without a visit" }
                    }
                    span { "Times are UTC" }
                }
            }
        }
    })
}

fn label(shop: &ShopPrice) -> &str {
    shop.offer.shop_name.as_deref().unwrap_or(shop.shop())
}

fn lines(series: &Series, scale: &Scale, has_hints: bool) -> Markup {
    let steps = &series.steps[..];
    html! {
        g.(colour(series.number)) {
            path.imported d=(path(steps, scale, |step| step.price.filter(|_| step.is_imported))) {}
            path.members d=(path(steps, scale, |step| step.member_price)) {}
            path.not-for-sale d=(path(steps, scale, |step| step.price.filter(|_| !step.could_be_bought()))) {}
            path.on-sale d=(path(steps, scale, |step| step.price.filter(|_| step.could_be_bought()))) {}
            @for step in steps.iter().filter(|_| has_hints) {
                path.hint d=(path(&[step], scale, |step| step.price)) {
                    title {
                        (label(series.shop)) ": " (step.price.map(number).unwrap_or_default()) ", "
                        (availability(step.availability.as_deref())) ", " (day(step.from)) " to " (day(step.to))
                    }
                }
            }
        }
    }
}

/// Through the steps that `price_of` gives a price for. It breaks wherever they do not touch.
fn path(steps: &[&PriceStep], scale: &Scale, price_of: impl Fn(&PriceStep) -> Option<Money>) -> String {
    let mut path = String::new();
    let priced: Vec<_> = steps.iter().filter_map(|step| Some((step, price_of(step)?))).collect();
    for run in priced.chunk_by(|(before, _), (after, _)| before.to == after.from) {
        let (first, price) = run[0];
        // Writing to a String cannot fail.
        let _ = write!(path, "M{} {}", scale.x(first.from), scale.y(price));
        for (step, price) in run {
            let _ = write!(path, "V{}H{}", scale.y(*price), scale.x(step.to));
        }
    }
    path
}

/// A dot where each line ends, and its number beside it.
fn ends(series: &[Series], scale: &Scale) -> Markup {
    let end = |series: &Series| {
        let last = series.steps.last()?;
        Some((series.number, scale.x(last.to), scale.y(last.price.or(last.member_price)?)))
    };
    let mut ends: Vec<(usize, f64, f64)> = series.iter().filter_map(end).collect();
    ends.sort_by(|one, other| one.2.total_cmp(&other.2));
    let places = spread(ends.iter().map(|(_, _, y)| *y).collect(), scale.height);
    html! {
        @for ((number, x, y), place) in ends.into_iter().zip(places) {
            svg.end.(colour(number)) x=(format!("{:.2}%", x / WIDTH * 100.0)) {
                line y1=(y) x2="18" y2=(place) {}
                circle cy=(y) r="3" {}
                circle cx="18" cy=(place) r="8.5" {}
                text x="18" y=(place) { (number) }
            }
        }
    }
}

/// Moves places, which are in order, just far enough apart for their numbers.
fn spread(mut places: Vec<f64>, height: f64) -> Vec<f64> {
    let mut least = 0.0;
    for place in &mut places {
        *place = place.max(least);
        least = *place + TAG;
    }
    let mut most = height;
    for place in places.iter_mut().rev() {
        *place = place.min(most).round();
        most = *place - TAG;
    }
    places
}
