//! Released ways to change a source, kept for the programs that use them. New code uses `SourceEdit` in `crawl`.

use std::collections::HashMap;

use mannerly_rules::table::{Row, Table};
use mannerly_store::StoreError;
use url::Url;

use super::settings::{InvalidSourceSetting, SourceSettings};
use super::{Source, Sources};

const WEIGHT: [&str; 1] = ["weight"];
const MAX_AGE: [&str; 3] = ["max_age", "maximum_age", "maxage"];

/// What each line sets. A list may have neither column.
#[derive(Default)]
#[doc(hidden)]
pub struct SettingsColumns(Option<HashMap<usize, Result<ListedSettings, InvalidSourceSetting>>>);

/// One line's cells, which are valid. One that is blank leaves the source as it is.
#[derive(Clone, Default, PartialEq)]
#[doc(hidden)]
pub struct ListedSettings {
    weight: Option<String>,
    max_age: Option<String>,
}

impl SettingsColumns {
    pub fn read(list: &[u8]) -> Self {
        let table = Table::read(list, &[&[&WEIGHT[..], &MAX_AGE].concat()]).ok();
        Self(table.map(|table| table.rows().map(|row| (row.line, ListedSettings::of(&row))).collect()))
    }

    pub fn on_line(&self, line: usize) -> Result<ListedSettings, InvalidSourceSetting> {
        let Some(lines) = &self.0 else { return Ok(ListedSettings::default()) };
        // An open quote has swallowed the line.
        lines.get(&line).cloned().unwrap_or(Err(InvalidSourceSetting::Misaligned))
    }
}

impl ListedSettings {
    fn of(row: &Row<'_>) -> Result<Self, InvalidSourceSetting> {
        if row.overflows() {
            return Err(InvalidSourceSetting::Misaligned);
        }
        let cell = |names| row.get(names).map(str::to_owned);
        let listed = Self { weight: cell(&WEIGHT), max_age: cell(&MAX_AGE) };
        listed.over(SourceSettings::default()).map(|_| listed)
    }

    fn over(&self, settings: SourceSettings) -> Result<SourceSettings, InvalidSourceSetting> {
        let settings = self.weight.as_deref().into_iter().try_fold(settings, SourceSettings::with_weight)?;
        self.max_age.as_deref().into_iter().try_fold(settings, SourceSettings::with_max_age)
    }
}

impl SourceSettings {
    /// `None` for the usual one.
    pub fn unusual_weight(&self) -> Option<f64> {
        self.weight
    }
}

impl Sources<'_> {
    /// Says whether anything changed.
    pub async fn set_settings(self, source: &Source, settings: SourceSettings) -> Result<bool, StoreError> {
        self.change(&source.id, |source| source.settings = settings).await
    }

    /// Says whether anything changed.
    pub async fn set_price_terms(
        self,
        source: &Source,
        currency: Option<&str>,
        vat: Option<&str>,
    ) -> Result<bool, StoreError> {
        self.change(&source.id, |source| {
            (source.currency, source.vat) = (currency.map(Into::into), vat.map(Into::into))
        })
        .await
    }

    /// Says whether anything changed for the source at `url`.
    pub async fn set_listed(self, url: &Url, listed: ListedSettings) -> Result<bool, StoreError> {
        if listed == ListedSettings::default() {
            return Ok(false);
        }
        let Some(source) = self.at(url).await? else { return Ok(false) };
        self.set_settings(&source, listed.over(source.settings).unwrap_or(source.settings)).await
    }
}
