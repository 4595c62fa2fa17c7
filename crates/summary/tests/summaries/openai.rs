//! The replies and errors that OpenAI, Ollama and llama.cpp document.

use mannerly_crawl::ReviewStanding;
use mannerly_crawl::status::{Concern, Status};
use mannerly_summary::Halt;
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, Models, TEXT, TITLE, checks, writes};
use mannerly_testkit::newsroom::Newsroom;
use serde_json::json;

use crate::{Summaries, URL, fetched};

fn error(status: u16, code: &str, message: &str) -> Answer {
    Answer::Raw(
        status,
        &[],
        json!({ "error": { "message": message, "type": code, "code": code } }).to_string(),
    )
}

#[tokio::test]
async fn the_key_comes_from_the_environment() {
    // Cargo sets this one for every test.
    let (room, models) =
        fetched("openai", ", key_env = 'CARGO_PKG_NAME'", [writes(FAITHFUL), checks(true, FIRST)]).await;
    room.summarize().await;
    let call = &models.calls()[0];
    assert_eq!(
        (&*call.path, call.headers["authorization"].to_str().unwrap()),
        ("/v1/chat/completions", "Bearer mannerly-summary")
    );
}

#[tokio::test]
async fn a_missing_key_is_named_and_nothing_is_sent() {
    let (room, models) = fetched("openai", ", key_env = 'NO_SUCH_KEY'", []).await;
    assert!(room.summarize().await.trouble.unwrap().contains("NO_SUCH_KEY is not set"));
    assert_eq!((models.calls().len(), room.review().await.standing), (0, ReviewStanding::Waiting));
}

#[tokio::test]
async fn throttling_server_errors_and_malformed_replies_are_retried() {
    let script = [
        Answer::Raw(
            429,
            &[("retry-after", "1")],
            json!({ "error": { "code": "rate_limit_exceeded" } }).to_string(),
        ),
        Answer::Text("Sure! Here is a summary.".into()),
        writes(FAITHFUL),
        Answer::Raw(
            503,
            &[],
            json!({ "error": { "code": 503, "message": "Loading model", "type": "unavailable_error" } })
                .to_string(),
        ),
        Answer::Raw(200, &[], "<html>a proxy's page".into()),
        checks(true, FIRST),
    ];
    let (room, _) = fetched("openai", "", script).await;
    assert_eq!(room.summarize().await.stories, 1);
}

#[tokio::test]
async fn a_checker_that_times_out_leaves_the_draft_unserved_and_the_writer_is_not_paid_again() {
    let (holds, silences): (Vec<_>, Vec<_>) = (0..3).map(|_| tokio::sync::oneshot::channel::<()>()).unzip();
    let silences = silences.into_iter().map(|silence| Answer::After(silence, Box::new(checks(true, FIRST))));
    let (room, models) =
        fetched("openai", ", timeout = '3s'", [writes(FAITHFUL)].into_iter().chain(silences)).await;
    assert_eq!(room.summarize().await.put_off, 1);
    assert_eq!(room.summarize().await, Default::default(), "it is left alone for the rest of the run");
    assert_eq!(room.served().await, [""; 0]);
    drop(holds);

    models.then([checks(true, FIRST)]);
    room.crawl().await;
    room.summarize().await;
    assert_eq!(models.asked(), ["pen", "eye", "eye", "eye", "eye"]);
    assert_eq!(room.served().await, [FAITHFUL]);
}

#[tokio::test]
async fn what_no_retry_can_mend_stops_the_pass_until_the_next_run() {
    for answer in [
        error(401, "invalid_api_key", "Incorrect API key provided: sk-secret"),
        error(429, "insufficient_quota", "You exceeded your current quota"),
        error(404, "api_error", "model \"pen\" not found, try pulling it first"),
        Answer::Raw(307, &[("location", "/elsewhere")], String::new()),
        Answer::Raw(429, &[("retry-after", "3600")], String::new()),
    ] {
        let (room, models) = fetched("openai", "", [answer, writes(FAITHFUL), checks(true, FIRST)]).await;
        let tally = room.summarize().await;
        assert_eq!((tally.halt, tally.tokens), (Some(Halt::ModelsDown), 0));
        assert!(tally.trouble.is_some_and(|trouble| trouble.contains("HTTP") && !trouble.contains("secret")));
        assert_eq!((room.summarize().await.halt, models.calls().len()), (Some(Halt::Resting), 1));
        room.crawl().await;
        assert_eq!(room.summarize().await.stories, 1);
    }
}

#[tokio::test]
async fn a_parameter_that_the_server_refuses_is_replaced_or_left_out() {
    let script = [
        error(
            400,
            "unsupported_parameter",
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        ),
        error(400, "unsupported_value", "'temperature' does not support 0.2 with this model."),
        error(
            400,
            "invalid_request_error",
            "'response_format' of type 'json_schema' is not supported with this model.",
        ),
        Answer::Text(format!(
            "<think>{{}}</think>```json\n{}\n```",
            json!({ "on_topic": true, "headline": TITLE, "summary": FAITHFUL })
        )),
        checks(true, FIRST),
    ];
    let (room, models) = fetched("openai", "", script).await;
    assert_eq!(room.summarize().await.stories, 1);
    let mut sent: Vec<String> = models.calls()[3].body.as_object().unwrap().keys().cloned().collect();
    sent.sort();
    assert_eq!(sent, ["max_completion_tokens", "messages", "model"]);
}

#[tokio::test]
async fn an_article_that_is_too_long_waits_and_one_that_the_model_declines_is_held() {
    let (room, models) = fetched("openai", "", [error(400, "context_length_exceeded", FIRST)]).await;
    let tally = room.summarize().await;
    assert_eq!(
        tally.trouble.unwrap(),
        "the writer pen: it refused the request (HTTP 400 context_length_exceeded)"
    );

    models.then([Answer::Raw(
        200,
        &[],
        json!({ "choices": [{ "message": { "content": null, "refusal": "No." } }] }).to_string(),
    )]);
    room.crawl().await;
    assert_eq!((room.summarize().await.held, models.calls().len()), (1, 2));
}

#[tokio::test]
async fn articles_that_are_always_refused_do_not_keep_an_older_one_waiting() {
    let refusals = || (0..5).map(|_| error(400, "context_length_exceeded", ""));
    let script = refusals().chain([writes(FAITHFUL), checks(true, FIRST)]).chain(refusals());
    let models = Models::start(script).await;
    let room = Newsroom::new(&models.settings("openai", ""));
    room.publish(URL, "2026-03-09T06:00:00Z", TITLE, TEXT, "");
    for number in 0..5 {
        room.publish(&format!("{URL}/{number}"), "2026-03-09T08:00:00Z", &format!("Part {number}"), TEXT, "");
    }
    room.crawl().await;
    assert_eq!(room.summarize().await.halt, Some(Halt::ModelsDown));
    room.crawl().await;
    assert_eq!(room.summarize().await.halt, None);
    assert_eq!(room.served().await, [FAITHFUL]);

    let warnings = Status::read(&room.store, Some(&room.policy)).await.unwrap().warnings;
    let warning = warnings.iter().find(|warning| warning.concern == Concern::SummariesFailing).unwrap();
    assert!(warning.message.contains("context_length_exceeded"), "{warning:?}");
}

#[tokio::test]
async fn a_reply_may_come_in_parts() {
    let text = json!({ "on_topic": true, "headline": TITLE, "summary": FAITHFUL }).to_string();
    let parts = json!([{ "type": "thinking", "thinking": [] }, { "type": "text", "text": text }]);
    let reply =
        Answer::Raw(200, &[], json!({ "choices": [{ "message": { "content": parts } }] }).to_string());
    let (room, _) = fetched("openai", "", [reply, checks(true, FIRST)]).await;
    assert_eq!(room.summarize().await.stories, 1);
}

#[tokio::test]
async fn a_reply_that_is_cut_off_or_leaves_a_claim_out_is_asked_for_again() {
    let message = json!({ "content": r#"{"on_topic": false}"# });
    let cut_off = json!({ "choices": [{ "message": message, "finish_reason": "length" }] });
    let partial = json!({ "claims": [{ "number": 1, "supported": true, "passages": [TITLE] }] });
    let script = [
        Answer::Raw(200, &[], cut_off.to_string()),
        writes(FAITHFUL),
        Answer::Text(partial.to_string()),
        checks(true, FIRST),
    ];
    let (room, models) = fetched("openai", "", script).await;
    assert_eq!(room.summarize().await.stories, 1);
    assert_eq!(models.asked(), ["pen", "pen", "eye", "eye"]);
}
