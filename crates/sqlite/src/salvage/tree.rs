//! The records of a table or an index, also those on pages that no longer hang in its tree.

use std::collections::HashSet;

use super::pages::{PAGE, Pages, number_at};
use super::record::varint;

/// No row of ours is near this long.
const MAX_RECORD_BYTES: usize = 1 << 20;

/// What a page keeps, at least, of a record that goes on in others.
const LEAST_ON_PAGE: usize = (PAGE - 12) * 32 / 255 - 23;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tree {
    Table,
    Index,
}

struct Node {
    tree: Tree,
    is_leaf: bool,
    page: Vec<u8>,
}

impl Tree {
    /// Gives `take` each record, or as much of it as is left, and says whether the tree was whole.
    /// `take` says whether the record made sense. If the tree is broken, every page of its sort is read.
    pub(super) fn read<E>(
        self,
        pages: &Pages,
        root: u32,
        mut take: impl FnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let node = |number| pages.get(number).and_then(Node::of).filter(|node| node.tree == self);
        let mut take_all = |node: &Node| {
            let mut records = node.cells().filter(|_| node.is_leaf || self == Self::Index);
            records.try_fold(true, |is_whole, cell| {
                let record = cell.and_then(|cell| node.record(cell, pages)).unwrap_or_default();
                Ok::<_, E>(take(&record)? && is_whole)
            })
        };
        let (mut seen, mut waiting, mut is_whole) = (HashSet::new(), vec![Some(root)], true);
        while let Some(number) = waiting.pop() {
            match number.and_then(|number| node(number).filter(|_| seen.insert(number))) {
                Some(node) => {
                    is_whole &= take_all(&node)?;
                    waiting.extend(node.children().into_iter().rev());
                }
                None => is_whole = false,
            }
        }
        if !is_whole {
            let free = pages.free();
            for node in
                (2..=pages.last).filter(|it| !seen.contains(it) && !free.contains(it)).filter_map(node)
            {
                take_all(&node)?;
            }
        }
        Ok(is_whole)
    }
}

impl Node {
    fn of(page: Vec<u8>) -> Option<Self> {
        let (tree, is_leaf) = match page[0] {
            2 => (Tree::Index, false),
            5 => (Tree::Table, false),
            10 => (Tree::Index, true),
            13 => (Tree::Table, true),
            _ => return None,
        };
        Some(Self { tree, is_leaf, page }).filter(|node| node.pair_at(3) < PAGE / 4)
    }

    fn pair_at(&self, at: usize) -> usize {
        u16::from_be_bytes([self.page[at], self.page[at + 1]]).into()
    }

    /// The rest of the page from each cell's start.
    fn cells(&self) -> impl Iterator<Item = Option<&[u8]>> {
        let list = if self.is_leaf { 8 } else { 12 };
        (0..self.pair_at(3)).map(move |place| self.page.get(self.pair_at(list + 2 * place)..))
    }

    fn children(&self) -> Vec<Option<u32>> {
        if self.is_leaf {
            return Vec::new();
        }
        self.cells().map(|cell| number_at(cell?, 0)).chain([number_at(&self.page, 8)]).collect()
    }

    fn record(&self, cell: &[u8], pages: &Pages) -> Option<Vec<u8>> {
        let mut rest = cell.get(if self.is_leaf { 0 } else { 4 }..)?;
        let length = usize::try_from(varint(&mut rest)?).ok().filter(|it| *it <= MAX_RECORD_BYTES)?;
        let most = match self.tree {
            Tree::Table => varint(&mut rest).map(|_row_id| PAGE - 35)?,
            Tree::Index => (PAGE - 12) * 64 / 255 - 23,
        };
        if length <= most {
            return rest.get(..length).map(Vec::from);
        }
        let filling = LEAST_ON_PAGE + (length - LEAST_ON_PAGE) % (PAGE - 4);
        let here = if filling <= most { filling } else { LEAST_ON_PAGE };
        let (mut record, mut next) = (rest.get(..here)?.to_vec(), number_at(rest, here));
        while let Some(page) = next.filter(|_| record.len() < length).and_then(|next| pages.get(next)) {
            record.extend(page[4..].iter().take(length - record.len()));
            next = number_at(&page, 0);
        }
        Some(record)
    }
}
