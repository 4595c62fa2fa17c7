use std::fs;

use super::{FILE, crawled, files, outcome};
use crate::crawl::operator::Operator;

const PAGE: usize = 4096;

fn alter(operator: &Operator, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(operator.path(FILE)).unwrap();
    change(&mut bytes);
    operator.write(FILE, bytes);
}

fn places<'a>(bytes: &'a [u8], text: &'a str) -> impl Iterator<Item = usize> + 'a {
    bytes.windows(text.len()).enumerate().filter(|(_, it)| *it == text.as_bytes()).map(|(place, _)| place)
}

fn originals(operator: &Operator) -> usize {
    files(operator).keys().filter(|path| path.to_string_lossy().contains("damaged-until")).count()
}

async fn assert_says_damaged(operator: &Operator, command: &str) {
    let (_, out, errors) = outcome(operator, &[command]).await;
    let said = out + &errors;
    assert!(said.contains("store is damaged") && said.contains("mannerly doctor"), "{command}: {said}");
    assert!(!said.contains("paper.test:"), "{command}: {said}");
}

#[tokio::test]
async fn a_bad_page_stops_the_crawl_and_the_opt_out_on_it_is_put_back() {
    let (operator, server) = crawled().await;
    assert!(operator.run(&["doctor"]).await.contains("Nothing is wrong"));
    let opt_outs = operator.run(&["optout", "list"]).await;
    operator.run(&["backup", "copy.gz"]).await;
    alter(&operator, |bytes| {
        let pages: Vec<_> = places(bytes, r#""domain":"gone.test""#).map(|place| place / PAGE).collect();
        pages.into_iter().for_each(|page| bytes[page * PAGE..][..PAGE].fill(0xa5));
    });
    let (requests, before) = (server.paths().len(), files(&operator));
    let (code, said, _) = outcome(&operator, &["doctor"]).await;
    assert!(code == 1 && said.contains("opt-outs: 1 (gone.test)") && said.contains("--repair"), "{said}");
    assert_eq!(files(&operator), before);
    assert!(operator.fail(&["crawl"]).await.contains("store is damaged"));
    assert_says_damaged(&operator, "status").await;

    let (code, said, _) = outcome(&operator, &["doctor", "--repair"]).await;
    assert!(
        code == 1 && said.contains("gone.test is in force again") && said.contains("damaged-until-"),
        "{said}"
    );
    assert!(operator.run(&["optout", "list"]).await.contains("put back by a repair"));
    operator.run(&["restore", "copy.gz"]).await;
    assert_eq!(operator.run(&["optout", "list"]).await, opt_outs);
    assert!(operator.fail(&["crawl"]).await.contains("may have lost opt-outs"));
    assert!(operator.run(&["status"]).await.contains("may have lost opt-outs"));
    assert_eq!(server.paths().len(), requests);
    operator.run(&["resume"]).await;
    operator.run(&["crawl"]).await;
    assert!(!operator.run(&["status"]).await.contains("opt-outs"));
    assert!(operator.run(&["doctor"]).await.contains("Nothing is wrong"));
}

#[tokio::test]
async fn a_bad_first_interior_or_index_page_loses_nothing() {
    let (operator, server) = crawled().await;
    let articles = operator.run(&["export", "articles"]).await;
    assert_eq!(articles.lines().count(), 3);
    for page in 0..5 {
        alter(&operator, |bytes| bytes[page * PAGE..][..PAGE].fill(0));
        let (code, rows, errors) = outcome(&operator, &["export", "articles"]).await;
        assert!(code == 1 && rows == articles && errors.contains("mannerly doctor"), "page {page}: {errors}");
        assert!(operator.run(&["doctor", "--repair"]).await.contains("No item was lost"), "page {page}");
        assert_eq!(operator.run(&["export", "articles"]).await, articles);
    }
    assert_eq!(originals(&operator), 5);
    operator.run(&["crawl"]).await;
    assert_eq!(server.paths().iter().filter(|path| *path == "/1").count(), 1);
}

#[tokio::test]
async fn one_undecodable_item_stops_no_other_and_is_never_passed_over_in_silence() {
    let (operator, server) = crawled().await;
    // The text of one article is still JSON, but has lost a field's name.
    let field = format!(r#"{{"url":"{}","text""#, server.url("/2"));
    alter(&operator, |bytes| {
        let place = places(bytes, &field).next().unwrap();
        bytes[place + 2] = b'x';
    });
    let (code, rows, errors) = outcome(&operator, &["export", "articles"]).await;
    assert!(code == 1 && errors.contains("could not read unshown texts: 1"), "{errors}");
    assert_eq!(rows.lines().filter(|row| row.contains("Tromsø")).count(), 2);
    assert_says_damaged(&operator, "status").await;

    server.publish(&["/1", "/2", "/3", "/4"]);
    assert!(operator.fail(&["crawl"]).await.contains("store is damaged"));
    assert!(server.paths().contains(&"/4".to_owned()));
    let (code, said, _) = outcome(&operator, &["doctor", "--repair", "--json"]).await;
    let report: serde_json::Value = serde_json::from_str(&said).unwrap();
    assert!(
        code == 1 && report["findings"][0]["details"][0].as_str().unwrap().starts_with("unshown texts: 1")
    );
    operator.run(&["crawl"]).await;
    assert_eq!(operator.export("articles").await.len(), 4);
}

#[tokio::test]
async fn a_file_that_is_cut_to_nothing_or_deleted_is_not_a_new_store() {
    let (operator, server) = crawled().await;
    let requests = server.paths().len();
    for is_deleted in [false, true] {
        if is_deleted {
            fs::remove_file(operator.path(FILE)).unwrap()
        } else {
            operator.write(FILE, "")
        }
        for command in [
            &["crawl"][..],
            &["sources", "add", "gone.test"],
            &["optout", "list"],
            &["serve", "--listen", "127.0.0.1:0"],
        ] {
            assert!(operator.fail(command).await.contains("mannerly doctor"), "{command:?}");
        }
        let (code, said, _) = outcome(&operator, &["doctor", "--repair"]).await;
        assert!(code == 1 && said.contains("may include opt-outs and takedowns"), "{said}");
        operator.run(&["sources", "add", &server.url("/feed")]).await;
        assert!(operator.fail(&["crawl"]).await.contains("paused"));
    }
    assert_eq!(server.paths().len(), requests);
}

#[tokio::test]
async fn a_server_says_that_its_store_is_damaged_and_holds_off_a_repair() {
    use tokio::io::{AsyncBufReadExt, BufReader};

    let operator = Operator::new("news", "schedule.times = []");
    operator.run(&["optout", "add", "gone.test"]).await;
    alter(&operator, |bytes| bytes[4 * PAGE..][..PAGE].fill(0));
    let mut server = operator.start(&["serve", "--listen", "127.0.0.1:0"]);
    let mut errors = BufReader::new(server.stderr.take().unwrap()).lines();
    let first = errors.next_line().await.unwrap().unwrap();
    assert!(first.contains("store is damaged") && first.contains("mannerly doctor"), "{first}");
    assert!(operator.fail(&["doctor", "--repair"]).await.contains("in use"));
    server.kill().await.unwrap();
    operator.run(&["doctor", "--repair"]).await;
    assert!(operator.run(&["optout", "list"]).await.contains("gone.test"));
}

#[tokio::test]
async fn the_damaged_original_goes_with_a_takedown_or_a_purge() {
    let (operator, server) = crawled().await;
    for removal in
        [&["articles", "take-down", &server.url("/2")][..], &["optout", "add", "--purge", "paper.test"]]
    {
        alter(&operator, |bytes| bytes[..PAGE].fill(0));
        operator.run(&["doctor", "--repair"]).await;
        operator.run(&["optout", "add", "other.test"]).await;
        operator.run(&["crawl"]).await;
        assert_eq!(originals(&operator), 1);
        operator.run(removal).await;
        assert_eq!(originals(&operator), 0, "{removal:?}");
    }
}
