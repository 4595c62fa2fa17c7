use mannerly_crawl::{Outcome, RunError, SourceState};
use mannerly_rules::Scope;
use mannerly_testkit::documents::{PAYWALL, article, article_with, feed, home};
use mannerly_testkit::sites::{ok, redirect, status, url};
use mannerly_testkit::world::{World, policy};

#[tokio::test(start_paused = true)]
async fn an_article_is_fetched_once_however_its_address_changes() {
    let world = World::news("");
    world.publication("a.test", &["/1?utm_source=rss", "/missing"], "").await;
    world.sites.serve("a.test/missing", status(404));
    world.crawl().await;
    world.sites.serve("a.test/feed", feed(&["http://www.a.test/1?fbclid=x#top", "a.test/missing"]));
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
}

#[tokio::test(start_paused = true)]
async fn the_feed_supplies_the_date_and_the_credit_that_a_page_lacks() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    let kept = world.articles().await.remove(0);
    assert_eq!(kept.published.unwrap().timestamp().to_string(), "2030-01-28T10:00:00Z");
    assert_eq!(kept.publication, "The Ledger");
}

#[tokio::test(start_paused = true)]
async fn refused_pages_and_files_leave_nothing_on_disk() {
    let world = World::news("");
    world
        .publication("a.test", &["/locked", "/pay", "/meta", "/header", "/watch", "/a.PDF", "/free"], "")
        .await;
    world.sites.serve("a.test/locked", article_with("reserved", PAYWALL));
    world.sites.serve("a.test/pay", status(402));
    world.sites.serve("a.test/meta", article_with("reserved", "<meta name=robots content=noai>"));
    world.sites.serve("a.test/header", article_with("reserved", "").header("x-robots-tag", "TestBot: NoAI"));
    world.sites.serve("a.test/watch", article_with("reserved", "").header("content-type", "video/mp4"));
    let outcomes = world.crawl().await;
    let refusals = [Outcome::Paywall, Outcome::PaymentRequired, Outcome::Noai, Outcome::File];
    assert_eq!(refusals.map(|outcome| outcomes[&outcome]), [1, 1, 2, 2]);
    assert!(!world.sites.paths("a.test").contains(&"/a.PDF".to_owned()));
    assert!(world.on_disk("a success") && !world.on_disk("reserved") && !world.on_disk("the-markup"));
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
}

#[tokio::test(start_paused = true)]
async fn the_newest_come_first_and_a_304_still_brings_up_the_rest() {
    let world = World::news("fetch.max_pages = 1");
    world.publication("a.test", &["/new", "/old"], "").await;
    let listing = feed(&["a.test/new", "a.test/old"]).header("etag", "\"1\"").header("last-modified", "then");
    world.sites.serve_in_turn("a.test/feed", [listing, status(304).header("etag", "\"2\"")]);
    world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/new"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed", "/old"]);
    world.crawl_again().await;
    let sent = ["if-none-match", "if-modified-since"]
        .map(|name| world.sites.last_header("a.test/feed", name).unwrap());
    assert_eq!(sent, ["\"2\"", "then"]);
}

#[tokio::test(start_paused = true)]
async fn only_a_feed_that_moved_for_good_is_followed_at_its_new_address() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve("a.test/feed", redirect(301, "https://b.test/moved"));
    world.sites.serve("b.test/moved", redirect(302, "/today"));
    world.sites.serve("b.test/today", feed(&["a.test/1"]));
    world.crawl().await;
    world.crawl_again().await;
    assert_eq!(world.sites.paths("test"), ["/moved", "/today"]);
    assert_eq!(world.source("a.test/feed").await.feed, Some(url("b.test/moved")));
}

#[tokio::test(start_paused = true)]
async fn a_home_page_leads_to_its_feed_and_stands_in_when_that_is_empty() {
    let world = World::news("");
    world.sites.serve("a.test/", home(&["a.test/story-two"], Some("/rss")));
    world.sites.serve_in_turn("a.test/rss", [feed(&["a.test/1"]), feed(&["a.test/1"]), feed(&[])]);
    world.add("a.test/").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/", "/rss", "/1"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/rss"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/rss", "/", "/story-two"]);
}

#[tokio::test(start_paused = true)]
async fn a_home_page_whose_feed_is_missing_is_fetched_only_once() {
    let world = World::news("");
    world.sites.serve("a.test/", home(&["a.test/story-one"], Some("/rss")));
    world.add("a.test/").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/", "/rss", "/story-one"]);
}

#[tokio::test(start_paused = true)]
async fn a_first_look_without_dated_articles_rejects_until_resumed() {
    let world = World::news("");
    world.sites.serve("a.test/", home(&[], None));
    world.add("a.test/").await;
    world.crawl().await;
    world.crawl_again().await;
    let source = world.source("a.test/").await;
    assert_eq!((source.state(), world.sites.hits("a.test").len()), (SourceState::Rejected, 0));

    world.sites.serve_in_turn("a.test/", [home(&["a.test/story-one"], None), home(&[], None)]);
    world.store.resume_source(&source).await.unwrap();
    world.crawl_again().await;
    world.crawl_again().await;
    assert_eq!(world.source("a.test/").await.state(), SourceState::Active);
}

#[tokio::test(start_paused = true)]
async fn an_outage_at_the_first_look_rejects_nothing() {
    for outage in [status(503), status(0), status(403), status(404), ok("")] {
        let world = World::news("");
        world.publication("a.test", &["/1"], "").await;
        world.sites.serve("a.test/feed", outage.clone());
        world.sites.serve("a.test/", outage);
        world.crawl().await;
        let source = world.source("a.test/feed").await;
        assert!(source.state() == SourceState::New && source.reason.is_some(), "{source:?}");
        world.sites.serve("a.test/feed", feed(&["a.test/1"]));
        world.crawl_again().await;
        assert_eq!((world.kept().await.len(), world.source("a.test/feed").await.reason), (1, None));
    }
}

#[tokio::test(start_paused = true)]
async fn redirects_end_in_loops_and_are_followed_to_the_same_page() {
    let world = World::news("");
    world.publication("a.test", &["/loop", "/1"], "").await;
    world.sites.serve("a.test/loop", redirect(302, "https://b.test/loop"));
    world.sites.serve("b.test/loop", redirect(302, "https://a.test/loop"));
    world.sites.serve("a.test/1", redirect(301, "https://www.a.test/1"));
    world.sites.serve("www.a.test/1", article());
    assert_eq!(world.crawl().await[&Outcome::TooManyRedirects], 1);
    assert_eq!(world.sites.paths("test").iter().filter(|path| *path == "/loop").count(), 4);
    assert_eq!(world.kept().await, ["www.a.test/1"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("test"), ["/feed"]);
}

#[tokio::test(start_paused = true)]
async fn a_page_that_two_feeds_list_is_asked_for_once_while_its_redirect_waits_for_another_site() {
    let world = World::news("");
    world.publication("a.test", &["/away"], "").await;
    world.store.add_source(&url("a.test/sport"), "", None).await.unwrap();
    world.sites.serve("a.test/sport", feed(&["a.test/away", "a.test/1"]));
    world.sites.serve("a.test/1", article());
    world.sites.serve("a.test/away", redirect(301, "https://b.test/here"));
    world.publication("b.test", &[], "User-agent: *\nCrawl-delay: 50").await;
    world.sites.serve("b.test/here", article());
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test").iter().filter(|path| *path == "/away").count(), 1);
    assert_eq!(world.kept().await.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn patterns_and_pauses_are_obeyed() {
    let world = World::news("");
    world.publication("a.test", &["/news/1", "/news/live", "/sport/1"], "").await;
    let scope = Scope::new(vec!["/news/".into()], vec!["*live".into()]).unwrap();
    world.store.add_source(&url("a.test/feed"), "", Some(&scope)).await.unwrap();
    world.publication("b.test", &["/1"], "").await;
    world.store.pause_source(&world.source("b.test/feed").await).await.unwrap();
    world.crawl().await;
    assert_eq!(world.sites.paths("test"), ["/robots.txt", "/feed", "/news/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_news_store_is_not_crawled_for_prices() {
    let mut world = World::news("");
    world.crawl().await;
    world.policy = policy("prices", "");
    assert!(matches!(world.scheduler().start_or_join().await, Err(RunError::OtherPreset { .. })));
}

#[tokio::test(start_paused = true)]
async fn a_stray_page_in_place_of_the_feed_rejects_nothing() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve_in_turn("a.test/feed", [home(&[], None), feed(&["a.test/1"])]);
    world.sites.serve("a.test/", home(&[], None));
    world.crawl().await;
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["a.test/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_dead_feed_gives_way_to_the_next_named_and_an_undated_one_to_the_home_page() {
    let world = World::news("");
    let named =
        ["/dead", "/alive"].map(|feed| format!("<link rel=alternate type=application/rss+xml href={feed}>"));
    world.sites.serve(
        "a.test/",
        ok(format!("<html><head>{}</head><body><h1>Ledger</h1></body></html>", named.concat())),
    );
    world.sites.serve("a.test/alive", feed(&["a.test/1"]));
    world
        .sites
        .serve("b.test/feed", ok("<rss><channel><item><link>https://b.test/1</link></item></channel></rss>"));
    world.sites.serve("b.test/", home(&["b.test/story-one"], None));
    world.add("a.test/").await;
    world.add("b.test/feed").await;
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/", "/dead", "/alive", "/1"]);
    assert_eq!(world.sites.paths("b.test"), ["/robots.txt", "/feed", "/", "/story-one"]);
}

#[tokio::test(start_paused = true)]
async fn a_feeds_new_address_outlasts_a_404_there() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve_in_turn("a.test/feed", [redirect(301, "/new"), status(410)]);
    world.sites.serve_in_turn("a.test/new", [feed(&["a.test/0"]), status(404), feed(&["a.test/1"])]);
    for _ in 0..3 {
        world.crawl_again().await;
    }
    assert_eq!(world.kept().await, ["a.test/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_source_removed_during_a_wait_gets_no_more_requests() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "User-agent: *\nCrawl-delay: 20").await;
    let remove = async {
        world.sites.until_hits("a.test", 2).await;
        tokio::time::sleep(std::time::Duration::from_secs(3)).await;
        world.store.remove_source(&world.source("a.test/feed").await).await.unwrap();
    };
    tokio::join!(world.crawl(), remove);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed"]);
}
