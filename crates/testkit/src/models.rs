//! A server on loopback that answers as OpenAI's and Bedrock's documents say, from a script.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use axum::{Json, Router};
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio::sync::oneshot;

pub const TITLE: &str = "Brindle drops its free plan";
pub const FIRST: &str = "Brindle will close its free plan on 30 June, the company said on Monday.";
pub const TEXT: &str = "Brindle will close its free plan on 30 June, the company said on Monday.\n\
    About 410,000 people use the plan, and only a few of them ever upgrade to a paid one.\n\
    Students will keep free access if their university has a contract with the marmalade division.";
pub const FAITHFUL: &str = "Brindle is closing its free plan on 30 June.";

/// What each reply says that it used.
pub const TOKENS: u64 = 700;

pub enum Answer {
    /// The model's text, in the envelope of whichever API was called.
    Text(String),
    Raw(u16, &'static [(&'static str, &'static str)], String),
    /// The inner answer is held back until the sender sends or is dropped.
    After(oneshot::Receiver<()>, Box<Answer>),
}

/// [`TEXT`], at a length that is put to triage.
pub fn long_text() -> String {
    let more =
        (1..=20).map(|number| format!("\nParagraph {number} goes over what is known of the change again."));
    TEXT.to_owned() + &more.collect::<String>()
}

pub fn says(reply: &Value) -> Answer {
    Answer::Text(reply.to_string())
}

/// A model that takes every article, gives its first sentence as the summary, and supports every claim with the
/// three sentences that share the most words with it.
pub fn obliges(call: &Call) -> Answer {
    let document = call.document();
    let [title, text] = ["title", "text"].map(|part| document["article"][part].as_str().unwrap());
    let sentences: Vec<&str> =
        text.lines().flat_map(|line| line.split_inclusive(". ")).map(str::trim).collect();
    let support = |claim: &Value| {
        let words: Vec<&str> = claim["text"].as_str().unwrap().split([' ', ',', '.']).collect();
        let telling = |word: &&&str| word.len() > 3 || word.starts_with(char::is_numeric);
        let mut passages = [&[title], &sentences[..]].concat();
        passages.sort_by_key(|passage| {
            words.iter().filter(telling).filter(|word| !passage.contains(**word)).count()
        });
        passages.truncate(3);
        json!({ "number": claim["number"], "passages": passages, "supported": true })
    };
    says(&match document["claims"].as_array() {
        Some(claims) => json!({ "claims": claims.iter().map(support).collect::<Value>() }),
        None if call.is_triage() => json!({ "on_topic": true }),
        None => json!({ "on_topic": true, "headline": title, "summary": sentences[0] }),
    })
}

pub fn writes(summary: &str) -> Answer {
    Answer::Text(json!({ "on_topic": true, "headline": TITLE, "summary": summary }).to_string())
}

/// Supports the headline by the title, and answers for the one sentence.
pub fn checks(supported: bool, passage: &str) -> Answer {
    let claims = json!([
        { "number": 1, "supported": true, "passages": [TITLE] },
        { "number": 2, "supported": supported, "passages": [passage] },
    ]);
    Answer::Text(json!({ "claims": claims }).to_string())
}

#[derive(Clone)]
pub struct Call {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// Of a call in OpenAI's form.
impl Call {
    pub fn system(&self) -> String {
        self.body["messages"][0]["content"].as_str().unwrap().to_owned()
    }

    pub fn user(&self) -> String {
        self.body["messages"][1]["content"].as_str().unwrap().to_owned()
    }

    pub fn document(&self) -> Value {
        serde_json::from_str(&self.user()).unwrap()
    }

    pub fn is_triage(&self) -> bool {
        self.system().starts_with("You choose")
    }
}

#[derive(Clone)]
pub struct Models {
    pub url: String,
    /// For the calls that the script has no answer to.
    otherwise: fn(&Call) -> Answer,
    script: Arc<Mutex<VecDeque<Answer>>>,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Models {
    pub async fn start(script: impl IntoIterator<Item = Answer>) -> Self {
        let models = Self::answering(|_| Answer::Raw(418, &[], "the script has run out".to_owned())).await;
        models.then(script);
        models
    }

    pub async fn answering(otherwise: fn(&Call) -> Answer) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let models = Self { url, otherwise, script: Arc::default(), calls: Arc::default() };
        let server = models.clone();
        let answer = async move |uri: Uri, headers: HeaderMap, body: String| {
            let body = serde_json::from_str(&body).unwrap();
            server.answer(Call { path: uri.path().to_owned(), headers, body }).await
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        models
    }

    /// The policy's lines for a writer named `pen` and a checker named `eye`.
    pub fn settings(&self, provider: &str, more: &str) -> String {
        let base = format!("{}{}", self.url, if provider == "openai" { "/v1" } else { "" });
        let role = |(role, model)| {
            format!(
                "summary.{role} = {{ provider = '{provider}', model = '{model}', url = '{base}'{more} }}\n"
            )
        };
        [("writer", "pen"), ("checker", "eye")].map(role).concat()
    }

    pub fn then(&self, script: impl IntoIterator<Item = Answer>) {
        self.script.lock().unwrap().extend(script);
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// The model that each call was for.
    pub fn asked(&self) -> Vec<String> {
        let model =
            |call: &Call| call.body["model"].as_str().or(call.path.split('/').nth(2)).unwrap().to_owned();
        self.calls().iter().map(model).collect()
    }

    pub async fn until_calls(&self, count: usize) {
        while self.calls().len() < count {
            tokio::time::sleep(std::time::Duration::from_millis(5)).await;
        }
    }

    async fn answer(&self, call: Call) -> Response {
        let is_bedrock = call.path.ends_with("/converse");
        let scripted = self.script.lock().unwrap().pop_front();
        let mut answer = scripted.unwrap_or_else(|| (self.otherwise)(&call));
        self.calls.lock().unwrap().push(call);
        while let Answer::After(released, inner) = answer {
            _ = released.await;
            answer = *inner;
        }
        match answer {
            Answer::Text(text) if is_bedrock => Json(json!({
                "output": { "message": { "role": "assistant", "content": [{ "text": text }] } },
                "stopReason": "end_turn",
                "usage": { "inputTokens": TOKENS - 50, "outputTokens": 50, "totalTokens": TOKENS },
                "metrics": { "latencyMs": 1 },
            }))
            .into_response(),
            Answer::Text(text) => Json(json!({
                "object": "chat.completion",
                "choices": [{
                    "index": 0,
                    "message": { "role": "assistant", "content": text, "refusal": null },
                    "finish_reason": "stop",
                }],
                "usage": { "prompt_tokens": TOKENS - 50, "completion_tokens": 50, "total_tokens": TOKENS },
            }))
            .into_response(),
            Answer::Raw(status, headers, body) => {
                let headers: HeaderMap = headers
                    .iter()
                    .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                    .collect();
                (StatusCode::from_u16(status).unwrap(), headers, body).into_response()
            }
            Answer::After(..) => unreachable!("it has been waited for"),
        }
    }
}
