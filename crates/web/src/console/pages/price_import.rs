//! Bringing in a price history from a file.

use axum::extract::Request;
use axum::response::Response;
use mannerly_prices::{ImportError, ImportReport, Prices};
use mannerly_rules::Preset;
use mannerly_rules::table::MAX_BYTES;
use maud::html;

use super::price_pages::{self, IMPORT};
use crate::console::format::{counted, number};
use crate::console::receipt::Receipt;
use crate::console::upload;
use crate::console::view::{Answer, View};

const EXAMPLE: &str = "url,date,price,currency\nhttps://shop.example/p/boot,2024-11-29,1299,NOK";

pub(crate) async fn show(view: View) -> Response {
    let content = html! {
        (upload::form(IMPORT, "A price history", "CSV", MAX_BYTES))
        section.card { .padded {
            p { "The header row must name " code { "url" } ", " code { "date" } " and " code { "price" } "." }
            pre { (EXAMPLE) }
            p.muted {
                "It may also have " code { "last_seen" } ", " code { "name" } ", " code { "gtin" } ", " code { "variant" } ", "
                code { "availability" } " and other fields of an offer. The prices are marked as imported. They go before "
                "what the crawl has seen, and never in its place."
            }
        } }
    };
    let lead = "Prices from before the crawl began.";
    price_pages::page(&view.of_job(Preset::Prices), IMPORT, "Import prices", lead, content)
}

pub(crate) async fn import(view: View, request: Request) -> Answer {
    let view = view.of_prices()?;
    let receipt = match upload::file(request, MAX_BYTES).await {
        Ok(file) => match Prices::new(&view.bot().store).import_csv(&file).await {
            Ok(report) => receipt(report),
            Err(ImportError::Store(error)) => return Err(error.into()),
            Err(why) => upload::refused(why),
        },
        Err(refusal) => refusal,
    };
    Ok(view.hand_over(receipt, IMPORT))
}

fn receipt(report: ImportReport) -> Receipt {
    let message = html! {
        b { (counted(report.imported, "row")) " imported" }
        @if report.pages > 0 { " for " (counted(report.pages, "page")) }
        @if report.already_observed > 0 { ", " (number(report.already_observed)) " left out since the crawl had seen the offer by then" }
        @if !report.rejected.is_empty() { ", " (number(report.rejected.len())) " rejected" }
        "."
    };
    Receipt::either(report.imported > 0, &message, &message).rejecting(report.rejected)
}
