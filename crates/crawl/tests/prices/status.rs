use mannerly_crawl::status::{Concern, Health, Status};
use mannerly_crawl::{Outcome, OutcomeGroup, Scheduler};
use mannerly_testkit::documents::{feed, sitemap};
use mannerly_testkit::sites::{ok, status};
use mannerly_testkit::world::{DAY, World};
use tokio_util::sync::CancellationToken;

async fn read(world: &World) -> Status {
    Status::read(&world.store, Some(&world.policy)).await.unwrap()
}

fn concerns(status: &Status) -> Vec<(Concern, &str)> {
    status.warnings.iter().map(|it| (it.concern, it.site.as_ref().map_or("", |site| site.as_str()))).collect()
}

#[tokio::test(start_paused = true)]
async fn a_run_is_seen_as_it_goes_beside_the_one_before() {
    let world = World::prices("");
    world.shop("a.test", &["/1", "/2", "/3", "/4", "/5"], "").await;
    assert_eq!(read(&world).await.sites[0].health, Health::New);
    world.crawl().await;
    world.sites.forget();
    let (stop, midway) = (CancellationToken::new(), async {
        world.sites.until_hits("a.test", 5).await;
        read(&world).await
    });
    let (_, status) = tokio::join!(world.work(&stop), midway);
    let (run, previous) = (status.run.unwrap(), status.previous_run.unwrap());
    assert_eq!((run.number, run.sites_left, run.tally.of(OutcomeGroup::Kept)), (2, 1, 2));
    assert_eq!((previous.number, previous.tally.requests), (1, 7));
    assert_eq!((status.sites[0].health, status.sites[0].pages), (Health::Crawling, Some(5)));
    let after = read(&world).await;
    assert_eq!((after.sites[0].health, concerns(&after)), (Health::Healthy, vec![]));
}

#[tokio::test(start_paused = true)]
async fn a_shop_that_stops_giving_prices_is_pointed_out_until_it_starts_again() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.shop("b.test", &["/1"], "").await;
    world.crawl().await;
    world.sites.serve_in_turn("b.test/1", [ok("<h1>Boot</h1>"), mannerly_testkit::documents::product("90")]);
    world.crawl_after(DAY).await;
    let status = read(&world).await;
    assert_eq!(concerns(&status), [(Concern::Stopped, "b.test")]);
    assert_eq!(
        (status.sites[0].health, status.sites[0].trouble),
        (Health::Stopped, Some(Outcome::NoProductData))
    );
    world.crawl_after(DAY).await;
    assert_eq!(concerns(&read(&world).await), []);
}

#[tokio::test(start_paused = true)]
async fn a_quiet_day_is_no_warning_but_a_dead_feed_a_wall_or_a_long_silence_is() {
    let world = World::news("");
    for host in ["quiet.test", "dead.test", "walled.test"] {
        world.publication(host, &["/1"], "").await;
    }
    world.crawl().await;
    world.crawl_after(DAY).await;
    assert_eq!(concerns(&read(&world).await), []);
    world.sites.serve("dead.test/feed", status(500));
    world.sites.serve("walled.test/feed", feed(&["walled.test/2", "walled.test/3"]));
    ["walled.test/2", "walled.test/3"].iter().for_each(|page| world.sites.serve(page, status(403)));
    world.crawl_after(DAY).await;
    world.crawl_after(DAY).await;
    assert_eq!(
        concerns(&read(&world).await),
        [(Concern::Stopped, "dead.test"), (Concern::Stopped, "walled.test")]
    );
    world.crawl_after(30 * DAY).await;
    assert!(concerns(&read(&world).await).contains(&(Concern::Stopped, "quiet.test")));
}

#[tokio::test(start_paused = true)]
async fn a_shop_is_too_big_by_its_own_crawl_delay_or_by_max_pages() {
    let world = World::prices("fetch.max_pages = 300\npace.max_backoff = '1h'");
    for (host, pages, robots) in [
        ("slow.test", 200, "User-agent: *\nCrawl-delay: 500"),
        ("fine.test", 200, ""),
        ("tiny.test", 80, "User-agent: *\nCrawl-delay: 1500"),
        ("vast.test", 301, ""),
    ] {
        world.shop(host, &[], robots).await;
        let listed: Vec<String> = (0..pages).map(|page| format!("{host}/{page}")).collect();
        world.sites.serve(
            &format!("{host}/sitemap.xml"),
            sitemap(&listed.iter().map(String::as_str).collect::<Vec<_>>()),
        );
        listed.iter().for_each(|page| world.sites.serve(page, status(503).header("retry-after", "9000")));
    }
    world.crawl().await;
    let status = read(&world).await;
    let too_big: Vec<_> = status.warnings.iter().filter(|it| it.concern == Concern::TooBig).collect();
    let [slow, tiny, vast] = too_big[..] else { panic!("{:?}", status.warnings) };
    assert!(slow.message.contains("200 pages take at least 27 hours at one request every 500 s"), "{slow:?}");
    assert!(tiny.message.contains("80 pages take at least 33 hours"), "{tiny:?}");
    assert!(vast.message.contains("301 pages are over fetch.max_pages"), "{vast:?}");
}

#[tokio::test(start_paused = true)]
async fn a_paused_or_opted_out_site_has_not_stopped() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.shop("b.test", &["/1"], "").await;
    world.crawl().await;
    world.store.pause_source(&world.source("a.test/").await).await.unwrap();
    world.store.add_opt_out(&"b.test".parse().unwrap()).await.unwrap();
    world.crawl_after(DAY).await;
    world.store.set_paused(true).await.unwrap();
    let status = read(&world).await;
    assert_eq!(
        status.sites.iter().map(|site| site.health).collect::<Vec<_>>(),
        [Health::Paused, Health::OptedOut]
    );
    assert_eq!(concerns(&status), [(Concern::Paused, "")]);
}

#[tokio::test(start_paused = true)]
async fn a_scheduled_run_that_never_began_is_pointed_out() {
    let world = World::prices("");
    let scheduler = Scheduler::new(world.store.clone(), world.policy.clone());
    scheduler.start_if_scheduled(world.store.now()).await.unwrap();
    assert_eq!(concerns(&read(&world).await), []);
    tokio::time::sleep(2 * DAY).await;
    assert_eq!(concerns(&read(&world).await), [(Concern::Overdue, "")]);
    scheduler.start_if_scheduled(world.store.now()).await.unwrap();
    assert_eq!(concerns(&read(&world).await), []);
}

#[tokio::test(start_paused = true)]
async fn a_shop_whose_pages_all_say_zero_has_stopped_giving_prices() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.crawl().await;
    world.sites.serve("a.test/1", mannerly_testkit::documents::product("0"));
    world.crawl_after(DAY).await;
    world.crawl_after(DAY).await;
    assert_eq!(concerns(&read(&world).await), [(Concern::Stopped, "a.test")]);
}

#[tokio::test(start_paused = true)]
async fn a_run_whose_totals_have_expired_is_not_shown_as_one_that_did_nothing() {
    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.crawl().await;
    world.crawl_after(29 * DAY).await;
    let previous = async || read(&world).await.previous_run;
    assert_eq!(previous().await.unwrap().tally.requests, 3);
    tokio::time::sleep(2 * DAY).await;
    assert!(previous().await.is_none());
}
