//! Model numbers, in lower case and without punctuation: what looks like one, and how two are related.

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

/// Shorter ones, and years, are shared by too many products.
pub(super) fn is_model_number(text: &str) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    digits > 0 && (text.len() >= 5 || text.len() == 4 && (2..4).contains(&digits))
}

/// Letters that can hardly be pronounced, such as `lcscsl`.
pub(super) fn is_letter_code(text: &str) -> bool {
    let letters = text.as_bytes();
    if !(5..=10).contains(&letters.len()) || !letters.iter().all(u8::is_ascii_alphabetic) {
        return false;
    }
    let runs: Vec<usize> = letters.split(|letter| is_vowel(*letter)).map(<[u8]>::len).collect();
    let vowels = runs.len() - 1;
    if runs.iter().any(|run| *run >= 4) {
        3 * vowels <= letters.len()
    } else {
        4 * vowels < letters.len() && (runs[0] >= 3 || runs[vowels] >= 3)
    }
}

/// `8` and `outlet` in "8-outlet", which describes a product and does not name it.
pub(super) fn as_counted_word(text: &str, is_hyphenated: bool) -> Option<(&str, &str)> {
    let (number, word) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let is_word = word.bytes().all(|letter| letter.is_ascii_alphabetic())
        && word.bytes().any(is_vowel)
        && word.len() >= if is_hyphenated { 3 } else { 5 };
    ((1..=3).contains(&number.len()) && (is_word || word == "in1")).then_some((number, word))
}

/// Without the letters at its end, which often stand for a colour or a country.
pub(super) fn stem(number: &str) -> &str {
    number.trim_end_matches(|letter: char| letter.is_ascii_alphabetic())
}

/// Its longest run of digits with the letter before, which survives most ways of writing it.
pub(super) fn core(number: &str) -> &str {
    let (mut best, mut start) = (0..0, 0);
    for run in number.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
        let found = start.max(1) - 1..start + run.len();
        if run[0].is_ascii_digit() && found.len() > best.len() {
            best = found;
        }
        start += run.len();
    }
    if best.len() >= 3 { &number[best] } else { &number[..number.len().min(6)] }
}

/// One may be the other with a prefix or a suffix.
pub(super) fn are_near(one: &str, other: &str) -> bool {
    let is_inside = one.len() >= 5
        && other.split_once(one).is_some_and(|(_, rest)| !rest.starts_with(|it: char| it.is_ascii_digit()));
    let ((prefix, digits), (other_prefix, other_digits)) = (last_digits(one), last_digits(other));
    let prefixes_agree = !prefix.is_empty()
        && !other_prefix.is_empty()
        && (prefix.ends_with(other_prefix) || other_prefix.ends_with(prefix));
    is_inside || digits == other_digits && (digits.len() >= 5 || digits.len() >= 3 && prefixes_agree)
}

fn last_digits(number: &str) -> (&str, &str) {
    let stem = stem(number);
    stem.split_at(stem.trim_end_matches(|letter: char| letter.is_ascii_digit()).len())
}

/// They are of one series and differ, other than by one being short for the other.
pub(super) fn are_siblings(one: &str, other: &str) -> bool {
    let abbreviates = |short: &str, long: &str| {
        let mut rest = long.bytes();
        short.bytes().all(|letter| rest.any(|it| it == letter))
    };
    let letters = || one.bytes().zip(other.bytes());
    let shared_start = letters().take_while(|(a, b)| a == b).count();
    let is_of_a_series = shared_start >= 3
        || one.len() == other.len() && (shared_start >= 2 || letters().filter(|(a, b)| a != b).count() <= 2);
    is_of_a_series && !abbreviates(one, other) && !abbreviates(other, one)
}
