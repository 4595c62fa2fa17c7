//! Which amount is the price, and when there is none.

use mannerly_extract::{Document, Doubt, Gtin, Money, Offer, Product, product};
use serde_json::{Value, json};

fn read(html: &str) -> Product {
    let url = "https://butikk.example/p/sko".parse().expect("an address");
    product(&Document { url: &url, content_type: None, body: html.as_bytes() }, None)
}

fn script(offers: Value) -> String {
    let data = json!({"@type": "Product", "name": "Sko", "offers": offers});
    format!(r#"<script type="application/ld+json">{data}</script>"#)
}

fn microdata(offer: &str) -> String {
    format!(
        r#"<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Sko</h1>
        <div itemprop="offers" itemscope itemtype="https://schema.org/Offer">{offer}</div></div>"#
    )
}

/// The price of a page's only row, or the doubt.
#[track_caller]
fn price(html: &str) -> Result<String, Doubt> {
    let Product { offers, doubt, .. } = read(html);
    assert_eq!(offers.len(), 1, "{offers:?}");
    offers[0].price.map(|price| price.to_string()).ok_or_else(|| doubt.expect("a reason"))
}

/// Price, list price and member price.
#[track_caller]
fn check(offers: Value, expected: [Option<&str>; 3]) {
    let found = read(&script(offers)).offers;
    let found: Vec<_> = found.iter().map(|it| [it.price, it.list_price, it.member_price]).collect();
    assert_eq!(found, [expected.map(|amount| amount.map(|amount| amount.parse().expect("an amount")))]);
}

fn written(amount: &str, currency: &str) -> Result<String, Doubt> {
    price(&script(json!({"price": amount, "priceCurrency": currency})))
}

#[test]
fn nordic_number_formats() {
    for amount in
        ["1 299,-", "1.299,-", "1299:-", "kr 1.299", "kr. 1\u{a0}299,00", "1\u{202f}299 kr", "1299.000"]
    {
        assert_eq!(written(amount, "NOK"), Ok("1299".into()), "{amount}");
    }
    for amount in ["1299,5", "1 299:50", "1.299,50 kr/stk", "1&nbsp;299,50", "1299,50 inkl. 25% mva"] {
        assert_eq!(written(amount, "NOK"), Ok("1299.50".into()), "{amount}");
    }
}

#[test]
fn other_number_formats() {
    for (amount, currency, expected) in [
        ("$1,106.18", "USD", "1106.18"),
        ("$.99", "USD", "0.99"),
        ("1'299.90", "CHF", "1299.90"),
        ("Rs.1,29,999/-", "INR", "129999"),
        ("1.234.567", "EUR", "1234567"),
        ("0.125", "EUR", "0.125"),
    ] {
        assert_eq!(written(amount, currency), Ok(expected.into()), "{amount}");
    }
}

#[test]
fn three_digits_after_a_lone_mark_depend_on_the_currency() {
    assert_eq!(written("24.990", "CLP"), Ok("24990".into()));
    assert_eq!(written("1,299", "USD"), Ok("1299".into()));
    assert_eq!(written("1.250", "KWD"), Ok("1.25".into()));
    assert_eq!(written("1.299", "NOK"), Err(Doubt::AmbiguousAmount));
    assert_eq!(written("1,299", "EUR"), Err(Doubt::AmbiguousAmount));
}

#[test]
fn a_range_is_ambiguous() {
    assert_eq!(written("199 - 299", "NOK"), Err(Doubt::AmbiguousAmount));
}

#[test]
fn what_is_not_an_amount_is_no_price() {
    for amount in
        ["0.00", "-199", "Ring oss", "{{ price }}", "49,90/kg", "299 kr per mnd", "1.2k", "1.2.3", "20%"]
    {
        assert_eq!(written(amount, "NOK"), Err(Doubt::NoPrice), "{amount}");
    }
}

#[test]
fn float_noise_is_rounded_away() {
    check(json!({"price": 19.989_999_771_118_164}), [Some("19.99"), None, None]);
}

#[test]
fn a_list_price_no_higher_than_the_price_is_dropped() {
    let specification = json!({"price": 99, "priceType": "ListPrice"});
    check(json!({"price": 99, "priceSpecification": specification}), [Some("99"), None, None]);
}

#[test]
fn a_sale_price_beats_the_offers_own() {
    let specification = json!({"price": 79, "priceType": "https://schema.org/SalePrice"});
    check(json!({"price": 99, "priceSpecification": specification}), [Some("79"), Some("99"), None]);
}

#[test]
fn the_offers_own_price_is_the_member_price() {
    let specifications = json!([{"price": 79, "validForMemberTier": {"@id": "#klubb"}}, {"price": 99}]);
    check(json!({"price": 79, "priceSpecification": specifications}), [Some("99"), None, Some("79")]);
}

#[test]
fn a_member_price_as_an_offer_of_its_own() {
    let member = json!({"name": "Medlemspris", "price": 79, "validForMemberTier": {"name": "Klubb"}});
    check(json!([member, {"price": 99}]), [Some("99"), None, Some("79")]);
}

#[test]
fn the_price_with_vat_wins_wherever_it_stands() {
    let without = json!({"price": 80, "valueAddedTaxIncluded": false});
    let with = json!({"price": 100, "valueAddedTaxIncluded": true});
    check(json!({"price": 80, "priceSpecification": [without, with]}), [Some("100"), None, None]);
    check(json!({"price": 100, "priceSpecification": without}), [Some("100"), None, None]);
    check(json!([{"priceSpecification": without}, {"priceSpecification": with}]), [Some("100"), None, None]);
}

#[test]
fn a_shop_that_charges_no_vat_still_has_a_price() {
    let specification = json!({"price": "80", "valueAddedTaxIncluded": "false"});
    check(json!({"priceSpecification": {"0": specification}}), [Some("80"), None, None]);
}

#[test]
fn unit_instalment_and_delivery_prices_are_not_the_price() {
    for special in [
        json!({"price": 5, "referenceQuantity": {"value": 1, "unitCode": "KGM"}}),
        json!({"price": 5, "unitText": "kg"}),
        json!({"price": 5, "priceComponentType": "https://schema.org/Installment"}),
        json!({"price": 5, "@type": "DeliveryChargeSpecification"}),
    ] {
        check(json!({"priceSpecification": [special, {"price": 99}]}), [Some("99"), None, None]);
        assert_eq!(price(&script(json!({"priceSpecification": special}))), Err(Doubt::OnlySpecialPrices));
    }
}

#[test]
fn a_price_for_one_piece_or_for_the_whole_pack_is_the_price() {
    for quantity in [
        json!({"value": 1, "unitCode": "C62"}),
        json!({"value": 200, "unitCode": "MLT", "valueReference": {"value": 100, "unitCode": "MLT"}}),
    ] {
        check(
            json!({"priceSpecification": {"price": 99, "referenceQuantity": quantity}}),
            [Some("99"), None, None],
        );
    }
}

#[test]
fn offers_that_nothing_tells_apart_conflict() {
    assert_eq!(price(&script(json!([{"price": 99}, {"price": 79}]))), Err(Doubt::ConflictingPrices));
    assert_eq!(price(&script(json!([{"price": 99}, {"price": "99.00"}]))), Ok("99".into()));
}

#[test]
fn unnamed_offers_in_an_aggregate_give_the_lowest() {
    check(
        json!({"@type": "AggregateOffer", "offers": [{"price": 99}, {"price": 79}]}),
        [Some("79"), None, None],
    );
}

#[test]
fn two_descriptions_that_disagree_give_no_price() {
    let first = script(json!({"price": 99}));
    assert_eq!(price(&(first.clone() + &script(json!({"price": 79})))), Err(Doubt::ConflictingPrices));
    assert_eq!(price(&(first + &microdata(r#"<b itemprop="price">79</b>"#))), Err(Doubt::ConflictingPrices));
}

#[test]
fn open_graph_overrules_nothing() {
    let tag = r#"<meta property="product:price:amount" content="79.20">"#;
    assert_eq!(price(&(script(json!({"price": 99})) + tag)), Ok("99".into()));
    assert_eq!(price(&(script(json!({"price": "99,- 129,-"})) + tag)), Err(Doubt::AmbiguousAmount));
}

#[test]
fn open_graph_settles_an_ambiguous_amount_and_fills_a_gap() {
    let tag = r#"<meta property="og:price:amount" content="1299.00">"#;
    assert_eq!(price(&(script(json!({"price": "1.299"})) + tag)), Ok("1299".into()));
    assert_eq!(price(&(script(json!({"availability": "InStock"})) + tag)), Ok("1299".into()));
}

#[test]
fn open_graph_alone_with_a_sale() {
    let offers = read(
        r#"<meta property="og:title" content="Sko"><meta property="product:price:amount" content="99">
        <meta property="product:sale_price:amount" content="79"><meta property="product:price:currency" content="nok">
        <meta property="product:availability" content="out of stock">"#,
    )
    .offers;
    let expected = json!([{
        "variant": "only", "name": "Sko", "price": "79", "list_price": "99", "member_price": null, "currency": "NOK",
        "availability": "OutOfStock", "gtin": null, "mpn": null, "sku": null, "brand": null,
    }]);
    // These are the fields of the first release, whose offers must still be read.
    assert_eq!(serde_json::from_value::<Vec<Offer>>(expected).unwrap(), offers);
}

#[test]
fn struck_out_markup_is_not_the_price() {
    for offer in [
        r#"<p itemprop="price"><del>129,-</del> <ins>99,-</ins></p>"#,
        r#"<s><b itemprop="price">129</b></s><b itemprop="price">99</b>"#,
        r#"<b class="old-price" itemprop="price">129</b><b class="bold-price" itemprop="price">99</b>"#,
    ] {
        assert_eq!(price(&microdata(offer)), Ok("99".into()), "{offer}");
    }
}

#[test]
fn cents_in_an_element_of_their_own() {
    assert_eq!(price(&microdata(r#"<p itemprop="price">1 299<sup>90</sup></p>"#)), Ok("1299.90".into()));
    assert_eq!(price(&microdata(r#"<p itemprop="price"><b>19</b><i>.90</i></p>"#)), Ok("19.90".into()));
    assert_eq!(
        price(&microdata(r#"<p itemprop="price"><b>19</b><i>90</i></p>"#)),
        Err(Doubt::AmbiguousAmount)
    );
}

#[test]
fn a_sign_beside_the_amount_names_the_currency() {
    let currency =
        |text| read(&microdata(&format!(r#"<p itemprop="price">{text}</p>"#))).offers.remove(0).currency;
    assert_eq!(currency("26,00 €").as_deref(), Some("EUR"));
    assert_eq!(currency("kr 26"), None);
}

#[test]
fn money_is_equal_by_value() {
    assert_eq!("1299.00".parse::<Money>(), "1299".parse());
    assert_eq!("1299.5".parse::<Money>().unwrap().to_string(), "1299.50");
}

#[test]
fn gtins_are_checked() {
    assert_eq!("978-0-306-40615-7".parse::<Gtin>().unwrap().to_string(), "09780306406157");
    for wrong in ["9780306406158", "0000000000000", "123", "97803064061５7"] {
        assert!(wrong.parse::<Gtin>().is_err(), "{wrong}");
    }
}

#[test]
fn a_prices_name_may_say_what_kind_it_is() {
    let offers = json!([{"name": "Medlemspris", "price": 80}, {"name": "Ordinær pris", "price": 100}]);
    check(offers, [Some("100"), None, Some("80")]);
    check(
        json!({"priceSpecification": [{"name": "RRP", "price": 120}, {"price": 100}]}),
        [Some("100"), Some("120"), None],
    );
}

#[test]
fn rent_is_not_the_price() {
    let lease = json!({"price": 9, "businessFunction": "http://purl.org/goodrelations/v1#LeaseOut"});
    assert_eq!(price(&script(lease.clone())), Err(Doubt::OnlySpecialPrices));
    check(json!([lease, {"price": 100}]), [Some("100"), None, None]);
}

#[test]
fn an_unexplained_amount_below_the_price_with_vat_is_no_price() {
    let offer = json!({"price": 80, "priceSpecification": {"price": 100, "valueAddedTaxIncluded": true}});
    assert_eq!(price(&script(offer)), Err(Doubt::ConflictingPrices));
}

#[test]
fn a_numbered_list_with_a_currency_added() {
    check(
        json!({"priceSpecification": {"0": {"price": 100}, "priceCurrency": "NOK"}}),
        [Some("100"), None, None],
    );
}
