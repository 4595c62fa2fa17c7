//! The demo's offers that are not one new item with a GTIN: a used one, sizes, a pair to match and a pre-order.

use serde_json::{Value, json};

use super::shops::{OUTFITTERS, TRAIL_STORE};

/// Each page's shop, path and product.
pub(super) fn pages() -> [(&'static str, &'static str, Value); 5] {
    let offer = |price: u32, availability: &str| json!({ "@type": "Offer", "price": price, "priceCurrency": "NOK", "availability": availability });
    let product = |name: &str, brand: &str, offer: Value| json!({ "@type": "Product", "name": name, "brand": brand, "offers": offer });

    let mut used = product("Ridge walking boot, second-hand", "Skarvøy", offer(690, "InStock"));
    used["gtin13"] = json!("2000000000015");
    used["offers"]["itemCondition"] = json!("https://schema.org/UsedCondition");
    used["offers"]["seller"] = json!({ "@type": "Organization", "name": "Loftet Brukt" });

    let sock = |size: &str, color: &str, offer: Value| {
        let mut sock = product("Fjell wool sock", "Ullrik", offer);
        (sock["sku"], sock["size"], sock["color"]) = (json!(format!("FS-{size}")), json!(size), json!(color));
        sock
    };
    let sizes = [
        sock("36–39", "Grey", offer(179, "OutOfStock")),
        sock("40–43", "Grey", offer(179, "InStock")),
        sock("44–47", "Red", offer(199, "InStock")),
    ];
    let socks = json!({ "@type": "ProductGroup", "name": "Fjell wool sock", "hasVariant": sizes });

    let mut stove = product("Glo Storm ST-200 gas stove", "Glo", offer(849, "InStock"));
    let rate = json!({ "@type": "MonetaryAmount", "value": 79, "currency": "NOK" });
    stove["offers"]["shippingDetails"] = json!({ "@type": "OfferShippingDetails", "shippingRate": rate });

    [
        (TRAIL_STORE, "/p/used-ridge-boot", used),
        (OUTFITTERS, "/p/wool-sock", socks),
        (OUTFITTERS, "/p/storm-stove", stove),
        (TRAIL_STORE, "/p/st200", product("Gas stove Storm ST200", "Glo", offer(799, "InStock"))),
        (TRAIL_STORE, "/p/pulk", product("Nansen expedition pulk", "Skarvøy", offer(3990, "PreOrder"))),
    ]
}
