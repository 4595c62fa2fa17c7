//! Registering addresses, whether they were typed or listed in a file.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use futures_util::{StreamExt, TryStreamExt, stream};
use mannerly_engine::{OptOuts, Source, SourceId, Sources};
use mannerly_rules::source_list::{Listed, SourceField, parse_source};
use mannerly_store::{Database, StoreError};
use url::Url;

use super::edit::{EditFailure, SourceEdit};
use super::registry::{NotFound, Registry};
use super::results::{Registered, Rejected, Results};
use super::setting::InvalidEdit;

const WRITES_AT_ONCE: usize = 16;

/// What one line asks for.
struct Step {
    listed: Listed,
    given: Url,
    source: Source,
    is_new: bool,
    edit: SourceEdit,
    /// The same with the name that the list has, which alone never makes two lines disagree.
    named: Result<SourceEdit, InvalidEdit>,
}

/// Registers each line's address, unless some spelling of it is, and sets `for_all` and then the line's own
/// fields on it. One bad line stops no other, and doing it twice changes nothing.
pub async fn register(
    db: &Database,
    lines: Vec<Listed>,
    for_all: &SourceEdit,
) -> Result<Results, StoreError> {
    let (mut registry, mut results) = (Registry::read(db).await?, Results::default());
    let (mut steps, mut repeats) = (Vec::<Step>::new(), Vec::new());
    let mut first_steps: HashMap<SourceId, usize> = HashMap::new();
    for listed in lines {
        let step = match Step::plan(&listed, for_all, &mut registry, db) {
            Ok(step) => step,
            Err(why) => {
                results.rejected.push(Rejected { listed, why });
                continue;
            }
        };
        match first_steps.entry(step.source.id.clone()) {
            Entry::Vacant(place) => {
                place.insert(steps.len());
                steps.push(step);
            }
            Entry::Occupied(first) if step.edit.is_empty() || step.edit == steps[*first.get()].edit => {
                repeats.push((*first.get(), step));
            }
            Entry::Occupied(first) => {
                let line = steps[*first.get()].listed.line;
                let why = format!("line {line} has the same source, with other settings");
                results.rejected.push(Rejected { listed, why });
            }
        }
    }
    let taken = stream::iter(steps).map(|step| step.take(db)).buffered(WRITES_AT_ONCE).boxed();
    let mut done: Vec<Result<Registered, Rejected>> = taken.try_collect().await?;
    for (first, Step { listed, given, .. }) in repeats {
        let repeat = match &done[first] {
            Ok(first) => Ok(Registered {
                line: listed.line,
                given,
                is_new: false,
                changed: Vec::new(),
                bad_name: None,
                ..first.clone()
            }),
            Err(first) => Err(Rejected { listed, why: first.why.clone() }),
        };
        done.push(repeat);
    }
    for result in done {
        match result {
            Ok(registered) => results.registered.push(registered),
            Err(rejected) => results.rejected.push(rejected),
        }
    }
    results.registered.sort_by_key(|it| it.line);
    results.rejected.sort_by_key(|it| it.listed.line);
    Ok(results)
}

impl Step {
    /// A new source goes into `registry`, so that later lines find it.
    fn plan(
        listed: &Listed,
        for_all: &SourceEdit,
        registry: &mut Registry,
        db: &Database,
    ) -> Result<Self, String> {
        if let Some(fault) = listed.fault {
            return Err(fault.to_string());
        }
        let (given, spelling) = parse_source(&listed.text).map_err(|why| why.to_string())?;
        let edit =
            listed.fields.iter().try_fold(for_all.clone(), |edit, (field, typed)| edit.with(*field, typed));
        let edit = edit.map_err(|why| why.to_string())?;
        let name = |edit: SourceEdit, name: &String| edit.with(SourceField::Credit, name);
        let named = listed.name.iter().try_fold(edit.clone(), name);
        let known = match registry.matching(&given)[..] {
            [first, second, ..] if !edit.is_empty() || listed.name.is_some() => {
                return Err(NotFound::Ambiguous(first.url.to_string(), second.url.to_string()).to_string());
            }
            [first, ..] => Some(first.clone()),
            [] => None,
        };
        let is_new = known.is_none();
        let source = known.unwrap_or_else(|| Source::new(&given, &spelling, db.now()));
        if is_new {
            registry.insert(source.clone());
        }
        Ok(Self { listed: listed.clone(), given, source, is_new, edit, named })
    }

    async fn take(self, db: &Database) -> Result<Result<Registered, Rejected>, StoreError> {
        match self.write(db).await {
            Ok((source, is_new, changed)) => {
                let opt_out = OptOuts::new(db).covering(&source.url).await?.map(|opt_out| opt_out.domain);
                Ok(Ok(Registered {
                    line: self.listed.line,
                    given: self.given,
                    source,
                    is_new,
                    changed,
                    bad_name: self.named.err(),
                    opt_out,
                }))
            }
            Err(EditFailure::Store(error)) => Err(error),
            Err(why) => Ok(Err(Rejected { listed: self.listed, why: why.to_string() })),
        }
    }

    /// A new source is stored with its settings, so that no run meets it without its patterns or its pause.
    async fn write(&self, db: &Database) -> Result<(Source, bool, Vec<SourceField>), EditFailure> {
        let edit = self.named.as_ref().unwrap_or(&self.edit);
        if self.is_new {
            let mut fresh = self.source.clone();
            let changed = edit.apply(&mut fresh)?;
            if Sources::new(db).create(&fresh).await? {
                return Ok((fresh, true, changed));
            }
        } else if edit.is_met_by(&self.source) {
            return Ok((self.source.clone(), false, Vec::new()));
        }
        let edited = edit.store(db, &self.source).await?;
        Ok((edited.source, false, edited.changed))
    }
}
