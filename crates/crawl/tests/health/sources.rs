use mannerly_crawl::SourceState;
use mannerly_crawl::items::{Condition, Items, Range, Table};
use mannerly_crawl::status::Health::{Failing, Healthy, Rejected, Troubled};
use mannerly_testkit::documents::{article, feed, home};
use mannerly_testkit::sites::status;
use mannerly_testkit::world::{DAY, World};

use super::expect;

#[tokio::test(start_paused = true)]
async fn a_feed_that_answers_404_is_reported_so_and_read_once_it_is_mended() {
    let no_articles = home(&[], None);
    let names_it = home(&[], Some("/feed"));
    for (source, front) in [
        ("a.test/feed", no_articles),
        ("a.test/feed", status(500)),
        ("a.test/feed", names_it.clone()),
        ("a.test/", names_it),
    ] {
        let world = World::news("");
        world.sites.serve("a.test/", front);
        world.add(source).await;
        for _ in 0..3 {
            world.crawl_after(DAY).await;
            assert!(world.source(source).await.reason.unwrap().contains("404"));
            expect(&world, "a.test", Failing, &[&["https://a.test/feed", "404"]]).await;
        }
        world.sites.serve("a.test/feed", feed(&["a.test/1"]));
        world.sites.serve("a.test/1", article());
        world.crawl_after(DAY).await;
        assert_eq!((world.kept().await.len(), world.source(source).await.reason), (1, None));
        expect(&world, "a.test", Healthy, &[]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn one_dead_feed_of_two_is_that_feeds_trouble_alone() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.add("a.test/sport").await;
    for dead in [404, 500, 403, 404, 404] {
        world.sites.serve("a.test/sport", status(dead));
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Troubled, &[&["https://a.test/sport: ", "tried again"]]).await;
    }
    world.sites.serve("a.test/sport", feed(&["a.test/1"]));
    world.crawl_after(DAY).await;
    expect(&world, "a.test", Healthy, &[]).await;
}

#[tokio::test(start_paused = true)]
async fn a_dead_feed_is_reported_though_the_home_page_stands_in() {
    let world = World::news("");
    world.sites.serve("a.test/", home(&["a.test/story-one"], None));
    world.sites.serve("a.test/story-one", article());
    world.add("a.test/feed").await;
    for _ in 0..3 {
        world.crawl_after(DAY).await;
        expect(&world, "a.test", Troubled, &[&["a.test/feed: not found (404", "home page"]]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_rejection_of_format_1_gets_one_more_look() {
    let world = World::news("");
    world.publication("mended.test", &["/1"], "").await;
    world.add("dead.test/feed").await;
    world.add("undated.test/").await;
    world.sites.serve("undated.test/", home(&[], None));
    for mut item in world.faults.range(&Range::new(Table::Records, "sources", "", 9)).await.unwrap() {
        let rejected = item.body.replace(r#""standing":"new""#, r#""standing":"rejected""#);
        item.body = rejected.replace(r#""reason":null"#, r#""reason":"lists no dated articles""#);
        world.faults.put(&item, Condition::Always).await.unwrap();
    }
    assert_eq!(world.source("mended.test/feed").await.state(), SourceState::Rejected);
    world.crawl().await;
    world.crawl_after(DAY).await;
    expect(&world, "mended.test", Healthy, &[]).await;
    expect(&world, "dead.test", Failing, &[&["404"]]).await;
    expect(&world, "undated.test", Rejected, &[&["not tried again", "sources resume"]]).await;
    assert!(world.sites.hits("undated.test").is_empty());
}
