//! Page sizes, and opaque cursors.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::Deserialize;
use utoipa::IntoParams;

use super::Problem;

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

/// DynamoDB's limit for a sort key is 1,024.
const MAX_POSITION_BYTES: usize = 900;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Wanted {
    #[param(value_type = Option<u32>, minimum = 1, maximum = 200, default = 50)]
    pub(crate) limit: Option<String>,
    /// The `next_cursor` of the page before.
    pub(crate) cursor: Option<String>,
}

/// A page of a list that is in memory, in the order of `key`, and the cursor of the next. Keys are unique and
/// printable ASCII, so that a change to the list between two pages skips and repeats nothing else.
pub(crate) fn page_of<T>(
    list: &str,
    mut items: Vec<T>,
    key: impl Fn(&T) -> String,
    wanted: &Wanted,
) -> Result<(Vec<T>, Option<String>), Problem> {
    let (limit, after) = (limit(wanted.limit.as_deref())?, position(list, wanted.cursor.as_deref())?);
    items.retain(|item| after.as_ref().is_none_or(|after| key(item) > *after));
    items.sort_by_cached_key(&key);
    let next = (items.len() > limit).then(|| cursor(list, &key(&items[limit - 1])));
    items.truncate(limit);
    Ok((items, next))
}

pub(crate) fn limit(given: Option<&str>) -> Result<usize, Problem> {
    let Some(given) = given else { return Ok(DEFAULT_LIMIT) };
    let limit = given.parse().ok().filter(|limit| (1..=MAX_LIMIT).contains(limit));
    limit.ok_or_else(|| Problem::bad_request(format!("limit must be a whole number from 1 to {MAX_LIMIT}")))
}

/// `position` is printable ASCII. `list` keeps one list's cursor from being used on another.
pub(crate) fn cursor(list: &str, position: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(format!("{list}:{position}"))
}

/// What [`cursor`] was given.
pub(crate) fn position(list: &str, cursor: Option<&str>) -> Result<Option<String>, Problem> {
    let read = |cursor: &str| {
        let text = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(cursor).ok()?).ok()?;
        let position = text.strip_prefix(list)?.strip_prefix(':')?;
        let is_printable = position.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        (is_printable && (1..=MAX_POSITION_BYTES).contains(&position.len())).then(|| position.to_owned())
    };
    cursor.map(|cursor| read(cursor).ok_or_else(bad_cursor)).transpose()
}

pub(crate) fn bad_cursor() -> Problem {
    Problem::bad_request("cursor must be the next_cursor of an earlier page of this list, unchanged")
}
