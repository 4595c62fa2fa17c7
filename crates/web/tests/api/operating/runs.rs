//! Starting and pausing runs, and what the status says of them.

use mannerly_testkit::sites::ok;
use mannerly_testkit::world::World;
use mannerly_web::api::Api;
use serde_json::json;

use super::Operator;
use crate::client::each;
use crate::contract::assert_problem;

#[tokio::test(start_paused = true)]
async fn runs_are_started_joined_paused_and_reported() {
    let world = World::news("");
    let operator = Operator::of(&world);
    world.publication("a.test", &["/1", "/private/2"], "User-agent: *\nDisallow: /private").await;
    assert_problem(&operator.call("GET", "/v1/runs/latest", "").await, 404, "no such run");

    assert_eq!(operator.expect(201, "POST", "/v1/runs", "").await["state"], "running");
    world.publication("b.test", &["/1"], "").await;
    assert_eq!(operator.expect(200, "POST", "/v1/runs", "").await["number"], 1);
    assert_eq!(operator.get("/v1/status").await["run"]["sites_left"], 2);

    assert_problem(&operator.call("POST", "/v1/pause?site=a.test", "").await, 400, "site");
    assert_problem(&operator.call("POST", "/v1/pause", r#"{"site": "a.test"}"#).await, 400, "site");
    assert_eq!(operator.expect(200, "POST", "/v1/pause", "{}").await, json!({ "paused": true }));
    assert!(world.work(&Default::default()).await.is_err());
    assert_problem(&operator.call("POST", "/v1/runs", "").await, 409, "/v1/resume");
    assert_eq!(operator.get("/v1/runs/1").await["state"], "paused");
    assert_eq!(operator.expect(200, "POST", "/v1/resume", "").await, json!({ "paused": false }));

    world.crawl().await;
    let report = operator.get("/v1/runs/latest").await;
    assert_eq!(
        [&report["state"], &report["kept"], &report["sites"]],
        [&json!("finished"), &json!(2), &json!(2)]
    );
    assert_eq!(report["outcomes"]["disallowed"], 1);
    assert!(each(&report["examples"], "url").iter().any(|url| url.ends_with("a.test/private/2")), "{report}");

    world.crawl_again().await;
    assert_eq!(operator.expect(201, "POST", "/v1/runs", "").await["number"], 3);
    assert_eq!(each(&operator.get("/v1/runs").await["runs"], "state"), ["running", "finished"]);
    assert_problem(&operator.call("GET", "/v1/runs/1", "").await, 404, "last two");

    let without_policy = Operator(Api::new(world.store.clone(), None).already_authorised());
    assert_problem(&without_policy.call("POST", "/v1/runs", "").await, 409, "no policy");
    assert_eq!(without_policy.get("/v1/status").await["next_run_at"], json!(null));
}

/// On a stack a run stays unfinished until the tick after its last turn, and a start then has to end it.
#[tokio::test(start_paused = true)]
async fn a_start_ends_a_run_whose_sites_are_all_done() {
    let world = World::prices("");
    let operator = Operator::of(&world);
    for shop in ["a.test", "b.test"] {
        world.shop(shop, &["/1", "/2"], "").await;
    }
    operator.expect(201, "POST", "/v1/runs", "").await;
    for source in world.store.sources().await.unwrap() {
        let deadline = tokio::time::Instant::now() + std::time::Duration::from_hours(1);
        world.fetcher().turn(&source.site, deadline, &Default::default()).await.unwrap();
    }
    assert_eq!(operator.expect(201, "POST", "/v1/runs", "").await["number"], 2);
    assert_eq!(operator.get("/v1/runs/1").await["kept"], 4);
    assert_eq!(operator.get("/v1/sites/a.test").await["status"]["pages"], 2);
    let explained = operator.get("/v1/explain?url=a.test/1").await;
    assert!(!explained["verdict"].as_str().unwrap().is_empty());
}

#[tokio::test(start_paused = true)]
async fn the_status_pages_its_sites_and_warnings_and_explains_an_address() {
    let world = World::news("");
    let operator = Operator::of(&world);
    world
        .publication("good.test", &["/1", "/private/2"], "User-agent: *\nDisallow: /private\nCrawl-delay: 9")
        .await;
    for host in ["x.test", "y.test", "z.test"] {
        world.sites.serve(&format!("{host}/robots.txt"), ok("User-agent: *\nDisallow: /"));
        world.add(&format!("{host}/feed")).await;
    }
    world.crawl().await;
    world.crawl_again().await;

    let status = operator.get("/v1/status").await;
    assert_eq!(status["sites_by_health"]["healthy"], 1, "{status}");
    assert_eq!(status["previous_run"]["kept"], 1);
    assert_eq!(operator.paged("sites", "sites", "site").await, ["good.test", "x.test", "y.test", "z.test"]);
    assert_eq!(operator.paged("warnings", "warnings", "site").await, ["x.test", "y.test", "z.test"]);
    assert_eq!(status["total_warnings"], 3);

    let site = operator.get("/v1/sites/WWW.good.test").await;
    assert_eq!([&site["status"]["health"], &site["wait_seconds"]], [&json!("healthy"), &json!(9.0)]);
    assert!(each(&site["requests"], "url").iter().any(|url| url.ends_with("/feed")), "{site}");
    assert_problem(&operator.call("GET", "/v1/sites/other.test", "").await, 404, "no site");

    let url = mannerly_testkit::sites::url;
    assert_eq!(operator.get(&format!("/v1/explain?url={}", url("good.test/1"))).await["outcome"], "kept");
    let refused = operator.get(&format!("/v1/explain?url={}", url("good.test/private/2"))).await;
    assert_eq!(refused["outcome"], "disallowed");
    assert_problem(&operator.call("GET", "/v1/explain?url=ftp://good.test/", "").await, 400, "url: ");
}
