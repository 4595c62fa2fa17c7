//! What the pages and the API say as a request moves on.

use axum::http::StatusCode;
use serde_json::{Value, json};

use crate::site::Site;

/// The status page and the status as JSON.
async fn status(site: &Site, request: &Value) -> (String, Value) {
    let id = request["id"].as_str().unwrap();
    let json = site.call("GET", &format!("/v1/requests/{id}"), "").await.1;
    (site.call("GET", &format!("/optout/requests/{id}"), "").await.1, serde_json::from_str(&json).unwrap())
}

async fn confirm(site: &Site, form: &str) -> StatusCode {
    site.call("POST", &site.mailed_link()[site.origin.len()..], form).await.0
}

#[tokio::test]
async fn a_second_tap_shows_that_it_worked_and_a_lifted_opt_out_is_not_done() {
    let site = Site::start().await;
    let asked = json!({ "domains": ["avis.no"], "email": "kari@avis.no" });
    let request = site.submit(asked.clone()).await;
    assert_eq!(site.submit(asked.clone()).await["id"], request["id"]);
    assert_eq!(
        tokio::join!(confirm(&site, ""), confirm(&site, "")),
        (StatusCode::SEE_OTHER, StatusCode::SEE_OTHER)
    );
    assert_eq!(confirm(&site, "").await, StatusCode::SEE_OTHER);
    assert!(status(&site, &request).await.0.contains("Your request is done"));

    site.store.remove_opt_out(&"avis.no".parse().unwrap()).await.unwrap();
    let (page, json) = status(&site, &request).await;
    assert!(page.contains("no longer in force") && !page.contains("done"), "{page}");
    assert_eq!((&json["state"], &json["outcome"]), (&json!("dismissed"), &json!("lifted")));
    assert_eq!(json["items"][0]["done_at"], Value::Null);
    assert_ne!(site.submit(asked).await["id"], request["id"]);
}

#[tokio::test]
async fn pasted_links_and_a_purge_each_get_their_own_outcome() {
    let site = Site::start().await;
    let links = ["(https://avis.no/1),https://avis.no/2."];
    let request = site
        .submit(json!({ "domains": ["a.avis.no;"], "links": links, "purge": true, "email": "kari@avis.no" }))
        .await;
    confirm(&site, "").await;
    let (page, json) = status(&site, &request).await;
    let items = json["items"].as_array().unwrap().iter();
    let items =
        items.map(|item| ["kind", "target", "outcome"].map(|field| item[field].as_str().unwrap()).join(" "));
    assert_eq!(
        items.collect::<Vec<_>>(),
        [
            "opt_out a.avis.no done",
            "purge a.avis.no done",
            "takedown https://avis.no/1 nothing_kept",
            "takedown https://avis.no/2 nothing_kept",
        ]
    );
    assert!(json["state"] == "waiting" && page.contains("A person will look for what you meant"), "{page}");
}

#[tokio::test]
async fn a_failure_to_mail_is_called_ours_and_the_link_can_be_asked_for_again() {
    let site = Site::start().await;
    let outbox = site.folder.path().join("outbox");
    std::fs::write(&outbox, "a file in the folder's way").unwrap();
    let request = site.submit(json!({ "domains": ["avis.no"], "email": "kari@avis.no" })).await;
    let again = format!("/optout/requests/{}/link", request["id"].as_str().unwrap());
    for _ in 0..4 {
        site.call("POST", &again, "").await;
        let (page, json) = status(&site, &request).await;
        assert!(page.contains("on our side") && page.contains(&again) && !page.contains("a few times a day"));
        assert_eq!((&json["link_sent"], &json["link_failed"]), (&json!(false), &json!(true)));
    }
    std::fs::remove_file(&outbox).unwrap();
    site.call("POST", &again.replace("/optout", "/v1"), "").await;
    site.call("POST", &again, "").await;
    confirm(&site, "").await;
    assert_eq!(site.opted_out().await, ["avis.no"]);
}

#[tokio::test]
async fn the_link_that_answers_a_mail_does_nothing_without_a_choice() {
    let site = Site::start().await;
    site.receive("Please add us back").await;
    for form in [
        "",
        "choice=all",
        "choice=take_down&links=avis.no",
        "choice=opt_out&domains=co.uk",
        "choice=purge&domains=avis.no/sport",
    ] {
        assert_eq!(confirm(&site, form).await, StatusCode::UNPROCESSABLE_ENTITY, "{form}");
    }
    assert_eq!(confirm(&site, "choice=person").await, StatusCode::SEE_OTHER);
    assert_eq!(confirm(&site, "choice=opt_out&domains=avis.no").await, StatusCode::CONFLICT);
    assert!(
        site.opted_out().await.is_empty() && site.store.waiting_claims().await.unwrap()[0].asks.is_empty()
    );
}
