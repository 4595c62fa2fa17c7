//! All that is remembered of an article for finding its copies and its event: about 200 bytes, and no word.

use jiff::Timestamp;
use mannerly_rules::Site;
use mannerly_store::Fingerprint;

use super::terms::{Term, terms};
use super::{CopyMarks, EventId};
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;

/// Stands for a mark that an article lacks.
const NO_MARK: u32 = 0;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Signature {
    pub(super) article: PackedId,
    pub(super) site: u32,
    /// The article's time, from the start of 1970.
    pub(super) minute: u32,
    /// The second in which it was fetched, which is part of its key.
    pub(super) fetched: u32,
    /// The title's, and then those of phrases.
    marks: [u32; 5],
    pub(super) terms: Box<[Term]>,
}

/// An [`ArticleId`] in a quarter of the memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PackedId([u8; 16]);

impl PackedId {
    pub(super) fn of(id: &ArticleId) -> Self {
        Self(u128::from_str_radix(&id.to_string(), 16).unwrap_or_default().to_be_bytes())
    }

    pub(super) fn unpack(self) -> ArticleId {
        format!("{:032x}", u128::from_be_bytes(self.0)).parse().expect("any 32 digits are an id")
    }
}

impl Signature {
    pub(super) fn of(record: &ArticleRecord, copy_marks: &CopyMarks) -> Self {
        let hash = |text: &str| Fingerprint::of(text).first_half() as u32;
        let mut marks = [NO_MARK; 5];
        if !copy_marks.title.is_empty() {
            marks[0] = hash(&copy_marks.title);
        }
        for (mark, phrase) in marks[1..].iter_mut().zip(&copy_marks.phrases) {
            *mark = hash(&phrase.to_string());
        }
        Self {
            article: PackedId::of(&record.id),
            site: hash(&Site::of(&record.article.url).to_string()),
            minute: seconds(record.article.time()) / 60,
            fetched: seconds(record.article.fetched_at),
            marks,
            terms: terms(&record.article),
        }
    }

    pub(super) fn marks(&self) -> impl Iterator<Item = u32> + use<> {
        self.marks.into_iter().filter(|mark| *mark != NO_MARK)
    }

    pub(super) fn has_title_of(&self, other: &Self) -> bool {
        self.marks[0] == other.marks[0]
    }

    pub(super) fn hours_from(&self, other: &Self) -> f32 {
        self.minute.abs_diff(other.minute) as f32 / 60.0
    }

    /// The layout is stored, so another needs another partition.
    pub(super) fn to_bytes(&self, event: &EventId) -> Vec<u8> {
        let mut bytes = self.article.0.to_vec();
        bytes.extend(event.0.to_be_bytes());
        bytes.push(self.terms.len() as u8);
        let numbers = [self.site, self.minute, self.fetched].into_iter().chain(self.marks);
        bytes.extend(numbers.chain(self.terms.iter().map(|term| term.0)).flat_map(u32::to_be_bytes));
        bytes
    }

    /// `None` if it is cut short.
    pub(super) fn from_bytes(mut bytes: &[u8]) -> Option<(Self, EventId)> {
        let bytes = &mut bytes;
        let (article, event) = (PackedId(take(bytes)?), EventId(u64::from_be_bytes(take(bytes)?)));
        let [count] = take(bytes)?;
        let mut number = || take(bytes).map(u32::from_be_bytes);
        let (site, minute, fetched) = (number()?, number()?, number()?);
        let marks = [number()?, number()?, number()?, number()?, number()?];
        let terms = (0..count).map(|_| number().map(Term)).collect::<Option<_>>()?;
        Some((Self { article, site, minute, fetched, marks, terms }, event))
    }
}

pub(super) fn seconds(time: Timestamp) -> u32 {
    time.as_second().clamp(0, u32::MAX.into()) as u32
}

fn take<const COUNT: usize>(bytes: &mut &[u8]) -> Option<[u8; COUNT]> {
    let (first, rest) = bytes.split_first_chunk()?;
    *bytes = rest;
    Some(*first)
}
