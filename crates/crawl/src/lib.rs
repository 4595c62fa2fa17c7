//! Runs, site turns and the gate. The crawl exists once, here; a deployment gives it a database
//! ([`items::Items`]), a way to websites ([`Web`]) and somewhere to read pages ([`Extractor`]).

pub mod audit;
pub mod browser;
mod clock;
#[cfg(feature = "contract")]
pub mod contract;
pub mod dispatch;
mod extractor;
mod fetcher;
pub mod items;
mod local;
mod outcome;
mod parsing;
mod scheduler;
mod signals;
pub mod status;
mod store;
mod task;
mod turn;
mod web;

pub use clock::Clock;
pub use extractor::{Extractor, ExtractorError, LocalExtractor, Page};
pub use fetcher::{Event, Fetcher};
pub use items::StoreError;
pub use local::{RunEnd, SITES_AT_ONCE, work_through};
pub use outcome::{Finding, Outcome, OutcomeGroup};
pub use scheduler::{RunError, Scheduler};
pub use store::Store;
pub use store::articles::{Article, ArticleId, ArticleIdError, ArticleRecord, Fate, Showing};
pub use store::catalog::{
    Change, ChangeKind, Changes, Gap, HeldPrice, InvalidProductQuery, Market, Period, PriceRange, PriceStep,
    PricedProduct, PriorLow, ProductHit, ProductQuery, ProductSearch, ShopPrice,
};
pub use store::claims::{
    Allowance, Ask, Channel, Claim, ClaimId, ClaimState, DeliveryState, LinkState, MailedLink, Proof,
    TakedownFinding, Target,
};
pub use store::optouts::OptOut;
pub use store::prices::{Gone, GoneReason, Price, ProductVisit};
pub use store::reports::{Example, Report};
pub use store::requests::LoggedRequest;
pub use store::runs::Run;
pub use store::sources::{Registration, Source, SourceState};
pub use store::stories::{
    Draft, Evidence, LeaseState, Removal, RemovalReason, Review, ReviewStanding, StoryPage, StoryQuery,
    SummarizerLease, TokenBudget, TokenReservation,
};
pub use store::takedown::{KeptPage, Takedown};
pub use web::client::HttpClient;
pub use web::coding::decoded;
pub use web::guard::guarded_addresses;
pub use web::{Web, WebError, WebResponse};

/// The former name of [`SummarizerLease`].
#[deprecated = "use SummarizerLease"]
pub type Desk = SummarizerLease;
/// The former name of [`TokenBudget`].
#[deprecated = "use TokenBudget"]
pub type TokenPurse<'a> = TokenBudget<'a>;
// An alias would not let a program import an enum's variants.
#[doc(hidden)]
pub use {DeliveryState as Errand, LeaseState as DeskState};
