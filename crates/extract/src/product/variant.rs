//! The things that one product node sells: its variants, and the offers of each.

use super::facts::Facts;
use super::graph::{Item, Kind};
use super::page::Page;
use super::price_name::{PriceKind, PriceName};
use super::pricing::Pricing;
use super::{Doubt, availability};

/// More than are reported, so that the addressed one can be found among them.
const MAX_VARIANTS: usize = 5_000;

#[derive(Debug, Clone)]
pub(super) struct Variant {
    /// Empty until `identity::assign` has seen all of a page's variants.
    pub(super) identity: String,
    pub(super) facts: Facts,
    pub(super) pricing: Pricing,
    pub(super) availability: Option<&'static str>,
    /// Whether it stands in an aggregate offer, whose offers compete and do not conflict.
    pub(super) competes: bool,
    /// The kind of price that the offer was named for, as in `Sale Price`.
    pub(super) named: Option<PriceKind>,
}

impl Variant {
    /// From an offer that has the terms, but not the price.
    fn take_details(&mut self, offer: &Self) {
        self.facts.state = offer.facts.state;
        self.facts.add_sources(&offer.facts);
    }

    /// Whether it may be only another price of some other offer: a sale, member, business or bulk price.
    fn is_extra(&self) -> bool {
        let is_special = self.pricing.price.is_ok() && !self.pricing.is_ordinary();
        is_special
            || self.pricing.doubt() == Some(Doubt::OnlySpecialPrices)
            || self.named.is_some_and(|kind| kind != PriceKind::Standard)
    }

    /// Whether nothing says that this extra price is for something else than `base` is.
    fn may_belong_to(&self, base: &Self) -> bool {
        fn differ<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
            a.is_some() && b.is_some() && a != b
        }
        let (own, theirs) = (&self.facts, &base.facts);
        let is_elsewhere =
            || own.address.as_ref().zip(theirs.address.as_ref()).is_some_and(|(a, b)| a.differs_from(b));
        (own.sku == theirs.sku || self.named.is_some() && !differ(&own.sku, &theirs.sku))
            && !differ(&own.gtin, &theirs.gtin)
            && !differ(&own.options, &theirs.options)
            && !differ(&own.seller, &theirs.seller)
            && !differ(&own.offered_by, &theirs.offered_by)
            && (own.state.is_none() || own.worn() == theirs.worn())
            && !(self.pricing.is_ordinary() && is_elsewhere())
            // "Web price" is no reduction of "Store price".
            && (self.named != Some(PriceKind::Current) || theirs.name.is_none())
    }
}

/// Gives each extra price the facts of the offer that it belongs to, so that the two become one row.
/// Returns how many found one.
fn attach_extras(variants: &mut [Variant]) -> usize {
    let (mut extras, mut bases): (Vec<usize>, Vec<usize>) =
        (0..variants.len()).partition(|&at| variants[at].is_extra());
    bases.retain(|&at| variants[at].pricing.price.is_ok());
    extras.sort_by_key(|&at| variants[at].pricing.role);
    let mut attached = 0;
    for at in extras {
        match base_of(&variants[at], bases.iter().map(|&base| &variants[base])).cloned() {
            Some(mut facts) => {
                facts.add_sources(&variants[at].facts);
                variants[at].facts = facts;
                attached += 1;
            }
            None if variants[at].pricing.price.is_ok() => bases.push(at),
            None => {}
        }
    }
    attached
}

fn base_of<'a>(extra: &Variant, bases: impl Iterator<Item = &'a Variant>) -> Option<&'a Facts> {
    let own = &extra.facts;
    let closeness = |base: &Facts| {
        let same = [
            own.sku == base.sku,
            own.gtin == base.gtin,
            own.address == base.address,
            own.seller == base.seller,
        ];
        (same, base.worn().is_none(), base.name.is_none())
    };
    let fitting: Vec<&Facts> =
        bases.filter(|base| extra.may_belong_to(base)).map(|base| &base.facts).collect();
    let best = fitting.iter().map(|base| closeness(base)).max()?;
    let mut closest = fitting.into_iter().filter(|base| closeness(base) == best);
    let first = closest.next()?;
    // A sale price replaces the price, so it is not given to a variant by guessing.
    (!extra.pricing.is_ordinary() || closest.all(|other| other.key() == first.key())).then_some(first)
}

/// `members` are its variants and `offers` its own offers, from whichever end they were linked.
pub(super) fn of_product<'g>(
    product: Item<'g>,
    members: &[Item<'g>],
    offers: &[Item<'g>],
    page: &Page,
) -> Vec<Variant> {
    let whole = Facts::of(product, page);
    let mut variants = Vec::new();
    for &member in members {
        let facts = Facts::of(member, page).inherit(&whole, members.len() == 1);
        let offers: Vec<Item> = member.children("offers").collect();
        // Some shops list variants that have their own pages by address alone.
        if variants.len() < MAX_VARIANTS && (!offers.is_empty() || member.has("sku") || member.has("name")) {
            variants.extend(offered(member, &facts, &offers, page));
        }
    }
    if variants.iter().any(|variant| variant.pricing.price.is_ok()) {
        return variants;
    }
    let own = offered(product, &whole, offers, page);
    if variants.is_empty() || own.iter().any(|variant| variant.pricing.price.is_ok()) {
        own
    } else {
        variants
    }
}

fn offered(product: Item, whole: &Facts, offers: &[Item], page: &Page) -> Vec<Variant> {
    let mut variants: Vec<Variant> =
        offers.iter().flat_map(|&offer| unpack(offer, whole, page)).take(MAX_VARIANTS).collect();
    // Markup that leaves out the offer's scope puts the price on the product.
    let direct = Variant { facts: Facts::default(), ..single(product, whole, page) };
    if variants.is_empty()
        || direct.pricing.is_ordinary() && !variants.iter().any(|it| it.pricing.is_ordinary())
    {
        let availability = direct.availability.or(variants.iter().find_map(|variant| variant.availability));
        let mut direct = Variant { availability, ..direct };
        if let [offer] = variants.as_slice() {
            direct.take_details(offer);
        }
        variants = vec![direct];
    }
    // An offer with neither a price nor a code of its own only adds detail to the others.
    let is_filler = |it: &Variant| {
        it.pricing.doubt() == Some(Doubt::NoPrice) && it.facts.sku.is_none() && it.facts.address.is_none()
    };
    if !variants.iter().all(is_filler) {
        let fillers: Vec<Variant> = variants.extract_if(.., |it| is_filler(it)).collect();
        if let [only] = variants.as_mut_slice() {
            only.availability = only.availability.or(fillers.iter().find_map(|it| it.availability));
        }
    }

    let attached = attach_extras(&mut variants);

    let codes =
        |it: &Variant| (it.facts.sku.clone(), it.facts.gtin, it.facts.name.clone(), it.facts.options.clone());
    let query = |it: &Variant| {
        it.facts.address.as_ref().filter(|_| it.facts.seller.is_none()).map(|at| at.parameters.clone())
    };
    let is_one_thing = variants.windows(2).all(|pair| {
        codes(&pair[0]) == codes(&pair[1]) && (pair[0].competes || query(&pair[0]) == query(&pair[1]))
    });
    let is_only_offer = variants.len() - attached == 1;
    for variant in &mut variants {
        if is_only_offer && whole.name.is_some() {
            variant.facts.name = None;
        }
        variant.facts = std::mem::take(&mut variant.facts).inherit(whole, is_one_thing);
    }
    variants
}

/// The offers inside an aggregate if they have prices, else the offer itself.
fn unpack(offer: Item, whole: &Facts, page: &Page) -> Vec<Variant> {
    let outer = single(offer, whole, page);
    let mut inner: Vec<Variant> =
        offer.children("offers").take(MAX_VARIANTS).map(|it| single(it, whole, page)).collect();
    if !inner.iter().any(|variant| variant.pricing.price.is_ok()) {
        return vec![outer];
    }
    for variant in &mut inner {
        variant.competes = offer.kind() == Kind::AggregateOffer;
        variant.facts.inherit_condition(&outer.facts);
        variant.facts.add_sources(&outer.facts);
        variant.pricing.vat_included = variant.pricing.vat_included.or(outer.pricing.vat_included);
        variant.availability = variant.availability.or(outer.availability);
        variant.pricing.currency = variant.pricing.currency.take().or_else(|| outer.pricing.currency.clone());
    }
    inner
}

fn single(offer: Item, whole: &Facts, page: &Page) -> Variant {
    let mut facts = Facts::of(offer, page);
    let name = facts.name.as_deref().and_then(|name| PriceName::parse(name, whole.name.as_deref()));
    facts.name = facts.name.filter(|_| name.is_none());
    if let Some(thing) = offer.children("itemoffered").next() {
        facts = facts.inherit(&Facts::of(thing, page), true);
    }
    let availability = offer.texts("availability").find_map(availability::parse);
    Variant {
        identity: String::new(),
        facts,
        pricing: Pricing::of(offer, name),
        availability,
        competes: false,
        named: name.map(|name| name.kind),
    }
}
