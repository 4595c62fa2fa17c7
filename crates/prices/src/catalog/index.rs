//! From codes and words to pages. An entry is stored with its site, where a purge finds it, and is looked up
//! through the table's index. Entries are only hints: a reader checks them against the page.

use std::collections::HashSet;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, IndexKey, Key, PAGE, READS_AT_ONCE, Record, Result};
use serde::{Deserialize, Serialize};
use url::Url;

use super::identity::Code;
use super::{Catalog, words};
use crate::keys;
use crate::pages::history::tag;
use crate::pages::page::ProductPage;

/// A word that every product has, so that all can be browsed.
pub(super) const EVERY_PRODUCT: &str = "*";

#[derive(Serialize, Deserialize)]
struct Term {
    url: Url,
    #[serde(skip)]
    place: Option<IndexKey>,
}

impl Record for Term {
    fn index_key(&self) -> Option<IndexKey> {
        self.place.clone()
    }
}

/// The key of the page that an entry leads to.
pub(super) fn page_key(entry: &Key) -> Key {
    let site = entry.partition.strip_prefix(&keys::terms("").name).unwrap_or_default();
    keys::pages(site).key(entry.sort.split(' ').next().unwrap_or_default())
}

fn entry(url: &Url, name: &str, place: IndexKey) -> (Key, Term) {
    let sort = format!("{} {name}", Fingerprint::of_page(url));
    let key = keys::terms(Site::of(url).as_str()).key(sort);
    (key, Term { url: url.clone(), place: Some(place) })
}

fn codes(page: &ProductPage) -> impl Iterator<Item = (Code, &str)> {
    Code::on_page(page)
}

/// Each index key holds all the page's words, so that one word's entries answer a search for several.
fn word_entries(page: &ProductPage) -> Vec<(Key, Term)> {
    if page.prices.is_empty() {
        return Vec::new();
    }
    let (url, words) = (&page.visit.url, words::of_page(page));
    let (all, id) = (words.join(" "), Fingerprint::of_page(url).to_string());
    let wording = Fingerprint::of(&all);
    let under = |word: &str| {
        // Shuffled: in order of name, all the matches for a second word could lie beyond what a search reads.
        let shuffle = if word == EVERY_PRODUCT { "-" } else { &id[..4] };
        let place = keys::by_word(word).index_key(format!("{word} {shuffle} {all} {id}"));
        entry(url, &format!("{wording} {word}"), place)
    };
    words.iter().map(String::as_str).chain([EVERY_PRODUCT]).map(under).collect()
}

fn is_reworded(old: &ProductPage, new: &ProductPage) -> bool {
    old.prices.is_empty() || words::of_page(old) != words::of_page(new)
}

impl Catalog<'_> {
    /// Writes nothing unless the page has a new code or new words.
    pub(crate) async fn index_page(self, old: &ProductPage, new: &ProductPage) -> Result<()> {
        let url = &new.visit.url;
        let mut entries = if is_reworded(old, new) { word_entries(new) } else { Vec::new() };
        let mut known: HashSet<_> = codes(old).collect();
        for (code, variant) in codes(new).filter(|code| known.insert(*code)) {
            let sort = format!("{} {}", Fingerprint::of_page(url), tag(variant));
            let place = keys::by_code(code).index_key(sort);
            entries.push(entry(url, &format!("{code} {}", tag(variant)), place));
        }
        let put = |(key, term): (Key, Term)| async move { self.db.put(key, &term).await };
        stream::iter(entries).map(Ok).try_for_each_concurrent(READS_AT_ONCE, put).await
    }

    /// Old codes stay: they lead to the history of a variant that has left the page.
    pub(crate) async fn drop_old_words(self, old: &ProductPage, new: &ProductPage) -> Result<()> {
        if is_reworded(old, new) {
            for (key, _) in word_entries(old) {
                self.db.delete(&key).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn unindex_page(self, url: &Url) -> Result<()> {
        let (partition, page) = (keys::terms(Site::of(url).as_str()), Fingerprint::of_page(url));
        self.db.delete_all(&partition, &format!("{page} ")).await
    }

    pub(crate) async fn purge_index(
        self,
        site: &Site,
        is_covered: &(impl Fn(&Url) -> bool + Sync),
    ) -> Result<()> {
        self.db
            .all_items(keys::terms(site.as_str()).range("", PAGE))
            .try_for_each_concurrent(READS_AT_ONCE, |item| async move {
                match self.db.decode::<Term>(&item)? {
                    Some(term) if is_covered(&term.url) => self.db.delete(&item.key).await,
                    _ => Ok(()),
                }
            })
            .await
    }
}
