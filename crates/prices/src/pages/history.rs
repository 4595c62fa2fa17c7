//! Prices that have ended, in chunks that name their product once. Years of daily changes are then
//! a hundred items, and storing one more price still writes only a kilobyte or two.

use std::sync::Arc;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_extract::{Money, Offer};
use mannerly_store::{Fingerprint, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Prices;
use super::page::{PriceInterval, ProductPage};
use crate::keys;

const CHUNK_ROWS: u8 = 24;

/// Where an interval is stored when it ends: when its chunk begins, and how many rows come before it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct ChunkPosition(i64, u8);

impl ChunkPosition {
    fn of(interval: &PriceInterval) -> Self {
        interval.position.unwrap_or(Self(interval.first_seen.as_microsecond(), 0))
    }

    /// `None` if the interval fills its chunk.
    pub(super) fn after(interval: &PriceInterval) -> Option<Self> {
        let Self(chunk, before) = Self::of(interval);
        (before + 1 < CHUNK_ROWS).then_some(Self(chunk, before + 1))
    }
}

/// Whether two offers can share a chunk: they differ only in what each row holds for itself.
pub(super) fn describes_alike(a: &Offer, b: &Offer) -> bool {
    let described = |offer: &Offer| {
        let mut offer = offer.clone();
        (offer.price, offer.list_price, offer.member_price, offer.availability) = (None, None, None, None);
        offer.variant.clear();
        offer
    };
    described(a) == described(b)
}

/// What the rows of a chunk have in common. The offer's amounts and availability are not theirs.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct About {
    pub(crate) url: Url,
    pub(crate) offer: Offer,
}

#[derive(Serialize, Deserialize)]
struct Chunk {
    about: About,
    rows: Vec<StoredRow>,
}

impl Record for Chunk {}

/// First seen and how long after that last seen, in microseconds; price, list and member price; availability.
#[derive(Clone, Serialize, Deserialize)]
struct StoredRow(i64, i64, Option<Money>, Option<Money>, Option<Money>, Option<String>);

impl StoredRow {
    fn of(interval: &PriceInterval) -> Self {
        let (first, offer) = (interval.first_seen.as_microsecond(), &interval.offer);
        let lasted = interval.last_seen.as_microsecond() - first;
        Self(first, lasted, offer.price, offer.list_price, offer.member_price, offer.availability.clone())
    }

    fn into_row(self, about: &Arc<About>) -> Row {
        let Self(first, lasted, price, list_price, member_price, availability) = self;
        let time = |micros| Timestamp::from_microsecond(micros).unwrap_or(Timestamp::UNIX_EPOCH);
        let (first_seen, last_seen) = (time(first), time(first.saturating_add(lasted)));
        Row { about: about.clone(), first_seen, last_seen, price, list_price, member_price, availability }
    }
}

/// An interval, ended or not.
#[derive(Debug, Clone)]
pub(crate) struct Row {
    pub(crate) about: Arc<About>,
    pub(crate) first_seen: Timestamp,
    pub(crate) last_seen: Timestamp,
    pub(crate) price: Option<Money>,
    pub(crate) list_price: Option<Money>,
    pub(crate) member_price: Option<Money>,
    pub(crate) availability: Option<String>,
}

impl Row {
    pub(crate) fn offer(&self) -> Offer {
        let mut offer = self.about.offer.clone();
        (offer.price, offer.list_price, offer.member_price) =
            (self.price, self.list_price, self.member_price);
        offer.availability.clone_from(&self.availability);
        offer
    }

    fn identity(&self) -> (Timestamp, &str) {
        (self.first_seen, &self.about.offer.variant)
    }
}

/// Stands for a variant in keys.
pub(crate) fn tag(variant: &str) -> String {
    Fingerprint::of(variant).to_string()
}

impl Prices<'_> {
    /// Storing an interval again changes nothing, unless it has been seen for longer since.
    pub(super) async fn add_to_history(self, url: &Url, interval: &PriceInterval) -> Result<()> {
        let sort = format!("{} {:017}", tag(&interval.offer.variant), ChunkPosition::of(interval).0);
        let new = StoredRow::of(interval);
        let append = |chunk: Option<Chunk>| {
            let mut rows = chunk.map(|chunk| chunk.rows).unwrap_or_default();
            if rows.iter().any(|row| row.0 == new.0 && row.1 >= new.1) {
                return None;
            }
            rows.retain(|row| row.0 != new.0);
            rows.push(new.clone());
            Some(Chunk { about: About { url: url.clone(), offer: interval.offer.clone() }, rows })
        };
        self.db.update(&keys::history(url).key(sort), append).await.map(drop)
    }

    /// The intervals of the variant with this tag, or of all, oldest first.
    pub(crate) async fn rows_of(self, page: &ProductPage, variant: Option<&str>) -> Result<Vec<Row>> {
        let (url, mut rows) = (&page.visit.url, Vec::new());
        if page.has_history {
            let mut chunks = self.db.all::<Chunk>(&keys::history(url), variant.unwrap_or_default());
            while let Some(chunk) = chunks.try_next().await? {
                let about = Arc::new(chunk.about);
                rows.extend(chunk.rows.into_iter().map(|stored| stored.into_row(&about)));
            }
        }
        for interval in &page.prices {
            if variant.is_none_or(|wanted| wanted == tag(&interval.offer.variant)) {
                let about = Arc::new(About { url: url.clone(), offer: interval.offer.clone() });
                rows.push(StoredRow::of(interval).into_row(&about));
            }
        }
        // A crash can leave an interval stored while the page goes on with it. The longer one is right.
        rows.sort_by(|a, b| a.identity().cmp(&b.identity()).then(b.last_seen.cmp(&a.last_seen)));
        rows.dedup_by(|a, b| a.identity() == b.identity());
        Ok(rows)
    }
}
