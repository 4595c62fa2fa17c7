//! Finding products by the starts of their words.

use futures_util::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use mannerly_extract::Offer;
use mannerly_store::{Key, PAGE, READS_AT_ONCE, Range, Result};
use url::Url;

use super::index::{EVERY_PRODUCT, page_key};
use super::{Catalog, words};
use crate::keys;
use crate::pages::page::{Gone, ProductPage};

/// How many index entries one search looks through before it hands back a cursor.
const MAX_ENTRIES: usize = 20_000;

/// One shop's page, with its first variant.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ProductHit {
    /// The product page, after redirects.
    pub url: Url,
    /// The page's first variant, as last confirmed.
    pub offer: Offer,
    /// The latest visit that found this offer.
    pub last_confirmed: Timestamp,
    /// Set if the shop no longer offers it.
    pub gone: Option<Gone>,
}

/// One page of search results.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct ProductSearch {
    /// In the order of the index, not by relevance.
    pub hits: Vec<ProductHit>,
    /// Where to go on from, with the same text. There may be one even when there are no hits.
    pub next: Option<String>,
}

impl Catalog<'_> {
    /// Up to `limit` pages that have a word starting with each word of `text`; any page, if it is blank.
    pub async fn search(self, text: &str, after: Option<&str>, limit: usize) -> Result<ProductSearch> {
        let (wanted, limit) = (words::of_text(text), limit.max(1));
        if wanted.is_empty() && !text.trim().is_empty() {
            return Ok(ProductSearch::default());
        }
        // A cursor starts with the number of the word whose entries it points into.
        let cursor = after.and_then(|after| after.split_once(' ')).and_then(|(number, place)| {
            let number: usize = number.parse().ok()?;
            let lead = wanted.get(number).map_or(EVERY_PRODUCT, String::as_str);
            let fits = place.len() < 1000 && place.bytes().all(|byte| (b' '..=b'~').contains(&byte));
            (fits && place.starts_with(lead)).then_some((number, place))
        });
        let number = match cursor {
            Some((number, _)) => number,
            None => self.rarest(&wanted).await?,
        };
        let lead = wanted.get(number).map_or(EVERY_PRODUCT, String::as_str);
        let mut range = cursor.into_iter().fold(entries_of(lead), |range, (_, place)| range.after(place));
        let (mut found, mut next) = (Vec::new(), None);
        for _ in 0..MAX_ENTRIES / PAGE {
            let places = self.db.index_entries(&range).await?;
            let last = places.last().filter(|_| places.len() == PAGE).map(|(place, _)| place.clone());
            found.extend(places.into_iter().filter(|(place, _)| matches(place, lead, &wanted)));
            if found.len() > limit {
                found.truncate(limit);
                next = found.last().map(|(place, _)| place.clone());
                break;
            }
            next = last;
            let Some(last) = &next else { break };
            range = range.after(last);
        }
        let hits = stream::iter(found)
            .map(|(place, entry)| self.hit(place, entry))
            .buffered(READS_AT_ONCE)
            .try_filter_map(|hit| std::future::ready(Ok(hit)));
        Ok(ProductSearch {
            hits: hits.try_collect().await?,
            next: next.map(|place| format!("{number} {place}")),
        })
    }

    /// The word with the fewest entries as far as one read shows, or else the longest.
    async fn rarest(self, wanted: &[String]) -> Result<usize> {
        if wanted.len() < 2 {
            return Ok(0);
        }
        let count =
            |word| async move { self.db.index_entries(&entries_of(word)).await.map(|places| places.len()) };
        let counts = futures_util::future::try_join_all(wanted.iter().map(String::as_str).map(count)).await?;
        let rarity = |number: &usize| (counts[*number], std::cmp::Reverse(wanted[*number].len()));
        Ok((0..wanted.len()).min_by_key(rarity).unwrap_or(0))
    }

    async fn hit(self, place: String, entry: Key) -> Result<Option<ProductHit>> {
        let page = self.db.get::<ProductPage>(&page_key(&entry)).await?;
        Ok(page.filter(|page| words::of_page(page) == parts(&place).1).and_then(|page| {
            let interval = page.prices.into_iter().next()?;
            let (url, gone) = (page.visit.url, page.gone);
            Some(ProductHit { url, offer: interval.offer, last_confirmed: interval.last_seen, gone })
        }))
    }
}

fn entries_of(word: &str) -> Range {
    keys::by_word(word).range(word, PAGE)
}

/// The word that an index key is under, and all its page's words.
fn parts(place: &str) -> (&str, Vec<&str>) {
    let mut parts = place.split_whitespace();
    let own = parts.next().unwrap_or_default();
    let (_shuffle, _page) = (parts.next(), parts.next_back());
    (own, parts.collect())
}

/// A page with both "boot" and "boots" is found under the first of them only.
fn matches(place: &str, lead: &str, wanted: &[String]) -> bool {
    let (own, words) = parts(place);
    let first_with = |start: &str| words.iter().find(|word| word.starts_with(start));
    first_with(lead).is_none_or(|first| *first == own)
        && wanted.iter().all(|start| first_with(start).is_some())
}
