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

#[derive(Clone)]
pub struct Models {
    pub url: String,
    script: Arc<Mutex<VecDeque<Answer>>>,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Models {
    pub async fn start(script: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let models =
            Self { url, script: Arc::new(Mutex::new(script.into_iter().collect())), calls: Arc::default() };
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
        let mut answer = self.script.lock().unwrap().pop_front();
        self.calls.lock().unwrap().push(call);
        if let Some(Answer::After(released, inner)) = answer {
            _ = released.await;
            answer = Some(*inner);
        }
        match answer {
            Some(Answer::Text(text)) if is_bedrock => Json(json!({
                "output": { "message": { "role": "assistant", "content": [{ "text": text }] } },
                "stopReason": "end_turn",
                "usage": { "inputTokens": TOKENS - 50, "outputTokens": 50, "totalTokens": TOKENS },
                "metrics": { "latencyMs": 1 },
            }))
            .into_response(),
            Some(Answer::Text(text)) => Json(json!({
                "object": "chat.completion",
                "choices": [{
                    "index": 0,
                    "message": { "role": "assistant", "content": text, "refusal": null },
                    "finish_reason": "stop",
                }],
                "usage": { "prompt_tokens": TOKENS - 50, "completion_tokens": 50, "total_tokens": TOKENS },
            }))
            .into_response(),
            Some(Answer::Raw(status, headers, body)) => {
                let headers: HeaderMap = headers
                    .iter()
                    .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                    .collect();
                (StatusCode::from_u16(status).unwrap(), headers, body).into_response()
            }
            _ => (StatusCode::IM_A_TEAPOT, "the script has run out").into_response(),
        }
    }
}
