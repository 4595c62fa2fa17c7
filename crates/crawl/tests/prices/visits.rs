//! Where a shop's requests go, over runs in which things change.

use std::collections::BTreeSet;

use mannerly_crawl::status::{Health, Status};
use mannerly_crawl::{GoneReason, Outcome};
use mannerly_prices::{Prices, Watch, WatchError, Watches};
use mannerly_rules::Scope;
use mannerly_testkit::documents::{article, feed, index, product, sitemap};
use mannerly_testkit::sites::{Reply, ok, redirect, status, url};
use mannerly_testkit::world::{DAY, World};

use super::ledger::GTIN;

const PLAIN: &str = "<h1>Welcome</h1>";

/// A shop with pages `/0`, `/1` and so on.
async fn shop(world: &World, host: &str, pages: usize) {
    let paths: Vec<String> = (0..pages).map(|page| format!("/{page}")).collect();
    world.shop(host, &paths.iter().map(String::as_str).collect::<Vec<_>>(), "").await;
}

fn list(world: &World, at: &str, pages: impl IntoIterator<Item = String>, kind: fn(&[&str]) -> Reply) {
    let pages: Vec<String> = pages.into_iter().collect();
    world.sites.serve(at, kind(&pages.iter().map(String::as_str).collect::<Vec<_>>()));
}

fn date_pages(world: &World, pages: usize, lastmod: impl Fn(usize) -> String) {
    let entry =
        |page| format!("<url><loc>https://a.test/{page}</loc><lastmod>{}</lastmod></url>", lastmod(page));
    let entries: String = (0..pages).map(entry).collect();
    world.sites.serve("a.test/sitemap.xml", ok(format!("<urlset>{entries}</urlset>")));
}

/// An hour from now, which is after the last run and before the next.
fn soon(world: &World) -> String {
    format!("{:.0}", world.store.now() + DAY / 24)
}

fn with_gtin(price: u32) -> Reply {
    let offer = format!(r#"{{"@type":"Offer","price":"{price}","priceCurrency":"NOK"}}"#);
    ok(format!(
        r#"<script type="application/ld+json">{{"@type":"Product","name":"Tent","gtin":"{GTIN}","offers":{offer}}}</script>"#
    ))
}

/// The numbered pages that the next day's run asks a.test for, in order.
async fn next_day(world: &World) -> Vec<usize> {
    world.crawl_after(DAY).await;
    world.sites.paths("a.test").iter().filter_map(|path| path[1..].parse().ok()).collect()
}

async fn days(world: &World, count: usize) -> Vec<usize> {
    let mut visited = Vec::new();
    for _ in 0..count {
        visited.extend(next_day(world).await);
    }
    visited
}

fn asked(world: &World, host: &str, path: &str) -> bool {
    world.sites.paths(host).iter().any(|it| it == path)
}

async fn gone(world: &World, page: &str) -> Option<GoneReason> {
    Prices::new(&world.store).last_visit(&url(page)).await.unwrap().unwrap().gone.map(|gone| gone.reason)
}

async fn exclude(world: &World, source: &str, pattern: &str) {
    let scope = Scope::new(vec![], vec![pattern.to_owned()]).unwrap();
    world.store.add_source(&url(source), source, Some(&scope)).await.unwrap();
}

async fn assert_audit_is_clean(world: &World) {
    let sites = mannerly_crawl::audit::audit(&world.store, None, ..).await.unwrap();
    assert!(!sites.is_empty() && sites.iter().all(|site| site.breach_count == 0), "{sites:?}");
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
async fn endless_new_pages_do_not_starve_the_old() {
    let world = World::prices("fetch.max_pages = 5");
    shop(&world, "a.test", 1).await;
    world.crawl().await;
    let mut visited = Vec::new();
    for day in 1..20 {
        list(&world, "a.test/sitemap.xml", (0..10 * day).map(|page| format!("a.test/{page}")), sitemap);
        visited.extend(next_day(&world).await);
    }
    assert!(visited.contains(&0));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_changes_is_visited_more_often_even_behind_a_redirect() {
    let world = World::prices("fetch.max_pages = 4");
    shop(&world, "a.test", 20).await;
    world.sites.serve("a.test/9", redirect(301, "/lively"));
    let mut visited = Vec::new();
    for day in 0..45 {
        for page in ["a.test/3", "a.test/lively"] {
            world.sites.serve(page, product(&(100 + day).to_string()));
        }
        visited.extend(next_day(&world).await);
    }
    let count = |page| visited[100..].iter().filter(|it| **it == page).count();
    let quiet: Vec<usize> = (0..20).filter(|page| ![3, 9].contains(page)).map(count).collect();
    assert!(quiet.iter().all(|it| *it > 0 && 2 * it <= count(3).min(count(9))), "{visited:?}");
}

#[tokio::test(start_paused = true)]
async fn lastmod_leads_until_it_proves_worthless_and_again_once_it_is_honest() {
    let world = World::prices("fetch.max_pages = 10");
    shop(&world, "a.test", 50).await;
    let dates = |moved: &dyn Fn(usize) -> bool| {
        date_pages(&world, 50, |page| if moved(page) { soon(&world) } else { "2020-01-01".to_owned() })
    };
    // The page that was visited last is the last that would be visited again.
    let is_followed = async |last: &[usize], price: usize| {
        let page = *last.last().unwrap();
        world.sites.serve(&format!("a.test/{page}"), product(&price.to_string()));
        dates(&|it| it == page);
        next_day(&world).await.contains(&page)
    };
    assert!(is_followed(&days(&world, 5).await, 101).await);

    let mut visited = Vec::new();
    for _ in 0..12 {
        dates(&|page| page < 10);
        visited.extend(next_day(&world).await);
    }
    assert!(visited[..10].iter().filter(|page| **page < 10).count() >= 9);
    assert!(visited[60..].iter().filter(|page| **page < 10).count() < 30, "{visited:?}");
    assert!(visited[30..].iter().collect::<BTreeSet<_>>().len() == 50, "{visited:?}");

    dates(&|_| false);
    assert!(is_followed(&days(&world, 8).await, 102).await);
}

#[tokio::test(start_paused = true)]
async fn a_date_covers_its_whole_day_a_failure_sees_nothing_and_the_far_future_is_ignored() {
    let world = World::prices("fetch.max_pages = 2");
    shop(&world, "a.test", 10).await;
    days(&world, 5).await;
    let today = world.store.now().strftime("%F").to_string();
    date_pages(&world, 10, |page| match page {
        8 => "2099-01-01".to_owned(),
        9 => today.clone(),
        _ => "2020-01-01".to_owned(),
    });
    world.sites.serve("a.test/9", status(500));
    let visited = next_day(&world).await;
    assert!(visited.contains(&9) && !visited.contains(&8), "{visited:?}");
    world.sites.serve("a.test/9", product("90"));
    assert!(next_day(&world).await.contains(&9));
    assert!(!next_day(&world).await.contains(&9));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_had_a_price_is_tried_in_every_run_for_two_weeks_and_resume_wakes_it() {
    for page in ["a.test/0", "a.test/moved"] {
        let world = World::prices("fetch.max_pages = 3");
        shop(&world, "a.test", 9).await;
        world.sites.serve("a.test/0", redirect(301, "/moved"));
        world.sites.serve(page, product("100"));
        days(&world, 3).await;
        world.sites.serve(page, ok(PLAIN));
        while !next_day(&world).await.contains(&0) {}
        for _ in 0..13 {
            assert!(next_day(&world).await.contains(&0));
        }
        assert_eq!(gone(&world, page).await, Some(GoneReason::Withdrawn));
        assert!(days(&world, 4).await.contains(&0));
        world.sites.serve(page, product("90"));
        assert!(!days(&world, 10).await.contains(&0));
        assert_eq!(Prices::new(&world.store).resume_source(&world.source("a.test/").await).await.unwrap(), 1);
        next_day(&world).await;
        assert_eq!((gone(&world, page).await, world.history(page).await.len()), (None, 2));
    }
}

/// Crawls a day on which a.test answers `allowance` requests, and 429 after that.
async fn rationed_day(world: &World, allowance: usize, refusal: &Reply) {
    world.sites.refuse_after(allowance, refusal.clone());
    world.crawl_after(DAY).await;
}

fn refusals() -> [Reply; 3] {
    [status(429).header("retry-after", "7200"), status(429), status(403)]
}

#[tokio::test(start_paused = true)]
async fn a_shop_with_more_sitemaps_than_requests_gives_all_its_prices_and_their_changes() {
    for refusal in refusals() {
        let world = World::prices("");
        shop(&world, "a.test", 14).await;
        world.sites.serve("a.test/sitemap.xml", redirect(301, "/index.xml"));
        // The first three are dead, and every other one has moved.
        let maps = ["x", "y", "z"].map(String::from).into_iter().chain((0..14).map(|map| map.to_string()));
        list(&world, "a.test/index.xml", maps.map(|map| format!("a.test/map{map}.xml")), index);
        for map in 0..14 {
            world.sites.serve(&format!("a.test/map{map}.xml"), redirect(302, &format!("/new{map}.xml")));
            let name = if map % 2 == 0 { "map" } else { "new" };
            list(&world, &format!("a.test/{name}{map}.xml"), [format!("a.test/{map}")], sitemap);
        }
        for price in ["100", "90"] {
            (0..14).for_each(|page| world.sites.serve(&format!("a.test/{page}"), product(price)));
            for _ in 0..16 {
                rationed_day(&world, 11, &refusal).await;
            }
            for page in (0..14).map(|page| format!("a.test/{page}")) {
                assert_eq!(world.history(&page).await.last().map(String::as_str), Some(price), "{page}");
                assert_eq!(gone(&world, &page).await, None);
            }
        }
        world.sites.refuse_after(usize::MAX, refusal);
        days(&world, 8).await;
        next_day(&world).await;
        assert_eq!(world.sites.paths("a.test").len(), 1 + 2 + 17 + 7 + 14, "the ration has ended");
        assert_audit_is_clean(&world).await;
    }
}

#[tokio::test(start_paused = true)]
async fn registered_pages_take_turns_on_a_site_that_allows_few_requests() {
    let world = World::prices("");
    for page in (0..12).map(|page| format!("a.test/{page}")) {
        world.sites.serve(&page, product("100"));
        world.add(&page).await;
    }
    for _ in 0..8 {
        rationed_day(&world, 6, &refusals()[0]).await;
    }
    for page in 0..12 {
        assert_eq!(world.history(&format!("a.test/{page}")).await, ["100"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_publication_with_more_feeds_than_requests_gives_its_articles() {
    let world = World::news("");
    for number in 0..12 {
        world.add(&format!("a.test/feed{number}")).await;
    }
    for edition in 1..=2 {
        for number in 0..12 {
            let story = format!("a.test/story-{edition}-{number}");
            world.sites.serve(&story, article());
            list(&world, &format!("a.test/feed{number}"), [story], feed);
        }
        for _ in 0..10 {
            rationed_day(&world, 9, &refusals()[0]).await;
        }
        assert_eq!(world.kept().await.len(), 12 * edition);
    }
    assert_audit_is_clean(&world).await;
}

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
async fn a_removed_sources_offers_are_gone_unless_another_lists_them_and_come_back_with_it() {
    let world = World::prices("");
    shop(&world, "a.test", 4).await;
    world.sites.serve("a.test/2", redirect(301, "/moved"));
    world.sites.serve("a.test/3", redirect(301, "https://b.test/3"));
    world.sites.serve("a.test/few.xml", sitemap(&["a.test/1", "a.test/alias"]));
    world.sites.serve("a.test/alias", redirect(301, "/moved"));
    let pages = ["a.test/0", "a.test/1", "a.test/moved", "b.test/3"];
    pages.iter().for_each(|page| world.sites.serve(page, product("100")));
    world.add("a.test/few.xml").await;
    world.crawl().await;
    let removed = Some(GoneReason::SourceRemoved);
    for (source, expected) in [("a.test/", [removed, None, None, removed]), ("a.test/few.xml", [removed; 4])]
    {
        world.store.remove_source(&world.source(source).await).await.unwrap();
        next_day(&world).await;
        for (page, expected) in pages.iter().zip(expected) {
            assert_eq!(gone(&world, page).await, expected, "{page} without {source}");
        }
    }
    world.add("a.test/").await;
    next_day(&world).await;
    for page in pages {
        assert_eq!((gone(&world, page).await, world.history(page).await.len()), (None, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_that_is_removed_during_its_run_leaves_no_offer_behind() {
    let world = World::prices("");
    shop(&world, "a.test", 20).await;
    world.crawl().await;
    world.sites.forget();
    let remove = async {
        world.sites.until_hits("a.test", 5).await;
        world.store.remove_source(&world.source("a.test/").await).await.unwrap();
    };
    tokio::join!(world.crawl(), remove);
    for page in 0..20 {
        assert_eq!(gone(&world, &format!("a.test/{page}")).await, Some(GoneReason::SourceRemoved));
    }
}

#[tokio::test(start_paused = true)]
async fn an_excluded_page_is_gone_once_no_source_admits_it() {
    let world = World::prices("");
    shop(&world, "a.test", 3).await;
    world.sites.serve("a.test/few.xml", sitemap(&["a.test/1"]));
    world.add("a.test/few.xml").await;
    world.crawl().await;
    exclude(&world, "a.test/", "/0").await;
    assert_eq!(gone(&world, "a.test/0").await, Some(GoneReason::Excluded));
    exclude(&world, "a.test/", "/1").await;
    assert_eq!(world.crawl_after(DAY).await[&Outcome::Excluded], 1);
    assert_eq!((gone(&world, "a.test/0").await, gone(&world, "a.test/1").await), (None, None));
    exclude(&world, "a.test/few.xml", "/1").await;
    next_day(&world).await;
    assert_eq!(
        (gone(&world, "a.test/1").await, gone(&world, "a.test/2").await),
        (Some(GoneReason::Excluded), None)
    );

    // Each of two sources still has the page on its list when the other excludes it.
    for pattern in ["/none", "/1"] {
        exclude(&world, "a.test/", pattern).await;
        exclude(&world, "a.test/few.xml", pattern).await;
        next_day(&world).await;
        assert_eq!(gone(&world, "a.test/1").await.is_some(), pattern == "/1");
    }
}

#[tokio::test(start_paused = true)]
async fn a_feed_that_is_always_refused_holds_up_no_other() {
    for refusal in refusals() {
        let world = World::news("");
        for name in ["a.test/feed", "a.test/feed2"] {
            world.add(name).await;
        }
        world.sites.serve("a.test/feed2", refusal);
        let mut stories = Vec::new();
        for day in 0..16 {
            stories.push(format!("a.test/story-{day}"));
            stories.iter().for_each(|story| world.sites.serve(story, article()));
            list(&world, "a.test/feed", stories.clone(), feed);
            world.crawl_after(DAY).await;
        }
        let kept = world.kept().await.len();
        assert!(kept >= 14, "{kept} of 16: {:?}", world.sites.paths("a.test"));
    }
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
