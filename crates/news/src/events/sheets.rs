//! Signatures in the store, many to an item, from which a new process fills its window. Only the holder of
//! the summarizer's lease writes them. A later signature of an article takes the place of an earlier one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use futures_util::TryStreamExt;
use jiff::Timestamp;
use mannerly_store::{DAY, Record, Result, between};
use serde::{Deserialize, Serialize};

use super::signature::Signature;
use super::window::{MAX_ARTICLES, Place, Window};
use super::{Events, keys};

pub(super) const DAYS_REMEMBERED: u32 = 7;

/// About a megabyte.
const SHEETS_AT_ONCE: usize = 150;

#[derive(Serialize, Deserialize)]
struct Sheet {
    /// In base 64.
    signatures: String,
    /// No later than any of their texts.
    expires: Timestamp,
}

impl Record for Sheet {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

/// A sheet's number is the microsecond in which it was written, or a later one. The newest sorts first.
fn sort_key(number: i64) -> String {
    format!("{:019}", i64::MAX - number)
}

impl Events<'_> {
    /// Adds the sheets that were written since the window's last.
    pub(super) async fn read_sheets(self, window: &mut Window) -> Result<()> {
        let now = self.db.now();
        let oldest = (now - DAYS_REMEMBERED * DAY).as_microsecond().max(window.last_sheet + 1);
        let mut items =
            self.db.all_items(keys::sheets().range("", SHEETS_AT_ONCE).through(&sort_key(oldest)));
        let (mut sheets, mut count) = (Vec::new(), 0);
        while count < MAX_ARTICLES
            && let Some(item) = items.try_next().await?
        {
            let number = item.key.sort.parse().map_or(0, |countdown: i64| i64::MAX - countdown);
            window.last_sheet = window.last_sheet.max(number);
            // A damaged sheet costs a few articles their company, and must not stop all summaries.
            let Ok(Some(sheet)) = self.db.decode::<Sheet>(&item) else { continue };
            let bytes = STANDARD_NO_PAD.decode(&sheet.signatures).unwrap_or_default();
            let mut rest = bytes.as_slice();
            let signatures: Vec<_> = std::iter::from_fn(|| Signature::read(&mut rest)).collect();
            count += signatures.len();
            sheets.push((signatures, sheet.expires));
        }
        for (signatures, expires) in sheets.into_iter().rev() {
            for (signature, event) in signatures {
                let place = window.insert(signature, expires);
                window.label(place, Some(event));
            }
        }
        window.prune(now);
        Ok(())
    }

    /// Stores the entries at `places`, in that order, on as few sheets as their expiry allows.
    pub(super) async fn write_sheets(self, window: &mut Window, places: &[Place]) -> Result<()> {
        let now = self.db.now();
        let mut left = places.to_vec();
        while let Some(expires) = left.iter().map(|place| window[*place].expires).min() {
            // So that none loses more than a quarter of its time.
            let latest = expires + between(now, expires) / 3;
            let mut bytes = Vec::new();
            for place in left.extract_if(.., |place| window[*place].expires <= latest) {
                if let Some(event) = &window[place].event {
                    window[place].signature.write(event, &mut bytes);
                }
            }
            let sheet = Sheet { signatures: STANDARD_NO_PAD.encode(&bytes), expires };
            while !bytes.is_empty() {
                window.last_sheet = now.as_microsecond().max(window.last_sheet + 1);
                if self.db.create(keys::sheets().key(sort_key(window.last_sheet)), &sheet).await? {
                    break;
                }
            }
        }
        Ok(())
    }
}
