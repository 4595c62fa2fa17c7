//! How alike two offers are. It depends on those two alone, so a small catalogue is judged like a large one,
//! and in any order. docs/matches.md says where the weights come from.

use serde::{Deserialize, Serialize};

use super::description::Description;
use super::model_number::{are_near, are_siblings, stem};
use super::vocabulary::{self, CASE, Measure};

/// Less than this is not worth a look.
const LEAST_SCORE: f64 = -1.3;

/// A shared model number of this length outweighs the small numbers and the words around it.
const LONG_MODEL: usize = 6;

/// 1 TB is also written as 1024 GB.
const ROUNDING: f64 = 0.03;

/// The evidence that two offers are one product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Likeness {
    /// The logarithm of the odds, in hundredths.
    score: i32,
    pub(super) reason: String,
}

impl Likeness {
    pub(super) fn score(&self) -> f64 {
        f64::from(self.score) / 100.0
    }
}

/// `None` if they are, or seem to be, different products.
pub(super) fn compare(a: &Description, b: &Description) -> Option<Likeness> {
    if are_other_variants(a, b) {
        return None;
    }
    let pair = Comparison::of(a, b);
    if pair.are_other_products() {
        return None;
    }
    let mut tally = Tally { score: 0.3, ..Tally::default() };
    pair.weigh_models(&mut tally);
    pair.weigh_makers(&mut tally);
    pair.weigh_words(&mut tally);
    pair.weigh_details(&mut tally);
    pair.weigh_prices(&mut tally);
    (tally.score > LEAST_SCORE)
        .then(|| Likeness { score: (tally.score * 100.0).round() as i32, reason: tally.reason() })
}

/// They state different GTINs, sizes, colours or contents.
pub(super) fn are_other_variants(a: &Description, b: &Description) -> bool {
    let lacks_shade = |one: &Description, other: &Description| !one.shade.iter().all(|word| other.says(word));
    let shades_differ = !a.shade.is_empty()
        && !b.shade.is_empty()
        && (a.colours.is_empty() || b.colours.is_empty())
        && lacks_shade(a, b)
        && lacks_shade(b, a);

    a.gtin.zip(b.gtin).is_some_and(|(one, other)| one != other)
        || are_disjoint(&a.size, &b.size)
        || are_disjoint(&a.colours, &b.colours)
        || are_disjoint(&a.wearers, &b.wearers)
        || are_disjoint(&platforms(a), &platforms(b))
        || shades_differ
        || quantities_differ(a, b, Measure::is_of_contents)
}

fn platforms(offer: &Description) -> Vec<&'static str> {
    vocabulary::PLATFORMS.into_iter().filter(|platform| offer.says(platform)).collect()
}

/// Both have some, and they share none.
fn are_disjoint<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    !one.is_empty() && !other.is_empty() && !one.iter().any(|it| other.contains(it))
}

/// In some measure, each has an amount that the other lacks.
fn quantities_differ(a: &Description, b: &Description, counts: impl Fn(Measure) -> bool) -> bool {
    let has_own = |one: &Description, other: &Description, measure| {
        let mut amounts = one.quantities.iter().filter(|it| it.measure == measure);
        amounts.any(|it| !has_quantity(other, measure, it.amount))
    };
    a.quantities.iter().any(|it| counts(it.measure) && has_own(a, b, it.measure) && has_own(b, a, it.measure))
}

fn has_quantity(offer: &Description, measure: Measure, amount: f64) -> bool {
    let is_near = |other: f64| (other - amount).abs() <= ROUNDING * other.max(amount);
    offer.quantities.iter().any(|it| it.measure == measure && is_near(it.amount))
}

#[derive(Default)]
struct Tally {
    score: f64,
    grounds: Vec<String>,
    doubts: Vec<String>,
}

impl Tally {
    fn add(&mut self, weight: f64, finding: impl Into<String>) {
        self.score += weight;
        if weight < 0.0 { &mut self.doubts } else { &mut self.grounds }.push(finding.into());
    }

    fn reason(&self) -> String {
        match (self.grounds.join(", "), self.doubts.join(", ")) {
            (grounds, doubts) if doubts.is_empty() => grounds,
            (grounds, doubts) => format!("{grounds}; but {doubts}"),
        }
    }
}

/// What one offer has and the other lacks.
struct Side<'a> {
    own: &'a Description,
    other: &'a Description,
    models: Vec<&'a str>,
    numbers: Vec<&'a str>,
    words: Vec<&'a str>,
}

impl<'a> Side<'a> {
    fn of(own: &'a Description, other: &'a Description) -> Self {
        let lacking = |terms: &'a [String], is_there: &dyn Fn(&str) -> bool| {
            terms.iter().map(String::as_str).filter(|term| !is_there(term)).collect()
        };
        let has_number = |number: &str| {
            other.numbers.iter().chain(&other.size).any(|it| it == number)
                || other.quantities.iter().any(|it| it.written == number)
                || number.len() > 1 && other.says(&number.replace('.', ""))
        };
        let has_size = |size: &str| !size.starts_with(char::is_numeric) || has_number(size);
        Self {
            own,
            other,
            models: lacking(&own.model_numbers, &|model| other.says(model)),
            numbers: [lacking(&own.numbers, &has_number), lacking(&own.size, &has_size)].concat(),
            words: lacking(&own.words, &|word| other.hints_at(word)),
        }
    }

    /// The share of its words that the other has. The first count for most.
    fn coverage(&self) -> f64 {
        let (mut found, mut all) = (0.0, 0.0);
        for (at, word) in self.own.words.iter().enumerate() {
            let weight = 1.0 / (1.0 + at as f64 / 6.0);
            all += weight;
            found += if self.words.contains(&word.as_str()) { 0.0 } else { weight };
        }
        if self.own.words.is_empty() { 0.5 } else { found / all }
    }

    fn starts_otherwise(&self) -> bool {
        self.own.words.iter().take(2).any(|word| self.words.contains(&word.as_str()))
    }

    /// As a word, or at the end of one that this offer writes in two.
    fn other_has_edition(&self, edition: &str) -> bool {
        self.other.says(edition)
            || self.other.words.iter().any(|word| word.ends_with(edition) && self.own.says(word))
    }

    fn has_near_model(&self) -> bool {
        self.models.iter().any(|model| {
            let stem = stem(model);
            stem.len() >= 4 && stem.contains(char::is_alphabetic) && self.other.says(stem)
                || self.other.model_numbers.iter().any(|other| are_near(model, other))
        })
    }

    /// It names the other product, but only as what it fits.
    fn is_made_for_other(&self) -> bool {
        let other = self.other;
        let mut names = other.model_numbers.iter().chain(&other.numbers).chain(other.words.iter().take(2));
        !other.fits_something()
            && other.accessories.is_empty()
            && !other
                .words
                .iter()
                .any(|word| *word != other.maker && self.own.says(word) && !self.own.only_fits(word))
            && names.any(|term| self.own.only_fits(term))
    }
}

struct Comparison<'a> {
    a: &'a Description,
    b: &'a Description,
    sides: [Side<'a>; 2],
    /// The model numbers that both have.
    shared: Vec<&'a str>,
    /// The longest of those that is not merely what they fit.
    model: Option<&'a str>,
}

impl<'a> Comparison<'a> {
    fn of(a: &'a Description, b: &'a Description) -> Self {
        let (mut shared, mut named) = (Vec::new(), Vec::new());
        for (own, other) in [(a, b), (b, a)] {
            let models = own.model_numbers.iter().filter(|model| other.says(model));
            for model in models.chain(
                own.letter_codes
                    .iter()
                    .filter(|code| other.letter_codes.contains(code) || other.spells_out(code)),
            ) {
                shared.push(model.as_str());
                named.extend((!own.fitted_models.contains(model)).then_some(model.as_str()));
            }
        }
        let model = named.into_iter().max_by_key(|model| (model.len(), *model));
        Self { a, b, sides: [Side::of(a, b), Side::of(b, a)], shared, model }
    }

    fn count(&self, holds: impl Fn(&Side) -> bool) -> usize {
        self.sides.iter().filter(|side| holds(side)).count()
    }

    fn has_same_mpn(&self) -> bool {
        !self.a.mpn.is_empty() && self.a.mpn == self.b.mpn
    }

    fn has_long_model(&self) -> bool {
        self.model.is_some_and(|model| model.len() >= LONG_MODEL)
    }

    /// How many of the two have a model number that nothing in the other accounts for.
    fn with_own_models(&self) -> usize {
        self.count(|side| side.models.iter().any(|own| !self.shared.iter().any(|it| own.contains(it))))
    }

    fn names_the_maker(&self) -> bool {
        let start = |offer: &'a Description| &offer.maker[..offer.maker.len().min(5)];
        start(self.a) == start(self.b)
            || self.count(|side| !side.own.maker.is_empty() && side.other.says(&side.own.maker)) > 0
    }

    fn brands_differ(&self) -> bool {
        let (one, other) = (&self.a.brand, &self.b.brand);
        !one.contains(other)
            && !other.contains(one)
            && one.get(..4).is_none_or(|start| !other.starts_with(start))
    }

    fn are_other_products(&self) -> bool {
        let is_long = self.has_long_model();
        let is_other_edition = |side: &Side| {
            let follows_model =
                |word| self.shared.iter().any(|model| side.own.says(&format!("{model}{word}")));
            let mut editions =
                side.own.words.iter().filter(|it| vocabulary::is_edition(it) && !side.other_has_edition(it));
            // As in "305XL" beside "305".
            let ends_in_edition = |model: &&str| {
                let number = stem(model);
                vocabulary::is_edition(&model[number.len()..])
                    && side.other.numbers.iter().any(|it| it == number)
            };
            editions.any(|word| !is_long || follows_model(word)) || side.models.iter().any(ends_in_edition)
        };
        let is_accessory = |side: &Side| {
            let (kinds, other) = (&side.own.is_accessory, side.other);
            let covers_it = kinds.iter().any(|kind| [CASE, "protector"].contains(kind))
                && !other.fits_something()
                && other.accessories.is_empty();
            !kinds.is_empty()
                && !kinds.iter().any(|kind| other.accessories.contains(kind))
                && (!is_long || covers_it)
        };
        let details_differ = || {
            self.count(|side| !side.numbers.is_empty()) == 2 || quantities_differ(self.a, self.b, |_| true)
        };
        let is_vouched_for = self.has_same_mpn() && !self.brands_differ();
        let shares_only_digits = self.model.is_none_or(|model| model.bytes().all(|it| it.is_ascii_digit()))
            && self.count(|side| side.coverage() == 0.0) == 2;
        shares_only_digits
            || !is_vouched_for
                && (!is_long && details_differ()
                    || self.count(|side| {
                        is_other_edition(side) || is_accessory(side) || side.is_made_for_other()
                    }) > 0
                    || self.model.is_none() && self.brands_differ() && !self.names_the_maker())
    }

    fn weigh_models(&self, tally: &mut Tally) {
        if let Some(model) = self.model {
            let weight = if self.has_long_model() { 1.5 } else { 0.7 };
            tally.add(weight, format!("same model number {}", model.to_uppercase()));
        }
        if self.has_same_mpn() {
            return tally.add(2.0, "same MPN");
        }
        let is_near = self.count(|side| side.has_near_model()) > 0;
        match self.with_own_models() {
            2 if !self.shared.is_empty() => tally.add(-2.4, "other model numbers differ"),
            2 if !is_near => tally.add(-3.0, "the model numbers differ"),
            1 if self.model.is_none() && !is_near => tally.add(-1.4, "only one has a model number"),
            _ if self.shared.is_empty() && is_near => tally.add(0.6, "similar model numbers"),
            _ => {}
        }
        if self.count(|side| !side.own.mpn.is_empty() && !self.shared.contains(&side.own.mpn.as_str())) == 2 {
            tally.add(-1.6, "the MPNs differ");
        } else if self.count(|side| !side.own.mpn.is_empty()) == 2 {
            tally.add(-0.8, "the MPNs are not quite the same");
        }
        let [one, other] = &self.sides;
        if one.models.iter().any(|one| other.models.iter().any(|other| are_siblings(one, other))) {
            tally.add(-2.2, "they may be two models of one series");
        }
    }

    fn weigh_makers(&self, tally: &mut Tally) {
        match self.count(|side| !side.own.brand.is_empty()) {
            2 if self.brands_differ() => tally.add(-1.8, "the brands differ"),
            _ if !self.names_the_maker() => tally.add(-0.3, "they name no brand in common"),
            0 => {}
            _ => tally.add(0.0, "same brand"),
        }
    }

    fn weigh_words(&self, tally: &mut Tally) {
        let [one, other] = &self.sides;
        let (least, most) = (one.coverage().min(other.coverage()), one.coverage().max(other.coverage()));
        let (fewest, many) = (one.words.len().min(other.words.len()), one.words.len().max(other.words.len()));
        let finding = match (fewest, many) {
            (0, 0) => "same words in the names",
            (0, _) => "one name has all the words of the other",
            _ if most >= 0.5 => "the names share most words",
            _ => "the names share few words",
        };
        tally.add(most, finding);
        if self.model.is_some() {
            return;
        }
        tally.score += least - 0.5 - 0.6 * self.count(|side| side.starts_otherwise()) as f64;
        if fewest > 0 {
            // Names that differ in a word or two are more often two flavours than two ways to say one thing.
            let weight = -0.6 * fewest.min(2) as f64 - if many <= 2 { 1.6 } else { 0.0 };
            let mut words = [one.words[0], other.words[0]];
            words.sort_unstable();
            tally.add(weight, format!("one says \"{}\" and the other \"{}\"", words[0], words[1]));
        } else if many == 0 && self.with_own_models() == 0 && self.count(|it| !it.numbers.is_empty()) == 0 {
            tally.score += 0.8;
        }
    }

    fn weigh_details(&self, tally: &mut Tally) {
        let (a, b) = (self.a, self.b);
        let is_telling = |number: &&String| number.len() >= 3 && !number.contains('.');
        let both_have = |number: &&String| a.says(number) && b.says(number);
        let number = a.numbers.iter().chain(&b.numbers).filter(is_telling).filter(both_have).min();
        if let Some(number) = number.filter(|_| self.model.is_none()) {
            tally.add(1.3, format!("both say {}", number.to_uppercase()));
        }
        let is_same_size = a.size.iter().any(|size| b.size.contains(size) || b.numbers.contains(size))
            || b.size.iter().any(|size| a.numbers.contains(size))
            || a.quantities.iter().any(|it| has_quantity(b, it.measure, it.amount));
        if is_same_size {
            tally.add(0.4, "same size");
        } else if a.numbers.iter().any(|number| b.numbers.contains(number)) {
            tally.add(0.4, "a number in common");
        }
        if quantities_differ(a, b, |_| true) {
            tally.add(-1.4, "a measurement differs");
        }
        let states_contents = |side: &Side| side.own.quantities.iter().any(|it| it.measure.is_of_contents());
        if self.model.is_none() && self.count(states_contents) == 1 {
            tally.add(-0.4, "only one says how much it holds");
        }
        let has_all_colours = |side: &Side| side.own.colours.iter().all(|it| side.other.colours.contains(it));
        if !a.colours.is_empty() && self.count(has_all_colours) == 2
            || !a.shade.is_empty() && a.shade == b.shade
        {
            tally.add(0.6, "same colour");
        } else if self.model.is_none() && self.count(|side| side.own.colours.is_empty()) == 1 {
            tally.add(-0.3, "only one names a colour");
        }
        let lone_number = self.sides.iter().find_map(|side| side.numbers.first());
        if let Some(number) = lone_number.filter(|_| self.model.is_none()) {
            // In names that are otherwise the same, it is likely to be the next model's.
            let weight = if self.count(|side| side.words.is_empty()) == 2 { -1.0 } else { -0.1 };
            tally.add(weight, format!("only one says {}", number.to_uppercase()));
        }
    }

    fn weigh_prices(&self, tally: &mut Tally) {
        let prices = self.a.price.as_ref().zip(self.b.price.as_ref());
        let Some(((one, _), (other, _))) = prices.filter(|((_, one), (_, other))| one == other) else {
            tally.score -= 0.45;
            return;
        };
        let ratio = one.max(*other) / one.min(*other);
        tally.score -= 1.8 * ratio.ln().min(1.5);
        match ((ratio - 1.0) * 100.0).ceil() {
            0.0 => tally.add(0.0, "same price"),
            percent @ ..=25.0 => tally.add(0.0, format!("prices within {percent}%")),
            percent => tally.doubts.push(format!("one costs {percent}% more")),
        }
    }
}

#[cfg(test)]
mod tests {
    use mannerly_extract::Offer;

    use super::*;

    /// "Name|brand|colour|size".
    fn described(text: &str) -> Description {
        let (mut offer, mut fields) = (Offer::default(), text.split('|'));
        for field in [&mut offer.name, &mut offer.brand, &mut offer.color, &mut offer.size] {
            *field = fields.next().filter(|text| !text.is_empty()).map(str::to_owned);
        }
        Description::of(&offer).expect(text)
    }

    fn likeness(one: &str, other: &str) -> Option<Likeness> {
        let (one, other) = (described(one), described(other));
        assert_eq!(compare(&one, &other), compare(&other, &one));
        compare(&one, &other)
    }

    #[test]
    fn one_product_is_recognised_however_it_is_written() {
        let pairs = [
            ("Fone 14 128 GB Black", "FONE 14 (128GB) - svart"),
            ("Acme Fone 14 Pro", "Fone 14 Pro smartphone|Acme"),
            ("Acme Fone14 Pro", "Acme Fone 14 Pro"),
            ("Acme Fone 14 Plus", "Acme Fone 14+"),
            ("Acme Fone 14 5G 1 TB", "Acme Fone 14 1024GB"),
            ("Lyd WH-1000XM5 wireless headphones", "Lyd trådløse hodetelefoner WH1000XM5"),
            ("Lyd WH-1000XM5 with case", "Lyd WH-1000XM5"),
            ("Brus Cola 1,5 l", "Brus Cola 1500ml"),
            ("Fjellsko Blåtind str. 42|Nord", "Nord Fjellsko Blatind|||EU 42"),
            ("Ridge jacket|Nord|Red|Medium", "Nord Ridge Jacket rød M"),
            ("Case for Fone 14, leather|Acme", "Acme leather case Fone 14"),
            ("Kamera Mark II|Acme", "Acme Kamera Mark 2"),
            ("Чайник Витязь 1,7 л", "Витязь чайник 1.7л"),
        ];
        let missed: Vec<_> = pairs.iter().filter(|(one, other)| likeness(one, other).is_none()).collect();
        assert!(missed.is_empty(), "{missed:#?}");
    }

    #[test]
    fn near_names_of_other_products_are_told_apart() {
        let pairs = [
            ("Acme Fone 14", "Acme Fone 15"),
            ("Acme Fone 14 5G 128 GB", "Acme Fone 15 5G 128 GB"),
            ("Acme Fone14", "Acme Fone15"),
            ("Acme Fone 14", "Acme Fone 14 Pro"),
            ("Acme Fone14", "Acme Fone 14 Pro"),
            ("Acme Fone 14 Pro", "Acme Fone 14 Pro Max"),
            ("Acme Star S24", "Acme Star S24+"),
            ("Acme Star S24", "Acme Star A24"),
            ("Acme Fone 14 128 GB", "Acme Fone 14 256GB"),
            ("Acme SM-S921B 8GB 128GB", "Acme SM-S921B 8GB 256GB"),
            ("Acme Fone 14|||128 GB", "Acme Fone 14|||256 GB"),
            ("Acme Fone 14", "Acme Fone 14 case"),
            ("Acme Fone 14", "Acme Fone 14 silikondeksel"),
            ("Acme Fone 14", "Acme lanyard for Fone 14"),
            ("Acme Fone 14 case", "Acme Fone 14 screen protector"),
            ("Lyd WH-1000XM5", "Lyd WH-1000XM5 case"),
            ("Lyd WH-1000XM5 headphones", "Ear pads for Lyd WH-1000XM5"),
            ("Lyd WH-1000XM5 headphones", "Lyd WH-1000XM4 headphones"),
            ("Grafik RTX4070", "Grafik RTX 4070 Ti"),
            ("Acme Fone 14 black", "Acme Fone 14 hvit"),
            ("Acme Fone 14||Midnight", "Acme Fone 14||Starlight"),
            ("Nord BT-4200 boot size 42", "Nord BT-4200 boot|||43"),
            ("Nord Ridge boot 42", "Nord Ridge boot|||43"),
            ("Nord Ridge jacket M", "Nord Ridge jacket XL"),
            ("Nord Ridge jacket herre", "Nord Ridge jacket women's"),
            ("Brus Cola 0,5 l", "Brus Cola 1,5 l"),
            ("Brus Cola 6-pack", "Brus Cola 24 pk"),
            ("Running shoe|Nord", "Running shoe|Sud"),
            ("Blekk 305XL svart|Acme", "Blekk 305 svart|Acme"),
            ("Brus Cola Zero 1,5 l", "Brus Cola 1,5 l"),
            ("Acme Football 25 PS5", "Acme Football 25 Xbox"),
            ("Gard yoghurt strawberry", "Gard yoghurt raspberry"),
        ];
        let alike: Vec<_> = pairs.iter().filter_map(|pair| Some((pair, likeness(pair.0, pair.1)?))).collect();
        assert!(alike.is_empty(), "{alike:#?}");
    }

    #[test]
    fn no_name_is_too_odd_to_compare() {
        let pieces = [
            "1", "5", ".", ",", "-", "/", " ", " ", "x", "gb", "g", "for", "a", "ø", "東", "\"", "+", "size",
        ];
        let mut dice = fastrand::Rng::with_seed(1);
        let mut text =
            || Some((0..dice.usize(..14)).map(|_| pieces[dice.usize(..pieces.len())]).collect::<String>());
        let mut last = described("Acme Fone 14");
        for _ in 0..5000 {
            let mut offer = Offer::default();
            (offer.name, offer.brand, offer.mpn, offer.size) = (text(), text(), text(), text());
            if let Some(next) = Description::of(&offer) {
                assert_eq!(
                    compare(&last, &next).map(|it| it.score),
                    compare(&next, &last).map(|it| it.score)
                );
                last = next;
            }
        }
    }
}
