//! `mannerly export`

use std::borrow::Borrow;

use anyhow::{Result, ensure};
use futures_util::{Stream, TryStreamExt, stream};
use jiff::Timestamp;
use jiff::tz::Offset;
use mannerly_crawl::{ArticleRecord, LoggedRequest, Price, Source, Store, StoreError};
use mannerly_engine::Sources;
use mannerly_extract::{ArticleDetails, Offer, field_names};
use mannerly_news::Articles;
use mannerly_prices::{Match, Matches, Prices};
use serde_json::{Value, json};

use crate::deployment::Deployment;
use crate::output::{Rows, say};
use mannerly_web::console::source_list;

const ARTICLE: [&str; 13] = [
    "url",
    "title",
    "published",
    "text",
    "image_url",
    "publication",
    "shown",
    "fetched_at",
    "headline",
    "summary",
    "extract",
    "standing",
    "id",
];

pub(super) const OFFER: [&str; 11] = [
    "name",
    "price",
    "list_price",
    "member_price",
    "currency",
    "availability",
    "gtin",
    "mpn",
    "sku",
    "brand",
    "variant",
];

const PRICE_STATE: [&str; 6] = ["offer_id", "gone", "gone_since", "voided", "hidden", "imported"];

#[derive(clap::Args)]
pub(crate) struct Arguments {
    what: What,
    #[arg(long, value_enum, default_value = "jsonl")]
    format: Format,
    /// For prices: only what was seen, went or was corrected from this time on, such as 2026-03-01 (UTC) or
    /// 2026-03-01T06:00:00+01:00
    #[arg(long, value_name = "TIME", value_parser = since)]
    since: Option<Timestamp>,
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let in_utc = || Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    text.parse().ok().or_else(in_utc).ok_or("write it as 2026-03-01 or 2026-03-01T06:00:00Z")
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum What {
    Articles,
    Prices,
    Matches,
    Sources,
    Requests,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One JSON object per line
    #[value(alias = "json")]
    Jsonl,
    Csv,
    /// For sources only
    Opml,
}

pub(crate) async fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    let Arguments { what, format, since } = *arguments;
    ensure!(since.is_none() || what == What::Prices, "--since goes only with prices");
    ensure!(format != Format::Opml || what == What::Sources, "only sources can be exported as OPML");
    let export = async |store: Option<&Store>| export(arguments, deployment, store).await;
    super::doctor::with_all_that_can_be_read(deployment, export).await
}

async fn export(arguments: &Arguments, deployment: &Deployment, store: Option<&Store>) -> Result<()> {
    let Arguments { what, format, since } = *arguments;
    match what {
        What::Articles => {
            let keep = if store.is_some() { deployment.retention().await? } else { None };
            let others =
                [field_names::<ArticleDetails>(), vec!["event".to_owned(), "topics".to_owned()]].concat();
            print(
                format,
                &columns(&ARTICLE, others),
                store.map(|store| Articles::new(store).records(keep)),
                article,
            )
            .await
        }
        What::Prices => {
            let columns = columns(
                &[&["url"][..], &OFFER, &["first_seen", "last_seen"]].concat(),
                field_names::<Offer>(),
            );
            let columns = [columns, PRICE_STATE.map(String::from).into()].concat();
            let prices = store.map(|store| Prices::new(store).since(since.unwrap_or(Timestamp::MIN)));
            print(format, &columns, prices, price).await
        }
        What::Matches => {
            let columns = ["a", "b", "state", "confidence", "reason", "a_name", "b_name", "a_id", "b_id"];
            print(format, &columns, store.map(|store| Matches::new(store).all()), matched).await
        }
        What::Requests => {
            let columns = ["url", "at", "status", "bytes", "outcome", "detail"];
            print(format, &columns, store.map(Store::requests), request).await
        }
        What::Sources => {
            let sources = match store {
                Some(store) => Sources::new(store).all().await?,
                None => Vec::new(),
            };
            if format == Format::Opml {
                return say!("{}", source_list::to_opml(&sources));
            }
            let columns = [
                "url",
                "state",
                "reason",
                "name",
                "feed",
                "include",
                "exclude",
                "added_at",
                "currency",
                "vat",
                "weight",
                "max_age",
                "credit",
                "text_selector",
                "leave_out_selector",
            ];
            let row = if format == Format::Csv { source_in_cells } else { source };
            print(format, &columns, Some(stream::iter(sources.into_iter().map(Ok))), row).await
        }
    }
}

/// The `fixed` columns keep their places, which programs rely on. Any other of `fields` follows them.
pub(super) fn columns(fixed: &[&str], fields: Vec<String>) -> Vec<String> {
    let others = fields.into_iter().filter(|name| !fixed.contains(&name.as_str()));
    fixed.iter().map(|&name| name.to_owned()).chain(others).collect()
}

async fn print<T>(
    format: Format,
    columns: &[impl Borrow<str>],
    records: Option<impl Stream<Item = Result<T, StoreError>> + Unpin>,
    row: fn(T) -> Value,
) -> Result<()> {
    let mut rows = if format == Format::Csv { Rows::csv(columns)? } else { Rows::json_lines(columns) };
    if let Some(mut records) = records {
        while let Some(record) = records.try_next().await? {
            rows.write(&row(record))?;
        }
    }
    rows.finish()
}

/// A fixed number of digits, so that times sort as text.
fn time(at: Timestamp) -> Value {
    format!("{at:.3}").into()
}

fn article(record: ArticleRecord) -> Value {
    let mut row = json!(record.article);
    (row["id"], row["fetched_at"]) = (json!(record.id), time(record.article.fetched_at));
    row["standing"] = json!(record.standing().map(|standing| standing.name()));
    row["event"] = json!(record.event_or_own());
    row["topics"] = json!(record.review.iter().flat_map(|review| &review.topics).collect::<Vec<_>>());
    if let Some(draft) = record.summary() {
        (row["headline"], row["summary"], row["extract"]) =
            (json!(draft.headline), json!(draft.summary), json!(draft.is_extract()));
    }
    row
}

fn price(price: Price) -> Value {
    let mut row = json!(price.offer);
    (row["url"], row["first_seen"], row["last_seen"]) =
        (json!(price.url), time(price.first_seen), time(price.last_seen));
    (row["offer_id"], row["gone"]) = (json!(price.offer_id), json!(price.gone.map(|gone| gone.reason)));
    row["gone_since"] = json!(price.gone.map(|gone| time(gone.since)));
    (row["voided"], row["hidden"], row["imported"]) =
        (json!(price.is_voided), json!(price.is_hidden), json!(price.is_imported));
    row
}

fn matched(Match { a, b, state, confidence, reason, .. }: Match) -> Value {
    json!({
        "a": a.url, "b": b.url, "state": state, "confidence": confidence.fraction(), "reason": reason,
        "a_name": a.name, "b_name": b.name, "a_id": a.id, "b_id": b.id,
    })
}

fn request(request: LoggedRequest) -> Value {
    let mut row = json!(request);
    row["at"] = time(request.at);
    row
}

fn source(source: Source) -> Value {
    json!({
        "url": source.registered_as,
        "state": source.state(),
        "reason": source.reason,
        "name": source.name,
        "feed": source.feed,
        "include": source.scope.include(),
        "exclude": source.scope.exclude(),
        "added_at": time(source.added_at),
        "currency": source.currency,
        "vat": source.vat,
        "weight": source.weight(),
        "max_age": source.settings.written_max_age(),
        "credit": source.credit(),
        "text_selector": source.text_selector(),
        "leave_out_selector": source.leave_out_selector(),
    })
}

/// In a cell there are spaces between patterns, so a pattern's own are escaped.
fn source_in_cells(record: Source) -> Value {
    let patterns =
        [record.scope.include(), record.scope.exclude()].map(mannerly_rules::source_list::join_patterns);
    let mut row = source(record);
    [row["include"], row["exclude"]] = patterns.map(Value::from);
    row
}
