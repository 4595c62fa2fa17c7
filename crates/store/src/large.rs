//! Cached text that may not fit one item, such as a sitemap's addresses.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::database::{Database, Record, Result};
use crate::fingerprint::Fingerprint;
use crate::items::Key;

/// JSON may double a part's length, and it must still fit an item.
const PART_BYTES: usize = 150_000;

/// Text this short is kept in the record that refers to it.
const INLINE_BYTES: usize = 30_000;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum Large {
    Inline(String),
    Parts { count: usize, fingerprint: String },
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Part {
    text: String,
    expires: Timestamp,
}

impl Record for Part {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

fn part_key(owner: &Key, number: usize) -> Key {
    Key::new(owner.table, format!("parts#{}#{}", owner.partition, owner.sort), number.to_string())
}

impl Database {
    /// Stores `text` over the parts that the record at `owner` had before.
    pub async fn put_large(&self, owner: &Key, text: &str, expires: Timestamp) -> Result<Large> {
        if text.len() <= INLINE_BYTES {
            return Ok(Large::Inline(text.to_owned()));
        }
        let (mut rest, mut count) = (text, 0);
        while !rest.is_empty() {
            let (part, tail) = rest.split_at(rest.floor_char_boundary(PART_BYTES));
            self.put(part_key(owner, count), &Part { text: part.to_owned(), expires }).await?;
            (rest, count) = (tail, count + 1);
        }
        Ok(Large::Parts { count, fingerprint: Fingerprint::of(text).to_string() })
    }

    /// `None` if the parts have expired, or a later write has replaced some of them.
    pub async fn get_large(&self, owner: &Key, large: &Large) -> Result<Option<String>> {
        let (count, fingerprint) = match large {
            Large::Inline(text) => return Ok(Some(text.clone())),
            Large::Parts { count, fingerprint } => (*count, fingerprint),
        };
        let mut text = String::new();
        for number in 0..count {
            let Some(part) = self.get::<Part>(&part_key(owner, number)).await? else { return Ok(None) };
            text.push_str(&part.text);
        }
        Ok((Fingerprint::of(&text).to_string() == *fingerprint).then_some(text))
    }
}
