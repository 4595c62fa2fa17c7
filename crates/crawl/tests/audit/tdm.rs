//! /.well-known/tdmrep.json.

use mannerly_crawl::Outcome;
use mannerly_crawl::audit::{Promise, explain};
use mannerly_crawl::items::{Condition, Items, Table};
use mannerly_testkit::documents::{article, feed, product};
use mannerly_testkit::sites::{Ending, Reply, ok, redirect, status, url};
use mannerly_testkit::world::{DAY, World};
use tokio_util::sync::CancellationToken;

use super::{breaches, stored};

const PATH: &str = "/.well-known/tdmrep.json";
const FILE: &str = "a.test/.well-known/tdmrep.json";

fn reserving(location: &str) -> Reply {
    ok(format!(r#"[{{"location": "{location}", "tdm-reservation": 1}}]"#))
        .header("content-type", "application/json")
}

async fn publication(settings: &str, robots: &str, file: Reply) -> World {
    let world = World::news(&format!("signals.tdm_file = true\n{settings}"));
    world.publication("a.test", &["/mine/1", "/free"], robots).await;
    world.sites.serve(FILE, file);
    world
}

#[tokio::test(start_paused = true)]
async fn it_is_read_once_at_the_pace_and_what_it_reserves_waits_until_that_is_lifted() {
    let world = publication("fetch.max_pages = 1", "", reserving("/mine/")).await;
    assert_eq!(world.crawl().await[&Outcome::TdmReserved], 1);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", PATH, "/feed", "/free"]);
    assert_eq!(world.sites.waits("a.test"), [2, 2, 2]);
    let told = explain(&world.store, Some(&world.policy), &url("a.test/mine/1")).await.unwrap();
    assert_eq!(told.outcome, Some(Outcome::TdmReserved));
    assert!(told.verdict.ends_with("reserves it: location /mine/ has tdm-reservation 1."), "{told:?}");

    world.sites.serve(FILE, status(404));
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
    world.crawl_after(DAY).await;
    assert_eq!(world.kept().await, ["a.test/free", "a.test/mine/1"]);
    assert_eq!(breaches(&world).await, []);
}

#[tokio::test(start_paused = true)]
async fn the_presets_do_not_ask_for_it() {
    let world = World::news("signals.tdm_reservation = true");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_can_reserve_what_the_file_does_not() {
    let file = ok(r#"[{"location": "/", "tdm-reservation": 0}]"#);
    let world = publication("signals.tdm_reservation = true", "", file).await;
    world.sites.serve("a.test/mine/1", article().header("tdm-reservation", "1"));
    world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/free"]);
}

#[tokio::test(start_paused = true)]
async fn only_an_outage_holds_pages_back_and_only_where_the_policy_skips() {
    for (file, is_outage) in [
        (status(503), true),
        (status(429), true),
        (status(0), true),
        (ok("[").ending(Ending::Cut), true),
        (status(404), false),
        (status(403).header("cf-mitigated", "challenge"), false),
        (ok("<html>Welcome"), false),
        (ok("[").ending(Ending::Endless), false),
        (redirect(302, PATH), false),
    ] {
        for unreachable in ["skip", "allow"] {
            let world = publication(&format!("robots.unreachable = '{unreachable}'"), "", file.clone()).await;
            let waiting = world.crawl().await.get(&Outcome::TdmUnreachable).copied();
            assert_eq!(waiting, (is_outage && unreachable == "skip").then_some(2));
            assert_eq!(world.kept().await.len(), if waiting.is_some() { 0 } else { 2 });
            world.sites.serve(FILE, status(404));
            world.crawl_again().await;
            assert_eq!((world.kept().await.len(), breaches(&world).await), (2, vec![]));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_file_that_fails_lifts_no_reservation() {
    let world = publication("", "", reserving("/mine/")).await;
    world.crawl().await;
    for failure in [status(500), status(403), redirect(302, "https://b.test/down")] {
        world.sites.serve(FILE, failure);
        world.sites.serve("b.test/down", status(500));
        assert_eq!(world.crawl_after(2 * DAY).await[&Outcome::TdmReserved], 1);
    }
    assert_eq!((world.kept().await, breaches(&world).await), (vec!["a.test/free".to_owned()], vec![]));
}

#[tokio::test(start_paused = true)]
async fn robots_txt_may_forbid_it() {
    let world =
        publication("robots.unreachable = 'skip'", "User-agent: *\nDisallow: /.well", reserving("/")).await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/mine/1", "/free"]);
    assert_eq!(breaches(&world).await, []);
}

#[tokio::test(start_paused = true)]
async fn it_is_not_followed_to_a_site_that_has_opted_out() {
    let world = publication("", "", redirect(301, "https://b.test/tdm.json")).await;
    world.store.add_opt_out(&"b.test".parse().unwrap()).await.unwrap();
    world.crawl().await;
    assert_eq!((world.sites.paths("b.test").len(), world.kept().await.len()), (0, 2));
}

#[tokio::test(start_paused = true)]
async fn a_short_max_age_does_not_have_it_fetched_for_each_page() {
    let world = publication("robots.max_age = '1s'", "", reserving("/none")).await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test").iter().filter(|path| *path == PATH).count(), 1);
    assert_eq!((world.kept().await.len(), breaches(&world).await), (2, vec![]));
}

#[tokio::test(start_paused = true)]
async fn each_host_speaks_for_itself_also_at_the_end_of_a_redirect() {
    let world = publication("", "", status(404)).await;
    world.sites.serve("a.test/feed", feed(&["a.test/free", "a.test/away", "m.a.test/1"]));
    world.sites.serve("a.test/away", redirect(302, "https://b.test/1"));
    for host in ["b.test", "m.a.test"] {
        world.sites.serve(&format!("{host}{PATH}"), reserving("/"));
    }
    assert_eq!(world.crawl().await[&Outcome::TdmReserved], 2);
    assert_eq!([world.sites.paths("b.test"), world.sites.paths("m.a.test")], [["/robots.txt", PATH]; 2]);
}

#[tokio::test(start_paused = true)]
async fn a_reserved_product_gives_no_price_however_it_is_reached() {
    let world = World::prices("signals.tdm_file = true");
    world.shop("a.test", &["/mine/1", "/free"], "").await;
    world.sites.serve(FILE, reserving("/mine/"));
    world.sites.serve("a.test/mine/direct", product("100"));
    world.add("a.test/mine/direct").await;
    world.crawl().await;
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", PATH, "/sitemap.xml", "/free"]);
    assert!(world.history("a.test/mine/direct").await.is_empty());
    assert_eq!(breaches(&world).await, []);
}

#[tokio::test(start_paused = true)]
async fn two_files_that_redirect_to_each_others_sites_survive_a_crash_before_any_write() {
    for writes in 0.. {
        let world = publication("fetch.timeout = '2s'", "", redirect(301, "https://b.test/a.json")).await;
        world.publication("b.test", &["/mine/1", "/free"], "").await;
        world.sites.serve(&format!("b.test{PATH}"), redirect(301, "https://a.test/b.json"));
        world.sites.serve("b.test/a.json", reserving("/mine/"));
        world.sites.serve("a.test/b.json", reserving("/free"));
        let stop = CancellationToken::new();
        if !world.crashes_after(writes, world.work(&stop)).await {
            return assert!(writes > 30);
        }
        world.crawl().await;
        assert_eq!(world.kept().await, ["a.test/free", "b.test/mine/1"], "after {writes} writes");
        assert_eq!(breaches(&world).await, [], "after {writes} writes");
    }
}

#[tokio::test(start_paused = true)]
async fn the_audit_finds_a_page_that_was_reserved_or_requested_without_the_file() {
    let world = publication("", "", reserving("/mine/")).await;
    world.crawl().await;
    let mut copy = stored(&world, Table::Work, &format!("tdm#https://{FILE}")).await.remove(0);
    copy.body = copy.body.replace("/mine/", "/free");
    world.faults.put(&copy, Condition::Always).await.unwrap();
    assert_eq!(breaches(&world).await, [(Promise::TdmFile, "/free".to_owned())]);
    world.faults.delete(&copy.key, Condition::Always).await.unwrap();
    assert_eq!(breaches(&world).await, [(Promise::TdmFile, "/free".to_owned())]);
}
