//! The file in which an origin reserves the right of text and data mining (W3C TDMRep).

use std::fmt;

use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use url::Url;

use crate::pattern::{Pattern, Target, path_of_address};
use crate::{Robots, text};

/// The rules of one `/.well-known/tdmrep.json`. The default reserves nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TdmFile(Vec<TdmRule>);

/// It displays as `location /news/ has tdm-reservation 1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TdmRule {
    location: Pattern,
    reserved: bool,
}

impl TdmFile {
    /// Where an origin keeps the file.
    pub const PATH: &str = "/.well-known/tdmrep.json";

    /// No more than this is read.
    pub const MAX_BYTES: usize = Robots::MAX_BYTES;

    /// Keeps every whole rule before the first fault in the JSON. What is not JSON has no rules.
    pub fn parse(bytes: &[u8]) -> Self {
        let bytes = &bytes[..bytes.len().min(Self::MAX_BYTES)];
        let text = text::decode(bytes, || encoding_rs::UTF_8);
        let text = text.trim_start_matches('\u{FEFF}').trim_start();
        // The brackets are mandatory, and easy to forget around a single rule.
        let list = if text.starts_with('{') { format!("[{text}]") } else { text.to_owned() };
        let mut rules = Vec::new();
        // The first match decides, so the rules before a fault mean what they would in the whole file.
        let _ = serde_json::Deserializer::from_str(&list).deserialize_seq(Collect(&mut rules));
        Self(rules)
    }

    /// The rule that reserves this address, if one does. The first rule that matches decides.
    pub fn reservation(&self, url: &Url) -> Option<&TdmRule> {
        let target = Target::of(url);
        self.0.iter().find(|rule| rule.location.matches(&target)).filter(|rule| rule.reserved)
    }

    /// Whether it has no rule.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl TdmRule {
    fn read(rule: &Value) -> Option<Self> {
        let reserved = match rule.get("tdm-reservation")?.to_string().trim_matches(['"', ' ']) {
            "1" | "1.0" | "true" => true,
            "0" | "0.0" | "false" => false,
            _ => return None,
        };
        let written = rule.get("location")?.as_str()?.trim();
        let location = match written {
            _ if written.starts_with(['/', '*']) => written.to_owned(),
            // As with Disallow, a guess at what was meant may cost a page but never lifts a reservation.
            _ if reserved => path_of_address(written).unwrap_or_else(|| format!("/{written}")),
            _ => return None,
        };
        Some(Self { location: location.into(), reserved })
    }
}

impl fmt::Display for TdmRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let location = self.location.as_written().replace(char::is_control, " ");
        write!(f, "location {location} has tdm-reservation {}", u8::from(self.reserved))
    }
}

/// Adds each rule as it is read, so that an error does not lose those before it.
struct Collect<'a>(&'a mut Vec<TdmRule>);

impl<'de> Visitor<'de> for Collect<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of rules")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(rule) = list.next_element()? {
            self.0.extend(TdmRule::read(&rule));
        }
        Ok(())
    }
}
