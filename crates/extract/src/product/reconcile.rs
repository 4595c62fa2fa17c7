//! One list of variants from all the descriptions of a product.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::candidate::Candidate;
use super::graph::Syntax;
use super::page::Page;
use super::variant::Variant;
use super::{Doubt, identity};

const MAX_ROWS: usize = 250;
/// Descriptions past this many add nothing to the fullest one.
const MAX_DESCRIPTIONS: usize = 16;

pub(super) fn rows(subject: &[Candidate], page: &Page) -> Vec<Variant> {
    let mut descriptions = descriptions(subject);
    let is_priced = |rows: &[Variant]| rows.iter().any(|row| row.pricing.doubt() != Some(Doubt::NoPrice));
    let fullest = (0..descriptions.len()).rev().max_by_key(|&index| {
        let (syntax, rows) = &descriptions[index];
        (*syntax != Syntax::OpenGraph, is_priced(rows), rows.len())
    });
    let Some((_, mut rows)) = fullest.map(|index| descriptions.remove(index)) else { return Vec::new() };

    for (syntax, others) in descriptions.into_iter().take(MAX_DESCRIPTIONS) {
        match (rows.as_mut_slice(), others.as_slice()) {
            ([row], [other]) => confirm(row, other, syntax),
            (rows, [other, ..]) => {
                for row in rows.iter_mut().filter(|row| row.facts.brand.is_none()) {
                    row.facts.brand.clone_from(&other.facts.brand);
                }
            }
            _ => {}
        }
    }
    identity::assign(&mut rows);
    // A used item's address is often just the page's, which selects it only if the new ones are elsewhere.
    let is_elsewhere =
        |row: &Variant| row.facts.address.as_ref().is_some_and(|it| it.path != page.requested().path);
    let new_are_elsewhere = rows.iter().filter(|row| row.facts.worn().is_none()).all(is_elsewhere);
    let addressed = (0..rows.len()).rev().max_by_key(|&index| {
        let row = &rows[index];
        let (selected, by_code, by_path) = identity::addressed(row, page);
        let is_new = row.facts.worn().is_none();
        let is_special = row.pricing.price.is_ok() && !row.pricing.is_ordinary();
        (
            selected,
            by_code,
            by_path && new_are_elsewhere,
            is_new,
            by_path,
            row.facts.condition.is_none(),
            !is_special,
        )
    });
    if let Some(index) = addressed {
        rows[..=index].rotate_right(1);
    }
    rows.truncate(MAX_ROWS);
    rows
}

/// Products of one syntax that each have their own code or address are variants side by side.
fn descriptions(subject: &[Candidate]) -> Vec<(Syntax, Vec<Variant>)> {
    let mut descriptions = Vec::new();
    for same_syntax in subject.chunk_by(|a, b| a.syntax == b.syntax) {
        let (priced, unpriced): (Vec<_>, Vec<_>) =
            same_syntax.iter().partition(|candidate| candidate.is_priced());
        let rows: Vec<Variant> = priced.iter().flat_map(|candidate| candidate.variants.clone()).collect();
        let syntax = same_syntax[0].syntax;
        let apart = |candidates: Vec<&Candidate>| -> Vec<_> {
            candidates
                .into_iter()
                .map(|candidate| (syntax, merge_repeats(candidate.variants.clone())))
                .collect()
        };
        if priced.len() > 1 && identity::are_distinct(&rows) {
            descriptions.push((syntax, rows));
        } else {
            descriptions.extend(apart(priced));
        }
        descriptions.extend(apart(unpriced));
    }
    descriptions
}

/// Offers that nothing tells apart are one row.
fn merge_repeats(variants: Vec<Variant>) -> Vec<Variant> {
    let first_currency = variants.iter().find_map(|variant| variant.pricing.currency.clone());
    let mut rows: Vec<Variant> = Vec::new();
    let mut positions = HashMap::new();
    for variant in variants {
        let currency = variant.pricing.currency.clone().or_else(|| first_currency.clone());
        let position = *positions.entry((variant.facts.key(), currency)).or_insert(rows.len());
        let Some(row) = rows.get_mut(position) else {
            rows.push(variant);
            continue;
        };
        match row.pricing.merge(variant.pricing, row.competes) {
            Ordering::Less => {
                row.availability = row.availability.or(variant.availability);
                row.facts.add_sources(&variant.facts);
            }
            Ordering::Greater => {
                row.availability = variant.availability.or(row.availability);
                let before = std::mem::replace(&mut row.facts, variant.facts);
                row.facts.add_sources(&before);
            }
            // Unnamed sizes at one price are in stock as long as one of them is.
            Ordering::Equal if row.availability.is_none() || variant.availability == Some("InStock") => {
                row.availability = variant.availability;
            }
            Ordering::Equal => {}
        }
    }
    rows
}

/// Checks a page's only row against another description of it, and fills its gaps.
fn confirm(row: &mut Variant, other: &Variant, syntax: Syntax) {
    let (own, theirs) = (&mut row.pricing, &other.pricing);
    let same_currency =
        own.currency.is_none() || theirs.currency.is_none() || own.currency == theirs.currency;
    match (&own.price, &theirs.price) {
        (Err(missing), price) if missing.doubt == Doubt::NoPrice && price.is_ok() => *own = theirs.clone(),
        (Err(missing), Err(reason)) if missing.doubt == Doubt::NoPrice => own.price = Err(reason.clone()),
        _ if !same_currency => {}
        (Err(missing), &Ok(price)) if missing.readings.contains(&price) => own.price = Ok(price),
        // OpenGraph tags are often without VAT or out of date, so they overrule nothing.
        (Ok(_), Ok(_)) if syntax == Syntax::OpenGraph => {}
        (&Ok(price), &Ok(same)) if price.rounds_like(same) => own.adopt_terms(theirs),
        (&Ok(price), Ok(_)) if theirs.list == Some(price) => *own = theirs.clone(),
        (Ok(_), &Ok(price)) if [own.list, own.member].contains(&Some(price)) => {}
        (Ok(_), Ok(_)) => {
            own.merge(theirs.clone(), false);
        }
        _ => {}
    }
    if own.currency.is_none() {
        own.currency.clone_from(&theirs.currency);
    }
    row.availability = row.availability.or(other.availability);
    let mut known = other.facts.clone();
    known.name = known.name.filter(|_| row.facts.name.is_none());
    row.facts = std::mem::take(&mut row.facts).inherit(&known, true);
}
