//! OpenAI's chat completions API, as OpenAI, Ollama and llama.cpp serve it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use async_trait::async_trait;
use mannerly_rules::Model;
use reqwest::header::{AUTHORIZATION, HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Response, StatusCode, redirect};
use serde_json::{Value, json};

use super::{Client, ModelError, Reply, is_local};
use crate::prompt::Prompt;

const MAX_REPLY_BYTES: usize = 1_000_000;

pub(super) struct OpenAi {
    http: reqwest::Client,
    endpoint: String,
    model: String,
    /// Servers differ in the parameters that they take, and name the one they refuse.
    refuses_max_tokens: AtomicBool,
    refuses_temperature: AtomicBool,
    refuses_schema: AtomicBool,
}

impl OpenAi {
    pub(super) fn new(model: &Model, key: Option<String>) -> Result<Self, ModelError> {
        let mut headers = HeaderMap::new();
        if let Some(key) = key {
            let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim()))
                .map_err(|_| ModelError::Unusable("its key has a character that no key has".to_owned()))?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        #[expect(clippy::disallowed_methods, reason = "this calls the operator's model, and never a website")]
        let builder = reqwest::Client::builder();
        let builder = if is_local(model) { builder.no_proxy() } else { builder };
        // A redirect would send the article somewhere that the policy does not name.
        let http = builder.default_headers(headers).redirect(redirect::Policy::none()).timeout(model.timeout);
        let base = model.url.as_deref().unwrap_or_default().trim_end_matches("/chat/completions");
        Ok(Self {
            http: http.build().map_err(|error| ModelError::Unusable(error.to_string()))?,
            endpoint: format!("{base}/chat/completions"),
            model: model.model.clone(),
            refuses_max_tokens: false.into(),
            refuses_temperature: false.into(),
            refuses_schema: false.into(),
        })
    }

    fn request(&self, prompt: &Prompt) -> Value {
        let mut request = json!({
            "model": self.model,
            "messages": [{ "role": "system", "content": prompt.system }, { "role": "user", "content": prompt.user }],
        });
        let limit =
            if self.refuses_max_tokens.load(Relaxed) { "max_completion_tokens" } else { "max_tokens" };
        request[limit] = prompt.max_tokens.into();
        if !self.refuses_temperature.load(Relaxed) {
            request["temperature"] = 0.2.into();
        }
        if !self.refuses_schema.load(Relaxed) {
            let schema = json!({ "name": "reply", "strict": true, "schema": prompt.schema });
            request["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        request
    }

    /// Says whether the error names a parameter that was sent, and will be no more.
    fn learn(&self, request: &Value, error: &str) -> bool {
        let parameters = [
            ("max_tokens", "max_completion_tokens", &self.refuses_max_tokens),
            ("temperature", "temperature", &self.refuses_temperature),
            ("response_format", "response_format", &self.refuses_schema),
            ("response_format", "json_schema", &self.refuses_schema),
        ];
        let named =
            parameters.iter().find(|(sent, sign, _)| request.get(sent).is_some() && error.contains(sign));
        named.inspect(|(.., refused)| refused.store(true, Relaxed)).is_some()
    }

    fn failure(&self, status: StatusCode, body: &Value, retry_after: Option<Duration>) -> ModelError {
        let is_code =
            |code: &&str| code.len() <= 60 && code.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        let code = ["code", "type"].iter().find_map(|name| body["error"][name].as_str().filter(is_code));
        let cause =
            format!("HTTP {}{}", status.as_u16(), code.map(|code| format!(" {code}")).unwrap_or_default());
        match status.as_u16() {
            429 if code == Some("insufficient_quota") => {
                ModelError::Unusable(format!("{cause}; check the account"))
            }
            500 if retry_after.is_none() => ModelError::Broke(cause),
            408 | 409 | 429 | 500.. => ModelError::Busy { cause, retry_after },
            401..=403 => ModelError::Unusable(format!("{cause}; check its key and the account")),
            300..=399 | 404 | 405 => {
                ModelError::Unusable(format!("{cause} from {}; check its url and model", self.endpoint))
            }
            _ => ModelError::Rejected(cause),
        }
    }
}

#[async_trait]
impl Client for OpenAi {
    async fn ask(&self, prompt: &Prompt) -> Result<Reply, ModelError> {
        loop {
            let request = self.request(prompt);
            let response = self.http.post(&self.endpoint).json(&request).send().await.map_err(|error| {
                let cause = format!("cannot connect to {}", self.endpoint);
                if error.is_connect() {
                    ModelError::Busy { cause, retry_after: None }
                } else {
                    ModelError::TimedOut
                }
            })?;
            let status = response.status();
            let wait =
                response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
            let body = read_body(response).await?;
            if status.is_success() {
                return reply(&body);
            } else if !matches!(status.as_u16(), 400 | 422) || !self.learn(&request, &body.to_string()) {
                let retry_after = wait.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
                return Err(self.failure(status, &body, retry_after));
            }
        }
    }
}

/// Null if it is not JSON, as with a proxy's error page.
async fn read_body(mut response: Response) -> Result<Value, ModelError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| ModelError::TimedOut)? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_REPLY_BYTES {
            return Ok(Value::Null);
        }
    }
    Ok(serde_json::from_slice(&body).unwrap_or_default())
}

fn reply(body: &Value) -> Result<Reply, ModelError> {
    let (choice, usage) = (&body["choices"][0], &body["usage"]);
    let message = choice.get("message").ok_or(ModelError::Malformed)?;
    let declined = choice["finish_reason"] == "content_filter"
        || message["refusal"].as_str().is_some_and(|why| !why.is_empty());
    let in_parts = || usage["prompt_tokens"].as_u64()?.checked_add(usage["completion_tokens"].as_u64()?);
    Ok(Reply {
        text: (!declined).then(|| text_in(&message["content"])),
        tokens: usage["total_tokens"].as_u64().or_else(in_parts).filter(|tokens| *tokens > 0),
        is_cut_off: choice["finish_reason"] == "length",
    })
}

/// Some servers give a list of parts, with the model's reasoning in parts that have no `text`.
fn text_in(content: &Value) -> String {
    match content.as_array() {
        Some(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        None => content.as_str().unwrap_or_default().to_owned(),
    }
}
