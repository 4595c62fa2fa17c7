//! Tells a hover card from the words in a sentence that bring it up. Both are named for the card.

use ego_tree::NodeRef;
use scraper::Node;
use scraper::node::Element;

use crate::refusal::mentions;

const NAMES: &str = "rollover|hovercard|hover-card|hover_card|tooltip|popover";
const TRIGGERS: &str = "trigger|toggle|target|anchor|link|has-|with-";
const CONTENTS: &str = "block|content|text|body|box|popup|panel|bubble|inner|rollover-card";
/// How many nodes into a wrapper its card starts at the latest.
const REACH: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hover {
    Card,
    /// The words that the reader sees, or a wrapper around them and their card.
    Trigger,
}

/// What an inline element is, if it has to do with a hover card.
pub(super) fn of(node: NodeRef<Node>, element: &Element) -> Option<Hover> {
    if is_declared_card(element) {
        return Some(Hover::Card);
    }
    let name = hover_name(element);
    let is_box = !matches!(element.name(), "a" | "abbr" | "b" | "button" | "dfn" | "em" | "i" | "strong");
    let before = || node.prev_siblings().take(3).find(|&other| has_words(other));
    let in_wrapper = || node.parent().and_then(|parent| hover_name(parent.value().as_element()?)).is_some();
    let Some(name) = name else {
        let is_button = element.name() == "button"
            && ["popovertarget", "aria-haspopup", "aria-describedby"]
                .iter()
                .any(|it| element.attr(it).is_some());
        if is_button {
            return is_mid_sentence(node).then_some(Hover::Trigger);
        }
        // Whatever a wrapper holds after its link is the card.
        let is_card = is_box && before().is_some_and(|it| it.value().is_element()) && in_wrapper();
        return is_card.then_some(Hover::Card);
    };
    if element.name() == "button" {
        return is_mid_sentence(node).then_some(Hover::Trigger);
    }
    let holds_card = || {
        let mut inner = node.descendants().skip(1).take(REACH).filter_map(|it| it.value().as_element());
        inner.any(|inner| is_declared_card(inner) || hover_name(inner).is_some())
    };
    let touches_words = || {
        node.prev_sibling().is_some_and(|other| match other.value() {
            Node::Text(text) => text.ends_with(char::is_alphanumeric),
            _ => has_words(other),
        })
    };
    let is_card = is_box
        && !mentions(&name, TRIGGERS)
        && match before() {
            Some(_) if in_wrapper() || touches_words() => true,
            Some(before) if !holds_card() => {
                mentions(&name, CONTENTS) || before.value().as_element().is_some_and(|it| it.name() == "a")
            }
            _ => false,
        };
    Some(if is_card { Hover::Card } else { Hover::Trigger })
}

fn is_declared_card(element: &Element) -> bool {
    element.attrs().any(|(name, value)| name == "popover" || (name == "role" && value == "tooltip"))
}

fn hover_name(element: &Element) -> Option<String> {
    // This is asked of most elements, so the exact test comes second.
    let class = element.attr("class").filter(|class| class.contains("over") || class.contains("ool"))?;
    let mut names = class.split_ascii_whitespace().map(str::to_ascii_lowercase);
    names.find(|name| mentions(name, NAMES))
}

fn has_words(node: NodeRef<Node>) -> bool {
    node.descendants().take(REACH).any(|it| it.value().as_text().is_some_and(|text| !text.trim().is_empty()))
}

/// A button with words running on after it is part of a sentence, and not a control.
fn is_mid_sentence(node: NodeRef<Node>) -> bool {
    std::iter::once(node)
        .chain(node.parent())
        .any(|node| node.next_siblings().take(2).any(|next| next.value().is_text() && has_words(next)))
}
