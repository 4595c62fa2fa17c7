//! Watched products come first, and starve no other page.

use super::*;

fn with_gtin(price: u32) -> Reply {
    let offer = format!(r#"{{"@type":"Offer","price":"{price}","priceCurrency":"NOK"}}"#);
    ok(format!(
        r#"<script type="application/ld+json">{{"@type":"Product","name":"Tent","gtin":"{GTIN}","offers":{offer}}}</script>"#
    ))
}

#[tokio::test(start_paused = true)]
async fn a_watched_product_comes_first_in_every_shop_wherever_it_moves() {
    let world = World::prices("fetch.max_pages = 3");
    for host in ["a.test", "b.test"] {
        shop(&world, host, 12).await;
        world.sites.serve(&format!("{host}/7"), with_gtin(100));
    }
    days(&world, 4).await;
    let watches = Watches::new(&world.store);
    watches.add("https://a.test/7").await.unwrap();
    for _ in 0..4 {
        assert!(next_day(&world).await.contains(&7) && asked(&world, "b.test", "/7"));
    }
    // One shop still lists the old address, and the other only the new.
    world.sites.serve("a.test/7", redirect(301, "/tent"));
    world.sites.serve("b.test/7", status(404));
    list(
        &world,
        "b.test/sitemap.xml",
        (0..13).filter(|it| *it != 7).map(|it| format!("b.test/{it}")),
        sitemap,
    );
    for page in ["a.test/tent", "b.test/12"] {
        world.sites.serve(page, with_gtin(90));
    }
    for _ in 0..4 {
        next_day(&world).await;
        assert!(asked(&world, "a.test", "/tent") && asked(&world, "b.test", "/12"));
    }
    assert!(watches.remove("http://www.a.test/7#top").await.unwrap());
    assert!(!next_day(&world).await.contains(&7));
}

#[tokio::test(start_paused = true)]
async fn watches_that_fill_every_run_starve_no_page() {
    for places in [1, 20] {
        let world = World::prices(&format!("fetch.max_pages = {places}"));
        shop(&world, "a.test", places + 2).await;
        for page in 0..places {
            Watches::new(&world.store).add(&format!("https://a.test/{page}")).await.unwrap();
        }
        let visited = days(&world, 2 + 20 / places).await;
        assert_eq!(visited.iter().collect::<BTreeSet<_>>().len(), places + 2);
    }
}

#[tokio::test(start_paused = true)]
async fn watches_have_a_limit() {
    let world = World::prices("");
    let watches = Watches::new(&world.store);
    for page in 0..Watch::MAX {
        assert!(watches.add(&format!("a.test/{page}")).await.unwrap().1);
    }
    assert!(matches!(watches.add(GTIN).await, Err(WatchError::TooMany)));
    assert!(!watches.add("a.test/0").await.unwrap().1);
}

#[tokio::test(start_paused = true)]
async fn an_unseen_product_is_watched_however_its_address_was_pasted() {
    let world = World::prices("fetch.max_pages = 3");
    shop(&world, "a.test", 12).await;
    for pasted in ["a.test/10/", "a.test/9?ref=1"] {
        Watches::new(&world.store).add(pasted).await.unwrap();
    }
    world.crawl().await;
    assert_eq!([world.history("a.test/10").await, world.history("a.test/9").await], [["100"], ["100"]]);
    assert!(Watches::new(&world.store).remove("a.test/10").await.unwrap());
}
