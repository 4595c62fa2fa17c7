//! What becomes of offers when their source is removed, or excludes them.

use super::*;

async fn exclude(world: &World, source: &str, pattern: &str) {
    let scope = Scope::new(vec![], vec![pattern.to_owned()]).unwrap();
    world.store.add_source(&url(source), source, Some(&scope)).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_removed_sources_offers_are_gone_unless_another_lists_them_and_come_back_with_it() {
    let world = World::prices("");
    shop(&world, "a.test", 4).await;
    world.sites.serve("a.test/2", redirect(301, "/moved"));
    world.sites.serve("a.test/3", redirect(301, "https://b.test/3"));
    world.sites.serve("a.test/few.xml", sitemap(&["a.test/1", "a.test/alias"]));
    world.sites.serve("a.test/alias", redirect(301, "/moved"));
    let pages = ["a.test/0", "a.test/1", "a.test/moved", "b.test/3"];
    pages.iter().for_each(|page| world.sites.serve(page, product("100")));
    world.add("a.test/few.xml").await;
    world.crawl().await;
    let removed = Some(GoneReason::SourceRemoved);
    for (source, expected) in [("a.test/", [removed, None, None, removed]), ("a.test/few.xml", [removed; 4])]
    {
        world.store.remove_source(&world.source(source).await).await.unwrap();
        next_day(&world).await;
        for (page, expected) in pages.iter().zip(expected) {
            assert_eq!(gone(&world, page).await, expected, "{page} without {source}");
        }
    }
    world.add("a.test/").await;
    next_day(&world).await;
    for page in pages {
        assert_eq!((gone(&world, page).await, world.history(page).await.len()), (None, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_source_that_is_removed_during_its_run_leaves_no_offer_behind() {
    let world = World::prices("");
    shop(&world, "a.test", 20).await;
    world.crawl().await;
    world.sites.forget();
    let remove = async {
        world.sites.until_hits("a.test", 5).await;
        world.store.remove_source(&world.source("a.test/").await).await.unwrap();
    };
    tokio::join!(world.crawl(), remove);
    for page in 0..20 {
        assert_eq!(gone(&world, &format!("a.test/{page}")).await, Some(GoneReason::SourceRemoved));
    }
}

#[tokio::test(start_paused = true)]
async fn an_excluded_page_is_gone_once_no_source_admits_it() {
    let world = World::prices("");
    shop(&world, "a.test", 3).await;
    world.sites.serve("a.test/few.xml", sitemap(&["a.test/1"]));
    world.add("a.test/few.xml").await;
    world.crawl().await;
    exclude(&world, "a.test/", "/0").await;
    assert_eq!(gone(&world, "a.test/0").await, Some(GoneReason::Excluded));
    exclude(&world, "a.test/", "/1").await;
    assert_eq!(world.crawl_after(DAY).await[&Outcome::Excluded], 1);
    assert_eq!((gone(&world, "a.test/0").await, gone(&world, "a.test/1").await), (None, None));
    exclude(&world, "a.test/few.xml", "/1").await;
    next_day(&world).await;
    assert_eq!(
        (gone(&world, "a.test/1").await, gone(&world, "a.test/2").await),
        (Some(GoneReason::Excluded), None)
    );

    // Each of two sources still has the page on its list when the other excludes it.
    for pattern in ["/none", "/1"] {
        exclude(&world, "a.test/", pattern).await;
        exclude(&world, "a.test/few.xml", pattern).await;
        next_day(&world).await;
        assert_eq!(gone(&world, "a.test/1").await.is_some(), pattern == "/1");
    }
}
