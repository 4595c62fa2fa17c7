//! What an offer's availability means for its price.

use mannerly_extract::Money;

/// By schema.org's words.
pub fn is_in_stock(availability: Option<&str>) -> bool {
    matches!(availability, Some("InStock" | "LimitedAvailability" | "OnlineOnly" | "InStoreOnly"))
}

/// Many shops state no availability at all, and their prices count.
pub(crate) fn can_be_bought(availability: Option<&str>) -> bool {
    is_in_stock(availability) || matches!(availability, None | Some("MadeToOrder"))
}

pub(crate) fn least(one: Option<Money>, other: Option<Money>) -> Option<Money> {
    one.into_iter().chain(other).min()
}

/// A pre-order is not: it has yet to come.
pub(crate) fn is_sold_out(availability: Option<&str>) -> bool {
    !can_be_bought(availability) && !is_pre_order(availability)
}

/// It can be ordered before it is released.
pub fn is_pre_order(availability: Option<&str>) -> bool {
    matches!(availability, Some("PreOrder" | "PreSale"))
}
