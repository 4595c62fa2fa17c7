//! The codes by which one product is recognised: in several shops, and at several addresses of one.

use mannerly_extract::{Gtin, Offer};
use mannerly_rules::Site;
use mannerly_store::Fingerprint;
use url::Url;

use crate::pages::likeness::{names_share_a_word, words};
use crate::pages::page::ProductPage;

/// What shops put in a field that they have nothing for.
const PLACEHOLDERS: [&str; 9] =
    ["na", "none", "null", "undefined", "unknown", "doesnotapply", "unbranded", "generic", "ukjent"];

/// Fewer digits are a row number in many a shop's table.
const MIN_PART_DIGITS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Gtin(Gtin),
    /// A brand and an MPN.
    Part(Fingerprint),
    /// A site and a SKU, or else a name and a variant.
    InShop(Fingerprint),
    /// Another address that a page states or redirects to.
    Address(Fingerprint),
    /// What the copies of a page in several languages have in common.
    Languages(u64),
}

impl Code {
    /// Each with its variant, which is empty for a code of the whole page.
    pub(super) fn on_page(page: &ProductPage) -> impl Iterator<Item = (Self, &str)> {
        let offers = page.prices.iter().map(|interval| &interval.offer);
        let own = offers.clone().flat_map(|offer| {
            Self::of_offer(&page.visit.url, offer).map(|code| (code, offer.variant.as_str()))
        });
        let elsewhere =
            offers.filter_map(|it| it.offer_url.as_ref()).filter(|it| it.path() != page.visit.url.path());
        let addresses = page.stated.iter().chain(&page.redirects_to).chain(elsewhere).map(Self::address);
        let shared = addresses.chain(page.languages.map(Self::Languages)).filter(|_| !page.prices.is_empty());
        own.chain(shared.map(|code| (code, "")))
    }

    pub(super) fn of_offer(page: &Url, offer: &Offer) -> impl Iterator<Item = Self> + use<> {
        [offer.gtin.map(Self::Gtin), Self::part_of(offer), Self::in_shop(page, offer)].into_iter().flatten()
    }

    /// Case, spaces and hyphens vary from shop to shop. Other signs may tell two parts apart.
    pub(crate) fn part_of(offer: &Offer) -> Option<Self> {
        let brand = plain(offer.brand.as_deref()?, char::is_alphanumeric)?;
        let mpn = plain(offer.mpn.as_deref()?, |letter| !letter.is_whitespace() && letter != '-')?;
        (!has_row_number(offer)).then(|| Self::Part(Fingerprint::of(&format!("{brand} {mpn}"))))
    }

    pub(super) fn in_shop(page: &Url, offer: &Offer) -> Option<Self> {
        let sku = offer.sku.as_deref().and_then(|sku| plain(sku, |letter| !letter.is_whitespace()));
        // These come and go with a page's other sellers.
        let is_unlasting =
            |it: &&str| *it == "only" || it.starts_with("seller:") || it.starts_with("condition:");
        let variant = Some(offer.variant.as_str()).filter(|it| !is_unlasting(it)).unwrap_or_default();
        let name = || Some(format!("{} {variant}", plain(offer.name.as_deref()?, char::is_alphanumeric)?));
        let own = sku.or_else(name)?;
        Some(Self::InShop(Fingerprint::of(&format!("{} {own}", Site::of(page)))))
    }

    pub(super) fn address(url: &Url) -> Self {
        Self::Address(Fingerprint::of_page(url))
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Gtin(gtin) => write!(f, "gtin:{gtin}"),
            Self::Part(part) => write!(f, "part:{part}"),
            Self::InShop(own) => write!(f, "own:{own}"),
            Self::Address(page) => write!(f, "at:{page}"),
            Self::Languages(copies) => write!(f, "languages:{copies:x}"),
        }
    }
}

/// Two shops may number their articles alike, in a range of GTINs that is free for anyone's own use.
pub(super) fn share_by_chance(one: &Offer, other: &Offer) -> bool {
    let has_in_house_sku = |offer: &Offer| {
        offer.gtin.is_some_and(|gtin| {
            gtin.is_in_house() && offer.sku.as_ref().is_some_and(|it| it.parse() == Ok(gtin))
        })
    };
    (has_in_house_sku(one) || has_in_house_sku(other))
        && one.name != other.name
        && !names_share_a_word(one, other)
}

/// Whether its MPN is all digits.
pub(super) fn has_numeric_part(offer: &Offer) -> bool {
    offer.mpn.as_deref().is_some_and(|mpn| mpn.trim().bytes().all(|byte| byte.is_ascii_digit()))
}

/// Shop software fills the MPN with the product's row number. A real number is long and not the shop's own,
/// or else part of the product's name, as a set of bricks has it.
fn has_row_number(offer: &Offer) -> bool {
    let Some(mpn) = offer.mpn.as_deref().map(str::trim).filter(|_| has_numeric_part(offer)) else {
        return false;
    };
    let has_it =
        |text: &Option<String>| words(text.as_deref().unwrap_or_default()).iter().any(|it| it == mpn);
    let is_in_name = mpn.len() > 2 && has_it(&offer.name);
    !is_in_name && (mpn.len() < MIN_PART_DIGITS || offer.sku.as_deref().map(str::trim) == Some(mpn))
}

fn plain(text: &str, keeps: fn(char) -> bool) -> Option<String> {
    let text = text.to_lowercase();
    let letters: String = text.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let is_real = letters.contains(|letter| letter != '0') && !PLACEHOLDERS.contains(&letters.as_str());
    is_real.then(|| text.chars().filter(|letter| keeps(*letter)).collect())
}
