//! The file: gzipped JSON Lines. A head, a line for each item, and an end mark with their count and checksum.
//! The checksum is the file's own, so that it still guards one that has been unpacked.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, BufWriter, ErrorKind, Read, Seek, Write};

use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use flate2::{Compression, Crc};
use jiff::Timestamp;
use mannerly_rules::Preset;
use mannerly_store::{FORMAT, IndexKey, Item, Key, Table, damaged};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::BackupError;

/// An item has at most 380 KB.
const MAX_LINE_BYTES: u64 = 1 << 20;

const END: &[u8] = br#"{"end":"#;

/// The first line.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Head {
    #[serde(rename = "mannerly_backup")]
    pub(super) format: u32,
    /// `None` if the store had not been used for either job.
    pub preset: Option<Preset>,
    pub began_at: Timestamp,
    /// The list of price changes is not saved, only how far it had come.
    pub(super) last_price_change: u64,
}

#[derive(Serialize, Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    partition: Cow<'a, str>,
    #[serde(borrow)]
    sort: Cow<'a, str>,
    format: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    index: Option<(String, String)>,
    #[serde(borrow)]
    body: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct End {
    end: Totals,
}

/// Of all lines before the end mark, without their line ends.
#[derive(PartialEq, Serialize, Deserialize)]
struct Totals {
    lines: u64,
    crc32: u32,
}

#[derive(Default)]
struct Checksum {
    lines: u64,
    crc: Crc,
}

impl Checksum {
    fn add(&mut self, line: &[u8]) {
        self.lines += 1;
        self.crc.update(line);
    }

    fn totals(&self) -> Totals {
        Totals { lines: self.lines, crc32: self.crc.sum() }
    }
}

pub(super) struct Writer<W: Write> {
    out: BufWriter<GzEncoder<W>>,
    checksum: Checksum,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W, head: &Head) -> io::Result<Self> {
        let out = BufWriter::new(GzEncoder::new(out, Compression::default()));
        let mut writer = Self { out, checksum: Checksum::default() };
        writer.add(&serde_json::to_vec(head)?).map(|()| writer)
    }

    pub(super) fn add(&mut self, line: &[u8]) -> io::Result<()> {
        self.checksum.add(line);
        self.out.write_all(line)?;
        self.out.write_all(b"\n")
    }

    pub(super) fn finish(mut self) -> io::Result<()> {
        self.add(&serde_json::to_vec(&End { end: self.checksum.totals() })?)?;
        self.out.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?.flush()
    }
}

/// The line that holds `body` for `item`. What could not be read back counts as damaged.
pub(super) fn line_of(item: &Item, body: &str) -> mannerly_store::Result<Vec<u8>> {
    let line = serde_json::from_str(body).and_then(|body| {
        let (partition, sort) = (item.key.partition.as_str().into(), item.key.sort.as_str().into());
        let index = item.place.clone().map(|place| (place.partition, place.sort));
        serde_json::to_vec(&Line { partition, sort, format: item.format, index, body })
    });
    match line.map_err(|cause| damaged(&item.key, cause))? {
        line if line.len() as u64 >= MAX_LINE_BYTES || line.contains(&b'\n') => {
            Err(damaged(&item.key, "it does not fit on one line"))
        }
        line => Ok(line),
    }
}

/// Gives a file's items. It ends without an error only if the whole file is sound.
pub(super) struct Reader<'a> {
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    checksum: Checksum,
    is_over: bool,
}

impl<'a> Reader<'a> {
    /// From the file's start.
    pub(super) fn open(file: &'a mut (impl Read + Seek)) -> Result<(Self, Head), BackupError> {
        file.rewind()?;
        let mut file = BufReader::new(file);
        let input: Box<dyn BufRead + 'a> = match file.fill_buf()? {
            [0x1f, 0x8b, ..] => Box::new(BufReader::new(MultiGzDecoder::new(file))),
            _ => Box::new(file),
        };
        let mut reader = Self { input, line: Vec::new(), checksum: Checksum::default(), is_over: false };
        reader.read_line()?;
        let line = reader.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&reader.line);
        let head: serde_json::Value = serde_json::from_slice(line).map_err(|_| BackupError::NotABackup)?;
        // The format first, since a newer one's head may be another.
        match head["mannerly_backup"].as_u64().and_then(|format| u32::try_from(format).ok()) {
            None => return Err(BackupError::NotABackup),
            Some(format) if format > FORMAT => return Err(BackupError::Newer(format)),
            Some(_) => {}
        }
        let head = serde_json::from_value(head).map_err(|cause| reader.unreadable(&cause))?;
        reader.checksum.add(line);
        Ok((reader, head))
    }

    fn read_item(&mut self) -> Result<Option<Item>, BackupError> {
        if !self.read_line()? {
            return Err(BackupError::Cut(self.checksum.lines));
        } else if self.line.len() as u64 >= MAX_LINE_BYTES {
            return Err(self.damaged(format_args!("a line may have {MAX_LINE_BYTES} bytes at most")));
        } else if self.line.starts_with(END) {
            return self.check_end().map(|()| None);
        }
        let line: Line<'_> = serde_json::from_slice(&self.line).map_err(|cause| self.unreadable(&cause))?;
        if line.format > FORMAT {
            return Err(BackupError::Newer(line.format));
        }
        let mut item =
            Item::new(Key::new(Table::Records, line.partition, line.sort), 0, line.body.get().into());
        item.format = line.format;
        item.place = line.index.map(|(partition, sort)| IndexKey { partition, sort });
        self.checksum.add(&self.line);
        Ok(Some(item))
    }

    fn check_end(&mut self) -> Result<(), BackupError> {
        let End { end } = serde_json::from_slice(&self.line).map_err(|cause| self.unreadable(&cause))?;
        if end != self.checksum.totals() {
            return Err(self.damaged("the lines before the end mark are not those that were written"));
        }
        // Reading on also has gzip's own checksum checked.
        if self.read_line()? { Err(self.damaged("there is more after the end mark")) } else { Ok(()) }
    }

    /// Reads the next line that is not blank, and says whether there was one.
    fn read_line(&mut self) -> Result<bool, BackupError> {
        loop {
            self.line.clear();
            let read = self.input.by_ref().take(MAX_LINE_BYTES + 2).read_until(b'\n', &mut self.line);
            let count = read.map_err(|error| match error.kind() {
                ErrorKind::UnexpectedEof => BackupError::Cut(self.checksum.lines),
                ErrorKind::InvalidInput | ErrorKind::InvalidData => self.damaged(error),
                _ => error.into(),
            })?;
            if (count as u64) < MAX_LINE_BYTES {
                self.line.truncate(self.line.trim_ascii_end().len());
            }
            if count == 0 || !self.line.is_empty() {
                return Ok(count > 0);
            }
        }
    }

    /// The parser's own words could quote the file.
    fn unreadable(&self, cause: &serde_json::Error) -> BackupError {
        if cause.is_eof() {
            BackupError::Cut(self.checksum.lines)
        } else {
            self.damaged("the line cannot be read")
        }
    }

    fn damaged(&self, cause: impl ToString) -> BackupError {
        BackupError::Damaged { line: self.checksum.lines + 1, cause: cause.to_string() }
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Item, BackupError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.is_over { None } else { self.read_item().transpose() };
        self.is_over = !matches!(next, Some(Ok(_)));
        next
    }
}
