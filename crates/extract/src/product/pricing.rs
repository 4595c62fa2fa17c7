//! Which of an offer's amounts is its price, and on what terms.

use std::cmp::Ordering;

use super::graph::Item;
use super::price_name::PriceName;
use super::quote::{Quote, Role};
use super::unit::UnitPrice;
use super::{Doubt, Money, currency};

const MAX_SPECIFICATIONS: usize = 32;

#[derive(Debug, Clone)]
pub(super) struct Pricing {
    pub(super) price: Result<Money, MissingPrice>,
    pub(super) list: Option<Money>,
    pub(super) member: Option<Money>,
    pub(super) currency: Option<String>,
    pub(super) role: Role,
    pub(super) vat_included: Option<bool>,
    /// The top of the range that the price is the bottom of.
    pub(super) up_to: Option<Money>,
    pub(super) per_unit: Option<UnitPrice>,
}

/// Why there is no price.
#[derive(Debug, Clone)]
pub(super) struct MissingPrice {
    pub(super) doubt: Doubt,
    /// The amounts that it could be, for another description of the product to choose among.
    pub(super) readings: Vec<Money>,
}

impl From<Doubt> for MissingPrice {
    fn from(doubt: Doubt) -> Self {
        Self { doubt, readings: Vec::new() }
    }
}

impl Pricing {
    /// `name` is what the offer's own name says of its price.
    pub(super) fn of(offer: Item, name: Option<PriceName>) -> Self {
        let specifications: Vec<Item> =
            offer.children("pricespecification").take(MAX_SPECIFICATIONS).collect();
        let currency = currency::stated(offer)
            .or_else(|| specifications.iter().copied().find_map(currency::stated))
            .or_else(|| offer.text("price").and_then(currency::beside_amount));
        let specifications = specifications
            .into_iter()
            .filter(|&item| currency::stated(item).is_none_or(|code| Some(code) == currency));
        let quotes = quotes(Quote::of(offer, name, currency.as_deref()), specifications, currency.as_deref());

        let chosen = best(&quotes);
        let fallback = if quotes.is_empty() { Doubt::NoPrice } else { Doubt::OnlySpecialPrices };
        let price = one_of(&chosen).unwrap_or(Err(fallback.into()));
        let role = chosen.first().map_or(Role::Special, |quote| quote.role);
        let vat_included = chosen.iter().filter_map(|quote| quote.vat_included).max();
        let alike =
            || quotes.iter().filter(|it| it.vat_included.zip(vat_included).is_none_or(|(a, b)| a == b));
        let highest = |role| alike().filter(|quote| quote.role == role).filter_map(Quote::amount).max();
        let before_sale = match role {
            Role::Sale => [Role::Headline, Role::Regular, Role::Standard].into_iter().find_map(highest),
            _ => highest(Role::Standard).filter(|_| role < Role::Standard),
        };
        let stated_per_unit = alike().filter(|quote| quote.role == Role::PerMeasure);
        let per_unit =
            stated_per_unit.filter_map(|it| UnitPrice::stated(it.item, it.amount()?)).min().or_else(|| {
                let price = *price.as_ref().ok()?;
                quotes.iter().find_map(|quote| UnitPrice::of_pack(quote.item, price))
            });
        Self {
            list: highest(Role::List).or(before_sale),
            member: highest(Role::Member),
            up_to: chosen.iter().find_map(|quote| quote.up_to),
            price,
            currency,
            role,
            vat_included,
            per_unit,
        }
    }

    pub(super) fn doubt(&self) -> Option<Doubt> {
        self.price.as_ref().err().map(|missing| missing.doubt)
    }

    /// Whether there is a price at which anyone can buy one.
    pub(super) fn is_ordinary(&self) -> bool {
        self.price.is_ok() && self.role.is_ordinary()
    }

    /// Merges in a second offer for the same thing. Where offers `compete`, the lower price holds and
    /// the two make a range. Returns `Less` if its own price held, `Greater` if the other's did.
    pub(super) fn merge(&mut self, mut other: Self, compete: bool) -> Ordering {
        let is_open = |it: &Self| matches!(it.doubt(), Some(Doubt::NoPrice | Doubt::OnlySpecialPrices));
        let order = match (&self.price, &other.price) {
            (&Ok(own), &Ok(theirs)) if own.rounds_like(theirs) && self.tier() == other.tier() => {
                self.vat_included = self.vat_included.max(other.vat_included);
                self.up_to = self.up_to.filter(|_| compete).max(self.up_to.and(other.up_to));
                self.role = self.role.min(other.role);
                Ordering::Equal
            }
            (Ok(_), Ok(_)) if self.outranks(&other) => Ordering::Less,
            (Ok(_), Ok(_)) if other.outranks(self) => Ordering::Greater,
            (&Ok(own), &Ok(theirs)) if compete => {
                let top = Some(own.max(theirs)).max(self.up_to).max(other.up_to);
                (self.up_to, other.up_to) = (top, top);
                own.cmp(&theirs)
            }
            (Ok(_), Ok(_)) => {
                self.price = Err(Doubt::ConflictingPrices.into());
                Ordering::Equal
            }
            (Err(_), Ok(_)) if is_open(self) => Ordering::Greater,
            (Ok(_), Err(_)) => Ordering::Less,
            _ => Ordering::Equal,
        };
        if order == Ordering::Greater {
            std::mem::swap(self, &mut other);
        }
        if self.is_reduced_from(&other) {
            self.list = self.list.or(other.price.as_ref().ok().copied());
        }
        if order == Ordering::Equal || other.price.is_err() {
            self.per_unit = self.per_unit.take().or(other.per_unit);
        }
        if self.vat_included.zip(other.vat_included).is_none_or(|(own, theirs)| own == theirs) {
            self.list = self.list.or(other.list);
            self.member = self.member.or(other.member);
        }
        self.currency = self.currency.take().or(other.currency);
        order
    }

    /// Takes what another description of the product says of the same amount.
    pub(super) fn adopt_terms(&mut self, other: &Self) {
        self.vat_included = self.vat_included.or(other.vat_included);
        self.up_to = self.up_to.or(other.up_to);
        self.per_unit = self.per_unit.take().or_else(|| other.per_unit.clone());
        self.list = self.list.or(other.list);
        self.member = self.member.or(other.member);
        if self.role.is_ordinary() && !other.role.is_ordinary() {
            self.role = other.role;
        }
    }

    /// The same for all ordinary prices, and higher the more is asked of the buyer.
    fn tier(&self) -> Role {
        self.role.max(Role::Standard)
    }

    /// Whether something explains why the two prices differ, and this one is the product's.
    fn outranks(&self, other: &Self) -> bool {
        let (&Ok(own), &Ok(theirs)) = (&self.price, &other.price) else { return false };
        if self.tier() != other.tier() {
            return self.tier() < other.tier();
        }
        let lacks_vat = |it: &Self| it.vat_included == Some(false);
        if lacks_vat(self) != lacks_vat(other) {
            return lacks_vat(other) && (own > theirs || self.role == Role::Sale);
        }
        let is_in_range =
            self.up_to.is_none() && other.up_to.is_some_and(|top| (theirs..=top).contains(&own));
        is_in_range && other.role != Role::Sale || self.is_reduced_from(other)
    }

    fn is_reduced_from(&self, other: &Self) -> bool {
        let (Ok(own), Ok(theirs)) = (&self.price, &other.price) else { return false };
        let is_said = match (self.role, other.role) {
            (Role::Sale, before) => before != Role::Sale && before.is_ordinary(),
            // Under a price with VAT, an amount that says nothing may be the same price without.
            (now, Role::Standard) => now < Role::Standard && self.vat_included >= other.vat_included,
            _ => false,
        };
        is_said && own < theirs && (self.vat_included == Some(false)) == (other.vat_included == Some(false))
    }
}

/// The amounts of an offer's specifications, and then its `own`.
fn quotes<'g>(
    mut own: Quote<'g>,
    specifications: impl Iterator<Item = Item<'g>>,
    currency: Option<&str>,
) -> Vec<Quote<'g>> {
    let quote = |item: Item<'g>| {
        Quote::of(item, item.text("name").and_then(|it| PriceName::parse(it, None)), currency)
    };
    let (mut quotes, bare): (Vec<_>, Vec<_>) =
        specifications.map(quote).partition(|it| !it.readings.is_empty());
    // What the offer says of its price, by its name or its terms, holds for a specification that says nothing.
    for quote in quotes.iter_mut().filter(|it| own.readings.is_empty() || it.readings == own.readings) {
        quote.vat_included = quote.vat_included.or(own.vat_included);
        if quote.role == Role::Regular && own.role != Role::PerMeasure {
            quote.role = own.role;
        }
    }
    if own.readings.is_empty() {
        return quotes;
    }
    let repeats = || quotes.iter().filter(|it| it.readings == own.readings);
    let about_own = repeats().chain(bare.iter().filter(|it| it.role.is_ordinary()));
    own.vat_included = own
        .vat_included
        .or(about_own.filter(|it| it.role != Role::Business).filter_map(|it| it.vat_included).max());
    own.up_to = own.up_to.or_else(|| repeats().find_map(|it| it.up_to));

    let ordinary = || quotes.iter().filter(|it| it.role.is_ordinary());
    let has_tiers = quotes.iter().any(|it| matches!(it.role, Role::Bulk(_)));
    let is_under_vat = |it: &Quote| it.vat_included == Some(true) && it.readings > own.readings;
    let is_range_of_tiers = own.up_to.is_some()
        && ordinary().any(|it| it.up_to.is_none() && (has_tiers || it.item.has("eligiblequantity")));
    // A specification that repeats the offer's own amount says what kind of price that is.
    match repeats().map(|it| it.role).min() {
        _ if is_range_of_tiers => return quotes,
        _ if own.role != Role::Regular => {}
        Some(Role::Business) => return quotes,
        Some(role @ (Role::Sale | Role::Bulk(_))) => own.role = role,
        Some(role) if !role.is_ordinary() && ordinary().count() > 0 => return quotes,
        // Under a higher price with VAT it may be without VAT or on sale, so the two conflict.
        None if own.vat_included.is_none() && ordinary().any(is_under_vat) => {
            let standard = quotes.iter_mut().filter(|it| it.role == Role::Standard);
            standard.for_each(|it| it.role = Role::Regular);
        }
        _ => own.role = Role::Headline,
    }
    quotes.push(own);
    quotes
}

/// The quotes that have the best claim to be the price.
fn best<'a, 'g>(quotes: &'a [Quote<'g>]) -> Vec<&'a Quote<'g>> {
    let rank = |it: &Quote| (it.role.max(Role::Standard), it.vat_included == Some(false), it.role);
    let least = quotes.iter().filter(|it| it.role.can_be_price()).map(rank).min();
    quotes.iter().filter(|it| Some(rank(it)) == least).collect()
}

/// The one amount that all agree on. `None` if there are no amounts.
fn one_of(quotes: &[&Quote]) -> Option<Result<Money, MissingPrice>> {
    let first = &quotes.first()?.readings;
    Some(match first.as_slice() {
        _ if quotes.iter().any(|other| other.readings != *first) => Err(Doubt::ConflictingPrices.into()),
        [price] => Ok(*price),
        _ => Err(MissingPrice { doubt: Doubt::AmbiguousAmount, readings: first.clone() }),
    })
}
