//! A source's settings as flags, and in words.

use anyhow::Result;
use mannerly_crawl::Source;
use mannerly_crawl::sources::{SourceEdit, SourceField, written};

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// For a publication: the credit that readers see, in place of the name that it gives itself
    #[arg(long, alias = "credit")]
    name: Option<String>,
    /// For a publication: CSS selectors for the elements that hold an article's text
    #[arg(long, value_name = "SELECTOR")]
    text_selector: Option<String>,
    /// For a publication: CSS selectors for the elements to leave out of the text
    #[arg(long, value_name = "SELECTOR")]
    leave_out_selector: Option<String>,
    /// Fetch only pages that match, such as '/products/*'. May be repeated
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,
    /// Fetch no page that matches. May be repeated
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,
    /// For a shop whose offers name no currency, such as NOK
    #[arg(long, value_name = "CODE")]
    currency: Option<String>,
    /// For a shop that publishes prices without VAT: the percentage to add
    #[arg(long, value_name = "PERCENT")]
    vat: Option<String>,
    /// For a publication: how much it counts in the order of an edition, from 0.1 to 10. The default is 1
    #[arg(long, value_name = "NUMBER", allow_negative_numbers = true)]
    weight: Option<String>,
    /// For a publication: take no new article that is dated longer ago, such as 36h or 7d
    #[arg(long, value_name = "TIME")]
    max_age: Option<String>,
}

impl Settings {
    /// What is not given stays as it is.
    pub(super) fn edit(&self) -> Result<SourceEdit> {
        let fields = [
            (SourceField::Credit, &self.name),
            (SourceField::TextSelector, &self.text_selector),
            (SourceField::LeaveOutSelector, &self.leave_out_selector),
            (SourceField::Currency, &self.currency),
            (SourceField::Vat, &self.vat),
            (SourceField::Weight, &self.weight),
            (SourceField::MaxAge, &self.max_age),
        ];
        let edit =
            SourceEdit::read(fields.into_iter().filter_map(|(field, it)| Some((field, it.as_deref()?))))?;
        let mut given = self.patterns().into_iter().filter(|(_, patterns)| !patterns.is_empty());
        Ok(given.try_fold(edit, |edit, (field, patterns)| edit.with_patterns(field, patterns))?)
    }

    /// Adding a source again with patterns of either kind replaces those of both.
    pub(super) fn edit_for_adding(&self) -> Result<SourceEdit> {
        let has_patterns = !self.include.is_empty() || !self.exclude.is_empty();
        let mut both = self.patterns().into_iter().filter(|_| has_patterns);
        Ok(both.try_fold(self.edit()?, |edit, (field, patterns)| edit.with_patterns(field, patterns))?)
    }

    fn patterns(&self) -> [(SourceField, &[String]); 2] {
        [(SourceField::Include, &self.include), (SourceField::Exclude, &self.exclude)]
    }
}

/// Each of its settings that is not the default.
pub(super) fn in_words(source: &Source) -> Vec<String> {
    let each = |kind: &str, patterns: &[String]| {
        patterns.iter().map(|pattern| format!("{kind} {pattern}")).collect::<Vec<_>>().join("; ")
    };
    let words = |field| {
        let value = written(source, field)?;
        Some(match field {
            SourceField::Paused => return None,
            SourceField::Credit => format!("named {value}"),
            SourceField::Include => each("include", source.scope.include()),
            SourceField::Exclude => each("exclude", source.scope.exclude()),
            SourceField::Currency => format!("in {value}"),
            SourceField::Vat => format!("adds {value}% VAT"),
            _ => format!("{} {value}", field.words()),
        })
    };
    SourceField::ALL.into_iter().filter_map(words).collect()
}
