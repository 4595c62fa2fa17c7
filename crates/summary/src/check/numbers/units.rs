//! What stands beside a number: its scale, its unit, or the other end of a range.

use std::ops::Range;

use crate::text::{Language, List, Words};

static SCALES: [(f64, List); 9] = [
    (12.0, List::new("dozen dusin dussin dutzend")),
    (1e2, List::new("hundred hundre hundra hundrede hundert honderd cent cents")),
    (
        1e3,
        List::new("thousand tusen tusind tusinde tausend duizend mille mila mil тыс тысяч tys 千 हजार हज़ार"),
    ),
    (1e4, List::new("万")),
    (1e5, List::new("lakh lakhs लाख")),
    (
        1e6,
        List::new(
            "million millions millioner millionar millionen miljon miljoner miljoen millón millones milhão milhões \
             milione milioni mn mln mio mill млн миллион миллиона миллионов",
        ),
    ),
    (1e7, List::new("crore crores cr करोड़")),
    (1e8, List::new("億 亿")),
    (
        1e9,
        List::new(
            "milliard milliards milliarder milliardar milliarde milliarden miljard miljarder miliardo miliardi bilhão \
             bilhões bn bln mrd mld млрд миллиард миллиарда миллиардов",
        ),
    ),
];

static UNITS: [(char, List); 8] = [
    (
        'p',
        List::new(
            "percentage prosentpoeng procentpoint procentenheter prozentpunkte prozentpunkten procentpunt",
        ),
    ),
    ('%', List::new("percent per_cent prosent procent prozent pst pour_cent por_ciento por_cento per_cento")),
    ('$', List::new("dollars dollar usd dólares dólar dollari")),
    ('€', List::new("euros euro eur")),
    ('£', List::new("pounds pound gbp pund pfund")),
    ('₹', List::new("rupees rupee rs inr")),
    ('¥', List::new("yen yuan")),
    ('k', List::new("kroner kronor kronen kr nok sek dkk")),
];

/// How per cent and the currencies begin in other languages that use Latin letters.
const UNIT_STARTS: [&str; 11] =
    ["proz", "proc", "pros", "perc", "persen", "pct", "livre", "dol", "eur", "rup", "libra"];

static BETWEEN_ENDS: List =
    List::new("to and or til till og och eller bis und oder auf tot en of à a et ou y o e");

const SIGNS: &str = "$€£₹¥";

pub(super) fn is_joining(gap: &str) -> bool {
    matches!(gap, " " | "-" | "\u{a0}" | "\u{202f}" | "")
}

pub(super) fn scale(word: &str, language: Language) -> Option<f64> {
    match (word, language) {
        ("billion" | "billions", Language::English | Language::Other) => Some(1e9),
        ("billion" | "billions" | "billionen" | "billioner" | "biljoner" | "billón" | "billones", _) => {
            Some(1e12)
        }
        ("trillion" | "tn", _) => Some(1e12),
        ("mia", Language::Nordic) => Some(1e9),
        ("mill" | "mil" | "mille", Language::English) | ("mil", Language::Nordic) => None,
        ("cent" | "cents", _) if language != Language::French => None,
        _ => SCALES.iter().find(|(_, words)| words.has(word)).map(|(scale, _)| *scale),
    }
}

pub(super) fn scale_at(words: &Words<'_>, index: usize, language: Language) -> Option<f64> {
    scale(&words.all.get(index).filter(|_| is_joining(words.gap_before(index)))?.folded, language)
}

pub(super) fn unit(words: &Words<'_>, at: &Range<usize>) -> Option<char> {
    let named = |index: usize| UNITS.iter().find(|(_, names)| names.length_at(words, index).is_some());
    let sign_before =
        words.gap_before(at.start).trim_end().chars().last().filter(|sign| SIGNS.contains(*sign));
    let sign_after = words.gap_before(at.end).trim_start().chars().next().filter(|sign| "%€".contains(*sign));
    let after = named(at.end).filter(|_| is_joining(words.gap_before(at.end)));
    let code_before =
        at.start.checked_sub(1).filter(|before| words.all[*before].folded.len() <= 3).and_then(named);
    sign_before.or(sign_after).or(after.or(code_before).map(|(unit, _)| *unit))
}

/// Whether a sign or a word beside the number may be a unit that [`unit`] does not know.
pub(super) fn may_be_unread(words: &Words<'_>, at: &Range<usize>) -> bool {
    let neighbours = [at.start.checked_sub(1), Some(at.end), Some(at.end + 1)];
    words.gap_before(at.end).contains(['$', '£', '₹', '¥', '％', '٪'])
        || neighbours.into_iter().filter_map(|index| words.all.get(index?)).any(|word| {
            word.folded.starts_with(|letter| letter > '\u{24f}')
                || UNIT_STARTS.iter().any(|start| word.folded.starts_with(start))
        })
}

pub(super) fn is_range(words: &Words<'_>, first: &Range<usize>, second: &Range<usize>) -> bool {
    match second.start - first.end {
        0 => words.gap_before(second.start).contains(['-', '–']),
        1 => BETWEEN_ENDS.has(&words.all[first.end].folded),
        _ => false,
    }
}
