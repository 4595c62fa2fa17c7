//! A story that is split over several wrappers, each named for the sidebar or advert that it makes room for.

use std::collections::HashMap;

use super::body::prose;
use super::layout::Layout;
use super::role::Role;
use crate::refusal::demand;

/// More running text than this between the headline and the first wrapper is a story, not a standfirst.
const MAX_STANDFIRST: f64 = 300.0;
const MIN_STORY: f64 = 200.0;

/// The names of the wrappers around a part, outermost first, as an index into the chains seen. 0 is none.
type Chain = usize;

/// The running text inside one chain of names.
#[derive(Default, Clone)]
struct Share {
    prose: f64,
    /// The outermost wrapper around each paragraph, without repeats.
    wrappers: Vec<usize>,
    /// The running text outside all wrappers that comes before it.
    plain_before: f64,
}

/// Forgets the names of wrappers that hold the story between them. One that holds it alone is found anyway.
pub(super) fn clear_names(layout: &mut Layout, cards: &[bool], headline: Option<usize>) {
    let mut chains = HashMap::new();
    // For each part: its chain and outermost wrapper, or nothing if more than its name speaks against it.
    let mut places: Vec<Option<(Chain, usize)>> = vec![Some((0, 0))];
    for (index, part) in layout.parts.iter().enumerate().skip(1) {
        let holds_headline = headline.is_some_and(|at| part.paragraphs.contains(&at));
        let place = places[part.parent].and_then(|(chain, outermost)| match part.role {
            _ if holds_headline || part.paragraphs.is_empty() => Some((chain, outermost)),
            _ if cards[index] => None,
            role if role.may_wrap() => {
                let name = role.name_in(part.element).filter(|_| !is_teaser(layout, index))?;
                let next = chains.len() + 1;
                Some((
                    *chains.entry((chain, name)).or_insert(next),
                    if chain == 0 { index } else { outermost },
                ))
            }
            role => (role < Role::Aside).then_some((chain, outermost)),
        });
        places.push(place);
    }

    let mut shares = vec![Share::default(); chains.len() + 1];
    for paragraph in layout.paragraphs[scope(layout, headline)].iter().filter(|it| prose(it) > 0.0) {
        let Some((chain, outermost)) = places[paragraph.owner] else { continue };
        if shares[chain].wrappers.is_empty() {
            shares[chain].plain_before = shares[0].prose;
        }
        let share = &mut shares[chain];
        share.prose += prose(paragraph);
        if share.wrappers.last() != Some(&outermost) {
            share.wrappers.push(outermost);
        }
    }

    let story = story(layout, &shares);
    let wrappers = || story.iter().flat_map(|&chain| &shares[chain].wrappers);
    // The boxes of a paywall are not the rest of the story.
    let mut lines = wrappers().flat_map(|&wrapper| layout.parts[wrapper].paragraphs.clone()).take(40);
    if lines.any(|line| demand::demands_subscription(&layout.paragraphs[line].text, false)) {
        return;
    }
    let mut outer = vec![0; shares.len()];
    chains.iter().for_each(|(&(parent, _), &chain)| outer[chain] = parent);
    let mut is_story = vec![false; shares.len()];
    for mut chain in story {
        while chain != 0 {
            (is_story[chain], chain) = (true, outer[chain]);
        }
    }
    for (part, place) in layout.parts.iter_mut().zip(places) {
        if part.role.may_wrap() && place.is_some_and(|(chain, _)| is_story[chain]) {
            part.role = Role::Unknown;
        }
    }
}

/// The chains that hold the story: one that recurs, or several whose wrappers stand side by side.
fn story(layout: &Layout, shares: &[Share]) -> Vec<Chain> {
    let wrapped = || (1..shares.len()).filter(|&chain| shares[chain].prose > 0.0);
    let Some(most) = wrapped().max_by(|&a, &b| shares[a].prose.total_cmp(&shares[b].prose)) else {
        return Vec::new();
    };
    let parent = |chain: Chain| layout.parts[shares[chain].wrappers[0]].parent;
    let is_peer =
        |&chain: &Chain| parent(chain) == parent(most) && shares[chain].prose > 0.3 * shares[most].prose;
    let story: Vec<Chain> =
        if shares[most].wrappers.len() > 1 { vec![most] } else { wrapped().filter(is_peer).collect() };
    let prose: f64 = story.iter().map(|&chain| shares[chain].prose).sum();
    let is_split = shares[most].wrappers.len() > 1 || shares[most].prose <= 0.5 * prose;
    let comes_first = story.iter().any(|&chain| shares[chain].plain_before < MAX_STANDFIRST);
    if is_split && comes_first && prose > MIN_STORY.max(1.5 * shares[0].prose) { story } else { Vec::new() }
}

/// From the headline to the end of its `article` or `main`, if that is more than a header.
fn scope(layout: &Layout, headline: Option<usize>) -> std::ops::Range<usize> {
    let Some(headline) = headline else { return 0..layout.paragraphs.len() };
    let whole = layout.ancestors(layout.paragraphs[headline].owner).find(|&part| {
        matches!(layout.tag(part), "article" | "main") && layout.parts[part].paragraphs.end > headline + 3
    });
    headline + 1..layout.parts[whole.unwrap_or(0)].paragraphs.end
}

/// It opens with a link to the story that it is about.
fn is_teaser(layout: &Layout, part: usize) -> bool {
    let mut opening = layout.parts[part].paragraphs.clone().take(2).map(|line| &layout.paragraphs[line]);
    opening.any(|line| line.is_link() && line.length > 15)
}
