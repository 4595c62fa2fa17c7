//! The reasons for waiting that come and go while a claim is open.

use mannerly_crawl::{Ask, Claim, ClaimState, DeliveryState, Proof};

pub(crate) const UNPROVEN: &str = "ownership has not been shown";
pub(crate) const PARTLY_PROVEN: &str = "part of it has not been confirmed by the site's owner";
pub(crate) const LEFT_TO_A_PERSON: &str = "its sender chose to leave it for a person";
const UNMATCHED: &str =
    "nothing was kept at an address that it takes down, or other pages have it too, so it may mean another";
const MOVED: &str =
    "it came to a place that the bot has left; run the same `mannerly move` again to pass it on";
const UNREAD: &str = "nobody has read what its sender wrote";

/// Keeps a claim waiting where doing what it asks would stop nothing, and has the operator told. Says whether
/// that changed it.
pub(crate) fn hold_for_move(claim: &mut Claim) -> bool {
    let is_news = claim.state == ClaimState::Waiting && !claim.reasons.iter().any(|reason| reason == MOVED);
    if is_news {
        claim.reasons.push(MOVED.to_owned());
        claim.notice = DeliveryState::Due;
    }
    is_news
}

/// Brings the reasons up to date with what has been done. A new one is news to the operator.
pub(crate) fn update(claim: &mut Claim) {
    let is_unmatched = claim.asks.iter().any(Ask::is_unmatched);
    claim.reasons.retain(|reason| reason != MOVED && (is_unmatched || reason != UNMATCHED));
    if is_unmatched && !claim.reasons.iter().any(|reason| reason == UNMATCHED) {
        claim.reasons.push(UNMATCHED.to_owned());
        if claim.asks.iter().any(|ask| ask.is_unmatched() && ask.proof != Some(Proof::Review)) {
            claim.notice = DeliveryState::Due;
        }
    }
    if claim.reasons.is_empty() && claim.has_unread_text() {
        claim.reasons.push(UNREAD.to_owned());
    }
}
