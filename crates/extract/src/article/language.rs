//! The language of an article's text. Templates often declare the wrong one, so that only breaks a tie.

use scraper::Html;
use whatlang::{Detector, Lang, Script};

use crate::declared::Declared;

/// A long text is sampled in several places, since it may open with a quotation or a list of names.
const SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 400;

/// Each language that is detected, by ISO 639-3 and then ISO 639-1.
const CODES: &str = "afr af|aka ak|amh am|ara ar|aze az|bel be|ben bn|bul bg|cat ca|ces cs|cmn zh|cym cy|dan da|\
    deu de|ell el|eng en|epo eo|est et|fin fi|fra fr|guj gu|heb he|hin hi|hrv hr|hun hu|hye hy|ind id|ita it|\
    jav jv|jpn ja|kan kn|kat ka|khm km|kor ko|lat la|lav lv|lit lt|mal ml|mar mr|mkd mk|mya my|nep ne|nld nl|\
    nob no|ori or|pan pa|pes fa|pol pl|por pt|ron ro|rus ru|sin si|slk sk|slv sl|sna sn|spa es|srp sr|swe sv|\
    tam ta|tel te|tgl tl|tha th|tuk tk|tur tr|ukr uk|urd ur|uzb uz|vie vi|yid yi|zul zu";

/// Languages that are not detected, at least in this script, and would be taken for a neighbour.
const UNDETECTED: [(Script, &str); 5] = [
    (Script::Latin, "br bs eu fo fy ga gd gl ha ig is kl ku lb mg mi ms mt oc rm rw so sq sr st sw tn xh yo"),
    (Script::Cyrillic, "ba kk ky mn tg tt uz"),
    (Script::Arabic, "ku ps sd ug"),
    (Script::Bengali, "as"),
    (Script::Ethiopic, "ti"),
];

/// What the detector falls back on for a language that it does not know, as it gives Shona for Swahili.
const STAND_INS: [Lang; 6] = [Lang::Sna, Lang::Zul, Lang::Aka, Lang::Jav, Lang::Epo, Lang::Lat];

/// The page's own language tag in lower case, such as `en-gb`.
pub(super) fn declared_tag(html: &Html, declared: &Declared) -> String {
    let root = html.root_element();
    let in_root = ["lang", "xml:lang"].into_iter().filter_map(|name| root.attr(name));
    let mut tags =
        in_root.chain(declared.metas(&["content-language", "og:locale", "language", "dc.language"]));
    let tag = tags.find(|tag| !tag.trim().is_empty()).unwrap_or_default();
    tag.trim().chars().take(16).collect::<String>().to_ascii_lowercase().replace('_', "-")
}

/// As ISO 639-1, or `None` if the text leaves it open and the page does not settle it.
pub(super) fn of(text: &str, declared_tag: &str) -> Option<&'static str> {
    let declared = match declared_tag.split(['-', ',']).next().unwrap_or_default() {
        "nb" | "nn" => "no",
        code => code,
    };
    let sample = sample(text);
    let found = whatlang::detect(&sample)?;
    let undetected = UNDETECTED.iter().filter(|(script, _)| *script == found.script());
    if let Some(code) = undetected.flat_map(|(_, codes)| codes.split(' ')).find(|&code| code == declared)
        && !(found.lang() == Lang::Eng && found.is_reliable())
    {
        return Some(code);
    }
    let rival = codes().find(|(_, short)| *short == declared).and_then(|(long, _)| Lang::from_code(long));
    let lang = match rival.filter(|rival| found.script().langs().contains(rival)) {
        _ if found.is_reliable() => found.lang(),
        // The doubt may be between two other languages.
        Some(rival) => {
            let duel = Detector::with_allowlist(vec![found.lang(), rival]).detect(&sample)?;
            if duel.is_reliable() { duel.lang() } else { rival }
        }
        None if found.confidence() > 0.5 || sample.len() > SAMPLE_BYTES => found.lang(),
        None => return None,
    };
    let is_stand_in = STAND_INS.contains(&lang) && Some(lang) != rival && !found.is_reliable();
    codes().find(|(long, _)| *long == lang.code() && !is_stand_in).map(|(_, short)| short)
}

fn codes() -> impl Iterator<Item = (&'static str, &'static str)> {
    CODES.split('|').filter_map(|pair| pair.split_once(' '))
}

fn sample(text: &str) -> String {
    if text.len() <= SAMPLES * SAMPLE_BYTES {
        return text.to_owned();
    }
    let piece = |number| {
        let rest = &text[text.floor_char_boundary(number * (text.len() / SAMPLES))..];
        &rest[..rest.floor_char_boundary(SAMPLE_BYTES)]
    };
    (0..SAMPLES).map(piece).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_detected_language_has_a_code() {
        for lang in Lang::all() {
            assert!(codes().any(|(long, short)| long == lang.code() && short.len() == 2), "{lang}");
        }
    }
}
