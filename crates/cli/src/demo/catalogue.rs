//! The shops behind `demo --serve`. Each product has a made-up price history that ends at its current page.

use std::time::Duration;

use Terms::{Club, Price, SoldOut, Unseen};
use anyhow::{Context, Result};
use mannerly_crawl::Store;
use mannerly_extract::{Document, Offer};
use mannerly_prices::Prices;
use serde_json::{Value, json};
use url::Url;

use super::server::{HTML, Server, TEXT, XML};
use super::shops::{OUTFITTERS, TRAIL_STORE, listing};
use super::{oddities, publications};

pub(super) const DAYS: u32 = 150;

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const SUMMIT: &str = "summit-supply.test";
const MARINE: &str = "harbour-marine.test";

struct Product {
    path: &'static str,
    name: &'static str,
    brand: &'static str,
    gtin: &'static str,
}

const fn product(path: &'static str, name: &'static str, brand: &'static str, gtin: &'static str) -> Product {
    Product { path, name, brand, gtin }
}

const BOOT: Product = product("/p/ridge-boot", "Ridge walking boot", "Skarvøy", "2000000000015");
const KETTLE: Product = product("/p/camp-kettle", "Camp kettle, 1 litre", "Glo", "2000000000022");
const TENT: Product = product("/p/vidde-tent", "Vidde two-person tent", "Skarvøy", "2000000000039");
const JUMPER: Product = product("/p/wool-jumper", "Islander wool jumper", "Ullrik", "2000000000046");
const LAMP: Product = product("/p/head-lamp", "Mørketid head lamp", "Glo", "2000000000053");
const VEST: Product = product("/p/life-vest", "Coastal life vest", "Flyt", "2000000000060");

#[derive(Clone, Copy)]
enum Terms {
    Price(u32),
    /// For anyone, and for members.
    Club(u32, u32),
    SoldOut(u32),
    Unseen,
}

/// A shop, a product, and its terms there from so many days ago.
type Past = (&'static str, &'static Product, &'static [(u32, Terms)]);

#[rustfmt::skip]
const PASTS: [Past; 13] = [
    (OUTFITTERS, &BOOT, &[
        (150, Price(1799)), (118, Price(1599)), (104, Price(1799)), (76, Price(1649)),
        (63, Unseen), (57, Price(1649)), (44, Club(1799, 1499)), (27, Price(1999)),
        (9, Price(1299)),
    ]),
    (TRAIL_STORE, &BOOT, &[
        (150, Price(1749)), (97, Price(1699)), (70, Price(1549)), (52, SoldOut(1549)),
        (36, Price(1749)), (16, Price(1699)),
    ]),
    (SUMMIT, &BOOT, &[
        (120, Price(1899)), (81, Price(1849)), (40, Unseen), (29, Price(1799)),
        (12, Price(1399)), (5, SoldOut(1399)),
    ]),
    (OUTFITTERS, &KETTLE, &[(150, Price(329)), (88, Price(349)), (33, Price(299)), (26, Price(349))]),
    (SUMMIT, &KETTLE, &[(120, Price(379)), (40, Unseen), (29, Price(359))]),
    (OUTFITTERS, &TENT, &[(150, Price(5490)), (63, Unseen), (57, Price(4990)), (21, Price(4490))]),
    (TRAIL_STORE, &TENT, &[(150, Price(5290)), (48, SoldOut(5290)), (3, Price(4790))]),
    (OUTFITTERS, &JUMPER, &[(150, Price(1199)), (45, Club(1299, 999))]),
    (TRAIL_STORE, &JUMPER, &[(150, Price(1249)), (14, Price(1149))]),
    (OUTFITTERS, &LAMP, &[(150, Price(649)), (30, Price(699))]),
    (TRAIL_STORE, &LAMP, &[(150, Price(679)), (19, Price(599))]),
    (SUMMIT, &LAMP, &[(120, Price(699)), (40, Unseen), (29, Price(629))]),
    (MARINE, &VEST, &[(150, Price(899)), (75, Price(949))]),
];

/// Serves today's pages, gives `store` their past, and returns the sources to register.
pub(super) async fn open(server: &Server, store: &Store) -> Result<Vec<Url>> {
    let (now, mut looks) = (store.now(), Vec::new());
    for (shop, product, past) in PASTS {
        let url = server.url(shop, product.path)?;
        let ends = past.iter().skip(1).map(|(age, _)| *age).chain([0]);
        for (&(age, terms), end) in past.iter().zip(ends) {
            let Some(data) = data(product, terms) else { continue };
            let page = page(server, shop, data)?;
            let offer = read(&url, &page)?;
            looks.extend((end + 1..=age).map(|age| (now - age * DAY, url.clone(), offer.clone())));
            server.serve(shop, product.path, HTML, page)?;
        }
    }
    looks.sort_by_key(|(at, ..)| *at);
    for (at, url, offer) in looks {
        Prices::new(store).import(&url, at, &[offer]).await?;
    }
    import_earlier_prices(server, store).await?;
    for (shop, path, data) in oddities::pages() {
        server.serve(shop, path, HTML, page(server, shop, data)?)?;
    }
    [OUTFITTERS, TRAIL_STORE, SUMMIT, MARINE].into_iter().map(|shop| serve_shop(server, shop)).collect()
}

/// From before one shop was first visited.
async fn import_earlier_prices(server: &Server, store: &Store) -> Result<()> {
    let (url, now) = (server.url(SUMMIT, BOOT.path)?, store.now());
    let (first, last) = (now - DAYS * DAY, now - 121 * DAY);
    let file = format!("url,date,last_seen,price,currency\n{url},{first:.0},{last:.0},1949,NOK");
    Ok(Prices::new(store).import_csv(file.as_bytes()).await.map(drop)?)
}

/// A drop, a slip of the decimal point, a page that goes, and a redesign that loses its product data.
pub(super) fn change_pages(server: &Server) -> Result<()> {
    for (shop, product, price) in [(TRAIL_STORE, &JUMPER, 949), (OUTFITTERS, &LAMP, 69)] {
        let data = data(product, Price(price)).unwrap_or_default();
        server.serve(shop, product.path, HTML, page(server, shop, data)?)?;
    }
    server.withdraw(SUMMIT, KETTLE.path);
    server
        .serve(MARINE, VEST.path, HTML, format!("<!doctype html><h1>{}</h1><p>kr 949</p>", VEST.name))
        .map(drop)
}

fn serve_shop(server: &Server, shop: &str) -> Result<Url> {
    let mut paths: Vec<&str> =
        PASTS.iter().filter(|(own, ..)| *own == shop).map(|(_, it, _)| it.path).collect();
    paths.extend(oddities::pages().into_iter().filter(|(own, ..)| *own == shop).map(|(_, path, _)| path));
    if shop == OUTFITTERS {
        server.serve(shop, "/p/gift-card", HTML, "<h1>Gift card</h1><p>From kr 200, in any amount.</p>")?;
        paths.extend(["/p/gift-card", "/account/orders"]);
    }
    let pages: Vec<Url> = paths.into_iter().map(|path| server.url(shop, path)).collect::<Result<_>>()?;
    let sitemap = server.serve(shop, "/sitemap.xml", XML, listing(&pages))?;
    let delay = if shop == SUMMIT { "Crawl-delay: 1\n" } else { "" };
    let robots =
        format!("User-agent: *\nDisallow: /account/\nDisallow: /*?sort=\n{delay}Sitemap: {sitemap}\n");
    server.serve(shop, "/robots.txt", TEXT, robots)?;
    server.url(shop, "/")
}

fn data(product: &Product, terms: Terms) -> Option<Value> {
    let (Price(price) | Club(price, _) | SoldOut(price)) = terms else { return None };
    let availability = if matches!(terms, SoldOut(_)) { "OutOfStock" } else { "InStock" };
    let mut offer =
        json!({ "@type": "Offer", "price": price, "priceCurrency": "NOK", "availability": availability });
    if let Club(_, price) = terms {
        let tier = json!({ "@type": "MemberProgramTier", "name": "Club" });
        offer["priceSpecification"] = json!({
            "@type": "UnitPriceSpecification", "price": price, "priceCurrency": "NOK", "validForMemberTier": tier,
        });
    }
    let Product { name, brand, gtin, .. } = product;
    Some(json!({ "@type": "Product", "name": name, "brand": brand, "gtin13": gtin, "offers": offer }))
}

/// Also serves its picture, at an address that the visitor's browser can reach.
fn page(server: &Server, shop: &str, data: Value) -> Result<String> {
    let name = data["name"].as_str().unwrap_or_default();
    let (seed, shop_name) = (name.len(), shop_name(shop));
    let picture = server.serve(
        "127.0.0.1",
        &format!("/pictures/{seed}"),
        "image/svg+xml",
        publications::picture(seed),
    )?;
    Ok(format!(
        r#"<!doctype html><meta property="og:site_name" content="{shop_name}"><meta property="og:image" content="{picture}">
        <script type="application/ld+json">{data}</script><h1>{name}</h1>"#
    ))
}

fn shop_name(shop: &str) -> &'static str {
    match shop {
        OUTFITTERS => "Fjord Outfitters",
        TRAIL_STORE => "Trail Store",
        SUMMIT => "Summit Supply",
        _ => "Harbour Marine",
    }
}

fn read(url: &Url, page: &str) -> Result<Offer> {
    let document = Document { url, content_type: Some(HTML), body: page.as_bytes() };
    mannerly_extract::product(&document, None).offers.pop().context("a sample page has no offer")
}
