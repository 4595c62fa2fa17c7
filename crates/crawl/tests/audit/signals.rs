use mannerly_crawl::Outcome;
use mannerly_testkit::documents::{article, article_with, product};
use mannerly_testkit::sites::{ok, redirect};
use mannerly_testkit::world::{DAY, World};

use super::breaches;

const ON: &str = "signals = { tdm_reservation = true, content_signal = true }";

async fn reserving_publication(settings: &str) -> World {
    let world = World::news(settings);
    let robots =
        "User-agent: *\nContent-Signal: search=yes, ai-train=no\nContent-Signal: /opinion/ ai-input=no";
    world.publication("a.test", &["/free", "/header", "/meta", "/opinion/1", "/via"], robots).await;
    world.sites.serve("a.test/free", article().header("tdm-reservation", "0"));
    world.sites.serve("a.test/header", article_with("reservedword", "").header("TDM-Reservation", "1"));
    world.sites.serve("a.test/meta", article_with("reservedword", "<META content='1' name=TDM-Reservation>"));
    world.sites.serve("a.test/via", redirect(302, "/opinion/2"));
    world.sites.serve("a.test/opinion/2", article());
    world
}

#[tokio::test(start_paused = true)]
async fn the_presets_heed_neither_signal() {
    assert_eq!(reserving_publication("").await.crawl().await[&Outcome::Kept], 5);
}

#[tokio::test(start_paused = true)]
async fn a_reserved_article_is_not_kept() {
    let world = reserving_publication(ON).await;
    let outcomes = world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/free"]);
    assert_eq!((outcomes[&Outcome::Noai], outcomes[&Outcome::ContentSignal]), (2, 2));
    assert!(!world.on_disk("reservedword"));
    assert!(!world.sites.paths("a.test").iter().any(|path| path.starts_with("/opinion")));

    world.sites.serve("a.test/robots.txt", ok(""));
    world.crawl_after(2 * DAY).await;
    assert_eq!(world.kept().await, ["a.test/free", "a.test/opinion/1"]);
    assert_eq!(breaches(&world).await, []);
}

#[tokio::test(start_paused = true)]
async fn a_reserved_product_gives_no_price_however_it_is_reached() {
    let world = World::prices(ON);
    world.shop("a.test", &["/1"], "User-agent: *\nContent-Signal: ai-input=no").await;
    world.sites.serve("a.test/direct", product("100"));
    world.add("a.test/direct").await;
    world.shop("b.test", &["/1"], "").await;
    world.sites.serve("b.test/1", product("100").header("tdm-reservation", "1"));
    world.crawl().await;
    world.crawl_again().await;
    for address in ["a.test/1", "a.test/direct", "b.test/1"] {
        assert!(world.history(address).await.is_empty(), "{address}");
    }
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/sitemap.xml"]);
}
