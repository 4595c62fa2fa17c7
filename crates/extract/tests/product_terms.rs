//! The terms of an offer, and what else describes it.

use mannerly_extract::{Document, Doubt, Product, product};
use serde_json::{Value, json};

const PAGE: &str = "https://butikk.example/p/sko";
const USED: &str = "https://schema.org/UsedCondition";

fn read(url: &str, html: &str) -> Product {
    let url = url.parse().expect("an address");
    product(&Document { url: &url, content_type: None, body: html.as_bytes() }, None)
}

fn script(data: Value) -> String {
    format!(r#"<script type="application/ld+json">{data}</script>"#)
}

fn page(offers: Value) -> String {
    script(
        json!({"@type": "Product", "name": "Sko", "sku": "S", "gtin13": "7038010009457", "offers": offers}),
    )
}

/// Compares the fields that `expected` names, row by row.
#[track_caller]
fn check_at(url: &str, html: &str, expected: Value) {
    let expected = expected.as_array().cloned().unwrap_or_else(|| vec![expected]);
    let offers = json!(read(url, html).offers);
    let named = |(index, offer): (usize, &Value)| {
        let names = expected.get(index).and_then(Value::as_object).into_iter().flat_map(|row| row.keys());
        names.map(|name| (name.clone(), offer[name].clone())).collect::<Value>()
    };
    let found: Vec<Value> = offers.as_array().into_iter().flatten().enumerate().map(named).collect();
    assert_eq!(found, expected, "{html}");
}

#[track_caller]
fn check(html: &str, expected: Value) {
    check_at(PAGE, html, expected);
}

/// In the order given, and reversed.
#[track_caller]
fn check_both_ways(mut offers: Vec<Value>, wrap: fn(Vec<Value>) -> Value, expected: Value) {
    check(&page(wrap(offers.clone())), expected.clone());
    offers.reverse();
    check(&page(wrap(offers)), expected);
}

fn as_offers(prices: Vec<Value>) -> Value {
    json!(prices)
}

fn as_specifications(prices: Vec<Value>) -> Value {
    json!({"priceSpecification": prices})
}

fn in_range(prices: Vec<Value>) -> Value {
    json!({"@type": "AggregateOffer", "lowPrice": 70, "highPrice": 100, "offers": prices})
}

fn under_range(prices: Vec<Value>) -> Value {
    json!({"@type": "AggregateOffer", "lowPrice": 70, "highPrice": 100, "priceSpecification": prices})
}

fn tier(price: u32, least: u32) -> Value {
    json!({"price": price, "eligibleQuantity": {"minValue": least}})
}

#[test]
fn a_page_that_says_nothing_has_no_terms() {
    let nothing = json!({"condition": null, "vat_included": null, "from_price": false, "min_quantity": null,
        "seller": null, "shop_name": null, "category": null, "image_url": null, "offer_url": null, "shipping_price": null});
    check(&page(json!({"price": 99})), nothing);
}

#[test]
fn conditions_by_name_and_in_words() {
    for (written, expected) in [
        (json!(USED), json!("used")),
        (json!({"@id": "schema:RefurbishedCondition"}), json!("refurbished")),
        (json!({"@type": "OfferItemCondition", "name": "DamagedCondition"}), json!("damaged")),
        (json!("Used - Like New"), json!("used")),
        (json!("Nuovo: altro"), json!("new")),
        (json!("Grade X"), json!(null)),
    ] {
        check(
            &page(json!({"price": 9, "itemCondition": written})),
            json!({"variant": "sku:S", "condition": expected}),
        );
    }
}

#[test]
fn vat_wherever_it_is_stated() {
    for (offer, expected) in [
        (json!({"price": 80, "valueAddedTaxIncluded": false}), json!(false)),
        (json!({"price": 80, "priceSpecification": {"valueAddedTaxIncluded": "False"}}), json!(false)),
        (
            json!({"price": 80, "priceSpecification": {"price": 80, "valueAddedTaxIncluded": true}}),
            json!(true),
        ),
        (json!({"price": 80, "name": "Hinta (alv 0 %)"}), json!(false)),
        (
            json!([{"price": 64, "name": "Pris eks. mva"}, {"price": 80, "name": "Pris inkl. 25% mva"}]),
            json!(true),
        ),
        (
            json!({"price": 80, "priceSpecification": {"price": 64, "valueAddedTaxIncluded": false}}),
            json!(null),
        ),
    ] {
        check(&page(offer), json!({"price": "80", "vat_included": expected}));
    }
}

#[test]
fn a_range_is_a_from_price_only_if_its_ends_differ() {
    for (offer, expected) in [
        (json!({"lowPrice": 70, "highPrice": 100}), true),
        (json!({"@type": "AggregateOffer", "price": 70, "lowPrice": 70, "highPrice": 100}), true),
        (json!({"price": 70, "priceSpecification": {"minPrice": 70, "maxPrice": 100}}), true),
        (in_range(vec![json!({"price": 100}), json!({"price": 70}), json!({"price": 70})]), true),
        (json!({"lowPrice": "70.00", "highPrice": 70}), false),
        (json!({"lowPrice": 70}), false),
        (in_range(vec![json!({"price": 70})]), false),
    ] {
        check(&page(offer), json!({"price": "70", "from_price": expected}));
    }
}

#[test]
fn a_second_description_does_not_hide_a_range() {
    let markup = |price: u32| {
        format!(
            r#"<div itemscope itemtype="https://schema.org/Product"><b itemprop="name">Sko</b><i itemprop="price">{price}</i></div>"#
        )
    };
    let range = page(in_range(vec![]));
    check(&(range.clone() + &markup(70)), json!({"price": "70", "from_price": true}));
    check(&(range + &markup(90)), json!({"price": "90", "from_price": false}));
}

#[test]
fn the_price_of_one_beats_every_tier() {
    for wrap in [as_offers, as_specifications, in_range, under_range] {
        let one = json!({"variant": "sku:S", "price": "100", "from_price": false, "min_quantity": null});
        check_both_ways(vec![tier(70, 50), tier(90, 10), tier(100, 1)], wrap, one);
        let least = json!({"variant": "sku:S", "price": "90", "min_quantity": 10});
        check_both_ways(vec![tier(70, 50), tier(90, 10)], wrap, least);
    }
    check(&page(under_range(vec![tier(90, 10), tier(100, 1)])), json!({"price": "100", "from_price": false}));
    check(
        &page(json!({"price": 70, "priceSpecification": tier(70, 50)})),
        json!({"price": "70", "min_quantity": 50}),
    );
}

#[test]
fn named_prices_are_one_products_before_during_and_after_a_sale() {
    for [standard, sale, member, business] in [
        ["Standard Price", "Sale Price", "Member's price", "Business Price (Excl. VAT)"],
        ["Ordinær pris", "Tilbudspris", "Pris for medlemmer", "Bedriftspris"],
        ["Ordinarie pris", "REA-pris", "Klubbpris", "Företagspris exkl. moms"],
        ["Normalpris", "Udsalgspris", "Medlemspris", "Erhvervspris"],
        ["Normaalihinta", "Tarjoushinta", "Jäsenhinta", "Yrityshinta"],
        ["Almennt verð", "Tilboðsverð", "Meðlimaverð", "Fyrirtækjaverð"],
    ] {
        let price = |name: &str, price: u32| json!({"name": name, "price": price});
        let row = |price: &str, list: Option<&str>, member: Option<&str>| {
            json!({"variant": "sku:S", "name": "Sko", "sku": "S", "gtin": "07038010009457", "price": price,
                "list_price": list, "member_price": member, "vat_included": null})
        };
        for wrap in [as_offers, as_specifications, in_range] {
            check_both_ways(vec![price(standard, 100), price(business, 60)], wrap, row("100", None, None));
            let all = vec![price(business, 60), price(standard, 100), price(member, 70), price(sale, 80)];
            check_both_ways(all, wrap, row("80", Some("100"), Some("70")));
            check_both_ways(vec![price(standard, 100), price(sale, 0)], wrap, row("100", None, None));
            check_both_ways(
                vec![price(standard, 100), json!({"price": 80})],
                wrap,
                row("80", Some("100"), None),
            );
        }
        check(&page(price(sale, 80)), row("80", None, None));
        check(&page(price(business, 60)), json!({"price": "60", "vat_included": false}));
    }
}

#[test]
fn a_business_price_that_nothing_could_label_is_no_price() {
    let found = read(PAGE, &page(json!({"name": "Business price incl. VAT", "price": 60})));
    assert_eq!(found.doubt, Some(Doubt::OnlySpecialPrices));
}

#[test]
fn a_sale_belongs_to_its_own_variant() {
    let offer = |name: &str, variant: u32, price: u32| json!({"name": name, "price": price, "url": format!("?v={variant}")});
    let offers = json!([
        offer("Standard Price", 1, 100),
        offer("Standard Price", 2, 110),
        offer("Sale Price", 2, 80),
        offer("Sale Price", 3, 70)
    ]);
    check(
        &page(offers),
        json!([
            {"variant": "url:v=1", "price": "100", "list_price": null},
            {"variant": "url:v=2", "price": "80", "list_price": "110"},
            {"variant": "url:v=3", "price": "70", "list_price": null},
        ]),
    );
    let sale = json!({"name": "Sko - Sale price", "price": 80, "url": "?campaign=jul", "availability": "OutOfStock"});
    let offers = vec![json!({"price": 100, "availability": "InStock"}), sale];
    check_both_ways(
        offers,
        as_offers,
        json!({"variant": "sku:S", "name": "Sko", "price": "80", "availability": "OutOfStock"}),
    );
}

#[test]
fn a_sale_changes_no_name_and_is_not_given_out_by_guessing() {
    let (own, sale) =
        (json!({"name": "Sko til tur", "price": 100}), json!({"name": "Sale Price", "price": 80}));
    check(&page(own.clone()), json!({"variant": "sku:S", "name": "Sko", "price": "100"}));
    check(&page(json!([own, sale])), json!({"variant": "sku:S", "name": "Sko", "price": "80"}));
    let sizes = json!([{"sku": "A", "price": 100}, {"sku": "B", "price": 200}, sale]);
    check(&page(sizes), json!([{"price": "100"}, {"price": "200"}, {"price": "80"}]));
    let places = json!([{"name": "Web price", "price": 90}, {"name": "Store price", "price": 100}]);
    check(&page(places), json!([{"price": "90"}, {"price": "100"}]));
}

#[test]
fn real_names_are_not_names_of_prices() {
    let offers = json!([{"name": "Standard", "price": 1}, {"name": "Business", "price": 2}, {"name": "Sale price tags", "price": 3}]);
    check(
        &page(offers),
        json!([{"name": "Sko - Standard"}, {"name": "Sko - Business"}, {"name": "Sko - Sale price tags"}]),
    );
    for offer in [json!({"price": 9}), json!({"offers": {"name": "Member Price", "price": 9}})] {
        let mut data = offer;
        (data["@type"], data["name"]) = (json!("Product"), json!("Member Price"));
        check(&script(data), json!({"name": "Member Price", "price": "9", "member_price": null}));
    }
}

#[test]
fn sellers_and_conditions_are_separate_offers() {
    let sold = |seller: &str, price: u32| json!({"price": price, "seller": {"name": seller}});
    let rows = [("A", "9"), ("B", "8"), ("C", "7")]
        .map(|(it, price)| json!({"variant": format!("seller:{it}"), "seller": it, "price": price}));
    check(&page(in_range(vec![sold("A", 9), sold("B", 8)])), json!(rows[..2]));
    check(&page(in_range(vec![sold("A", 9), sold("B", 8), sold("C", 7)])), json!(rows));
    check(&(page(sold("A", 9)) + &page(sold("B", 8))), json!(rows[..2]));
    let offered = json!([{"price": 9, "offeredBy": "A"}, {"price": 8, "offeredBy": {"name": "B"}}]);
    check(&page(offered), json!([{"variant": "by:A", "seller": "A"}, {"variant": "by:B", "seller": "B"}]));

    let rows = json!([{"variant": "condition:new", "price": "9"}, {"variant": "condition:usedcondition", "condition": "used"}]);
    let (new, used) = (json!({"price": 9}), json!({"price": 5, "itemCondition": USED}));
    check(&(page(used) + &page(new.clone())), rows.clone());
    let used = json!({"@type": "AggregateOffer", "itemCondition": USED, "offers": [{"price": 5}]});
    check(&page(json!([used, new])), rows);
}

#[test]
fn the_new_item_is_first_unless_the_address_selects_another() {
    let html = |url: &str, new: Option<&str>| {
        page(json!([{"price": 5, "itemCondition": USED, "url": url}, {"price": 9, "url": new}]))
    };
    let (new_first, used_first) =
        (json!([{"price": "9"}, {"price": "5"}]), json!([{"price": "5"}, {"price": "9"}]));
    check(&html(PAGE, None), new_first.clone());
    check(&html("?offer=2", None), new_first);
    check_at(&format!("{PAGE}?offer=2"), &html("?offer=2", None), used_first.clone());
    check(&html(PAGE, Some("/p/ny-sko")), used_first);
}

#[test]
fn a_sku_that_is_a_barcode_number() {
    let with_sku = |sku: &str| script(json!({"@type": "Product", "sku": sku, "offers": {"price": 9}}));
    for (sku, gtin) in [
        ("7038010009457", "07038010009457"),
        ("2000000000015", "02000000000015"),
        ("036000291452", "00036000291452"),
        ("978-0-306-40615-7", "09780306406157"),
    ] {
        check(&with_sku(sku), json!({"variant": format!("sku:{sku}"), "sku": sku, "gtin": gtin}));
    }
    for sku in ["96385074", "0000000000017", "1000000000009", "17038010009454", "7038-0100-09457"] {
        assert!(sku.parse::<mannerly_extract::Gtin>().is_ok(), "{sku}");
        check(&with_sku(sku), json!({"gtin": null}));
    }
    let counted = json!([{"sku": "7038010009457", "price": 1}, {"sku": "7038010009458", "price": 1}]);
    check(&script(json!({"@type": "Product", "offers": counted})), json!([{"gtin": null}, {"gtin": null}]));
}

#[test]
fn shipping_is_the_least_that_holds_for_the_item() {
    let rate = |value: Value, currency: &str| json!({"shippingRate": {"value": value, "currency": currency}});
    let charge = |price: u32, from: u32| json!({"@type": "DeliveryChargeSpecification", "price": price, "eligibleTransactionVolume": {"minPrice": from}});
    for (property, value, expected) in [
        (
            "shippingDetails",
            json!([rate(json!(149), "NOK"), rate(json!("59,00"), "NOK"), rate(json!(5), "EUR")]),
            json!("59"),
        ),
        ("shippingDetails", rate(json!("0.00"), "NOK"), json!("0")),
        ("shippingDetails", json!({"doesNotShip": true, "shippingRate": {"value": 0}}), json!(null)),
        ("priceSpecification", json!([charge(49, 0), charge(0, 500)]), json!("49")),
        ("priceSpecification", json!([charge(49, 0), charge(0, 50)]), json!("0")),
    ] {
        let offer = json!({"price": 99, "priceCurrency": "NOK", property: value});
        check(&page(offer), json!({"price": "99", "shipping_price": expected}));
    }
}

#[test]
fn unit_prices_stated_and_implied() {
    let pack = json!({"value": 0.5, "unitCode": "LTR", "valueReference": {"value": 100, "unitCode": "MLT"}});
    for (specification, price, unit) in [
        (
            json!({"price": 198, "referenceQuantity": {"value": "1", "unitCode": "KGM"}}),
            json!("198"),
            json!("1 kg"),
        ),
        (json!({"price": 9.9, "unitText": "100 g"}), json!("9.90"), json!("100 g")),
        (json!({"price": 99, "referenceQuantity": pack}), json!("19.80"), json!("100 ml")),
        (json!({"price": 9, "unitCode": "MON"}), json!(null), json!(null)),
    ] {
        let offer = json!({"price": 99, "priceSpecification": specification});
        check(&page(offer), json!({"price": "99", "unit_price": price, "unit": unit}));
    }
}

#[test]
fn a_variant_has_its_own_picture_and_size_or_its_products_picture() {
    let group = json!({"@type": "ProductGroup", "url": PAGE, "image": {"@id": "#i"}, "category": {"name": "Sport>Sko"},
        "size": "42", "color": ["Rød", "Blå"], "hasVariant": [
        {"@type": "Product", "sku": "A", "url": "?v=a", "image": ["javascript:x()", "//cdn.example/a.jpg"], "color": "Rød",
            "additionalProperty": {"name": "Størrelse", "value": 41}, "offers": {"price": 9}},
        {"@type": "Product", "sku": "B", "offers": {"price": 9}},
    ]});
    check(
        &script(json!([group, {"@id": "#i", "@type": "ImageObject", "contentUrl": "/i.jpg"}])),
        json!([
            {"image_url": "https://cdn.example/a.jpg", "color": "Rød", "size": "41", "offer_url": format!("{PAGE}?v=a")},
            {"image_url": "https://butikk.example/i.jpg", "color": null, "size": null, "offer_url": null, "category": "Sport > Sko"},
        ]),
    );
}

#[test]
fn the_breadcrumb_without_the_front_page_and_the_product() {
    let crumb = |position: u32, name: &str, link: &str| json!({"position": position, "item": {"@id": link, "name": name}});
    let crumbs = [
        crumb(3, "Tøfler", "/t"),
        crumb(1, "Skobua", "/no/"),
        crumb(2, "Home", "/home"),
        crumb(4, "Sko, blå", PAGE),
    ];
    let html =
        page(json!({"price": 9})) + &script(json!({"@type": "BreadcrumbList", "itemListElement": crumbs}));
    check(&html, json!({"category": "Home > Tøfler"}));
}

#[test]
fn the_shop_is_not_the_brand_or_the_seller() {
    let other = json!({"@type": "Organization", "name": "Tind"});
    let html = script(json!({"@type": "Product", "brand": other, "offers": {"price": 9, "seller": other}}));
    check(&html, json!({"shop_name": null}));
    let html = html
        + &script(json!({"@type": "Organization", "name": "Skobua AS", "url": "https://www.butikk.example"}));
    check(&html, json!({"shop_name": "Skobua AS"}));
    let html = html + &script(json!({"@type": "WebSite", "name": "Skobua"}));
    check(&html, json!({"shop_name": "Skobua"}));
    check(
        &(html + r#"<meta property="og:site_name" content="Skobua.no | Sko til alle">"#),
        json!({"shop_name": "Skobua.no"}),
    );
}

#[test]
fn microdata_and_rdfa() {
    let microdata = r#"<ol itemscope itemtype="https://schema.org/BreadcrumbList">
        <li itemprop="itemListElement" itemscope><a itemprop="item" href="/"><b itemprop="name">Start her</b></a></li>
        <li itemprop="itemListElement" itemscope><a itemprop="item" href="/s"><b itemprop="name">Sport</b></a></li></ol>
        <div itemscope itemtype="https://schema.org/Product"><img itemprop="image" src="data:,x" data-src="/i.jpg">
        <b itemprop="color">Blå</b><div itemprop="offers" itemscope itemtype="https://schema.org/Offer"><i itemprop="price">9</i>
        <link itemprop="itemCondition" href="https://schema.org/UsedCondition"><link itemprop="valueAddedTaxIncluded" href="https://schema.org/False">
        <p itemprop="seller" itemscope><b itemprop="name">Kari</b></p></div></div>"#;
    let rdfa = microdata
        .replace("itemscope itemtype", "typeof")
        .replace("itemscope", r#"typeof="Thing""#)
        .replace("itemprop", "property");
    for html in [microdata, &rdfa] {
        check(
            html,
            json!({"category": "Sport", "image_url": "https://butikk.example/i.jpg", "color": "Blå",
            "condition": "used", "vat_included": false, "seller": "Kari"}),
        );
    }
}

#[test]
fn open_graph_fills_the_gaps_of_a_lone_offer() {
    let tags = [
        ("og:image", "/i.jpg"),
        ("product:condition", "refurbished"),
        ("product:color", "Blå"),
        ("product:category", "543"),
        ("product:shipping_cost:amount", "0"),
    ];
    let tags =
        tags.map(|(name, content)| format!(r#"<meta property="{name}" content="{content}">"#)).concat();
    check(
        &(page(json!({"price": 9})) + &tags),
        json!({"image_url": "https://butikk.example/i.jpg",
        "condition": "refurbished", "color": "Blå", "category": null, "shipping_price": "0"}),
    );
    let row = json!({"image_url": "https://butikk.example/i.jpg", "condition": null, "color": null});
    check(&(page(json!([{"sku": "A", "price": 9}, {"sku": "B", "price": 9}])) + &tags), json!([row, row]));
}

#[test]
fn texts_are_cut_and_long_addresses_left_out() {
    let (long, link) = ("x".repeat(900), format!("/{}", "x".repeat(500)));
    let data = json!({"@type": "Product", "image": link, "color": long, "category": format!("Sport > {long}"),
        "offers": {"price": 9, "seller": long, "url": link}});
    check(
        &script(data),
        json!({"image_url": null, "offer_url": null, "category": "Sport", "color": long[..60], "seller": long[..100]}),
    );
}

#[test]
fn alternates_are_the_other_languages() {
    let link = |href: &str| format!(r#"<link rel="alternate" hreflang="x" href="{href}">"#);
    let html = [PAGE, "/en/shoe", "/en/shoe", "", "android-app://x/y"].map(link).concat()
        + r#"<link rel="alternate" href="/feed">"#;
    assert_eq!(json!(read(PAGE, &html).alternates), json!(["https://butikk.example/en/shoe"]));
    assert_eq!(
        read(PAGE, &String::from_iter((0..300).map(|n| link(&format!("/{n}"))))).alternates.len(),
        100
    );
}
