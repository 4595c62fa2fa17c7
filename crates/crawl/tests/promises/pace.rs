use mannerly_crawl::Outcome;
use mannerly_testkit::documents::{article, product};
use mannerly_testkit::sites::{Ending, redirect, status};
use mannerly_testkit::world::{DAY, World, policy};

#[tokio::test(start_paused = true)]
async fn the_hosts_of_a_site_share_one_pace_even_across_runs() {
    let world = World::news("");
    world.publication("www.a.test", &["/1"], "").await;
    world.publication("blog.a.test", &["/1"], "").await;
    world.crawl().await;
    world.crawl().await;
    assert_eq!(world.sites.waits("a.test"), [2; 7]);
}

#[tokio::test(start_paused = true)]
async fn the_wait_counts_from_the_answer() {
    let world = World::news("");
    world.publication("a.test", &["/slow", "/2"], "").await;
    world.sites.serve("a.test/slow", article().after(7));
    world.crawl().await;
    assert_eq!(world.sites.waits("a.test"), [2, 2, 9]);
}

#[tokio::test(start_paused = true)]
async fn crawl_delay_raises_the_wait_up_to_its_cap_and_never_lowers_it() {
    let world = World::news("pace.sites = { 'named.test' = '10s' }");
    for (host, delay) in
        [("slow.test", "30"), ("slower.test", "900"), ("hasty.test", "0.1"), ("named.test", "5")]
    {
        world.publication(host, &["/1"], &format!("User-agent: *\nCrawl-delay: {delay}")).await;
    }
    world.crawl().await;
    let waits = ["slow.test", "slower.test", "hasty.test", "named.test"].map(|host| world.sites.waits(host));
    assert_eq!(waits, [[30, 30], [60, 60], [2, 2], [10, 10]]);
}

#[tokio::test(start_paused = true)]
async fn a_crawl_delay_longer_than_a_turn_is_kept_and_the_work_gets_done() {
    let world = World::prices("robots.max_age = '5s'");
    world.shop("a.test", &["/1"], "User-agent: *\nCrawl-delay: 330").await;
    world.crawl().await;
    assert!(world.sites.waits("a.test").iter().all(|wait| *wait >= 330));
    assert_eq!(world.history("a.test/1").await, ["100"]);
}

#[tokio::test(start_paused = true)]
async fn a_crawl_delay_of_a_day_ends_the_sites_run_and_is_forgotten_once_lifted() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "User-agent: *\nCrawl-delay: 86400").await;
    assert!(world.crawl().await.contains_key(&Outcome::LongWait));
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt"]);
    world.shop("a.test", &["/1"], "").await;
    world.crawl_after(DAY).await;
    assert_eq!(world.sites.waits("a.test"), [2, 2]);
}

#[tokio::test(start_paused = true)]
async fn a_crawl_delay_holds_for_as_long_as_robots_txt_fails() {
    let world = World::prices("robots.unreachable = 'allow'\npace.attempts = 1");
    world.shop("a.test", &["/1"], "User-agent: *\nCrawl-delay: 19").await;
    world.crawl().await;
    world.sites.serve("a.test/robots.txt", status(503));
    for _ in 0..40 {
        world.crawl_after(DAY).await;
        assert_eq!(world.sites.waits("a.test"), [38, 19]);
    }
    world.shop("a.test", &["/1"], "").await;
    world.crawl_after(DAY).await;
    assert_eq!(world.sites.waits("a.test"), [2, 2]);
}

#[tokio::test(start_paused = true)]
async fn jitter_is_only_ever_added() {
    let world = World::new(policy("news", "pace.jitter = '5s'"));
    let paths: Vec<String> = (0..20).map(|number| format!("/{number}")).collect();
    world.publication("a.test", &paths.iter().map(String::as_str).collect::<Vec<_>>(), "").await;
    world.crawl().await;
    let waits = world.sites.waits("a.test");
    assert!(
        waits.iter().all(|wait| (2..=7).contains(wait)) && waits.iter().any(|wait| *wait > 2),
        "{waits:?}"
    );
}

#[tokio::test(start_paused = true)]
async fn backoff_doubles_and_retry_after_raises_it() {
    let world = World::prices("pace.attempts = 4");
    world.shop("a.test", &["/1"], "").await;
    let busy = status(429).header("retry-after", "100");
    world.sites.serve_in_turn("a.test/1", [status(503), status(0), busy, product("5")]);
    world.crawl().await;
    assert_eq!(world.sites.waits("a.test"), [2, 2, 4, 8, 100]);
    assert_eq!(world.history("a.test/1").await, ["5"]);
}

#[tokio::test(start_paused = true)]
async fn a_failing_page_gets_its_attempts_after_the_others_and_again_next_run() {
    let world = World::news("");
    world.publication("a.test", &["/broken", "/2"], "").await;
    world.sites.serve("a.test/broken", status(500));
    world.sites.serve("a.test/other-feed", mannerly_testkit::documents::feed(&["a.test/broken"]));
    world.add("a.test/other-feed").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test")[3..], ["/broken", "/2", "/broken", "/broken"]);
    world.sites.serve("a.test/broken", article());
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["a.test/2", "a.test/broken"]);
}

#[tokio::test(start_paused = true)]
async fn each_address_of_a_redirect_has_its_own_attempts() {
    let world = World::news("");
    world.publication("a.test", &["/old"], "").await;
    world.sites.serve_in_turn("a.test/old", [status(503), status(503), redirect(301, "/new")]);
    world.sites.serve_in_turn("a.test/new", [status(503), status(503), article()]);
    world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/new"]);
}

#[tokio::test(start_paused = true)]
async fn a_long_retry_after_holds_across_runs_for_a_day_at_most() {
    let world = World::prices("");
    world.shop("a.test", &["/1", "/2"], "").await;
    world.sites.serve_in_turn("a.test/1", [status(503).header("retry-after", "9999999"), product("5")]);
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/sitemap.xml", "/1"]);
    world.crawl_after(DAY / 2).await;
    assert_eq!(world.sites.paths("a.test"), [""; 0]);
    world.crawl_after(DAY / 2).await;
    assert_eq!(world.history("a.test/1").await, ["5"]);
}

#[tokio::test(start_paused = true)]
async fn the_breaker_needs_its_refusals_in_a_row() {
    let world = World::prices("pace.breaker = 2");
    world.shop("a.test", &["/1", "/2", "/3", "/4", "/5"], "").await;
    world.sites.serve("a.test/1", status(403));
    world.sites.serve("a.test/3", status(403));
    world.sites.serve("a.test/4", status(202).header("x-amzn-waf-action", "challenge"));
    assert_eq!(world.crawl().await[&Outcome::BreakerOpen], 1);
    assert_eq!(world.sites.paths("a.test")[2..], ["/1", "/2", "/3", "/4"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test")[2], "/5");
}

#[tokio::test(start_paused = true)]
async fn the_time_out_covers_the_body_and_the_size_limit_keeps_what_was_read() {
    let world = World::news("pace.attempts = 1\nfetch.max_bytes = 50000\nkeep.text_chars = 100");
    world.publication("a.test", &["/stalls", "/endless"], "").await;
    world.sites.serve("a.test/stalls", article().ending(Ending::Stalls));
    world.sites.serve("a.test/endless", article().ending(Ending::Endless));
    assert_eq!(world.crawl().await[&Outcome::TimedOut], 1);
    assert_eq!(world.sites.waits("a.test"), [2, 2, 24]);
    let [kept] = &world.articles().await[..] else { panic!("one article is kept") };
    assert_eq!((kept.url.path(), kept.text.as_ref().unwrap().chars().count()), ("/endless", 100));
}
