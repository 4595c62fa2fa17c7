//! How a number that the article does not state may still follow from it. Only a reader can tell whether it does.
//!
//! Each rule is narrow, since with enough sums any number follows from any article.

use super::{Number, Stated, are_equal, measures};
use crate::text::{List, Words};

/// Up to these, a number may be a count of things that the article lists.
const MAX_COUNTED_IN_WORDS: f64 = 12.0;
const MAX_COUNTED_IN_DIGITS: f64 = 4.0;

/// How far a rounded number may be from the exact one, as a share of it, without and with a word such as "about".
const MAX_ROUNDING: f64 = 0.1;
const MAX_HEDGED_ROUNDING: f64 = 0.35;

/// Two numbers are worked with only if they are in one sentence, and this near.
const MAX_WORDS_APART: usize = 40;

/// Only so many of an article's amounts are worked with, from its start.
const MAX_AMOUNTS: usize = 1000;

static HEDGES: List = List::new(
    "about around almost nearly roughly approximately some over under than least rundt omtrent omkring cirka ca \
     nesten nær nærmere nærmare knapt drøyt vel enn minst runt nästan drygt än næsten godt knap end rund etwa fast \
     knapp gut über unter als ruim bijna ongeveer dan environ près presque quelque plus moins unos unas casi cerca \
     más menos quase mais circa quasi oltre",
);
static HALVES: List =
    List::new("half halv halvt halve halvannen halb halbe halben demi medio media mezzo meio");
static YEARS: List = List::new(
    "year years anniversary år års åring årige åringen jahre jahren jährige jahrestag jaar ans años anos anni",
);
static MONTHS: List = List::new(
    "january february march april may june july august september october november december jan feb aug sept oct nov \
     dec januar februar mars mai juni juli oktober desember januari februari maj augusti marts märz dezember",
);
static CLOCK: List = List::new("am pm a_m p_m uhr kl klokka klokken klockan heures horas uur");

/// Words that stand for a number.
static IMPLYING: [(&[f64], List); 12] = [
    (
        &[50.0, 0.5, 30.0],
        List::new("half halv halvparten halvdelen hälften hälfte helft moitié mitad metade metà"),
    ),
    (
        &[25.0, 75.0, 15.0],
        List::new("quarter quarters fjerdedel fjärdedel viertel kwart quart cuarto quarto"),
    ),
    (
        &[33.0, 66.0, 67.0],
        List::new("third thirds tredjedel tredel tredjedeler drittel tiers tercio terço terzo"),
    ),
    (&[20.0], List::new("fifth femtedel fünftel cinquième quinto")),
    (&[10.0], List::new("decade tiår årti decennium jahrzehnt décennie década tenth tidel zehntel")),
    (
        &[100.0],
        List::new("century centenary centennial århundre århundrede sekel jahrhundert siècle siglo doubled"),
    ),
    (&[14.0], List::new("fortnight two_weeks to_uker to_veker två_veckor to_uger zwei_wochen")),
    (&[7.0], List::new("a_week one_week en_uke ei_veke en_vecka en_uge eine_woche une_semaine una_semana")),
    (&[19.0], List::new("covid coronavirus corona korona koronavirus koronaviruset")),
    (&[9.0], List::new("september_11 sept_11 11_september")),
    (&[24.0, 7.0], List::new("around_the_clock round_the_clock")),
    (&[24.0, 48.0], List::new("døgn døgnet dygn dygnet two_days")),
];

/// A question about where the number may come from, if anywhere.
pub(super) fn origin(own: &Number, draft: &Words<'_>, stated: &Stated<'_>) -> Option<String> {
    let (article, all) = (stated.article, &stated.numbers);
    let is_stated = |value: &f64| {
        all.iter().chain(&stated.loose).any(|other| other.is(*value) || other.parts.contains(value))
    };
    if let Some(other) = all.iter().find(|other| other.unit.is_none() && own.has_value_of(other)) {
        return Some(format!("Does its {} have that unit?", other.written));
    }
    let is_hedged = has_before(draft, own, &HEDGES, 2);
    if let Some(other) = all.iter().find(|other| is_rounding(own, is_hedged, other)) {
        return Some(format!("Is that a fair rounding of its {}?", other.written));
    }
    if let Some(other) = all.iter().find(|other| is_rewriting((own, draft), (other, article))) {
        return Some(format!("Is that another way to write its {}?", other.written));
    }
    if let Some(other) = measures::converted(own, all) {
        return Some(format!("Is that its {} in another unit?", other.written));
    }
    if let Some((first, second)) = operands(own, draft, stated) {
        return Some(format!("Does that follow from its {} and {}?", first.written, second.written));
    }
    let most = if own.is_spelled { MAX_COUNTED_IN_WORDS } else { MAX_COUNTED_IN_DIGITS };
    let is_count =
        own.unit.is_none() && own.values.iter().any(|value| *value <= most && value.fract() == 0.0);
    let is_implied =
        IMPLYING.iter().any(|(values, words)| values.iter().any(|one| own.is(*one)) && words.is_in(article));
    // One part of a date may be a month that the article names.
    let is_pieced = !own.parts.is_empty()
        && own
            .parts
            .iter()
            .enumerate()
            .all(|(at, part)| is_stated(part) || (own.parts.len() == 3 && at == 1));
    (is_count || is_implied || is_pieced || has_before(draft, own, &HALVES, 2))
        .then(|| "Does that follow from what it says?".to_owned())
}

fn has_before(words: &Words<'_>, number: &Number, list: &List, within: usize) -> bool {
    words.all[..number.at.start].iter().rev().take(within).any(|word| list.has(&word.folded))
}

fn units_agree(own: &Number, other: &Number) -> bool {
    own.unit.is_none() || own.unit == other.unit || (other.unit.is_none() && other.may_have_any_unit)
}

fn is_rounding(own: &Number, is_hedged: bool, other: &Number) -> bool {
    let rounds = |round: f64, exact: f64| {
        let (off, most) = ((round - exact).abs(), if is_hedged { MAX_HEDGED_ROUNDING } else { MAX_ROUNDING });
        // The largest step that it is a multiple of. People also say "about 25" and "nearly 750".
        let powers = (-3..13).map(|power| 10_f64.powi(power));
        let steps = powers.flat_map(|power| [power, if is_hedged { 5.0 * power } else { power }]);
        let is_step = |step: &f64| round >= *step && are_equal(round, (round / step).round() * step);
        (off <= most * exact || exact.fract() != 0.0 && off <= 0.5)
            && steps.rev().find(is_step).is_some_and(|step| off < 0.999 * step)
    };
    units_agree(own, other)
        && own.values.iter().any(|round| other.values.iter().any(|exact| rounds(*round, *exact)))
}

type InText<'a> = (&'a Number, &'a Words<'a>);

/// A part of a date or time, a year without its century, the other half of the clock, or "half a million".
fn is_rewriting(own: InText<'_>, other: InText<'_>) -> bool {
    let either_way = |test: fn(InText<'_>, InText<'_>) -> bool| test(own, other) || test(other, own);
    (own.0.unit.is_none() && other.0.parts.iter().any(|part| own.0.is(*part)))
        || either_way(|(long, _), short| {
            year(long).is_some_and(|year| short.0.is(year % 100.0)) && is_short_year(short)
        })
        || either_way(|one, (other, _)| {
            let hour = |number: &Number| number.parts.first().or(number.values.first()).copied();
            hour(one.0).zip(hour(other)).is_some_and(|(a, b)| a.max(b) <= 24.0 && (a - b).abs() == 12.0)
                && is_time(one)
        })
        || (other.0.values.iter().any(|value| own.0.is(value / 2.0) || own.0.is(value * 1.5))
            && has_before(other.1, other.0, &HALVES, 2))
}

fn year(number: &Number) -> Option<f64> {
    let is_bare = number.unit.is_none() && number.written.bytes().take_while(u8::is_ascii_digit).count() == 4;
    number.values.first().copied().filter(|value| is_bare && (1000.0..2200.0).contains(value))
}

/// As in "2019-20", "'68", "the 90s" and "90-tallet".
fn is_short_year((number, words): InText<'_>) -> bool {
    let follows_a_year =
        number.at.start.checked_sub(1).is_some_and(|at| words.all[at].folded.parse::<u16>().is_ok());
    let gap = words.gap_before(number.at.start);
    (follows_a_year && matches!(gap, "-" | "–" | "/"))
        || gap.ends_with(" '")
        || gap.ends_with(" ’")
        || number.written.ends_with(['s', 'r'])
        || words
            .all
            .get(number.at.end)
            .is_some_and(|next| matches!(&*next.folded, "tallet" | "talet" | "årene"))
}

fn is_time((number, words): InText<'_>) -> bool {
    words.gap_before(number.at.end) == ":"
        || words.gap_before(number.at.start) == ":"
        || number.written.ends_with("pm")
        || CLOCK.length_at(words, number.at.end).is_some()
        || has_before(words, number, &CLOCK, 1)
}

fn is_date_or_time((number, words): InText<'_>) -> bool {
    let is_month = |index: Option<usize>| {
        index.and_then(|at| words.all.get(at)).is_some_and(|word| MONTHS.has(&word.folded))
    };
    year(number).is_some()
        || is_time((number, words))
        || is_month(Some(number.at.end))
        || is_month(number.at.start.checked_sub(1))
}

/// Two numbers whose sum, difference or ratio it is.
fn operands<'a>(own: &Number, draft: &Words<'_>, stated: &'a Stated<'_>) -> Option<(&'a Number, &'a Number)> {
    let article = stated.article;
    if YEARS.length_at(draft, own.at.end).is_some() {
        let mut years: Vec<(f64, &Number)> =
            stated.numbers.iter().filter_map(|one| Some((year(one)?, one))).collect();
        years.sort_by(|one, other| one.0.total_cmp(&other.0));
        years.dedup_by_key(|(year, _)| *year);
        let span = |(from, first): &(f64, &'a Number)| {
            years.iter().find(|(to, _)| own.is(to - from)).map(|(_, second)| (*first, *second))
        };
        if let Some(found) = years.iter().find_map(span) {
            return Some(found);
        }
    }
    if is_date_or_time((own, draft)) {
        return None;
    }
    let mut amounts: Vec<&Number> =
        stated.numbers.iter().filter(|one| !is_date_or_time((one, article))).take(MAX_AMOUNTS).collect();
    // For "one in five".
    amounts.extend(stated.loose.iter().filter(|one| own.unit == Some('%') && one.is(1.0)).take(MAX_AMOUNTS));
    amounts.sort_by_key(|one| one.at.start);
    amounts.iter().enumerate().find_map(|(index, first)| {
        let furthest = (first.at.start + MAX_WORDS_APART).min(article.all.len());
        let end = (first.at.end..=furthest).find(|at| ends_a_sentence(article.gap_before(*at)));
        let is_near = |second: &&&Number| second.at.start < end.unwrap_or(furthest + 1);
        let mut total = *first.values.first()?;
        let mut alike =
            amounts[index + 1..].iter().take_while(is_near).filter(|second| second.unit == first.unit);
        let second = alike.find(|second| {
            let (Some(a), Some(b)) = (first.values.first(), second.values.first()) else { return false };
            total += b;
            let is_one = is_the_word_one(first);
            let is_share = |share: f64| own.values.iter().any(|value| (value - 100.0 * share).abs() < 0.55);
            let is_ratio = own.unit == Some('%')
                && first.unit != Some('%')
                && (!is_one || second.at.start <= first.at.end + 2)
                && (is_share(a.min(*b) / a.max(*b)) || (!is_one && is_share((a - b).abs() / a)));
            let is_close = |result: f64| own.values.iter().any(|value| (value - result).abs() < 1e-9 * value);
            let is_alike = units_agree(own, first) || (own.unit, first.unit) == (Some('p'), Some('%'));
            !is_the_word_one(second)
                && (is_ratio
                    || (is_alike && !is_one && [a + b, (a - b).abs(), total].into_iter().any(is_close)))
        })?;
        Some((*first, *second))
    })
}

fn is_the_word_one(number: &Number) -> bool {
    number.is_spelled && number.is(1.0)
}

fn ends_a_sentence(gap: &str) -> bool {
    gap.contains('\n') || (gap.contains(['.', '!', '?', '。']) && gap.len() > 1)
}
