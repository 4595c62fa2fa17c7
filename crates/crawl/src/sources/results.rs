//! What came of registering addresses.

use mannerly_engine::Source;
use mannerly_rules::Domain;
use mannerly_rules::source_list::{Listed, SourceField};
use url::Url;

use super::setting::InvalidEdit;

/// What came of each line, in their order.
#[derive(Debug, Default)]
pub struct Results {
    pub registered: Vec<Registered>,
    pub rejected: Vec<Rejected>,
}

/// A line whose source is registered, since now or earlier.
#[derive(Debug, Clone)]
pub struct Registered {
    pub line: usize,
    /// The line's own address.
    pub given: Url,
    pub source: Source,
    pub is_new: bool,
    /// What the line changed. For a new source, all that it has other than the defaults.
    pub changed: Vec<SourceField>,
    /// Why it has not got the name that the list has for it.
    pub bad_name: Option<InvalidEdit>,
    /// The opt-out that keeps it from being visited.
    pub opt_out: Option<Domain>,
}

/// A line that changed nothing.
#[derive(Debug)]
pub struct Rejected {
    pub listed: Listed,
    pub why: String,
}

impl Results {
    pub fn added(&self) -> usize {
        self.registered.iter().filter(|it| it.is_new).count()
    }

    pub fn known(&self) -> usize {
        self.registered.len() - self.added()
    }

    /// How many sources that were there already have other settings now.
    pub fn changed(&self) -> usize {
        self.registered.iter().filter(|it| !it.is_new && !it.changed.is_empty()).count()
    }

    /// For each group of fields that changed, the words before and after a count of sources, and that count.
    pub fn settings(&self) -> impl Iterator<Item = (String, usize, &'static str)> {
        let mut groups = SourceField::ALL.map(SourceField::group).to_vec();
        groups.dedup();
        groups.into_iter().filter_map(|group| {
            let has_it = |it: &&Registered| it.changed.iter().any(|field| field.group() == group);
            let (sources, what) = (self.registered.iter().filter(has_it).count(), group.join(" or "));
            let done = if what.ends_with('s') { "are set" } else { "is set" };
            (sources > 0).then(|| (format!("The {what} of"), sources, done))
        })
    }

    /// What did not go quite as a line has it, in words that follow the line's address and "is".
    pub fn notes(&self) -> impl Iterator<Item = (&Registered, String)> {
        self.registered.iter().flat_map(|it| {
            let respelt = (it.given != it.source.url).then(|| format!("registered as {}", it.source.url));
            let unnamed = it.bad_name.as_ref().map(|why| format!("registered without that {why}"));
            respelt.into_iter().chain(unnamed).map(move |note| (it, note))
        })
    }
}
