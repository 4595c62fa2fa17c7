use std::sync::atomic::Ordering::SeqCst;

use mannerly_crawl::{Outcome, RunEnd, RunError};
use mannerly_testkit::documents::{article, feed};
use mannerly_testkit::sites::redirect;
use mannerly_testkit::world::World;
use tokio_util::sync::CancellationToken;

#[tokio::test(start_paused = true)]
async fn an_opt_out_covers_subdomains_and_redirects_but_no_lookalike() {
    let world = World::news("");
    world.store.add_opt_out(&"HTTPS://WWW.Gone.test/about".parse().unwrap()).await.unwrap();
    for host in ["gone.test", "blog.gone.test", "begone.test"] {
        world.publication(host, &["/1", "/2"], "").await;
    }
    world.sites.serve("begone.test/2", redirect(302, "https://blog.gone.test/1"));
    world.crawl().await;
    assert_eq!(world.sites.paths("gone.test"), [""; 0]);
    assert_eq!(world.kept().await, ["begone.test/1"]);
}

#[tokio::test(start_paused = true)]
async fn one_that_comes_during_a_wait_stops_the_very_next_request() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2", "/3"], "").await;
    let domain = "a.test".parse().unwrap();
    let opt_out = async {
        world.sites.until_hits("a.test", 3).await;
        world.store.add_opt_out(&domain).await.unwrap();
    };
    tokio::join!(world.crawl(), opt_out);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1"]);

    world.store.remove_opt_out(&domain).await.unwrap();
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed", "/2", "/3"]);
}

#[tokio::test(start_paused = true)]
async fn no_request_is_made_while_the_list_cannot_be_read() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2"], "").await;
    let fail = async {
        world.sites.until_hits("a.test", 3).await;
        world.faults.opt_outs_unreadable.store(true, SeqCst);
    };
    let stop = CancellationToken::new();
    let (ended, ()) = tokio::join!(world.work(&stop), fail);
    assert!(matches!(ended, Err(RunError::SiteAbandoned { .. })), "{ended:?}");
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1"]);
}

#[tokio::test(start_paused = true)]
async fn a_pause_stops_a_run_and_keeps_its_place() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2"], "").await;
    let pause = async {
        world.sites.until_hits("a.test", 3).await;
        world.store.set_paused(true).await.unwrap();
    };
    let stop = CancellationToken::new();
    assert_eq!(tokio::join!(world.work(&stop), pause).0.unwrap(), RunEnd::Paused);
    assert!(matches!(world.work(&stop).await, Err(RunError::Paused)));
    world.store.set_paused(false).await.unwrap();
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/2"]);
}

#[tokio::test(start_paused = true)]
async fn a_paused_site_gets_no_request_through_another_sites_links_until_it_is_resumed() {
    let world = World::news("robots.unreachable = 'allow'");
    world.publication("paused.test", &[], "").await;
    world.publication("a.test", &["/away"], "").await;
    world.publication("b.test", &["/1"], "").await;
    world.sites.serve("a.test/feed", feed(&["www.paused.test/1", "a.test/away"]));
    world.sites.serve("a.test/away", redirect(301, "https://paused.test/2"));
    world.sites.serve("b.test/robots.txt", redirect(301, "https://paused.test/b.txt"));
    ["www.paused.test/1", "paused.test/2"].iter().for_each(|address| world.sites.serve(address, article()));
    let paused = world.source("paused.test/feed").await;
    world.store.pause_source(&paused).await.unwrap();
    assert_eq!(world.crawl().await[&Outcome::SitePaused], 2);
    assert_eq!(world.sites.paths("paused.test"), [""; 0]);
    assert_eq!(world.sites.paths("b.test"), ["/robots.txt"]);

    world.store.resume_source(&paused).await.unwrap();
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["b.test/1", "paused.test/2", "www.paused.test/1"]);
}
