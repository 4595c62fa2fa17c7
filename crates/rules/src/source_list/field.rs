//! The names of what an operator can say of a source.

/// Its name is the same in a form, in JSON, above a column and in OPML.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[doc(hidden)]
pub enum SourceField {
    Credit,
    TextSelector,
    LeaveOutSelector,
    Include,
    Exclude,
    Paused,
    Currency,
    Vat,
    Weight,
    MaxAge,
}

impl SourceField {
    pub const ALL: [Self; 10] = [
        Self::Credit,
        Self::TextSelector,
        Self::LeaveOutSelector,
        Self::Include,
        Self::Exclude,
        Self::Paused,
        Self::Currency,
        Self::Vat,
        Self::Weight,
        Self::MaxAge,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Credit => "credit",
            Self::TextSelector => "text_selector",
            Self::LeaveOutSelector => "leave_out_selector",
            Self::Include => "include",
            Self::Exclude => "exclude",
            Self::Paused => "paused",
            Self::Currency => "currency",
            Self::Vat => "vat",
            Self::Weight => "weight",
            Self::MaxAge => "max_age",
        }
    }

    /// What a sentence calls it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Credit => "name",
            Self::TextSelector => "text selector",
            Self::LeaveOutSelector => "leave-out selector",
            Self::Include => "include patterns",
            Self::Exclude => "exclude patterns",
            Self::Paused => "pause",
            Self::Vat => "VAT",
            Self::MaxAge => "maximum age",
            Self::Currency | Self::Weight => self.name(),
        }
    }

    /// The field under a list's heading. An export tells of a pause in `state`.
    pub(super) fn under(heading: &str) -> Option<Self> {
        match heading {
            "state" => Some(Self::Paused),
            "maximum_age" | "maxage" => Some(Self::MaxAge),
            _ => Self::ALL.into_iter().find(|field| field.name() == heading),
        }
    }
}

/// What a value that is not blank sets. Any other `state` than `paused` was not the operator's doing.
pub(super) fn setting(heading: &str, value: &str) -> Option<(SourceField, String)> {
    let value = match heading {
        "state" => value.eq_ignore_ascii_case("paused").then_some("true")?,
        _ => value,
    };
    Some((SourceField::under(heading)?, value.to_owned())).filter(|_| !value.is_empty())
}

/// Patterns as one text, with spaces between them. A space in a pattern becomes `%20`, which matches the same.
#[doc(hidden)]
pub fn join_patterns(patterns: &[impl AsRef<str>]) -> String {
    let escape = |letter: char| match letter.is_whitespace() {
        true => letter.to_string().bytes().map(percent_encoding::percent_encode_byte).collect(),
        false => letter.to_string(),
    };
    let escaped = patterns.iter().map(|pattern| pattern.as_ref().trim().chars().map(escape).collect());
    escaped.collect::<Vec<String>>().join(" ")
}
