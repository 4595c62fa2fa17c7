//! Sites that allow few requests.

use super::*;

/// Crawls a day on which a.test answers `allowance` requests, and 429 after that.
async fn rationed_day(world: &World, allowance: usize, refusal: &Reply) {
    world.sites.refuse_after(allowance, refusal.clone());
    world.crawl_after(DAY).await;
}

fn refusals() -> [Reply; 3] {
    [status(429).header("retry-after", "7200"), status(429), status(403)]
}

#[tokio::test(start_paused = true)]
async fn a_shop_with_more_sitemaps_than_requests_gives_all_its_prices_and_their_changes() {
    for refusal in refusals() {
        let world = World::prices("");
        shop(&world, "a.test", 14).await;
        world.sites.serve("a.test/sitemap.xml", redirect(301, "/index.xml"));
        // The first three are dead, and every other one has moved.
        let maps = ["x", "y", "z"].map(String::from).into_iter().chain((0..14).map(|map| map.to_string()));
        list(&world, "a.test/index.xml", maps.map(|map| format!("a.test/map{map}.xml")), index);
        for map in 0..14 {
            world.sites.serve(&format!("a.test/map{map}.xml"), redirect(302, &format!("/new{map}.xml")));
            let name = if map % 2 == 0 { "map" } else { "new" };
            list(&world, &format!("a.test/{name}{map}.xml"), [format!("a.test/{map}")], sitemap);
        }
        for price in ["100", "90"] {
            (0..14).for_each(|page| world.sites.serve(&format!("a.test/{page}"), product(price)));
            for _ in 0..16 {
                rationed_day(&world, 11, &refusal).await;
            }
            for page in (0..14).map(|page| format!("a.test/{page}")) {
                assert_eq!(world.history(&page).await.last().map(String::as_str), Some(price), "{page}");
                assert_eq!(gone(&world, &page).await, None);
            }
        }
        world.sites.refuse_after(usize::MAX, refusal);
        days(&world, 8).await;
        next_day(&world).await;
        assert_eq!(world.sites.paths("a.test").len(), 1 + 2 + 17 + 7 + 14, "the ration has ended");
        assert_audit_is_clean(&world).await;
    }
}

#[tokio::test(start_paused = true)]
async fn registered_pages_take_turns_on_a_site_that_allows_few_requests() {
    let world = World::prices("");
    for page in (0..12).map(|page| format!("a.test/{page}")) {
        world.sites.serve(&page, product("100"));
        world.add(&page).await;
    }
    for _ in 0..8 {
        rationed_day(&world, 6, &refusals()[0]).await;
    }
    for page in 0..12 {
        assert_eq!(world.history(&format!("a.test/{page}")).await, ["100"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_publication_with_more_feeds_than_requests_gives_its_articles() {
    let world = World::news("");
    for number in 0..12 {
        world.add(&format!("a.test/feed{number}")).await;
    }
    for edition in 1..=2 {
        for number in 0..12 {
            let story = format!("a.test/story-{edition}-{number}");
            world.sites.serve(&story, article());
            list(&world, &format!("a.test/feed{number}"), [story], feed);
        }
        for _ in 0..10 {
            rationed_day(&world, 9, &refusals()[0]).await;
        }
        assert_eq!(world.kept().await.len(), 12 * edition);
    }
    assert_audit_is_clean(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_feed_that_is_always_refused_holds_up_no_other() {
    for refusal in refusals() {
        let world = World::news("");
        for name in ["a.test/feed", "a.test/feed2"] {
            world.add(name).await;
        }
        world.sites.serve("a.test/feed2", refusal);
        let mut stories = Vec::new();
        for day in 0..16 {
            stories.push(format!("a.test/story-{day}"));
            stories.iter().for_each(|story| world.sites.serve(story, article()));
            list(&world, "a.test/feed", stories.clone(), feed);
            world.crawl_after(DAY).await;
        }
        let kept = world.kept().await.len();
        assert!(kept >= 14, "{kept} of 16: {:?}", world.sites.paths("a.test"));
    }
}
