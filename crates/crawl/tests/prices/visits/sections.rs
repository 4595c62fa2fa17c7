//! Which part of a shop, and which of its sitemaps, a source stands for.

use super::*;

#[tokio::test(start_paused = true)]
async fn a_folder_with_no_product_means_that_part_of_the_shop() {
    let world = World::prices("");
    let alternate = |href| format!(r#"<xhtml:link rel="alternate" hreflang="x" href="https://{href}"/>"#);
    let alternates = ["a.test/no/kopp", "a.test/se/kopp", "b.test/no/kopp"].map(alternate).concat();
    let own = ["no/lue", "se/lue", "north"]
        .map(|path| format!("<url><loc>https://a.test/{path}</loc></url>"))
        .concat();
    world.sites.serve(
        "a.test/sitemap.xml",
        ok(format!(
            r#"<urlset xmlns:xhtml="http://www.w3.org/1999/xhtml">{own}<url><loc>https://a.test/mug</loc>{alternates}</url></urlset>"#
        )),
    );
    world.sites.serve("a.test/no/", ok(PLAIN));
    world.add("a.test/no/").await;
    for (day, price) in ["100", "90", "80"].into_iter().enumerate() {
        for page in ["a.test/no/lue", "a.test/no/kopp"] {
            world.sites.serve(page, product(price));
        }
        // By the third run its own page has had its rest, and fails.
        world.crawl_after(if day == 2 { 31 * DAY } else { DAY }).await;
        let mut paths = world.sites.paths("test");
        paths.retain(|path| !["/robots.txt", "/sitemap.xml", "/no/"].contains(&path.as_str()));
        paths.sort();
        assert_eq!(paths, ["/no/kopp", "/no/lue"]);
        assert_eq!(world.source("a.test/no/").await.reason, None);
        let report = Status::read(&world.store, Some(&world.policy)).await.unwrap();
        assert!(report.sites.iter().all(|site| site.health == Health::Healthy), "{report:?}");
        world.sites.serve("a.test/no/", status(404));
    }
    let outside = mannerly_crawl::audit::explain(&world.store, None, &url("a.test/se/kopp")).await.unwrap();
    assert_eq!(outside.outcome, Some(Outcome::Excluded), "{outside:?}");
    assert_audit_is_clean(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_product_page_that_ends_in_a_slash_stays_one_when_it_loses_its_markup() {
    let world = World::prices("");
    world.sites.serve_in_turn("a.test/boot/", [product("100"), ok(PLAIN)]);
    world.add("a.test/boot/").await;
    days(&world, 3).await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/boot/"]);
}

#[tokio::test(start_paused = true)]
async fn other_sitemaps_are_read_only_while_every_product_sitemap_fails() {
    let world = World::prices("");
    shop(&world, "a.test", 2).await;
    let maps = ["a.test/products-1.xml", "a.test/all.xml", "a.test/products-2.xml"];
    world.sites.serve("a.test/sitemap.xml", index(&maps));
    world.sites.serve("a.test/all.xml", sitemap(&["a.test/1"]));
    assert_eq!(next_day(&world).await, [1]);
    world.sites.serve("a.test/products-1.xml", sitemap(&["a.test/0"]));
    assert_eq!(next_day(&world).await, [0]);
    assert!(!asked(&world, "a.test", "/all.xml"));
}

#[tokio::test(start_paused = true)]
async fn a_section_follows_its_redirect_and_an_empty_product_sitemap_gives_way() {
    let world = World::prices("");
    world.add("a.test/no/").await;
    world.sites.serve("a.test/no/", redirect(301, "/nb-no/"));
    world.sites.serve("a.test/nb-no/", ok(PLAIN));
    world.sites.serve("a.test/sitemap.xml", index(&["a.test/products.xml", "a.test/all.xml"]));
    world.sites.serve("a.test/products.xml", sitemap(&[]));
    world.sites.serve("a.test/all.xml", sitemap(&["a.test/nb-no/1", "a.test/sv/1"]));
    world.sites.serve("a.test/nb-no/1", product("100"));
    world.crawl().await;
    assert_eq!(world.history("a.test/nb-no/1").await, ["100"]);
    assert!(!world.sites.paths("a.test").contains(&"/sv/1".to_owned()));
}
