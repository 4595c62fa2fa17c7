//! What an editor can do to an article's story. The command, the API and the console all come here.

mod error;
mod wording;

use std::time::Duration;

use mannerly_crawl::{ArticleId, ArticleRecord, Review, ReviewStanding, Store};
use mannerly_news::{Action, ArticleList, Articles, Editions, Effect, Events, Occasion, Stories, Unamended};
use mannerly_rules::Policy;

pub use self::error::EditError;
pub use self::wording::Objections;
use self::wording::Proposal;

const MAX_NAME_CHARS: usize = 100;

/// A large edition that takes longer to make again is left to the summarizer.
const EDITION_TIME: Duration = Duration::from_secs(10);

/// What an editor asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Serve the last draft as it is. For a story, confirm it in spite of its feed's new title.
    Approve {
        /// The [`Objections::code`] of the faults that the editor has seen.
        accept: Option<String>,
    },
    /// Serve these words. What is left out stays as in the last draft.
    Write {
        /// Without a draft, the article's own is the default.
        headline: Option<String>,
        /// Needed if there is no draft.
        summary: Option<String>,
        /// One of the policy's, in place of those that it has.
        topic: Option<String>,
        /// As for [`Self::Approve`].
        accept: Option<String>,
    },
    /// Have it summarized anew. A story leaves the app until then.
    Retry,
    /// Keep it from the app.
    Hide,
    /// Give it back the standing that it had.
    Unhide,
    /// Make one event of its own and this article's.
    Merge(ArticleId),
    /// Give it an event of its own.
    Split,
}

/// What came of an [`Edit`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Edited {
    /// As it is now.
    pub record: ArticleRecord,
    /// `false` if it was that way already.
    pub is_changed: bool,
}

/// What came of sending back a page of a list.
#[derive(Debug)]
#[non_exhaustive]
pub struct Retried {
    /// How many articles now wait for a summary again.
    pub count: usize,
    /// Where to go on from. `None` at the end of the list.
    pub next: Option<String>,
}

/// Acts in one editor's name, which each article's history keeps.
pub struct EditorsDesk<'a> {
    store: &'a Store,
    policy: &'a Policy,
    editor: &'a str,
    revision: Option<&'a str>,
}

impl<'a> EditorsDesk<'a> {
    /// How many articles [`Self::retry_page`] takes.
    const PAGE: usize = 100;

    /// Fails if `editor` is not a name.
    pub fn new(store: &'a Store, policy: &'a Policy, editor: &'a str) -> Result<Self, EditError> {
        let editor = editor.trim();
        let is_name =
            (1..=MAX_NAME_CHARS).contains(&editor.chars().count()) && !editor.contains(char::is_control);
        is_name.then_some(Self { store, policy, editor, revision: None }).ok_or(EditError::NoName)
    }

    /// Changes nothing in an article that is no longer at this [`Review::revision`].
    pub fn if_still_at(self, revision: Option<&'a str>) -> Self {
        Self { revision, ..self }
    }

    /// Safe to repeat.
    pub async fn apply(&self, id: &ArticleId, edit: &Edit) -> Result<Edited, EditError> {
        let before = self.record(id).await?;
        let record = match edit {
            Edit::Approve { .. } if before.standing() == Some(&ReviewStanding::Hidden) => {
                Err(EditError::Hidden)
            }
            Edit::Approve { accept } => {
                self.propose(&before, Proposal::new(&None, &None, accept), None).await
            }
            Edit::Write { headline, summary, topic, accept } => {
                self.propose(&before, Proposal::new(headline, summary, accept), self.topic(topic)?).await
            }
            Edit::Retry => self.amend(id, Action::Retried, |_, review| retry(review)).await,
            Edit::Hide => self.amend(id, Action::Hidden, |_, review| hide(review)).await,
            Edit::Unhide => self.amend(id, Action::Unhidden, |_, review| Ok(unhide(review))).await,
            Edit::Merge(other) => self.merge(&before, other).await,
            Edit::Split => self.split(&before).await,
        }?;
        let is_changed = record.review != before.review;
        if is_changed {
            self.revise_editions(&record, edit).await?;
        }
        Ok(Edited { record, is_changed })
    }

    /// Sends back up to 100 of the held or off-topic articles, newest first.
    pub async fn retry_page(&self, list: ArticleList, after: Option<String>) -> Result<Retried, EditError> {
        if !matches!(list, ArticleList::Held | ArticleList::OffTopic) {
            return Err(EditError::NotForAll);
        }
        let page = Stories::new(self.store).on_list(list, Self::PAGE, after, self.keep()).await?;
        let mut count = 0;
        for record in &page.records {
            let if_still_listed =
                |_: &ArticleRecord, review: &mut Review| match review.standing.name() == list.name() {
                    true => retry(review),
                    false => Err(EditError::Gone),
                };
            match self.amend(&record.id, Action::Retried, if_still_listed).await {
                Ok(_) => count += 1,
                Err(EditError::Gone | EditError::HistoryFull) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(Retried { count, next: page.next })
    }

    async fn propose(
        &self,
        record: &ArticleRecord,
        proposal: Proposal<'_>,
        topic: Option<Vec<String>>,
    ) -> Result<ArticleRecord, EditError> {
        let last = record.review.as_ref().and_then(|review| review.drafts.last());
        let is_refiled = |review: &Review| topic.as_ref().is_some_and(|topic| *topic != review.topics);
        let is_as_it_was = last.is_some_and(|last| proposal.repeats(last))
            && !record.review.as_ref().is_some_and(is_refiled);
        let action = if is_as_it_was { Action::Approved } else { Action::Edited };
        let (max_words, now) = (self.policy.summary.max_words, self.store.now());
        self.amend(&record.id, action, |record, review| {
            let effect = proposal.apply(&record.article, review, max_words, self.editor, now)?;
            let effect = if is_refiled(review) { Effect::Changed } else { effect };
            if let Some(topic) = &topic {
                review.topics.clone_from(topic);
            } else if let ([], [only]) = (&review.topics[..], &self.policy.summary.topic_names()[..])
                && effect == Effect::Changed
            {
                review.topics.push((*only).to_owned());
            }
            Ok(effect)
        })
        .await
    }

    /// As the policy spells it.
    fn topic(&self, typed: &Option<String>) -> Result<Option<Vec<String>>, EditError> {
        let Some(typed) = typed.as_deref().map(|it| it.trim().to_lowercase()) else { return Ok(None) };
        let names: Vec<String> = self.policy.summary.topic_names().into_iter().map(str::to_owned).collect();
        match names.iter().find(|name| name.to_lowercase() == typed) {
            Some(name) => Ok(Some(vec![name.clone()])),
            None => Err(EditError::NoSuchTopic(names)),
        }
    }

    async fn merge(&self, record: &ArticleRecord, other: &ArticleId) -> Result<ArticleRecord, EditError> {
        let other = match self.record(other).await {
            Err(EditError::Gone) => return Err(EditError::OtherGone),
            found => found?,
        };
        if record.id == other.id || (record.event().is_some() && record.event() == other.event()) {
            return Ok(record.clone());
        }
        Events::new(self.store).merge(&record.id, &other.id).await?.ok_or(EditError::Gone)?;
        self.amend(&other.id, Action::Merged, |_, _| Ok(Effect::Changed)).await?;
        self.amend(&record.id, Action::Merged, |_, _| Ok(Effect::Changed)).await
    }

    async fn split(&self, record: &ArticleRecord) -> Result<ArticleRecord, EditError> {
        let event = Events::new(self.store).split(&record.id).await?.ok_or(EditError::Gone)?;
        let is_moved = record.event() != Some(&event);
        self.amend(&record.id, Action::Split, |_, _| {
            Ok(if is_moved { Effect::Changed } else { Effect::Repeated })
        })
        .await
    }

    async fn amend(
        &self,
        id: &ArticleId,
        action: Action,
        change: impl Fn(&ArticleRecord, &mut Review) -> Result<Effect, EditError>,
    ) -> Result<ArticleRecord, EditError> {
        let change = |record: &ArticleRecord, review: &mut Review| {
            let is_outdated = self.revision.is_some_and(|seen| seen != review.revision());
            match change(record, review) {
                Ok(Effect::Changed) | Err(_) if is_outdated => Err(EditError::Outdated),
                effect => effect,
            }
        };
        let amended =
            Articles::new(self.store).amend(id, self.keep(), (action, Some(self.editor)), change).await?;
        amended.map_err(|why| match why {
            Unamended::Gone => EditError::Gone,
            Unamended::HistoryFull => EditError::HistoryFull,
            Unamended::Refused(error) => error,
        })
    }

    async fn record(&self, id: &ArticleId) -> Result<ArticleRecord, EditError> {
        let record = Articles::new(self.store).record(id, self.keep()).await?;
        record.filter(|record| record.review.is_some()).ok_or(EditError::Gone)
    }

    /// An older edition learns of all else as it is read.
    async fn revise_editions(&self, record: &ArticleRecord, edit: &Edit) -> Result<(), EditError> {
        let (editions, keep) = (Editions::new(self.store), self.policy.keep.unshown);
        let revising = Box::pin(async {
            editions.update(Occasion::Edit, keep).await?;
            match edit {
                Edit::Merge(_) | Edit::Split => editions.revise_that_of(record, keep).await,
                _ => Ok(()),
            }
        });
        Ok(tokio::time::timeout(EDITION_TIME, revising).await.unwrap_or(Ok(()))?)
    }

    fn keep(&self) -> Option<Duration> {
        Some(self.policy.keep.unshown)
    }
}

fn retry(review: &mut Review) -> Result<Effect, EditError> {
    match review.standing {
        ReviewStanding::Hidden => return Err(EditError::Hidden),
        ReviewStanding::ReplacedBy(_) => return Err(EditError::Replaced),
        ReviewStanding::Waiting if review.drafts.is_empty() && review.reason.is_none() => {
            return Ok(Effect::Repeated);
        }
        _ => review.restart(),
    }
    review.new_title = None;
    Ok(Effect::Changed)
}

fn hide(review: &mut Review) -> Result<Effect, EditError> {
    match review.standing {
        ReviewStanding::Hidden => return Ok(Effect::Repeated),
        ReviewStanding::ReplacedBy(_) => return Err(EditError::Replaced),
        _ => (review.standing, review.new_title) = (ReviewStanding::Hidden, None),
    }
    Ok(Effect::Changed)
}

fn unhide(review: &mut Review) -> Effect {
    if review.standing != ReviewStanding::Hidden {
        return Effect::Repeated;
    }
    let hiding = review.history.iter().rfind(|past| past.action == Action::Hidden);
    review.standing = match (review.drafts.last(), hiding.map(|hiding| hiding.was.clone())) {
        (Some(draft), _) if draft.approved_by.is_some() => ReviewStanding::Story,
        // Its drafts go if its text is corrected meanwhile.
        (None, Some(ReviewStanding::Story)) | (_, None) => ReviewStanding::Waiting,
        (_, Some(was)) => was,
    };
    review.reason.take_if(|_| matches!(review.standing, ReviewStanding::Story | ReviewStanding::Waiting));
    Effect::Changed
}
