//! An item as DynamoDB's attributes. Those named in expressions are not among its reserved words.

use std::collections::HashMap;
use std::str::FromStr;

use aws_sdk_dynamodb::types::AttributeValue::{self, B, N, S};
use jiff::Timestamp;
use mannerly_crawl::items::{IndexKey, Item, Key, StoreError, Table};

pub(super) type Attributes = HashMap<String, AttributeValue>;

pub(super) const PARTITION: &str = "pk";
pub(super) const SORT: &str = "sk";
pub(super) const PLACE_PARTITION: &str = "place_pk";
pub(super) const PLACE_SORT: &str = "place_sk";
pub(super) const REVISION: &str = "rev";
const FORMAT: &str = "format";
/// A string, or bytes if it is compressed.
const BODY: &str = "body";
/// The tables' TTL attribute, in seconds since 1970.
const EXPIRES: &str = "expires";

pub(super) fn from_key(key: &Key) -> Attributes {
    [(PARTITION.to_owned(), S(key.partition.clone())), (SORT.to_owned(), S(key.sort.clone()))].into()
}

pub(super) fn from_item(item: &Item) -> Attributes {
    let place = item.place.as_ref();
    let rest = [
        (REVISION, Some(N(item.revision.to_string()))),
        (FORMAT, Some(N(item.format.to_string()))),
        (BODY, Some(item.packed_body().map_or_else(|| S(item.body.clone()), |packed| B(packed.into())))),
        (EXPIRES, item.expires.map(|time| N(time.as_second().to_string()))),
        (PLACE_PARTITION, place.map(|place| S(place.partition.clone()))),
        (PLACE_SORT, place.map(|place| S(place.sort.clone()))),
    ];
    let present = rest.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
    from_key(&item.key).into_iter().chain(present).collect()
}

pub(super) fn to_item(table: Table, mut stored: Attributes) -> Result<Item, StoreError> {
    let key = to_key(table, &mut stored)?;
    let lacks = |name| lacking(format!("{} / {}", key.partition, key.sort), name);
    let revision = number(&stored, REVISION).ok_or_else(|| lacks(REVISION))?;
    let format = number(&stored, FORMAT).ok_or_else(|| lacks(FORMAT))?;
    let body = match stored.remove(BODY) {
        Some(S(body)) => Some(body),
        Some(B(packed)) => Item::unpack_body(packed.as_ref()).ok(),
        _ => None,
    };
    let body = body.ok_or_else(|| lacks(BODY))?;
    let mut item = Item::new(key, revision, body);
    item.format = format;
    item.expires = number(&stored, EXPIRES).and_then(|second| Timestamp::from_second(second).ok());
    item.place = take_text(&mut stored, PLACE_PARTITION)
        .zip(take_text(&mut stored, PLACE_SORT))
        .map(|(partition, sort)| IndexKey { partition, sort });
    Ok(item)
}

/// A damaged item has an empty body, so that a scan gets past it.
pub(super) fn to_scanned_item(table: Table, stored: Attributes) -> Result<Item, StoreError> {
    to_item(table, stored.clone())
        .or_else(|_| Ok(Item::new(to_key(table, &mut { stored })?, 0, String::new())))
}

pub(super) fn to_index_entry(table: Table, mut stored: Attributes) -> Result<(String, Key), StoreError> {
    Ok((key_part(table, &mut stored, PLACE_SORT)?, to_key(table, &mut stored)?))
}

fn to_key(table: Table, stored: &mut Attributes) -> Result<Key, StoreError> {
    Ok(Key::new(table, key_part(table, stored, PARTITION)?, key_part(table, stored, SORT)?))
}

fn key_part(table: Table, stored: &mut Attributes, name: &str) -> Result<String, StoreError> {
    take_text(stored, name).ok_or_else(|| lacking(format!("in {table:?}"), name))
}

fn take_text(stored: &mut Attributes, name: &str) -> Option<String> {
    match stored.remove(name)? {
        S(text) => Some(text),
        _ => None,
    }
}

fn number<T: FromStr>(stored: &Attributes, name: &str) -> Option<T> {
    stored.get(name)?.as_n().ok()?.parse().ok()
}

fn lacking(key: String, name: &str) -> StoreError {
    StoreError::Damaged { key, cause: format!("its attribute `{name}` is missing or of the wrong type") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_body_is_stored_compressed_and_comes_back_whole() {
        let item = Item::new(Key::new(Table::Texts, "article", "-"), 1, "Blåbær og fløte. ".repeat(500));
        let stored = from_item(&item);
        assert!(stored[BODY].as_b().unwrap().as_ref().len() < 1000);
        assert_eq!(to_item(Table::Texts, stored).unwrap(), item);
    }

    #[test]
    fn an_item_written_by_something_else_is_damaged_and_named() {
        let foreign = from_key(&Key::new(Table::Work, "gate#example.com", "-"));
        let error = to_item(Table::Work, foreign).unwrap_err();
        assert!(
            matches!(&error, StoreError::Damaged { key, .. } if key == "gate#example.com / -"),
            "{error}"
        );
    }
}
