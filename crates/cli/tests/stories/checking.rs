//! `mannerly articles check`

use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, Models, TEXT, TITLE, TOKENS, checks};
use serde_json::{Value, json};

use crate::crawl::operator::Operator;

fn row(summary: &str) -> String {
    json!({ "title": TITLE, "text": TEXT, "headline": TITLE, "summary": summary }).to_string()
}

/// The exit status, and the rows.
async fn check(operator: &Operator, flags: &[&str], file: impl AsRef<[u8]>) -> (i32, Vec<Value>) {
    operator.write("rows.jsonl", file);
    let command = operator.start(&[&["articles", "check", "rows.jsonl"], flags].concat());
    let output = command.wait_with_output().await.unwrap();
    let rows = str::from_utf8(&output.stdout).unwrap().lines().map(|row| serde_json::from_str(row).unwrap());
    (output.status.code().unwrap(), rows.collect())
}

fn faults(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["faults"][0].as_str().unwrap_or_default()).collect()
}

#[tokio::test]
async fn the_policy_and_its_checker_are_used_only_when_it_is_named() {
    let models = Models::start([checks(true, FIRST), checks(false, FIRST)]).await;
    let operator = Operator::new("news", &models.settings("openai", ""));
    let file = [FAITHFUL, FAITHFUL, &"plan ".repeat(61), "Brindle closes on 31 June."].map(row).join("\n");

    let (status, rows) = check(&operator, &[], &file).await;
    assert_eq!((status, &faults(&rows)[..3], models.calls().len()), (0, &[""; 3][..], 0));
    assert!(faults(&rows)[3].contains("31") && rows[0]["doubts"] == json!([]));

    let (status, rows) = check(&operator, &["--config", "mannerly.toml"], &file).await;
    assert_eq!((status, faults(&rows)[0], models.asked()), (0, "", vec!["eye".to_owned(); 2]));
    assert_eq!((&rows[0]["checker"], &rows[0]["tokens"]), (&json!("eye"), &json!(TOKENS)));
    assert!(faults(&rows)[1].contains("no support") && faults(&rows)[2].contains("the limit is 60"));
    assert!(!operator.path("mannerly-data").exists());
}

#[tokio::test]
async fn a_row_that_the_checker_did_not_answer_does_not_pass() {
    let models = Models::start([Answer::Raw(401, &[], String::new())]).await;
    let operator = Operator::new("news", &models.settings("openai", ""));
    let (status, rows) =
        check(&operator, &["--config", "mannerly.toml"], [FAITHFUL; 2].map(row).join("\n")).await;
    assert!(faults(&rows)[0].contains("HTTP 401") && faults(&rows)[1].contains("was not asked"));
    assert_eq!((status, models.calls().len()), (1, 1));
}

#[tokio::test]
async fn a_bad_row_is_named_by_its_line_and_the_others_are_checked() {
    let bad = b"{\"text\": \n\n[]\n{\"text\": \"a\"}\n{\"text\": 1, \"summary\": \"a\"}\n\xE5\n";
    let file = [bad, row(FAITHFUL).as_bytes()].concat();
    let (status, rows) = check(&Operator::without_policy(), &[], file).await;
    let expected = [
        (1, "it is not JSON"),
        (3, "it is not a JSON object"),
        (4, "\"summary\" is missing"),
        (5, "\"text\" is not a string"),
        (6, "it is not UTF-8"),
    ];
    for ((row, fault), (line, start)) in rows.iter().zip(faults(&rows)).zip(expected) {
        assert!(row["line"] == line && fault.starts_with(start), "{row}");
    }
    assert_eq!((status, rows.len(), &rows[5]["faults"], &rows[5]["line"]), (1, 6, &json!([]), &json!(7)));
}

#[tokio::test]
async fn files_are_read_as_windows_saves_them() {
    let text = format!("\u{FEFF}{0}\r\n{0}\r\n\r\n", row(FAITHFUL));
    for file in [text.encode_utf16().flat_map(u16::to_le_bytes).collect(), text.into_bytes()] {
        let (status, rows) = check(&Operator::without_policy(), &[], file).await;
        assert_eq!((status, faults(&rows), &rows[1]["line"]), (0, vec![""; 2], &json!(2)));
    }
}
