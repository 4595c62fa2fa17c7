use mannerly_crawl::audit::{Explanation, explain};
use mannerly_crawl::{ArticleId, Draft, Outcome, Review, ReviewStanding};
use mannerly_rules::Scope;
use mannerly_testkit::documents::{PAYWALL, article, article_with, feed};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{ok, redirect, status, url};
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;

async fn assert_explained(
    world: &World,
    address: &str,
    outcome: Option<Outcome>,
    words: &str,
) -> Explanation {
    let found = explain(&world.store, Some(&world.policy), &url(address)).await.unwrap();
    assert!(found.outcome == outcome && found.verdict.contains(words), "{found:#?}");
    found
}

#[tokio::test(start_paused = true)]
async fn requested_addresses_are_explained_also_when_the_log_has_gone() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/pay", "/moved", "/down"], "User-agent: *\nAllow: /1").await;
    world.sites.serve("a.test/pay", article_with("paid", PAYWALL));
    world.sites.serve("a.test/moved", redirect(301, "https://b.test/new"));
    world.sites.serve("b.test/new", article());
    world.sites.serve("a.test/down", status(500));
    world.crawl().await;

    let kept = assert_explained(
        &world,
        "http://www.a.test/1?utm_source=x#top",
        Some(Outcome::Kept),
        "removed at 2030-05-02",
    )
    .await;
    assert!(kept.events[0].what.contains("line 2: Allow: /1"), "{kept:#?}");
    let failed = assert_explained(&world, "a.test/down", Some(Outcome::ServerError), "may try again").await;
    assert_eq!(failed.events.len(), 3);
    assert_explained(&world, "a.test/feed", Some(Outcome::ListingRead), "Requested and read").await;
    for _ in 0..2 {
        assert_explained(&world, "a.test/pay", Some(Outcome::Paywall), "behind a paywall").await;
        assert_explained(&world, "a.test/moved", Some(Outcome::Kept), "redirects to https://b.test/new")
            .await;
        sleep(100 * DAY).await;
    }
    assert_explained(&world, "a.test/1", Some(Outcome::Kept), "has been removed").await;
}

#[tokio::test(start_paused = true)]
async fn addresses_that_were_passed_over_are_explained_after_everything_has_changed() {
    let world = World::news("fetch.max_pages = 1");
    let paths = ["/new", "/old", "/private/1", "/tag/x", "/report.pdf"];
    world.publication("a.test", &paths, "# hello\nUser-agent: *\nDisallow: /private").await;
    let scope = Scope::new(Vec::new(), vec!["/tag/".to_owned()]).unwrap();
    world.store.add_source(&url("a.test/feed"), "a.test/feed", Some(&scope)).await.unwrap();
    world.crawl().await;
    world.sites.serve("a.test/robots.txt", ok(""));
    world.sites.serve("a.test/feed", feed(&["a.test/new"]));
    world.store.add_source(&url("a.test/feed"), "a.test/feed", Some(&Scope::default())).await.unwrap();
    world.crawl_after(2 * DAY).await;

    let closed =
        assert_explained(&world, "a.test/private/1", Some(Outcome::Disallowed), "line 3: Disallow: /private")
            .await;
    assert!(closed.now[0].contains("allows it"), "{closed:#?}");
    assert_explained(&world, "a.test/old", Some(Outcome::OverMaxPages), "fetch.max_pages").await;
    assert_explained(&world, "a.test/tag/x", Some(Outcome::Excluded), "excluded by /tag/").await;
    assert_explained(&world, "a.test/report.pdf", Some(Outcome::File), "Not requested").await;
}

#[tokio::test(start_paused = true)]
async fn addresses_that_were_never_listed_are_explained_by_what_stands_in_their_way() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "User-agent: TestBot\nDisallow: /private").await;
    world.crawl().await;
    world.store.add_opt_out(&"b.test".parse().unwrap()).await.unwrap();
    world.store_as(Role::OptoutApi).take_down(&url("a.test/1")).await.unwrap();

    assert_explained(&world, "a.test/private/9", Some(Outcome::Disallowed), "line 2: Disallow: /private")
        .await;
    assert_explained(&world, "news.b.test/1", Some(Outcome::OptedOut), "b.test is on the opt-out list").await;
    assert_explained(&world, "a.test/logo.png", Some(Outcome::File), "picture").await;
    assert_explained(&world, "a.test/1", None, "Taken down").await;
    let unknown = assert_explained(&world, "c.test/1", None, "no source listed it").await;
    assert!(unknown.now.contains(&"No source is registered on c.test.".to_owned()), "{unknown:#?}");
}

#[tokio::test(start_paused = true)]
async fn a_shop_page_is_explained_by_its_latest_news() {
    let world = World::prices("");
    world.shop("a.test", &["/1", "/2"], "").await;
    world.crawl().await;
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /2"));
    world.crawl_after(DAY).await;
    assert_eq!(
        assert_explained(&world, "a.test/1", Some(Outcome::PriceConfirmed), "unchanged").await.events.len(),
        2
    );
    assert_explained(&world, "a.test/2", Some(Outcome::Disallowed), "Not requested again").await;
}

#[tokio::test(start_paused = true)]
async fn more_skips_than_one_record_holds_are_all_kept() {
    let world = World::prices("fetch.max_pages = 1");
    let paths: Vec<String> = (0..9000).map(|number| format!("a.test/{number}")).collect();
    world.shop("a.test", &["/0"], "").await;
    let listed: Vec<&str> = paths.iter().map(String::as_str).collect();
    world.sites.serve("a.test/sitemap.xml", mannerly_testkit::documents::sitemap(&listed));
    world.crawl().await;
    for address in ["a.test/1", "a.test/8000", "a.test/8001", "a.test/8999"] {
        assert_explained(&world, address, Some(Outcome::OverMaxPages), "Not requested").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_kept_article_is_explained_with_what_became_of_its_summary() {
    let world = World::news("");
    world.publication("a.test", &["/story", "/held", "/off", "/copy", "/waiting"], "").await;
    world.crawl().await;
    let id = |address| ArticleId::of(&url(address));
    for (address, standing, reason, words) in [
        ("a.test/story", ReviewStanding::Story, None, "served as a story"),
        (
            "a.test/held",
            ReviewStanding::Held,
            Some("two drafts failed"),
            "held, so the app does not get it: two drafts failed (a wrong year)",
        ),
        (
            "a.test/off",
            ReviewStanding::OffTopic,
            Some("no keyword"),
            "off the topic, so the app does not get it: no keyword",
        ),
        (
            "a.test/copy",
            ReviewStanding::DuplicateOf(id("a.test/story")),
            None,
            "a copy of https://a.test/story",
        ),
        ("a.test/waiting", ReviewStanding::Waiting, Some("the model is away"), "waiting for its summary"),
    ] {
        let mut draft = Draft::new("Fewer choices".into(), "Prices changed.".into(), None, world.store.now());
        draft.faults.extend((standing == ReviewStanding::Held).then(|| "a wrong year".to_owned()));
        let mut review = Review::default();
        (review.standing, review.reason, review.drafts) = (standing, reason.map(str::to_owned), vec![draft]);
        world.store.save_review(&id(address), &review).await.unwrap();
        assert_explained(&world, address, Some(Outcome::Kept), words).await;
    }
}

#[tokio::test(start_paused = true)]
async fn an_address_that_gave_nothing_is_explained_with_its_next_try() {
    let world = World::news("schedule = { times = ['06:00'], timezone = 'UTC' }");
    world.publication("a.test", &["/gone", "/down", "/empty"], "").await;
    world.sites.serve("a.test/gone", status(404));
    world.sites.serve("a.test/down", status(500));
    world.sites.serve("a.test/empty", ok(""));
    world.crawl().await;
    assert_explained(&world, "a.test/gone", Some(Outcome::NotFound), "never fetched again").await;
    assert_explained(&world, "a.test/down", Some(Outcome::ServerError), "2030-02-01 06:00 UTC").await;
    for words in ["1 of its 3 tries", "2 of its 3 tries", "never fetched again"] {
        assert_explained(&world, "a.test/empty", Some(Outcome::ErrorPage), words).await;
        world.crawl_again().await;
    }
    world.store.pause_source(&world.source("a.test/feed").await).await.unwrap();
    assert_explained(&world, "a.test/down", Some(Outcome::ServerError), "not tried while this stands").await;

    let world = World::prices("");
    world.shop("a.test", &["/1"], "").await;
    world.sites.serve("a.test/1", ok("<h1>Boot</h1>"));
    for _ in 0..2 {
        world.crawl_after(DAY).await;
        assert_explained(&world, "a.test/1", Some(Outcome::NoProductData), "rest ends at 2030-03-04").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_purge_is_told_from_a_takedown_and_both_from_a_block_on_nothing() {
    let domain = "a.test".parse().unwrap();
    let (news, shop) = (World::news(""), World::prices(""));
    news.publication("a.test", &["/1", "/2"], "").await;
    shop.shop("a.test", &["/1", "/2"], "").await;
    for world in [&news, &shop] {
        world.crawl().await;
        world.store_as(Role::OptoutApi).take_down(&url("a.test/2")).await.unwrap();
        world.store_as(Role::OptoutApi).take_down(&url("a.test/never")).await.unwrap();
        world.store.add_opt_out(&domain).await.unwrap();
        world.store_as(Role::OptoutApi).purge_articles(&domain).await.unwrap();
        world.store_as(Role::OptoutApi).purge_prices(&domain).await.unwrap();
        for _ in 0..2 {
            assert_explained(world, "a.test/1", None, "Purged with its whole domain").await;
            let removed = assert_explained(world, "a.test/2", None, "what was kept from it is removed").await;
            assert!(removed.verdict.starts_with("Taken down"), "{removed:#?}");
            assert_explained(world, "a.test/never", None, "nothing had been kept there").await;
            world.crawl_after(100 * DAY).await;
        }
    }
    assert_explained(&news, "a.test/unlisted", Some(Outcome::OptedOut), "No request is on record").await;
    shop.store.remove_opt_out(&domain).await.unwrap();
    shop.crawl_again().await;
    let back = assert_explained(&shop, "a.test/1", Some(Outcome::FirstPrice), "kept").await;
    assert!(back.events[0].what.starts_with("Purged"), "{back:#?}");
}
