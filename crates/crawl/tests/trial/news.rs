use mannerly_crawl::Outcome;
use mannerly_testkit::documents::home;
use mannerly_testkit::sites::{ok, status};

use super::*;

#[tokio::test(start_paused = true)]
async fn a_first_look_reads_only_the_listing_and_hides_nothing_from_the_first_run() {
    let world = World::news("");
    publish(&world, 4);
    world.sites.serve("a.test/", home(&["a.test/1"], Some("/feed")));
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /4\nCrawl-delay: 9"));
    let report = look(&world, "a.test/").await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/", "/feed"]);
    assert_eq!(verdict(&report), (Verdict::Works, None));
    let found = &report.findings;
    assert_eq!((found.pages.listed, found.pages.wanted, found.requests), (4, 3, 3));
    assert_eq!(
        (found.pages.left_out[0].outcome, found.name.as_deref()),
        (Outcome::Disallowed, Some("The Ledger"))
    );
    assert_eq!(found.robots[0].rules, ["line 2: Disallow: /4"]);
    assert_eq!(kinds_stored(&world).await, ACCOUNT);

    world.add("a.test/").await;
    world.crawl().await;
    assert_eq!(world.sites.last_header("a.test/feed", "if-none-match"), None);
    assert_eq!(world.kept().await, ["a.test/1", "a.test/2", "a.test/3"]);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn no_article_is_fetched_twice_by_trials_and_runs_in_any_order() {
    let world = World::news("");
    publish(&world, 7);
    let named = [(SourceField::Credit, "Our Ledger")];
    let (first, second) =
        tokio::join!(try_with(&world, "a.test/feed", &named, true), sample(&world, "a.test/feed"));
    for report in [&first, &second] {
        assert_eq!((verdict(report), report.findings.samples.len()), ((Verdict::Works, None), 3));
    }
    assert_eq!(first.findings.samples[0].article.as_ref().unwrap().publication, "Our Ledger");
    assert!(world.store.sources().await.unwrap().is_empty());

    world.add("a.test/feed").await;
    assert_eq!(world.crawl().await[&Outcome::Kept], 1);
    let again = try_with(&world, "a.test/feed", &[(SourceField::TextSelector, "p")], true).await;
    assert!(
        again.findings.samples.is_empty()
            && again.judgement.advice[0].contains("no name or selector was tried")
    );
    assert_eq!(world.source("a.test/feed").await.text_selector(), None);

    let mut articles = world.sites.paths("a.test");
    articles.retain(|path| path.len() == 2);
    articles.sort();
    assert_eq!(articles, numbered("/", 7));
    assert_eq!(world.articles().await.len(), 7);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn trials_do_not_use_up_the_tries_of_an_article_behind_a_wall() {
    let world = World::news("");
    publish(&world, 1);
    world.sites.serve_in_turn("a.test/1", [status(403).header("cf-mitigated", "challenge"), article()]);
    assert_eq!(verdict(&sample(&world, "a.test/feed").await), (Verdict::Fails, Some(Cause::Challenge)));
    for _ in 0..3 {
        let report = sample(&world, "a.test/feed").await;
        assert_eq!(verdict(&report), (Verdict::Fails, Some(Cause::Challenge)));
    }
    assert!(world.kept().await.is_empty());
    world.add("a.test/feed").await;
    world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/1"]);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn the_first_run_is_reckoned_without_what_the_sample_has_settled() {
    let world = World::news("");
    publish(&world, 5);
    world.sites.serve_in_turn("a.test/2", [status(403).header("cf-mitigated", "challenge"), article()]);
    let found = sample(&world, "a.test/feed").await.findings;
    assert_eq!((found.pages.wanted, found.pages.fetched), (5, 2));
    world.add("a.test/feed").await;
    assert_eq!(world.crawl().await[&Outcome::Kept], found.run.unwrap().pages);
}

#[tokio::test(start_paused = true)]
async fn going_on_without_robots_txt_is_said() {
    let world = World::news("");
    publish(&world, 1);
    world.sites.serve("a.test/robots.txt", status(500));
    let report = look(&world, "a.test/feed").await;
    assert_eq!(verdict(&report), (Verdict::Works, None));
    assert!(report.judgement.advice[0].contains("goes on without it"));
}

#[tokio::test(start_paused = true)]
async fn articles_on_other_sites_keep_to_those_sites_rules() {
    let world = World::news("");
    world.publication("paused.test", &["/1"], "").await;
    world.store.pause_source(&world.source("paused.test/feed").await).await.unwrap();
    world.store.add_opt_out(&"out.test".parse().unwrap()).await.unwrap();
    world.sites.serve("a.test/feed", feed(&["out.test/1", "paused.test/1", "b.test/1", "b.test/2"]));
    world.sites.serve("b.test/robots.txt", ok("User-agent: *\nDisallow: /2"));
    world.sites.serve("b.test/1", article());
    let Report { findings, judgement } = look(&world, "a.test/feed").await;
    assert_eq!((findings.pages.unchecked, &*judgement.reason), (3, "It lists 3 articles."));
    assert!(judgement.advice[0].contains("may forbid 3 listed pages"));
    let Report { findings, judgement } = sample(&world, "a.test/feed").await;
    assert_eq!(judgement.verdict, Verdict::Partly);
    assert!(findings.pages.left_out.iter().any(|it| it.example == url("b.test/2")));
    assert!(world.sites.hits("out.test").is_empty() && world.sites.hits("paused.test").is_empty());
    assert_eq!(world.sites.paths("b.test"), ["/robots.txt", "/1"]);
    assert_clean_audit(&world).await;
}
