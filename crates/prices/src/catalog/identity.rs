//! The codes by which one product is recognised in several shops. A name is never one.

use mannerly_extract::{Gtin, Offer};
use mannerly_store::Fingerprint;

/// What shops put in a field that they have nothing for.
const PLACEHOLDERS: [&str; 9] =
    ["na", "none", "null", "undefined", "unknown", "doesnotapply", "unbranded", "generic", "ukjent"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Code {
    Gtin(Gtin),
    /// A brand and an MPN.
    Part(Fingerprint),
}

impl Code {
    pub(super) fn all_of(offer: &Offer) -> impl Iterator<Item = Self> + use<> {
        offer.gtin.map(Self::Gtin).into_iter().chain(Self::part_of(offer))
    }

    /// Case, spaces and hyphens vary from shop to shop. Other signs may tell two parts apart.
    pub(super) fn part_of(offer: &Offer) -> Option<Self> {
        let brand = plain(offer.brand.as_deref()?, char::is_alphanumeric)?;
        let mpn = plain(offer.mpn.as_deref()?, |letter| !letter.is_whitespace() && letter != '-')?;
        Some(Self::Part(Fingerprint::of(&format!("{brand} {mpn}"))))
    }
}

impl std::fmt::Display for Code {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Gtin(gtin) => write!(f, "gtin:{gtin}"),
            Self::Part(part) => write!(f, "part:{part}"),
        }
    }
}

fn plain(text: &str, keeps: fn(char) -> bool) -> Option<String> {
    let text = text.to_lowercase();
    let letters: String = text.chars().filter(|letter| letter.is_alphanumeric()).collect();
    let is_real = letters.contains(|letter| letter != '0') && !PLACEHOLDERS.contains(&letters.as_str());
    is_real.then(|| text.chars().filter(|letter| keeps(*letter)).collect())
}
