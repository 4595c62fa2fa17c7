//! SQLite's encoding of a row, and what our rows and index entries hold.

use jiff::Timestamp;
use mannerly_store::items::{IndexKey, Item, Key};

use crate::statements::table_named;

#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    Null,
    Integer(i64),
    Text(&'a [u8]),
    Blob(&'a [u8]),
    /// It is cut off, or of a type that we never store.
    Unknown,
}

use Value::{Blob, Integer, Null, Text, Unknown};

pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        value = value << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
    }
    Some(value << 8 | u64::from(*bytes.split_off_first()?))
}

/// Empty if it is no record.
pub(super) fn values(record: &[u8]) -> Vec<Value<'_>> {
    let header = varint(&mut &*record).and_then(|length| record.split_at_checked(length.try_into().ok()?));
    let Some((mut header, mut body)) = header else { return Vec::new() };
    let mut value = |code: u64| {
        let length = match code {
            1..=4 => code,
            5 => 6,
            6 | 7 => 8,
            12.. => (code - 12) / 2,
            _ => 0,
        };
        let Some(bytes) = body.split_off(..usize::try_from(length).unwrap_or(usize::MAX)) else {
            body = &[];
            return Unknown;
        };
        match code {
            0 => Null,
            1..=6 => Integer(
                bytes[1..]
                    .iter()
                    .fold(bytes[0].cast_signed().into(), |sum: i64, it| sum << 8 | i64::from(*it)),
            ),
            8 | 9 => Integer(i64::from(code == 9)),
            12.. if code.is_multiple_of(2) => Blob(bytes),
            13.. => Text(bytes),
            _ => Unknown,
        }
    };
    std::iter::from_fn(|| varint(&mut header)).skip(1).map(&mut value).collect()
}

/// Of a row, or of an entry in the index of keys or in `places`.
pub(super) fn key(values: &[Value<'_>]) -> Option<Key> {
    let (table, partition, sort) = match *values {
        [table, partition, sort, _] | [table, _, _, partition, sort, _] => (table, partition, sort),
        [table, partition, sort, _, _, _, _, _, _, _] => (table, partition, sort),
        _ => return None,
    };
    Some(Key::new(table_named(text(table)?)?, text(partition)?, text(sort)?))
}

pub(super) fn item(values: &[Value<'_>]) -> Option<Item> {
    let [_, _, _, Integer(revision), Integer(format), expires, partition, sort, padding, body] = *values
    else {
        return None;
    };
    let mut item = Item::new(key(values)?, revision.cast_unsigned(), text(body)?.to_owned());
    item.format = format.try_into().ok()?;
    item.holds_text = matches!(padding, Blob([_, ..]));
    item.expires = match expires {
        Null => None,
        Integer(second) => Some(Timestamp::from_second(second).ok()?),
        _ => return None,
    };
    item.place = match partition {
        Null => None,
        _ => Some(IndexKey { partition: text(partition)?.into(), sort: text(sort)?.into() }),
    };
    Some(item)
}

fn text(value: Value<'_>) -> Option<&str> {
    match value {
        Text(bytes) => str::from_utf8(bytes).ok(),
        _ => None,
    }
}
