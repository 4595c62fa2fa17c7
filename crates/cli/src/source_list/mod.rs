//! Reading a list of sources from a file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
pub(crate) use mannerly_rules::source_list::parse_source;
use mannerly_rules::source_list::{Listed, MAX_BYTES, parse};
pub(crate) use mannerly_web::console::source_list::to_opml;

pub(crate) fn read(file: &Path) -> Result<Vec<Listed>> {
    let input: Box<dyn Read> =
        if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(parse(&bytes)?)
}
