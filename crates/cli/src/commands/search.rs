//! `mannerly search`

use anyhow::{Result, bail};
use mannerly_prices::{Catalog, CheapestOffer, ProductGlance};

use crate::deployment::Deployment;
use crate::output::{Table, counted, printable, say};

/// Each may read 20,000 index entries and find nothing.
const MAX_SEARCHES: usize = 200;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A GTIN, a SKU, or the starts of words in a name, brand, colour, size or MPN [default: all products]
    words: Vec<String>,
    /// How many products to show, best first
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let (text, limit) = (arguments.words.join(" "), usize::from(arguments.limit));
    let Some(store) = deployment.existing_store().await? else {
        bail!("there are no products yet; `mannerly crawl` fetches them")
    };
    let (mut products, mut next) = (Vec::new(), None);
    for _ in 0..MAX_SEARCHES {
        // One more than is shown tells whether there are more.
        let found =
            Catalog::new(&store).find_products(&text, next.as_deref(), limit + 1 - products.len()).await?;
        products.extend(found.products);
        next = found.next;
        if next.is_none() || products.len() > limit {
            break;
        }
    }
    if !products.is_empty() {
        let mut table = Table::with_header(["PRODUCT", "CHEAPEST", "SHOPS", "IN STOCK", "ADDRESS"]);
        for product in products.iter().take(limit) {
            let prices: Vec<String> = product.cheapest.iter().map(price).collect();
            let prices = if prices.is_empty() { "-".to_owned() } else { prices.join(", ") };
            let stock = if product.is_in_stock { "yes" } else { "no" };
            table.row([&name(product), &prices, &product.shops.to_string(), stock, product.url.as_str()]);
        }
        table.print()?;
    }
    match next {
        _ if products.len() > limit => {
            say!("\nThere are more than {}: add a word, or raise --limit.", counted(limit as u64, "product"))
        }
        Some(_) => {
            say!("The search stopped early, since very many products have these words. Add a rarer one.")
        }
        None if !products.is_empty() => Ok(()),
        None if text.trim().is_empty() => say!("There are no products yet."),
        None => say!("No product matches \"{}\".", printable(&text, 200)),
    }
}

/// With the colour and size that tell its variant from the others.
fn name(product: &ProductGlance) -> String {
    let offer = &product.offer;
    let name = printable(offer.name.as_deref().unwrap_or("A product with no name"), 60);
    let has = |detail: &str| name.split([' ', ',', '(', ')']).any(|word| word.eq_ignore_ascii_case(detail));
    let details = [&offer.color, &offer.size].into_iter().flatten().filter(|detail| !has(detail));
    details.fold(name.clone(), |all, detail| format!("{all}, {}", printable(detail, 20)))
}

fn price(CheapestOffer { offer, .. }: &CheapestOffer) -> String {
    let amount = offer.price.map(|price| price.to_string());
    let caveats = offer.caveats().into_iter().map(|caveat| format!("({caveat})"));
    amount.into_iter().chain(offer.currency.clone()).chain(caveats).collect::<Vec<_>>().join(" ")
}
