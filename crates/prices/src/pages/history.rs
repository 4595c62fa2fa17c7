//! Prices that have ended, in chunks that name their product once. Years of daily changes are then
//! a hundred items, and filing one more price still writes only a kilobyte or two.

use std::sync::Arc;

use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_extract::{Money, Offer};
use mannerly_store::{Fingerprint, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::Prices;
use super::page::{ProductPage, Stretch};
use crate::keys;

const CHUNK_ROWS: u8 = 24;

/// Where a stretch is filed when it ends: when its chunk begins, and how many rows come before it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct ChunkPosition(i64, u8);

impl ChunkPosition {
    fn of(stretch: &Stretch) -> Self {
        stretch.position.unwrap_or(Self(stretch.first_seen.as_microsecond(), 0))
    }

    /// `None` if the stretch fills its chunk.
    pub(super) fn after(stretch: &Stretch) -> Option<Self> {
        let Self(chunk, before) = Self::of(stretch);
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
    rows: Vec<Filed>,
}

impl Record for Chunk {}

/// First seen and how long after that last seen, in microseconds; price, list and member price; availability.
#[derive(Clone, Serialize, Deserialize)]
struct Filed(i64, i64, Option<Money>, Option<Money>, Option<Money>, Option<String>);

impl Filed {
    fn of(stretch: &Stretch) -> Self {
        let (first, offer) = (stretch.first_seen.as_microsecond(), &stretch.offer);
        let lasted = stretch.last_seen.as_microsecond() - first;
        Self(first, lasted, offer.price, offer.list_price, offer.member_price, offer.availability.clone())
    }

    fn into_row(self, about: &Arc<About>) -> Row {
        let Self(first, lasted, price, list_price, member_price, availability) = self;
        let time = |micros| Timestamp::from_microsecond(micros).unwrap_or(Timestamp::UNIX_EPOCH);
        let (first_seen, last_seen) = (time(first), time(first.saturating_add(lasted)));
        Row { about: about.clone(), first_seen, last_seen, price, list_price, member_price, availability }
    }
}

/// A stretch, ended or not.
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
    /// Filing a stretch again changes nothing, unless it has been seen for longer since.
    pub(super) async fn file_stretch(self, url: &Url, stretch: &Stretch) -> Result<()> {
        let sort = format!("{} {:017}", tag(&stretch.offer.variant), ChunkPosition::of(stretch).0);
        let new = Filed::of(stretch);
        let file = |chunk: Option<Chunk>| {
            let mut rows = chunk.map(|chunk| chunk.rows).unwrap_or_default();
            if rows.iter().any(|row| row.0 == new.0 && row.1 >= new.1) {
                return None;
            }
            rows.retain(|row| row.0 != new.0);
            rows.push(new.clone());
            Some(Chunk { about: About { url: url.clone(), offer: stretch.offer.clone() }, rows })
        };
        self.db.update(&keys::history(url).key(sort), file).await.map(drop)
    }

    /// The stretches of the variant with this tag, or of all, oldest first.
    pub(crate) async fn rows_of(self, page: &ProductPage, variant: Option<&str>) -> Result<Vec<Row>> {
        let (url, mut rows) = (&page.visit.url, Vec::new());
        if page.has_history {
            let mut chunks = self.db.all::<Chunk>(&keys::history(url), variant.unwrap_or_default());
            while let Some(chunk) = chunks.try_next().await? {
                let about = Arc::new(chunk.about);
                rows.extend(chunk.rows.into_iter().map(|filed| filed.into_row(&about)));
            }
        }
        for stretch in &page.prices {
            if variant.is_none_or(|wanted| wanted == tag(&stretch.offer.variant)) {
                let about = Arc::new(About { url: url.clone(), offer: stretch.offer.clone() });
                rows.push(Filed::of(stretch).into_row(&about));
            }
        }
        // A crash can leave a stretch filed while the page goes on with it. The longer one is right.
        rows.sort_by(|a, b| a.identity().cmp(&b.identity()).then(b.last_seen.cmp(&a.last_seen)));
        rows.dedup_by(|a, b| a.identity() == b.identity());
        Ok(rows)
    }
}
