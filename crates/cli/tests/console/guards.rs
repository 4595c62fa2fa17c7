use reqwest::{Method, RequestBuilder};

use crate::running::Running;

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

fn form(request: RequestBuilder, body: &'static str) -> RequestBuilder {
    request.header("content-type", "application/x-www-form-urlencoded").body(body)
}

#[tokio::test]
async fn every_page_and_form_needs_the_token() {
    let server = Running::serve("news").await;
    let pages = [
        "sources",
        "sites/a.test",
        "stories",
        "stories/held",
        "products",
        "product?id=a.test",
        "products/import",
        "changes",
        "matches",
        "watches",
        "receipts/1",
        "review",
        "explain",
    ];
    for page in
        pages.map(|page| format!("/console/{page}")).iter().map(String::as_str).chain(["/", "/?token=no"])
    {
        assert_eq!(
            status(server.request(Method::GET, page).bearer_auth("not-the-token")).await,
            401,
            "{page}"
        );
    }
    for path in [
        "crawl",
        "sources",
        "sources/import",
        "sources/state",
        "review/1",
        "product/correct",
        "products/import",
        "matches",
        "matches/accept-all",
        "matches/import",
        "watches",
        "watches/remove",
    ] {
        let request =
            form(server.request(Method::POST, &format!("/console/{path}")), "action=pause&addresses=a.test");
        assert_eq!(status(request).await, 401, "{path}");
    }
    assert!(!server.store().is_paused().await.unwrap() && server.store().sources().await.unwrap().is_empty());

    let sign_in =
        form(server.request(Method::POST, "/console/sign-in"), "token=a-token-for-the-tests&next=//a.test/");
    let admitted = sign_in.send().await.unwrap();
    assert_eq!(admitted.headers()["location"], "/");
    let cookie = admitted.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    assert!(!cookie.contains(&server.token));
    assert_eq!(status(server.request(Method::GET, "/").header("cookie", cookie)).await, 200);
    assert_eq!(status(server.request(Method::GET, "/v1/prices/changes").header("cookie", cookie)).await, 401);
}

#[tokio::test]
async fn a_foreign_host_or_a_cross_site_post_is_refused_even_with_the_token() {
    let server = Running::serve("news").await;
    let hosts = [
        ("localhost:1", 200),
        ("[::1]", 200),
        ("Console.test", 200),
        ("other.test", 403),
        ("localhost.other.test", 403),
        ("192.0.2.1", 403),
    ];
    for (host, expected) in hosts {
        let request = server.request(Method::GET, "/").bearer_auth(&server.token).header("host", host);
        assert_eq!(status(request).await, expected, "{host}");
    }
    for (name, value, is_ours) in [
        ("origin", "https://other.test", false),
        ("origin", "http://127.0.0.1:1", false),
        ("origin", "null", false),
        ("sec-fetch-site", "cross-site", false),
        ("sec-fetch-site", "same-site", false),
        ("origin", &server.origin, true),
    ] {
        let request =
            form(server.request(Method::POST, "/console/crawl"), "action=pause").bearer_auth(&server.token);
        assert_eq!(status(request.header(name, value)).await, if is_ours { 303 } else { 403 }, "{value}");
        assert_eq!(server.store().is_paused().await.unwrap(), is_ours);
    }
}

#[tokio::test]
async fn an_upload_that_is_no_list_says_why() {
    let server = Running::serve("news").await;
    for (file, why) in [
        ("PK\u{3}\u{4}".to_owned(), "a workbook"),
        (String::new(), "no address"),
        ("a".repeat(20_000_001), "20 MB"),
    ] {
        let page = server.follow(server.upload("/console/sources/import", &file)).await;
        assert!(page.contains("was not imported") && page.contains(why), "{why}");
    }
}

#[tokio::test]
async fn a_news_bot_takes_no_prices() {
    let server = Running::serve("news").await;
    let file = "url,date,price\nhttps://a.test/boot,2020-01-01,100";
    assert_eq!(status(server.upload("/console/products/import", file)).await, 409);
    assert_eq!(server.command(&["export", "prices"]).await.1.matches("a.test").count(), 0);
}

#[tokio::test]
async fn a_malformed_address_or_form_gets_a_page_that_says_why() {
    let server = Running::serve("prices").await;
    let add = || server.request(Method::POST, "/console/sources");
    for (request, expected, why) in [
        (server.request(Method::GET, "/console/product"), 400, "missing field"),
        (server.request(Method::GET, "/console/sources?page=x"), 400, "page: invalid digit"),
        (form(add(), "x=1"), 422, "addresses"),
        (form(add(), "").body("a".repeat(256 * 1024 + 1)), 413, "256 KB"),
    ] {
        let answer = request.bearer_auth(&server.token).send().await.unwrap();
        assert_eq!(answer.status(), expected);
        let page = answer.text().await.unwrap();
        assert!(page.contains(why) && page.contains("Back to the overview"), "{page}");
    }
}
