//! Cursors in the numbered lists that an app follows. One that the list does not go on from is refused, since
//! an empty page would tell the app that it had missed nothing.

use mannerly_crawl::{Cursor, NumberedList};

use super::{Problem, paging};

/// The number to read after, for the cursor that an app sent to the list called `name`.
pub(super) async fn after(list: &impl NumberedList, name: &str, sent: Option<&str>) -> Result<u64, Problem> {
    let position = match sent {
        Some("now") => return Ok(list.last_number().await?),
        sent => paging::position(name, sent)?,
    };
    let Some(position) = position else { return Ok(list.start().await?.number) };
    let cursor: Cursor = position.parse().map_err(|_| paging::bad_cursor())?;
    if list.continues(&cursor).await? {
        return Ok(cursor.number);
    }
    Err(Problem::gone(
        "what came after this cursor is not kept: it is too old, or the store has been restored since; \
         start again without a cursor, and read anew what you hold",
    ))
}

/// The cursor of an app that has read through the entry with this number.
pub(super) async fn next(list: &impl NumberedList, name: &str, number: u64) -> Result<String, Problem> {
    Ok(paging::cursor(name, &list.cursor_at(number).await?.to_string()))
}
