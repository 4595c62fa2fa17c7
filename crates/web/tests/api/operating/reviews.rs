//! Deciding publishers' requests.

use std::sync::Arc;

use mannerly_publisher::{ClaimService, Outbox};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::World;
use serde_json::{Value, json};

use super::{Operator, api};
use crate::client::each;
use crate::contract::assert_problem;

fn mail(from: &str, words: &str) -> String {
    format!("From: {from}\r\nTo: bot@bot.example\r\nSubject: Your bot\r\n\r\n{words}\r\n")
}

fn decision_on(handled: &Value) -> String {
    format!("/v1/reviews/{}/decision", handled["request"]["id"].as_str().unwrap())
}

#[tokio::test(start_paused = true)]
async fn requests_wait_until_they_are_decided_and_only_what_is_named_is_granted() {
    let world = World::news("");
    let (operator, mut filed) = (Operator::of(&world), Vec::new());
    for host in ["c.test", "a.test", "b.test"] {
        let mail = mail(&format!("kari@{host}"), &format!("Please stop crawling {host}."));
        filed.push(operator.expect(201, "POST", "/v1/reviews/mail", mail.clone()).await);
        let utf16: Vec<u8> = format!("\u{feff}{mail}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        operator.expect(200, "POST", "/v1/reviews/mail", utf16).await;
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
    }
    assert_eq!(
        operator.paged("reviews", "requests", "sender").await,
        ["kari@c.test", "kari@a.test", "kari@b.test"]
    );
    let [whole, other, dismissed] = [0, 1, 2].map(|index| decision_on(&filed[index]));

    for (body, status, cause) in [
        (json!({ "action": "approve", "opt_out": [] }), 422, "names nothing"),
        (json!({ "action": "approve", "purge": true }), 400, "purge needs"),
        (json!({ "action": "approve", "opt_out": ["co.uk"] }), 400, "opt_out: co.uk"),
        (json!({ "action": "approve", "opt_out": vec!["a.test"; 51] }), 400, "at most 50"),
        (json!({ "action": "dismiss", "opt_out": ["a.test"] }), 400, "only approve"),
    ] {
        assert_problem(&operator.call("POST", &whole, body.to_string()).await, status, cause);
    }
    assert_eq!(
        operator.post(200, &whole, json!({ "action": "approve" })).await["request"]["outcome"],
        "done"
    );
    let narrower =
        operator.post(200, &other, json!({ "action": "approve", "opt_out": ["news.a.test"] })).await;
    assert_eq!(each(&narrower["request"]["asks"], "outcome"), ["declined", "done"]);
    operator.post(200, &dismissed, json!({ "action": "dismiss" })).await;
    assert_problem(&operator.call("POST", &dismissed, r#"{"action": "approve"}"#).await, 409, "settled");

    assert_eq!(operator.paged("optouts", "optouts", "domain").await, ["c.test", "news.a.test"]);
    assert_eq!(operator.get("/v1/reviews").await["requests"], json!([]));
    let settled = operator.get("/v1/reviews?list=settled").await;
    assert_eq!(each(&settled["requests"], "outcome"), ["done", "granted_in_part", "dismissed"]);
    assert_problem(&operator.call("POST", "/v1/reviews/mail", "").await, 400, "not a mail");
}

#[tokio::test(start_paused = true)]
async fn the_sender_is_told_what_a_decision_did_and_the_operator_when_that_failed() {
    let (world, folder) = (World::news(""), tempfile::tempdir().unwrap());
    let mailing_to = |outbox: &str| {
        let outbox = Arc::new(Outbox(folder.path().join(outbox)));
        let service = ClaimService::new(world.store_as(Role::DataApi)).with_mailer(outbox);
        Operator(api(&world).with_claim_service(service).already_authorised())
    };
    world.publication("paper.test", &["/bridge", "/tunnel"], "").await;
    world.crawl().await;
    let (operator, vouched) = (mailing_to("sent"), "/v1/reviews/mail?vouch=true");
    let asking = |path| mail("kari@paper.test", &format!("Please take down {}", url(path)));

    let filed = operator.expect(201, "POST", vouched, asking("paper.test/brigde")).await;
    let request = operator.get(&format!("/v1/reviews/{:.8}", filed["request"]["id"].as_str().unwrap())).await;
    let meant = &request["asks"][0]["nearest"][0]["url"];
    let decided =
        operator.post(200, &decision_on(&filed), json!({ "action": "approve", "take_down": [meant] })).await;
    assert_eq!(decided["unsent"], json!([]));
    assert_eq!(world.kept().await, ["paper.test/tunnel"]);
    let mut letters = std::fs::read_dir(folder.path().join("sent")).unwrap();
    assert!(
        letters.any(|it| std::fs::read_to_string(it.unwrap().path()).unwrap().contains("paper.test/bridge"))
    );

    std::fs::write(folder.path().join("a-file"), "").unwrap();
    for (operator, path, why) in [
        (mailing_to("a-file"), "paper.test/tunnel", "cannot"),
        (Operator::of(&world), "paper.test/other", "no way to send mail"),
    ] {
        let handled = operator.expect(201, "POST", vouched, asking(path)).await;
        assert!(handled["unsent"][0].as_str().unwrap().contains(why), "{handled}");
    }
    assert_eq!(world.kept().await, [""; 0]);
}
