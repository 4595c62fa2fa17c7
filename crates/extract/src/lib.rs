//! Bytes to articles, offers and listings. Nothing here does I/O or reads a clock.

#![warn(missing_docs)]

mod article;
mod charset;
mod date;
mod declared;
mod directives;
mod entities;
mod json_ld;
mod line;
mod listing;
mod markup;
mod nesting;
mod product;
mod refresh;
mod refusal;
mod selector;

use url::Url;

use utoipa::PartialSchema;
use utoipa::openapi::{RefOr, Schema};

pub use article::{Article, ArticleDetails, article};
#[doc(hidden)]
pub use article::{Selected, SelectorMiss, article_by};
#[doc(hidden)]
pub use charset::is_text;
pub use date::Published;
pub use directives::forbids_ai;
#[doc(hidden)]
pub use directives::{ImagePreview, Limits};
pub use listing::{Entry, Listing, ListingKind, SitemapReader, listing};
pub use product::{
    Caveat, Condition, Doubt, Gtin, InvalidGtin, InvalidMoney, Money, Offer, Product, product,
};
#[doc(hidden)]
pub use product::{amount_readings, availability_named};
#[doc(hidden)]
pub use refresh::{meta_refresh_target, refresh_target};
pub use refusal::{Refusal, is_challenge, is_outage_page, reserves_tdm};
#[doc(hidden)]
pub use selector::{CssSelector, InvalidSelector, Selectors};

/// A document as it arrived, already free of its transfer compression.
#[derive(Debug, Clone, Copy)]
pub struct Document<'a> {
    /// Where it came from, after redirects. Relative links resolve against it.
    pub url: &'a Url,
    /// The Content-Type header, if there was one.
    pub content_type: Option<&'a str>,
    /// In any character encoding, and possibly cut short.
    pub body: &'a [u8],
}

/// The names of a record's fields in JSON, in alphabetical order.
#[doc(hidden)]
pub fn field_names<T: PartialSchema>() -> Vec<String> {
    match T::schema() {
        RefOr::T(Schema::Object(object)) => object.properties.into_keys().collect(),
        _ => Vec::new(),
    }
}
