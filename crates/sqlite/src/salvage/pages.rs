//! The pages of a file that SQLite may refuse to open. The layout is that of sqlite.org/fileformat.html.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use super::log::committed_pages;
use crate::folder::{FILE, Folder, LOG};

pub(super) const PAGE: usize = crate::open::PAGE_BYTES as usize;

pub(crate) struct Pages {
    pub(crate) file: Option<File>,
    log: Option<File>,
    logged: HashMap<u32, u64>,
    /// They count from 1.
    pub(super) last: u32,
}

impl Pages {
    /// Closing these files drops this process's locks on them, so it must have no connection open.
    pub(crate) fn open(folder: Folder<'_>, may_lock: bool) -> io::Result<Self> {
        let open = |name| match File::options().read(true).write(may_lock).open(folder.0.join(name)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => file.map(Some),
        };
        let (file, log) = (open(FILE)?, open(LOG)?);
        let logged = log.as_ref().map(BufReader::new).map(committed_pages).unwrap_or_default();
        let in_file = u32::try_from(folder.size_of(FILE).unwrap_or(0) / PAGE as u64).unwrap_or(u32::MAX);
        Ok(Self { last: logged.keys().copied().fold(in_file, u32::max), file, log, logged })
    }

    /// `None` if it is missing, or the disk cannot read it.
    pub(super) fn get(&self, number: u32) -> Option<Vec<u8>> {
        let (mut file, start) = match self.logged.get(&number) {
            Some(start) => (self.log.as_ref()?, *start),
            None => (self.file.as_ref()?, u64::from(number.checked_sub(1)?) * PAGE as u64),
        };
        let mut page = vec![0; PAGE];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut page)).ok().map(|()| page)
    }

    pub(super) fn header(&self) -> Option<Vec<u8>> {
        self.get(1).filter(|page| page.starts_with(b"SQLite format 3\0"))
    }

    /// The unused pages, as far as their list can be followed. We zero them, but another program that has
    /// deleted rows may not have.
    pub(super) fn free(&self) -> HashSet<u32> {
        let (mut free, mut next) = (HashSet::new(), self.header().and_then(|header| number_at(&header, 32)));
        while let Some(list) = next.filter(|list| !free.contains(list)).and_then(|list| self.get(list)) {
            let count = number_at(&list, 4).unwrap_or(0) as usize;
            let listed =
                (0..count).map(|place| number_at(&list, 8 + 4 * place).filter(|it| *it <= self.last));
            let Some(listed) = listed.collect::<Option<Vec<u32>>>() else { break };
            free.extend(listed.into_iter().chain(next));
            next = number_at(&list, 0);
        }
        free
    }
}

pub(super) fn number_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}
