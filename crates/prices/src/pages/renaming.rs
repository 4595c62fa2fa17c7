//! A variant is named for its codes, and shops add and drop codes. Its prices must still form one history.

use mannerly_extract::Offer;

use super::page::ProductPage;

/// Gives each offer that is new to the page the name of the variant that it plainly replaces.
pub(super) fn keep_names(old: &ProductPage, mut offers: Vec<Offer>) -> Vec<Offer> {
    let is_alone = old.prices.len() == 1 && offers.len() == 1;
    let known = old.prices.iter().map(|interval| &interval.offer);
    let left: Vec<&Offer> = known.filter(|was| offers.iter().all(|it| it.variant != was.variant)).collect();
    for was in left {
        let mut successors = offers
            .iter_mut()
            .filter(|it| old.interval(&it.variant).is_none() && continues(was, it, is_alone));
        if let (Some(successor), None) = (successors.next(), successors.next()) {
            successor.variant.clone_from(&was.variant);
        }
    }
    offers
}

/// A shop may reuse a page, and even a SKU, for the next model.
pub(super) fn is_other_product(old: &Offer, new: &Offer) -> bool {
    agree(&old.gtin, &new.gtin) == Some(false)
}

fn continues(old: &Offer, new: &Offer, is_alone: bool) -> bool {
    let (gtin, sku, mpn) =
        (agree(&old.gtin, &new.gtin), agree(&old.sku, &new.sku), agree(&old.mpn, &new.mpn));
    let is_bare = |offer: &Offer| offer.gtin.is_none() && offer.sku.is_none();
    let is_vouched_for = [gtin, sku].contains(&Some(true)) || is_alone && is_bare(old) != is_bare(new);
    is_vouched_for && ![gtin, sku, mpn].contains(&Some(false))
}

/// `None` unless both have the code.
fn agree<T: PartialEq>(old: &Option<T>, new: &Option<T>) -> Option<bool> {
    Some(old.as_ref()? == new.as_ref()?)
}
