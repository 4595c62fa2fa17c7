//! Finding the few pages that are worth comparing with one, by an LSH forest. A page is filed under a few
//! paths. Pages with a model number or many words in common share the start of a path, and a search goes
//! down each path until few enough pages are left, so its cost does not grow with the catalogue.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt};
use mannerly_store::{Fingerprint, Item, Key, Range, Record, Result};
use serde::{Deserialize, Serialize};

use super::description::Description;
use super::offers::PageName;
use super::{Matches, keys, model_number};

/// How many orders of an offer's words it is filed under.
const TREES: u32 = 4;
const WORDS: usize = 7;
const NUMBERS: usize = 3;
const MODELS: usize = 3;
const STEPS: usize = 3;
const STEP_DIGITS: usize = 4;

/// For a page with many variants.
const MAX_PATHS: usize = 24;

/// The entries read at one step of one path.
const WINDOW: usize = 32;

const MAX_NEIGHBOURS: usize = 24;
const MAX_NEIGHBOURS_IN_A_SHOP: usize = 16;

/// A partition's name, and the start of a sort key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Path(String, String);

impl Path {
    fn new(tree: char, root: u64, steps: impl Iterator<Item = u64>) -> Self {
        Self(
            format!("{tree}{root:016x}"),
            steps.take(STEPS).map(|step| format!("{:04x}", step as u16)).collect(),
        )
    }

    pub(super) fn all_of<'a>(offers: impl Iterator<Item = &'a Description>) -> Vec<Self> {
        let mut paths = Vec::new();
        for path in offers.flat_map(|offer| Self::by_words(offer).into_iter().chain(Self::by_models(offer))) {
            if paths.len() == MAX_PATHS {
                break;
            } else if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }

    fn by_words(offer: &Description) -> Vec<Self> {
        let terms = offer.words.iter().take(WORDS).chain(offer.numbers.iter().take(NUMBERS));
        // A brand is in the name in one shop, and in its own field in the next.
        let mut terms: Vec<u64> =
            terms.chain([&offer.maker]).filter(|it| !it.is_empty()).map(|it| hash(it)).collect();
        let path = |tree: u32| {
            terms.sort_unstable_by_key(|term| term.rotate_left(16 * tree));
            terms.dedup();
            Some(Self::new(char::from_digit(tree, 10)?, *terms.first()?, terms[1..].iter().copied()))
        };
        (0..TREES).filter_map(path).collect()
    }

    fn by_models(offer: &Description) -> Vec<Self> {
        let mut models: Vec<&String> = offer.model_numbers.iter().chain(&offer.letter_codes).collect();
        models.sort_by_key(|model| (**model != offer.mpn, Reverse(model.len())));
        let maker = &offer.maker[..offer.maker.len().min(4)];
        let path = |model: &String| {
            Self::new('m', hash(model_number::core(model)), [hash(maker), hash(model)].into_iter())
        };
        models.into_iter().take(MODELS).map(path).collect()
    }

    fn key(&self, page: &PageName) -> Key {
        keys::alike(&self.0).key(format!("{} {} {}", self.1, page.hash, page.site))
    }

    /// The entry's page, and how many steps of this path it shares.
    fn closeness(&self, entry: &Item) -> Option<(PageName, usize)> {
        let mut fields = entry.key.sort.splitn(3, ' ');
        let (steps, hash, site) = (fields.next()?, fields.next()?, fields.next()?);
        let shared = steps.bytes().zip(self.1.bytes()).take_while(|(a, b)| a == b).count() / STEP_DIGITS;
        Some((PageName { site: site.to_owned(), hash: hash.to_owned() }, shared))
    }
}

fn hash(text: &str) -> u64 {
    Fingerprint::of(text).first_half()
}

/// Its key says it all.
#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {}

impl Record for Entry {}

/// The paths that a page may be filed under, so that it can be removed from them.
#[derive(Serialize, Deserialize)]
pub(crate) struct Filing(Vec<Path>);

impl Record for Filing {}

fn filing_key(page: &PageName) -> Key {
    keys::compared(&page.site).key(&page.hash)
}

impl Matches<'_> {
    pub(super) async fn is_filed(self, page: &PageName) -> Result<bool> {
        Ok(self.db.item(&filing_key(page)).await?.is_some())
    }

    pub(super) async fn file(self, page: &PageName, paths: &[Path]) -> Result<()> {
        self.leave_paths(page, paths).await?;
        self.db.put(filing_key(page), &Filing(paths.to_vec())).await?;
        try_join_all(paths.iter().map(|path| self.db.put(path.key(page), &Entry {}))).await.map(drop)
    }

    pub(super) async fn unfile(self, page: &PageName) -> Result<()> {
        self.leave_paths(page, &[]).await?;
        self.db.delete(&filing_key(page)).await
    }

    async fn leave_paths(self, page: &PageName, except: &[Path]) -> Result<()> {
        let filed = self.db.get::<Filing>(&filing_key(page)).await?.map_or(Vec::new(), |filing| filing.0);
        for path in filed.iter().filter(|path| !except.contains(path)) {
            self.db.delete(&path.key(page)).await?;
        }
        Ok(())
    }

    /// Pages of other shops, nearest first.
    pub(super) async fn neighbours(self, page: &PageName, paths: &[Path]) -> Result<Vec<PageName>> {
        let mut closeness = BTreeMap::<PageName, usize>::new();
        for found in try_join_all(paths.iter().map(|path| self.along(page, path))).await? {
            for (other, near) in found.into_iter().filter(|(other, _)| other.site != page.site) {
                *closeness.entry(other).or_default() += near;
            }
        }
        let mut nearest: Vec<_> = closeness.into_iter().collect();
        nearest.sort_by_key(|(_, closeness)| Reverse(*closeness));
        let mut taken = HashMap::<String, usize>::new();
        let has_space = |other: &PageName| {
            let count = taken.entry(other.site.clone()).or_default();
            *count += 1;
            *count <= MAX_NEIGHBOURS_IN_A_SHOP
        };
        Ok(nearest.into_iter().map(|(other, _)| other).filter(has_space).take(MAX_NEIGHBOURS).collect())
    }

    /// The pages near this one on a path, each with a weight.
    async fn along(self, page: &PageName, path: &Path) -> Result<HashMap<PageName, usize>> {
        let range = |steps: &str| keys::alike(&path.0).range(steps, WINDOW);
        let ways_down = (0..=path.1.len()).step_by(STEP_DIGITS).map(|digits| range(&path.1[..digits]));
        // Where even the whole path is crowded, each page takes those that follow it.
        let ranges: Vec<Range> = ways_down.chain([range(&path.1).after(&path.key(page).sort)]).collect();
        let mut found = HashMap::new();
        for range in ranges {
            let entries: Vec<Item> = self.db.all_items(range).take(WINDOW).try_collect().await?;
            found.extend(entries.iter().filter_map(|entry| path.closeness(entry)));
            if entries.len() < WINDOW {
                break;
            }
        }
        // A likeness tells more the fewer pages have it, and a model number more than a word.
        let weight = if path.0.starts_with('m') { 3000 } else { 1000 };
        let as_close = |steps: usize| found.values().filter(|other| **other >= steps).count();
        Ok(found
            .iter()
            .map(|(page, steps)| (page.clone(), weight * (1 + steps) / as_close(*steps)))
            .collect())
    }
}
