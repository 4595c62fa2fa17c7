//! Decides where the children of a channel or item end, however they are left open or misnested.

use crate::listing::xml::{Name, Tag};

const MAX_DEPTH: usize = 32;
const MAX_ELEMENTS: usize = 24;
pub(super) const MAX_TEXT_BYTES: usize = 8_192;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Title,
    Link,
    Id,
    Published,
    Updated,
}

impl Role {
    /// `is_own` says that the name has the feed's prefix, and not an extension's.
    pub(super) fn of(name: Name, is_own: bool) -> Option<Self> {
        let prefixes: [&[u8]; 5] = [b"atom", b"a10", b"atom10", b"dc", b"dcterms"];
        let roles: [(Self, &[&str]); 5] = [
            (Self::Title, &["title"]),
            (Self::Link, &["link"]),
            (Self::Id, &["guid", "id"]),
            (Self::Published, &["pubDate", "published", "issued", "date", "created"]),
            (Self::Updated, &["updated", "modified"]),
        ];
        let (role, _) = roles.into_iter().find(|(_, names)| name.is_any(names))?;
        (is_own || prefixes.contains(&name.prefix)).then_some(role)
    }
}

pub(super) struct Element<'a> {
    pub(super) role: Role,
    pub(super) tag: Tag<'a>,
    pub(super) text: String,
    pub(super) is_closed: bool,
    /// The length of the text before any markup, which is all of an element that is never closed.
    first_run: usize,
}

/// The children of a channel or item that have a role.
#[derive(Default)]
pub(super) struct Elements<'a> {
    pub(super) found: Vec<Element<'a>>,
    open: Vec<Open<'a>>,
}

struct Open<'a> {
    name: Name<'a>,
    /// How many elements had been found before this one.
    found_before: usize,
    has_role: bool,
}

impl<'a> Elements<'a> {
    pub(super) fn start(&mut self, role: Option<Role>, tag: Tag<'a>) {
        let role = role.filter(|_| self.found.len() < MAX_ELEMENTS);
        if !tag.is_empty && self.open.len() < MAX_DEPTH {
            self.open.push(Open { name: tag.name, found_before: self.found.len(), has_role: role.is_some() });
        }
        if tag.name.is("br") {
            self.text(|| " ".into());
        }
        self.found.extend(role.map(|role| Element {
            role,
            is_closed: tag.is_empty,
            tag,
            text: String::new(),
            first_run: 0,
        }));
    }

    /// Only an element that is closed is known to have held what came after its start. The elements
    /// in it belong to a source, an image or quoted markup.
    pub(super) fn end(&mut self, name: Name) {
        let Some(depth) = self.open.iter().rposition(|open| open.name.matches(name)) else { return };
        let Open { found_before, has_role, .. } = self.open[depth];
        self.open.truncate(depth);
        self.found.truncate(found_before + usize::from(has_role));
        if let Some(element) = self.found.get_mut(found_before) {
            element.is_closed = true;
        }
    }

    /// A title takes in the text of markup inside it. Other elements end at the next tag.
    pub(super) fn text(&mut self, text: impl FnOnce() -> String) {
        let Some(depth) = self.open.iter().rposition(|open| open.has_role) else { return };
        let is_innermost = depth + 1 == self.open.len();
        if let Some(element) = self.found.get_mut(self.open[depth].found_before)
            && (is_innermost || element.role == Role::Title)
            && element.text.len() < MAX_TEXT_BYTES
        {
            let is_first_run = is_innermost && element.first_run == element.text.len();
            element.text.push_str(&text());
            if is_first_run {
                element.first_run = element.text.len();
            }
        }
    }

    pub(super) fn close_all(&mut self) {
        self.open.clear();
        for element in self.found.iter_mut().filter(|element| !element.is_closed) {
            element.text.truncate(element.first_run);
        }
    }
}
