//! Sites that answer in ways that browsers put up with.

use std::time::Duration;

use mannerly_crawl::Outcome;
use mannerly_crawl::audit::audit;
use mannerly_testkit::documents::{article, article_with, feed, home, product, sitemap};
use mannerly_testkit::sites::{Reply, ok, redirect, status};
use mannerly_testkit::world::{DAY, World};

fn refreshing(content: &str) -> Reply {
    ok(format!("<HTML><HEAD><META HTTP-EQUIV=Refresh CONTENT=\"{content}\"></HEAD></HTML>"))
}

fn stand_ins() -> [Reply; 4] {
    [
        ok("<title>Site maintenance</title><h1>We'll be back soon</h1>"),
        ok(""),
        status(403).header("cf-mitigated", "challenge"),
        ok("<title>Before you continue</title><h1>We value your privacy</h1><button>Accept all</button>"),
    ]
}

async fn assert_no_breach(world: &World) {
    let sites = audit(&world.store, None, ..).await.unwrap();
    assert!(sites.iter().all(|site| site.breaches.is_empty()), "{sites:?}");
}

#[tokio::test(start_paused = true)]
async fn an_instant_refresh_is_a_redirect() {
    for reply in [
        refreshing("0; URL=/new?a=1&amp;b=2"),
        refreshing("0.0,url = '/new?a=1&b=2' "),
        refreshing("0;/new?a=1&b=2#top"),
        ok("<base href='/new'><meta http-equiv='refresh' content='0;url=?a=1&b=2'>"),
        ok(
            "<script>go()</script><noscript><meta http-equiv=refresh content='0;url=/new?a=1&b=2'></noscript>",
        ),
        ok("").header("refresh", "0; url=/new?a=1&b=2"),
    ] {
        let world = World::news("");
        world.publication("a.test", &["/old"], "").await;
        world.sites.serve("a.test/old", reply);
        world.sites.serve("a.test/new?a=1&b=2", article());
        world.crawl().await;
        assert_eq!(world.kept().await, ["a.test/new?a=1&b=2"]);
        assert_eq!(world.sites.waits("a.test"), [2, 2, 2]);
        assert_no_breach(&world).await;
    }
}

#[tokio::test(start_paused = true)]
async fn other_refreshes_leave_the_article_where_it_is() {
    let meta = |content: &str| format!("<meta http-equiv=refresh content='{content}'>");
    for head in [
        meta("300; url=/new"),
        meta("0"),
        meta("0; url=/old#top"),
        meta("0; url=newsapp://story/1"),
        format!("<noscript>{}</noscript>", meta("0; url=/no-scripts")),
        format!("<!-- {} -->", meta("0; url=/new")),
    ] {
        let world = World::news("");
        world.publication("a.test", &["/old"], "").await;
        world.sites.serve("a.test/old", article_with("a success", &head).header("refresh", "600"));
        world.crawl().await;
        assert_eq!(world.kept().await, ["a.test/old"], "{head}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_refresh_gets_every_check_of_a_redirect() {
    let world = World::news("fetch.redirects = 2");
    world.publication("a.test", &["/1", "/2", "/loop"], "User-agent: *\nDisallow: /secret").await;
    world.store.add_opt_out(&"gone.test".parse().unwrap()).await.unwrap();
    world.sites.serve("a.test/1", refreshing("0;url=/secret"));
    world.sites.serve("a.test/2", refreshing("0;url=https://gone.test/2"));
    world.sites.serve("a.test/loop", refreshing("0;url=/pool"));
    world.sites.serve("a.test/pool", refreshing("0;url=/loop"));
    let outcomes = world.crawl().await;
    for outcome in [Outcome::Disallowed, Outcome::OptedOut, Outcome::TooManyRedirects] {
        assert_eq!(outcomes[&outcome], 1);
    }
    assert_eq!(world.sites.paths("test"), ["/robots.txt", "/feed", "/1", "/2", "/loop", "/pool", "/loop"]);
}

#[tokio::test(start_paused = true)]
async fn a_home_page_may_refresh_but_a_feed_that_quotes_one_and_robots_txt_do_not() {
    let world = World::news("");
    world.add("a.test/").await;
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /2").header("refresh", "0;url=/"));
    world.sites.serve("a.test/", refreshing("0;url=/news/"));
    world.sites.serve("a.test/news/", home(&[], Some("/feed")));
    let item = |path: &str| {
        format!(
            "<item><description><![CDATA[<p><meta http-equiv=refresh content='0;url=/quoted'>]]></description>\
             <link>https://a.test{path}</link><pubDate>20 Jan 2030 10:00:00 GMT</pubDate></item>"
        )
    };
    world
        .sites
        .serve("a.test/feed", ok(format!("<rss><channel>{}{}</channel></rss>", item("/1"), item("/2"))));
    world.sites.serve("a.test/1", article());
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/", "/news/", "/feed", "/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_stand_in_is_tried_once_in_each_of_three_runs() {
    for stand_in in stand_ins() {
        let world = World::news("");
        world.publication("a.test", &["/mends", "/stays"], "").await;
        world.add("a.test/second-feed").await;
        world.sites.serve("a.test/second-feed", feed(&["a.test/mends", "a.test/stays"]));
        world.sites.serve_in_turn("a.test/mends", [stand_in.clone(), stand_in.clone(), article()]);
        world.sites.serve("a.test/stays", stand_in);
        for tries in [1, 1, 1, 0, 0] {
            world.crawl_again().await;
            for page in ["/mends", "/stays"] {
                assert_eq!(world.sites.paths("a.test").iter().filter(|path| *path == page).count(), tries);
            }
        }
        assert_eq!(world.kept().await, ["a.test/mends"]);
        assert_no_breach(&world).await;
    }
}

#[tokio::test(start_paused = true)]
async fn articles_that_redirect_to_one_wall_each_have_their_own_tries() {
    let (world, [wall, ..]) = (World::news(""), stand_ins());
    world.sites.serve("a.test/wall", wall);
    let to_wall = || redirect(302, "/wall");
    for (listed, kept) in [(&["/1"][..], 0), (&["/1"], 0), (&["/1", "/2"], 0), (&["/1", "/2", "/3"], 0)] {
        world.publication("a.test", listed, "").await;
        listed.iter().for_each(|path| world.sites.serve(&format!("a.test{path}"), to_wall()));
        world.crawl_again().await;
        assert_eq!(world.kept().await.len(), kept);
    }
    assert_eq!(world.sites.paths("a.test"), ["/feed", "/2", "/3"]);
    world.publication("a.test", &["/1", "/2", "/3"], "").await;
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["a.test/2", "a.test/3"]);
    assert_no_breach(&world).await;
}

fn noise() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..3000).map(|_| random.u8(..)).collect()
}

#[tokio::test(start_paused = true)]
async fn bytes_that_are_not_text_are_no_article_and_no_robots_txt() {
    for (unreachable, paths) in [("skip", &["/robots.txt"][..]), ("allow", &["/robots.txt", "/feed", "/1"])] {
        for robots in [noise(), b"\x89PNG\r\n".to_vec()] {
            let world = World::news(&format!("robots.unreachable = '{unreachable}'"));
            world.publication("a.test", &["/1"], "").await;
            world.sites.serve("a.test/robots.txt", ok(robots));
            world.sites.serve("a.test/1", ok(noise()).header("content-type", "text/html"));
            world.crawl().await;
            assert_eq!(world.sites.paths("a.test"), paths);
            assert_eq!(world.kept().await, [""; 0]);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn rules_bind_whatever_type_or_rubbish_comes_with_them() {
    let rules = "User-agent: *\nDisallow: /\n";
    let utf16: Vec<u8> =
        format!("\u{feff}# 禁止\n{rules}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for robots in [
        ok(rules).header("content-type", "application/vnd.ms-excel"),
        ok([rules.as_bytes(), &noise()].concat()),
        ok(utf16),
    ] {
        let world = World::news("robots.unreachable = 'allow'");
        world.publication("a.test", &["/1"], "").await;
        world.sites.serve("a.test/robots.txt", robots);
        world.crawl().await;
        assert_eq!(world.sites.paths("a.test"), ["/robots.txt"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_304_is_believed_for_a_week_after_the_last_full_read() {
    let world = World::prices("");
    world.add("a.test/").await;
    let pages = [("a.test/sitemap.xml", sitemap(&["a.test/boot"])), ("a.test/boot", product("100"))];
    let mut full_reads = Vec::new();
    for day in 0..16 {
        for (address, reply) in pages.clone() {
            let reply = if day % 7 == 0 { reply } else { status(304) };
            world.sites.serve(address, reply.header("etag", "\"stuck\""));
        }
        world.crawl_after(DAY).await;
        let is_full =
            |(address, _): &(&str, Reply)| world.sites.last_header(address, "if-none-match").is_none();
        full_reads.extend(pages.iter().filter(|page| is_full(page)).map(|_| day));
    }
    assert_eq!(full_reads, [0, 0, 7, 7, 14, 14]);
}

#[tokio::test(start_paused = true)]
async fn a_week_that_ends_during_the_wait_for_a_request_has_ended() {
    // A run has two waits of 20 s, so the page is asked for 10 s before its week ends, or 10 s after.
    for (seconds_early, is_conditional) in [(50, true), (30, false)] {
        let world = World::prices("");
        world.shop("a.test", &["/boot"], "User-agent: *\nCrawl-delay: 20").await;
        world.sites.serve("a.test/boot", product("100").header("etag", "\"1\""));
        world.crawl().await;
        world.crawl_after(7 * DAY - Duration::from_secs(seconds_early)).await;
        assert_eq!(world.sites.last_header("a.test/boot", "if-none-match").is_some(), is_conditional);
    }
}

#[tokio::test(start_paused = true)]
async fn a_refresh_or_a_maintenance_page_is_not_an_empty_robots_txt() {
    for (robots, paths) in [
        (ok("").header("refresh", "0;url=/rules.txt"), &["/robots.txt", "/rules.txt"][..]),
        (ok("<meta http-equiv=refresh content='0;url=/rules.txt'>"), &["/robots.txt", "/rules.txt"]),
        (ok("<title>Down for maintenance</title>"), &["/robots.txt"]),
        (ok("<title>Page not found</title>"), &["/robots.txt", "/feed", "/1"]),
    ] {
        let world = World::news("robots.unreachable = 'skip'");
        world.publication("a.test", &["/1"], "").await;
        world.sites.serve("a.test/robots.txt", robots);
        world.sites.serve("a.test/rules.txt", ok("User-agent: *\nDisallow: /"));
        world.crawl().await;
        assert_eq!(world.sites.paths("a.test"), paths);
    }
}

#[tokio::test(start_paused = true)]
async fn a_304_that_says_noai_confirms_no_price() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.sites.serve("a.test/1", product("100").header("etag", "\"1\""));
    world.crawl().await;
    world.sites.serve("a.test/1", status(304).header("x-robots-tag", "noai"));
    assert_eq!(world.crawl_after(DAY).await[&Outcome::Noai], 1);
}
