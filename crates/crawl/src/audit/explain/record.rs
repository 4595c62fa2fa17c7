//! The lasting record that an address has left, in words. It outlives the request log.

use jiff::Timestamp;
use mannerly_engine::{OptOuts, Runs, Withdrawal};
use mannerly_news::{ArticleRecord, Articles, Fate, ReviewStanding};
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
        ReviewStanding::Story => match (&review.new_title, &review.reason) {
            (None, _) => " Its summary is served as a story.".to_owned(),
            (Some(_), Some(_)) => {
                format!(" Its summary is served as a story, and is before the editor{why}.")
            }
            (Some(title), None) => format!(
                " Its summary is served as a story, and is before the editor: its feed now calls it \"{title}\"."
            ),
        },
        ReviewStanding::Hidden => format!(" It is hidden, so the app does not get it{why}."),
        ReviewStanding::ReplacedBy(_) => format!(" It is replaced, so the app does not get it{why}."),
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
            let original = match Articles::new(store).fate(id, None).await? {
                Some(Fate::Kept(original)) => original.article.url.to_string(),
                _ => "an article that has since been removed".to_owned(),
            };
            format!(" It is a copy of {original}, so the app does not get it.")
        }
        _ => String::new(),
    })
}
