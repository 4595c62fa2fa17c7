//! What the operator says of a source. It is checked as it is read, and stored in one write.

use std::collections::BTreeMap;

use mannerly_engine::{Source, Sources};
use mannerly_prices::Prices;
use mannerly_rules::Scope;
use mannerly_rules::source_list::{SourceField, join_patterns};
use mannerly_store::{Database, StoreError};

use super::setting::{InvalidEdit, Setting, written};

/// New values for some of a source's fields. The others stay as they are.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct SourceEdit(BTreeMap<SourceField, Setting>);

/// What came of storing an edit.
#[derive(Debug)]
pub struct Edited {
    /// As it is now.
    pub source: Source,
    /// The fields whose values differ from before.
    pub changed: Vec<SourceField>,
    /// How many of a shop's resting pages were woken by resuming it.
    pub woken: usize,
}

/// Why an edit was not stored.
#[derive(Debug, thiserror::Error)]
pub enum EditFailure {
    #[error("that source has been removed")]
    Removed,
    /// It does not go with what the source has.
    #[error(transparent)]
    Invalid(#[from] InvalidEdit),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl SourceEdit {
    /// A value that is blank or `none` gives the default back. Patterns have spaces between them.
    pub fn read<'a>(fields: impl IntoIterator<Item = (SourceField, &'a str)>) -> Result<Self, InvalidEdit> {
        fields.into_iter().try_fold(Self::default(), |edit, (field, typed)| edit.with(field, typed))
    }

    /// Pauses, or resumes. Resuming also gives a rejected source another look.
    pub fn pausing(is_paused: bool) -> Self {
        Self([(SourceField::Paused, Setting::Paused(is_paused))].into())
    }

    pub fn with(mut self, field: SourceField, typed: &str) -> Result<Self, InvalidEdit> {
        self.0.insert(field, Setting::read(field, typed)?);
        self.scope_over(&Scope::default())?;
        Ok(self)
    }

    /// For patterns that were given one by one, of which none may be blank.
    pub fn with_patterns(self, field: SourceField, patterns: &[String]) -> Result<Self, InvalidEdit> {
        Scope::new(patterns.to_vec(), Vec::new()).map_err(|why| InvalidEdit::of(field, why))?;
        self.with(field, &join_patterns(patterns))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether storing it would do nothing. Resuming may wake pages though no field changes.
    pub(super) fn is_met_by(&self, source: &Source) -> bool {
        !self.resumes() && self.apply(&mut source.clone()).is_ok_and(|changed| changed.is_empty())
    }

    fn resumes(&self) -> bool {
        self.0.get(&SourceField::Paused) == Some(&Setting::Paused(false))
    }

    /// Changes `source` in memory, and names the fields that differ. After an error it is as it was.
    pub fn apply(&self, source: &mut Source) -> Result<Vec<SourceField>, InvalidEdit> {
        let before = source.clone();
        source.scope = self.scope_over(&source.scope)?;
        for setting in self.0.values().cloned() {
            match setting {
                Setting::Credit(name) => source.credit = name,
                Setting::TextSelector(selector) => source.text_selector = selector,
                Setting::LeaveOutSelector(selector) => source.leave_out_selector = selector,
                Setting::Include(_) | Setting::Exclude(_) => {}
                Setting::Paused(true) => source.paused = true,
                Setting::Paused(false) => source.resume(),
                Setting::Currency(code) => source.currency = code,
                Setting::Vat(percent) => source.vat = percent,
                Setting::Weight(given) => source.settings.weight = given.weight,
                Setting::MaxAge(given) => source.settings.max_age = given.max_age,
            }
        }
        Ok(self
            .0
            .keys()
            .copied()
            .filter(|&field| written(&before, field) != written(source, field))
            .collect())
    }

    /// Stores it, and then brings a shop's offers in line with new patterns or the end of a pause.
    pub async fn store(&self, db: &Database, source: &Source) -> Result<Edited, EditFailure> {
        let mut result = Err(EditFailure::Removed);
        let change = |source: &mut Source| {
            let changed = self.apply(source).map_err(EditFailure::from);
            result = changed.map(|changed| Edited { source: source.clone(), changed, woken: 0 });
        };
        let is_stored = Sources::new(db).change(&source.id, change).await?;
        let mut edited = result?;
        if !is_stored && !edited.changed.is_empty() {
            return Err(EditFailure::Removed);
        }
        if edited.changed.iter().any(|field| matches!(field, SourceField::Include | SourceField::Exclude)) {
            Prices::new(db).apply_patterns(&source.url).await?;
        }
        if self.resumes() {
            edited.woken = Prices::new(db).wake_pages(&edited.source).await?;
        }
        Ok(edited)
    }

    fn scope_over(&self, old: &Scope) -> Result<Scope, InvalidEdit> {
        let given = |field, old: &[String]| match self.0.get(&field) {
            Some(Setting::Include(patterns) | Setting::Exclude(patterns)) => patterns.clone(),
            _ => old.to_vec(),
        };
        Scope::new(given(SourceField::Include, old.include()), given(SourceField::Exclude, old.exclude()))
            .map_err(InvalidEdit::named)
    }
}
