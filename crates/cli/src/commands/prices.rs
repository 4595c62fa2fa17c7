//! `mannerly prices`

mod chart;

use anyhow::{Context, Result, anyhow, bail};
use mannerly_crawl::{Market, Period, PriceRange, PricedProduct, PriorLow, ProductQuery, ShopPrice};
use mannerly_extract::{Money, Offer};
use mannerly_prices::Catalog;

use crate::deployment::Deployment;
use crate::output::{Table, counted, printable, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A product's address in any shop, or its GTIN
    #[arg(value_name = "URL|GTIN")]
    product: String,
    /// How many days to show, ending today
    #[arg(long, default_value_t = Period::DEFAULT_DAYS,
          value_parser = clap::value_parser!(u32).range(1..=i64::from(Period::MAX_DAYS)))]
    days: u32,
    /// Which of the page's variants, as this command lists them [default: the first]
    #[arg(long)]
    variant: Option<String>,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let typed = printable(&arguments.product, 200);
    let mut query: ProductQuery = arguments.product.parse().with_context(|| format!("\"{typed}\""))?;
    let hint = match (&mut query, arguments.variant) {
        (ProductQuery::Address { variant, .. }, Some(chosen)) => {
            *variant = Some(chosen);
            " with that variant; leave --variant out to list them"
        }
        (ProductQuery::Address { .. }, None) => "; `mannerly explain` says what happened to an address",
        (_, Some(_)) => bail!("--variant goes with an address; a GTIN names its variant already"),
        (_, None) => "",
    };
    let unknown = || anyhow!("no price has been seen for {typed}{hint}");
    let store = deployment.existing_store().await?.ok_or_else(unknown)?;
    let product = Catalog::new(&store).product(&query, Period::ending(store.now(), arguments.days)).await?;
    print(&product.ok_or_else(unknown)?)
}

fn print(product: &PricedProduct) -> Result<()> {
    let Offer { name, brand, gtin, mpn, .. } = &product.offer;
    say!("{}", printable(name.as_deref().unwrap_or("A product with no name"), 200))?;
    let codes =
        [brand.clone(), gtin.map(|it| format!("GTIN {it}")), mpn.as_ref().map(|it| format!("MPN {it}"))];
    let period = format!("{} to {} (UTC)", product.period.first_day(), product.period.last_day());
    say!("{}", printable(&codes.into_iter().flatten().chain([period]).collect::<Vec<_>>().join(" · "), 300))?;
    for market in &product.markets {
        print_market(market)?;
        market.shops.iter().try_for_each(|shop| print_shop(shop, product.period))?;
    }
    if product.variants.len() > 1 {
        say!("\nVariants on this page, for --variant")?;
        let mut table = Table::indented();
        for offer in &product.variants {
            table.row([&offer.variant, &amount(offer.price), offer.name.as_deref().unwrap_or_default()]);
        }
        table.print()?;
    }
    Ok(())
}

fn print_market(market: &Market) -> Result<()> {
    let currency = printable(market.currency.as_deref().unwrap_or("no stated currency"), 20);
    say!("\nIn {currency}, at {}", counted(market.shops.len() as u64, "shop"))?;
    match market.cheapest_in_stock() {
        Some(shop) => say!("Cheapest in stock: {} at {}", amount(shop.offer.price), shop.shop())?,
        None => say!("No shop is known to have it in stock.")?,
    }
    market.range.iter().try_for_each(|range| say!("Over the period: {}", spread(range)))?;
    let mut table = Table::with_header(["SHOP", "PRICE", "AVAILABILITY", "LAST CONFIRMED"]);
    for shop in &market.shops {
        let availability = match shop.gone {
            Some(gone) => format!("gone: {}", gone.reason),
            None => shop.offer.availability.clone().unwrap_or_else(|| "not stated".to_owned()),
        };
        let stale = if shop.is_stale { " (stale)" } else { "" };
        let confirmed = format!("{}{stale}", shop.last_confirmed.strftime("%Y-%m-%d %H:%M"));
        table.row([shop.shop(), &amount(shop.offer.price), &availability, &confirmed]);
    }
    say!("")?;
    table.print()
}

fn print_shop(shop: &ShopPrice, period: Period) -> Result<()> {
    say!("\n{}", shop.url)?;
    chart::draw(&shop.history, period).iter().try_for_each(|line| say!("  {line}"))?;
    let observed = format!("Seen on {} of {}", shop.days_observed, counted(period.days().into(), "day"));
    match &shop.range {
        Some(range) => say!("  {observed}: {}.", spread(range))?,
        None => say!("  {observed}.")?,
    }
    if let Some(price) = shop.offer.price {
        let PriorLow { price: low, is_member_price, days_observed, .. } = shop.prior_low;
        let lowest = match low {
            Some(low) if is_member_price => format!("the lowest price seen was {low}, for members"),
            Some(low) => format!("the lowest price seen was {low}"),
            None => "no price was seen at which it could be bought".to_owned(),
        };
        let when = if low.is_some() && days_observed == 0 { ", earlier that day" } else { "" };
        let (since, days) = (shop.price_since.strftime("%Y-%m-%d"), PriorLow::DAYS);
        say!(
            "  {price} since {since}. In the {days} days before, {lowest}{when} ({days_observed} of them observed)."
        )?;
    }
    if let Some(member_price) = shop.offer.member_price {
        say!("  Members pay {member_price}.")?;
    }
    if let Some(list_price) = shop.offer.list_price {
        say!("  The shop gives {list_price} as its list price.")?;
    }
    if let Some(held) = shop.held {
        let member = held.member_price.map(|price| format!(" ({price} for members)")).unwrap_or_default();
        let (price, day) = (amount(held.price), held.seen_at.strftime("%Y-%m-%d"));
        say!("  A jump to {price}{member} on {day} is held until a second look confirms it.")?;
    }
    Ok(())
}

fn spread(range: &PriceRange) -> String {
    format!("lowest {}, highest {}, time-weighted mean {}", range.lowest, range.highest, range.mean)
}

fn amount(money: Option<Money>) -> String {
    money.map_or_else(|| "-".to_owned(), |money| money.to_string())
}
