//! A variant is named for its codes, and shops add and drop codes. Its prices must still form one history.

use mannerly_extract::Offer;

use super::history::Provenance;
use super::likeness::{agree, is_sold_otherwise};
use super::page::{PriceInterval, ProductPage};

/// Gives each offer that is new to the page the name of the variant that it plainly replaces.
pub(super) fn keep_names(old: &ProductPage, mut offers: Vec<Offer>) -> Vec<Offer> {
    let is_alone = old.prices.len() == 1 && offers.len() == 1;
    // A lone offer has the same name whichever of a page's sellers or conditions it is.
    let holds_its_name = |offer: &Offer| {
        old.interval(&offer.variant)
            .is_some_and(|was| !is_sold_otherwise(&was.identified(), was.provenance, offer))
    };
    // Twice, since a name may come free in the first round.
    for was in old.prices.iter().chain(&old.prices) {
        if offers.iter().any(|it| it.variant == was.offer.variant) {
            continue;
        }
        let mut successors =
            offers.iter_mut().filter(|it| !holds_its_name(it) && continues(was, it, is_alone));
        if let (Some(successor), None) = (successors.next(), successors.next()) {
            successor.variant.clone_from(&was.offer.variant);
        }
    }
    offers
}

fn continues(was: &PriceInterval, new: &Offer, is_alone: bool) -> bool {
    let old = &was.offer;
    let (gtin, sku, mpn) =
        (agree(&old.gtin, &new.gtin), agree(&old.sku, &new.sku), agree(&old.mpn, &new.mpn));
    let is_bare = |offer: &Offer| offer.gtin.is_none() && offer.sku.is_none();
    let is_told_apart = agree(&old.seller, &new.seller) == Some(true)
        || [old, new].iter().any(|it| it.variant.starts_with("condition:"));
    let is_one_of_sellers = is_bare(old) && is_bare(new) && is_told_apart;
    let is_vouched_for = [gtin, sku].contains(&Some(true))
        || is_one_of_sellers && old.name == new.name
        || is_alone && (is_bare(old) != is_bare(new) || was.provenance == Provenance::Imported);
    is_vouched_for
        && ![gtin, sku, mpn].contains(&Some(false))
        && !is_sold_otherwise(&was.identified(), was.provenance, new)
}
