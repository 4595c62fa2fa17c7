//! Units of measure, so that "6.2 miles" may be "10 km" and "10 miles" is not.

use std::ops::Range;

use self::Kind::{Area, Length, Mass, Speed, Temperature, Time, Volume};
use super::{Number, units};
use crate::text::{List, Words};

/// How far a converted amount may be from the exact one, as a share of it.
const MAX_ERROR: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Kind {
    Length,
    Area,
    Volume,
    Mass,
    Speed,
    Time,
    Temperature,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Measure {
    kind: Kind,
    /// In its kind's metric unit, or in hours.
    size: f64,
}

const FAHRENHEIT: Measure = Measure { kind: Temperature, size: 5.0 / 9.0 };

static NAMES: [(Kind, f64, List); 29] = [
    (Length, 0.001, List::new("mm millimetre millimetres millimeter millimeters")),
    (Length, 0.01, List::new("cm centimetre centimetres centimeter centimeters zentimeter")),
    (Length, 0.0254, List::new("inch inches tommer zoll")),
    (Length, 0.3048, List::new("ft foot feet fot fuß")),
    (Length, 0.9144, List::new("yard yards")),
    (Length, 1.0, List::new("m metre metres meter meters metern mètres metros metri")),
    (Length, 1e3, List::new("km kilometre kilometres kilometer kilometers kilometern kilomètres kilómetros")),
    (Length, 1609.344, List::new("mile miles meilen millas")),
    (Length, 1852.0, List::new("nautical_mile nautical_miles nautiske_mil seemeilen")),
    (Area, 0.0929, List::new("square_feet square_foot sq_ft")),
    (Area, 1.0, List::new("square_metres square_meters sq_m kvadratmeter quadratmeter")),
    (Area, 4046.86, List::new("acre acres")),
    (Area, 1e4, List::new("hectare hectares hektar hectáreas")),
    (
        Area,
        1e6,
        List::new("square_kilometres square_kilometers square_km sq_km kvadratkilometer quadratkilometer"),
    ),
    (Area, 2.59e6, List::new("square_mile square_miles sq_miles")),
    (Volume, 1.0, List::new("litre litres liter liters litros")),
    (Volume, 3.785, List::new("gallon gallons")),
    (Mass, 0.001, List::new("gram grams gramm grammes")),
    (Mass, 0.02835, List::new("oz ounce ounces")),
    (Mass, 0.4536, List::new("lb lbs pound pounds")),
    (Mass, 1.0, List::new("kg kilo kilos kilogram kilograms kilogramm")),
    (Mass, 1e3, List::new("ton tons tonne tonnes tonn tonnen toneladas")),
    (
        Speed,
        1.0,
        List::new("kph kmh km_h km_t km_per_hour kilometres_per_hour kilometers_per_hour kilometres_an_hour"),
    ),
    (Speed, 1.609, List::new("mph miles_per_hour miles_an_hour")),
    (Speed, 1.852, List::new("knots knop knoten")),
    (Time, 1.0 / 60.0, List::new("minute minutes minutter minuter minuten minutos")),
    (Time, 1.0, List::new("hour hours timer timmar stunden heures horas")),
    (Temperature, 1.0, List::new("c celsius degrees grader grad degrés grados")),
    (Temperature, FAHRENHEIT.size, List::new("f fahrenheit degrees_f degrees_fahrenheit grad_fahrenheit")),
];

static MINUS: List = List::new("minus negative moins menos");
static BELOW_ZERO: List =
    List::new("below_zero below_freezing under_null unter_null bajo_cero minusgrader kuldegrader");

/// The unit that is joined to the number or follows it.
pub(super) fn measure(words: &Words<'_>, number: &Number) -> Option<Measure> {
    let last = &words.all[number.at.end - 1].folded;
    let joined = last.trim_start_matches(char::is_numeric);
    let gap = words.gap_before(number.at.end);
    let may_follow = units::is_joining(gap) || gap.trim() == "°";
    let named = NAMES.iter().filter_map(|(kind, size, names)| {
        let length = match joined.len() < last.len() && !joined.is_empty() {
            true => names.has(joined).then_some(1),
            false => may_follow.then(|| names.length_at(words, number.at.end)).flatten(),
        };
        Some((length?, Measure { kind: *kind, size: *size }))
    });
    named.max_by_key(|(length, _)| *length).map(|(_, measure)| measure)
}

/// A dash that has a word or a number before it is a hyphen or marks a range.
pub(super) fn is_negative(words: &Words<'_>, at: &Range<usize>) -> bool {
    let gap = words.gap_before(at.start).trim_end_matches(['$', '€', '£']);
    let before = at.start.checked_sub(1).map(|index| &words.all[index].folded);
    let has_sign = gap.strip_suffix(['-', '−', '–']).is_some_and(|rest| match before {
        Some(word) if rest == " " => !word.ends_with(char::is_numeric),
        Some(_) => rest.ends_with([' ', '(', '\u{a0}']),
        None => true,
    });
    has_sign
        || (gap == " " && before.is_some_and(|word| MINUS.has(word)))
        || (at.end..at.end + 3).any(|index| BELOW_ZERO.length_at(words, index).is_some())
}

/// Whether they are in different units of one kind. Bare degrees may be of either scale.
pub(super) fn differ(one: &Number, other: &Number) -> bool {
    one.measure.zip(other.measure).is_some_and(|(a, b)| a.kind == b.kind && a != b && a.kind != Temperature)
}

/// A number that is the same amount in another unit.
pub(super) fn converted<'a>(own: &Number, stated: &'a [Number]) -> Option<&'a Number> {
    let to = own.measure?;
    let signed = |number: &Number, value: f64| if number.is_negative { -value } else { value };
    let zero = |measure: Measure| if measure == FAHRENHEIT { 32.0 } else { 0.0 };
    stated.iter().find(|other| {
        let Some(from) = other.measure.filter(|from| from.kind == to.kind && *from != to) else {
            return false;
        };
        other.values.iter().any(|value| {
            let exact = (signed(other, *value) - zero(from)) * from.size / to.size + zero(to);
            let is_near = |own: f64| (own - exact).abs() <= MAX_ERROR * exact.abs() || own == exact.round();
            own.values.iter().any(|value| is_near(signed(own, *value)))
        })
    })
}
