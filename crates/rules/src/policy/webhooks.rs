//! The endpoints that are told of events. Their secrets are kept apart from the policy.
//!
//! The errors in this file never quote an address, which may hold a token, as errors end up in logs.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde_json::json;
use url::Url;

use super::Preset;
use super::error::Problem;
use super::spelling::nearest;
use super::value::Value;

const MAX_ENDPOINTS: usize = 16;
const MAX_NAME_CHARS: usize = 32;
const MAX_ADDRESS_CHARS: usize = 2048;

/// The most that a page of the API holds.
const MAX_BATCH: usize = 200;
/// About 20 KB of price changes, the size that Standard Webhooks advises.
const DEFAULT_BATCH: usize = 25;

const FIELDS: [&str; 4] = ["url", "events", "price_kinds", "batch"];

/// The `[webhooks]` section.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Webhooks {
    /// In the order of their names.
    pub endpoints: Vec<Endpoint>,
    /// How long an endpoint has to answer.
    pub timeout: Duration,
}

/// No endpoints.
impl Default for Webhooks {
    fn default() -> Self {
        Self { endpoints: Vec::new(), timeout: Duration::from_secs(15) }
    }
}

/// An address that events are posted to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Endpoint {
    /// Its secret and its place in each list go by this. It is safe in a path, and to show.
    pub name: String,
    /// Any part of it may be a secret.
    pub url: Url,
    /// What it is told of. There is at least one.
    pub events: BTreeSet<EventType>,
    /// Some of [`Self::PRICE_KINDS`], in that order.
    pub price_kinds: Vec<&'static str>,
    /// The most entries in one message.
    pub batch: usize,
}

impl Endpoint {
    /// The kinds of price change, as the API names them. The first three are the default.
    pub const PRICE_KINDS: &[&str] = &[
        "drop",
        "new_low",
        "back_in_stock",
        "rise",
        "sold_out",
        "gone",
        "new_offer",
        "moved",
        "voided",
        "unvoided",
        "hidden",
        "unhidden",
    ];
}

/// What an endpoint can ask to be told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum EventType {
    /// Offers have changed in price or stock.
    PricesChanged,
    /// A run's edition has been made.
    EditionPublished,
    /// Stories were added, edited, hidden or replaced.
    StoriesChanged,
    /// An app must drop these stories.
    StoriesRemoved,
    /// A publisher's request waits for the operator.
    ReviewRequested,
    /// `status` has a new warning.
    WarningStarted,
    /// It no longer has it.
    WarningEnded,
}

impl EventType {
    const ALL: [Self; 7] = [
        Self::PricesChanged,
        Self::EditionPublished,
        Self::StoriesChanged,
        Self::StoriesRemoved,
        Self::ReviewRequested,
        Self::WarningStarted,
        Self::WarningEnded,
    ];

    /// Its name in the policy, and a payload's `type`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::PricesChanged => "prices.changed",
            Self::EditionPublished => "edition.published",
            Self::StoriesChanged => "stories.changed",
            Self::StoriesRemoved => "stories.removed",
            Self::ReviewRequested => "review.requested",
            Self::WarningStarted => "warning.started",
            Self::WarningEnded => "warning.ended",
        }
    }

    fn occurs_in(self, preset: Preset) -> bool {
        match self {
            Self::PricesChanged => preset == Preset::Prices,
            Self::EditionPublished | Self::StoriesChanged | Self::StoriesRemoved => preset == Preset::News,
            Self::ReviewRequested | Self::WarningStarted | Self::WarningEnded => true,
        }
    }
}

impl fmt::Display for EventType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

pub(super) fn read(value: &Value) -> Result<Vec<Endpoint>, Problem> {
    let tables = value.toml.get_ref().as_table().ok_or_else(|| not_a_table(value))?;
    if !value.passes(tables.len() <= MAX_ENDPOINTS) {
        return Err(value.problem(format!("{} has over {MAX_ENDPOINTS} endpoints", value.key)));
    }
    let mut endpoints = Vec::new();
    for (name, toml) in tables {
        let name: &str = name.get_ref();
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        let table = Value { key: value.key.clone(), toml, ..*value };
        if !toml.get_ref().is_table() {
            return Err(not_a_table(&table));
        }
        if !(1..=MAX_NAME_CHARS).contains(&name.len()) || !name.chars().all(is_allowed) {
            return Err(table.problem(format!(
                "an endpoint's name is up to {MAX_NAME_CHARS} lower-case letters, digits, - and _, as in \
                 [webhooks.endpoints.app]"
            )));
        }
        endpoints.push(endpoint(name, &Value { key: format!("{}.{name}", value.key), ..table })?);
    }
    endpoints.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(endpoints)
}

fn not_a_table(value: &Value) -> Problem {
    value.problem(format!("each endpoint is a table with a name; {HOW_TO_DECLARE}"))
}

pub(super) const HOW_TO_DECLARE: &str =
    "write [webhooks.endpoints.NAME] on a line of its own, with url and events below";

fn endpoint(name: &str, table: &Value) -> Result<Endpoint, Problem> {
    let (mut url, mut events, mut batch) = (None, BTreeSet::new(), DEFAULT_BATCH);
    let mut price_kinds = Endpoint::PRICE_KINDS[..3].to_vec();
    for (word, toml) in table.toml.get_ref().as_table().into_iter().flatten() {
        let word: &str = word.get_ref();
        let field = Value { key: format!("{}.{}", table.key, word.escape_debug()), toml, ..*table };
        let holds_a_secret = field.file.get(toml.span()).is_some_and(|text| text.contains("whsec_"));
        if !field.passes(!holds_a_secret && !word.to_lowercase().contains("secret")) {
            return Err(field.problem(format!(
                "{} seems to hold a secret, and a policy is not secret; remove it, and run \
                 `mannerly webhooks secret {name}`",
                field.key
            )));
        }
        match word {
            "url" => url = Some(address(&field)?),
            "events" => events = some_of(&field, &EventType::ALL, EventType::as_str)?.into_iter().collect(),
            "price_kinds" if field.is_word("all") => price_kinds = Endpoint::PRICE_KINDS.to_vec(),
            "price_kinds" => price_kinds = some_of(&field, Endpoint::PRICE_KINDS, |kind| kind)?,
            "batch" => batch = field.number(1..=MAX_BATCH)?,
            _ => {
                let remedy = match nearest(word, FIELDS, |field| field) {
                    Some(meant) => format!("did you mean {meant}?"),
                    None => format!("an endpoint's keys are {}", FIELDS.join(", ")),
                };
                return Err(field.problem(format!("unknown key {}; {remedy}", field.key)));
            }
        }
    }
    let lacks = |field: &str, example: &str| {
        table.problem(format!("{}.{field} is missing; add a line such as {field} = {example}", table.key))
    };
    let url = url.ok_or_else(|| lacks("url", "\"https://app.example.com/hooks\""))?;
    if events.is_empty() {
        return Err(lacks("events", "[\"warning.started\"]"));
    }
    Ok(Endpoint { name: name.to_owned(), url, events, price_kinds, batch })
}

fn address(field: &Value) -> Result<Url, Problem> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && (url.username(), url.password(), url.fragment()) == ("", None, None)
            && url.as_str().len() <= MAX_ADDRESS_CHARS
    };
    let text = field.as_str().filter(|text| !text.contains(char::is_whitespace));
    text.and_then(|text| Url::parse(text).ok()).filter(|url| field.passes(is_plain(url))).ok_or_else(|| {
        field.problem(format!(
            "{} must be an http or https address of up to {MAX_ADDRESS_CHARS} characters, with no user, password, \
             space or #, such as \"https://app.example.com/hooks\"",
            field.key
        ))
    })
}

/// The one or more of `choices` that a list names, in the order of `choices`.
fn some_of<T: Copy>(field: &Value, choices: &[T], word: fn(T) -> &'static str) -> Result<Vec<T>, Problem> {
    let words: Vec<&str> = choices.iter().copied().map(word).collect();
    let (items, wanted) = (field.items(words[0])?, format!("one or more of {}", words.join(", ")));
    if items.is_empty() {
        return Err(field.instead(wanted));
    }
    if let Some(unknown) = items.iter().find(|item| !words.iter().any(|word| item.is_word(word))) {
        let meant = nearest(unknown.as_str().unwrap_or_default(), words.iter().copied(), |word| word);
        return Err(unknown.instead(meant.map_or(wanted, |meant| format!("\"{meant}\", if that is meant"))));
    }
    Ok(choices
        .iter()
        .copied()
        .filter(|choice| items.iter().any(|item| item.is_word(word(*choice))))
        .collect())
}

/// An endpoint would wait in vain for an event of the other job.
pub(super) fn check_events(value: &Value, endpoints: &[Endpoint], preset: Preset) -> Vec<Problem> {
    let problem = |endpoint: &Endpoint| {
        let event = endpoint.events.iter().find(|event| !value.passes(event.occurs_in(preset)))?;
        let toml = value.toml.get_ref().get(endpoint.name.as_str())?.get_ref().get("events")?;
        let key = format!("{}.{}.events", value.key, endpoint.name);
        let message = format!("{key} has {event}, which does not apply to the {preset} preset; remove it");
        Some(Value { key, toml, ..*value }.problem(message))
    };
    endpoints.iter().filter_map(problem).collect()
}

pub(super) fn write(endpoints: &[Endpoint]) -> toml::Value {
    let table = |endpoint: &Endpoint| {
        let events: Vec<_> = endpoint.events.iter().map(|event| event.as_str()).collect();
        let mut table = toml::Table::new();
        table.insert("url".into(), endpoint.url.as_str().into());
        table.insert("events".into(), events.into());
        if endpoint.events.contains(&EventType::PricesChanged)
            || endpoint.price_kinds != Endpoint::PRICE_KINDS[..3]
        {
            table.insert("price_kinds".into(), endpoint.price_kinds.clone().into());
        }
        table.insert("batch".into(), i64::try_from(endpoint.batch).unwrap_or(i64::MAX).into());
        (endpoint.name.clone(), toml::Value::Table(table))
    };
    toml::Value::Table(endpoints.iter().map(table).collect())
}

pub(super) fn schema() -> serde_json::Value {
    let some_of = |words: &[&str]| json!({ "type": "array", "items": { "enum": words }, "minItems": 1 });
    let fields = json!({
        "url": { "type": "string" },
        "events": some_of(&EventType::ALL.map(EventType::as_str)),
        "price_kinds": { "anyOf": [some_of(Endpoint::PRICE_KINDS), { "const": "all" }] },
        "batch": { "type": "integer", "minimum": 1, "maximum": MAX_BATCH },
    });
    let endpoint = json!({
        "type": "object", "properties": fields, "required": ["url", "events"], "additionalProperties": false,
    });
    json!({ "type": "object", "additionalProperties": endpoint, "maxProperties": MAX_ENDPOINTS })
}
