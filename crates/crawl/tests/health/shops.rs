use mannerly_crawl::status::Health::{Failing, Healthy, Stopped, Troubled};
use mannerly_testkit::documents::{index, product, sitemap};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{ok, status, url};
use mannerly_testkit::world::{DAY, World};

use super::{expect, read};

#[tokio::test(start_paused = true)]
async fn a_shop_with_no_prices_is_failing_while_it_rests_and_is_tried_when_the_warning_says() {
    for source in ["a.test/", "a.test/1"] {
        let world = World::prices("");
        world.sites.serve("a.test/sitemap.xml", sitemap(&["a.test/1"]));
        world.sites.serve("a.test/1", ok("<h1>Boot</h1>"));
        world.add(source).await;
        let mut promised = None;
        for _ in 0..5 {
            world.crawl_after(3 * DAY).await;
            let words = ["no prices so far", "https://a.test/1", "product data", "rest ends at 2030-03-06"];
            promised = expect(&world, "a.test", Failing, &[&words]).await[0].next_try_at;
        }
        world.sites.serve("a.test/1", product("90"));
        let wait: std::time::Duration =
            promised.unwrap().duration_since(world.store.now()).try_into().unwrap();
        world.crawl_after(wait - DAY).await;
        assert!(!world.sites.paths("a.test").contains(&"/1".to_owned()));
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_shop_is_stopped_by_each_kind_of_break_until_that_mends() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.crawl().await;
    for (address, broken, words) in [
        ("a.test/1", status(403), "https://a.test/1: forbidden (403)"),
        ("a.test/sitemap.xml", status(404), "404 or 410) (https://a.test/sitemap.xml)"),
        ("a.test/sitemap.xml", ok("<urlset></urlset>"), "list no pages"),
        ("a.test/robots.txt", ok("User-agent: *\nDisallow: /1"), "Disallow: /1"),
    ] {
        world.sites.serve(address, broken);
        for _ in 0..2 {
            world.crawl_after(DAY).await;
            expect(&world, "a.test", Stopped, &[&["stopped giving prices", words]]).await;
        }
        world.shop("a.test", &["/1"], "").await;
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_dead_sitemap_of_two_does_not_stop_a_shop() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.sites.serve("a.test/sitemap.xml", index(&["cdn.test/one.xml", "a.test/two.xml"]));
    world.sites.serve("cdn.test/one.xml", sitemap(&["a.test/1"]));
    for _ in 0..3 {
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Troubled, &[&["a.test/two.xml", "other sitemaps are still read"]]).await;
        expect(&world, "cdn.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_shop_that_loses_most_of_its_prices_is_troubled_while_those_pages_rest() {
    let (world, paths) = (World::prices(""), ["/1", "/2", "/3", "/4"]);
    world.shop("a.test", &paths, "").await;
    world.crawl().await;
    for (lapsed, health, words) in [
        ("a.test/1", Healthy, &[][..]),
        ("a.test/2", Healthy, &[]),
        ("a.test/3", Troubled, &[&["3 pages", "product data"][..]]),
    ] {
        world.sites.serve(lapsed, ok("<h1>Boot</h1>"));
        for _ in 0..3 {
            world.crawl_after(DAY).await;
            expect(&world, "a.test", health, words).await;
        }
    }
    world.shop("a.test", &paths, "").await;
    world.crawl_after(31 * DAY).await;
    expect(&world, "a.test", Healthy, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_takedown_is_no_trouble_until_it_leaves_nothing_and_a_removed_source_has_no_warning() {
    let world = World::prices("");
    for page in ["a.test/1", "a.test/2"] {
        world.sites.serve(page, product("100"));
        world.add(page).await;
    }
    world.crawl().await;
    for (page, health, words) in
        [("a.test/1", Healthy, &[][..]), ("a.test/2", Stopped, &[&["taken down", "`sources remove`"][..]])]
    {
        world.store_as(Role::OptoutApi).take_down(&url(page)).await.unwrap();
        world.crawl_after(DAY).await;
        expect(&world, "a.test", health, words).await;
    }
    for source in world.store.sources().await.unwrap() {
        world.store.remove_source(&source).await.unwrap();
    }
    assert!(read(&world).await.warnings.iter().all(|warning| warning.site.is_none()));
}
