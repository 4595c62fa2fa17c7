//! What describes an offer and plays no part in telling it from others.
//!
//! It is read last, and only for the rows that are reported.

use url::Url;

use super::candidate::Candidate;
use super::graph::{Graph, Item, Kind};
use super::page::{Page, words};
use super::variant::Variant;
use super::{Gtin, Offer, condition, shipping, shop};
use crate::line;

const MAX_NAME_BYTES: usize = 100;
const MAX_OPTION_BYTES: usize = 60;
const MAX_CATEGORY_BYTES: usize = 200;
/// How many pictures, properties or descriptions are tried.
const MAX_TRIED: usize = 32;
const COLOR: [&str; 8] = ["color", "colour", "farge", "färg", "farve", "väri", "litur", "farbe"];
const SIZE: [&str; 6] = ["size", "størrelse", "storlek", "koko", "stærð", "größe"];

/// The rows as offers. `tags` holds the page's OpenGraph tags.
pub(super) fn offers(
    rows: &[Variant],
    subject: &[Candidate],
    graph: &Graph,
    tags: Option<Item>,
    page: &Page,
) -> Vec<Offer> {
    let shop_name = tags.and_then(|tags| tags.text("name")).or_else(|| shop::name(graph, page));
    // A slogan may follow.
    let shop_name = shop_name.and_then(|name| name.split(" | ").next());
    let product_name = subject.first().and_then(|product| product.facts.name.as_deref());
    let breadcrumb = path(shop::breadcrumb(graph, page, product_name, shop_name));
    let products = subject.iter().take(MAX_TRIED).filter_map(|product| product.facts.sources.first());
    let products: Vec<Item> = products.map(|&index| graph.item(index)).chain(tags).collect();
    let (shared_image, shared_category) =
        (products.iter().find_map(|&it| image(it, page)), products.iter().find_map(|&it| category(it)));
    // Tags describe one variant, and do not say which.
    let tags = tags.filter(|_| rows.len() == 1);

    let offer = |row: &Variant| {
        let sources = || row.facts.sources.iter().map(|&index| graph.item(index)).chain(tags);
        let others = || rows.iter().filter(|other| is_other_variant(row, other));
        let is_own = |item: &Item| others().all(|other| !other.facts.sources.contains(&item.index));
        let mut offer = Offer::from_variant(row.clone());
        offer.gtin = offer.gtin.or_else(|| sku_as_gtin(row, rows));
        offer.condition = offer.condition.or_else(|| condition::parse(tags?.text("itemcondition")?));
        let seller = sources().find_map(|item| item.label("seller").or_else(|| item.label("offeredby")));
        offer.seller = seller.and_then(|name| line::tidy(name, MAX_NAME_BYTES));
        offer.shop_name = shop_name.and_then(|name| line::tidy(name, MAX_NAME_BYTES));
        offer.category =
            sources().find_map(category).or_else(|| shared_category.clone()).or_else(|| breadcrumb.clone());
        offer.color = sources().find_map(|item| option(item, &COLOR));
        offer.size = sources().find_map(|item| option(item, &SIZE).filter(|_| is_own(&item)));
        offer.image_url = sources().find_map(|item| image(item, page)).or_else(|| shared_image.clone());
        offer.offer_url = sources().find_map(|item| {
            let url = page.link(item.text("url")?)?;
            // A product's address is only the page's, unless it tells this variant from others.
            let selects = is_own(&item)
                && (url.query().is_some() || others().any(|it| it.facts.address != row.facts.address));
            (item.kind() != Kind::Product || selects).then_some(url)
        });
        offer.shipping_price =
            sources().find_map(|item| shipping::lowest(item, offer.price, offer.currency.as_deref()));
        offer
    };
    rows.iter().map(offer).collect()
}

/// Two sellers' offers, or a new and a used one, may be of one variant.
fn is_other_variant(row: &Variant, other: &Variant) -> bool {
    let (a, b) = (&row.facts, &other.facts);
    let is_same_sale = (&a.seller, &a.offered_by, a.worn()) == (&b.seller, &b.offered_by, b.worn());
    a.options != b.options || is_same_sale && (&a.sku, &a.name, &a.address) != (&b.sku, &b.name, &b.address)
}

/// One number in ten passes the check digit by chance, so the other variants' SKUs must not speak against it.
fn sku_as_gtin(row: &Variant, rows: &[Variant]) -> Option<Gtin> {
    let sku = row.facts.sku.as_deref()?;
    let gtin = Gtin::from_sku(sku)?;
    let contradicts = |other: &Variant| match other.facts.sku.as_deref() {
        Some(theirs) if theirs == sku => is_other_variant(row, other),
        Some(theirs) => {
            let is_alike = theirs.len() == sku.len() && theirs.bytes().all(|byte| byte.is_ascii_digit());
            is_alike && theirs.parse::<Gtin>().is_err()
        }
        None => false,
    };
    (!rows.iter().any(contradicts)).then_some(gtin)
}

fn image(item: Item, page: &Page) -> Option<Url> {
    let described = item.children("image").filter_map(|it| it.text("contenturl").or_else(|| it.text("url")));
    // With a fragment it is the id of a picture that the page never describes.
    let plain = item.texts("image").filter(|link| !link.contains('#'));
    let is_address = |link: &&str| link.contains('/') || link.contains('.') && !link.contains(' ');
    let links = described.take(MAX_TRIED).chain(plain.take(MAX_TRIED)).filter(is_address);
    links
        .filter_map(|link| page.link(link))
        .find(|url| url != page.url && (url.path() != "/" || url.query().is_some()))
}

/// An offer's `category` is a kind of sale, and a number is a key into the shop's own tables.
fn category(item: Item) -> Option<String> {
    let text = item
        .label("category")
        .filter(|text| !item.kind().is_offer() && text.contains(char::is_alphabetic))?;
    path(text.split(['>', '›', '»']).collect())
}

/// As many whole levels as fit.
fn path(levels: Vec<&str>) -> Option<String> {
    let mut levels = levels.into_iter().filter_map(|level| line::tidy(level, MAX_CATEGORY_BYTES));
    let mut path = levels.next()?;
    for level in levels {
        let longer = format!("{path} > {level}");
        if line::tidy(&longer, MAX_CATEGORY_BYTES).as_ref() != Some(&longer) {
            break;
        }
        path = longer;
    }
    Some(path)
}

/// The colour or size. `names` begins with its schema.org property.
fn option(item: Item, names: &[&str]) -> Option<String> {
    let property = names[0];
    // A list is what there is to choose from.
    let mut texts = item.texts(property).take(MAX_TRIED);
    if texts.next().is_some_and(|first| texts.any(|other| other != first))
        || item.children(property).nth(1).is_some()
    {
        return None;
    }
    let measured = || {
        let quantity = item.children(property).next()?;
        Some(format!("{} {}", quantity.text("value")?, quantity.text("unittext").unwrap_or_default()))
    };
    let listed = || {
        let is_it = |it: &Item| it.text("name").is_some_and(|name| names.contains(&words(name).trim()));
        item.children("additionalproperty").take(MAX_TRIED).find(is_it)?.text("value").map(str::to_owned)
    };
    line::tidy(&item.label(property).map(str::to_owned).or_else(measured).or_else(listed)?, MAX_OPTION_BYTES)
}
