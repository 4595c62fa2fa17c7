//! Why a source gives less than it might, and what the operator can do about it.

use mannerly_engine::Outcome;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    OptedOut,
    TakenDown,
    Robots,
    Signal,
    Forbidden,
    Challenge,
    ConsentWall,
    Paywall,
    WrongJob,
    NoFeed,
    UndatedFeed,
    NoSitemap,
    NotFound,
    Unreadable,
    NeedsScripts,
    NoText,
    NoProductData,
    NoPrice,
    Patterns,
    TooOld,
    Selectors,
    NotPublic,
    Unreachable,
    SitePaused,
    Busy,
    Held,
    Limit,
    Stopped,
    OwnFault,
}

impl Cause {
    pub(super) fn of(outcome: Outcome) -> Self {
        use Outcome::*;
        match outcome {
            OptedOut => Self::OptedOut,
            TakenDown => Self::TakenDown,
            Disallowed => Self::Robots,
            ContentSignal | TdmReserved | Noai | Nosnippet | Unavailable => Self::Signal,
            Forbidden | LoginRequired | BreakerOpen => Self::Forbidden,
            Challenge => Self::Challenge,
            ConsentWall => Self::ConsentWall,
            Paywall | PaymentRequired => Self::Paywall,
            NoDatedArticles => Self::NoFeed,
            NotFound | TooManyRedirects | BadRedirect | BadAddress => Self::NotFound,
            NoText => Self::NoText,
            NoProductData | Resting | RenderCutShort => Self::NoProductData,
            NoPrice | FirstPrice => Self::NoPrice,
            Excluded => Self::Patterns,
            TooOld => Self::TooOld,
            NotPublic => Self::NotPublic,
            RobotsUnreachable | TdmUnreachable | ServerError | TimedOut | NetworkError | ErrorPage => {
                Self::Unreachable
            }
            SitePaused => Self::SitePaused,
            RateLimited | LongWait => Self::Held,
            BrowserFailed | ExtractorBroken | Interrupted => Self::OwnFault,
            _ => Self::Unreadable,
        }
    }

    /// It says nothing of what the source gives.
    pub(super) fn is_passing(self) -> bool {
        matches!(self, Self::Busy | Self::Held | Self::Limit | Self::Stopped | Self::OwnFault)
    }

    pub(super) fn advice(self, is_shop: bool) -> &'static str {
        match self {
            Self::OptedOut => {
                "Leave it out. Only if its publisher agrees, lift the opt-out with `optout remove`."
            }
            Self::TakenDown => "Leave it out: what was taken down is never fetched again.",
            Self::Robots => {
                "Ask the publisher to allow the bot in robots.txt, or try an address that the rules allow."
            }
            Self::Signal => "The publisher refuses this use. Ask for permission, or leave the source out.",
            Self::Forbidden => {
                "Ask the site to let the bot in, and give them the bot's name and the address of its page."
            }
            Self::Challenge if is_shop => {
                "Ask the shop to let the bot in. If only its product pages are challenged, and it agrees, name \
                 the site in `browser.sites`."
            }
            Self::Challenge => "Ask the publisher to let the bot in. The bot never answers a challenge.",
            Self::ConsentWall => {
                "Ask the site to show the bot its pages: it gives no consent and keeps no cookie."
            }
            Self::Paywall => {
                "Paid pages are never kept. Use a feed of the free ones, or `--exclude` the paid sections."
            }
            Self::WrongJob if is_shop => {
                "This looks like a publication, and this bot collects prices. Give it to a bot with \
                 `preset = \"news\"` and a store of its own."
            }
            Self::WrongJob => {
                "This looks like a shop, and this bot collects news. Give it to a bot with `preset = \"prices\"` \
                 and a store of its own, or try the feed of the shop's blog."
            }
            Self::NoFeed => {
                "Try the address of its feed, or of a page that lists its articles with their dates. A list \
                 that scripts fill in cannot be read, and a shop needs a bot with `preset = \"prices\"`."
            }
            Self::UndatedFeed => {
                "Its feed is empty or gives no dates, and a new source must list a dated article. Ask the \
                 publisher for dates, or try a page that lists its articles with theirs."
            }
            Self::NoSitemap => {
                "Try the address of the shop's sitemap, or of a product page. The bot guesses only /sitemap.xml."
            }
            Self::NotFound => "Open the address in a browser. If it has moved, try the new one.",
            Self::Unreadable => "Open the address in a browser, and see whether it is what you meant.",
            Self::NeedsScripts => {
                "Its pages are empty until a browser runs their scripts, and the bot reads them as they are \
                 sent. Ask the site to serve their content as HTML, or leave it out."
            }
            Self::NoText => {
                "Save one of its pages, and find a `--text-selector` for it with `mannerly extract article`."
            }
            Self::NoProductData => {
                "Use `--include` to keep to its product pages. If those have no schema.org or Open Graph data \
                 either, the shop cannot be read: no price is taken from a page's text."
            }
            Self::NoPrice => {
                "Its pages describe products and state no price. Ask the shop to add its prices."
            }
            Self::Patterns => "Change `--include` or `--exclude`, so that they admit such an address.",
            Self::TooOld => "Raise `--max-age`, or wait for a newer article.",
            Self::Selectors => {
                "Those articles were kept with the text that is found without the selector. Save one of them, \
                 and try other selectors on it with `mannerly extract article`."
            }
            Self::NotPublic => "If the host is your own, name it in `network.resolve`.",
            Self::Unreachable => {
                "Check the address, and whether it is https or http. If it is right, try again when the site is up."
            }
            Self::SitePaused => "It leads to a site that you have paused. `sources resume` that one.",
            Self::Busy => {
                "Try again when the site's turn is over. `mannerly status` shows how far the run is."
            }
            Self::Held => {
                "The site has asked for a wait, which every request keeps to. Try again after it. If its \
                 Crawl-delay is too long for a trial, add it and see what a run gives."
            }
            Self::Limit => "Try one of its sitemaps or pages directly, or add it and see what a run gives.",
            Self::Stopped => "Try again.",
            Self::OwnFault => "The fault is on our side. Mend it, and try again.",
        }
    }
}
