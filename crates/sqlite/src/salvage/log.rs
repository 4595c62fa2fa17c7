//! The write-ahead log, whose pages are newer than the file's.

use std::collections::HashMap;
use std::io::Read;

use super::pages::{PAGE, number_at};

const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;

/// Its last bit says in which byte order the checksums read.
const MAGIC: u32 = 0x377f_0682;

/// Where the last committed version of each page starts. As for SQLite, the log ends at its first bad frame.
pub(super) fn committed_pages(mut log: impl Read) -> HashMap<u32, u64> {
    let (mut committed, mut pending, mut header) = (HashMap::new(), Vec::new(), [0; HEADER]);
    let magic = log.read_exact(&mut header).ok().and_then(|()| number_at(&header, 0));
    let Some(magic) = magic.filter(|magic| magic & !1 == MAGIC) else { return committed };
    let add = |mut sums: [u32; 2], bytes: &[u8]| {
        let word = if magic & 1 == 1 { u32::from_be_bytes } else { u32::from_le_bytes };
        for [first, second] in bytes.as_chunks::<4>().0.as_chunks::<2>().0 {
            sums[0] = sums[0].wrapping_add(word(*first)).wrapping_add(sums[1]);
            sums[1] = sums[1].wrapping_add(word(*second)).wrapping_add(sums[0]);
        }
        sums
    };
    let (mut sums, mut frame, mut end) = (add([0, 0], &header[..24]), [0; FRAME_HEADER + PAGE], HEADER);
    while log.read_exact(&mut frame).is_ok() {
        (sums, end) = (add(add(sums, &frame[..8]), &frame[FRAME_HEADER..]), end + frame.len());
        let is_of_this_log = frame[8..16] == header[16..24];
        if !is_of_this_log || [16, 20].map(|at| number_at(&frame, at)) != sums.map(Some) {
            break;
        }
        pending.extend(number_at(&frame, 0).map(|page| (page, (end - PAGE) as u64)));
        if number_at(&frame, 4) != Some(0) {
            committed.extend(pending.drain(..));
        }
    }
    committed
}
