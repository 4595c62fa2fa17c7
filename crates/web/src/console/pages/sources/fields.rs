//! A source's settings as the fields of a form.

use std::collections::HashMap;

use mannerly_crawl::Source;
use mannerly_crawl::sources::{InvalidEdit, SourceEdit, SourceField, written};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use crate::console::receipt::Receipt;
use crate::console::view::View;

/// A field, with its label and an example.
type Input = (SourceField, &'static str, &'static str);

const PATTERNS: &[Input] = &[
    (SourceField::Include, "Only pages that match", "Such as /a/*"),
    (SourceField::Exclude, "No pages that match", "Such as /tag/"),
];

/// Row by row.
const OF_PUBLICATIONS: &[&[Input]] = &[
    &[(SourceField::Credit, "Name that readers see", "The one that it gives itself")],
    &[
        (SourceField::TextSelector, "Text, by CSS selector", "Such as main"),
        (SourceField::LeaveOutSelector, "Leave out, by selector", "Such as .ad"),
    ],
    &[(SourceField::Weight, "Weight, 0.1 to 10", "1"), (SourceField::MaxAge, "Maximum age", "Such as 7d")],
    PATTERNS,
];

const OF_SHOPS: &[&[Input]] = &[
    &[(SourceField::Credit, "Name in the list of sources", "Its site's")],
    &[
        (SourceField::Currency, "Currency, if unstated", "Such as NOK"),
        (SourceField::Vat, "VAT to add, in %", "Such as 25"),
    ],
    PATTERNS,
];

/// The fields of a form that was sent. Those that are no setting are passed over.
#[derive(Default, Deserialize)]
pub(crate) struct Typed(HashMap<String, String>);

impl Typed {
    /// For adding: a blank field leaves a source that is registered as it is.
    pub(in crate::console) fn given(&self) -> Result<SourceEdit, InvalidEdit> {
        SourceEdit::read(self.fields().filter(|(_, typed)| !typed.is_empty()))
    }

    /// For editing: a field that was emptied goes back to its default.
    pub(super) fn all(&self) -> Result<SourceEdit, InvalidEdit> {
        SourceEdit::read(self.fields())
    }

    /// So that the form can be shown again as it was sent.
    pub(in crate::console) fn kept_on(&self, receipt: Receipt) -> Receipt {
        self.fields().fold(receipt, |receipt, (field, typed)| receipt.keeping(field.name(), typed))
    }

    fn fields(&self) -> impl Iterator<Item = (SourceField, &str)> {
        SourceField::ALL.into_iter().filter_map(|field| Some((field, self.0.get(field.name())?.trim())))
    }
}

/// Those that bear on the bot's job, with what a refused form had, or else what `source` has.
pub(super) fn inputs(view: &View, source: Option<&Source>) -> Markup {
    let rows = if view.bot().policy.preset == Preset::News { OF_PUBLICATIONS } else { OF_SHOPS };
    let value =
        |field: SourceField| view.typed(field.name()).map(str::to_owned).or_else(|| written(source?, field));
    html! {
        @for row in rows {
            .fields {
                @for (field, label, example) in *row {
                    label {
                        (label)
                        input id=(field.name()) name=(field.name()) value=[value(*field)] placeholder=(example)
                            spellcheck="false" autocapitalize="off";
                    }
                }
            }
        }
    }
}

/// Whether a refused form had any of them filled in.
pub(super) fn were_typed(view: &View) -> bool {
    SourceField::ALL.iter().any(|field| view.typed(field.name()).is_some_and(|typed| !typed.is_empty()))
}
