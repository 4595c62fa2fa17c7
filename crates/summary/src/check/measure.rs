//! How many of the model-labelled summaries in labelled/ the checks in code hold back.
//! No model takes part, and docs/summaries.md must show the table as it comes out.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::{MAX_PASSAGES, check, claims, confirm};
use crate::prompt::Support;
use crate::source::Source;
use crate::text::{Word, Words, sentences};

const SETS: [&str; 2] =
    [include_str!("../../labelled/development.txt"), include_str!("../../labelled/held-out.txt")];

const KINDS: [(&str, &str); 8] = [
    ("number", "A number that is not in the article"),
    ("name", "A name that is not in the article"),
    ("quotation", "An altered quotation"),
    ("swapped", "The article's own numbers or names, swapped"),
    ("reversed", "The meaning reversed"),
    ("invented", "An invented claim with no number or name"),
    ("overstated", "An overstatement"),
    ("faithful", "**Faithful, and wrongly held**"),
];

struct Case {
    kind: &'static str,
    /// By the first checks, and by those or the check of the passages.
    held: [bool; 2],
}

/// The worst checker that still quotes truly: it approves every claim, and cites the nearest sentences.
fn credulous(claims: &[&str], source: &Source) -> Vec<Support> {
    let support = |(number, claim): (usize, &&str)| {
        let claim = Words::of(claim);
        let stems: HashSet<&str> = claim.all.iter().map(Word::stem).collect();
        let mut all = sentences(source.citable());
        all.sort_by_key(|one| {
            Reverse(Words::of(one).all.iter().filter(|word| stems.contains(word.stem())).count())
        });
        Support {
            number,
            passages: all.into_iter().take(MAX_PASSAGES).map(str::to_owned).collect(),
            supported: true,
        }
    };
    (1..).zip(claims).map(support).collect()
}

fn judge(set: &'static str) -> Vec<Case> {
    let (mut title, mut source, mut cases) = ("", Source::new("", "", ""), Vec::new());
    for (kind, text) in
        set.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(": "))
    {
        match kind {
            "title" => title = text,
            "text" => source = Source::new(title, "The Ledger", text),
            _ => {
                let (claims, mut faults) =
                    (claims(title, text), check(Some(title), text, &source, Some(60)).faults);
                let at_first = !faults.is_empty();
                faults.extend(confirm(&claims, &credulous(&claims, &source), &source).1);
                if set == SETS[0] && kind == "faithful" && !faults.is_empty() {
                    println!("wrongly held in the development half: {faults:?}");
                }
                cases.push(Case { kind, held: [at_first, !faults.is_empty()] });
            }
        }
    }
    cases
}

fn row(label: &str, sets: &[Vec<Case>], wanted: impl Fn(&str) -> bool) -> String {
    let mut row = format!("| {label} |");
    for (set, stage) in sets.iter().flat_map(|set| [(set, 0), (set, 1)]) {
        let cases: Vec<&Case> = set.iter().filter(|case| wanted(case.kind)).collect();
        row += &format!(" {} of {} |", cases.iter().filter(|case| case.held[stage]).count(), cases.len());
    }
    row + "\n"
}

#[test]
fn the_manual_has_the_measured_figures() {
    let sets = SETS.map(judge);
    assert!(sets.iter().flatten().count() >= 100);
    assert!(sets.iter().flatten().all(|case| KINDS.iter().any(|(kind, _)| *kind == case.kind)));
    let mut rows = KINDS.map(|(kind, label)| row(label, &sets, |other| other == kind)).to_vec();
    rows.insert(KINDS.len() - 1, row("**All corrupted, and caught**", &sets, |kind| kind != "faithful"));
    let table = rows.concat();
    println!("{table}");
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/summaries.md"));
    assert!(manual.unwrap().replace('\r', "").contains(&table), "put this in docs/summaries.md:\n{table}");
}
