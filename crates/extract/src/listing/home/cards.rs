//! Pairs dates with links. A date belongs to its card: the smallest element that holds a headline too.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use ego_tree::NodeId;
use scraper::Html;

use super::ArticleLink;
use super::address::{self, Site};
use super::dates::{Date, Source};
use super::links::{self, Strength};
use super::outline::{Block, DateLabel, Outline, is_card};

/// One date among more headlines than this is the page's, not an article's.
const MAX_HEADLINES_PER_CARD: usize = 4;
/// An element with more text than this is an article in full, whose links lead to other things.
const MAX_TEASER_BYTES: usize = 1_500;
/// How far above a byline its headline is looked for.
const MAX_LEVELS_TO_HEADLINE: usize = 4;

/// Every link that could be an article, dated if its card or its address is.
pub(super) fn article_links(html: &Html, site: &Site) -> Vec<ArticleLink> {
    let Outline { links, labels, blocks, .. } = Outline::read(html, site);
    let mut cards = Cards {
        free_links: (0..links.len()).collect(),
        free_marks: (0..labels.len()).collect(),
        blocks: blocks.iter().map(|block| (block.element.id(), block)).collect(),
        labels: &labels,
        links,
    };
    for block in &blocks {
        cards.visit(block);
    }
    cards.links
}

struct Cards<'a> {
    links: Vec<ArticleLink>,
    labels: &'a [DateLabel],
    blocks: HashMap<NodeId, &'a Block<'a>>,
    /// The links and dates that no card has claimed yet.
    free_links: BTreeSet<usize>,
    free_marks: BTreeSet<usize>,
}

impl Cards<'_> {
    fn visit(&mut self, block: &Block) {
        let labels: Vec<&DateLabel> =
            self.free_marks.range(block.labels.clone()).map(|&label| &self.labels[label]).collect();
        let holds_cards = labels.len() < block.labels.len();
        let name = block.element.value().name();
        // These end the search even if they find nothing, so that no date passes to a neighbour.
        let is_closed = name == "article" && !holds_cards && !block.within.link
            || name == "header" && !block.within.content;
        if !labels.is_empty() {
            let dates = if name == "article" { 1 } else { count_dates(&labels) };
            let headlines = self.headlines(&block.links, dates);
            if !is_closed && !self.is_whole_card(block, &headlines, dates) {
                return;
            }
            for (link, date) in self.pairs(block, &headlines, &labels) {
                let link = &mut self.links[link];
                link.date = Date::best([link.date, date].into_iter().flatten());
                if link.lacks_text && headlines.len() == 1 {
                    // The headline may stand beside a picture or a "Read more" that is the only link.
                    let mut inside = block.element.descendent_elements().take(40);
                    link.title = inside
                        .find(|it| links::is_heading(it.value()))
                        .and_then(links::text)
                        .or(link.title.take());
                }
            }
        } else if !is_closed {
            return;
        }
        self.free_links.extract_if(block.links.clone(), |_| true).for_each(drop);
        self.free_marks.extract_if(block.labels.clone(), |_| true).for_each(drop);
    }

    /// Whether the block's links are headlines, and not the section and author in a byline.
    fn is_whole_card(&self, block: &Block, headlines: &[usize], dates: usize) -> bool {
        let Some(strength) = headlines.iter().map(|&link| self.links[link].strength).max() else {
            return false;
        };
        let outer = || block.element.ancestors().map_while(|node| self.blocks.get(&node.id()));
        let has_other_dates = |outer: &Block| {
            let others = (outer.labels.start..block.labels.start).chain(block.labels.end..outer.labels.end);
            others.take(4).any(|label| self.labels[label].date.source != Source::Update)
        };
        let has_headline = |outer: &Block| {
            let mut links = self.free_links.range(outer.links.clone()).take(32);
            links.any(|&link| self.links[link].strength == Strength::Heading)
        };
        let mut alone_in =
            outer().take(MAX_LEVELS_TO_HEADLINE).take_while(|it| !has_other_dates(it) && !is_page(it));
        let tag = block.element.value();
        let neighbours = block.element.prev_siblings().take(4).chain(block.element.next_siblings().take(4));
        let is_one_of_several = neighbours.filter_map(|node| self.blocks.get(&node.id())).any(|other| {
            other.element.value().name() == tag.name() && other.element.attr("class") == tag.attr("class")
        });
        match strength {
            Strength::Heading => true,
            _ if tag.name() != "article" && alone_in.any(|outer| has_headline(outer)) => false,
            Strength::Sentence | Strength::Address => true,
            Strength::Label => {
                is_one_of_several
                    || is_card(tag)
                    || matches!(tag.name(), "li" | "tr")
                    || dates > 1 && dates == headlines.len()
            }
        }
    }

    fn pairs(&self, block: &Block, headlines: &[usize], labels: &[&DateLabel]) -> Vec<(usize, Option<Date>)> {
        let tag = block.element.value();
        let holds_cards = labels.len() < block.labels.len();
        let has_heading = headlines.iter().any(|&link| self.links[link].strength == Strength::Heading);
        let is_masthead = tag.name() == "header" && !block.within.content;
        let is_full_text = block.text_bytes > MAX_TEASER_BYTES && labels.len() <= 2;
        let is_repeated = headlines.len() > 1 && count_dates(labels) == headlines.len();
        let owner = match headlines {
            [] => None,
            _ if !has_heading && (is_masthead || is_full_text) => None,
            [only] if !holds_cards || is_card(tag) => Some(*only),
            _ if is_repeated || tag.name() != "article" && (labels[0].is_heading || labels.len() > 2) => {
                return self.in_sequence(headlines, labels);
            }
            _ if tag.name() == "article" => self.likeliest(headlines),
            _ if is_page(block) || holds_cards || headlines.len() > MAX_HEADLINES_PER_CARD => None,
            _ => self.likeliest(headlines),
        };
        Vec::from_iter(owner.map(|link| (link, Date::best(labels.iter().map(|label| label.date)))))
    }

    /// The links that look most like headlines, one for each address. Where there are as many
    /// addresses as dates, all are headlines.
    fn headlines(&self, links: &Range<usize>, dates: usize) -> Vec<usize> {
        let mut free: Vec<usize> = self.free_links.range(links.clone()).copied().collect();
        free.sort_by_key(|&link| Reverse(self.links[link].strength));
        let mut seen = HashSet::new();
        free.retain(|&link| seen.insert(self.links[link].url.as_str()));
        let top = free.first().map(|&link| self.links[link].strength);
        if free.len() != dates || top == Some(Strength::Heading) {
            free.retain(|&link| Some(self.links[link].strength) == top);
        }
        free.sort_unstable();
        free
    }

    /// Of a card's headings, the article's is longer and deeper in the site than its section's.
    fn likeliest(&self, headlines: &[usize]) -> Option<usize> {
        headlines.iter().copied().min_by_key(|&link| {
            let ArticleLink { url, title, .. } = &self.links[link];
            let is_sentence = title.as_ref().is_some_and(|title| title.split(' ').count() > 3);
            Reverse((
                address::is_specific(url),
                is_sentence,
                url.path().trim_end_matches('/').matches('/').count(),
            ))
        })
    }

    /// For dates and links that follow each other with no element around each pair.
    fn in_sequence(&self, headlines: &[usize], labels: &[&DateLabel]) -> Vec<(usize, Option<Date>)> {
        let position =
            |index: usize| headlines.get(index).map_or(usize::MAX, |&link| self.links[link].position);
        let marks_before = |index: usize| labels.partition_point(|label| label.position < position(index));
        let ends_with_link = marks_before(headlines.len() - 1) == labels.len();
        let dates_lead = marks_before(0) > 0 && (labels[0].is_heading || ends_with_link);
        let pair = |index: usize| {
            let own = marks_before(index);
            let near = if dates_lead { &labels[own - 1..own] } else { &labels[own..marks_before(index + 1)] };
            let is_taken = dates_lead && index > 0 && marks_before(index - 1) == own;
            let usable = near.iter().filter(|label| !is_taken || label.is_heading).map(|label| label.date);
            (headlines[index], usable.min_by_key(|date| date.source >= Source::Update))
        };
        (0..headlines.len()).map(pair).collect()
    }
}

/// One article's date is often given twice, as when it has been updated.
fn count_dates(labels: &[&DateLabel]) -> usize {
    let best = labels.iter().map(|label| label.date.source).min();
    labels.iter().filter(|label| Some(label.date.source) == best).count()
}

fn is_page(block: &Block) -> bool {
    matches!(block.element.value().name(), "html" | "body" | "main")
}
