//! Whether two descriptions are of one offer. Pages are reused and redirected, and shops change their codes.

use std::collections::BTreeSet;

use mannerly_extract::{Condition, Offer};
use rust_decimal::Decimal;

use super::history::Provenance;

/// What a seller's name may gain or lose while it stays the same company.
const COMPANY_WORDS: [&str; 19] = [
    "as", "asa", "a", "s", "ab", "aps", "oy", "ehf", "gmbh", "ag", "bv", "ltd", "limited", "inc", "llc",
    "co", "com", "no", "www",
];

/// What is added to a name to make that of another model.
const MODEL_WORDS: [&str; 14] =
    ["pro", "max", "plus", "ultra", "mini", "lite", "air", "se", "xl", "gen", "mk", "ii", "iii", "iv"];

/// `None` unless both have the code.
pub(crate) fn agree<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> Option<bool> {
    Some(one.as_ref()? == other.as_ref()?)
}

/// Neither's history is the other's.
pub(crate) fn is_other_offer(earlier: &Offer, provenance: Provenance, later: &Offer) -> bool {
    is_sold_otherwise(earlier, provenance, later) || is_other_product(earlier, later)
}

/// By another seller, or in another condition. Only a page that was read for its condition means "new" by silence.
pub(crate) fn is_sold_otherwise(earlier: &Offer, provenance: Provenance, later: &Offer) -> bool {
    let is_condition_known = provenance == Provenance::Read || earlier.condition.is_some();
    is_other_seller(earlier, later) || is_condition_known && is_other_condition(earlier, later)
}

pub(crate) fn is_other_seller(one: &Offer, other: &Offer) -> bool {
    let company = |offer: &Offer| {
        let words = words(offer.seller.as_deref()?.split('|').next()?);
        Some(words.into_iter().filter(|word| !COMPANY_WORDS.contains(&word.as_str())).collect::<String>())
    };
    one.seller != other.seller && agree(&company(one), &company(other)) == Some(false)
}

pub(crate) fn is_other_condition(one: &Offer, other: &Offer) -> bool {
    one.condition.unwrap_or(Condition::New) != other.condition.unwrap_or(Condition::New)
}

/// A shop may reuse a page, and even a SKU, for the next model.
pub(crate) fn is_other_product(one: &Offer, other: &Offer) -> bool {
    if let Some(is_same) = agree(&one.gtin, &other.gtin) {
        return !is_same;
    }
    let part = |offer: &Offer| Some(words(offer.mpn.as_deref()?).concat());
    let has_other_part = agree(&part(one), &part(other)) == Some(false);
    let has_same_code = [agree(&one.sku, &other.sku), agree(&part(one), &part(other))].contains(&Some(true));
    one.name != other.name
        && (numbers_differ(one, other)
            || has_other_part && !names_are_close(one, other)
            || !has_same_code && names_are_unrelated(one, other))
}

/// For two pages of one shop that something ties together, such as a redirect or a canonical link.
pub(crate) fn is_same_product(one: &Offer, other: &Offer) -> bool {
    let is_vouched_for = match agree(&one.gtin, &other.gtin).or(agree(&one.sku, &other.sku)) {
        Some(true) => true,
        Some(false) => has_same_name(one, other),
        None => names_are_close(one, other),
    };
    let options = [agree(&one.size, &other.size), agree(&one.color, &other.color)];
    let is_other_option = agree(&one.gtin, &other.gtin).is_none() && options.contains(&Some(false));
    is_vouched_for && !is_other_option && !is_other_product(one, other)
}

pub(crate) fn has_same_name(one: &Offer, other: &Offer) -> bool {
    one.name.is_some() && name_words(one) == name_words(other)
}

/// The brand's own words do not count.
pub(crate) fn names_share_a_word(one: &Offer, other: &Offer) -> bool {
    let brand = words(one.brand.as_deref().unwrap_or_default());
    name_words(one).intersection(&name_words(other)).any(|word| !brand.contains(word))
}

/// Runs of letters and runs of digits, in lower case.
pub(crate) fn words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let kind = |letter: &char| (letter.is_alphabetic(), letter.is_numeric());
    let runs = letters.chunk_by(|one, next| kind(one) == kind(next));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

fn name_words(offer: &Offer) -> BTreeSet<String> {
    words(offer.name.as_deref().unwrap_or_default()).into_iter().collect()
}

/// One name is the other with some words added, and none of those makes it another model.
fn names_are_close(one: &Offer, other: &Offer) -> bool {
    let (one, other) = (name_words(one), name_words(other));
    let makes_a_model = |word: &String| word.starts_with(char::is_numeric) || MODEL_WORDS.contains(&&**word);
    (one.is_subset(&other) || other.is_subset(&one))
        && one.is_empty() == other.is_empty()
        && !one.symmetric_difference(&other).any(makes_a_model)
}

/// One word is too little to go by.
fn names_are_unrelated(one: &Offer, other: &Offer) -> bool {
    let (one, other) = (name_words(one), name_words(other));
    one.len().min(other.len()) > 1 && one.is_disjoint(&other)
}

/// Each name has a number that the other lacks, as "Fone 14" and "Fone 15" have.
fn numbers_differ(one: &Offer, other: &Offer) -> bool {
    let (one, other) = (model_numbers(one), model_numbers(other));
    !one.is_subset(&other) && !other.is_subset(&one)
}

/// None for a name that advertises its price or a discount, whose numbers come and go.
fn model_numbers(offer: &Offer) -> BTreeSet<String> {
    let name = offer.name.as_deref().unwrap_or_default();
    let digits: String = name.chars().filter(char::is_ascii_digit).collect();
    let price = offer.price.map(|price| Decimal::from(price).trunc().to_string());
    if name.contains('%') || price.is_some_and(|price| price.len() > 1 && digits.contains(&price)) {
        return BTreeSet::new();
    }
    words(name).into_iter().filter(|word| word.starts_with(char::is_numeric)).collect()
}
