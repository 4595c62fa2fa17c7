//! How every page about prices shows an offer.

use mannerly_extract::{Caveat, Offer};
use mannerly_prices::{Gone, OfferId, ShopPrice};
pub(super) use mannerly_prices::{is_in_stock, is_pre_order};
use maud::{Markup, html};
use url::Url;

use super::format::{availability, link};
use super::layout;
use super::parts::{Tone, badge};

/// The page of the product that `name` names: an id, a GTIN or an address.
pub(super) fn product_address(name: &str, variant: &str) -> String {
    link("/console/product", &[("id", name), ("variant", variant)])
}

pub(super) fn offer_address(id: &OfferId) -> String {
    product_address(&id.to_string(), "")
}

pub(super) fn name(offer: &Offer) -> &str {
    offer.name.as_deref().unwrap_or("A product with no name")
}

/// Its size and colour, such as `M, Red`.
pub(super) fn options(offer: &Offer) -> Option<String> {
    let options: Vec<&str> = [&offer.size, &offer.color].into_iter().flatten().map(String::as_str).collect();
    (!options.is_empty()).then(|| options.join(", "))
}

/// The browser loads it from the shop with no referrer, as it does a story's. Without one, the frame shows a tag.
pub(super) fn picture(address: Option<&Url>) -> Markup {
    html! {
        span.picture {
            svg viewBox="0 0 20 20" aria-hidden="true" { path d=(layout::TAG) {} }
            @if let Some(address) = address.filter(|it| matches!(it.scheme(), "http" | "https")) {
                img src=(address) alt="" loading="lazy" referrerpolicy="no-referrer";
            }
        }
    }
}

pub(super) fn stock(stated: Option<&str>) -> Markup {
    let tone = match stated {
        None => Tone::Plain,
        _ if is_in_stock(stated) => Tone::Good,
        _ if is_pre_order(stated) => Tone::Busy,
        _ => Tone::Warn,
    };
    badge(tone, availability(stated))
}

/// What is known of an offer's stock now, which for a stale one is nothing.
pub(super) fn standing(shop: &ShopPrice) -> Markup {
    match shop.gone {
        Some(Gone { reason, .. }) => badge(Tone::Plain, reason.to_string()),
        None if shop.is_stale => badge(Tone::Warn, "Stale"),
        None => stock(shop.offer.availability.as_deref()),
    }
}

pub(super) fn caveats(offer: &Offer) -> Markup {
    html! {
        @for caveat in offer.caveats() {
            @match (caveat, offer.min_quantity) {
                (Caveat::Bulk, Some(least)) => (badge(Tone::Warn, format!("{caveat}, {least} or more"))),
                _ => (badge(Tone::Warn, caveat.to_string())),
            }
        }
    }
}

pub(super) fn caveat_words(caveats: &[Caveat]) -> String {
    caveats.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
