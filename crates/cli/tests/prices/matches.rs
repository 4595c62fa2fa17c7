use std::sync::Arc;

use mannerly_crawl::{Clock, Store};
use mannerly_extract::Offer;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::sites::url;

use crate::crawl::operator::Operator;

#[tokio::test]
async fn the_operator_decides_matches_and_an_export_imports_again() {
    let operator = Operator::new("prices", "");
    let store = Store::new(Arc::new(Sqlite::open(&operator.path("kept")).unwrap()), Clock::system());
    for (page, name) in [("1", "Acme Fone 14\u{1b}[2J"), ("2", "Acme Fone 15")] {
        let mut offer = Offer::default();
        (offer.name, offer.price) = (Some(name.into()), "100".parse().ok());
        for shop in ["a.test", "b.test"] {
            store
                .import_prices(&url(&format!("{shop}/{page}")), store.now(), &[offer.clone()])
                .await
                .unwrap();
        }
    }
    let words =
        |line: &'static str| ["--data", "kept"].into_iter().chain(line.split(' ')).collect::<Vec<_>>();
    let run = async |line| operator.run(&words(line)).await;
    run("crawl").await;
    let listed = run("matches").await;
    assert!(listed.matches("suggested: ").count() == 2 && !listed.contains('\u{1b}'), "{listed}");
    assert!(run("matches list --limit 1").await.contains("There are more"));

    assert!(run("matches refuse a.test/1 b.test/1").await.starts_with("Refused:"));
    assert!(run("matches reject a.test/1 b.test/1").await.starts_with("Already refused:"));
    assert!(run("matches accept --min-confidence 0.8").await.starts_with("Accepted 1 suggestion "));
    for export in ["export matches --format csv", "export matches"] {
        std::fs::write(operator.path("list"), run(export).await).unwrap();
        assert!(run("matches undo a.test/2 b.test/2").await.starts_with("Undone, and suggested again:"));
        assert!(run("matches import list").await.starts_with("Joined 1 pair. 0 "));
    }
    assert!(run("matches split b.test/2").await.contains("It is joined to no other shop's offer."));

    std::fs::write(operator.path("list"), "a.test/1;b.test/9\na.test/1;b.test/2\n;b.test/1\n").unwrap();
    let error = operator.fail(&words("matches import list")).await;
    assert!(
        error.contains("line 1: no offer has been seen at b.test/9") && error.contains("line 3: "),
        "{error}"
    );
    assert!(run("matches list a.test/1").await.contains("1.00 joined: joined by the operator"));
}
