//! Finds the part of the page that holds the article.

use std::collections::HashMap;

use super::layout::{Layout, Paragraph};
use super::role::Role;
use super::totals::Totals;
use super::wording;

/// How much a paragraph looks like running text: labels and links count for nothing.
pub(super) fn prose(paragraph: &Paragraph) -> f64 {
    if paragraph.is_link() {
        return 0.0;
    }
    let length = paragraph.unlinked().saturating_sub(20).min(600) as f64;
    if paragraph.ends_sentence() { length } else { length / 2.0 }
}

/// The part with the most running text directly inside it, preferring one that follows the headline.
pub(super) fn core(layout: &Layout, cards: &[bool], headline: Option<usize>) -> Option<usize> {
    /// The share of a paragraph's worth that goes to each of the three nearest groups around it.
    const SHARES: [f64; 3] = [1.0, 0.6, 0.3];
    /// After this much prose, more is worth half: comments and further articles may well be longer.
    const HALVING_PROSE: f64 = 2000.0;

    let parts = &layout.parts;
    let weights = weights(layout, cards, headline);
    let mut scores = vec![0.0; parts.len()];
    let mut passed = 0.0;
    for (index, paragraph) in layout.paragraphs.iter().enumerate() {
        let mut worth = prose(paragraph) * weights[paragraph.owner];
        if headline.is_some_and(|headline| index < headline) {
            worth *= 0.3;
        } else {
            if passed > 100.0 && layout.is_heading(index) && wording::opens_comments(paragraph) {
                passed += 30.0 * HALVING_PROSE;
            }
            let nearness = HALVING_PROSE / (HALVING_PROSE + passed);
            passed += worth;
            worth *= nearness;
        }
        let mut size = 1;
        let groups = layout.ancestors(paragraph.block).filter(|&part| {
            let inner = std::mem::replace(&mut size, parts[part].paragraphs.len());
            size > inner
        });
        for (part, share) in groups.zip(SHARES) {
            scores[part] += worth * share;
        }
    }
    (0..parts.len()).filter(|&part| scores[part] > 0.0).max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
}

/// What prose is worth in each part. A class name lowers the worth but excludes nothing, since
/// wrappers are often named for their sidebar.
fn weights(layout: &Layout, cards: &[bool], headline: Option<usize>) -> Vec<f64> {
    let prose = Totals::of(layout.paragraphs.iter().map(prose));
    let whole_page = prose.over(&(0..layout.paragraphs.len()));
    let mut trust = vec![1.0_f64; layout.parts.len()];
    let mut in_body = vec![false; layout.parts.len()];
    for (index, part) in layout.parts.iter().enumerate().skip(1) {
        let inherited = trust[part.parent];
        let follows_headline = headline.is_some_and(|at| (at..at + 8).contains(&part.paragraphs.start));
        trust[index] = match part.role {
            _ if headline.is_some_and(|headline| part.paragraphs.contains(&headline)) => 1.0,
            Role::Comments => 0.05,
            Role::Body if follows_headline => 1.0,
            Role::Aside if prose.over(&part.paragraphs) > 0.7 * whole_page => inherited,
            role if role >= Role::Aside || cards[index] => inherited.min(0.25),
            _ => inherited,
        };
        in_body[index] = in_body[part.parent] || part.role == Role::Body || layout.tag(index) == "article";
    }
    trust.into_iter().zip(in_body).map(|(trust, in_body)| if in_body { 1.5 * trust } else { trust }).collect()
}

/// Widens the choice to enclosing parts while they add more article text than other text.
pub(super) fn widen(
    layout: &Layout,
    core: usize,
    clutter: &[bool],
    styles: &Styles,
    headline: Option<usize>,
) -> usize {
    /// The penalty for including a line whose markup is unlike the article's.
    const STRAY_LINE: f64 = 10.0;

    let mut around_core = vec![false; layout.parts.len()];
    layout.ancestors(core).take(4).for_each(|part| around_core[part] = true);
    let gains = Totals::of(layout.paragraphs.iter().enumerate().map(|(index, paragraph)| {
        match layout.tag(paragraph.block) {
            _ if clutter[index] => 0.0,
            _ if styles.is_usual(layout, paragraph) => prose(paragraph),
            _ if headline.is_some_and(|headline| index < headline) => -STRAY_LINE,
            "p" if around_core[layout.parts[paragraph.block].parent] => 0.8 * prose(paragraph),
            "p" => 0.3 * prose(paragraph) - STRAY_LINE,
            _ => 0.1 * prose(paragraph) - STRAY_LINE,
        }
    }));
    let gain = |part: usize| gains.over(&layout.parts[part].paragraphs);
    let mut best = core;
    for part in layout.ancestors(core) {
        if gain(part) > gain(best) + 40.0 + 0.04 * gain(best).abs() {
            best = part;
        }
        let is_whole = layout.tag(part) == "article"
            && headline.is_some_and(|at| layout.parts[part].paragraphs.contains(&at));
        if is_whole {
            break;
        }
    }
    best
}

/// How the article's own paragraphs are marked up.
pub(super) struct Styles<'a>(Vec<Style<'a>>);

/// The tag and first class of a paragraph's block, and of that block's parent.
type Style<'a> = [(&'a str, &'a str); 2];

impl<'a> Styles<'a> {
    pub(super) fn of(layout: &Layout<'a>, core: usize, clutter: &[bool]) -> Self {
        let mut amounts: HashMap<Style, f64> = HashMap::new();
        let mut total = 0.0;
        for index in layout.parts[core].paragraphs.clone().filter(|&index| !clutter[index]) {
            let paragraph = &layout.paragraphs[index];
            *amounts.entry(style(layout, paragraph)).or_default() += prose(paragraph);
            total += prose(paragraph);
        }
        Self(
            amounts
                .into_iter()
                .filter(|(_, amount)| *amount > 0.15 * total)
                .map(|(style, _)| style)
                .collect(),
        )
    }

    pub(super) fn is_usual(&self, layout: &Layout<'a>, paragraph: &Paragraph) -> bool {
        let own = style(layout, paragraph);
        self.0.iter().any(|usual| {
            *usual == own
                || (!own[0].1.is_empty()
                    && usual[0].1 == own[0].1
                    && (usual[0].0 == own[0].0 || own[0].0 == "p"))
        })
    }
}

fn style<'a>(layout: &Layout<'a>, paragraph: &Paragraph) -> Style<'a> {
    [paragraph.block, layout.parts[paragraph.block].parent]
        .map(|part| (layout.tag(part), layout.parts[part].class))
}
