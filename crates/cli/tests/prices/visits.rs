//! `mannerly watch`

use crate::crawl::operator::Operator;

#[tokio::test]
async fn products_are_watched_listed_and_let_go_and_one_bad_name_stops_no_other() {
    let operator = Operator::new("prices", "");
    let error = operator.fail(&["watch", "add", "2000000000016", "2000000000015", "shop.test/tent"]).await;
    assert!(error.contains("2000000000016") && error.matches("error: ").count() == 1, "{error}");
    assert!(operator.run(&["watch", "add", "2000000000015"]).await.starts_with("already watching"));
    operator.run(&["watch", "remove", "https://shop.test/tent"]).await;
    assert!(operator.fail(&["watch", "remove", "shop.test/tent"]).await.contains("not watched"));
    let list = operator.run(&["watch", "list"]).await;
    assert!(list.contains("2000000000015") && !list.contains("tent"), "{list}");
}
