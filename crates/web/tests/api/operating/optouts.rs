//! Opt-outs, purges and takedowns.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_testkit::sites::url;
use mannerly_testkit::world::World;
use serde_json::json;

use super::Operator;
use crate::contract::assert_problem;

#[tokio::test(start_paused = true)]
async fn an_opt_out_holds_until_it_is_lifted() {
    let world = World::news("");
    let operator = Operator::of(&world);
    world.publication("news.paper.test", &["/1"], "").await;
    operator.expect(201, "POST", "/v1/runs", "").await;
    let asked = json!({ "domain": "https://WWW.Paper.test/about", "asked_by": "Kari" });
    let added = operator.post(201, "/v1/optouts", asked).await;
    assert_eq!([&added["domain"], &added["verified_by"]], ["paper.test", "operator"]);
    assert_eq!(operator.post(200, "/v1/optouts", json!({ "domain": "paper.test" })).await, added);
    let saved = "\u{feff}{\"domain\": \"paper.test\"}\r\n";
    for body in [Vec::from(saved), saved.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        assert_eq!(operator.expect(200, "POST", "/v1/optouts", body).await, added);
    }
    assert_eq!(operator.get("/v1/optouts/news.paper.test").await["asked_by"], "Kari");
    assert_problem(
        &operator.call("DELETE", "/v1/optouts/news.paper.test", "").await,
        404,
        "covered by paper.test",
    );
    for domain in ["news.paper.test", "blåbær.test", "::1", "a.test"] {
        operator.post(201, "/v1/optouts", json!({ "domain": domain })).await;
    }
    assert_eq!(
        operator.paged("optouts", "optouts", "domain").await,
        ["[::1]", "a.test", "news.paper.test", "paper.test", "xn--blbr-roah.test"]
    );

    let lifted = operator.expect(200, "DELETE", "/v1/optouts/news.paper.test", "").await;
    assert_eq!(lifted["still_covered_by"], "paper.test");
    world.crawl().await;
    assert_eq!(world.kept().await, [""; 0]);
    assert_eq!(
        operator.expect(200, "DELETE", "/v1/optouts/paper.test", "").await["still_covered_by"],
        json!(null)
    );
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["news.paper.test/1"]);

    for (body, cause) in [
        (json!({ "domain": "co.uk" }), "public suffix"),
        (json!({ "domain": "b.test, c.test" }), "one domain"),
        (json!({ "domain": "b.test", "prge": true }), "prge"),
        (json!({ "domain": "b.test", "asked_by": "x".repeat(501) }), "500"),
    ] {
        assert_problem(&operator.call("POST", "/v1/optouts", body.to_string()).await, 400, cause);
    }
    let misplaced = operator.call("POST", "/v1/optouts?purge=true", r#"{"domain": "b.test"}"#).await;
    assert_problem(&misplaced, 400, "purge");
    assert_problem(&operator.call("GET", "/v1/optouts/b.test", "").await, 404, "no opt-out");
}

#[tokio::test(start_paused = true)]
async fn a_purge_that_outlasts_the_gateway_says_so_and_a_repeat_finishes_it() {
    let world = World::prices("");
    let operator = Operator::of(&world);
    for shop in ["a.test", "b.test"] {
        world.shop(shop, &["/1", "/2", "/3"], "").await;
    }
    world.crawl().await;
    let purge = json!({ "domain": "a.test", "purge": true });
    world.faults.writes_before_crash.store(2, SeqCst);
    let cut_short = operator.call("POST", "/v1/optouts", purge.to_string()).await;
    assert_problem(&cut_short, 503, "a.test is opted out, but its purge is not finished");
    world.faults.writes_before_crash.store(usize::MAX, SeqCst);
    assert_eq!(operator.post(200, "/v1/optouts", purge).await["purged"]["product_pages"], 3);
    assert_eq!((world.history("a.test/3").await.len(), world.history("b.test/3").await.len()), (0, 1));

    let taken_down = operator.post(200, "/v1/takedowns", json!({ "url": url("b.test/3") })).await;
    assert_eq!(taken_down["outcome"], "removed");
    world.crawl_again().await;
    assert_eq!(world.history("b.test/3").await, [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_says_what_it_found_and_a_purge_removes_the_rest() {
    let world = World::news("");
    let operator = Operator::of(&world);
    world.publication("paper.test", &["/bridge", "/tunnel"], "").await;
    world.crawl().await;
    let take_down = async |address| operator.post(200, "/v1/takedowns", json!({ "url": url(address) })).await;

    let mistyped = take_down("paper.test/brigde").await;
    assert_eq!([&mistyped["outcome"], &mistyped["removed"]], [&json!("nothing_kept"), &json!([])]);
    assert_eq!(mistyped["nearest"][0]["url"], json!(url("paper.test/bridge")));
    assert_eq!(
        take_down("m.paper.test/bridge/?utm_source=x").await["removed"],
        json!([url("paper.test/bridge")])
    );
    assert_eq!(take_down("paper.test/bridge").await["outcome"], "removed_earlier");
    assert_eq!(world.kept().await, ["paper.test/tunnel"]);

    let purged = operator.post(201, "/v1/optouts", json!({ "domain": "paper.test", "purge": true })).await;
    assert_eq!(purged["purged"], json!({ "articles": 1, "product_pages": 0 }));
    assert_eq!(world.kept().await, [""; 0]);
}
