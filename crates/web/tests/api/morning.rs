//! Some fictional news, and an editor's and a summarizer's part in it.

use mannerly_summary::Summarizer;
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::roles::Role;
use serde_json::{Value, json};

use crate::client::{Answer, App, id};

pub(crate) const MILL: &str = "https://ledger.example/mill";
pub(crate) const MILL_TOO: &str = "https://courier.example/mill";
pub(crate) const CHESS: &str = "https://ledger.example/chess";
pub(crate) const FERRY: &str = "https://avis.example/ferge";

const ARTICLES: [(&str, &str, &str); 4] = [
    (
        MILL,
        "Tollvik paper mill to close in March",
        "The Tollvik paper mill will close in March, its owner Norbark said on Monday.\n\
         All 240 workers at the Tollvik mill will lose their jobs, as demand for newsprint has halved.\n\
         Norbark's chief executive Hanne Ruud told the union that no buyer for the paper mill had been found.",
    ),
    (
        MILL_TOO,
        "Norbark shuts Tollvik mill, and 240 jobs go",
        "Norbark is to shut its paper mill at Tollvik, and 240 workers will be out of their jobs by March.\n\
         Hanne Ruud, the chief executive, blamed falling demand for newsprint.\n\
         The union said that Norbark had not tried hard enough to find a buyer for the Tollvik mill.",
    ),
    (
        CHESS,
        "Schoolgirl wins the county chess final",
        "A girl of twelve has won the county chess final after a game that lasted five hours.\n\
         She gave up a rook in the opening, and her opponent resigned shortly before midnight.\n\
         Her teacher says that she learnt the moves from a library book only last summer.",
    ),
    (
        FERRY,
        "Fergen får nye tider",
        "Kommunen endrer rutetidene for fergen etter en lang prøveperiode som ble avsluttet i høst.\n\
         De som bor på øyene mener at det ikke kunne ha kommet på et bedre tidspunkt.\n\
         Den første avgangen går en time tidligere enn før, og den siste går like før midnatt.",
    ),
];

pub(crate) trait Morning {
    /// Publishes these of the articles at this time, and has them crawled.
    async fn fetch(&self, published: &str, urls: &[&str]);
    async fn summarize(&self);
    /// As Ann.
    async fn edit(&self, url: &str, body: Value) -> Answer;
    async fn act(&self, url: &str, action: &str) -> Value;
}

impl Morning for Newsroom {
    async fn fetch(&self, published: &str, urls: &[&str]) {
        for (url, title, text) in ARTICLES.iter().filter(|(url, ..)| urls.contains(url)) {
            self.publish(url, published, title, text, "<meta name=author content='Kari Lund'>");
        }
        self.crawl().await;
    }

    async fn summarize(&self) {
        let summarizer = Summarizer::new(self.store_as(Role::Summarizer), self.policy.clone());
        summarizer.work(&Default::default()).await.unwrap();
    }

    async fn edit(&self, url: &str, mut body: Value) -> Answer {
        body["by"] = "Ann".into();
        self.post(&format!("/v1/records/{}/edits", id(url)), &body.to_string()).await
    }

    async fn act(&self, url: &str, action: &str) -> Value {
        let answer = self.edit(url, json!({ "action": action })).await;
        assert_eq!(answer.status, 200, "{}", answer.text);
        answer.json
    }
}

pub(crate) async fn morning(settings: &str, urls: &[&str]) -> Newsroom {
    let room = Newsroom::new(settings);
    room.fetch("2026-03-10T06:00:00Z", urls).await;
    room.summarize().await;
    room
}
