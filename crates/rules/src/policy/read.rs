//! From the bytes of a file to a policy, or to everything that is wrong with it.

use encoding_rs::WINDOWS_1252;
use toml::de::DeTable;

use super::bot::{EXAMPLE_CONTACT, EXAMPLE_NAME, EXAMPLE_URL, EXAMPLE_VERSION};
use super::error::Problem;
use super::keys::{KEYS, PRESETS, leaf, sections};
use super::value::Value;
use super::{Policy, PolicyError, Preset, unknown, webhooks};
use crate::text;

const BOT_KEYS: [(&str, &str); 4] = [
    ("bot.name", EXAMPLE_NAME),
    ("bot.version", EXAMPLE_VERSION),
    ("bot.url", EXAMPLE_URL),
    ("bot.contact", EXAMPLE_CONTACT),
];

impl Policy {
    /// Reads TOML in UTF-8, UTF-16 or Windows-1252, with any line endings.
    pub fn parse(bytes: &[u8]) -> Result<Self, PolicyError> {
        Self::read(bytes, false)
    }

    /// Reads a policy that this or an earlier version accepted and stored. Keys and types are checked, but
    /// not bounds or anything else that a later version may tighten. New input goes to [`Policy::parse`].
    #[doc(hidden)]
    pub fn parse_stored(bytes: &[u8]) -> Result<Self, PolicyError> {
        Self::read(bytes, true)
    }

    fn read(bytes: &[u8], is_stored: bool) -> Result<Self, PolicyError> {
        // An editor may keep the mark of UTF-8 and still save as Windows-1252.
        let file = text::decode_file(bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes), || WINDOWS_1252);
        let document =
            DeTable::parse(&file).map_err(|error| PolicyError::new(vec![not_toml(&file, &error)]))?;
        let values = values(&file, document.get_ref(), is_stored);
        let find = |key: &str| values.iter().find(|value| value.key == key);

        let preset = find("preset").and_then(|value| value.choice(PRESETS).ok());
        // With no preset the file is refused anyway, but its other mistakes are still worth reporting.
        let mut policy = preset.unwrap_or(Preset::News).defaults();
        let mut problems: Vec<_> =
            values.iter().filter_map(|value| apply(&mut policy, preset, value).err()).collect();

        if find("preset").is_none() {
            let remedy = r#"start the file with preset = "news" or preset = "prices""#;
            problems.push(Problem::missing(format!("preset is missing; {remedy}")));
        }
        for (key, example) in BOT_KEYS.into_iter().filter(|(key, _)| find(key).is_none()) {
            let remedy = format!("under [bot], add a line such as {} = \"{example}\"", leaf(key));
            problems.push(Problem::missing(format!("{key} is missing; {remedy}")));
        }
        let model = |key| find(key).filter(|value| !value.is_word("none") && preset != Some(Preset::Prices));
        for (given, lacking) in [("summary.writer", "summary.checker"), ("summary.checker", "summary.writer")]
        {
            if let (Some(value), None) = (model(given), model(lacking)) {
                let why = "one model writes a summary and another checks it";
                problems.push(
                    value.problem(format!("[{given}] needs [{lacking}], as {why}; give both or neither")),
                );
            }
        }
        if let Some(topic) = find("summary.topic").filter(|it| !it.passes(policy.summary.topics.is_empty())) {
            let remedy = "remove it, or make it one of them";
            problems
                .push(topic.problem(format!("summary.topics takes the place of summary.topic; {remedy}")));
        }
        if let Some((value, preset)) = find("webhooks.endpoints").zip(preset) {
            problems.extend(webhooks::check_events(value, &policy.webhooks.endpoints, preset));
        }
        if problems.is_empty() { Ok(policy) } else { Err(PolicyError::new(problems)) }
    }
}

fn not_toml(file: &str, error: &toml::de::Error) -> Problem {
    let offset = file.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let start = file[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    let line = file[start..].lines().next().unwrap_or_default();
    let remedy = if line.contains(['“', '”', '‘', '’']) {
        "replace the curly quotes with straight ones"
    } else if line.contains('\u{A0}') {
        "replace the no-break spaces with ordinary ones"
    } else if error.message().contains("duplicate") {
        "give each key and each [section] only once"
    } else {
        "write key = value, with text and durations in quotes, as in delay = \"2s\""
    };
    Problem::at(file, offset, format!("not valid TOML ({}); {remedy}", error.message().trim()))
}

/// The file's values under their dotted names. An unknown section stays whole, to be reported once.
fn values<'a>(file: &'a str, document: &'a DeTable<'a>, is_stored: bool) -> Vec<Value<'a>> {
    let mut values = Vec::new();
    for (name, toml) in document {
        let name: &str = name.get_ref();
        match toml.get_ref().as_table().filter(|_| sections().any(|section| section == name)) {
            Some(section) => values.extend(section.iter().map(|(key, toml)| Value {
                key: format!("{name}.{}", key.get_ref()),
                toml,
                file,
                is_stored,
            })),
            // Kept in its quotes, `"pace.delay"` cannot pass for the key of that name and override it.
            None if name.contains('.') => {
                values.push(Value { key: format!("{name:?}"), toml, file, is_stored })
            }
            None => values.push(Value { key: name.to_owned(), toml, file, is_stored }),
        }
    }
    values
}

fn apply(policy: &mut Policy, preset: Option<Preset>, value: &Value) -> Result<(), Problem> {
    let Some(key) = KEYS.iter().find(|key| key.name == value.key) else {
        return Err(value.problem(unknown::explain(value)));
    };
    match preset {
        Some(preset) if !key.applies_to(preset) && value.is_stored => Ok(()),
        Some(preset) if !key.applies_to(preset) => {
            let verb = if preset == Preset::News { "is not allowed in" } else { "does not apply to" };
            Err(value.problem(format!("{} {verb} the {preset} preset; remove it", key.name)))
        }
        _ => (key.read)(policy, value),
    }
}
