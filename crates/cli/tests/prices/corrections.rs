use serde_json::{Value, json};

use crate::crawl::operator::Operator;
use crate::crawl::server::Server;

#[tokio::test]
async fn an_operator_adds_vat_imports_voids_and_hides_and_the_export_goes_into_another_store() {
    let (server, operator) =
        (Server::plain().await, Operator::new("prices", "pace = { delay = '10ms', jitter = '0s' }"));
    let page = server.url("/drill");
    assert!(operator.fail(&["sources", "add", &page, "--vat", "0.25"]).await.contains("percentage"));
    operator.run(&["sources", "add", &page, "--currency", "nok"]).await;
    assert!(
        operator.run(&["sources", "add", &page, "--vat", "25"]).await.starts_with("set the currency and VAT")
    );
    for price in [800, 100] {
        let product = json!({ "@type": "Product", "name": "Drill", "offers": { "price": price, "availability": "InStock" } });
        server.serve("/drill", 200, &[], format!("<script type='application/ld+json'>{product}</script>"));
        operator.run(&["crawl"]).await;
    }
    operator
        .write("old.csv", format!("url,date,price,vat_included\n{page},2020-05-01,900,yes\n{page},May,1\n"));
    assert!(operator.fail(&["prices", "import", "old.csv"]).await.starts_with("error: line 3: date \"May\""));
    assert!(operator.fail(&["prices", "void", &page, "100"]).await.contains("not seen at 100"));
    assert!(operator.run(&["prices", "void", &page, "125"]).await.starts_with("voided 125 for Drill"));
    let shown = operator.run(&["prices", &page, "--days", "36500"]).await;
    for words in ["In NOK", "lowest 900, highest 1000", "25% VAT added", "Voided: 125", "are imported"] {
        assert!(shown.contains(words), "{words}: {shown}");
    }
    assert!(operator.run(&["prices", "changes", &page, "--kinds", "drop"]).await.contains("since voided"));
    assert!(operator.fail(&["prices", &page, "other.test/1"]).await.contains("other.test/1"));

    operator.run(&["prices", "hide", &page]).await;
    let state = |row: &Value| json!([row["price"], row["imported"], row["voided"], row["hidden"]]);
    let rows: Vec<Value> = operator.export("prices").await.iter().map(state).collect();
    assert_eq!(
        json!(rows),
        json!([["900", true, false, true], ["1000", false, false, true], ["125", false, true, true]])
    );
    assert_eq!(operator.run(&["export", "prices", "--since", "2999-01-01"]).await, "");

    let other = Operator::new("prices", "");
    other.write("all.csv", operator.run(&["export", "prices", "--format", "csv"]).await);
    assert!(other.fail(&["prices", "import", "all.csv"]).await.contains("line 4: it is marked as voided"));
    let rows: Vec<Value> = other.export("prices").await.iter().map(state).collect();
    assert_eq!(json!(rows), json!([["900", true, false, false], ["1000", true, false, false]]));
}
