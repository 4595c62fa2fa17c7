use mannerly_prices::{Catalog, ProductQuery};
use mannerly_publisher::{ClaimService, Submission};

use crate::chromium::Tab;
use crate::running::{Running, offer};

const MARKUP: &str = r#""'><img src=/x class=injected><script class=injected>alert(1)</script>"#;

#[tokio::test]
async fn empty_pages_say_what_to_do_and_what_others_wrote_is_only_text() {
    let server = Running::serve("prices").await;
    let tab = Tab::on(&server).await;
    tab.open("/console/products").await;
    tab.fill("#token", "wrong").await;
    tab.submit().await;
    tab.shows(&["not this server's token"]).await;
    tab.inspect("sign-in").await;
    tab.fill("#token", &server.token).await;
    tab.submit().await;
    tab.shows(&["No products yet"]).await;
    for (name, path, help) in [
        ("overview", "/", "Add your first source"),
        ("sources", "/console/sources", "No sources yet"),
        ("stories", "/console/stories", "This bot collects prices"),
        ("changes", "/console/changes", "No changes yet"),
        ("matches", "/console/matches", "No match is suggested"),
        ("watches", "/console/watches", "No product is watched"),
        ("review", "/console/review", "Nothing waits for review"),
        ("explain", "/console/explain", "Paste any address"),
        ("missing", "/console/sites/unknown.test", "Nothing is known"),
    ] {
        tab.open(path).await;
        tab.shows(&[help]).await;
        tab.inspect(&format!("empty-{name}")).await;
    }

    let (store, long) = (server.store(), format!("{MARKUP}{}", "W".repeat(300)));
    let url = format!("https://shop.test/{}", "p".repeat(300)).parse().unwrap();
    let mut hostile = offer(&long, 100);
    (hostile.brand, hostile.mpn, hostile.variant) = (Some(long.clone()), Some(MARKUP.into()), MARKUP.into());
    for field in [
        &mut hostile.seller,
        &mut hostile.shop_name,
        &mut hostile.size,
        &mut hostile.category,
        &mut hostile.unit,
    ] {
        *field = Some(long.clone());
    }
    (hostile.unit_price, hostile.image_url) = (hostile.price, "javascript:alert(1)".parse().ok());
    store.import_prices(&url, store.now(), &[hostile.clone(), offer("Plain", 90)]).await.unwrap();
    (hostile.gtin, hostile.mpn) = (None, None);
    server.saw("other.test/p", 0, &[hostile]).await;
    tab.open("/console/product?id=other.test/p").await;
    tab.choose_in(".actions", "Watch").await;
    let query = ProductQuery::Address { url: url.clone(), variant: Some(MARKUP.into()) };
    let id = Catalog::new(&store).offer(&query).await.unwrap().unwrap().id.to_string();
    tab.unfold().await;
    tab.fill("#other-1", &id).await;
    tab.submit().await;
    tab.shows(&["are one product"]).await;
    assert_eq!(tab.value("document.querySelector('.injected, main img')").await, "null");
    tab.inspect("hostile-receipt").await;
    store.add_source(&url, &long, None).await.unwrap();
    let submission = Submission::parse(&["shop.test"], &[], "", &long).unwrap();
    ClaimService::new(store).submit(submission, [127, 0, 0, 1].into()).await.unwrap();
    for path in [
        "products",
        &format!("product?id={id}"),
        "changes",
        "matches?state=joined",
        "watches",
        "sources",
        "sites/shop.test",
        "review",
    ] {
        tab.open(&format!("/console/{path}")).await;
        tab.shows(&[MARKUP]).await;
        assert_eq!(tab.value("document.querySelector('.injected')").await, "null", "{path}");
        tab.inspect(&format!("hostile-{}", path.split(['?', '/']).next().unwrap())).await;
    }
    tab.close().await;
}
