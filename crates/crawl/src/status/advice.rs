//! What an operator can do about a site's trouble.

use mannerly_engine::{Miss, Outcome};

/// What to do about addresses that end this way.
pub(super) fn advice(cause: Outcome) -> &'static str {
    use Outcome::*;
    match cause {
        NotFound | TooManyRedirects | BadRedirect | BadAddress => {
            "If the site has moved things, register the new address and `sources remove` the old."
        }
        Forbidden | LoginRequired | Challenge | BreakerOpen => {
            "Ask the site to let the bot in, or `sources pause` it."
        }
        Rationed => "Its listings take turns, so this passes by itself.",
        RateLimited | LongWait => "If it goes on, give the site a longer delay, or `sources pause` it.",
        NotPublic => "If the host is your own, name it in network.resolve.",
        SitePaused => "`sources resume` the site that it leads to.",
        TakenDown => "If the source lists nothing else, `sources remove` it.",
        Excluded => "Widen the patterns with `sources add --include`.",
        File | Unreadable | NoDatedArticles | NoText | ConsentWall => {
            "Open the address. If it is not what you want, register another and `sources remove` this one."
        }
        NoProductData | NoPrice | Resting | RenderCutShort => {
            "Check that the shop lists product pages, and try one with `mannerly extract`."
        }
        BrowserFailed | ExtractorBroken | Interrupted => {
            "The fault is on our side, so read the worker's log."
        }
        _ if Miss::of(cause) == Some(Miss::Failed) => "If it goes on, check the site, or `sources pause` it.",
        _ => "That is the publisher's choice: ask for permission, or `sources remove` the source.",
    }
}
