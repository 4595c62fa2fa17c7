//! `mannerly sources add` and `import`

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use mannerly_crawl::sources::{Registered, SourceEdit, register};
use mannerly_rules::source_list::{self, List, Listed};

use super::settings::Settings;
use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::{counted, printable, say};

pub(super) async fn add(urls: &[String], settings: &Settings, deployment: &Deployment) -> Result<()> {
    let edit = settings.edit_for_adding()?;
    let lines = (1..).zip(urls).map(|(line, typed)| Listed::new(line, typed)).collect();
    let store = deployment.store().await?;
    let (results, mut rejects) = (register(&store, lines, &edit).await?, Rejects::default());
    for rejected in &results.rejected {
        rejects.add(rejected.listed.label(), &rejected.why);
    }
    for registered in &results.registered {
        note_opt_out(registered);
        note_failing_spelling(registered);
        say!("{}", report(registered))?;
    }
    rejects.finish()
}

fn report(Registered { given, source, is_new, changed, .. }: &Registered) -> String {
    let mut groups: Vec<_> = changed.iter().map(|field| field.group()).collect();
    groups.dedup();
    let (url, changed) = (&source.url, groups.concat());
    let which = if given == url { url.to_string() } else { format!("{given}, as {url}") };
    match changed.split_last() {
        _ if *is_new => format!("added {url}"),
        None => format!("already registered: {which}"),
        Some((only, [])) => format!("set the {only} of {which}"),
        Some((last, others)) => format!("set the {} and {last} of {which}", others.join(", ")),
    }
}

pub(super) async fn import(file: &Path, deployment: &Deployment) -> Result<()> {
    let list = read_list(file).with_context(|| format!("cannot import {}", file.display()))?;
    let store = deployment.store().await?;
    let results = register(&store, list.entries, &SourceEdit::default()).await?;
    let place = |listed: &Listed| format!("line {}, \"{}\"", listed.line, printable(listed.label(), 150));
    for listed in &list.passed_over {
        eprintln!("note: {}: passed over as a title or heading", place(listed));
    }
    for (Registered { line, given, .. }, note) in results.notes() {
        eprintln!("note: line {line}: {given} is {note}");
    }
    results.registered.iter().for_each(note_opt_out);
    let mut rejects = Rejects::default();
    for rejected in &results.rejected {
        rejects.add(&place(&rejected.listed), &rejected.why);
    }
    let added = counted(results.added() as u64, "source");
    say!("{added} added, {} already registered, {} not usable.", results.known(), results.rejected.len())?;
    for (what, sources, done) in results.settings() {
        say!("{what} {} {done}.", counted(sources as u64, "source"))?;
    }
    rejects.finish()
}

fn read_list(file: &Path) -> Result<List> {
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    input.take(source_list::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(source_list::read(&bytes)?)
}

/// Whoever adds another spelling of a source that fails is most likely trying to mend it.
fn note_failing_spelling(Registered { given, source, .. }: &Registered) {
    if *given != source.url && source.fault().is_some() {
        eprintln!("note: {} is failing; to read {given} instead, remove it and add that", source.url);
    }
}

fn note_opt_out(Registered { source, opt_out, .. }: &Registered) {
    if let Some(domain) = opt_out {
        eprintln!("note: {} will not be visited while {domain} is on the opt-out list", source.url);
    }
}
