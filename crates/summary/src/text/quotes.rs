//! Where quotations start and end.

use std::ops::Range;

/// Each opening mark, with the marks that may close it.
const MARKS: [(char, &str); 14] = [
    ('"', "\"”“"),
    ('“', "”\"“"),
    ('„', "“”\""),
    ('”', "”"),
    ('«', "»"),
    ('»', "«»"),
    ('‹', "›"),
    ('›', "‹"),
    ('「', "」"),
    ('『', "』"),
    ('‘', "’'"),
    ('‚', "‘’"),
    ('\'', "'’"),
    ('’', "’"),
];

pub(crate) struct Quote {
    /// What stands between the marks.
    pub(crate) inside: Range<usize>,
    /// If not, it is taken to end with its paragraph.
    pub(crate) is_closed: bool,
}

pub(crate) fn quotes(text: &str) -> Vec<Quote> {
    let (mut found, mut from) = (Vec::new(), 0);
    // Marks that nothing closes in the rest of a paragraph, so that it is searched once for each.
    let mut unclosed = Vec::new();
    for (at, mark) in text.char_indices() {
        if mark == '\n' {
            unclosed.clear();
        }
        let Some((_, closers)) = MARKS.iter().find(|(opener, _)| *opener == mark && at >= from) else {
            continue;
        };
        let (is_single, start) = ("'‘’‚›‹".contains(mark), at + mark.len_utf8());
        let is_sure =
            "“„«「『".contains(mark) || (mark == '"' && !text[..at].ends_with(char::is_alphanumeric));
        // An apostrophe, an inch sign or an arrow opens nothing, and nor does the mark in "the '90s".
        if !(is_sure || stands_before_a_word(text, at, mark))
            || (is_single && is_decade(&text[start..]))
            || unclosed.contains(&mark)
        {
            continue;
        }
        let paragraph = text[start..].split('\n').next().unwrap_or_default();
        let closes = |(offset, letter): &(usize, char)| {
            let is_in_word = || paragraph[offset + letter.len_utf8()..].starts_with(char::is_alphanumeric);
            closers.contains(*letter)
                && !(is_single && is_in_word())
                && !stands_before_a_word(text, start + offset, *letter)
        };
        let may_be_a_year = is_single && is_short_year(paragraph);
        // The first mark that cannot be an apostrophe, unless another quotation opens before it.
        let sure_closer = || {
            let opens = |(offset, letter): &(usize, char)| {
                let after = &paragraph[offset + letter.len_utf8()..];
                *letter == mark
                    && stands_before_a_word(text, start + offset, mark)
                    && !is_decade(after)
                    && (may_be_a_year || !is_short_year(after))
            };
            let own = paragraph.char_indices().take_while(|one| !opens(one));
            own.filter(closes).find(|(offset, letter)| !may_end_a_word(paragraph, *offset, *letter))
        };
        let closer = match is_single.then(sure_closer).flatten() {
            None if may_be_a_year => continue,
            // After a colon it is speech, which may go on in the next paragraph.
            None if is_single && text[..at].ends_with(": ") && paragraph.starts_with(char::is_uppercase) => {
                paragraph
                    .char_indices()
                    .filter(closes)
                    .find(|(at, mark)| !may_end_a_word(paragraph, *at, *mark))
            }
            sure => sure.or_else(|| paragraph.char_indices().find(closes)),
        };
        match closer {
            Some((length, closer)) => {
                found.push(Quote { inside: start..start + length, is_closed: true });
                from = start + length + closer.len_utf8();
            }
            // Only before a capital or a figure is a lone single mark more likely a quotation than a dropped letter.
            None if is_single
                && !paragraph.starts_with(|first: char| first.is_uppercase() || first.is_numeric()) =>
            {
                unclosed.push(mark)
            }
            None => {
                from = start + paragraph.len();
                found.push(Quote { inside: start..from, is_closed: false });
            }
        }
    }
    found
}

fn is_decade(text: &str) -> bool {
    is_short_year(text) && text[2..].starts_with('s')
}

/// What follows the mark in "the class of '68".
fn is_short_year(text: &str) -> bool {
    text.bytes().take_while(u8::is_ascii_digit).count() == 2
}

/// As in "the players’ effort" and "nothin’ left".
fn may_end_a_word(text: &str, at: usize, mark: char) -> bool {
    let next = text[at + mark.len_utf8()..].strip_prefix(' ');
    matches!(mark, '\'' | '’')
        && (text[..at].ends_with(['s', 'S', 'x', 'z']) || text[..at].ends_with("in"))
        && next.is_some_and(|next| {
            next.starts_with(|first: char| first.is_alphanumeric() || "$€£".contains(first))
        })
}

fn stands_before_a_word(text: &str, at: usize, mark: char) -> bool {
    text[..at].chars().next_back().is_none_or(|before| before.is_whitespace() || "([—–:".contains(before))
        && text[at + mark.len_utf8()..]
            .starts_with(|next: char| next.is_alphanumeric() || "[¿¡".contains(next))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(text: &str) -> Vec<(&str, bool)> {
        quotes(text).into_iter().map(|quote| (&text[quote.inside], quote.is_closed)).collect()
    }

    #[test]
    fn apostrophes_and_inches_are_not_quotation_marks() {
        let text =
            "Lind's 27\" screen of the '90s is 'the shop's best', „gut“ and “cheap”, the buyers' guide says.";
        assert_eq!(quoted(text), [("the shop's best", true), ("gut", true), ("cheap", true)]);
    }

    #[test]
    fn a_possessive_does_not_close_single_marks_and_a_figure_may_open_them() {
        for inside in
            ["The crews’ pay is low. We stop.", "2031 was bad. We stop.", "40 boats’ crews left in the ’90s."]
        {
            assert_eq!(quoted(&format!("She said ‘{inside}’ Then she left.")), [(inside, true)]);
            let plain = inside.replace('’', "'");
            assert_eq!(quoted(&format!("'{plain}' Then she left.")), [(&*plain, true)]);
        }
        assert_eq!(quoted("She said: ‘The crews’ pay is low."), [("The crews’ pay is low.", false)]);
        assert_eq!(quoted("‘2031 was bad."), [("2031 was bad.", false)]);
        assert_eq!(
            quoted("‘Cats’ won the critics’ prize and ‘Dogs’ lost."),
            [("Cats", true), ("Dogs", true)]
        );
        assert_eq!(quoted("In '68 the crews' union said 'no'."), [("no", true)]);
    }

    #[test]
    fn each_language_has_its_own_marks() {
        assert_eq!(
            quoted("”ja”, »nej«, « oui » og «nei»"),
            ["ja", "nej", " oui ", "nei"].map(|one| (one, true))
        );
    }

    #[test]
    fn a_quotation_may_go_on_in_the_next_paragraph() {
        assert_eq!(quoted("\"We stop.\n\"We must,\" she said."), [("We stop.", false), ("We must,", true)]);
        assert_eq!(quoted("\"We stop. \"We must."), [("We stop. \"We must.", false)]);
    }
}
