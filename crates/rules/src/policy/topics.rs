//! The topics by which articles are chosen, and by which an app filters its stories.

use super::error::Problem;
use super::keys::{KEYS, leaf};
use super::value::Value;
use super::{Summary, names};

/// Every name is sent to the model with every article, so these bound what an article off the topic costs.
const MAX_TOPICS: usize = 16;
const MAX_NAME_BYTES_IN_ALL: usize = 240;

const EXAMPLES: &str =
    r#"a list, such as ["transport", "housing"], or a table, such as { transport = ["bus", "ferry"] }"#;

/// One of `summary.topics`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Topic {
    /// What a model is told, and what an app filters by.
    pub name: String,
    /// What marks an article as being about it, when there is no model.
    pub keywords: Vec<String>,
}

impl Summary {
    /// The names of `topics`, or else `topic`. There is at least one.
    pub fn topic_names(&self) -> Vec<&str> {
        match self.topics.as_slice() {
            [] => vec![&self.topic],
            topics => topics.iter().map(|topic| topic.name.as_str()).collect(),
        }
    }

    /// The words that choose articles when there is no model. If there are none, every article is chosen.
    pub fn all_keywords(&self) -> Vec<&str> {
        if self.keywords.is_empty() && self.topics.iter().all(|topic| topic.keywords.is_empty()) {
            return Vec::new();
        }
        self.topics.iter().flat_map(Topic::signs).chain(&self.keywords).map(String::as_str).collect()
    }
}

impl Topic {
    /// Its keywords, or its name if it has none.
    pub fn signs(&self) -> &[String] {
        if self.keywords.is_empty() { std::slice::from_ref(&self.name) } else { &self.keywords }
    }
}

/// In the order of their names, since a TOML table has none of its own.
pub(super) fn read(value: &Value) -> Result<Vec<Topic>, Problem> {
    let mut topics = Vec::new();
    if let Some(table) = value.toml.get_ref().as_table() {
        for (name, toml) in table {
            let name: &str = name.get_ref();
            let entry = Value { key: format!("{}.{name:?}", value.key), toml, ..*value };
            add(&mut topics, name.trim(), keywords(name, &entry)?, &entry)?;
        }
    } else {
        for item in value.items("").map_err(|_| value.instead(EXAMPLES))? {
            add(&mut topics, item.as_str().ok_or_else(|| item.instead(EXAMPLES))?, Vec::new(), &item)?;
        }
    }
    let (key, count) = (&value.key, topics.len());
    let bytes: usize = topics.iter().map(|topic| topic.name.len()).sum();
    if !value.passes(count <= MAX_TOPICS) {
        return Err(value.problem(format!("{key} has {count} topics; give at most {MAX_TOPICS}")));
    } else if !value.passes(bytes <= MAX_NAME_BYTES_IN_ALL) {
        return Err(value.problem(format!(
            "the names in {key} take {bytes} bytes together; shorten them to {MAX_NAME_BYTES_IN_ALL}"
        )));
    }
    topics.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(topics)
}

fn keywords(name: &str, entry: &Value) -> Result<Vec<String>, Problem> {
    let toml = entry.toml.get_ref();
    // Whatever follows [summary.topics] is in it. "style" with a list of words is a fair topic, though.
    let is_misplaced = KEYS.iter().any(|key| key.section() == "summary" && leaf(key.name) == name)
        && (name == "keywords" || !toml.is_array());
    if !entry.passes(!is_misplaced) {
        Err(entry.problem(format!("{name} is a key of [summary]; move it above [summary.topics]")))
    } else if toml.is_array() {
        names::keywords(entry)
    } else {
        Err(entry.instead(r#"the topic's keywords, such as ["bus", "ferry"], or [] for none"#))
    }
}

fn add(topics: &mut Vec<Topic>, name: &str, keywords: Vec<String>, at: &Value) -> Result<(), Problem> {
    if !at.passes(!name.is_empty() && !name.contains(char::is_control)) {
        return Err(at.problem("each of summary.topics needs a name, on one line".to_owned()));
    }
    // An app's filter ignores case.
    if !at.passes(topics.iter().all(|topic| topic.name.to_lowercase() != name.to_lowercase())) {
        return Err(at.problem(format!("summary.topics has {name:?} twice; remove one")));
    }
    topics.push(Topic { name: name.to_owned(), keywords });
    Ok(())
}

pub(super) fn write(topics: &[Topic]) -> toml::Value {
    if topics.iter().all(|topic| topic.keywords.is_empty()) {
        return topics.iter().map(|topic| topic.name.as_str()).collect::<Vec<_>>().into();
    }
    let entries = topics.iter().map(|topic| (topic.name.clone(), topic.keywords.clone().into()));
    toml::Value::Table(entries.collect())
}

pub(super) fn schema() -> serde_json::Value {
    let words = serde_json::json!({ "type": "array", "items": { "type": "string" } });
    serde_json::json!({ "oneOf": [words, { "type": "object", "additionalProperties": words }] })
}
