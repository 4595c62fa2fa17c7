//! Back and reload after a form, signing out, and pictures that fail.

use mannerly_publisher::{ClaimService, Submission};
use reqwest::Method;

use crate::chromium::Tab;
use crate::running::{Running, offer};

async fn sign_in(server: &Running) -> String {
    let answer = server.request(Method::GET, &format!("/?token={}", server.token)).send().await.unwrap();
    answer.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

async fn status_with(server: &Running, method: Method, path: &str, cookie: &str) -> u16 {
    server.request(method, path).header("cookie", cookie).send().await.unwrap().status().as_u16()
}

async fn typed(tab: &Tab, field: &str) -> String {
    tab.value(&format!("document.querySelector('{field}').value")).await
}

/// Reloads, leaves and comes back. A page that answered a POST would not be there.
async fn revisit(tab: &Tab, words: &str) {
    tab.shows(&[words]).await;
    tab.reload().await;
    tab.shows(&[words]).await;
    tab.open("/bot").await;
    tab.back().await;
    tab.shows(&[words]).await;
}

#[tokio::test]
async fn back_and_reload_work_after_a_refused_form_and_what_was_typed_is_kept() {
    let server = Running::serve("prices").await;
    let (store, tab) = (server.store(), Tab::on(&server).await);
    let asked = Submission::parse(&["a.test, b.test"], &[], "", "").unwrap();
    ClaimService::new(store.clone()).submit(asked, [192, 0, 2, 1].into()).await.unwrap();
    tab.open("/console/review").await;
    tab.fill("#token", "wrong").await;
    tab.submit().await;
    revisit(&tab, "not this server's token").await;
    tab.fill("#token", &server.token).await;
    tab.submit().await;

    tab.value("document.querySelector('[value=\"b.test\"]').click()").await;
    tab.fill("[name=target]", "co.uk").await;
    tab.choose("Approve").await;
    revisit(&tab, "co.uk: ").await;
    assert_eq!(typed(&tab, "[name=target]").await, "co.uk");
    assert_eq!(tab.value("[...document.querySelectorAll(':checked')].map(it => it.value)").await, "a.test");
    tab.inspect("refused-review").await;
    // From a page that shows one result, the next form shows its own.
    tab.fill("[name=target]", "com.au").await;
    tab.choose("Approve").await;
    tab.shows(&["com.au: "]).await;
    tab.back().await;
    tab.shows(&["co.uk: "]).await;
    tab.forward().await;
    tab.shows(&["com.au: "]).await;
    assert!(store.opt_outs().await.unwrap().is_empty());

    server.saw("shop.test/boot", 0, &[offer("Boot", 100)]).await;
    tab.open("/console/product?id=shop.test/boot").await;
    tab.unfold().await;
    tab.fill("#amount-1", "a lot").await;
    tab.submit().await;
    revisit(&tab, "write the price as one amount").await;
    assert_eq!(typed(&tab, "details[open] #amount-1").await, "a lot");

    // The session ends while a form is open.
    tab.open("/console/watches").await;
    let cookie = tab.cookies().await;
    assert_eq!(status_with(&server, Method::POST, "/console/sign-out", &cookie).await, 303);
    tab.fill("#product", "shop.test/boot").await;
    tab.submit().await;
    revisit(&tab, "says where its token is").await;
    tab.fill("#token", &server.token).await;
    tab.submit().await;
    tab.shows(&["your session had ended", "No product is watched"]).await;
    assert_eq!(typed(&tab, "#product").await, "shop.test/boot");
    tab.choose_in("form.search", "Watch").await;
    revisit(&tab, "It is watched from the next run").await;
    tab.close().await;
}

#[tokio::test]
async fn a_publishers_refused_form_survives_back_and_reload_however_long_it_is() {
    let server = Running::serve("news").await;
    let tab = Tab::on(&server).await;
    for (note, is_redirected) in [("Takk på forhånd".to_owned(), true), ("å".repeat(1900), false)] {
        tab.open("/optout").await;
        assert_eq!(typed(&tab, "#note").await, "");
        tab.fill("#domains", "avis").await;
        tab.fill("#note", &note).await;
        tab.choose("Send request").await;
        assert_eq!(tab.value("location.search != ''").await, is_redirected.to_string());
        if is_redirected {
            tab.reload().await;
        }
        tab.open("/bot").await;
        tab.back().await;
        tab.shows(&["avis is not a whole domain"]).await;
        assert_eq!(typed(&tab, "#note").await, note);
    }
    tab.close().await;
}

#[tokio::test]
async fn the_address_of_every_form_leads_to_a_page() {
    let server = Running::serve("prices").await;
    let routes =
        include_str!("../../../web/src/console/mod.rs").split(".route(").filter(|it| it.contains("post("));
    let paths: Vec<_> = routes.filter_map(|route| route.split('"').nth(1)).collect();
    assert!(paths.len() > 15);
    for path in paths {
        let (mut address, mut hops) = (path.replace("{id}", "1"), 0..3);
        let answer = loop {
            let answer =
                server.request(Method::GET, &address).bearer_auth(&server.token).send().await.unwrap();
            match answer.headers().get("location").zip(hops.next()) {
                Some((next, _)) => next.to_str().unwrap().clone_into(&mut address),
                None => break answer,
            }
        };
        let status = match path {
            "/console/sign-in" => 401,
            // There is no such trial, and a page says so.
            "/console/sources/try/{id}" => 404,
            _ => 200,
        };
        assert_eq!(answer.status(), status, "{path}");
        assert!(answer.text().await.unwrap().contains("<h1"), "{path}");
    }
}

#[tokio::test]
async fn signing_out_ends_that_session_for_good_and_a_new_policy_ends_none() {
    let server = Running::serve("news").await;
    let (mine, another) = (sign_in(&server).await, sign_in(&server).await);
    assert_eq!(status_with(&server, Method::GET, "/", &mine).await, 200);
    assert_eq!(status_with(&server, Method::POST, "/console/sign-out", &mine).await, 303);
    assert_eq!(status_with(&server, Method::GET, "/", &mine).await, 401);

    let policy = server.folder.path().join("mannerly.toml");
    std::fs::write(&policy, std::fs::read_to_string(&policy).unwrap().replace("TestBot", "NextBot")).unwrap();
    // The bot page waits for a changed policy.
    for _ in 0..100 {
        if server.page("/bot").await.contains("NextBot") {
            break;
        }
    }
    assert!(server.page("/").await.contains("NextBot"));
    assert_eq!(status_with(&server, Method::GET, "/", &mine).await, 401);
    assert_eq!(status_with(&server, Method::GET, "/", &another).await, 200);
}

#[tokio::test]
async fn a_story_or_product_whose_picture_fails_looks_whole() {
    let server = Running::demo().await;
    let tab = Tab::signed_in(&server).await;
    tab.open("/console/stories").await;
    tab.until("document.querySelector('.story img')?.naturalWidth").await;
    let stories = tab.value("document.querySelectorAll('.story h2').length").await;
    tab.block("http://127.0.0.1:*/pictures/*").await;
    for (path, name, whole) in
        [("/console/stories", "stories", ".story h2"), ("/console/products", "products", ".picture svg")]
    {
        assert!(server.page(path).await.contains("loading=\"lazy\""));
        tab.open(path).await;
        tab.until("!document.querySelector('main img, main figcaption')").await;
        let count = tab.value(&format!("document.querySelectorAll('{whole}').length")).await;
        assert!(count != "0" && (name == "products" || count == stories));
        tab.inspect(&format!("no-pictures-{name}")).await;
    }
    tab.close().await;
}
