//! Made-up text that compresses to about the size that real articles do: 2.6 KB on average.

use fastrand::Rng;

const LETTERS: &[u8] = b"eeeeeeettttaaaaoooiiiinnnnssssrrrhhlldduucmfpgwybvk";
const VOCABULARY: f64 = 9000.0;

const LENGTHS: [usize; 10] = [900, 1700, 2300, 2900, 3700, 4500, 5500, 7000, 9400, 14_000];

pub(crate) fn title(random: &mut Rng) -> String {
    words(random, 9)
}

/// A title, and paragraphs as HTML to follow an opening `<p>`. Accounts of one `event` share some of their
/// titles and of their openings.
pub(crate) fn article(random: &mut Rng, event: &mut Rng) -> (String, String) {
    let title = format!("{} {}", words(event, 6), words(random, 3).to_lowercase());
    let mut html = format!("{}. {}.<p>", words(event, 18), words(event, 18));
    let length = LENGTHS[random.usize(..LENGTHS.len())];
    while html.len() < length {
        html +=
            &format!("{}, {}. {}.<p>", words(random, 11), words(random, 9).to_lowercase(), words(random, 17));
    }
    (title, html)
}

fn words(random: &mut Rng, count: usize) -> String {
    let mut text = String::new();
    for _ in 0..count {
        // Zipf's law, and the commoner words are the shorter.
        let rank = VOCABULARY.powf(random.f64()) as u64;
        let mut spelling = Rng::with_seed(rank);
        let letters = (0..2 + rank.ilog2() / 2).map(|_| char::from(LETTERS[spelling.usize(..LETTERS.len())]));
        text.extend(letters.chain([' ']));
    }
    text[..1].make_ascii_uppercase();
    text.trim_end().to_owned()
}
