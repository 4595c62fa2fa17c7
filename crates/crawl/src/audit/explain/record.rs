//! The lasting record that an address has left, in words. It outlives the request log.

use jiff::Timestamp;
use mannerly_engine::{OptOuts, Runs, Withdrawal};
use mannerly_news::{Action, ArticleId, ArticleRecord, Articles, Review, ReviewStanding};
use mannerly_rules::Preset;
use mannerly_store::Result;
use url::Url;

use crate::forwarding::Store;

/// A takedown or a purge.
pub(super) struct RemovalNote {
    pub(super) at: Timestamp,
    pub(super) event: String,
    pub(super) verdict: String,
}

pub(super) async fn removal(store: &Store, url: &Url) -> Result<Option<RemovalNote>> {
    let Some(Withdrawal { at, is_purge, was_kept }) = store.takedowns().withdrawal(url).await? else {
        return Ok(None);
    };
    let (event, result) = match (is_purge, was_kept) {
        // Every purge is noted for the domain, but on a news bot each article that it removed has its own note.
        (true, None) if Runs::new(store).control().await?.preset == Some(Preset::News) => {
            return Ok(None);
        }
        (true, None) => (
            "Purged with its whole domain",
            "any prices that were kept from it are removed. It is visited again only if the domain is off \
             the opt-out list and lists it",
        ),
        (true, Some(_)) => {
            ("Purged with its whole domain", "the article is removed, and it is never fetched again")
        }
        (_, Some(true)) => ("Taken down", "what was kept from it is removed, and it is never fetched again"),
        (_, Some(false)) => ("Taken down", "nothing had been kept there, and it is never fetched"),
        (_, None) => {
            // Format 1 did not tell the two apart, but a purge comes only with an opt-out.
            let periods = OptOuts::new(store).periods(url).await?;
            let was_opted_out =
                periods.iter().any(|it| it.from <= at && it.until.is_none_or(|until| at <= until));
            let event = if was_opted_out { "Taken down or purged" } else { "Taken down" };
            (event, "nothing of it is kept, and it is never fetched")
        }
    };
    Ok(Some(RemovalNote {
        at,
        event: format!("{event}."),
        verdict: format!("{event} at {at:.0}: {result}."),
    }))
}

pub(super) async fn kept(store: &Store, record: &ArticleRecord) -> Result<String> {
    let text = match record.expires_at {
        Some(expires) if record.article.unavailable_after == Some(expires) => {
            format!("By its unavailable_after, it is removed at {expires:.0}, shown or not.")
        }
        _ if record.article.shown => "It was shown, so its text is kept for good.".to_owned(),
        Some(expires) => format!("Unless it is shown, its text is removed at {expires:.0}."),
        None => "It was never shown, so its text has been removed.".to_owned(),
    };
    Ok(format!(
        "Kept as an article at {:.0}.{} {text}",
        record.article.fetched_at,
        summary(store, record).await?
    ))
}

/// Whether the app gets it, as a further sentence. The review goes when the text does.
async fn summary(store: &Store, record: &ArticleRecord) -> Result<String> {
    let Some(review) = &record.review else { return Ok(String::new()) };
    let why =
        review.reason.as_ref().map_or(String::new(), |reason| format!(": {}", reason.trim_end_matches('.')));
    Ok(match &review.standing {
        ReviewStanding::Story => match review.why_to_look_again() {
            None => " Its summary is served as a story.".to_owned(),
            Some(why) => format!(" Its summary is served as a story, and is before the editor: {why}."),
        },
        ReviewStanding::Hidden => match last(review, Action::Hidden) {
            // Any reason dates from before the editor hid it.
            (when, Some(editor)) => format!(" {editor} hid it{when}, so the app does not get it."),
            (when, None) => format!(" It was hidden{when}, so the app does not get it{why}."),
        },
        ReviewStanding::ReplacedBy(id) => format!(
            " It was replaced{} by {}, the new address of its feed's entry, so the app does not get it.",
            last(review, Action::Replaced).0,
            address(store, id).await?
        ),
        ReviewStanding::Waiting => {
            format!(" It is waiting for its summary, so the app does not get it yet{why}.")
        }
        ReviewStanding::OffTopic => format!(" It is off the topic, so the app does not get it{why}."),
        ReviewStanding::Held => {
            let faults = review.drafts.last().map(|draft| draft.faults.join("; ")).unwrap_or_default();
            let faults =
                if faults.is_empty() { faults } else { format!(" ({})", faults.trim_end_matches('.')) };
            format!(" Its summary is held, so the app does not get it{why}{faults}.")
        }
        ReviewStanding::DuplicateOf(id) => {
            format!(" It is a copy of {}, so the app does not get it.", address(store, id).await?)
        }
        _ => String::new(),
    })
}

/// When `action` was last done, as " at TIME", and by which editor.
fn last(review: &Review, action: Action) -> (String, Option<&str>) {
    let last = review.history.iter().rfind(|past| past.action == action);
    last.map_or_else(Default::default, |past| (format!(" at {:.0}", past.at), past.by.as_deref()))
}

async fn address(store: &Store, id: &ArticleId) -> Result<String> {
    let record = Articles::new(store).record(id, None).await?;
    Ok(record.map_or("an article that has since been removed".to_owned(), |it| it.article.url.to_string()))
}
