//! Unicode's sentence boundaries, less those that follow an abbreviation.

use unicode_segmentation::UnicodeSegmentation;

use super::List;

static ABBREVIATIONS: List = List::new(
    "mr mrs ms dr prof st sr jr gen gov sen rep lt col capt rev hon mt inc ltd corp co pvt vs rs kr \
     approx jan feb mar apr aug sep sept oct nov dec smt shri dept jun jul sgt maj adm bzw ca nr mio mrd \
     ggf inkl vgl sra srta dra mme mlle dott dhr डॉ प्रो रु ул им",
);

/// With a capital, these open a sentence even after an abbreviation: "in the U.S. The company".
const OPENINGS: [&str; 12] =
    ["The", "They", "Their", "It", "Its", "She", "This", "These", "That", "We", "But", "There"];

/// German writes an ordinal with a full stop, and a capital follows: "am 30. Juni", "die 2. Runde".
const BEFORE_ORDINALS: [&str; 13] =
    ["am", "im", "vom", "zum", "zur", "beim", "der", "die", "das", "dem", "den", "des", "ihrem"];
static GERMAN_MONTHS: List =
    List::new("januar februar märz april mai juni juli august september oktober november dezember");

pub(crate) fn sentences(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    for paragraph in text.lines() {
        let mut start = 0;
        for (at, piece) in paragraph.split_sentence_bound_indices() {
            let mut end = at + piece.len();
            // A closing mark that stands after a space is left over for the next piece.
            if let Some(after) =
                paragraph[end..].strip_prefix('»').filter(|after| after.is_empty() || after.starts_with(' '))
            {
                end = paragraph.len() - after.trim_start().len();
            }
            if end > start && (end == paragraph.len() || !goes_on(piece, &paragraph[end..])) {
                found.push(paragraph[start..end].trim());
                start = end;
            }
        }
    }
    found.retain(|sentence| !sentence.is_empty());
    found
}

/// Whether it ends as a sentence does, unlike a heading, a byline or one that was cut off.
pub(crate) fn is_whole(sentence: &str) -> bool {
    let bare = sentence.trim_end_matches(is_closing);
    bare.ends_with(['.', '!', '?', '।', '。', '！', '？', '۔', '؟', '։', '።']) && !bare.ends_with("...")
}

/// French puts a space before its closing mark.
fn is_closing(letter: char) -> bool {
    letter.is_whitespace() || "\"'”’“‘»«›‹)]」』".contains(letter)
}

fn goes_on(piece: &str, rest: &str) -> bool {
    // As in: "Is it ready?" she asked. With no space after it, the mark is part of a name: Yahoo!News.
    let is_in_a_word = piece.ends_with(['.', '!', '?']) && rest.starts_with(|next: char| next.is_ascii());
    if rest.starts_with(char::is_lowercase) || is_in_a_word {
        return true;
    }
    let Some(before) = piece.trim_end().strip_suffix('.') else { return false };
    if OPENINGS.contains(&first_word(rest)) {
        return false;
    }
    let word = before.rsplit([' ', '(', '“', '"']).next().unwrap_or_default();
    let is_initial = |part: &str| part.chars().count() == 1 && part.starts_with(char::is_alphabetic);
    word.split('.').all(is_initial)
        || ABBREVIATIONS.has(&word.to_lowercase())
        || (word == "No" && rest.starts_with(char::is_numeric))
        || ends_in_an_ordinal(before, rest)
}

fn first_word(text: &str) -> &str {
    text.split(|letter: char| !letter.is_alphabetic()).next().unwrap_or_default()
}

fn ends_in_an_ordinal(before: &str, rest: &str) -> bool {
    let mut backwards = before.split_whitespace().rev();
    backwards.next().is_some_and(|word| word.parse::<u8>().is_ok())
        && (GERMAN_MONTHS.has(&first_word(rest).to_lowercase())
            || backwards.next().is_some_and(|word| BEFORE_ORDINALS.contains(&word.to_lowercase().as_str())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_initials_and_amounts_do_not_end_a_sentence() {
        let whole = [
            "Dr. A. K. Rao of the U.S. Mint paid Rs. 4.50 for No. 7.",
            "“Why?” she asked.",
            "कीमत बढ़ी।",
            "Ab 30. Juni kostet die 2. Klasse ca. 3 Mio. Euro.",
            "La Sra. Ruiz paga 30.",
            "It rose by 12.",
            "Yahoo!News lists it as BRND3.SA today.",
            "« Nous partons. »",
            "So said Hearth & Co.",
            "They sell in the U.S.",
            "It rose.",
        ];
        assert_eq!(sentences(&whole.join(" ")), whole);
        assert_eq!(sentences("A heading\n\nIts text."), ["A heading", "Its text."]);
    }
}
