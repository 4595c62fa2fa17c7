use mannerly_crawl::Outcome;
use mannerly_testkit::documents::article;
use mannerly_testkit::sites::{Ending, ok, redirect, status};
use mannerly_testkit::world::{DAY, World};

const CLOSED: &str = "User-agent: *\nDisallow: /closed";

#[tokio::test(start_paused = true)]
async fn every_request_names_the_bot_and_robots_txt_comes_first() {
    let world = World::news("");
    world.publication("a.test", &["/open?x=1&utm_source=rss", "/closed"], CLOSED).await;
    assert_eq!(world.crawl().await[&Outcome::Disallowed], 1);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/open?x=1&utm_source=rss"]);
    for hit in world.sites.hits("a.test") {
        assert_eq!(hit.headers["user-agent"], "TestBot/1.0 (+https://bot.example/)");
        assert_eq!(hit.headers["from"], "bot@bot.example");
    }
}

#[tokio::test(start_paused = true)]
async fn it_is_read_again_when_old_and_a_lifted_rule_lets_the_article_in() {
    let world = World::news("");
    world.publication("a.test", &["/closed"], CLOSED).await;
    world.crawl().await;
    world.sites.serve("a.test/robots.txt", ok(""));
    world.crawl_again().await;
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
    world.crawl_after(DAY).await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/closed"]);
}

#[tokio::test(start_paused = true)]
async fn a_new_rule_takes_hold_within_a_run() {
    let world = World::news("robots.max_age = '5s'");
    world.publication("a.test", &["/1", "/closed"], "").await;
    world.sites.serve_in_turn("a.test/robots.txt", [ok(""), ok(CLOSED)]);
    world.crawl().await;
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/1", "/robots.txt"]);
}

#[tokio::test(start_paused = true)]
async fn an_unreachable_one_skips_the_site_or_means_no_rules() {
    let challenge = ok("").header("cf-mitigated", "challenge");
    let failures = [
        status(500),
        status(429),
        status(0),
        ok("User-agent: *").ending(Ending::Cut),
        challenge,
        redirect(302, "/robots.txt"),
    ];
    for (setting, kept) in [("skip", 1), ("allow", 1 + failures.len())] {
        let world = World::news(&format!("robots.unreachable = '{setting}'"));
        for (number, reply) in failures.iter().cloned().chain([status(403)]).enumerate() {
            world.publication(&format!("s{number}.test"), &["/1"], "").await;
            world.sites.serve(&format!("s{number}.test/robots.txt"), reply);
        }
        world.crawl().await;
        assert_eq!(world.kept().await.len(), kept, "{setting}");
    }
}

#[tokio::test(start_paused = true)]
async fn two_that_redirect_to_each_others_sites_bind_the_sites_asked() {
    let world = World::news("");
    for (host, other) in [("a.test", "b.test"), ("b.test", "a.test")] {
        world.publication(host, &["/a.test", "/b.test"], "").await;
        world
            .sites
            .serve(&format!("{host}/robots.txt"), redirect(301, &format!("https://{other}/rules.txt")));
        world.sites.serve(&format!("{other}/rules.txt"), ok(format!("User-agent: *\nDisallow: /{host}")));
    }
    world.crawl().await;
    assert_eq!(world.kept().await, ["a.test/b.test", "b.test/a.test"]);
}

#[tokio::test(start_paused = true)]
async fn each_origin_that_a_redirect_reaches_has_its_own() {
    let world = World::news("");
    world.publication("a.test", &["/1", "/2"], "").await;
    world.sites.serve("a.test/1", redirect(302, "https://www.a.test/closed"));
    world.sites.serve("a.test/2", redirect(302, "https://b.test/open"));
    world.sites.serve("www.a.test/robots.txt", ok(CLOSED));
    world.sites.serve("b.test/open", article());
    world.crawl().await;
    assert_eq!(world.sites.paths("www.a.test"), ["/robots.txt"]);
    assert_eq!(world.sites.paths("b.test"), ["/robots.txt", "/open"]);
    world.crawl_again().await;
    assert_eq!(world.sites.paths("test"), ["/feed"]);
}

#[tokio::test(start_paused = true)]
async fn one_too_large_for_an_item_is_kept_whole() {
    let world = World::news("");
    let rules: String = (0..20_000).map(|number| format!("Disallow: /x{number}\n")).collect();
    world.publication("a.test", &["/closed"], &format!("User-agent: *\n{rules}Disallow: /closed")).await;
    world.crawl().await;
    assert_eq!(world.crawl_again().await[&Outcome::Disallowed], 1);
    assert_eq!(world.sites.paths("a.test"), ["/feed"]);
}
