//! The place, date and agency that stand before a report's first sentence.

use super::refuted::is_label;
use super::sentence::FIRST_PERSON;
use crate::text::{Language, List, Word, Words, sentences};

const MAX_BYTES: usize = 100;
const MAX_WORDS: usize = 12;

/// Without capitals throughout, an agency or a comma to show that it is a dateline, it must be this short.
const MAX_PLAIN_WORDS: usize = 3;

/// As in "(ANSA) - ROMA, 3 DIC - ".
const MAX_PIECES: usize = 3;

const DASHES: [&str; 12] = [".-", ".–", ".—", "--", "—", "―", " –", "– ", " - ", "- ", " _ ", " • "];

static PARTICLES: List =
    List::new("am an der den im ob bei a de del da do di du la le les sur en el al upon on of and og");
/// How the months begin, in languages that give them no capital.
static MONTHS: List = List::new(
    "jan ene gen feb fév fev mar maa mrt apr avr abr may mai maj mag mei jun jui giu jul lug aug aoû ago sep set oct okt \
     ott out nov dec déc dic des dez янв фев мар апр мая июн июл авг сен окт ноя дек",
);
static AGENCIES: List = List::new(
    "reuters ap afp dpa ntb tt ritzau apa sda ats anp efe ansa pti ani ians upi xinhua bloomberg cnn dts epd kna belga \
     lusa taz pap aap business_wire globe_newswire prnewswire тасс риа интерфакс",
);

/// Where papers end a dateline with a colon. Elsewhere a capital or a country before one is as often the speaker.
static COLON_TOWNS: List = List::new(
    "new_delhi delhi mumbai navi_mumbai kolkata chennai bengaluru bangalore hyderabad ahmedabad pune jaipur lucknow \
     kanpur nagpur indore bhopal patna ranchi raipur bhubaneswar guwahati shillong imphal agartala chandigarh amritsar \
     ludhiana shimla dehradun srinagar jammu noida gurugram gurgaon ghaziabad agra varanasi prayagraj surat vadodara \
     thane nashik panaji kochi kozhikode thrissur thiruvananthapuram coimbatore madurai puducherry mysuru mangaluru \
     visakhapatnam vijayawada amaravati islamabad karachi lahore peshawar quetta rawalpindi dhaka chattogram colombo \
     kathmandu dubai abu_dhabi sharjah doha muscat manama jeddah kuala_lumpur petaling_jaya",
);
/// Who speaks, or what kind of piece follows. Without it, what follows would read as fact.
static NOT_PLACES: List = List::new(
    "opinion comment commentary editorial column analysis review letter letters satire sponsored advertisement \
     advertorial press_release report study poll survey sources police officials experts critics minister mayor \
     president senator governor ceo chief spokesman spokeswoman professor nato nasa hamas hezbollah kremlin pentagon \
     kommentar meinung leder debatt kronikk analyse annonse anzeige politiet polisen polizei opinión",
);

pub(super) fn without_dateline(paragraph: &str, language: Language) -> &str {
    let mut rest = paragraph;
    for piece in 0..MAX_PIECES {
        let next =
            after_brackets(rest).or_else(|| after_mark(rest, piece == 0)).or_else(|| after_agency(rest));
        match next.or_else(|| after_full_stop(rest, language)).or_else(|| after_capitals(rest, language)) {
            Some(next) => rest = next,
            None => break,
        }
    }
    rest
}

/// "(CNN) ", "/ТАСС/. ", "【ソウル＝記者】", "(서울=연합뉴스) 기자 = " and "新华社北京4月24日电 ".
fn after_brackets(text: &str) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(MAX_BYTES)];
    if let Some(at) = ["日电", "日電", "기자 ="].iter().find_map(|end| Some(head.find(end)? + end.len()))
    {
        let rest = text[at..]
            .strip_prefix([' ', '　', '】', '）', ')'])
            .or(text[at..].strip_prefix('（').and(text.get(at..)));
        return rest.map(str::trim_start);
    }
    let (open, close) = [('(', ')'), ('[', ']'), ('/', '/'), ('【', '】'), ('（', '）')]
        .into_iter()
        .find(|(open, _)| text.starts_with(*open))?;
    let (inside, rest) = text[open.len_utf8()..].split_once(close)?;
    let rest = rest.trim_start_matches(is_mark);
    let is_a_label = || is_label(inside) || NOT_PLACES.is_in(&Words::of(inside));
    (inside.len() <= MAX_BYTES && !is_a_label() && opens_a_sentence(rest)).then_some(rest)
}

/// "OSLO (Reuters) - ", "Berlin – " and "NEW DELHI: ".
fn after_mark(text: &str, may_be_plain: bool) -> Option<&str> {
    let head = &text[..text.floor_char_boundary(MAX_BYTES)];
    let marks = DASHES.iter().chain(&[": ", " | ", ")-", ")–"]);
    let (at, mark) = marks.filter_map(|mark| Some((head.find(mark)?, *mark))).min()?;
    let (start, rest) = text.split_at(at + usize::from(mark.starts_with(')')));
    let rest = rest.trim_start_matches(is_mark);
    let words = Words::of(start);
    let is_speech =
        mark == ": " && sentences(rest).first().is_some_and(|first| FIRST_PERSON.is_in(&Words::of(first)));
    let is_sure = (is_in_capitals(&words) && !is_speech) || AGENCIES.is_in(&words);
    let is_short = words.all.len() <= MAX_PLAIN_WORDS || start.contains([',', '(', '/']);
    let is_something_else = match mark {
        // A speaker, as in: Moe: "We must." Only a known town, a comma or a date shows that it is not one.
        ": " => {
            let is_place = COLON_TOWNS.length_at(&words, 0) == Some(words.all.len())
                || start.contains(',')
                || (start.contains(char::is_numeric) && words.all.iter().any(is_month));
            !is_place || !rest.starts_with(char::is_alphanumeric) || is_speech
        }
        // An aside, as in: Ana Moe — Oslo's mayor — said so.
        _ => {
            !start.contains(['(', ','])
                && sentences(rest).first().is_some_and(|first| is_rest_of_an_aside(first, mark))
        }
    };
    let is_dateline =
        is_place_and_date(&words) && (is_sure || (may_be_plain && is_short && !is_something_else));
    // An agency may follow the mark, and the report start in lower case only where there is no doubt: "iPhone sales".
    (is_dateline
        && (opens_a_sentence(rest) || (is_sure && start.ends_with([')', ' ']) && start.contains('('))))
    .then_some(rest)
}

fn is_rest_of_an_aside(sentence: &str, mark: &str) -> bool {
    let dash = if mark.contains('-') { mark } else { mark.trim() };
    sentence.matches(dash).count() == 1
        && sentence
            .split_once(dash)
            .is_some_and(|(aside, _)| aside.split_whitespace().count() <= MAX_WORDS / 2)
}

/// "OSLO (NTB) " and "Hong Kong (CNN Business) ", with no mark after them.
fn after_agency(text: &str) -> Option<&str> {
    let (start, rest) = text.split_once(')')?;
    let (place, agency) = start.split_once('(')?;
    let (place, rest) = (Words::of(place), rest.trim_start_matches(is_mark));
    let is_sure = AGENCIES.is_in(&Words::of(agency)) || is_in_capitals(&place);
    (is_sure && is_place_and_date(&Words::of(start)) && opens_a_sentence(rest)).then_some(rest)
}

/// "Frankfurt am Main. " and "РИА Новости. ".
fn after_full_stop(text: &str, language: Language) -> Option<&str> {
    let first = *sentences(&text[..text.floor_char_boundary(2 * MAX_BYTES)]).first()?;
    let (words, rest) = (Words::of(first), text.strip_prefix(first)?.trim_start());
    let is_short = words.all.len() <= MAX_PLAIN_WORDS || first.contains([',', '/']);
    // "No." is an answer.
    let is_a_word = words.all.iter().all(|word| language.is_stop_word(&word.folded));
    let is_followed = opens_a_sentence(rest) || (rest.is_empty() && is_in_capitals(&words));
    (first.ends_with('.') && is_short && !is_a_word && is_place_and_date(&words) && is_followed)
        .then_some(rest)
}

/// "TROMSØ ", with no mark. Only a word such as "The" shows that the sentence starts after it.
fn after_capitals(text: &str, language: Language) -> Option<&str> {
    let words = Words::of(&text[..text.floor_char_boundary(MAX_BYTES)]);
    let at = words.all.iter().position(|word| word.written.contains(char::is_lowercase))?;
    let (start, rest) = text.split_at(words.all[at].at.start);
    let place = Words::of(start);
    let opens = words.all[at].is_capitalised() && language.is_commonest(&words.all[at].folded);
    (opens
        && at <= MAX_PLAIN_WORDS
        && matches!(words.gap_before(at), " " | "–" | " -")
        && is_in_capitals(&place)
        && is_place_and_date(&place))
    .then_some(rest)
}

/// Whether it has only names, numbers, a month after its day, and what is in brackets.
fn is_place_and_date(words: &Words<'_>) -> bool {
    let belongs = |(index, word): (usize, &Word<'_>)| {
        let before = &words.text[..word.at.start];
        word.is_capitalised()
            || word.written.starts_with(char::is_numeric)
            || (index > 0 && PARTICLES.has(&word.folded))
            || (before.contains(char::is_numeric) && is_month(word))
            || AGENCIES.has(&word.folded)
            || before.matches('(').count() > before.matches(')').count()
    };
    let opens_with_a_day = matches!(&words.all[..], [day, month, ..] if day.folded.len() <= 2 && day.folded.starts_with(char::is_numeric) && is_month(month));
    words.text.len() <= MAX_BYTES
        && (words.text.starts_with(char::is_uppercase) || opens_with_a_day)
        && words.all.len() <= MAX_WORDS
        && words.all.iter().enumerate().all(belongs)
        && words.text.matches('(').count()
            <= words.text.matches(')').count() + usize::from(!words.text.ends_with(' '))
        && !is_label(words.text)
        && (!NOT_PLACES.is_in(words) || AGENCIES.is_in(words))
}

fn is_month(word: &Word<'_>) -> bool {
    MONTHS.has(&word.folded.chars().take(3).collect::<String>())
}

fn is_in_capitals(words: &Words<'_>) -> bool {
    words
        .all
        .iter()
        .take(2)
        .any(|word| word.written.chars().count() > 3 && word.written.chars().all(char::is_uppercase))
}

fn is_mark(letter: char) -> bool {
    letter.is_whitespace() || "-–—―:.|=_•".contains(letter)
}

fn opens_a_sentence(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_lowercase() && !",;)".contains(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_dateline_goes() {
        for dateline in [
            "OSLO (Reuters) - ",
            "Berlin (dpa) – ",
            "Berlin (dpa/lby) - ",
            "LONDON, Dec 3 — ",
            "LONDON—",
            "BERLIN -- ",
            "BEIRUT/THE HAGUE, March 7 (Reuters) - ",
            "ST. JOSEPH, Mich. (AP) — ",
            "DUBAI, United Arab Emirates — ",
            "NEW YORK, Dec. 3, 2025 /PRNewswire/ -- ",
            "Washington, DC, United States: ",
            "NEW DELHI: ",
            "New Delhi: ",
            "Kochi: ",
            "Tollvik, March 3: ",
            "By Ana Moe TOLLVIK, Norway — ",
            "Oslo (NTB): ",
            "TROMSØ (Avisa) ",
            "Hong Kong (CNN Business) ",
            "(CNN)",
            "OSLO, Norway (AP) _ ",
            "3 March 2025: ",
            "TOLLVIK ",
            "LOS ANGELES–",
            "OSLO- ",
            "OSLO • ",
            "BERLIN taz | ",
            "(Reuters) — ",
            "Gundremmingen - ",
            "Frankfurt am Main. ",
            "Madrid, 3 dic (EFE).- ",
            "Paris, 3 déc. 2025 (AFP) - ",
            "(ANSA) - ROMA, 03 DIC - ",
            "МОСКВА, 3 дек - РИА Новости. ",
            "МОСКВА, 3 декабря. /ТАСС/. ",
            "【ソウル＝山田】",
            "新华社北京4月24日电 ",
            "(서울=연합뉴스) 홍길동 기자 = ",
        ] {
            let report = "The ferry will cost more from May, its owner said.";
            assert_eq!(
                without_dateline(&format!("{dateline}{report}"), Language::English),
                report,
                "{dateline}"
            );
        }
    }

    #[test]
    fn a_dash_in_the_first_sentence_is_not_the_datelines() {
        let report = "Oslo was woken by two fires -- one at the harbour.";
        assert_eq!(without_dateline(&format!("Oslo (CNN){report}"), Language::English), report);
    }

    #[test]
    fn the_start_of_a_sentence_stays() {
        for text in [
            "Ana Moe — Oslo's mayor — said that fares will rise.",
            "Ana Moe (Ap) wants fares to rise.",
            "Brindle (BRND) Chief Executive Ana Moe has resigned.",
            "Moe: “Fares must rise.”",
            "ANA MOE: We must raise the fares.",
            "Brindle: Talks have failed, and the union is to blame.",
            "Ana Moe: The ferry is unsafe.",
            "Moscow: The other side fired first.",
            "Delhi Police: Stay at home.",
            "Channel 9: The ferry is unsafe.",
            "Ana Moe, Mayor: The ferry is unsafe.",
            "POLICE: Stay off the ice.",
            "Opinion: The mayor must go.",
            "OPINION | The mayor must go.",
            "Opinion – The mayor must go.",
            "[Sponsored] Brindle makes the best boats.",
            "No. The ferry will stay.",
            "NATO–Russia talks have ended.",
            "NATO Secretary General Ana Moe has resigned.",
            "Fares rose again - Moe is to blame.",
            "Dr. Moe wants fares to rise.",
            "Rolls-Royce raised its prices.",
            "NASA — which pays for it — said no.",
            "Claim: The ferry will close.",
            "On Monday, 12 people died. Moe was one.",
        ] {
            assert_eq!(without_dateline(text, Language::English), text);
        }
    }
}
