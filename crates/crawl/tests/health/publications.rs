use mannerly_crawl::status::Health::{Failing, Healthy, Stopped, Troubled};
use mannerly_testkit::documents::{PAYWALL, article, article_with, feed};
use mannerly_testkit::sites::{ok, redirect, status};
use mannerly_testkit::world::{DAY, World};

use super::{expect, read};

const TEN: [&str; 10] = ["/0", "/1", "/2", "/3", "/4", "/5", "/6", "/7", "/8", "/9"];

#[tokio::test(start_paused = true)]
async fn a_site_that_has_given_nothing_is_failing_until_it_gives() {
    let world = World::news("");
    let walls = [
        ("forbidden.test", status(403), "forbidden (403)"),
        ("paywall.test", article_with("paid", PAYWALL), "paywall"),
        ("noai.test", article().header("x-robots-tag", "noai"), "noai"),
    ];
    for (host, reply, _) in &walls {
        world.publication(host, &["/1"], "").await;
        world.sites.serve(&format!("{host}/1"), reply.clone());
    }
    world.publication("barred.test", &["/a/1"], "User-agent: *\nDisallow: /a/").await;
    for _ in 0..15 {
        world.crawl_after(3 * DAY).await;
        for (host, _, cause) in &walls {
            let words = ["no articles so far", &format!("https://{host}/1"), cause, "never requested again"];
            assert_eq!(expect(&world, host, Failing, &[&words]).await[0].next_try_at, None);
        }
        expect(&world, "barred.test", Failing, &[&["barred.test/a/1", "line 2: Disallow: /a/"]]).await;
    }
    world.publication("forbidden.test", &["/2"], "").await;
    world.sites.serve("barred.test/robots.txt", ok(""));
    world.crawl_after(2 * DAY).await;
    expect(&world, "forbidden.test", Healthy, &[]).await;
    expect(&world, "barred.test", Healthy, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_site_is_stopped_in_each_outage_and_healthy_after_it_with_nothing_new() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    for (address, outage, cause) in [
        ("a.test/feed", status(500), "server error"),
        ("a.test/feed", status(404), "404"),
        ("a.test/feed", status(0), "connection reset"),
        ("a.test/robots.txt", ok("User-agent: *\nDisallow: /"), "line 2: Disallow: /"),
    ] {
        world.sites.serve(address, outage);
        for _ in 0..3 {
            world.crawl_after(DAY * 5 / 4).await;
            let words =
                ["stopped giving articles", "https://a.test/feed: ", cause, "tried again in the next run"];
            expect(&world, "a.test", Stopped, &[&words]).await;
        }
        world.publication("a.test", &["/1"], "").await;
        world.crawl_after(DAY * 5 / 4).await;
        expect(&world, "a.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_failing_article_of_ten_is_no_trouble_and_three_are_until_they_mend() {
    let world = World::news("");
    world.publication("one.test", &TEN, "").await;
    world.publication("three.test", &TEN, "").await;
    let broken = ["one.test/3", "three.test/3", "three.test/5", "three.test/7"];
    broken.iter().for_each(|page| world.sites.serve(page, status(500)));
    for _ in 0..6 {
        world.crawl_after(DAY).await;
        expect(&world, "one.test", Healthy, &[]).await;
        expect(&world, "three.test", Troubled, &[&["3 articles failed, such as https://three.test/", "5xx"]])
            .await;
    }
    broken.iter().for_each(|page| world.sites.serve(page, article()));
    world.crawl_after(DAY).await;
    expect(&world, "three.test", Healthy, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_feed_on_another_site_is_judged_by_the_articles_that_it_leads_to() {
    let world = World::news("");
    world.sites.serve("feeds.test/good", feed(&["good.test/1", "good.test/closed"]));
    world.sites.serve("good.test/robots.txt", ok("User-agent: *\nDisallow: /closed"));
    world.sites.serve("good.test/1", article());
    world.add("feeds.test/good").await;
    world.publication("walled.test", &["/1"], "").await;
    world.sites.serve("walled.test/1", redirect(302, "https://login.test/"));
    world.sites.serve("login.test/", status(401));
    for _ in 0..12 {
        world.crawl_after(DAY).await;
        expect(&world, "feeds.test", Healthy, &[]).await;
        expect(&world, "good.test", Healthy, &[]).await;
        expect(&world, "walled.test", Failing, &[&["walled.test/feed leads to login.test"]]).await;
        expect(&world, "login.test", Failing, &[&["needs a login (401)"]]).await;
    }
    world.store.remove_source(&world.source("walled.test/feed").await).await.unwrap();
    assert!(read(&world).await.warnings.is_empty());
}

#[tokio::test(start_paused = true)]
async fn a_site_whose_feed_is_served_elsewhere_keeps_its_own_health() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "User-agent: *\nDisallow: /closed").await;
    world.sites.serve("a.test/feed", redirect(301, "https://feeds.test/a"));
    world.sites.serve("feeds.test/a", feed(&["a.test/1", "a.test/closed"]));
    for _ in 0..3 {
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Healthy, &[]).await;
        expect(&world, "feeds.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_that_meets_a_wall_in_three_runs_is_one_loss() {
    let world = World::news("");
    world.publication("works.test", &TEN, "").await;
    world.crawl().await;
    world.publication("works.test", &[&TEN[..], &["/new"]].concat(), "").await;
    world.publication("closed.test", &["/new"], "").await;
    ["works.test/new", "closed.test/new"].iter().for_each(|page| world.sites.serve(page, ok("")));
    for retry in ["is tried again", "is tried again", "never requested again", "never requested again"] {
        world.crawl_after(DAY).await;
        expect(&world, "works.test", Healthy, &[]).await;
        expect(&world, "closed.test", Failing, &[&["1 article gave nothing", retry]]).await;
    }
}
