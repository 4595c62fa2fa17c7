//! What becomes of a story when its feed's entry gets a new address. Each step is safe to repeat.

use mannerly_engine::{Finding, Outcome, SourceId, is_another_spelling};
use mannerly_rules::Site;
use mannerly_store::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use super::amending::Effect;
use super::id::ArticleId;
use super::kinship::{are_kin, say_the_same};
use super::record::{ArticleRecord, Fate};
use super::{Articles, MAX_ALIASES};
use crate::stories::amendment::Action;
use crate::stories::review::{Review, ReviewStanding};

/// A guid that has a new address.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Move {
    /// Its earlier addresses, as they were listed.
    pub(crate) from: Vec<ArticleId>,
    pub(crate) to: Url,
    pub(crate) voice: Voice,
    pub(crate) guids: Guids,
    /// The feed has listed `to` before, under another title. What was kept from there may be out of date.
    pub(crate) is_outdated: bool,
    /// The editor has been told that `to` gave no article.
    pub(crate) is_told: bool,
}

/// Whose articles a feed may correct.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Voice {
    pub(crate) source: SourceId,
    pub(crate) feed: Url,
    /// The sites whose own feed it is.
    pub(crate) sites: Vec<Site>,
}

impl Voice {
    pub(crate) fn speaks_for(&self, record: &ArticleRecord) -> bool {
        self.sites.contains(&Site::of(&record.article.url))
    }

    /// An aggregator can bring a story that it listed to the editor's notice, and no more.
    pub(crate) fn is_heard_on(&self, record: &ArticleRecord) -> bool {
        self.speaks_for(record)
            || record.review.as_ref().is_some_and(|review| review.source.as_ref() == Some(&self.source))
    }
}

/// How far a feed's guids can be relied on.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Guids {
    Sound,
    /// Most of its entries moved at once: it has a new form of address, or numbers its entries.
    MostMoved,
    /// It has put one on several entries, or passed one from entry to entry.
    Misused,
}

pub(crate) enum MoveEnd {
    Settled,
    /// The new address leads to the old article.
    SameArticle(Box<ArticleRecord>),
    /// It may give one in a later run.
    NoArticle,
    /// It is replaced. A summarizer that was at work just then may yet take the new article for a copy of it.
    Unconfirmed,
}

enum Ruling {
    Replace,
    Leave,
    /// It ends the sentence "its feed's entry now leads to URL, …".
    Unsure(&'static str),
}

fn rule(moved: &Move, old: &ArticleRecord, new: &ArticleRecord) -> Ruling {
    let (from, to) = (&old.article.url, &new.article.url);
    if is_another_spelling(from, to) && say_the_same(&old.article, &new.article) {
        return Ruling::Leave;
    }
    match moved.guids {
        Guids::MostMoved | Guids::Misused if !are_kin(&old.article, &new.article) => Ruling::Leave,
        Guids::Misused => Ruling::Unsure("but that feed gives one guid to several articles"),
        _ if !moved.voice.speaks_for(old) => Ruling::Unsure("but that feed is not the publisher's own"),
        // Publishers share sites, as on a platform for newsletters.
        _ if ![host(to), host(&moved.voice.feed)].contains(&host(from)) => {
            Ruling::Unsure("which is on another host")
        }
        _ if moved.is_outdated && replacement(new).is_some() => {
            Ruling::Unsure("an earlier address, whose text may be out of date")
        }
        _ => Ruling::Replace,
    }
}

fn host(url: &Url) -> Option<&str> {
    url.host_str().map(|host| host.strip_prefix("www.").unwrap_or(host))
}

fn replacement(record: &ArticleRecord) -> Option<&ArticleId> {
    if let Some(ReviewStanding::ReplacedBy(id)) = record.standing() { Some(id) } else { None }
}

impl Articles<'_> {
    /// `title` is the entry's, and `finding` is how its new address has ended in this run.
    pub(crate) async fn follow_move(self, moved: &Move, title: &str, finding: &Finding) -> Result<MoveEnd> {
        let new = self.at_listed(&ArticleId::of(&moved.to)).await?;
        let mut olds = self.stories_of(moved, new.as_ref()).await?;
        let Some(new) = new else {
            let why = match finding.outcome {
                Outcome::AlreadySeen => "which gave no article".to_owned(),
                outcome => format!("which gave no article ({outcome})"),
            };
            for old in olds.iter().filter(|_| !moved.is_told) {
                self.doubt(&old.id, title, &format!("its feed's entry now leads to {}, {why}", moved.to))
                    .await?;
            }
            return Ok(if olds.is_empty() { MoveEnd::Settled } else { MoveEnd::NoArticle });
        };
        let is_same = olds.extract_if(.., |old| old.id == new.id).count() > 0;
        // A feed that lags behind another must not bring back what that one has replaced since.
        if replacement(&new).is_some() {
            let latest = self.latest_version(new.clone()).await?;
            olds.retain(|old| old.id == latest.id);
        }
        let rulings: Vec<Ruling> = olds.iter().map(|old| rule(moved, old, &new)).collect();
        for (old, ruling) in olds.iter().zip(&rulings) {
            match ruling {
                Ruling::Replace => self.supersede(old, &new).await?,
                Ruling::Leave => {}
                Ruling::Unsure(why) => {
                    self.doubt(&old.id, title, &format!("its feed's entry now leads to {}, {why}", moved.to))
                        .await?
                }
            }
        }
        let is_replaced = rulings.iter().all(|ruling| matches!(ruling, Ruling::Replace));
        Ok(match olds.is_empty() {
            true if is_same => MoveEnd::SameArticle(Box::new(new)),
            false if is_replaced && new.standing() == Some(&ReviewStanding::Waiting) => MoveEnd::Unconfirmed,
            _ => MoveEnd::Settled,
        })
    }

    /// The article that a listed address leads to, if its text is still kept.
    pub(crate) async fn at_listed(self, page: &ArticleId) -> Result<Option<ArticleRecord>> {
        let record = match self.fate(page, None).await? {
            Some(Fate::Kept(record)) => Some(*record),
            Some(Fate::RedirectsTo(url)) => self.record(&self.id_of(&url).await?, None).await?,
            _ => None,
        };
        Ok(record.filter(|record| record.review.is_some()))
    }

    /// The articles that stand for the entry's earlier addresses, as far as its feed has a say in them.
    async fn stories_of(self, moved: &Move, new: Option<&ArticleRecord>) -> Result<Vec<ArticleRecord>> {
        let mut olds: Vec<ArticleRecord> = Vec::new();
        for page in &moved.from {
            let Some(old) = self.at_listed(page).await? else { continue };
            let stand_in = match old.standing() {
                Some(ReviewStanding::DuplicateOf(original)) => self.at_listed(original).await?,
                Some(ReviewStanding::ReplacedBy(_)) if new.and_then(replacement).is_none() => {
                    Some(self.latest_version(old.clone()).await?)
                }
                _ => None,
            };
            let stand_in = stand_in.filter(|other| host(&other.article.url) == host(&old.article.url));
            for record in [old].into_iter().chain(stand_in) {
                if moved.voice.is_heard_on(&record) && olds.iter().all(|known| known.id != record.id) {
                    olds.push(record);
                }
            }
        }
        Ok(olds)
    }

    async fn latest_version(self, mut record: ArticleRecord) -> Result<ArticleRecord> {
        let first = record.id.clone();
        for _ in 0..MAX_ALIASES {
            // A crash while the first was being brought back leaves a circle.
            let Some(id) = replacement(&record).filter(|id| **id != first) else { break };
            let Some(later) = self.record(id, None).await? else { break };
            record = later;
        }
        Ok(record)
    }

    /// The old one goes first, or the summarizer would take the new one for a copy of it.
    async fn supersede(self, old: &ArticleRecord, new: &ArticleRecord) -> Result<()> {
        self.replace(&old.id, new).await?;
        // Of several earlier versions, it follows the last.
        if replacement(old).is_none_or(|id| *id == new.id) {
            self.annotate(&new.id, |review| review.replaces = Some(old.id.clone())).await?;
        }
        let send_back = |_: &ArticleRecord, review: &mut Review| -> std::result::Result<Effect, ()> {
            let hiding =
                review.history.iter().rfind(|it| matches!(it.action, Action::Hidden | Action::Unhidden));
            match &review.standing {
                ReviewStanding::ReplacedBy(_) if hiding.is_some_and(|it| it.action == Action::Hidden) => {
                    review.standing = ReviewStanding::Hidden;
                }
                ReviewStanding::ReplacedBy(_) => review.restart(),
                // Another feed brought it first.
                ReviewStanding::DuplicateOf(original) if *original == old.id => review.restart(),
                _ => return Ok(Effect::Repeated),
            }
            Ok(Effect::Changed)
        };
        self.amend(&new.id, None, (Action::Retried, None), send_back).await.map(drop)
    }

    /// Puts the article's story before the editor. `title` is its entry's, and `why` is a clause.
    pub(super) async fn doubt(self, id: &ArticleId, title: &str, why: &str) -> Result<()> {
        // Any other standing has a reason of its own.
        let explain = |review: &mut Review| {
            if review.standing == ReviewStanding::Story {
                review.reason = Some(why.to_owned());
            }
        };
        self.annotate(id, explain).await?;
        self.note_new_title(id, title).await
    }
}
