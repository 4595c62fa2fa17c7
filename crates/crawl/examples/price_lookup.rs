//! Times the look-up of one product with five years of daily changes at 20 shops, and both searches
//! among many products, on SQLite. One product in 50 is in five shops, and 100 more are in 20.
//!
//!     cargo run --release -p mannerly-crawl --example price_lookup -- [PRODUCTS [FOLDER]]
//!
//! A FOLDER keeps the store, for `mannerly --data FOLDER` to read.

use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use mannerly_crawl::{Clock, Period, Store};
use mannerly_extract::{Gtin, Offer};
use mannerly_prices::Catalog;
use mannerly_sqlite::Sqlite;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const GTIN: &str = "2000000000015";
const SHOPS: u32 = 20;
const DAYS: u32 = 1826;
const SITES: u32 = 2000;
const ROUNDS: usize = 21;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[tokio::main]
async fn main() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    let products: u32 = arguments.next().map_or(Ok(20_000), |count| count.parse())?;
    let scratch = tempfile::tempdir()?;
    let folder = arguments.next().map_or_else(|| scratch.path().to_owned(), PathBuf::from);
    let is_new = !Sqlite::exists(&folder);
    let store = Store::new(Arc::new(Sqlite::open(&folder)?), Clock::system());
    if is_new {
        fill(&store, products).await?;
    }
    let (query, period) = (GTIN.parse()?, Period::ending(store.now(), DAYS));
    time("look-up", "steps", async || {
        let product = store.product(&query, period).await?.ok_or("the product is missing")?;
        Ok(product.markets.iter().flat_map(|market| &market.shops).map(|shop| shop.history.len()).sum())
    })
    .await?;
    for text in
        ["", "m", "boot", "red wool tent", "model1234", "boot tent", "SKU-1234", GTIN, "kettle", "shoe"]
    {
        let search = async || Ok(store.search_products(text, None, 50).await?.hits.len());
        time(&format!("search {text:?}"), "hits", search).await?;
        let catalog = Catalog::new(&store);
        let find = async || Ok(catalog.find_products(text, None, 50).await?.products.len());
        time(&format!("products {text:?}"), "products", find).await?;
        if let Some(next) = catalog.find_products(text, None, 50).await?.next {
            let find = async || Ok(catalog.find_products(text, Some(&next), 50).await?.products.len());
            time(&format!("products {text:?}, second page"), "products", find).await?;
        }
    }
    Ok(())
}

async fn fill(store: &Store, products: u32) -> Result<()> {
    let (now, mut random) = (store.now(), fastrand::Rng::with_seed(1));
    let mut offer = Offer::default();
    (offer.currency, offer.availability) = (Some("NOK".into()), Some("InStock".into()));
    for number in 0..products {
        let mut pick = |words: &[&'static str]| words[random.usize(..words.len())];
        let colour = pick(&["Red", "Blue", "Green", "Black", "White"]);
        let (cloth, thing) = (pick(&["wool", "cotton", "nylon"]), pick(&["boot", "tent", "jacket", "hat"]));
        offer.name = Some(format!("{colour} {cloth} {thing} model{number}"));
        (offer.sku, offer.gtin) = (Some(format!("SKU-{number}")), Some(gtin(number)?));
        for shop in 0..if number % 50 == 0 { 5 } else { 1 } {
            offer.price = Some(random.u32(100..5000).to_string().parse()?);
            let url = format!("https://shop{}.test/p/{number}", (number + shop) % SITES).parse()?;
            store.import_prices(&url, now, std::slice::from_ref(&offer)).await?;
        }
    }
    offer.sku = None;
    fill_crowded(store, &offer, products).await?;
    (offer.name, offer.gtin) = (Some("Ridge walking boot".into()), Some(GTIN.parse()?));
    for age in (0..DAYS).rev() {
        for shop in 0..SHOPS {
            offer.price = Some(format!("{}.50", 1000 + 2 * random.u32(..200) + age % 2).parse()?);
            let url = format!("https://shop{shop}.test/ridge-boot").parse()?;
            store.import_prices(&url, now - age * DAY, std::slice::from_ref(&offer)).await?;
        }
    }
    Ok(())
}

/// The searches with most to read: kettles that are all in 20 shops, and shoes in 12 sizes in five.
async fn fill_crowded(store: &Store, plain: &Offer, mut number: u32) -> Result<()> {
    for (thing, shops, sizes) in [("kettle", SHOPS, 1), ("shoe", 5, 12)] {
        for model in 0..100 {
            let mut offers = vec![plain.clone(); sizes];
            for (size, offer) in (36..).zip(&mut offers) {
                number += 1;
                (offer.name, offer.gtin) = (Some(format!("Ridge {thing} mark{model}")), Some(gtin(number)?));
                (offer.variant, offer.size) = (format!("size:{size}"), Some(size.to_string()));
            }
            for shop in 0..shops {
                let url = format!("https://shop{shop}.test/{thing}/{model}").parse()?;
                store.import_prices(&url, store.now(), &offers).await?;
            }
        }
    }
    Ok(())
}

fn gtin(number: u32) -> Result<Gtin> {
    Ok((0..10)
        .find_map(|check| format!("21{number:010}{check}").parse().ok())
        .ok_or("no check digit fits")?)
}

async fn time(name: &str, unit: &str, work: impl AsyncFn() -> Result<usize>) -> Result<()> {
    let (mut times, mut found) = (Vec::new(), 0);
    for _ in 0..ROUNDS {
        let start = Instant::now();
        found = work().await?;
        times.push(start.elapsed());
    }
    times.sort();
    println!(
        "{name}: {found} {unit}, median {:.1?}, slowest {:.1?} of {ROUNDS}",
        times[ROUNDS / 2],
        times[ROUNDS - 1]
    );
    Ok(())
}
