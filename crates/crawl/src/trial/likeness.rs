//! What a page looks like when it is not what the job wanted.

use async_trait::async_trait;
use mannerly_engine::{ExtractFailure, Extractor, ExtractorError, Finding, Outcome, Page, PageParser};
use mannerly_extract::{Document, ListingKind, Refusal};
use serde::Serialize;

use super::notes::SharedNotes;
use crate::LocalExtractor;

/// A product's description or a page of terms is seldom this long and also has a date of publication.
const ARTICLE_BYTES: usize = 400;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    Product,
    Article,
    Feed,
    /// It has scripts, and no text without them.
    Shell,
}

impl Likeness {
    fn of(document: &Document) -> Option<Self> {
        if mannerly_extract::product(document, None).offers.iter().any(|offer| offer.price.is_some()) {
            return Some(Self::Product);
        }
        if mannerly_extract::listing(document).kind == ListingKind::Feed {
            return Some(Self::Feed);
        }
        let article = mannerly_extract::article(document, None);
        if article.refused == Some(Refusal::NoText) {
            let has_script = document.body.windows(7).any(|bytes| bytes.eq_ignore_ascii_case(b"<script"));
            return has_script.then_some(Self::Shell);
        }
        (article.is_surely_dated && article.text.len() >= ARTICLE_BYTES).then_some(Self::Article)
    }
}

/// Records pages as a crawl does, and notes what each looks like while it is still in memory.
pub(super) struct Inspecting {
    recorder: LocalExtractor,
    parser: PageParser,
    notes: SharedNotes,
}

impl Inspecting {
    pub(super) fn new(recorder: LocalExtractor, notes: SharedNotes) -> Self {
        Self { recorder, parser: PageParser::default(), notes }
    }
}

#[async_trait]
impl Extractor for Inspecting {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        self.try_record(page).await.or_else(ExtractFailure::into_untyped)
    }

    async fn try_record(&self, page: &Page) -> Result<Finding, ExtractFailure> {
        let finding = self.recorder.try_record(page).await?;
        // A page that its publisher refuses us is not looked into.
        let likeness = match finding.outcome {
            Outcome::Kept | Outcome::NoText | Outcome::NoProductData => {
                self.parser.parse(page, |_, document| Ok(Likeness::of(document))).await.ok().flatten()
            }
            _ => None,
        };
        self.notes.lock().likenesses.insert(page.url().clone(), likeness);
        Ok(finding)
    }
}
