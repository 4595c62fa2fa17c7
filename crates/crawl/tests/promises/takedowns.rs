//! A takedown finds a page by any address that it is known by, takes no other, and lasts.

use futures_util::TryStreamExt;
use mannerly_crawl::{ArticleId, Outcome, Takedown};
use mannerly_testkit::documents::{feed, product, sitemap};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{Reply, ok, redirect, url};
use mannerly_testkit::world::{DAY, World};

fn story(title: &str, words: &str, head: &str) -> Reply {
    let paragraph = format!(
        "<p>The council met on Tuesday to talk about {words}, and agreed after a long evening to leave \
         the matter to a committee, which is to report before the winter.</p>"
    );
    ok(format!("<title>{title}</title>{head}<article><h1>{title}</h1>{}</article>", paragraph.repeat(4)))
}

fn canonical(address: &str) -> String {
    format!("<link rel=canonical href='{}'>", url(address))
}

/// Lists and crawls pages of a.test, each with its address for a title and for its words.
async fn publish(world: &World, pages: &[(&str, &str)]) {
    for (address, head) in pages {
        world.sites.serve(address, story(address, address, head));
    }
    list(world, &pages.iter().map(|(address, _)| *address).collect::<Vec<_>>()).await;
}

async fn list(world: &World, addresses: &[&str]) {
    world.sites.serve("a.test/feed", feed(addresses));
    world.add("a.test/feed").await;
    world.crawl_again().await;
}

async fn take_down(world: &World, address: &str) -> Takedown {
    world.store_as(Role::OptoutApi).takedowns().take_down_address(&url(address)).await.unwrap()
}

fn removed(addresses: &[&str]) -> Takedown {
    Takedown::Removed(addresses.iter().map(|address| url(address)).collect())
}

#[tokio::test(start_paused = true)]
async fn an_article_is_found_however_its_address_is_written() {
    for (kept, asked) in [
        ("a.test/bridge?mod=rss", "a.test/bridge"),
        ("a.test/bridge", "a.test/bridge?mod=rss"),
        ("a.test/2026/bridge?mod=hp_lead1", "a.test/2026/bridge/?mod=hp_lead2"),
        ("a.test/bridge?zx=91", "a.test/bridge?gift=a1"),
        ("a.test/story?id=5&mod=rss", "a.test/story?id=5"),
        ("a.test/?p=77&zx=1", "a.test/index.php?p=77"),
        ("a.test/bridge/", "http://www.a.test/bridge#top"),
        ("a.test/bridge", "m.a.test/bridge/"),
        ("m.a.test/bridge?m=1", "a.test/bridge/amp/"),
    ] {
        let world = World::news("");
        publish(&world, &[(kept, ""), ("a.test/ferry", "")]).await;
        assert_eq!(take_down(&world, asked).await, removed(&[kept]), "{asked}");
        assert_eq!(world.kept().await, ["a.test/ferry"]);
        assert!(!world.on_disk(&format!("about {kept}")));
        assert_eq!(world.store.removals(0, 9).await.unwrap()[0].url, url(kept));
        for again in [kept, asked] {
            assert_eq!(take_down(&world, again).await, Takedown::RemovedEarlier, "{again}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn another_pages_address_removes_nothing_and_blocks_only_itself() {
    for (kept, asked, later) in [
        ("a.test/story?id=5", "a.test/story?id=6", "a.test/story?id=7"),
        ("a.test/story?id=5", "a.test/story", "a.test/story?id=7"),
        ("a.test/?p=77", "a.test/", "a.test/?p=78"),
        ("a.test/view?a=bridge", "a.test/view?a=ferry", "a.test/view?a=tunnel"),
        ("a.test/2026/item.php?ref=A1", "a.test/2026/item.php?ref=A2", "a.test/2026/item.php?ref=A3"),
        ("a.test/bridge", "blog.a.test/bridge", "a.test/bridge-2"),
        ("a.test/news/bridge", "a.test/news/", "a.test/news/ferry"),
    ] {
        let world = World::news("");
        publish(&world, &[(kept, "")]).await;
        assert_eq!(take_down(&world, asked).await, Takedown::NothingKept, "{asked}");
        assert_eq!(take_down(&world, asked).await, Takedown::NothingKept);
        publish(&world, &[(later, ""), (asked, "")]).await;
        assert_eq!(world.kept().await.len(), 2, "{later}");
        assert_eq!(world.sites.hits("test").len(), 2, "only the feed and {later}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_is_found_by_the_addresses_that_it_states_and_that_lead_to_it() {
    let head = canonical("a.test/2026/bridge")
        + "<link rel='shortlink' href='/s/77'><meta property='og:url' content='https://a.test/share/bridge'>";
    for asked in ["m.a.test/2026/bridge/", "a.test/s/77", "a.test/share/bridge", "a.test/go/77/?ref=rss"] {
        let world = World::news("");
        world.sites.serve("a.test/go/77", redirect(302, "/?p=77"));
        world.sites.serve("a.test/?p=77", story("Bridge", "the bridge", &head));
        world.sites.serve("a.test/2026/bridge", story("Bridge", "the old bridge", ""));
        list(&world, &["a.test/go/77", "a.test/2026/bridge"]).await;
        assert!(world.store.takedown_reach(&url(asked)).await.unwrap().contains(&url("a.test/?p=77")));
        assert!(matches!(take_down(&world, asked).await, Takedown::Removed(both) if both.len() == 2));
        assert_eq!(world.kept().await, [""; 0], "{asked}");
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_does_not_return_under_another_address() {
    let (world, head) = (World::news(""), canonical("a.test/2026/bridge"));
    world.sites.serve("a.test/?p=77", story("Bridge", "the bridge", &head));
    list(&world, &["a.test/?p=77"]).await;
    assert!(
        world.store_as(Role::DataApi).take_down_by_id(&ArticleId::of(&url("a.test/?p=77"))).await.unwrap()
    );
    assert_eq!(take_down(&world, "a.test/2026/tunnel").await, Takedown::NothingKept);

    world.sites.serve("a.test/rewritten", story("The bridge again", "the whole bridge", &head));
    world.sites.serve("a.test/renamed", story("A new headline", "the bridge", ""));
    world.sites.serve("a.test/?p=78", story("Tunnel", "the tunnel", &canonical("a.test/2026/tunnel")));
    world.sites.serve("b.test/reprint", story("Bridge", "the bridge", &head));
    let spellings = ["a.test/2026/bridge", "m.a.test/2026/bridge/?edition=feed", "a.test/?p=77&mod=rss"];
    let others = ["a.test/rewritten", "a.test/renamed", "a.test/?p=78", "b.test/reprint"];
    list(&world, &[&spellings[..], &others].concat()).await;
    assert_eq!(world.sites.paths("a.test"), ["/feed", "/rewritten", "/renamed", "/?p=78"]);
    assert_eq!(world.kept().await, ["b.test/reprint"]);
    assert!(!world.on_disk("the whole bridge"));
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
}

#[tokio::test(start_paused = true)]
async fn a_canonical_address_counts_only_within_its_site_and_for_one_page() {
    for shared in ["a.test/", "a.test/news/", "a.test/2026/a-pinned-story", "b.test/2026/original"] {
        let (world, head) = (World::news(""), canonical(shared));
        publish(&world, &[("a.test/1", &head), ("a.test/2", &head), ("b.test/2026/original", "")]).await;
        assert_eq!(take_down(&world, "a.test/1").await, removed(&["a.test/1"]), "{shared}");
        publish(&world, &[("a.test/3", &head)]).await;
        assert_eq!(world.kept().await, ["a.test/2", "a.test/3", "b.test/2026/original"], "{shared}");
        take_down(&world, shared).await;
        publish(&world, &[("a.test/4", &head)]).await;
        assert_eq!(world.kept().await[..3], ["a.test/2", "a.test/3", "a.test/4"], "{shared}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_section_that_only_one_article_has_claimed_so_far_does_not_block_the_next() {
    let (world, head) = (World::news(""), canonical("a.test/news/"));
    publish(&world, &[("a.test/1", &head)]).await;
    take_down(&world, "a.test/1").await;
    world.sites.serve("a.test/1-again", story("a.test/1", "other words", &head));
    world.sites.serve("a.test/2", story("Ferry", "the ferry", &head));
    list(&world, &["a.test/1-again", "a.test/2"]).await;
    assert_eq!(world.kept().await, ["a.test/2"]);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_that_is_cut_short_is_finished_by_the_next() {
    for writes in 0.. {
        let world = World::news("");
        world.sites.serve("a.test/?p=77", story("Bridge", "the bridge", &canonical("a.test/2026/bridge")));
        world.sites.serve("a.test/2026/bridge", story("Bridge", "the bridge", ""));
        list(&world, &["a.test/?p=77", "a.test/2026/bridge"]).await;
        if !world.crashes_after(writes, take_down(&world, "a.test/?p=77")).await {
            return assert!(writes > 10);
        }
        assert_ne!(take_down(&world, "a.test/?p=77").await, Takedown::NothingKept, "{writes}");
        assert_eq!(world.kept().await, [""; 0], "{writes}");
        assert!(!world.on_disk("about the bridge"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_takedown_during_the_request_keeps_the_article_from_being_kept() {
    let world = World::news("");
    world.sites.serve("a.test/?p=77", story("Bridge", "the bridge", &canonical("a.test/bridge")).after(5));
    let meanwhile = async {
        world.sites.until_hits("a.test", 3).await;
        take_down(&world, "a.test/bridge").await
    };
    assert_eq!(tokio::join!(list(&world, &["a.test/?p=77"]), meanwhile).1, Takedown::NothingKept);
    assert_eq!(world.kept().await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn the_nearest_kept_pages_are_those_most_like_the_address() {
    let world = World::news("");
    world.sites.serve("a.test/?p=9", story("Harbour tunnel opens", "the tunnel", ""));
    list(&world, &["a.test/?p=9"]).await;
    let pages = ["a.test/news/ferry-fares", "a.test/news/bridge-closed", "b.test/news/brigde-closed"];
    publish(&world, &pages.map(|address| (address, ""))).await;
    for (asked, nearest) in
        [("a.test/news/brigde-closed", "a.test/news/bridge-closed"), ("a.test/harbour-tunnel", "a.test/?p=9")]
    {
        let found = world.store.takedowns().nearest_kept(&url(asked), 9).await.unwrap();
        assert_eq!((&found[0].url, found.len()), (&url(nearest), 3));
    }
}

#[tokio::test(start_paused = true)]
async fn a_product_page_loses_its_history_and_is_left_alone() {
    let world = World::prices("");
    world.shop("a.test", &["/boot/", "/sock"], "").await;
    world.crawl().await;
    world.sites.serve("a.test/boot/", product("90"));
    world.crawl_again().await;
    assert_eq!(world.store.changes(0, 9).await.unwrap().changes.len(), 1);
    assert_eq!(
        world.store.takedowns().nearest_kept(&url("a.test/boots"), 1).await.unwrap()[0].url,
        url("a.test/boot/")
    );

    assert_eq!(take_down(&world, "m.a.test/boot?variant=2").await, removed(&["a.test/boot/"]));
    assert_eq!(take_down(&world, "a.test/hat").await, Takedown::NothingKept);
    world.shop("a.test", &["/boot/", "/boot", "/hat/", "/old-boot", "/sock"], "").await;
    world.sites.serve("a.test/old-boot", redirect(301, "/boot/"));
    world.add("a.test/boot/?ref=rss").await;
    assert_eq!(world.crawl_again().await[&Outcome::TakenDown], 5);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/sitemap.xml", "/old-boot", "/sock"]);
    world.crawl_after(40 * DAY).await;
    assert!(!world.sites.paths("a.test").iter().any(|path| path.starts_with("/boot")));

    let prices: Vec<_> = world.store.prices().map_ok(|price| price.url).try_collect().await.unwrap();
    assert_eq!(prices, [url("a.test/sock")]);
    assert_eq!(world.store.changes(0, 9).await.unwrap().changes.len(), 0);
    assert_eq!(world.store.search_products("boot", None, 9).await.unwrap().hits.len(), 1);
    assert_eq!(take_down(&world, "a.test/boot/").await, Takedown::RemovedEarlier);
}

#[tokio::test(start_paused = true)]
async fn a_product_is_found_where_it_moved_but_the_next_model_stays() {
    let world = World::prices("");
    world.shop("a.test", &["/boot", "/boot-2025"], "").await;
    world.crawl().await;
    let next = r#"{"@type":"Product","name":"Boot II","offers":{"price":"120","priceCurrency":"NOK"}}"#;
    world.sites.serve("a.test/boot-2026", ok(format!("<script type='application/ld+json'>{next}</script>")));
    world.sites.serve("a.test/boot-2025", redirect(301, "/boot-2026"));
    world.sites.serve("a.test/shoes/boot", product("100"));
    world.sites.serve("a.test/boot", redirect(301, "/shoes/boot"));
    world.crawl_again().await;
    assert!(matches!(take_down(&world, "a.test/shoes/boot").await, Takedown::Removed(it) if it.len() == 2));
    assert_eq!(take_down(&world, "a.test/boot-2025").await, removed(&["a.test/boot-2025"]));
    assert_eq!(world.history("a.test/boot-2026").await, ["120"]);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_during_a_visit_is_not_undone_by_it() {
    for runs_before in [0, 1] {
        let world = World::prices("");
        world.shop("a.test", &["/boot"], "").await;
        for _ in 0..runs_before {
            world.crawl().await;
        }
        world.sites.forget();
        world.sites.serve("a.test/sitemap.xml", sitemap(&["a.test/boot"]));
        world.sites.serve("a.test/boot", product("90").after(5));
        let meanwhile = async {
            world.sites.until_hits("a.test", 3).await;
            take_down(&world, "a.test/boot/").await
        };
        tokio::join!(world.crawl(), meanwhile);
        assert_eq!(world.history("a.test/boot").await, [""; 0]);
    }
}

#[tokio::test(start_paused = true)]
async fn different_pages_with_one_address_are_left_for_a_person() {
    let new = canonical("a.test/2026/new");
    for pages in [
        [("a.test/2026/new", &*new), ("a.test/2026/old", &*new)],
        [("a.test/2026/read?source=ap", ""), ("a.test/2026/read?source=ntb", "")],
    ] {
        let world = World::news("");
        publish(&world, &pages).await;
        assert_eq!(take_down(&world, pages[0].0).await, Takedown::RemovedInPart(vec![url(pages[0].0)]));
        assert_eq!(world.kept().await, [pages[1].0]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_sections_address_and_title_do_not_make_its_articles_one() {
    let world = World::news("");
    for address in ["a.test/1", "a.test/2"] {
        world.sites.serve(address, story("Local News", address, &canonical("a.test/news")));
    }
    world.sites.serve("a.test/sport?nr=5", story("Sport", "a match", ""));
    list(&world, &["a.test/1", "a.test/2", "a.test/sport?nr=5"]).await;
    assert_eq!(take_down(&world, "a.test/1").await, removed(&["a.test/1"]));
    assert_eq!(take_down(&world, "a.test/sport").await, Takedown::NothingKept);
    assert_eq!(world.kept().await, ["a.test/2", "a.test/sport?nr=5"]);
}

#[tokio::test(start_paused = true)]
async fn a_product_is_found_by_its_canonical_address_and_does_not_return_under_another() {
    let world = World::prices("");
    world.shop("a.test", &["/sale/products/pan", "/kettle"], "").await;
    let offer = r#"{"@type":"Product","name":"Pan","offers":{"price":"90","priceCurrency":"NOK"}}"#;
    let pan = || {
        ok(format!("{}<script type='application/ld+json'>{offer}</script>", canonical("a.test/products/pan")))
    };
    world.sites.serve("a.test/sale/products/pan", pan());
    world.crawl().await;
    assert_eq!(take_down(&world, "a.test/products/pan").await, removed(&["a.test/sale/products/pan"]));

    world.shop("a.test", &["/new/products/pan", "/kettle"], "").await;
    world.sites.serve("a.test/new/products/pan", pan());
    world.crawl_after(DAY).await;
    world.crawl_after(DAY).await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/sitemap.xml", "/kettle"]);
    assert!(world.history("a.test/new/products/pan").await.is_empty());
}
