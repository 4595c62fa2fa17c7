//! A source and its settings as JSON.

use mannerly_crawl::sources::{InvalidEdit, SourceEdit, SourceField};
use mannerly_engine::SourceId;
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use crate::api::time::Time;

/// An address that the operator registered.
#[derive(Serialize, ToSchema)]
pub(super) struct Source {
    id: String,
    /// As it was registered.
    url: String,
    /// `new`, `active`, `rejected` or `paused`.
    state: String,
    /// Why it was rejected, or what went wrong when it was last read.
    #[schema(required)]
    reason: Option<String>,
    /// The name that its listing gives.
    #[schema(required)]
    name: Option<String>,
    /// What is read in place of `url`.
    #[schema(required)]
    feed: Option<String>,
    added_at: Time,
    /// The operator's name for it, which readers see.
    #[schema(required)]
    credit: Option<String>,
    #[schema(required)]
    text_selector: Option<String>,
    #[schema(required)]
    leave_out_selector: Option<String>,
    include: Vec<String>,
    exclude: Vec<String>,
    paused: bool,
    #[schema(required)]
    currency: Option<String>,
    #[schema(required)]
    vat: Option<String>,
    weight: f64,
    #[schema(required)]
    max_age: Option<String>,
}

impl From<mannerly_crawl::Source> for Source {
    fn from(source: mannerly_crawl::Source) -> Self {
        Self {
            id: source.id.as_str().replace(' ', "~"),
            state: source.state().to_string(),
            weight: source.weight(),
            max_age: source.settings.written_max_age(),
            include: source.scope.include().to_vec(),
            exclude: source.scope.exclude().to_vec(),
            url: source.registered_as,
            reason: source.reason,
            name: source.name,
            feed: source.feed.map(String::from),
            added_at: Time(source.added_at),
            credit: source.credit,
            text_selector: source.text_selector,
            leave_out_selector: source.leave_out_selector,
            paused: source.paused,
            currency: source.currency,
            vat: source.vat,
        }
    }
}

pub(super) fn read_id(id: &str) -> Option<SourceId> {
    SourceId::parse(&id.replace('~', " "))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct NewSource {
    /// A feed, home page, shop, sitemap or product page.
    pub(super) url: String,
    #[serde(flatten)]
    #[schema(inline)]
    pub(super) settings: SourceSettings,
}

/// A field that is left out stays as it is, and `null` gives its default back.
#[derive(Default, Deserialize, ToSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SourceSettings {
    /// The name that readers see, of at most 100 characters.
    #[serde(deserialize_with = "or_default")]
    credit: Option<String>,
    /// CSS selectors for the elements that hold an article's text.
    #[serde(deserialize_with = "or_default")]
    text_selector: Option<String>,
    /// CSS selectors for the elements to leave out of the text.
    #[serde(deserialize_with = "or_default")]
    leave_out_selector: Option<String>,
    /// Only pages that match one of these patterns are fetched.
    #[serde(deserialize_with = "or_default")]
    include: Option<Vec<String>>,
    /// No page that matches one of these is.
    #[serde(deserialize_with = "or_default")]
    exclude: Option<Vec<String>>,
    /// `false` also gives a rejected source another look, and wakes a shop's resting pages.
    #[serde(deserialize_with = "or_default")]
    paused: Option<bool>,
    /// For offers that name none, such as `NOK`.
    #[serde(deserialize_with = "or_default")]
    currency: Option<String>,
    /// The percentage to add to prices that lack it, such as `25`.
    #[serde(deserialize_with = "or_default")]
    vat: Option<String>,
    /// How much it counts in the order of an edition, from 0.1 to 10.
    #[serde(deserialize_with = "weight")]
    weight: Option<f64>,
    /// No new article that is dated longer ago is taken. Such as `36h` or `7d`.
    #[serde(deserialize_with = "or_default")]
    max_age: Option<String>,
}

/// So that `null` differs from a field that is left out.
fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    json: D,
) -> Result<Option<T>, D::Error> {
    Ok(Some(Option::deserialize(json)?.unwrap_or_default()))
}

fn weight<'de, D: Deserializer<'de>>(json: D) -> Result<Option<f64>, D::Error> {
    Ok(Option::deserialize(json)?.or(Some(1.0)))
}

impl SourceSettings {
    pub(super) fn edit(self) -> Result<SourceEdit, InvalidEdit> {
        let fields = [
            (SourceField::Credit, self.credit),
            (SourceField::TextSelector, self.text_selector),
            (SourceField::LeaveOutSelector, self.leave_out_selector),
            (SourceField::Paused, self.paused.map(|it| it.to_string())),
            (SourceField::Currency, self.currency),
            (SourceField::Vat, self.vat),
            (SourceField::Weight, self.weight.map(|it| it.to_string())),
            (SourceField::MaxAge, self.max_age),
        ];
        let edit = SourceEdit::read(fields.iter().filter_map(|(field, it)| Some((*field, it.as_deref()?))))?;
        let patterns = [(SourceField::Include, self.include), (SourceField::Exclude, self.exclude)];
        let mut given = patterns.into_iter().filter_map(|(field, patterns)| Some((field, patterns?)));
        given.try_fold(edit, |edit, (field, patterns)| edit.with_patterns(field, &patterns))
    }
}
