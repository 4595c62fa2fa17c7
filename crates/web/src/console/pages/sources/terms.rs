//! What is set on sources as they are added: a shop's currency and VAT, a publication's weight and maximum age.

use std::error::Error;

use mannerly_crawl::{Store, StoreError};
use mannerly_engine::{SourceSettings, Sources};
use mannerly_prices::{Prices, SourceTerms};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;
use url::Url;

use crate::console::format::counted;
use crate::console::receipt::Receipt;
use crate::console::view::View;

/// As typed. One that is blank stays as the source has it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Terms {
    currency: String,
    vat: String,
    weight: String,
    max_age: String,
}

fn given(field: &str) -> impl Iterator<Item = &str> {
    Some(field.trim()).filter(|text| !text.is_empty()).into_iter()
}

impl Terms {
    fn over(
        &self,
        terms: SourceTerms,
        settings: SourceSettings,
    ) -> Result<(SourceTerms, SourceSettings), Box<dyn Error + Send + Sync>> {
        let terms = given(&self.currency).try_fold(terms, SourceTerms::with_currency)?;
        let terms = given(&self.vat).try_fold(terms, SourceTerms::with_vat)?;
        let settings = given(&self.weight).try_fold(settings, SourceSettings::with_weight)?;
        Ok((terms, given(&self.max_age).try_fold(settings, SourceSettings::with_max_age)?))
    }

    pub(super) fn check(&self) -> Result<(), String> {
        self.over(SourceTerms::default(), SourceSettings::default()).map(drop).map_err(|why| why.to_string())
    }

    fn is_for_shops(&self) -> bool {
        given(&self.currency).chain(given(&self.vat)).next().is_some()
    }

    /// Says whether the source's terms changed.
    pub(super) async fn set(&self, store: &Store, url: &Url) -> Result<bool, StoreError> {
        if !self.is_for_shops() && given(&self.weight).chain(given(&self.max_age)).next().is_none() {
            return Ok(false);
        }
        let Some(source) = Sources::new(store).at(url).await? else { return Ok(false) };
        let Ok((terms, settings)) = self.over(SourceTerms::of(&source), source.settings) else {
            return Ok(false);
        };
        Ok(Prices::new(store).set_source_terms(&source, &terms).await?
            | Sources::new(store).set_settings(&source, settings).await?)
    }

    pub(super) fn confirmation(&self, sources: usize) -> String {
        let sources = counted(sources, "source");
        match self.is_for_shops() {
            true => format!("The currency or VAT of {sources} is set, from each page's next visit."),
            false => format!("The weight or maximum age of {sources} is set."),
        }
    }

    /// So that the form can be shown again as it was sent.
    pub(super) fn kept_on(&self, receipt: Receipt) -> Receipt {
        let fields = [
            ("currency", &self.currency),
            ("vat", &self.vat),
            ("weight", &self.weight),
            ("max_age", &self.max_age),
        ];
        fields.into_iter().fold(receipt, |receipt, (name, typed)| receipt.keeping(name, typed.trim()))
    }
}

pub(super) fn fields(view: &View) -> Markup {
    let fields = if view.bot().policy.preset == Preset::News {
        [("weight", "Weight, 0.1 to 10", "1"), ("max_age", "Maximum age", "Such as 7d, or none")]
    } else {
        [("currency", "Currency, if unstated", "Such as NOK"), ("vat", "VAT to add, in %", "Such as 25")]
    };
    html! {
        .fields {
            @for (name, label, example) in fields {
                label { (label) input id=(name) name=(name) value=[view.typed(name)] placeholder=(example); }
            }
        }
    }
}
