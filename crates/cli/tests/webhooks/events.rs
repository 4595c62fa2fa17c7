//! What each kind of event says, and when.

use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::http::Request;
use mannerly_publisher::{ClaimService, Provenance};
use mannerly_summary::Summarizer;
use mannerly_testkit::documents::{article_with, feed, report};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use mannerly_web::api::Api;
use serde_json::{Value, json};
use tokio::time::sleep;
use tower::ServiceExt;

use super::bot::{Bot, PRICES};
use super::receiver::{Answer, OK};

const HOUR: Duration = Duration::from_hours(1);
const STORIES: &str = "events = ['edition.published', 'stories.changed', 'stories.removed']";
const WARNINGS: &str = "events = ['warning.started', 'warning.ended']";

const MILL: (&str, &str) =
    ("a.test/mill", "The paper mill at Tollvik will close in March, and 240 workers must go.");
const CHESS: (&str, &str) =
    ("a.test/chess", "A girl of twelve has won the county chess final after five hours.");

impl Bot {
    async fn get(&self, path: &str) -> Value {
        let api = Api::new(self.store.clone(), None).with_policy(Some(self.policy.clone()));
        let answer = api.already_authorised().oneshot(Request::get(path).body(Body::empty()).unwrap()).await;
        serde_json::from_slice(&to_bytes(answer.unwrap().into_body(), usize::MAX).await.unwrap()).unwrap()
    }

    /// A run with one new article, and its edition.
    async fn publish(&self, (address, text): (&str, &str)) {
        self.sites.serve("a.test/feed", feed(&[address]));
        self.sites.serve(address, report(&text[..20], &format!("{text}\n").repeat(5), ""));
        self.add("a.test/feed").await;
        self.crawl_again().await;
        let summarizer = Summarizer::new(self.store_as(Role::Summarizer), self.policy.clone());
        assert_eq!(summarizer.work(&Default::default()).await.unwrap().stories, 1);
    }

    fn was_sent(&self, endpoint: &str, words: &str) -> bool {
        self.app.accepted(endpoint).iter().any(|event| event.to_string().contains(words))
    }

    /// Each warning event, as its type and its concern.
    fn told(&self, endpoint: &str) -> Vec<String> {
        let words = |it: &Value| format!("{} {}", it["type"], it["data"]["concern"]).replace('"', "");
        self.app.accepted(endpoint).iter().map(words).collect()
    }
}

#[tokio::test(start_paused = true)]
async fn price_changes_are_those_of_the_api_without_what_was_taken_down_meanwhile() {
    let bot = Bot::with_shop(&[("app", PRICES)]).await;
    bot.app.answer("app", Answer::Status(500));
    bot.sale(90).await;
    bot.deliver().await;
    for change in bot.app.attempts("app")[0].json()["data"]["changes"].as_array().unwrap() {
        assert!(bot.store.take_down(&change["url"].as_str().unwrap().parse().unwrap()).await.unwrap());
    }
    bot.app.answer("app", OK);
    bot.deliver_after(HOUR).await;
    assert_eq!(bot.prices("app"), [90; 3]);
    assert_eq!(json!(bot.app.changes("app")), bot.get("/v1/prices/changes").await["changes"]);
}

#[tokio::test(start_paused = true)]
async fn stories_editions_and_removals_arrive_in_the_order_of_time_in_the_shapes_of_the_api() {
    let mut bot = Bot::new(World::news(""), &[]).await;
    bot.publish(MILL).await;
    bot.declare(&[("app", STORIES)]).await;
    sleep(HOUR).await;
    assert!(bot.store.take_down(&url(MILL.0)).await.unwrap());
    bot.publish(CHESS).await;
    bot.deliver().await;
    bot.deliver_after(HOUR).await;

    assert_eq!(bot.app.types("app"), ["stories.removed", "stories.changed", "edition.published"]);
    let events = bot.app.accepted("app");
    assert_eq!(events[0]["data"]["removals"], bot.get("/v1/removals").await["removals"]);
    assert_eq!(events[1]["data"]["changes"][0], bot.get("/v1/stories/changes").await["changes"][1]);
    assert_eq!(events[2]["data"], bot.get("/v1/editions/2").await);
    assert_eq!(events[2]["timestamp"], events[2]["data"]["published_at"]);
}

#[tokio::test(start_paused = true)]
async fn a_late_delivery_holds_no_text_that_was_taken_down_or_has_expired() {
    let bot = Bot::new(World::news("keep.unshown = '2d'"), &[("app", STORIES), ("slow", STORIES)]).await;
    ["app", "slow"].iter().for_each(|name| bot.app.answer(name, Answer::Status(500)));
    for article in [MILL, CHESS] {
        bot.publish(article).await;
        bot.deliver().await;
    }
    assert!(bot.app.attempts("app")[0].body.contains("Tollvik"));
    sleep(HOUR).await;
    bot.store.take_down(&url(MILL.0)).await.unwrap();
    bot.app.answer("app", OK);
    bot.deliver_after(HOUR).await;
    let [story, edition] = ["stories.changed", "edition.published"];
    assert_eq!(bot.app.types("app"), [story, edition, story, edition, "stories.removed"]);
    assert!(!bot.was_sent("app", "Tollvik") && bot.was_sent("app", "county"));

    bot.app.answer("slow", OK);
    bot.deliver_after(2 * DAY).await;
    assert_eq!(bot.app.types("slow"), [story, "events.missed", story, "events.missed", "stories.removed"]);
    assert!(!bot.was_sent("slow", "Tollvik") && !bot.was_sent("slow", "county"));
}

#[tokio::test(start_paused = true)]
async fn a_request_is_announced_once_without_its_sender_or_their_words() {
    let reviews = "events = ['review.requested']";
    let mut bot = Bot::new(World::news(""), &[("app", reviews)]).await;
    let service = ClaimService::new(bot.store.clone());
    let mut ids = Vec::new();
    for domain in ["ledger.example", "herald.example"] {
        let mail = format!(
            "From: Ingrid <ingrid@{domain}>\r\nTo: bot@bot.example\r\nSubject: Grievance\r\n\r\n\
             Please stop crawling {domain}.\r\n"
        );
        ids.push(
            service.receive_mail(mail.as_bytes(), Provenance::Unknown, "a file").await.unwrap().claim.id,
        );
        bot.deliver_after(HOUR).await;
    }
    service.dismiss(&ids[0]).await.unwrap();
    bot.deliver().await;
    bot.declare(&[("app", reviews), ("late", reviews)]).await;

    let (events, in_api) = (bot.app.accepted("app"), bot.get(&format!("/v1/reviews/{}", ids[1])).await);
    assert_eq!(bot.app.types("app"), ["review.requested"; 2]);
    assert_eq!(events[1]["data"]["asks"], json!([{ "kind": "opt_out", "target": "herald.example" }]));
    for (field, value) in events[1]["data"].as_object().unwrap().iter().filter(|(field, _)| *field != "asks")
    {
        assert_eq!(Some(value), in_api.get(field), "{field}");
    }
    assert!(["ngrid", "Grievance", "Please"].iter().all(|words| !bot.was_sent("app", words)));
    assert_eq!(bot.app.accepted("late"), events[1..]);
}

#[tokio::test(start_paused = true)]
async fn a_warning_starts_and_ends_once_however_many_runs_it_lasts() {
    let mut bot = Bot::new(World::news(""), &[("app", WARNINGS)]).await;
    bot.add("a.test/feed").await;
    for _ in 0..3 {
        bot.scheduler().start_or_join().await.unwrap();
        bot.deliver().await;
        bot.crawl_again().await;
        bot.deliver().await;
    }
    let started = bot.app.accepted("app").remove(0);
    assert_eq!(bot.told("app"), ["warning.started failing"]);
    for (field, value) in bot.get("/v1/warnings").await["warnings"][0].as_object().unwrap() {
        assert!(
            ["message", "next_try_at"].contains(&field.as_str()) || started["data"][field] == *value,
            "{field}"
        );
    }

    // What comes and goes while an endpoint is down still reaches it, and its own failure reaches the others.
    bot.declare(&[("app", WARNINGS), ("late", WARNINGS)]).await;
    bot.app.answer("app", Answer::Status(502));
    bot.sites.serve("a.test/feed", feed(&["a.test/1"]));
    bot.sites.serve("a.test/1", article_with("a success", ""));
    bot.crawl_after(DAY).await;
    bot.deliver().await;
    bot.deliver_after(HOUR).await;
    bot.app.answer("app", OK);
    bot.deliver_after(HOUR).await;
    bot.deliver_after(HOUR).await;
    let expected = [
        "warning.started failing",
        "warning.ended failing",
        "warning.started webhook_failing",
        "warning.ended webhook_failing",
    ];
    assert_eq!(bot.told("app"), expected);
    assert_eq!(bot.app.accepted("late"), bot.app.accepted("app"));
    assert_eq!(bot.app.accepted("app")[1]["data"], started["data"]);
    assert_eq!(bot.app.accepted("late")[2]["data"]["webhook"], "app");
}
