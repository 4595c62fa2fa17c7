//! The kept pages that a mistyped or unknown address may have meant, for a person to choose from.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_rules::Site;
use mannerly_store::{READS_AT_ONCE, Result};
use url::Url;

use super::Takedowns;
use super::matching::Identity;

/// This many pages are read for their titles, chosen by their addresses alone.
const SHORTLIST: usize = 200;

/// A page that a job has kept, offered as what a takedown may have meant.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct KeptPage {
    /// The address that it is kept under, which a takedown is sure to match.
    pub url: Url,
    /// What the job calls it, such as its headline.
    pub title: Option<String>,
}

impl Takedowns<'_> {
    /// Up to `most` pages kept from the site of `url`, those whose addresses and titles are most like
    /// it first, and then the latest.
    pub async fn nearest_kept(self, url: &Url, most: usize) -> Result<Vec<KeptPage>> {
        let wanted = trigrams(&url[url::Position::BeforePath..]);
        let shared_by = |text: &str| trigrams(text).intersection(&wanted).copied().collect::<HashSet<_>>();
        let with_shared = |page: Identity| {
            let paths = page.claims.iter().chain([&page.url]).map(|url| &url[url::Position::BeforePath..]);
            (paths.flat_map(shared_by).collect::<HashSet<_>>(), page.url)
        };
        let mut pages: Vec<_> = self.identities(&Site::of(url)).await?.into_iter().map(with_shared).collect();
        // What most of the site's addresses hold, such as `/news/`, says little.
        let mut frequency = HashMap::new();
        pages
            .iter()
            .flat_map(|(shared, _)| shared)
            .for_each(|trigram| *frequency.entry(*trigram).or_insert(0) += 1);
        let likeness = |shared: &HashSet<Trigram>| -> u32 {
            shared.iter().map(|trigram| 1_000_000 / frequency.get(trigram).unwrap_or(&1)).sum()
        };
        pages.sort_by_cached_key(|(shared, _)| Reverse(likeness(shared)));
        pages.truncate(SHORTLIST);

        let read = |(mut shared, url): (HashSet<Trigram>, Url)| async move {
            let described =
                try_join_all(self.keepers.iter().map(|keeper| keeper.describe(self.db, &url))).await?;
            let Some((title, at)) = described.into_iter().flatten().next() else { return Ok(None) };
            let by_address = likeness(&shared);
            shared.extend(title.iter().flat_map(|title| shared_by(title)));
            Result::Ok(Some((Reverse((likeness(&shared), by_address, at)), KeptPage { url, title })))
        };
        let read: Vec<_> = stream::iter(pages).map(read).buffered(READS_AT_ONCE).try_collect().await?;
        let mut kept: Vec<_> = read.into_iter().flatten().collect();
        kept.sort_by_key(|(rank, _)| *rank);
        Ok(kept.into_iter().take(most).map(|(_, page)| page).collect())
    }
}

type Trigram = [char; 3];

/// Every three letters in a row of each word, so that a slip of one letter still leaves most alike.
fn trigrams(text: &str) -> HashSet<Trigram> {
    let lower = text.to_lowercase();
    let words = lower.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let of_word = |word: &str| {
        let letters: Vec<char> = format!(" {word} ").chars().collect();
        letters.array_windows().copied().collect::<Vec<Trigram>>()
    };
    words.flat_map(of_word).collect()
}
