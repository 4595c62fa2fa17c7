//! The summarizer's way to give articles their events, and to find what they are copies of.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mannerly_store::Result;

use super::Events;
use super::batch::Batch;
use super::window::Window;
use crate::articles::Article;
use crate::articles::id::ArticleId;
use crate::articles::record::ArticleRecord;
use crate::stories::review::ReviewStanding;

/// What a summarizer has read of one store's recent articles. Clones share it.
/// Kept from one pass to the next, it saves reading it all again.
#[derive(Clone, Default)]
pub struct RecentArticles(Arc<Mutex<Window>>);

impl RecentArticles {
    fn swap(&self, window: Window) -> Window {
        std::mem::replace(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner), window)
    }
}

/// What copies of a text nearly always share one of.
#[doc(hidden)]
pub struct CopyMarks {
    pub title: String,
    /// The hashes of up to four phrases.
    pub phrases: Vec<u64>,
}

/// How copies are told. On one site, only articles with the same title are put to it.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct CopyTest {
    pub marks: fn(&Article) -> CopyMarks,
    pub are_copies: fn(&Article, &Article) -> bool,
    pub most_apart: Duration,
}

/// An article whose review has its event, though not yet in the store.
#[doc(hidden)]
pub struct Grouped {
    pub record: ArticleRecord,
    /// Earlier articles with the same text. They may not have had their verdicts yet.
    pub originals: Vec<ArticleId>,
}

/// Only for the holder of the summarizer's lease, and for one batch at a time.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub struct Grouper<'a> {
    pub events: Events<'a>,
    pub recent: &'a RecentArticles,
    pub copies: CopyTest,
    /// The policy's `keep.unshown`.
    pub keep: Duration,
}

impl Grouper<'_> {
    /// Safe to repeat. An article that has an event keeps it.
    pub async fn group(self, records: Vec<ArticleRecord>) -> Result<Vec<Grouped>> {
        // If this fails or is dropped, the window goes with it, since it may be ahead of the store.
        let mut window = self.recent.swap(Window::default());
        self.events.recall(&mut window).await?;
        let grouped = Batch::new(self, &mut window).group(records).await?;
        self.recent.swap(window);
        Ok(grouped)
    }

    /// The article that this one is to be hidden behind, as things stand now.
    pub async fn original_of(self, grouped: &Grouped) -> Result<Option<ArticleRecord>> {
        for id in &grouped.originals {
            if let Some(original) = self.events.with_text(id, Some(self.keep)).await?
                && can_stand_for(&original, &grouped.record)
            {
                return Ok(Some(original));
            }
        }
        Ok(None)
    }
}

/// A stub that gave no story says nothing of the full report that it grew into.
pub(super) fn can_stand_for(earlier: &ArticleRecord, later: &ArticleRecord) -> bool {
    // Other outlets may still carry the text that it corrects.
    let is_correction = later.review.as_ref().is_some_and(|review| review.replaces.is_some());
    match earlier.standing() {
        _ if is_correction && earlier.article.text != later.article.text => false,
        Some(ReviewStanding::DuplicateOf(_) | ReviewStanding::ReplacedBy(_)) => false,
        Some(ReviewStanding::Held | ReviewStanding::OffTopic) => !has_grown(earlier, later),
        _ => true,
    }
}

pub(super) fn has_grown(earlier: &ArticleRecord, later: &ArticleRecord) -> bool {
    let length = |record: &ArticleRecord| record.article.text.as_ref().map_or(0, String::len);
    4 * length(later) > 5 * length(earlier)
}
