//! JSON lines on standard output, which hold no page text.

use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

pub(super) fn start(function: &'static str) {
    // Parsers and the SDK log the text that they handle, so only these targets are let through.
    let logged = [
        function,
        "mannerly_aws",
        "mannerly_crawl",
        "mannerly_engine",
        "mannerly_news",
        "mannerly_prices",
        "mannerly_publisher",
        "mannerly_summary",
        "mannerly_web",
        "lambda_runtime",
    ];
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_span_list(false);
    let filter = Targets::new().with_targets(logged.map(|target| (target, Level::INFO)));
    tracing_subscriber::registry().with(lines).with(filter).init();

    // A panic's message may quote the page that caused it.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!(location = panic.location().map(ToString::to_string), "panicked");
    }));
}
