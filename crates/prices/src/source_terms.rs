//! What the operator says of a source's prices where its pages are silent: their currency, and the VAT to add.

use std::str::FromStr;

use mannerly_engine::{Source, Sources};
use mannerly_extract::{Money, Offer};
use mannerly_store::StoreError;
use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};

use crate::pages::Prices;
use crate::pages::page::ProductPage;

/// A source's currency and VAT. With neither, its pages are taken as they are.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SourceTerms {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    currency: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vat: Option<Decimal>,
}

/// Why a currency or a rate of VAT is refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidSourceTerms(String);

impl SourceTerms {
    /// Those that `source` has now.
    pub fn of(source: &Source) -> Self {
        Self { currency: source.currency.clone(), vat: source.vat.as_deref().and_then(|it| it.parse().ok()) }
    }

    /// For offers that name no currency: three letters, such as `NOK`. Blank or `none` takes it away.
    pub fn with_currency(self, code: &str) -> Result<Self, InvalidSourceTerms> {
        let currency = given(code).map(currency_code).transpose();
        Ok(Self { currency: currency.map_err(|why| InvalidSourceTerms(format!("currency: {why}")))?, ..self })
    }

    /// For offers that do not say that they include VAT: a percentage, such as `25`. Blank or `none` takes it away.
    pub fn with_vat(self, percent: &str) -> Result<Self, InvalidSourceTerms> {
        let read = |text: &str| {
            let number = Decimal::from_str(text.trim_end_matches('%').trim().replace(',', ".").as_str()).ok();
            // Below one is a fraction, which was meant as a hundred times more.
            let rate = number.filter(|it| (Decimal::ONE..=Decimal::ONE_HUNDRED).contains(it));
            let why = "VAT: give a percentage from 1 to 100, such as 25 or 25.5";
            rate.map(|it| it.round_dp(3).normalize()).ok_or_else(|| InvalidSourceTerms(why.into()))
        };
        Ok(Self { vat: given(percent).map(read).transpose()?, ..self })
    }

    /// As a source stores it.
    #[doc(hidden)]
    pub fn written_currency(&self) -> Option<String> {
        self.currency.clone()
    }

    /// As a source stores it.
    #[doc(hidden)]
    pub fn written_vat(&self) -> Option<String> {
        self.vat.map(|percent| percent.to_string())
    }

    pub(crate) fn apply(&self, offer: &mut Offer) {
        offer.currency = offer.currency.take().or_else(|| self.currency.clone());
        let Some(percent) = self.vat.filter(|_| offer.vat_included != Some(true)) else { return };
        for amount in
            [&mut offer.price, &mut offer.list_price, &mut offer.member_price, &mut offer.unit_price]
        {
            *amount = amount.map(|net| {
                let gross = Decimal::from(net) * (Decimal::ONE + percent / Decimal::ONE_HUNDRED);
                Money::from(gross.round_dp_with_strategy(2, RoundingStrategy::MidpointAwayFromZero))
            });
        }
        (offer.vat_included, offer.vat_added) = (Some(true), Some(percent));
    }

    /// Whether the page's prices were read on these terms, so that a 304 can confirm them.
    pub(crate) fn were_applied_to(&self, page: &ProductPage) -> bool {
        page.prices.iter().map(|interval| &interval.offer).all(|offer| {
            let is_the_shops_own = offer.vat_added.is_none() && offer.vat_included == Some(true);
            (is_the_shops_own || offer.vat_added == self.vat)
                && (offer.currency.is_some() || self.currency.is_none())
        })
    }
}

impl Prices<'_> {
    /// They hold from each page's next visit. Says whether they differ from those that `source` had.
    #[deprecated = "use SourceEdit in mannerly-crawl"]
    pub async fn set_source_terms(self, source: &Source, terms: &SourceTerms) -> Result<bool, StoreError> {
        Sources::new(self.db)
            .set_price_terms(source, terms.currency.as_deref(), terms.written_vat().as_deref())
            .await
    }
}

fn given(text: &str) -> Option<&str> {
    Some(text.trim()).filter(|text| !text.is_empty() && !text.eq_ignore_ascii_case("none"))
}

pub(crate) fn currency_code(text: &str) -> Result<String, String> {
    let is_code = text.len() == 3 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_code.then(|| text.to_ascii_uppercase()).ok_or("give its three letters, such as NOK".into())
}
