//! One product's prices, for a terminal.

use anyhow::Result;
use mannerly_crawl::{Market, Period, PriceRange, PricedProduct, PriorLow, ShopPrice};
use mannerly_extract::{Money, Offer};

use super::chart;
use crate::output::{Table, counted, printable, say};

pub(super) fn print(product: &PricedProduct) -> Result<()> {
    let Offer { name, brand, gtin, mpn, .. } = &product.offer;
    say!("{}", printable(name.as_deref().unwrap_or("A product with no name"), 200))?;
    let codes =
        [brand.clone(), gtin.map(|it| format!("GTIN {it}")), mpn.as_ref().map(|it| format!("MPN {it}"))];
    let period = format!("{} to {} (UTC)", product.period.first_day(), product.period.last_day());
    say!("{}", printable(&codes.into_iter().flatten().chain([period]).collect::<Vec<_>>().join(" · "), 300))?;
    say!("Product id: {}", product.id)?;
    for market in &product.markets {
        print_market(market)?;
        market.shops.iter().try_for_each(|shop| print_shop(shop, product.period))?;
    }
    for shop in &product.hidden {
        say!("\nHidden: {} at {}\n  Offer id: {}", amount(shop.offer.price), shop.url, shop.id)?;
    }
    if product.variants.len() > 1 {
        say!("\nVariants on this page, for --variant")?;
        let mut table = Table::indented();
        for offer in &product.variants {
            let text = |field: &Option<String>| field.clone().unwrap_or_default();
            let (name, stock) = (text(&offer.name), text(&offer.availability));
            let options =
                [offer.size.clone(), offer.color.clone()].into_iter().flatten().chain(labels(offer));
            table.row([
                &offer.variant,
                &amount(offer.price),
                &name,
                &stock,
                &options.collect::<Vec<_>>().join(", "),
            ]);
        }
        table.print()?;
    }
    Ok(())
}

fn print_market(market: &Market) -> Result<()> {
    let currency = printable(market.currency.as_deref().unwrap_or("no stated currency"), 20);
    say!("\nIn {currency}, at {}", counted(market.shop_count() as u64, "shop"))?;
    match market.cheapest_in_stock() {
        Some(shop) => say!("Cheapest in stock: {} at {}", amount(shop.offer.price), shop.shop())?,
        None if market.shops.iter().any(ShopPrice::is_in_stock) => {
            say!("No shop is known to have it in stock at a price for one new item with VAT.")?
        }
        None => say!("No shop is known to have it in stock.")?,
    }
    market.range.iter().try_for_each(|range| say!("Over the period: {}", spread(range)))?;
    let mut table = Table::with_header(["SHOP", "PRICE", "AVAILABILITY", "LAST CONFIRMED", "NOTES"]);
    for shop in &market.shops {
        let availability = match shop.gone {
            Some(gone) => format!("gone: {}", gone.reason),
            None => shop.offer.availability.clone().unwrap_or_else(|| "not stated".to_owned()),
        };
        let stale = if shop.is_stale { " (stale)" } else { "" };
        let confirmed = format!("{}{stale}", shop.last_confirmed.strftime("%Y-%m-%d %H:%M"));
        table.row([
            shop.shop(),
            &amount(shop.offer.price),
            &availability,
            &confirmed,
            &labels(&shop.offer).join(", "),
        ]);
    }
    say!("")?;
    table.print()
}

fn print_shop(shop: &ShopPrice, period: Period) -> Result<()> {
    say!("\n{}", shop.url)?;
    say!("  Offer id: {}", shop.id)?;
    shop.other_urls.iter().try_for_each(|url| say!("  Also seen at {url}"))?;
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
    if let Some(shipping) = shop.offer.shipping_price {
        say!("  Shipping costs {shipping}.")?;
    }
    if let (Some(price), Some(unit)) = (shop.offer.unit_price, &shop.offer.unit) {
        say!("  That is {price} for {}.", printable(unit, 40))?;
    }
    if let Some(step) = shop.history.iter().rfind(|step| step.is_imported) {
        say!("  Prices up to the one from {} are imported.", step.from.strftime("%Y-%m-%d"))?;
    }
    for step in &shop.voided {
        say!("  Voided: {} from {}.", amount(step.price), step.from.strftime("%Y-%m-%d"))?;
    }
    if shop.shows_voided_price {
        say!("  Its page still shows a voided price, so it is not ranked.")?;
    }
    Ok(())
}

/// What sets an offer apart from the others of its product.
pub(super) fn labels(offer: &Offer) -> Vec<String> {
    let seller = offer.seller.as_ref().filter(|_| offer.seller != offer.shop_name);
    let others = [
        offer.min_quantity.map(|least| format!("for {least} or more")),
        offer.vat_added.map(|percent| format!("{percent}% VAT added")),
        seller.map(|seller| format!("sold by {seller}")),
    ];
    offer.caveats().iter().map(ToString::to_string).chain(others.into_iter().flatten()).collect()
}

fn spread(range: &PriceRange) -> String {
    format!("lowest {}, highest {}, time-weighted mean {}", range.lowest, range.highest, range.mean)
}

pub(super) fn amount(money: Option<Money>) -> String {
    money.map_or_else(|| "-".to_owned(), |money| money.to_string())
}
