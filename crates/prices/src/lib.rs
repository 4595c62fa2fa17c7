//! The prices job: from shops' sitemaps to price histories, and the catalog that joins them across shops.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod backup;
mod catalog;
mod extraction;
mod job;
mod keys;
mod kinds;
mod matches;
mod pages;
mod plan;
mod sitemap_progress;
mod sitemaps;
mod source_terms;
mod visits;

pub use catalog::Catalog;
pub use catalog::change::{Change, ChangeKind, InvalidChangeKind};
pub use catalog::change_list::{ChangeFilter, Changes};
pub use catalog::find::FoundOffer;
pub use catalog::lookup::{CheapestOffer, ProductGlance};
pub use catalog::product::{
    Gap, HeldPrice, Market, Period, PriceRange, PriceStep, PricedProduct, PriorLow, ShopPrice,
};
pub use catalog::query::{InvalidProductQuery, ProductQuery};
pub use catalog::search::{FoundProducts, ProductHit, ProductIndex, ProductSearch};
pub use extraction::WantedOffers;
pub use job::PricesJob;
pub use kinds::KINDS;
pub use matches::{
    AcceptedMatches, Confidence, DecidedMatch, ImportedMatches, InvalidConfidence, Match, MatchDecision,
    MatchError, MatchPage, MatchState, MatchedOffer, Matches, SplitOffer,
};
pub use pages::correction::{Correction, CorrectionError};
pub use pages::export::Price;
pub use pages::import::{ImportError, ImportReport};
pub use pages::offer_id::{InvalidOfferId, OfferId};
pub use pages::page::{Gone, GoneReason};
pub use pages::pending_changes::PendingChanges;
#[doc(hidden)]
pub use pages::stock::{is_in_stock, is_pre_order};
pub use pages::withdrawal::KeptProducts;
pub use pages::{Prices, ProductVisit};
pub use source_terms::{InvalidSourceTerms, SourceTerms};
pub use visits::{Watch, WatchError, Watches};
