//! A guid that gets a new address.

use mannerly_crawl::items::{Items, Table};
use mannerly_news::StoryChangeKind::{Added, Replaced};
use mannerly_news::{Action, Articles, Effect, Retraction};
use mannerly_testkit::documents::PAYWALL;
use mannerly_testkit::sites::{ok, redirect, status};
use mannerly_testkit::world::DAY;

use super::*;

#[tokio::test(start_paused = true)]
async fn a_new_address_replaces_the_story_and_the_app_is_told_once() {
    let world = mill("").await;
    world.store.mark_shown(&url("a.test/old"), None).await.unwrap();
    publish(&world, &[("h", "a.test/chess", CHESS), ("g", "a.test/new", STAYS)]);
    assert_eq!(run(&world).await.len(), 2);
    for _ in 0..2 {
        assert_eq!(served(&world).await, [CHESS.0, STAYS.0]);
        assert_eq!(run(&world).await, NOTHING);
    }
    assert_eq!(told(&world, "a.test/old").await, [Added, Replaced]);
    assert_eq!(told(&world, "a.test/new").await, [Added]);
    let removals = world.store.removals(0, 9).await.unwrap();
    let removals: Vec<_> = removals.into_iter().map(|it| (it.id, it.retraction)).collect();
    assert_eq!(removals, [(id("a.test/old"), Some(Retraction::Replaced))]);
    let history = record(&world, "a.test/old").await.review.unwrap().history;
    assert_eq!(history[0].served.as_ref().unwrap().headline, CLOSES.0);
    assert_eq!(before_editor(&world).await, NOTHING);
    assert_explained(&world, "a.test/old", &["was replaced at 2030-02-01T02", "by https://a.test/new"]).await;
}

#[tokio::test(start_paused = true)]
async fn every_format_names_its_entries() {
    let formats = [
        "<feed><entry/><entry><id>x</id></entry><entry><id>urn:g</id><link href='LINK'/>\
         <updated>2030-01-31T10:00:00Z</updated></entry></feed>",
        "<rss><channel><item/><item><guid>x</guid></item><item><link>LINK</link>\
         <guid>https://a.test/?p=7</guid><pubDate>31 Jan 2030</pubDate></item></channel></rss>",
        "<rdf:RDF><channel/><item rdf:about='urn:g'><link>LINK</link><dc:date>2030-01-31</dc:date></item></rdf:RDF>",
        r#"{"version":"https://jsonfeed.org/version/1","items":[{"id":7,"url":"LINK","date_published":"2030-01-31"}]}"#,
    ];
    for format in formats {
        let world = World::news("");
        world.add("a.test/feed").await;
        // A retraction need share no word with what it retracts.
        for (address, piece) in [("https://a.test/old", CLOSES), ("https://a.test/new", FERRY)] {
            world.sites.serve("a.test/feed", ok(format.replace("LINK", address)));
            world.sites.serve(address, piece.page());
            run(&world).await;
            assert_eq!(served(&world).await, [piece.0], "{format}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_entry_can_move_on_leave_the_feed_and_move_back() {
    let world = mill("").await;
    for (address, piece, requests) in
        [("a.test/new", STAYS, 1), ("a.test/newer", SOLD, 1), ("a.test/old", CLOSES, 0)]
    {
        publish(&world, &[("g", address, piece)]);
        assert_eq!(run(&world).await.len(), requests);
        assert_eq!(served(&world).await, [piece.0]);
        if address == "a.test/newer" {
            assert_eq!(record(&world, address).await.review.unwrap().replaces, Some(id("a.test/new")));
            publish(&world, &[]);
            run(&world).await;
        }
    }
    run(&world).await;
    assert_eq!(served(&world).await, [CLOSES.0]);
}

#[tokio::test(start_paused = true)]
async fn a_feed_that_puts_one_guid_on_several_entries_replaces_nothing() {
    let world = started("", &[("g", "a.test/old", CLOSES), ("g", "a.test/chess", CHESS)]).await;
    // Not even once it lists one entry at a time.
    for entry in [("g", "a.test/ferry", FERRY), ("g", "a.test/sold", SOLD), ("g", "a.test/new", STAYS)] {
        publish(&world, &[entry]);
        run(&world).await;
    }
    assert_eq!(served(&world).await.len(), 5);
    assert_before_editor(&world, "a.test/new, but that feed gives one guid to several articles").await;
}

#[tokio::test(start_paused = true)]
async fn guids_that_are_positions_replace_nothing() {
    let world = started("", &[("1", "a.test/old", CLOSES), ("2", "a.test/chess", CHESS)]).await;
    publish(&world, &[("1", "a.test/ferry", FERRY), ("2", "a.test/old", CLOSES)]);
    assert_eq!(run(&world).await, ["/ferry"]);
    assert_eq!((served(&world).await.len(), before_editor(&world).await.len()), (3, 0));
}

#[tokio::test(start_paused = true)]
async fn where_most_entries_move_at_once_only_like_replaces_like() {
    let first = [("1", "a.test/1", CLOSES), ("2", "a.test/2", CHESS), ("3", "a.test/3", FERRY)];
    let world = started("", &first).await;
    publish(&world, &[("1", "a.test/4", STAYS), ("2", "a.test/5", FERRY), ("3", "a.test/6", CHESS)]);
    run(&world).await;
    assert_eq!(served(&world).await, [FERRY.0, FERRY.0, CHESS.0, CHESS.0, STAYS.0]);
}

#[tokio::test(start_paused = true)]
async fn the_old_story_stays_before_the_editor_until_the_new_address_gives_an_article() {
    for obstacle in ["server error", "robots.txt"] {
        let world = mill("robots.max_age = '1m'").await;
        publish(&world, &[("g", "a.test/new", STAYS)]);
        match obstacle {
            "robots.txt" => world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /new")),
            _ => world.sites.serve("a.test/new", status(500)),
        }
        assert_eq!(run(&world).await.is_empty(), obstacle == "robots.txt");
        assert_eq!(served(&world).await, [CLOSES.0]);
        assert_before_editor(&world, obstacle).await;

        world.sites.serve("a.test/robots.txt", ok(""));
        world.sites.serve("a.test/new", STAYS.page());
        assert_eq!(run(&world).await, ["/new"]);
        assert_eq!(served(&world).await, [STAYS.0]);
        assert_eq!(before_editor(&world).await, NOTHING);
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_outlasts_a_304_and_an_address_that_gave_nothing() {
    let world = mill("").await;
    publish(&world, &[("g", "a.test/new", STAYS)]);
    world.sites.serve("a.test/new", STAYS.with(PAYWALL));
    run(&world).await;
    assert_before_editor(&world, "paywall").await;

    let feed = rss(&[item("g", "a.test/newer", SOLD.0, DATED)]).header("etag", "\"1\"");
    world.sites.serve_in_turn("a.test/feed", [feed, status(304)]);
    world.sites.serve("a.test/newer", status(500));
    run(&world).await;
    world.sites.serve("a.test/newer", SOLD.page());
    assert_eq!(run(&world).await, ["/newer"]);
    assert_eq!(served(&world).await, [SOLD.0]);
}

#[tokio::test(start_paused = true)]
async fn an_address_that_leads_to_the_old_article_replaces_nothing() {
    let world = mill("").await;
    publish(&world, &[("g", "a.test/old?utm_source=rss", CLOSES)]);
    assert_eq!(run(&world).await, NOTHING);
    publish(&world, &[("g", "a.test/short", STAYS)]);
    world.sites.serve("a.test/short", redirect(301, "/old"));
    assert_eq!(run(&world).await, ["/short"]);
    assert_eq!(served(&world).await, [CLOSES.0]);
    assert_before_editor(&world, STAYS.0).await;
}

#[tokio::test(start_paused = true)]
async fn a_second_feed_that_lags_or_leads_changes_nothing() {
    let world = mill("").await;
    world.add("a.test/feed2").await;
    publish_at(&world, "a.test/feed2", &[("x", "a.test/old", CLOSES)]);
    run(&world).await;
    let steps = [
        ("a.test/feed", ("g", "a.test/new", STAYS), STAYS),
        ("a.test/feed", ("g", "a.test/newer", SOLD), SOLD),
        ("a.test/feed2", ("x", "a.test/new", STAYS), SOLD),
        ("a.test/feed2", ("x", "a.test/newer", SOLD), SOLD),
    ];
    for (feed, entry, current) in steps {
        publish_at(&world, feed, &[entry]);
        run(&world).await;
        assert_eq!(served(&world).await, [current.0], "{feed} {}", entry.1);
    }
}

#[tokio::test(start_paused = true)]
async fn only_a_publishers_own_feed_replaces_its_stories() {
    // The first is a feed service, which lists one site. The second is an aggregator.
    for (other, is_own) in [("b.test/chess", true), ("c.test/chess", false)] {
        let world = started("", &[("g", "b.test/old", CLOSES), ("h", other, CHESS)]).await;
        publish(&world, &[("g", "b.test/new", STAYS), ("h", other, CHESS)]);
        run(&world).await;
        assert_eq!(served(&world).await.contains(&CLOSES.0.to_owned()), !is_own);
        assert_eq!(before_editor(&world).await.len(), usize::from(!is_own));
    }
    // A feed may move its own host's article elsewhere, but not a neighbour's.
    for (old, stories) in [("a.test/old", 1), ("neighbour.a.test/old", 2)] {
        let world = started("", &[("g", old, CLOSES)]).await;
        publish(&world, &[("g", "local.a.test/new", STAYS)]);
        run(&world).await;
        assert_eq!(served(&world).await.len(), stories);
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_address_gets_no_request_after_a_takedown_or_an_opt_out() {
    for is_takedown in [true, false] {
        let world = mill("").await;
        publish(&world, &[("g", "a.test/new", STAYS)]);
        match is_takedown {
            true => world.store.take_down(&url("a.test/new")).await.unwrap(),
            false => world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap(),
        };
        assert_eq!(run(&world).await, NOTHING);
    }
}

#[tokio::test(start_paused = true)]
async fn a_replaced_text_expires_on_time() {
    let world = mill("keep.unshown = '3d'").await;
    publish(&world, &[("g", "a.test/new", STAYS)]);
    world.crawl_after(2 * DAY).await;
    assert!(world.on_disk("close in March"));
    world.crawl_after(2 * DAY).await;
    assert!(!world.on_disk("close in March") && world.on_disk("stay open"));
}

#[tokio::test(start_paused = true)]
async fn a_new_address_does_not_bring_back_a_hidden_story() {
    let world = mill("").await;
    let hide = |_: &ArticleRecord, review: &mut mannerly_crawl::Review| {
        review.standing = ReviewStanding::Hidden;
        Ok::<_, ()>(Effect::Changed)
    };
    let hiding = (Action::Hidden, Some("Ann"));
    Articles::new(&world.store).amend(&id("a.test/old"), None, hiding, hide).await.unwrap().unwrap();
    publish(&world, &[("g", "a.test/new", STAYS)]);
    run(&world).await;
    assert_eq!(served(&world).await, NOTHING);
    assert_eq!(record(&world, "a.test/new").await.standing(), Some(&ReviewStanding::Hidden));
}

#[tokio::test(start_paused = true)]
async fn a_takedown_of_the_new_address_leaves_its_title_nowhere() {
    let world = mill("").await;
    publish(&world, &[("g", "a.test/new", STAYS)]);
    run(&world).await;
    world.store.take_down(&url("a.test/new")).await.unwrap();
    for table in [Table::Records, Table::Texts, Table::Work] {
        let items = world.faults.scan(table, None, usize::MAX).await.unwrap();
        assert!(items.iter().all(|item| !item.body.contains("not close")), "{table:?}");
    }
}
