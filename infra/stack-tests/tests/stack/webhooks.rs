//! Webhooks from the stack's own function.

use std::sync::atomic::{AtomicU16, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use aws_sdk_lambda::primitives::Blob;
use axum::http::{HeaderMap, StatusCode};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::harness::{Bot, eventually};

#[derive(Default)]
struct App {
    status: AtomicU16,
    received: Mutex<Vec<(HeaderMap, String)>>,
}

impl App {
    /// Also returns its address.
    async fn start() -> (Arc<Self>, String) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://hooks.test:{}/T0KEN", listener.local_addr().unwrap().port());
        let app = Arc::new(Self { status: 204.into(), ..Self::default() });
        let own = app.clone();
        let route = async move |headers: HeaderMap, body: String| {
            own.received.lock().unwrap().push((headers, body));
            StatusCode::from_u16(own.status.load(SeqCst)).unwrap()
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(route)).into_future());
        (app, url)
    }

    /// Each request's id and payload, once the standard's own library has verified it.
    fn verified(&self, secret: &str) -> Vec<(String, Value)> {
        let verify = |(headers, body): &(HeaderMap, String)| {
            standardwebhooks::Webhook::new(secret).unwrap().verify(body.as_bytes(), headers).unwrap();
            (headers["webhook-id"].to_str().unwrap().to_owned(), serde_json::from_str(body).unwrap())
        };
        self.received.lock().unwrap().iter().map(verify).collect()
    }
}

async fn sale(bot: &Bot, price: u32) {
    let offer = json!({ "price": price, "priceCurrency": "NOK", "availability": "InStock" });
    let product = json!({ "@type": "Product", "name": "Ridge boot", "offers": offer });
    let shop = &bot.sites[0];
    shop.serve(&shop.pages[0], "text/html", format!("<script type='application/ld+json'>{product}</script>"));
    bot.crawl().await;
}

/// What EventBridge does each minute.
async fn minute_passes(bot: &Bot) {
    let scheduler = bot.stack.function("scheduler");
    let call = || scheduler.lambda.invoke().function_name(&scheduler.name).payload(Blob::new("{}")).send();
    eventually("a tick succeeds", async || call().await.is_ok_and(|it| it.function_error.is_none())).await;
}

#[tokio::test]
async fn the_scheduler_has_events_delivered_and_a_dead_endpoint_shows_and_catches_up() {
    let (bot, (app, url)) = tokio::join!(Bot::prices(&[], 1, 1), App::start());
    let events = "['prices.changed', 'review.requested', 'warning.ended']";
    sale(&bot, 1000).await;
    sale(&bot, 900).await;
    bot.push_policy(&format!("webhooks.endpoints.app = {{ url = '{url}', events = {events} }}")).await;
    let secret = bot.stack.run(&["webhooks", "secret", "app"]).await.trim().to_owned();
    let succeeds = async |arguments: &[&str]| bot.stack.output(&[], arguments).await.status.success();
    eventually("the test event is accepted", async || succeeds(&["webhooks", "test", "app"]).await).await;

    app.status.store(503, SeqCst);
    sale(&bot, 800).await;
    minute_passes(&bot).await;
    let is_failing = async || bot.stack.run(&["status"]).await.contains("The webhook app has been failing");
    eventually("the endpoint shows as failing", async || is_failing().await).await;
    sale(&bot, 700).await;
    app.status.store(204, SeqCst);
    eventually("the retry succeeds", async || succeeds(&["webhooks", "retry", "app"]).await).await;
    let prices = || {
        let mut events = app.verified(&secret);
        events.dedup();
        assert_eq!(events[0].1["type"], "webhook.test");
        let changes = events.iter().filter_map(|(_, event)| event["data"]["changes"].as_array()).flatten();
        changes
            .map(|change| change["offer"]["price"].as_str().unwrap().parse().unwrap())
            .collect::<Vec<f64>>()
    };
    eventually("the last change has arrived", async || prices().contains(&700.0)).await;
    assert_eq!(prices(), [800.0, 700.0]);
    assert!(!is_failing().await);

    assert!(bot.stack.metric("WebhooksLogs", "WebhooksFailing").await.contains(&1));
    assert_eq!(bot.stack.holders_of("T0KEN").await, ["PolicyBucket"]);
    for word in [&secret[6..], "AccessDenied"] {
        assert_eq!(bot.stack.holders_of(word).await, [""; 0]);
    }
}
