//! Explains a name that is not a key of the policy.

use super::keys::{KEYS, leaf, sections};
use super::spelling::nearest;
use super::value::Value;
use super::webhooks::HOW_TO_DECLARE;

pub(super) fn explain(value: &Value) -> String {
    let typed = value.key.escape_debug().to_string().replace("\\\"", "\"");
    if sections().any(|section| section == typed) {
        return format!("{typed} is a section; write [{typed}] on a line of its own, with its keys below");
    }
    if value.toml.get_ref().is_table() && !typed.contains('.') {
        return match nearest(&typed, sections(), |section| section) {
            Some(meant) => format!("unknown section [{typed}]; did you mean [{meant}]?"),
            None => format!("unknown section [{typed}]; the sections are {}", joined(sections())),
        };
    }
    let section = typed.split_once('.').map_or("", |(section, _)| section);
    let siblings = || KEYS.iter().filter(|key| key.section() == section).map(|key| leaf(key.name));
    let word = leaf(typed.trim_matches('"'));
    let remedy = if let Some(meant) = nearest(word, siblings(), leaf) {
        format!("did you mean {meant}?")
    } else if section == "webhooks" {
        HOW_TO_DECLARE.to_owned()
    } else if let Some(meant) = nearest(word, KEYS.iter().map(|key| key.name), leaf) {
        match meant.split_once('.') {
            Some((section, key)) => format!("did you mean {key} under [{section}]?"),
            None => format!("did you mean {meant}, above the first section?"),
        }
    } else if siblings().next().is_none() || section.is_empty() {
        format!("every key but preset goes under a section: {}", joined(sections()))
    } else {
        format!("the keys of [{section}] are {}", joined(siblings()))
    };
    format!("unknown key {typed}; {remedy}")
}

fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.collect::<Vec<_>>().join(", ")
}
