//! A person's approval or edit, which stands in for the checker once they have seen what the checks found.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use mannerly_crawl::{Article, Draft, Review, ReviewStanding};
use mannerly_news::Effect;

use super::EditError;
use crate::check::check;
use crate::source::Source;

/// Older drafts go. The history keeps the words of any that was served.
const MAX_DRAFTS: usize = 4;

/// As for a model's draft, so that the review fits beside the text.
const MAX_BYTES: usize = 9_000;
const MAX_OBJECTIONS: usize = 12;
const MAX_OBJECTION_CHARS: usize = 300;
const QUOTED_CHARS: usize = 60;

/// What the checks found in words that a person may serve all the same.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Objections {
    /// What code is sure of, and what the checker found.
    pub faults: Vec<String>,
    /// What code is not sure of.
    pub doubts: Vec<String>,
    /// Accepts these objections to these words, and no others.
    pub code: String,
}

pub(super) struct Proposal<'a> {
    headline: Option<String>,
    summary: Option<String>,
    accept: Option<&'a str>,
}

impl<'a> Proposal<'a> {
    pub(super) fn new(
        headline: &Option<String>,
        summary: &Option<String>,
        accept: &'a Option<String>,
    ) -> Self {
        let one_line = |text: &String| {
            let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
            words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
        };
        let [headline, summary] = [headline, summary].map(|part| part.as_ref().map(one_line));
        Self { headline, summary, accept: accept.as_deref().map(str::trim) }
    }

    pub(super) fn repeats(&self, draft: &Draft) -> bool {
        self.headline.iter().all(|it| *it == draft.headline)
            && self.summary.iter().all(|it| *it == draft.summary)
    }

    pub(super) fn apply(
        &self,
        article: &Article,
        review: &mut Review,
        max_words: usize,
        editor: &str,
        now: Timestamp,
    ) -> Result<Effect, EditError> {
        let last = review.drafts.last();
        let summary = self.summary.as_ref().or(last.map(|it| &it.summary)).ok_or(EditError::NoDraft)?;
        let headline = self.headline.as_ref().or(last.map(|it| &it.headline)).or(article.title.as_ref());
        let headline = headline.cloned().unwrap_or_default();
        let same = last.filter(|last| self.repeats(last));
        if same.is_some() && review.standing == ReviewStanding::Story {
            review.reason = None;
            return Ok(if review.new_title.take().is_some() { Effect::Changed } else { Effect::Repeated });
        }
        if same.is_some() && review.standing == ReviewStanding::Hidden {
            return Ok(Effect::Repeated);
        }
        let is_new = same.is_none();
        let mut draft = same.cloned().unwrap_or_else(|| Draft::new(headline, summary.clone(), None, now));
        if let Some(last) = last.filter(|_| is_new) {
            draft.keeps_extract = last.is_extract() && last.summary == draft.summary;
            draft.faults = last.faults.iter().filter(|fault| still_stands(fault, &draft)).cloned().collect();
        }
        if let ReviewStanding::ReplacedBy(_) = review.standing {
            draft
                .faults
                .push("its publisher has replaced the article, and the app would get both".to_owned());
        }
        self.examine(&mut draft, article, max_words)?;
        draft.approved_by = Some(editor.to_owned());
        if is_new {
            draft.edited_by = Some(editor.to_owned());
        } else {
            review.drafts.pop();
        }
        review.drafts.push(draft);
        review.drafts.drain(..review.drafts.len().saturating_sub(MAX_DRAFTS));
        (review.reason, review.new_title) = (None, None);
        // A hidden story can be put right before it comes back.
        if review.standing != ReviewStanding::Hidden {
            review.standing = ReviewStanding::Story;
        }
        Ok(Effect::Changed)
    }

    /// Notes on the draft what the editor has accepted.
    fn examine(&self, draft: &mut Draft, article: &Article, max_words: usize) -> Result<(), EditError> {
        if draft.headline.len() + draft.summary.len() > MAX_BYTES {
            return Err(EditError::OverLimit(vec![format!(
                "the headline and the summary are over {MAX_BYTES} bytes"
            )]));
        }
        let found = check(Some(&draft.headline), &draft.summary, &Source::of(article), Some(max_words));
        let (limits, faults): (Vec<_>, Vec<_>) = found.faults.iter().partition(|fault| fault.is_limit());
        if !limits.is_empty() {
            return Err(EditError::OverLimit(limits.iter().map(ToString::to_string).collect()));
        }
        let faults = distinct(draft.faults.iter().cloned().chain(faults.iter().map(ToString::to_string)));
        let doubts = distinct(found.doubts.into_iter().map(|doubt| doubt.question));
        // The code is never stored, so the hash need not outlive a release.
        let mut hasher = DefaultHasher::new();
        (&draft.headline, &draft.summary, &faults, &doubts).hash(&mut hasher);
        let code = format!("{:06x}", hasher.finish() & 0xff_ffff);
        if (faults.is_empty() && doubts.is_empty()) || self.accept == Some(&code) {
            (draft.faults, draft.doubts) = (faults, doubts);
            return Ok(());
        }
        Err(EditError::Objected(Objections { faults, doubts, code }))
    }
}

/// Whether the draft has the words that an earlier draft's fault quotes. A long quotation is stored cut short.
fn still_stands(fault: &str, draft: &Draft) -> bool {
    let quoted: String = fault.split('"').nth(1).unwrap_or_default().chars().take(QUOTED_CHARS).collect();
    !quoted.is_empty() && [&draft.headline, &draft.summary].iter().any(|part| part.contains(&quoted))
}

fn distinct(all: impl Iterator<Item = String>) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for one in all.map(|one| one.chars().take(MAX_OBJECTION_CHARS).collect()) {
        if kept.len() < MAX_OBJECTIONS && !kept.contains(&one) {
            kept.push(one);
        }
    }
    kept
}
