use std::time::Duration;

use mannerly_crawl::status::Health::{Crawling, Failing, Healthy, New, OptedOut, Stopped};
use mannerly_testkit::documents::{article, product};
use mannerly_testkit::sites::status;
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{expect, read};

async fn with_a_dead_feed(settings: &str) -> World {
    let world = World::news(settings);
    world.add("a.test/feed").await;
    world.crawl().await;
    world
}

#[tokio::test(start_paused = true)]
async fn the_next_try_follows_the_schedule_and_a_pause() {
    let world = with_a_dead_feed("schedule = { times = ['06:00'], timezone = 'UTC' }").await;
    expect(&world, "a.test", Failing, &[&["2030-02-01 06:00 UTC, if `mannerly serve` is running"]]).await;
    world.scheduler().start_if_scheduled(world.store.now()).await.unwrap();
    let warning = expect(&world, "a.test", Failing, &[&["(scheduled for 2030-02-01 06:00 UTC)"]]).await;
    let json = serde_json::to_value(&warning[0]).unwrap();
    assert_eq!(
        ["concern", "site", "url", "cause", "next_try_at"].map(|field| json[field].as_str().unwrap()),
        ["failing", "a.test", "https://a.test/feed", "not_found", "2030-02-01T06:00:00Z"]
    );
    world.store.set_paused(true).await.unwrap();
    assert_eq!(
        expect(&world, "a.test", Failing, &[&["once crawling is resumed"]]).await[0].next_try_at,
        None
    );

    let world = with_a_dead_feed("schedule.times = []").await;
    expect(&world, "a.test", Failing, &[&["none is scheduled"]]).await;
}

#[tokio::test(start_paused = true)]
async fn a_held_site_is_tried_in_the_first_run_after_its_hold() {
    let world = World::news("schedule = { times = ['06:00', '18:00'], timezone = 'UTC' }");
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve_in_turn("a.test/1", [status(429).header("retry-after", "36000"), article()]);
    for pause in [Duration::ZERO, DAY / 4] {
        world.crawl_after(pause).await;
        let words = ["hold ends at 2030-02-01 10:00 UTC", "scheduled for 2030-02-01 18:00 UTC"];
        expect(&world, "a.test", Failing, &[&words]).await;
    }
    assert!(world.sites.hits("a.test").is_empty());
    world.crawl_after(DAY / 2).await;
    expect(&world, "a.test", Healthy, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_warning_goes_with_an_opt_out_and_the_opt_out_leaves_none_behind() {
    let (world, domain) = (with_a_dead_feed("").await, "a.test".parse().unwrap());
    world.store.add_opt_out(&domain).await.unwrap();
    expect(&world, "a.test", OptedOut, &[]).await;
    world.crawl_after(DAY).await;
    world.store.remove_opt_out(&domain).await.unwrap();
    expect(&world, "a.test", New, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_warning_stands_during_a_run_until_the_site_gives_and_nothing_past_is_in_the_future() {
    let world = World::prices("");
    let pages = ["a.test/1", "a.test/2", "a.test/3"];
    world.shop("a.test", &["/1", "/2", "/3"], "").await;
    world.crawl().await;
    pages.iter().for_each(|page| world.sites.serve(page, status(404)));
    world.crawl_after(DAY).await;
    expect(&world, "a.test", Stopped, &[&["3 pages"]]).await;
    pages.iter().for_each(|page| world.sites.serve(page, product("90").after(5)));
    sleep(DAY).await;
    world.sites.forget();
    let watch = async {
        world.sites.until_hits("a.test", 3).await;
        expect(&world, "a.test", Crawling, &[&["stopped giving prices", "in the run that is going"]]).await;
        world.sites.until_hits("a.test", 4).await;
        sleep(Duration::from_secs(1)).await;
        expect(&world, "a.test", Crawling, &[]).await;
        let status = read(&world).await;
        assert!(status.sites[0].last_kept_at.unwrap() < status.at, "{status:#?}");
    };
    let stop = CancellationToken::new();
    tokio::join!(world.work(&stop), watch).0.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_lifted_rule_is_noticed_when_the_warning_says() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "User-agent: *\nDisallow: /1").await;
    world.crawl().await;
    let words = ["Disallow: /1", "our copy of the rules expires at 2030-02-02 00:00"];
    let promised = expect(&world, "a.test", Failing, &[&words]).await[0].next_try_at.unwrap();
    world.publication("a.test", &["/1"], "").await;
    world.crawl_after(promised.duration_since(world.store.now()).try_into().unwrap()).await;
    expect(&world, "a.test", Healthy, &[]).await;
}
