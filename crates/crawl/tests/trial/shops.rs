use mannerly_crawl::audit::explain;
use mannerly_crawl::trial::{MAX_REQUESTS, TIME};
use mannerly_testkit::documents::index;
use mannerly_testkit::sites::{ok, redirect};
use tokio::time::Instant;

use super::*;

fn with_gtin() -> mannerly_testkit::sites::Reply {
    let offer = r#"{"@type":"Offer","price":"5","priceCurrency":"NOK"}"#;
    ok(format!(
        r#"<script type="application/ld+json">{{"@type":"Product","gtin":"2000000000015","offers":{offer}}}</script>"#
    ))
}

#[tokio::test(start_paused = true)]
async fn a_shop_is_sampled_and_its_first_run_takes_as_long_as_was_said() {
    let world = World::prices("");
    stock(&world, 50);
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nCrawl-delay: 4"));
    world.sites.serve("a.test/p/6", with_gtin());
    world.sites.serve("a.test/p/16", ok("<h1>Terms of sale</h1>"));
    let report = look(&world, "a.test/").await;
    assert_eq!(world.sites.paths("a.test")[2..], ["/p/6", "/p/16", "/p/26", "/p/36", "/p/46"]);
    assert_eq!(world.sites.waits("a.test"), [4; 6]);
    assert_eq!(verdict(&report), (Verdict::Partly, Some(Cause::NoProductData)));
    let found = &report.findings;
    assert_eq!((found.share_with_price, found.share_with_gtin), (Some(0.8), Some(0.2)));
    assert_eq!((found.pages.wanted, found.pages.is_lower_bound), (50, false));
    assert_eq!(kinds_stored(&world).await, ACCOUNT);
    let explained = explain(&world.store, Some(&world.policy), &url("a.test/p/6")).await.unwrap();
    assert!(
        explained.verdict.contains("in a trial") && !explained.verdict.contains("kept"),
        "{}",
        explained.verdict
    );

    world.add("a.test/").await;
    let outcomes = world.crawl_after(2 * mannerly_testkit::world::DAY).await;
    assert_eq!(outcomes[&mannerly_crawl::Outcome::FirstPrice], 49);
    assert_eq!(world.sites.waits("a.test").iter().sum::<u64>(), found.run.as_ref().unwrap().seconds);
    assert_clean_audit(&world).await;
}

#[tokio::test(start_paused = true)]
async fn a_huge_index_is_sampled_and_its_count_called_an_estimate() {
    let world = World::prices("fetch.max_pages = 100");
    let sitemaps = numbered("a.test/map-", 200);
    world.sites.serve("a.test/sitemap.xml", index(&borrowed(&sitemaps)));
    for address in &sitemaps {
        let pages = numbered(&format!("{address}/"), 10);
        world.sites.serve(address, sitemap(&borrowed(&pages)));
        pages.iter().for_each(|page| world.sites.serve(page, product("1")));
    }
    let report = look(&world, "a.test/").await;
    let (found, pages) = (&report.findings, &report.findings.pages);
    assert_eq!((found.requests, found.unread_sitemaps), (15, 192));
    assert_eq!((pages.wanted, pages.is_lower_bound, pages.estimate), (80, true, Some(2000)));
    assert!(world.sites.paths("a.test").contains(&"/map-188".to_owned()));
    assert_eq!(verdict(&report), (Verdict::Works, None));
    assert!(report.judgement.advice[0].contains("20 runs"));

    // The pages that it wants may be in a sitemap that was not read.
    let narrow = try_with(&world, "a.test/", &[(SourceField::Include, "/map-1/")], false).await;
    assert_eq!(verdict(&narrow), (Verdict::Unknown, Some(Cause::Limit)));
}

#[tokio::test(start_paused = true)]
async fn an_index_for_each_language_leaves_requests_for_pages() {
    let world = World::prices("");
    stock(&world, 3);
    let indexes = numbered("https://a.test/language-", 20);
    indexes.iter().for_each(|address| world.sites.serve(address, index(&["a.test/sitemap.xml"])));
    let lines: Vec<String> = indexes.iter().map(|address| format!("Sitemap: {address}")).collect();
    world.sites.serve("a.test/robots.txt", ok(lines.join("\n")));
    let found = look(&world, "a.test/").await.findings;
    assert_eq!((found.samples.len(), found.pages.is_lower_bound, found.pages.estimate), (3, true, None));
}

#[tokio::test(start_paused = true)]
async fn a_shop_that_has_moved_is_counted_as_its_run_finds_it() {
    let world = World::prices("");
    stock(&world, 4);
    world.sites.serve("old.test/sitemap.xml", index(&["a.test/products.xml", "a.test/blog.xml"]));
    world.sites.serve("a.test/products.xml", sitemap(&borrowed(&numbered("a.test/p/", 4))));
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nDisallow: /p/2"));
    let found = look(&world, "old.test/").await.findings;
    assert_eq!((found.pages.listed, found.pages.wanted, found.other_sitemaps), (4, 3, 1));
    world.add("old.test/").await;
    assert_eq!(world.crawl().await[&mannerly_crawl::Outcome::FirstPrice], 3);
}

#[tokio::test(start_paused = true)]
async fn a_product_page_and_a_section_are_tried_as_a_run_takes_them() {
    let world = World::prices("");
    stock(&world, 2);
    let report = try_with(&world, "a.test/p/1", &[(SourceField::Vat, "25")], false).await;
    let price = report.findings.samples[0].product.as_ref().unwrap().price.clone().unwrap();
    assert_eq!((price.parse(), report.findings.pages.wanted), (Ok(125.0), 1));
    world.sites.serve("a.test/p/", ok("<h1>All that we sell</h1>"));
    let report = look(&world, "a.test/p/").await;
    assert_eq!((verdict(&report), report.findings.samples.len()), ((Verdict::Works, None), 2));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_was_taken_down_is_not_sampled() {
    let world = World::prices("");
    world.shop("a.test", &["/p/1", "/p/2"], "").await;
    world.crawl().await;
    world.store.takedowns().take_down(&url("a.test/p/1")).await.unwrap();
    world.sites.forget();
    let report = look(&world, "a.test/").await;
    assert!(!world.sites.paths("a.test").contains(&"/p/1".to_owned()));
    // It is read in full, though a run would only ask whether it has changed.
    assert!(report.findings.samples.iter().any(|sample| sample.is_good()));
}

#[tokio::test(start_paused = true)]
async fn time_and_requests_are_bounded() {
    let world = World::prices("");
    stock(&world, 9);
    world.sites.serve("a.test/robots.txt", ok("User-agent: *\nCrawl-delay: 55"));
    let began = Instant::now();
    let report = look(&world, "a.test/").await;
    assert!(began.elapsed() <= TIME);
    assert_eq!((report.judgement.verdict, report.findings.samples.len()), (Verdict::Works, 2));
    assert!(report.judgement.advice[0].contains("short of the 5"));

    let world = World::prices("fetch.redirects = 10");
    stock(&world, 5);
    for page in numbered("a.test/p/", 5) {
        let hops: Vec<String> = [page.clone()].into_iter().chain(numbered(&format!("{page}/"), 10)).collect();
        hops.windows(2).for_each(|pair| world.sites.serve(&pair[0], redirect(302, url(&pair[1]).as_str())));
    }
    look(&world, "a.test/").await;
    assert_eq!(world.sites.hits("a.test").len() as u64, MAX_REQUESTS);
    assert_clean_audit(&world).await;
}
