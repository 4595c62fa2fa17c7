//! A variant is named for its codes, and shops add and drop codes. Its prices must still form one history.

use mannerly_extract::Offer;

use super::history::Provenance;
use super::likeness::{agree, is_other_condition, is_other_seller};
use super::page::{PriceInterval, ProductPage};

/// Gives each offer that is new to the page the name of the variant that it plainly replaces.
pub(super) fn keep_names(old: &ProductPage, mut offers: Vec<Offer>) -> Vec<Offer> {
    let is_alone = old.prices.len() == 1 && offers.len() == 1;
    let has_left = |was: &&PriceInterval| offers.iter().all(|it| it.variant != was.offer.variant);
    for was in old.prices.iter().filter(has_left).collect::<Vec<_>>() {
        let mut successors = offers
            .iter_mut()
            .filter(|it| old.interval(&it.variant).is_none() && continues(was, it, is_alone));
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
    let is_one_of_sellers = is_bare(old) && is_bare(new) && agree(&old.seller, &new.seller) == Some(true);
    let is_vouched_for = [gtin, sku].contains(&Some(true))
        || is_one_of_sellers && old.name == new.name
        || is_alone && (is_bare(old) != is_bare(new) || was.provenance == Provenance::Imported);
    let is_in_other_condition = was.provenance == Provenance::Read && is_other_condition(old, new);
    let is_ruled_out =
        [gtin, sku, mpn].contains(&Some(false)) || is_other_seller(old, new) || is_in_other_condition;
    is_vouched_for && !is_ruled_out
}
