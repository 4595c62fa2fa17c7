//! The names of what an operator can say of a source.

/// Words in a heading that mark the column of names, best first.
pub(super) const NAME_WORDS: [&str; 4] = ["name", "navn", "title", "tittel"];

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

    /// What a report calls it, together with the fields that go with it.
    pub fn group(self) -> &'static [&'static str] {
        match self {
            Self::Credit => &["name"],
            Self::TextSelector | Self::LeaveOutSelector => &["selectors"],
            Self::Include | Self::Exclude => &["patterns"],
            Self::Paused => &["pause"],
            Self::Currency | Self::Vat => &["currency", "VAT"],
            Self::Weight | Self::MaxAge => &["weight", "maximum age"],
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

/// Whether `mannerly export` or the API wrote a list with these headings.
pub(super) fn is_export(headings: &[String]) -> bool {
    ["state", "added_at"].iter().all(|name| headings.iter().any(|heading| heading == name))
}

/// Which of the headings is that of the sources' names. In an export, `name` is not the operator's but the listing's.
pub(super) fn name_column(headings: &[String]) -> Option<usize> {
    let is_for = |word: &str, heading: &str| {
        let owners = ["", "feed_", "source_", "site_", "shop_", "publication_"];
        heading.strip_suffix(word).is_some_and(|owner| owners.contains(&owner))
    };
    let column = NAME_WORDS.iter().find_map(|word| headings.iter().position(|heading| is_for(word, heading)));
    column.filter(|_| !is_export(headings) && !headings.iter().any(|heading| heading == "credit"))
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
