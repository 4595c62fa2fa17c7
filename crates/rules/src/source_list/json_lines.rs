//! JSON Lines, as `export sources` writes them.

use serde_json::{Map, Value};

use super::field::{join_patterns, name_column, setting};
use super::{LineFault, Listed};

pub(super) fn read(text: &str) -> Vec<Listed> {
    let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
    lines.map(|(line, text)| entry(line, text)).collect()
}

fn entry(line: usize, text: &str) -> Listed {
    let Ok(object) = serde_json::from_str::<Map<String, Value>>(text) else {
        return Listed::faulty(line, text, LineFault::NotJson);
    };
    let Some(url) = object.get("url").and_then(Value::as_str) else {
        return Listed::faulty(line, text, LineFault::NoAddress);
    };
    let fields = object.iter().filter_map(|(name, value)| setting(name, &written(value))).collect();
    let keys: Vec<String> = object.keys().cloned().collect();
    let name = name_column(&keys).map(|key| written(&object[&keys[key]])).filter(|it| !it.is_empty());
    Listed { fields, name, ..Listed::new(line, url) }
}

fn written(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(patterns) => join_patterns(&patterns.iter().map(written).collect::<Vec<_>>()),
        other => other.to_string(),
    }
}
