//! JSON Feed. Read here because feed-rs refuses the whole feed over one odd item.

use serde_json::Value;
use url::Url;

use super::{Entry, Listing, ListingKind, MAX_FEED_ENTRIES, id, is_absolute, resolve, title};
use crate::{date, json_ld};

/// `None` if the text is not a JSON Feed.
pub(super) fn read(text: &str, url: &Url) -> Option<Listing> {
    let feed =
        json_ld::parse(Some(text.trim_start()).filter(|text| text.starts_with('{'))?).into_iter().next()?;
    feed["version"].as_str().filter(|version| version.contains("jsonfeed.org"))?;

    let entry = |item: &Value| {
        let links = [
            item["url"].as_str(),
            item["id"].as_str().filter(|id| is_absolute(id)),
            item["external_url"].as_str(),
        ];
        let entry = Entry::new(
            links.into_iter().flatten().find_map(|link| resolve(url, link))?,
            item["title"].as_str().and_then(title),
            ["date_published", "date_modified"].iter().find_map(|key| date::parse(item[key].as_str()?)),
        );
        Some(Entry {
            // Older feeds give a number.
            id: item["id"].as_str().and_then(id).or_else(|| Some(item["id"].as_number()?.to_string())),
            modified: item["date_modified"].as_str().and_then(date::parse),
            ..entry
        })
    };
    Some(Listing {
        title: feed["title"].as_str().and_then(title),
        home: feed["home_page_url"].as_str().and_then(|link| resolve(url, link)),
        entries: feed["items"]
            .as_array()
            .into_iter()
            .flatten()
            .take(MAX_FEED_ENTRIES)
            .filter_map(entry)
            .collect(),
        ..Listing::empty(ListingKind::Feed)
    })
}
