//! The list of changes, newest first.

use axum::extract::Query;
use jiff::Timestamp;
use mannerly_crawl::{Store, StoreError};
use mannerly_prices::{Catalog, Change, ChangeFilter, ChangeKind, Changes};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use super::price_pages::{self, CHANGES};
use crate::console::format::{host, link, number, price, relative};
use crate::console::offers::{self, offer_address, product_address};
use crate::console::parts::{Tone, badge, empty, pager};
use crate::console::view::{Answer, Failure, View};

const PER_PAGE: usize = 50;
const LATEST: usize = 5;

/// How often the catalog is asked for one page. It ends early after many changes that are purged or of other kinds.
const CALLS: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Wanted {
    kind: String,
    product: String,
    before: Option<u64>,
}

pub(crate) async fn list(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::Prices);
    let (store, product) = (&view.bot().store, wanted.product.trim());
    let kind = if wanted.kind.is_empty() { "all" } else { &wanted.kind };
    let mut filter = of_kinds(&ChangeKind::list(kind).map_err(Failure::bad_input)?);
    let found = match (!product.is_empty()).then(|| product.parse()).transpose() {
        Ok(query) => {
            filter.product = query;
            let found = read(store, &filter, wanted.before, PER_PAGE, CALLS).await?;
            found.ok_or_else(|| "no price has been seen for it".to_owned())
        }
        Err(why) => Err(why.to_string()),
    };
    let at =
        |before: &str| link(CHANGES, &[("kind", &wanted.kind), ("product", product), ("before", before)]);
    let is_filtered = kind != "all" || !product.is_empty();
    let content = html! {
        (form(kind, product))
        section.card #changes {
            @match &found {
                Err(why) => (empty("That names no product", html! { span.sentence { (why) "." } " Give its address, GTIN or id." })),
                Ok(found) => {
                    @if !found.changes.is_empty() {
                        (table(&found.changes, store.now()))
                    } @else if found.has_more {
                        (empty("None so far", html! { "Many changes were passed over. Go on to the older ones." }))
                    } @else if is_filtered || wanted.before.is_some() {
                        (empty("No such changes", html! { a href=(CHANGES) { "Show all changes" } }))
                    } @else {
                        (empty("No changes yet", html! { "They are listed as the crawl finds them." }))
                    }
                    (pager(
                        wanted.before.map(|_| ("Newest", at(""))),
                        found.has_more.then(|| ("Older", at(&found.cursor.to_string()))),
                    ))
                }
            }
        }
    };
    Ok(price_pages::page(&view, CHANGES, "Changes", "What happened to each offer, newest first.", content))
}

/// The latest drops and returns, or else the latest of any kind.
pub(super) async fn latest(store: &Store) -> Result<Markup, StoreError> {
    for (kinds, calls, which) in
        [(ChangeKind::DEFAULT, 2, "Drops and returns"), (ChangeKind::ALL, CALLS, "Of any kind")]
    {
        let found = read(store, &of_kinds(kinds), None, LATEST, calls).await?;
        if let Some(found) = found.filter(|found| !found.changes.is_empty()) {
            return Ok(html! {
                section.card #changes {
                    header { h2 { "Latest changes" } p.aside { (which) " · " a href=(CHANGES) { "All changes" } } }
                    (table(&found.changes, store.now()))
                }
            });
        }
    }
    Ok(html! {})
}

fn of_kinds(kinds: &[ChangeKind]) -> ChangeFilter {
    let mut filter = ChangeFilter::default();
    filter.kinds = kinds.to_vec();
    filter
}

/// Fills a page that comes back short. `None` if the filter's product is unknown.
async fn read(
    store: &Store,
    filter: &ChangeFilter,
    before: Option<u64>,
    limit: usize,
    calls: usize,
) -> Result<Option<Changes>, StoreError> {
    let catalog = Catalog::new(store);
    let Some(mut page) = catalog.changes_before(before, limit, filter).await? else { return Ok(None) };
    for _ in 1..calls {
        let room = limit - page.changes.len();
        if room == 0 || !page.has_more {
            break;
        }
        let Some(older) = catalog.changes_before(Some(page.cursor), room, filter).await? else { break };
        page.changes.extend(older.changes);
        (page.cursor, page.has_more) = (older.cursor, older.has_more);
    }
    Ok(Some(page))
}

fn form(kind: &str, product: &str) -> Markup {
    let usual = ChangeKind::DEFAULT.iter().map(ToString::to_string).collect::<Vec<_>>().join(",");
    let groups = [("all".to_owned(), "All kinds".to_owned()), (usual, "Drops and returns".to_owned())];
    let kinds = ChangeKind::ALL.iter().map(|kind| (kind.to_string(), words(*kind).1));
    html! {
        form.search.wrapping role="search" action=(CHANGES) {
            input #product type="search" name="product" value=(product) aria-label="Only this product"
                placeholder="A product's address, GTIN or id";
            select #kind name="kind" aria-label="Kind of change" {
                @for (value, name) in groups.into_iter().chain(kinds) {
                    option value=(value) selected[value == kind] { (name) }
                }
            }
            button.primary { "Filter" }
        }
    }
}

fn words(kind: ChangeKind) -> (Tone, String) {
    let (tone, words) = match kind {
        ChangeKind::Drop => (Tone::Good, "Drop"),
        ChangeKind::NewLow => (Tone::Busy, "New low"),
        ChangeKind::BackInStock => (Tone::Good, "Back in stock"),
        ChangeKind::Rise => (Tone::Warn, "Rise"),
        ChangeKind::SoldOut => (Tone::Warn, "Sold out"),
        ChangeKind::Gone => (Tone::Plain, "Gone"),
        ChangeKind::NewOffer => (Tone::Plain, "New offer"),
        ChangeKind::Moved => (Tone::Plain, "Moved"),
        ChangeKind::Voided => (Tone::Bad, "Price voided"),
        ChangeKind::Unvoided => (Tone::Plain, "Price restored"),
        ChangeKind::Hidden => (Tone::Bad, "Hidden"),
        ChangeKind::Unhidden => (Tone::Plain, "Shown again"),
        _ => return (Tone::Plain, kind.to_string().replace('_', " ")),
    };
    (tone, words.to_owned())
}

fn table(changes: &[(u64, Change)], now: Timestamp) -> Markup {
    html! {
        table {
            thead { tr { th { "Product" } th.wide { "Change" } th.number { "Price" } th.wide { "Seen" } } }
            tbody { @for (_, change) in changes { (row(change, now)) } }
        }
    }
}

fn row(change: &Change, now: Timestamp) -> Markup {
    let offer = &change.offer;
    let by_address = || product_address(change.url.as_str(), &offer.variant);
    let labels = html! {
        @for (tone, words) in change.kinds.iter().copied().map(words) { (badge(tone, words)) }
        @if change.is_voided && !change.kinds.contains(&ChangeKind::Voided) { (badge(Tone::Bad, "Since voided")) }
        (offers::caveats(offer))
    };
    html! {
        tr {
            td.main {
                a href=(change.offer_id.as_ref().map_or_else(by_address, offer_address)) dir="auto" { (offers::name(offer)) }
                small { (host(&change.url)) @if let Some(options) = offers::options(offer) { " · " (options) } }
                p.labels.narrow { (labels) }
            }
            td.wide { p.labels { (labels) } }
            td.number {
                (price(offer.price, offer.currency.as_deref()))
                @if let Some(was) = change.previous_price.filter(|was| Some(*was) != offer.price) {
                    small { "was " (number(was)) }
                }
                small.narrow { (relative(change.at, now)) }
            }
            td.wide.muted.whole { (relative(change.at, now)) }
        }
    }
}
