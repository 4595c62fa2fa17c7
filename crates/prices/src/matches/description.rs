//! What an offer says of its product, taken apart so that it can be compared.

use mannerly_extract::{Gtin, Offer};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::model_number::{as_counted_word, is_letter_code, is_model_number};
use super::vocabulary::{self, Measure};
use crate::catalog::identity::Code;

/// The rest of a longer field is advertising.
const MAX_CHARS: usize = 250;

/// All of its text is in lower-case ASCII.
#[derive(Debug, Default)]
pub(super) struct Description {
    pub(super) gtin: Option<Gtin>,
    pub(super) brand: String,
    pub(super) mpn: String,
    pub(super) model_numbers: Vec<String>,
    /// Those of `model_numbers` that name something which it fits.
    pub(super) fitted_models: Vec<String>,
    pub(super) letter_codes: Vec<String>,
    /// In the name's order, without the brand's.
    pub(super) words: Vec<String>,
    /// The brand, or else the first word.
    pub(super) maker: String,
    /// Short ones, such as `14` and `s24`, and lone letters.
    pub(super) numbers: Vec<String>,
    pub(super) quantities: Vec<Quantity>,
    pub(super) colours: Vec<&'static str>,
    /// The words of the colour's own field.
    pub(super) shade: Vec<String>,
    pub(super) size: Vec<String>,
    pub(super) wearers: Vec<&'static str>,
    /// The kinds of accessory that it is, and those that it so much as mentions.
    pub(super) is_accessory: Vec<&'static str>,
    pub(super) accessories: Vec<&'static str>,
    /// With its currency, if it is that of one new item.
    pub(super) price: Option<(f64, Option<String>)>,
    /// Without spaces or punctuation, since shops disagree on those.
    text: String,
    /// Where in `text` a run of letters or of digits starts or ends.
    boundaries: Vec<usize>,
    /// Where in `text` it starts to say what it fits.
    fits_from: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Quantity {
    pub(super) measure: Measure,
    pub(super) amount: f64,
    pub(super) written: String,
}

impl Description {
    /// `None` if it says too little to be told from other products.
    pub(super) fn of(offer: &Offer) -> Option<Self> {
        let field = |text: &Option<String>| terms(text.as_deref().unwrap_or_default());
        let (name, brand, mpn) = (field(&offer.name), field(&offer.brand), field(&offer.mpn));
        let (colour, size) = (field(&offer.color), field(&offer.size));
        let price = offer.price.filter(|_| offer.caveats().is_empty()).map(Decimal::from);
        let mut it = Self {
            gtin: offer.gtin,
            brand: brand.concat().concat().replace('.', ""),
            price: price.and_then(|it| it.to_f64()).filter(|it| *it > 0.0).zip(Some(offer.currency.clone())),
            shade: colour.concat(),
            ..Self::default()
        };
        it.append(&brand);
        it.read_name(&name);
        it.read_size(&size);
        it.read_mpn(&mpn, Code::part_of(offer).is_some());
        it.colours.extend(it.shade.iter().filter_map(|word| vocabulary::colour(word)));
        [mpn, colour, size].iter().for_each(|field| it.append(field));
        it.maker = if it.brand.is_empty() {
            it.words.first().cloned().unwrap_or_default()
        } else {
            it.brand.clone()
        };
        let brand = brand.concat();
        it.words.retain(|word| !brand.contains(word) && !it.shade.contains(word));
        let told = it.words.len() + it.numbers.len() + usize::from(!it.brand.is_empty());
        (told >= 2 || !it.model_numbers.is_empty()).then_some(it)
    }

    pub(super) fn of_gtin(gtin: Option<Gtin>) -> Self {
        Self { gtin, ..Self::default() }
    }

    /// Whether it has `term`, however that is spaced or hyphenated.
    pub(super) fn says(&self, term: &str) -> bool {
        self.places_of(term).next().is_some()
    }

    /// Whether it has `term`, and writes it in several parts.
    pub(super) fn spells_out(&self, term: &str) -> bool {
        self.places_of(term)
            .any(|start| self.boundaries.iter().any(|it| (start + 1..start + term.len()).contains(it)))
    }

    /// Whether it has `term` only among what it fits.
    pub(super) fn only_fits(&self, term: &str) -> bool {
        self.fits_from.zip(self.places_of(term).next()).is_some_and(|(from, first)| first >= from)
    }

    pub(super) fn fits_something(&self) -> bool {
        self.fits_from.is_some()
    }

    /// Whether it has `word`, if only inside a compound or in another form.
    pub(super) fn hints_at(&self, word: &str) -> bool {
        self.says(word) || word.len() > 3 && self.text.contains(word.strip_suffix('s').unwrap_or(word))
    }

    fn places_of(&self, term: &str) -> impl Iterator<Item = usize> {
        self.boundaries.iter().copied().filter(move |start| {
            self.text[*start..].starts_with(term) && self.boundaries.contains(&(start + term.len()))
        })
    }

    fn append(&mut self, terms: &[Vec<String>]) {
        for part in terms.iter().flatten() {
            let digits = |one: &u8, next: &u8| one.is_ascii_digit() == next.is_ascii_digit();
            for run in part.as_bytes().chunk_by(digits).filter(|run| *run != b".") {
                self.boundaries.extend(self.boundaries.is_empty().then_some(0));
                self.text.extend(run.iter().map(|letter| char::from(*letter)));
                self.boundaries.push(self.text.len());
            }
        }
    }

    fn read_name(&mut self, name: &[Vec<String>]) {
        let (mut is_subject, mut has_lost_its_unit) = (true, false);
        for (at, term) in name.iter().enumerate() {
            let (before, next) = (at.checked_sub(1).map(|at| &*name[at][0]), name.get(at + 1));
            if at > 0 && vocabulary::means_for(&term[0]) {
                self.fits_from.get_or_insert(self.text.len());
            }
            is_subject &= self.fits_from.is_none() && !vocabulary::means_with(&term[0]);
            self.append(std::slice::from_ref(term));
            self.read_dimensions(&name[at..]);
            let mut parts = &term[usize::from(std::mem::take(&mut has_lost_its_unit))..];
            while let Some(used) = self.read_quantity(parts, next.map(|term| &*term[0])) {
                has_lost_its_unit = used > parts.len();
                parts = &parts[used.min(parts.len())..];
            }
            let is_size = |size: &str| {
                before.is_some_and(vocabulary::means_size) && size.starts_with(|it: char| it.is_ascii_digit())
            };
            match parts {
                [] => {}
                [size] if is_size(size) => self.size.push(size.clone()),
                _ => self.read_term(parts, next.is_none(), is_subject),
            }
        }
    }

    /// Says how many parts it took. The last may be `next`, which starts the next term.
    fn read_quantity(&mut self, parts: &[String], next: Option<&str>) -> Option<usize> {
        let first = parts.first()?;
        let (written, attached) = first.split_at(first.find(char::is_alphabetic).unwrap_or(first.len()));
        let unit = if attached.is_empty() { parts.get(1).map(String::as_str).or(next)? } else { attached };
        let ((measure, scale), amount) = (vocabulary::unit(unit)?, written.parse::<f64>().ok()?);
        // "5G" is a network.
        if amount >= 10_000.0 && measure != Measure::Other("mah") || attached == "g" && amount <= 5.0 {
            return None;
        }
        self.quantities.push(Quantity { measure, amount: amount * scale, written: written.to_owned() });
        Some(if attached.is_empty() { 2 } else { 1 })
    }

    /// "60 x 80", at the start of `terms`.
    fn read_dimensions(&mut self, terms: &[Vec<String>]) {
        let sides = match terms {
            [one, by, other, ..] if *by == ["x"] => Some((&*one[0], &*other[0])),
            _ => terms[0][0].split_once('x'),
        };
        if let Some((Ok(one), Ok(other))) =
            sides.map(|(one, other)| (one.parse::<f64>(), other.parse::<f64>()))
        {
            let (measure, amount) = (Measure::Other("area"), one * other);
            self.quantities.push(Quantity { measure, amount, written: String::new() });
        }
    }

    fn read_term(&mut self, parts: &[String], is_last: bool, is_subject: bool) {
        let whole = parts.concat().replace('.', "");
        if let Some((number, word)) = as_counted_word(&whole, parts.len() > 1) {
            add(&mut self.numbers, number);
            return self.read_word(word, is_subject);
        }
        if is_letter_code(&whole) && (parts.len() > 1 || is_last) {
            add(&mut self.letter_codes, &whole);
        }
        // As in "18-55mm".
        if let [from, to] = parts
            && from.parse::<f64>().is_ok()
            && self.read_quantity(std::slice::from_ref(to), None).is_some()
        {
            return add(&mut self.numbers, from);
        }
        let is_model = is_model_number(&whole);
        if is_model {
            // Shops end a name with their own number for it, whatever it fits.
            if self.fits_from.is_some()
                && !(is_last && whole.len() >= 7)
                && !self.model_numbers.contains(&whole)
            {
                add(&mut self.fitted_models, &whole);
            }
            add(&mut self.model_numbers, &whole);
        }
        for part in parts {
            let is_word = part.bytes().all(|letter| letter.is_ascii_alphabetic());
            match vocabulary::roman_number(part) {
                _ if is_model && (!is_word || part.len() < 4) => {}
                Some(number) => add(&mut self.numbers, number),
                None if vocabulary::is_filler(part) => {}
                None if !is_word || parts.len() == 1 && part.len() == 1 => add(&mut self.numbers, part),
                None => self.read_word(part, is_subject),
            }
        }
        if let ([size], true) = (parts, is_last && self.size.is_empty()) {
            self.size.extend(vocabulary::letter_size(size).map(str::to_owned));
        }
    }

    fn read_word(&mut self, word: &str, is_subject: bool) {
        if let Some(colour) = vocabulary::colour(word) {
            return self.colours.push(colour);
        }
        if let Some(wearer) = vocabulary::wearer(word) {
            return self.wearers.push(wearer);
        }
        self.accessories.extend(vocabulary::accessory(word));
        self.is_accessory.extend(vocabulary::accessory(word).filter(|_| is_subject));
        add(&mut self.words, word);
    }

    fn read_size(&mut self, size: &[Vec<String>]) {
        let parts = size.concat();
        if self.read_quantity(&parts, None).is_some() || parts.is_empty() {
            return;
        }
        let is_telling =
            |part: &&String| !matches!(part.as_str(), "eu" | "uk" | "us") && !vocabulary::means_size(part);
        let short = |part: &String| vocabulary::letter_size(part).unwrap_or(part).to_owned();
        self.size = parts.iter().filter(is_telling).map(short).collect();
        self.numbers.retain(|number| !self.size.contains(number));
    }

    /// Some shops put a description there, with or without a model number in it.
    fn read_mpn(&mut self, mpn: &[Vec<String>], is_a_code: bool) {
        let terms: Vec<String> = mpn.iter().map(|term| term.concat().replace('.', "")).collect();
        let is_word =
            |term: &String| term.len() > 3 && term.bytes().all(|letter| letter.is_ascii_alphabetic());
        let mpn = if terms.len() > 1 && terms.iter().any(is_word) {
            terms.into_iter().find(|term| is_model_number(term)).unwrap_or_default()
        } else {
            terms.concat()
        };
        // Only digits may be a row number, and only letters a placeholder.
        let is_mixed = mpn.contains(char::is_numeric) && mpn.contains(char::is_alphabetic);
        if mpn.len() >= 3 && (is_a_code || is_mixed) {
            self.fitted_models.retain(|model| *model != mpn);
            if mpn.len() >= 4 {
                add(&mut self.model_numbers, &mpn);
            }
            self.mpn = mpn;
        }
    }
}

fn add(list: &mut Vec<String>, text: &str) {
    if !list.iter().any(|known| known == text) {
        list.push(text.to_owned());
    }
}

/// What stands between spaces, each split at its hyphens and slashes. No term and no part is empty.
fn terms(text: &str) -> Vec<Vec<String>> {
    let cut: String =
        text.chars().take(MAX_CHARS).filter(|letter| !matches!(letter, '®' | '™' | '©')).collect();
    let folded = deunicode::deunicode(&cut).to_ascii_lowercase().replace("''", "\"").replace("'s", "s");
    let (letters, mut plain) = (folded.as_bytes(), String::new());
    for (at, letter) in folded.char_indices() {
        let (before, after) = (at.checked_sub(1).map(|at| letters[at]), letters.get(at + 1));
        let follows_digit = before.is_some_and(|it| it.is_ascii_digit());
        match letter {
            '.' | ',' if follows_digit && after.is_some_and(u8::is_ascii_digit) => plain.push('.'),
            '"' if follows_digit => plain.push_str(" inch "),
            '+' if before.is_some_and(|it| it.is_ascii_alphanumeric())
                && after.is_none_or(|it| *it == b' ') =>
            {
                plain.push_str(" plus ");
            }
            '.' | '/' | '-' => plain.push('-'),
            _ => plain.push(if letter.is_ascii_alphanumeric() { letter } else { ' ' }),
        }
    }
    let parts = |term: &str| term.split('-').filter(|part| !part.is_empty()).map(str::to_owned).collect();
    plain.split(' ').map(parts).filter(|parts: &Vec<String>| !parts.is_empty()).collect()
}
