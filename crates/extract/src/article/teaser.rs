//! A few opening lines, and then a box that asks the reader to pay for the rest.

use scraper::node::Element;
use scraper::{ElementRef, Html};

use super::body::prose;
use super::layout::Layout;
use super::role::Role;
use crate::refusal::demand;

/// With more text than this before it, the box is an appeal and the article is whole.
const MAX_TEASER: usize = 1500;
/// How many paragraphs after the teaser the box may come.
const REACH: usize = 12;
/// How many elements above its text a box may have its class or id.
const BOX_LEVELS: usize = 6;

pub(super) fn is_teaser(layout: &Layout, headline: Option<usize>, kept: &[usize]) -> bool {
    let Some(start) = headline.or(kept.first().copied()) else { return false };
    let end = kept.last().map_or(start, |&last| last.max(start)) + REACH;
    let length: usize = kept.iter().map(|&index| layout.paragraphs[index].length).sum();
    let Some(gate) = (start + 1..layout.paragraphs.len().min(end))
        .take(60)
        .find(|&index| length < 2 * MAX_TEASER && is_paywall_prompt(layout, index))
    else {
        return false;
    };
    let (before, after) = kept.split_at(kept.partition_point(|&index| index < gate));
    let goes_on = after.iter().map(|&index| prose(&layout.paragraphs[index])).sum::<f64>() > 500.0;
    !goes_on && before.iter().map(|&index| layout.paragraphs[index].length).sum::<usize>() < MAX_TEASER
}

/// A box whose only words are on a button, which the layout leaves out.
pub(super) fn has_subscribe_button(html: &Html, length: usize) -> bool {
    let is_paywall_prompt = |button: ElementRef| {
        let ancestors = || button.ancestors().filter_map(|node| node.value().as_element());
        ancestors().take(BOX_LEVELS).any(is_named_box)
            && demand::demands_subscription(&button.text().take(8).collect::<String>(), true)
            && ancestors().all(|element| Role::of(element) != Role::Hidden)
    };
    let buttons = html.root_element().descendent_elements().filter(|it| it.value().name() == "button");
    length < MAX_TEASER && buttons.take(100).any(is_paywall_prompt)
}

/// Whether the page has a place for a paywall, even an empty one that a script would fill.
pub(super) fn has_paywall_box(html: &Html) -> bool {
    html.tree.values().filter_map(|node| node.as_element()).any(is_named_box)
}

fn is_paywall_prompt(layout: &Layout, index: usize) -> bool {
    let paragraph = &layout.paragraphs[index];
    let ancestors = || layout.ancestors(paragraph.owner).map(|part| &layout.parts[part]);
    let in_named_box = ancestors().take(BOX_LEVELS).any(|part| is_named_box(part.element));
    // "Continue reading" may be a heading over "Subscribe now". As a link it is another story's.
    let is_demand_with_next = || {
        let next =
            layout.paragraphs.get(index + 1).filter(|_| paragraph.linked == 0 && paragraph.length < 40);
        next.is_some_and(|next| {
            demand::demands_subscription(&format!("{}. {}", paragraph.text, next.text), false)
        })
    };
    (demand::demands_subscription(&paragraph.text, in_named_box) || is_demand_with_next())
        && ancestors().all(|part| !matches!(part.role, Role::Hidden | Role::Comments))
}

pub(super) fn is_named_box(element: &Element) -> bool {
    let mut names = ["class", "id", "data-testid"].into_iter().filter_map(|name| element.attr(name));
    element.name() != "p" && names.any(demand::is_box_name)
}
