use mannerly_testkit::documents::{PAYWALL, article_with, home, index};
use mannerly_testkit::sites::{Reply, ok, status};

use super::*;

fn forbidding() -> Reply {
    ok("User-agent: *\nDisallow: /")
}

fn challenge() -> Reply {
    status(403).header("cf-mitigated", "challenge")
}

fn shell() -> Reply {
    ok("<title>Loading</title><div id=app></div><script src=/app.js></script>")
}

async fn assert_fails(world: World, address: &str, changes: Vec<(&str, Reply)>, cause: Cause) {
    changes.into_iter().for_each(|(path, reply)| world.sites.serve(&format!("a.test{path}"), reply));
    let report = sample(&world, address).await;
    assert_eq!(verdict(&report), (Verdict::Fails, Some(cause)), "{report:#?}");
    assert!(!report.judgement.advice.is_empty() && report.judgement.reason.contains("a.test"));
    if matches!(cause, Cause::Paywall | Cause::Signal) {
        assert_eq!(
            verdict(&look(&world, address).await),
            verdict(&report),
            "the article is not fetched again"
        );
    }
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_publication_that_gives_nothing_is_told_why() {
    let noai = "<meta name=robots content=noai>";
    let shops = ok("User-agent: *\nDisallow: /checkout");
    for (address, changes, cause) in [
        ("a.test/feed", vec![("/robots.txt", forbidding())], Cause::Robots),
        ("a.test/feed", vec![("/robots.txt", ok("User-agent: *\nDisallow: /1"))], Cause::Robots),
        ("a.test/feed", vec![("/feed", status(403))], Cause::Forbidden),
        ("a.test/feed", vec![("/feed", challenge())], Cause::Challenge),
        ("a.test/feed", vec![("/feed", status(0)), ("/robots.txt", status(0))], Cause::Unreachable),
        ("a.test/gone", vec![], Cause::NotFound),
        ("a.test/", vec![("/", home(&[], None))], Cause::NoFeed),
        ("a.test/feed", vec![("/feed", index(&["a.test/sitemap.xml"]))], Cause::NoFeed),
        ("a.test/feed", vec![("/feed", feed(&[]))], Cause::UndatedFeed),
        ("a.test/", vec![("/", home(&[], None)), ("/robots.txt", shops)], Cause::WrongJob),
        ("a.test/feed", vec![("/1", article_with("paid", PAYWALL))], Cause::Paywall),
        ("a.test/feed", vec![("/1", article_with("ours", noai))], Cause::Signal),
        ("a.test/feed", vec![("/1", shell())], Cause::NeedsScripts),
        ("a.test/feed", vec![("/1", product("5"))], Cause::WrongJob),
    ] {
        let world = World::news("");
        publish(&world, 1);
        assert_fails(world, address, changes, cause).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_shop_that_gives_nothing_is_told_why() {
    let dated = "<meta property=article:published_time content=2030-01-20T10:00:00Z>";
    let text = numbered("The council met again, and talked long about point ", 12).join(".\n");
    let story = mannerly_testkit::documents::report("A long night", &text, dated);
    let unpriced = r#"<script type="application/ld+json">{"@type":"Product","name":"Boot",
        "offers":{"@type":"Offer","availability":"InStock"}}</script>"#;
    for (address, changes, cause) in [
        ("a.test/", vec![("/robots.txt", forbidding())], Cause::Robots),
        ("a.test/", vec![("/robots.txt", challenge()), ("/sitemap.xml", challenge())], Cause::Challenge),
        ("a.test/", vec![("/sitemap.xml", status(404))], Cause::NoSitemap),
        ("a.test/", vec![("/p/1", challenge())], Cause::Challenge),
        ("a.test/", vec![("/p/1", shell())], Cause::NeedsScripts),
        ("a.test/", vec![("/p/1", ok(unpriced))], Cause::NoPrice),
        ("a.test/", vec![("/p/1", article())], Cause::NoProductData),
        ("a.test/", vec![("/p/1", story)], Cause::WrongJob),
        ("a.test/feed", vec![("/feed", feed(&["a.test/1"]))], Cause::WrongJob),
        ("a.test/p/9", vec![], Cause::NotFound),
    ] {
        let world = World::prices("");
        stock(&world, 1);
        assert_fails(world, address, changes, cause).await;
    }
}

#[tokio::test(start_paused = true)]
async fn the_operators_own_settings_are_named_when_they_leave_nothing() {
    let world = World::news("");
    publish(&world, 2);
    for (setting, cause) in
        [((SourceField::Include, "/sport/"), Cause::Patterns), ((SourceField::MaxAge, "1h"), Cause::TooOld)]
    {
        let report = try_with(&world, "a.test/feed", &[setting], true).await;
        assert_eq!(verdict(&report), (Verdict::Fails, Some(cause)));
    }
    let report = try_with(&world, "a.test/feed", &[(SourceField::TextSelector, ".gone")], true).await;
    assert_eq!(verdict(&report), (Verdict::Partly, Some(Cause::Selectors)));
    assert_eq!(world.kept().await.len(), 2);
}

#[tokio::test(start_paused = true)]
async fn a_broken_feed_whose_home_page_stands_in_works_in_part() {
    let world = World::news("");
    world.sites.serve("a.test/", home(&["a.test/1"], None));
    assert_eq!(verdict(&look(&world, "a.test/feed").await), (Verdict::Partly, Some(Cause::NotFound)));
}

#[tokio::test(start_paused = true)]
async fn a_site_that_opted_out_gets_no_request() {
    for world in [World::news(""), World::prices("")] {
        world.store.add_opt_out(&"a.test".parse().unwrap()).await.unwrap();
        assert_eq!(verdict(&look(&world, "www.a.test/").await), (Verdict::Fails, Some(Cause::OptedOut)));
        assert!(world.sites.hits("a.test").is_empty());
    }
}
