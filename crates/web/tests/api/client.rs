//! An app's view of the API, and stories to find there.

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{HeaderMap, Request};
use mannerly_crawl::{ArticleId, Draft, Evidence, ReviewStanding};
use mannerly_testkit::newsroom::Newsroom;
use mannerly_testkit::roles::Role;
use mannerly_web::api::Api;
use serde_json::Value;
use tower::ServiceExt;

pub(crate) const TOKEN: &str = "a-token-for-the-tests";

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) text: String,
    /// Null if it is not JSON.
    pub(crate) json: Value,
}

pub(crate) fn id(url: &str) -> String {
    ArticleId::of(&url.parse().unwrap()).to_string()
}

/// Words that are in the text of the article with this title, and nowhere else but its evidence.
pub(crate) fn body_of(title: &str) -> String {
    format!("The inner workings of {title} are described at length in this sentence.")
}

/// An app's side of a newsroom.
pub(crate) trait App {
    /// Fetches each (address, date, title), and makes a story of it unless the title starts with "Held".
    async fn with_stories(
        settings: &str,
        articles: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)],
    ) -> Self;
    async fn send(&self, method: &str, path: &str, authorization: Option<&str>) -> Answer;
    async fn call(&self, method: &str, path: &str) -> Answer;
    async fn post(&self, path: &str, body: &str) -> Answer;
    async fn get(&self, path: &str) -> Value;
    async fn headlines(&self, query: &str) -> Vec<String>;
}

impl App for Newsroom {
    async fn with_stories(
        settings: &str,
        articles: &[(impl AsRef<str>, impl AsRef<str>, impl AsRef<str>)],
    ) -> Self {
        let room = Self::new(settings);
        for (url, published, title) in articles {
            room.publish(
                url.as_ref(),
                published.as_ref(),
                title.as_ref(),
                &format!("{} ", body_of(title.as_ref())).repeat(6),
                "",
            );
        }
        room.crawl().await;
        for record in room.records().await {
            let (title, mut review) = (record.article.title.unwrap(), record.review.unwrap());
            let mut draft = Draft::new(
                title.clone(),
                format!("In brief: {title}."),
                Some("pen".into()),
                room.store.now(),
            );
            draft.evidence.push(Evidence { claim: title.clone(), passages: vec![body_of(&title)] });
            review.drafts.push(draft);
            review.standing =
                if title.starts_with("Held") { ReviewStanding::Held } else { ReviewStanding::Story };
            assert!(room.store.save_review(&record.id, &review).await.unwrap());
        }
        room
    }

    async fn send(&self, method: &str, path: &str, authorization: Option<&str>) -> Answer {
        let mut request = Request::builder().method(method).uri(path);
        if let Some(value) = authorization {
            request = request.header("authorization", value);
        }
        answer(self, request.body(Body::empty()).unwrap()).await
    }

    async fn call(&self, method: &str, path: &str) -> Answer {
        self.send(method, path, Some(&format!("Bearer {TOKEN}"))).await
    }

    async fn post(&self, path: &str, body: &str) -> Answer {
        let request = Request::post(path).header("authorization", format!("Bearer {TOKEN}"));
        answer(self, request.body(body.to_owned().into()).unwrap()).await
    }

    async fn get(&self, path: &str) -> Value {
        let answer = self.call("GET", path).await;
        assert_eq!(answer.status, 200, "{path}: {}", answer.text);
        answer.json
    }

    async fn headlines(&self, query: &str) -> Vec<String> {
        each(&self.get(&format!("/v1/stories?{query}")).await["stories"], "headline")
    }
}

async fn answer(room: &Newsroom, request: Request<Body>) -> Answer {
    let routes = Api::new(room.store_as(Role::DataApi), None)
        .with_policy(Some(room.policy.clone()))
        .guarded_by(TOKEN.parse().unwrap());
    answer_of(routes, request).await
}

pub(crate) async fn answer_of(routes: Router, request: Request<Body>) -> Answer {
    let (head, body) = routes.oneshot(request).await.unwrap().into_parts();
    let text = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
    Answer {
        status: head.status.as_u16(),
        headers: head.headers,
        json: serde_json::from_str(&text).unwrap_or_default(),
        text,
    }
}

pub(crate) fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|one| one[field].as_str().unwrap().to_owned()).collect()
}
