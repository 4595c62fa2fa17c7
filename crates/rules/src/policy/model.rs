//! A language model that writes or checks summaries. Its key is named here, and never held.

use std::time::Duration;

use serde_json::json;
use url::Url;

use super::duration;
use super::error::Problem;
use super::spelling::nearest;
use super::value::Value;

/// The API through which a model is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    /// Amazon Bedrock.
    Bedrock,
    /// Any server that speaks OpenAI's chat completions API.
    OpenAi,
}

/// A language model, and where its key is kept. It never holds the key itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Model {
    /// The API that serves it.
    pub provider: Provider,
    /// The provider's name for it, such as `llama3.2`.
    pub model: String,
    /// The base address, such as `http://127.0.0.1:11434/v1`, with no slash at the end. OpenAI always has one.
    pub url: Option<String>,
    /// The environment variable that holds the key.
    pub key_env: Option<String>,
    /// The AWS secret that holds the key.
    pub key_secret: Option<String>,
    /// For one call.
    pub timeout: Duration,
}

const PROVIDERS: &[(&str, Provider); 2] = &[("bedrock", Provider::Bedrock), ("openai", Provider::OpenAi)];
const FIELDS: [&str; 6] = ["provider", "model", "url", "key_env", "key_secret", "timeout"];

/// How the keys of well-known providers begin.
const KEY_PREFIXES: [&str; 10] =
    ["sk-", "sk_", "gsk_", "hf_", "xai-", "AIza", "AKIA", "ASIA", "ABSK", "bedrock-api-key-"];

/// `None` stands for `"none"`.
pub(super) fn read(value: &Value) -> Result<Option<Model>, Problem> {
    let key = &value.key;
    if value.is_word("none") {
        return Ok(None);
    }
    let Some(table) = value.toml.get_ref().as_table() else {
        let remedy = format!("write [{key}] on a line of its own, with provider and model below");
        return Err(value.problem(format!("{key} is a table; {remedy}")));
    };
    let (mut provider, mut model, mut url, mut key_env, mut key_secret) = (None, None, None, None, None);
    let mut timeout = Duration::from_mins(1);
    for (name, toml) in table {
        let name: &str = name.get_ref();
        let field = Value { key: format!("{key}.{}", name.escape_debug()), toml, ..*value };
        if !field.passes(!field.as_str().is_some_and(looks_like_a_key)) {
            return Err(pasted_key(&field));
        }
        match name {
            "provider" => provider = Some(field.choice(PROVIDERS)?),
            "model" => model = Some(field.text("llama3.2", 2048)?),
            "url" => url = Some(base_address(&field)?),
            "key_env" => key_env = Some(key_name(&field, "_", "an environment variable")?),
            "key_secret" => key_secret = Some(key_name(&field, "/_+=.@-:", "an AWS secret")?),
            "timeout" => timeout = field.duration(Duration::from_millis(100)..=Duration::from_mins(5))?,
            _ => return Err(unknown(name, &field)),
        }
    }
    let lacks = |field: &str, example: &str| {
        value.problem(format!("{key}.{field} is missing; add a line such as {field} = \"{example}\""))
    };
    let provider = provider.ok_or_else(|| lacks("provider", "openai"))?;
    let model = model.ok_or_else(|| lacks("model", "llama3.2"))?;
    if provider == Provider::OpenAi && url.is_none() {
        return Err(lacks("url", "http://127.0.0.1:11434/v1"));
    }
    Ok(Some(Model { provider, model, url, key_env, key_secret, timeout }))
}

pub(super) fn write(model: Option<&Model>) -> toml::Value {
    let Some(model) = model else { return "none".into() };
    let provider = PROVIDERS.iter().find(|(_, provider)| *provider == model.provider).map(|(word, _)| *word);
    let timeout = duration::write(model.timeout);
    let values = [
        provider,
        Some(&model.model),
        model.url.as_deref(),
        model.key_env.as_deref(),
        model.key_secret.as_deref(),
        Some(&timeout),
    ];
    let given = FIELDS.into_iter().zip(values).filter_map(|(name, value)| Some((name.into(), value?.into())));
    toml::Value::Table(given.collect())
}

pub(super) fn schema() -> serde_json::Value {
    let mut fields: serde_json::Value =
        FIELDS.into_iter().map(|name| (name, json!({ "type": "string" }))).collect();
    fields["provider"] = json!({ "enum": PROVIDERS.map(|(word, _)| word) });
    let required = ["provider", "model"];
    let table = json!({ "type": "object", "properties": fields, "required": required, "additionalProperties": false });
    json!({ "oneOf": [{ "const": "none" }, table] })
}

fn looks_like_a_key(text: &str) -> bool {
    text.len() >= 20 && KEY_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

/// The errors in this file never quote a value that may be a key, as errors end up in logs.
fn pasted_key(field: &Value) -> Problem {
    field.problem(format!(
        "{} seems to hold a key, and a policy is not secret; remove it, and write key_env = \"NAME\" for \
         an environment variable that holds the key, or key_secret = \"NAME\" for an AWS secret",
        field.key
    ))
}

fn unknown(name: &str, field: &Value) -> Problem {
    let lower = name.to_lowercase();
    match nearest(name, FIELDS, |field| field) {
        Some(meant) => field.problem(format!("unknown key {}; did you mean {meant}?", field.key)),
        None if ["key", "token", "secret", "password", "authorization"]
            .iter()
            .any(|end| lower.ends_with(end)) =>
        {
            pasted_key(field)
        }
        None => field.problem(format!("unknown key {}; a model's keys are {}", field.key, FIELDS.join(", "))),
    }
}

fn base_address(field: &Value) -> Result<String, Problem> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && (url.username(), url.password(), url.query(), url.fragment()) == ("", None, None, None)
    };
    let url = field.as_str().and_then(|text| Url::parse(text).ok()).filter(|url| field.passes(is_plain(url)));
    url.map(|url| url.as_str().trim_end_matches('/').to_owned()).ok_or_else(|| {
        field.problem(format!(
            "{} must be an http or https address with no credentials or query, such as \
             \"http://127.0.0.1:11434/v1\"; name a key with key_env or key_secret",
            field.key
        ))
    })
}

fn key_name(field: &Value, signs: &str, holder: &str) -> Result<String, Problem> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || signs.contains(c);
    // A name is made of words; a key has a long run of random characters.
    let is_random = |word: &str| word.len() >= 32 && word.contains(|c: char| c.is_ascii_digit());
    match field.as_str() {
        Some(name) if field.is_stored => Ok(name.to_owned()),
        Some(name) if name.split(|c| signs.contains(c)).any(is_random) => Err(pasted_key(field)),
        Some(name) if (1..=2048).contains(&name.len()) && name.chars().all(is_allowed) => Ok(name.to_owned()),
        _ => Err(field.problem(format!(
            "{} must be the name of {holder}, such as \"MODEL_KEY\", and never the key itself",
            field.key
        ))),
    }
}
