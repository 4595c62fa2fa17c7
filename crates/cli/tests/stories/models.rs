//! `mannerly models test`, and what `init` says of models.

use mannerly_testkit::models::{Answer, Call, Models, TOKENS, obliges, says};
use serde_json::{Value, json};

use crate::crawl::operator::Operator;

async fn operator(answer: fn(&Call) -> Answer) -> (Operator, Models) {
    let models = Models::answering(answer).await;
    (Operator::new("news", &models.settings("openai", "")), models)
}

async fn trial(operator: &Operator) -> (Option<i32>, Value) {
    let output = operator.start(&["models", "test", "--json"]).wait_with_output().await.unwrap();
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[tokio::test]
async fn a_checker_that_approves_everything_catches_nothing() {
    let (operator, models) = operator(obliges).await;
    let (status, trial) = trial(&operator).await;
    assert_eq!((status, &trial["faithful_passed"]), (Some(0), &json!({ "count": 8, "of": 8 })));
    for kind in ["reversal", "swap", "overstatement", "invention"] {
        assert_eq!(trial["caught"][kind], json!({ "count": 0, "of": 4 }), "{kind}");
    }
    assert_eq!(trial["summaries_passed"], json!({ "count": 4, "of": 4 }));
    assert_eq!(trial["off_topic_left_out"], json!({ "count": 0, "of": 2 }));
    let tokens = |role: &str| trial[role]["tokens"].as_u64().unwrap();
    assert_eq!(tokens("writer") + tokens("checker"), models.calls().len() as u64 * TOKENS);
    assert!(!operator.path("mannerly-data").exists());
}

#[tokio::test]
async fn a_checker_that_refuses_everything_is_shown_up() {
    let (operator, _) = operator(|call| match obliges(call) {
        _ if call.user().contains("chess") => says(&json!({ "on_topic": false })),
        Answer::Text(text) => Answer::Text(text.replace(r#""supported":true"#, r#""supported":false"#)),
        other => other,
    })
    .await;
    let said = operator.run(&["models", "test"]).await.split_whitespace().collect::<Vec<_>>().join(" ");
    for words in [
        "The writer pen answers",
        "off the topic left out 1 of 2",
        "Its summaries passed 0 of 4",
        "Planted faults caught 16 of 16",
        "Faithful summaries passed 0 of 8",
        "refuses most faithful summaries",
    ] {
        assert!(said.contains(words), "{words}: {said}");
    }
}

#[tokio::test]
async fn a_model_that_does_not_answer_fails_the_test_and_the_other_is_still_tried() {
    let (operator, models) = operator(|call| match call.body["model"].as_str() {
        Some("eye") => Answer::Raw(404, &[], String::new()),
        _ => obliges(call),
    })
    .await;
    let (status, trial) = trial(&operator).await;
    assert_eq!((status, &trial["caught"], &trial["writer"]["error"]), (Some(1), &json!({}), &json!(null)));
    assert!(trial["checker"]["error"].as_str().unwrap().contains("check its url and model"));
    assert_eq!(trial["on_topic_taken"], json!({ "count": 4, "of": 4 }));
    assert_eq!(models.asked().iter().filter(|model| *model == "eye").count(), 1);

    let keyless = Operator::new("news", &models.settings("openai", ", key_env = 'NO_SUCH_KEY'"));
    assert!(keyless.fail(&["models", "test"]).await.contains("NO_SUCH_KEY is not set"));
}

#[tokio::test]
async fn a_new_bot_is_told_that_it_gets_extracts_and_how_to_get_summaries() {
    let operator = Operator::without_policy();
    let bot = ["--name", "Bot", "--url", "https://bot.example/", "--contact", "a@bot.example"];
    let said = operator.run(&[&["init"], &bot[..]].concat()).await;
    assert!(said.contains("each story is an extract") && said.contains("[summary.writer]"), "{said}");
    assert!(operator.fail(&["models", "test"]).await.contains("names no models"));
    assert!(
        !operator.run(&["--config", "shop.toml", "init", "--preset", "prices"]).await.contains("extract")
    );
}
