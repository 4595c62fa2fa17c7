//! Sharing a site's few requests between its listings and its pages. Without this, a site that turns the bot
//! away before its listings are read would give the same listings in every run, and never a page.

use serde::{Deserialize, Serialize};

use super::runs::RunId;

/// While a site has one, its listings are requested in rounds: each once, over as many runs as that takes.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ration {
    /// The run in which this round began.
    pub(crate) round: RunId,
    /// How many listings a run may request. There is no limit until a second run has been refused, so one
    /// bad day changes nothing.
    pub(crate) listings: Option<u32>,
}

/// How far a site let one run go.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Served {
    /// How many requests for listings, and for pages, it did not refuse.
    #[serde(rename = "n")]
    pub(crate) answers: (u32, u32),
    /// Its last answer was a 429.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_limited: bool,
    /// A listing is still due in this round.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_listings_left: bool,
    /// Counted only under a ration.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) listings_asked: Option<u32>,
}

impl Ration {
    /// The ration for `next`, from how the run `last` went. It `was_cut_short` if the site stopped it, or if it
    /// was still going when the next began.
    pub(crate) fn after(
        ration: Option<Self>,
        (last, next): (RunId, RunId),
        served: Served,
        was_cut_short: bool,
    ) -> Option<Self> {
        let (listings, pages) = served.answers;
        let was_refused = was_cut_short || served.is_limited;
        let Some(ration) = ration else {
            return (was_refused && (listings > pages || pages == 0))
                .then_some(Self { round: next, listings: None });
        };
        // A round also lasts until the pages have had a run, unless they had this one to themselves.
        let goes_on = served.has_listings_left || (was_refused && pages == 0 && listings > 0);
        let share = match listings + pages {
            0 => ration.listings,
            allowed if was_refused => Some((allowed / 2).max(1)),
            _ if !goes_on && ration.round == last => return None,
            _ => ration.listings.map(|share| share.saturating_add(share.div_ceil(2))),
        };
        Some(Self { round: if goes_on { ration.round } else { next }, listings: share })
    }
}
