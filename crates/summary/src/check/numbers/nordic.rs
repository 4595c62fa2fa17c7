//! Norwegian and Swedish numbers in words, below a million.

/// The spellings of each piece that a count is built from.
const PIECES: [(&str, u32); 30] = [
    ("en ein ett eitt én", 1),
    ("to två", 2),
    ("tre", 3),
    ("fire fyra", 4),
    ("fem", 5),
    ("seks sex", 6),
    ("sju syv", 7),
    ("åtte åtta", 8),
    ("ni nio", 9),
    ("ti tio", 10),
    ("elleve elva", 11),
    ("tolv", 12),
    ("tretten tretton", 13),
    ("fjorten fjorton", 14),
    ("femten femton", 15),
    ("seksten sexton", 16),
    ("sytten sjutton", 17),
    ("atten arton", 18),
    ("nitten nitton", 19),
    ("tjue tyve tjugo", 20),
    ("tretti tredve trettio", 30),
    ("førti fyrtio", 40),
    ("femti femtio", 50),
    ("seksti sextio", 60),
    ("sytti sjuttio", 70),
    ("åtti åttio", 80),
    ("nitti nittio", 90),
    ("hundre hundra", 100),
    ("tusen", 1000),
    ("og", AND),
];
const AND: u32 = 0;

/// From the first to the twelfth. Later ones are written in digits.
const ORDINALS: [&str; 12] = [
    "første fyrste första",
    "andre andra",
    "tredje",
    "fjerde fjärde",
    "femte",
    "sjette sjätte",
    "sjuende sjuande syvende sjunde",
    "åttende åttande åttonde",
    "niende niande nionde",
    "tiende tiande tionde",
    "ellevte elfte",
    "tolvte tolfte",
];

const MAX_BYTES: usize = 80;

pub(super) fn ordinal(word: &str) -> Option<f64> {
    let is_word = |spellings: &&str| spellings.contains(word) && spellings.split(' ').any(|one| one == word);
    ORDINALS.iter().position(is_word).map(|index| index as f64 + 1.0)
}

pub(super) fn count(phrase: &str) -> Option<f64> {
    let joined = Some(phrase.replace(' ', "")).filter(|joined| joined.len() <= MAX_BYTES)?;
    read(&joined, 0, None).map(f64::from)
}

/// Tries each piece that `rest` starts with, since "tretti" is thirty and not three and something.
fn read(rest: &str, so_far: u32, last: Option<u32>) -> Option<u32> {
    if rest.is_empty() {
        return last.filter(|last| *last != AND).map(|_| so_far);
    }
    let (thousands, small) = (so_far / 1000 * 1000, so_far % 1000);
    PIECES.iter().find_map(|(spellings, piece)| {
        spellings.split(' ').filter_map(|spelling| rest.strip_prefix(spelling)).find_map(|after| {
            let next = match piece {
                &AND if last.is_some_and(|last| last != AND) => so_far,
                1000 if thousands == 0 => small.max(1) * 1000,
                100 if small < 20 => thousands + small.max(1) * 100,
                1..10 if small % 10 == 0 && small % 100 != 10 && (last != Some(AND) || small % 100 == 0) => {
                    so_far + piece
                }
                10..100 if small % 100 == 0 => so_far + piece,
                // The older order, as in "femogtyve".
                20..100 if small % 100 < 10 && last == Some(AND) => so_far + piece,
                _ => return None,
            };
            read(after, next, Some(*piece))
        })
    })
}
