//! Mail from files, review and purging.

use std::os::unix::fs::PermissionsExt;

use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

fn mail(from: &str, body: &str) -> String {
    format!(
        "Authentication-Results: amazonses.com; dmarc=pass\r\nFrom: {from}\r\nSubject: Your bot\r\n\r\n{body}\r\n"
    )
}

/// An operator who has kept the articles /1 and /2.
async fn after_a_crawl(server: &Server, feed: &str) -> Operator {
    let operator = Operator::new("news", "pace.delay = '1s'");
    operator.run(&["sources", "add", feed]).await;
    operator.run(&["crawl"]).await;
    operator.run(&["articles", "mark-shown", &server.url("/1")]).await;
    assert_eq!(operator.export("articles").await.len(), 2);
    operator
}

#[tokio::test]
async fn a_mail_stops_a_crawl_in_a_long_wait_but_only_with_a_verdict() {
    let (server, operator) = (Server::plain().await, Operator::new("news", "pace.delay = '1h'"));
    operator.run(&["sources", "add", &server.publish(&["/1", "/2"])]).await;
    let mut crawl = operator.start(&["crawl"]);
    server.until_requests(1).await;
    operator.write("a.eml", mail("kari@paper.test", "Please stop crawling our site."));
    assert!(operator.run(&["optout", "mail", "a.eml"]).await.contains("waits for review"));
    assert!(operator.run(&["optout", "list"]).await.is_empty() && crawl.try_wait().unwrap().is_none());

    let event =
        r#"{"Records":[{"ses":{"mail":{"messageId":"1"},"receipt":{"dmarcVerdict":{"status":"PASS"}}}}]}"#;
    operator.write("event.json", event);
    operator.run(&["optout", "mail", "a.eml", "--ses-event", "event.json"]).await;
    let ended = tokio::time::timeout(std::time::Duration::from_secs(120), crawl.wait()).await;
    assert!(ended.unwrap().unwrap().success());
    assert_eq!(server.paths(), ["/robots.txt"]);
    let list = operator.run(&["optout", "list"]).await;
    assert!(list.contains("kari@paper.test") && list.contains("mail that passed DMARC"), "{list}");
    assert!(operator.run(&["optout", "review"]).await.is_empty());
}

#[tokio::test]
async fn a_takedown_removes_a_shown_article_and_a_purge_the_rest() {
    let server = Server::plain().await;
    let operator = after_a_crawl(&server, &server.publish(&["/1", "/2"])).await;
    operator.write("a.eml", mail("kari@paper.test", &format!("Please take down {}.", server.url("/1"))));
    operator.write("sendmail", "#!/bin/sh\n[ \"$*\" = '-i -t' ] && cat >> sent\n");
    std::fs::set_permissions(operator.path("sendmail"), PermissionsExt::from_mode(0o755)).unwrap();
    operator.run(&["optout", "mail", "a.eml", "a.eml", "--vouch", "--sendmail", "./sendmail"]).await;
    assert_eq!(
        std::fs::read_to_string(operator.path("sent")).unwrap().matches("To: kari@paper.test").count(),
        1
    );
    let kept: Vec<_> =
        operator.export("articles").await.iter().map(|article| article["url"].clone()).collect();
    assert_eq!(kept, [server.url("/2")]);
    assert!(operator.run(&["optout", "list"]).await.is_empty());

    assert!(
        operator
            .run(&["optout", "add", "--purge", "--asked-by", "Kari", "paper.test"])
            .await
            .contains("1 article")
    );
    assert!(operator.export("articles").await.is_empty());
    assert!(operator.run(&["optout", "list"]).await.contains("Kari"));
}

#[tokio::test]
async fn a_takedown_that_finds_nothing_waits_with_the_command_that_removes_the_nearest_article() {
    let server = Server::plain().await;
    let operator = after_a_crawl(&server, &server.publish(&["/1", "/bridge-Inc."])).await;
    operator
        .write("a.eml", mail("kari@paper.test", &format!("Please take down {}", server.url("/bridges-Inc"))));
    let said = operator.run(&["optout", "mail", "a.eml", "--vouch"]).await;
    assert!(said.contains("nothing was kept there") && !said.contains("done"), "{said}");
    assert!(operator.run(&["status", "--json"]).await.contains("review_waiting"));

    let list = operator.run(&["optout", "review"]).await;
    let shown = operator.run(&["optout", "review", &list.lines().nth(1).unwrap()[..10]]).await;
    let command = shown.lines().find(|line| line.contains("--take-down")).unwrap();
    let command: Vec<_> = command.split_whitespace().skip(1).map(|word| word.trim_matches('\'')).collect();
    assert!(operator.run(&command).await.contains("/bridge-Inc.: removed"));
    assert_eq!(operator.export("articles").await.len(), 1);
    assert!(!operator.run(&["status", "--json"]).await.contains("review_waiting"));
}

#[tokio::test]
async fn the_review_can_purge_and_says_when_an_opt_out_has_been_lifted() {
    let server = Server::plain().await;
    let operator = after_a_crawl(&server, &server.publish(&["/1", "/2"])).await;
    operator.write("a.eml", mail("kari@paper.test", "Bitte alles löschen."));
    let said = operator.run(&["optout", "mail", "a.eml", "--vouch"]).await;
    let id = &said.split_once("request ").unwrap().1[..10];
    let said =
        operator.run(&["optout", "review", id, "--approve", "--opt-out", "(paper.test).", "--purge"]).await;
    assert!(said.contains("remove all that was kept from paper.test: done"), "{said}");
    assert!(operator.export("articles").await.is_empty());
    operator.run(&["optout", "remove", "paper.test"]).await;
    assert!(operator.run(&["optout", "review", "--all"]).await.contains("no longer in force"));
}

#[tokio::test]
async fn a_redirect_gives_its_owner_no_right_to_the_article_behind_it() {
    let server = Server::plain().await;
    server.publish(&["/1", "/2"]);
    let short = |path| server.url(path).replace("paper.test", "short.test");
    server.serve("/go", 301, &[("location", &server.url("/1"))], "");
    let items = [short("/go"), server.url("/2")]
        .map(|link| format!("<item><link>{link}</link><pubDate>01 Jan 2026 10:00 GMT</pubDate></item>"));
    server.serve(
        "/feed",
        200,
        &[],
        format!("<rss version=\"2.0\"><channel>{}</channel></rss>", items.concat()),
    );
    let operator = after_a_crawl(&server, &server.url("/feed")).await;
    operator.write("a.eml", mail("x@short.test", &format!("Please take down {}", short("/go"))));
    assert!(operator.run(&["optout", "mail", "--vouch", "a.eml"]).await.contains("has no right to"));
    assert_eq!(operator.export("articles").await.len(), 2);
}

#[tokio::test]
async fn the_operator_reads_and_settles_what_waits_without_a_policy() {
    let operator = Operator::without_policy();
    operator.write("a.eml", mail("kari@gmail.com", "Hva er dette?\u{1b}[2J"));
    operator.write("b.eml", mail("x@spam.test", "Buy now"));
    operator.write("c.eml", "Just some words");
    assert!(
        operator.fail(&["optout", "mail", "a.eml", "c.eml", "b.eml"]).await.contains("c.eml: not a mail")
    );
    let list = operator.run(&["optout", "review"]).await;
    let id_of = |sender| &list.lines().find(|line| line.contains(sender)).unwrap()[..10];
    let (question, spam) = (id_of("kari@gmail.com"), id_of("x@spam.test"));

    assert!(operator.run(&["optout", "review", question]).await.contains("| Hva er dette? [2J"));
    assert!(operator.fail(&["optout", "review", question, "--approve"]).await.contains("add --opt-out"));
    operator.run(&["optout", "review", question, "--approve", "--opt-out", "avis.no"]).await;
    operator.run(&["optout", "review", spam, "--dismiss"]).await;
    assert!(operator.run(&["optout", "list"]).await.contains("the operator's review"));
    assert!(operator.run(&["optout", "review"]).await.is_empty());
    assert_eq!(operator.run(&["optout", "review", "--all"]).await.lines().count(), 3);
}
