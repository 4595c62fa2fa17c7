//! What a page's headers and tags say of its use, and the evidence for each refusal.

use futures_util::TryStreamExt;
use mannerly_crawl::audit::{Promise, explain};
use mannerly_crawl::items::{Condition, Items, Table};
use mannerly_crawl::{Article, Outcome};
use mannerly_testkit::documents::{PAYWALL, article, article_with, product};
use mannerly_testkit::sites::{Reply, ok, status, url};
use mannerly_testkit::world::{DAY, World};

use super::{breaches, stored};

const ON: &str = "signals = { tdm_reservation = true, content_usage = true, snippets = true, image_preview = true, \
                  unavailable_after = true }";
const PICTURE: &str = "<meta property='og:image' content='/share.jpg'>";

async fn crawled(settings: &str, page: Reply) -> World {
    let world = World::news(settings);
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve("a.test/1", page);
    world.crawl().await;
    world
}

async fn kept(settings: &str, page: Reply) -> Article {
    crawled(settings, page).await.articles().await.remove(0)
}

/// How the last request ended.
async fn finding(world: &World) -> (Outcome, String) {
    let last = world.store.requests().try_collect::<Vec<_>>().await.unwrap().pop().unwrap();
    (last.outcome, last.detail.unwrap_or_default())
}

/// The directives in a header, in a tag for all bots, and in a tag for ours.
fn saying(directives: &str) -> [Reply; 3] {
    let tag =
        |name| article_with("a success", &format!("{PICTURE}<meta name={name} content='{directives}'>"));
    [article_with("a success", PICTURE).header("x-robots-tag", directives), tag("robots"), tag("testbot")]
}

fn with_body(head: &str, body: &str) -> Reply {
    ok(format!("<title>Fares rise</title>{head}<article><h1>Fares rise</h1>{body}</article>"))
}

fn paragraphs(word: &str) -> String {
    let one = |day| {
        format!(
            "<p>On day {day} the harbour board met again, and spoke at length of the {word} and its cost.</p>"
        )
    };
    (1..6).map(one).collect()
}

#[tokio::test(start_paused = true)]
async fn a_refusal_names_its_header_or_tag_for_articles_and_products_alike() {
    let tags = [
        ("<meta name=TestBot content='noindex, NoAI'>", Outcome::Noai, "meta tag TestBot: noindex, NoAI"),
        ("<meta name=tdm-reservation content=1>", Outcome::Noai, "meta tag tdm-reservation: 1"),
        (PAYWALL, Outcome::Paywall, "JSON-LD isAccessibleForFree: false"),
        (
            "<meta property=article:content_tier content=locked>",
            Outcome::Paywall,
            "meta tag article:content_tier: locked",
        ),
        (
            "<meta name=robots content='unavailable_after: 2030-01-31'>",
            Outcome::Unavailable,
            "robots meta tag: unavailable_after: 2030-01-31T00:00:00Z",
        ),
    ];
    let headers = [
        ("x-robots-tag", "testbot: noai", "header X-Robots-Tag: testbot: noai"),
        ("tdm-reservation", "1", "header tdm-reservation: 1"),
        ("content-usage", "train-ai=n, ai-use=n", "header Content-Usage: train-ai=n, ai-use=n"),
    ];
    let tags = tags.map(|(tag, outcome, detail)| (article_with("secretword", tag), outcome, detail));
    let headers = headers.map(|(name, value, detail)| (article().header(name, value), Outcome::Noai, detail));
    for (page, outcome, detail) in
        tags.into_iter().chain(headers).chain([(status(402), Outcome::PaymentRequired, "")])
    {
        let news = crawled(ON, page.clone()).await;
        assert_eq!(finding(&news).await, (outcome, detail.to_owned()));
        news.crawl_again().await;
        assert_eq!(news.sites.paths("a.test"), ["/feed"], "{detail}");
        assert!(news.kept().await.is_empty() && !news.on_disk("secretword"), "{detail}");

        let shop = World::prices(
            "signals = { tdm_reservation = true, content_usage = true, unavailable_after = true }",
        );
        shop.shop("a.test", &["/1"], "").await;
        shop.sites.serve("a.test/1", page);
        shop.crawl().await;
        assert_eq!(finding(&shop).await, (outcome, detail.to_owned()));
    }
}

#[tokio::test(start_paused = true)]
async fn nothing_binds_under_a_preset_or_when_it_is_said_to_another_bot() {
    let all = "nosnippet, max-image-preview:none, unavailable_after: 2020-01-01";
    let unheeded = saying(all).map(|page| ("", page.header("content-usage", "ai-use=n")));
    let lax = saying("max-snippet:-1, max-image-preview:large, unavailable_after: never, max-snippet:many");
    let not_ours = saying(&format!("otherbot: {all}")).into_iter().chain(lax).map(|page| (ON, page));
    for (settings, page) in unheeded.into_iter().chain(not_ours) {
        let article = kept(settings, page).await;
        assert_eq!(
            (article.image_url.is_some(), article.max_snippet, article.unavailable_after),
            (true, None, None)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_page_that_allows_no_snippet_is_not_kept() {
    for page in
        ["NoSnippet", "index, max-snippet: 0", "max-snippet:200, nosnippet"].into_iter().flat_map(saying)
    {
        assert_eq!(finding(&crawled(ON, page).await).await.0, Outcome::Nosnippet);
    }
}

#[tokio::test(start_paused = true)]
async fn the_strictest_limit_binds() {
    for size in ["none", "standard"] {
        for page in saying(&format!("max-snippet:120, max-image-preview:{size}")) {
            let article =
                kept(ON, page.header("x-robots-tag", "max-snippet:300, max-image-preview:large")).await;
            assert_eq!((article.max_snippet, article.image_url), (Some(120), None));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_end_date_is_read_in_each_usual_form() {
    for date in [
        "2030-03-01T15:00:00-08:00",
        "Fri, 01 Mar 2030 23:00:00 GMT",
        "Friday, 01-Mar-30 15:00:00 PST",
        "1 Mar 2030 15:00:00 PST",
        "March 1, 2030 23:00 UTC",
    ] {
        for page in saying(&format!("noarchive, unavailable_after: {date}, max-snippet:90")) {
            let article = kept(ON, page).await;
            let end = article.unavailable_after.map(|end| end.to_string());
            assert_eq!(
                (end.as_deref(), article.max_snippet),
                (Some("2030-03-01T23:00:00Z"), Some(90)),
                "{date}"
            );
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_article_that_has_ended_is_explained_and_not_fetched_again() {
    let world = crawled(ON, article().header("x-robots-tag", "unavailable_after: 2030-02-02")).await;
    let told = async || explain(&world.store, Some(&world.policy), &url("a.test/1")).await.unwrap();
    assert!(told().await.verdict.contains("removed at 2030-02-02T00:00:00Z"));
    world.crawl_after(DAY).await;
    assert_eq!(told().await.outcome, Some(Outcome::Unavailable));
    assert!(world.kept().await.is_empty() && !world.sites.paths("a.test").contains(&"/1".to_owned()));
}

#[tokio::test(start_paused = true)]
async fn a_304_cannot_carry_a_price_past_its_end_date() {
    let world = World::prices("signals.unavailable_after = true");
    world.shop("a.test", &["/1"], "").await;
    let page = product("100").header("etag", "\"1\"").header("x-robots-tag", "unavailable_after: 2030-02-02");
    world.sites.serve("a.test/1", page);
    assert_eq!(world.crawl().await[&Outcome::FirstPrice], 1);
    assert_eq!(world.crawl_after(DAY).await[&Outcome::Unavailable], 1);
    assert_eq!(world.sites.last_header("a.test/1", "if-none-match"), None);
}

#[tokio::test(start_paused = true)]
async fn text_marked_data_nosnippet_never_reaches_the_store() {
    let body = format!(
        "<p>The ferry will cost more from May<span data-nosnippet>, a <b>secretword</b> said</span>. Fares were frozen for years.</p>\
         <div DATA-NOSNIPPET=false>{}</div>{}",
        paragraphs("secretword"),
        paragraphs("ferry")
    );
    assert!(kept("", with_body("", &body)).await.text.unwrap().contains("secretword"));
    let world = crawled(ON, with_body("", &body)).await;
    let text = world.articles().await.remove(0).text.unwrap();
    assert!(
        text.starts_with("The ferry will cost more from May. Fares were frozen for years.\n\nOn day 1"),
        "{text}"
    );
    assert!(!world.on_disk("secretword"));
}

#[tokio::test(start_paused = true)]
async fn data_nosnippet_is_not_got_round_and_hides_no_paywall() {
    let lead = "The ferry will cost more from May, the harbour board said on Monday.";
    let stated = format!(
        r#"<script type="application/ld+json">{{"@type":"NewsArticle","articleBody":"{}"}}</script>"#,
        format!("{lead} ").repeat(9)
    );
    let wall = "<div class=paywall data-nosnippet><p>Subscribe to continue reading this article.</p></div>";
    for (page, outcome) in [
        (
            with_body("", &format!("<section data-nosnippet>{}</section>", paragraphs("ferry"))),
            Outcome::Nosnippet,
        ),
        (with_body(&stated, &format!("<p data-nosnippet>{lead}</p>")), Outcome::Nosnippet),
        (with_body("", &format!("{}{wall}", paragraphs("ferry"))), Outcome::Paywall),
    ] {
        assert_eq!(finding(&crawled(ON, page).await).await.0, outcome);
    }
}

#[tokio::test(start_paused = true)]
async fn content_usage_in_robots_txt_holds_a_page_back_until_it_is_lifted_and_is_audited() {
    let world = World::news(ON);
    world.publication("a.test", &["/free", "/mine/1"], "User-agent: *\nContent-Usage: /mine/ ai-use=n").await;
    assert_eq!(world.crawl().await[&Outcome::ContentSignal], 1);
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed", "/free"]);
    let told = explain(&world.store, Some(&world.policy), &url("a.test/mine/1")).await.unwrap();
    assert!(told.verdict.ends_with("AI input: line 2: Content-Usage: /mine/ ai-use=n."), "{told:?}");

    world.sites.serve("a.test/robots.txt", ok(""));
    world.crawl_after(2 * DAY).await;
    assert_eq!((world.kept().await.len(), breaches(&world).await), (2, vec![]));

    let mut first = stored(&world, Table::Work, "robots#https://a.test/robots.txt").await.pop().unwrap();
    first.body = first.body.replace("/mine/", "/free");
    world.faults.put(&first, Condition::Always).await.unwrap();
    assert_eq!(breaches(&world).await, [(Promise::ContentUsage, "/free".to_owned())]);
}
