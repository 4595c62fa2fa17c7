//! A reader's place in a numbered list. A number alone will not do: a store that was restored, or put back from
//! a copy, gives out numbers that readers have already passed.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::database::Result;
use crate::fingerprint::Fingerprint;

/// The last entry that a reader has had.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
#[doc(hidden)]
pub struct Cursor {
    pub number: u64,
    /// Of the entry. `None` if that is not kept, and in the cursors of formats 1 to 3.
    fingerprint: Option<u32>,
}

impl Cursor {
    /// `entry` tells the entry from any other that could be given its number.
    pub fn on(number: u64, entry: &str) -> Self {
        Self { number, fingerprint: Some(Fingerprint::of(entry).first_half() as u32) }
    }

    fn bare(number: u64) -> Self {
        Self { number, fingerprint: None }
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.number)?;
        self.fingerprint.iter().try_for_each(|fingerprint| write!(f, ".{fingerprint:x}"))
    }
}

impl FromStr for Cursor {
    type Err = ParseIntError;

    fn from_str(text: &str) -> std::result::Result<Self, ParseIntError> {
        let Some((number, digits)) = text.split_once('.') else { return text.parse().map(Self::bare) };
        Ok(Self { number: number.parse()?, fingerprint: Some(u32::from_str_radix(digits, 16)?) })
    }
}

impl From<Cursor> for String {
    fn from(cursor: Cursor) -> Self {
        cursor.to_string()
    }
}

impl TryFrom<String> for Cursor {
    type Error = ParseIntError;

    fn try_from(text: String) -> std::result::Result<Self, ParseIntError> {
        text.parse()
    }
}

/// A list whose entries are numbered from 1 without gaps, and of which the oldest may have gone.
#[async_trait]
#[doc(hidden)]
pub trait NumberedList: Sync {
    /// The number of the latest entry, or 0. It may lag behind the entries, and is never ahead of them.
    async fn last_number(&self) -> Result<u64>;

    /// A cursor on each of the first `limit` entries that are kept after the number `after`.
    async fn cursors_after(&self, after: u64, limit: usize) -> Result<Vec<Cursor>>;

    /// Before the oldest entry that is kept.
    async fn start(&self) -> Result<Cursor> {
        let last = self.last_number().await?;
        Ok(Cursor::bare(self.cursors_after(0, 1).await?.first().map_or(last, |first| first.number - 1)))
    }

    /// After all that there are.
    async fn end(&self) -> Result<Cursor> {
        self.cursor_at(self.last_number().await?).await
    }

    async fn cursor_at(&self, number: u64) -> Result<Cursor> {
        let found = self.cursors_after(number.saturating_sub(1), 1).await?.pop();
        Ok(found.filter(|found| found.number == number).unwrap_or(Cursor::bare(number)))
    }

    /// Whether reading on from `cursor` gives all that came after it.
    async fn continues(&self, cursor: &Cursor) -> Result<bool> {
        // First, so that every entry up to it is stored when the entries are read.
        let last = self.last_number().await?;
        Ok(match self.cursors_after(cursor.number.saturating_sub(1), 1).await?.pop() {
            Some(own) if own.number == cursor.number => cursor.fingerprint.is_none() || own == *cursor,
            Some(next) => next.number - 1 == cursor.number,
            None => last == cursor.number,
        })
    }
}
