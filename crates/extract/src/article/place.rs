//! Where a line stands in relation to the article, which decides whether a date or a name in it is the article's.

use std::ops::Range;

use super::layout::Layout;
use super::role::Role;
use super::wording;
use crate::refusal::mentions;

/// How far from the headline or the end of the text a line still belongs to them, in paragraphs.
const ABOVE: usize = 8;
const BELOW: usize = 20;
/// A teaser has no more paragraphs than this.
const TEASER_LINES: usize = 8;

const MASTHEADS: &str = "masthead|topbar|top-bar|top_bar|top-header|header-top|site-header|today|current-date|\
    currentdate|current_date|current-time|clock";
const COMMENTS: &str = "comment-|comment_|commentmeta|kommentar|pingback|trackback";
const LISTS: &str = "related|recent|latest|popular|teaser|similar|recommend|widget_|ticker|archive|calendar";

/// Each with its distance in paragraphs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    /// Before the headline.
    Above(usize),
    /// From the headline to the opening of the text.
    Head(usize),
    /// Further into the text.
    Within,
    /// From the last lines of the text on.
    Foot(usize),
    Elsewhere,
}

/// A page with its article located.
pub(super) struct Page<'a> {
    pub layout: &'a Layout<'a>,
    pub headline: Option<usize>,
    /// The paragraphs of the text, in order.
    kept: &'a [usize],
    /// The headline, or the start of the text if the headline is missing or far from it.
    top: usize,
    opening: usize,
    end: usize,
    /// Where the heading over the comments is.
    comments: usize,
}

impl<'a> Page<'a> {
    pub(super) fn new(layout: &'a Layout<'a>, headline: Option<usize>, kept: &'a [usize]) -> Self {
        let first = kept.first().copied().or(headline).unwrap_or_default();
        let top = headline.filter(|&at| at + 40 > first && at < first + 10).unwrap_or(first);
        // The first may be the standfirst, and the byline follow it.
        let mut long = kept.iter().copied().filter(|&at| at >= top && layout.paragraphs[at].length > 100);
        let opening = long.nth(1).unwrap_or(top).clamp(top + 6, top + 40);
        let end = kept.last().copied().unwrap_or(top).max(top);
        let opens_comments =
            |&at: &usize| layout.is_heading(at) && wording::opens_comments(&layout.paragraphs[at]);
        let comments = (end + 1..layout.paragraphs.len()).find(opens_comments).unwrap_or(usize::MAX);
        Self { layout, headline, kept, top, opening, end, comments }
    }

    pub(super) fn place(&self, line: usize) -> Place {
        match self.headline {
            _ if line < self.top && line + ABOVE >= self.top => Place::Above(self.top - line),
            _ if (self.top..=self.opening.min(self.end + 2)).contains(&line) => Place::Head(line - self.top),
            Some(headline) if (headline..headline + 12).contains(&line) => Place::Head(line - headline + 8),
            _ if line >= self.top && line + 2 < self.end => Place::Within,
            _ if line >= self.top && line <= self.end + BELOW => Place::Foot(line.saturating_sub(self.end)),
            _ => Place::Elsewhere,
        }
    }

    pub(super) fn is_in_text(&self, line: usize) -> bool {
        self.kept.binary_search(&line).is_ok()
    }

    /// The lines around the headline, where a byline is.
    pub(super) fn head(&self) -> Range<usize> {
        self.top.saturating_sub(3)..(self.opening + 1).min(self.layout.paragraphs.len())
    }

    /// A part and those around it, short of any that holds the headline or the text.
    pub(super) fn boxes(&self, part: usize) -> impl Iterator<Item = usize> + '_ {
        let middle = self.kept.get(self.kept.len() / 2).copied().unwrap_or(self.top);
        self.layout.ancestors(part).take_while(move |&part| {
            let lines = &self.layout.parts[part].paragraphs;
            let anchors = [self.top, middle, self.headline.unwrap_or(self.top)];
            part != 0 && (lines.len() < 2 || !anchors.iter().any(|line| lines.contains(line)))
        })
    }

    /// Whether the part, on this line, belongs to a comment, a teaser, a quotation or the masthead.
    pub(super) fn is_foreign(&self, part: usize, line: usize) -> bool {
        let layout = self.layout;
        // The article's own heading may be called a teaser.
        let least_list =
            if matches!(self.place(line), Place::Head(..=3) | Place::Above(..=3)) { 5 } else { 2 };
        let is_foreign_box = |part: usize| {
            let names = layout.names(part);
            // A byline may be named for the count of comments that it also gives.
            let is_comment = (layout.parts[part].role == Role::Comments || mentions(&names, COMMENTS))
                && line > self.opening.min(self.end)
                && !mentions(&names, "post-meta|entry-meta");
            is_comment
                || layout.tag(part) == "blockquote"
                || (mentions(&names, LISTS) && layout.parts[part].paragraphs.len() >= least_list)
                || (line < self.top && self.is_masthead(part, &names))
        };
        line > self.comments || self.boxes(part).any(is_foreign_box) || self.is_in_teaser(part, line)
    }

    fn is_masthead(&self, part: usize, names: &str) -> bool {
        let layout = self.layout;
        let is_banner =
            matches!(layout.tag(part), "header" | "nav") || names.split(' ').any(|it| it == "header");
        let in_article = || {
            layout.ancestors(part).take(8).any(|outer| {
                matches!(layout.tag(outer), "article" | "main") || layout.parts[outer].role == Role::Body
            })
        };
        mentions(names, MASTHEADS) || (is_banner && !mentions(names, "entry|post|article") && !in_article())
    }

    /// It shares a small box with the linked title of another story.
    fn is_in_teaser(&self, part: usize, line: usize) -> bool {
        let layout = self.layout;
        // Just under the headline, a linked heading is more often the author, the section or the story itself.
        let is_by_headline = matches!(self.place(line), Place::Head(..=4));
        let mut small =
            self.boxes(part).take_while(|&part| layout.parts[part].paragraphs.len() <= TEASER_LINES);
        small.any(|part| {
            let is_item = matches!(layout.tag(part), "li" | "article" | "a");
            layout.parts[part].paragraphs.clone().any(|other| {
                let title = &layout.paragraphs[other];
                let is_title = match other == line {
                    true => is_item && title.linked > 40 && !matches!(self.place(line), Place::Head(_)),
                    false if layout.is_heading(other) => match is_item {
                        true => title.length > 8,
                        false => title.length > 20 && !is_by_headline,
                    },
                    false => is_item && title.linked == title.length && title.length > 25,
                };
                is_title && title.is_link() && Some(other) != self.headline
            })
        })
    }

    /// Whether it is in a menu or a sidebar, or under a picture. A post's own footer is none of these.
    pub(super) fn is_aside(&self, part: usize) -> bool {
        self.boxes(part).any(|part| match self.layout.parts[part].role {
            Role::Caption => true,
            Role::Aside => {
                self.layout.parts[part].paragraphs.len() > TEASER_LINES || self.layout.tag(part) == "nav"
            }
            _ => false,
        })
    }
}
