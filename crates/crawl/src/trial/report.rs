//! What a trial found. Any of its text may quote a site.

use jiff::Timestamp;
use mannerly_engine::{Finding, Outcome, OutcomeGroup};
use mannerly_extract::{ListingKind, Published};
use serde::Serialize;
use url::Url;

use super::likeness::Likeness;
use super::verdict::Judgement;

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub findings: Findings,
    #[serde(flatten)]
    pub judgement: Judgement,
}

#[derive(Debug, Clone, Serialize)]
pub struct Findings {
    pub url: Url,
    #[serde(skip)]
    pub is_shop: bool,
    /// The operator's name for the source, or else its listing's.
    pub name: Option<String>,
    /// That the trial sent.
    pub requests: u64,
    pub robots: Vec<RobotsReport>,
    pub listings: Vec<Listing>,
    pub unread_sitemaps: u64,
    /// Those that a run passes over too, since their index has sitemaps of products.
    pub other_sitemaps: u64,
    pub pages: Pages,
    /// `None` if there is nothing to request.
    pub run: Option<RunLength>,
    pub samples: Vec<Sample>,
    /// What became of some listed articles that an earlier trial or run requested.
    pub earlier: Vec<Earlier>,
    /// Of a shop's sample, from 0 to 1.
    pub share_with_price: Option<f64>,
    pub share_with_gtin: Option<f64>,
}

/// One origin's robots.txt, as it applies to the bot.
#[derive(Debug, Clone, Serialize)]
pub struct RobotsReport {
    pub url: Url,
    /// Earlier than the trial, if a copy was recent enough for `robots.max_age`.
    pub read_at: Timestamp,
    /// Why it could not be read.
    pub failure: Option<Finding>,
    pub rule_count: usize,
    /// The first few, such as `line 3: Disallow: /cart`.
    pub rules: Vec<String>,
    pub crawl_delay_seconds: Option<f64>,
    /// It has the rules or sitemaps that shops have.
    #[serde(skip)]
    pub(super) is_like_a_shops: bool,
}

/// A feed, home page or sitemap that was asked for.
#[derive(Debug, Clone, Serialize)]
pub struct Listing {
    pub url: Url,
    /// `None` if it could not be read.
    pub kind: Option<ListingKind>,
    pub entries: u64,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Pages {
    /// Each page once, in the listings that were read.
    pub listed: u64,
    /// Those of them that runs would request.
    pub wanted: u64,
    /// Those of `wanted` that no run will request after all, since this trial has.
    pub fetched: u64,
    /// Not all the listings were read to their ends.
    pub is_lower_bound: bool,
    /// How many are wanted in all, if the unread sitemaps are like those that were read.
    pub estimate: Option<u64>,
    /// Those of `wanted` on hosts whose robots.txt was not read.
    pub unchecked: u64,
    pub left_out: Vec<LeftOut>,
}

/// The listed pages that a run would pass over for one reason.
#[derive(Debug, Clone, Serialize)]
pub struct LeftOut {
    pub outcome: Outcome,
    pub count: u64,
    pub example: Url,
    pub detail: Option<String>,
}

/// A first run of the source.
#[derive(Debug, Clone, Serialize)]
pub struct RunLength {
    /// At most `fetch.max_pages`.
    pub pages: u64,
    pub seconds: u64,
    /// Between two requests, by the policy and Crawl-delay.
    pub wait_seconds: f64,
}

/// A page that was picked.
#[derive(Debug, Clone, Serialize)]
pub struct Sample {
    pub url: Url,
    pub outcome: Outcome,
    pub detail: Option<String>,
    pub looks_like: Option<Likeness>,
    pub article: Option<ArticleSample>,
    pub product: Option<ProductSample>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Earlier {
    pub url: Url,
    pub outcome: Outcome,
}

/// An article as it was kept.
#[derive(Debug, Clone, Serialize)]
pub struct ArticleSample {
    pub title: Option<String>,
    pub published: Option<Published>,
    pub publication: String,
    pub characters: usize,
    /// The two ends of its text, which is where a wrong selector shows.
    pub excerpt: String,
}

/// A page's most complete offer.
#[derive(Debug, Clone, Serialize)]
pub struct ProductSample {
    pub name: Option<String>,
    pub price: Option<String>,
    pub currency: Option<String>,
    pub gtin: Option<String>,
    pub offers: usize,
}

impl Sample {
    /// It gave an article or a price.
    pub fn is_good(&self) -> bool {
        self.outcome.group() == OutcomeGroup::Kept
            && self.product.as_ref().is_none_or(|it| it.price.is_some())
    }

    pub(super) fn has_gtin(&self) -> bool {
        self.product.as_ref().is_some_and(|product| product.gtin.is_some())
    }
}

impl Pages {
    /// How many were left out for this reason.
    pub(super) fn count(&self, outcome: Outcome) -> u64 {
        self.left_out.iter().find(|it| it.outcome == outcome).map_or(0, |it| it.count)
    }
}
