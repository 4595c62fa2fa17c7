//! From a new feed to the app, through the summarizer and the gateway.

use serde_json::Value;

use crate::harness::gateway::{OPERATOR, app_key, call, curl, emulator, post};
use crate::harness::{Bot, PROSE, eventually};

/// Two articles have been crawled, with no model.
async fn morning() -> Bot {
    let bot = Bot::news(&[], 1, 2).await;
    for (page, place) in bot.sites[0].pages.iter().zip(["Northby", "Southby"]) {
        let text =
            format!("<p>The board of {place} met on Tuesday, {PROSE}, and agreed to dredge the channel.");
        bot.sites[0].serve(
            page,
            "text/html",
            format!("<article><h1>{place} dredges</h1>{}</article>", text.repeat(6)),
        );
    }
    bot.crawl().await;
    bot
}

#[tokio::test]
async fn an_app_reads_the_edition_and_learns_what_only_an_editor_may_do_to_it() {
    let bot = morning().await;
    let app = app_key(&bot).await;
    let (app, operator) = (Some(app.as_str()), Some(OPERATOR));
    let events = async || call(&bot, app, "GET", "/v1/editions/latest").await.1["events"].take();
    let pages = &bot.sites[0].pages;
    bot.stack.run(&["articles", "merge", &pages[0], &pages[1], "--by", "Bo"]).await;
    let merged = events().await;
    assert_eq!(merged.as_array().unwrap().len(), 1);
    let id = &merged[0]["story"]["id"];
    let edits = format!("/v1/records/{}/edits", id.as_str().unwrap());
    let cursor = call(&bot, app, "GET", "/v1/stories/changes").await.1["next_cursor"].take();

    assert_eq!(post(&bot, app, &edits, r#"{"action": "hide", "by": "Ann"}"#).await.0, 403);
    for action in [r#""split""#, r#""edit", "headline": "The channel is to be dredged""#, r#""hide""#] {
        let answer = post(&bot, operator, &edits, &format!(r#"{{"by": "Ann", "action": {action}}}"#)).await;
        assert_eq!((answer.0, &answer.1["changed"]), (200, &true.into()), "{}", answer.1);
    }
    let left = events().await;
    assert!(left.as_array().unwrap().len() == 1 && left[0]["story"]["id"] != *id, "{left}");
    let since = format!("/v1/stories/changes?cursor={}", cursor.as_str().unwrap());
    let changes = call(&bot, app, "GET", &since).await.1["changes"].take();
    let kinds: Vec<_> = changes.as_array().unwrap().iter().map(|change| &change["kind"]).collect();
    assert_eq!(kinds, ["regrouped", "edited", "hidden"]);
    assert_eq!(call(&bot, operator, "GET", "/v1/records?list=hidden").await.1["records"][0]["id"], *id);
}

#[tokio::test]
async fn an_app_gets_stories_and_only_the_one_it_showed_outlives_the_retention_time() {
    let bot = morning().await;
    let app = app_key(&bot).await;
    let (app, operator) = (Some(app.as_str()), Some(OPERATOR));

    assert_eq!(call(&bot, None, "GET", "/v1/stories").await.0, 403);
    let first = call(&bot, app, "GET", "/v1/stories?limit=1").await.1;
    let rest = format!("/v1/stories?cursor={}", first["next_cursor"].as_str().unwrap());
    let [shown, other] =
        [&first, &call(&bot, app, "GET", &rest).await.1].map(|page| page["stories"][0].clone());
    let path = |list: &str, story: &Value| format!("/v1/{list}/{}", story["id"].as_str().unwrap());
    assert_eq!(call(&bot, app, "POST", &(path("stories", &shown) + "/shown")).await.0, 200);
    assert_eq!(call(&bot, app, "GET", &path("records", &shown)).await.0, 403);
    assert_eq!(call(&bot, app, "DELETE", &path("stories", &shown)).await.0, 403);
    assert_eq!(call(&bot, operator, "GET", &path("stories/../records", &shown)).await.0, 400);

    bot.push_policy("keep.unshown = '1s'").await;
    let words_of = |story: &Value| format!("board of {}", &story["headline"].as_str().unwrap()[..7]);
    eventually("the unshown text is swept", async || {
        bot.stack.tick().await;
        bot.stack.holders_of(&words_of(&other)).await.is_empty()
    })
    .await;
    let record = call(&bot, operator, "GET", &path("records", &shown)).await.1;
    assert!(record["text"].as_str().unwrap().contains(&words_of(&shown)));
    assert_eq!(call(&bot, operator, "GET", &path("records", &other)).await.1["status"], 410);

    assert_eq!(call(&bot, operator, "DELETE", &path("stories", &shown)).await.0, 204);
    assert_eq!(bot.stack.holders_of(PROSE).await, [""; 0]);
    let removals = &call(&bot, app, "GET", "/v1/removals").await.1["removals"];
    assert_eq!(
        [&removals[0]["id"], &removals.as_array().unwrap().last().unwrap()["id"]],
        [&other["id"], &shown["id"]]
    );
    for prices in ["/v1/prices/changes", "/v1/prices/search?q=kettle"] {
        assert_eq!(call(&bot, app, "GET", prices).await.0, 200, "{prices}");
    }
}

#[tokio::test]
async fn the_summarizer_calls_bedrock_with_its_role_and_an_unreadable_reply_is_never_served() {
    let bot = Bot::news(&[], 1, 1).await;
    // AWS authorises Converse as bedrock:InvokeModel, and the emulator as an action of its own.
    let summarizer = bot.stack.function("summarizer");
    let settings = summarizer.lambda.get_function_configuration().function_name(&summarizer.name);
    let role = settings.send().await.unwrap().role.unwrap();
    let grant = format!(
        r#"Version=2010-05-08&Action=PutRolePolicy&PolicyName=emulator&RoleName={}&PolicyDocument={}"#,
        role.rsplit('/').next().unwrap(),
        r#"{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"bedrock:Converse","Resource":"*"}]}"#
    );
    curl("iam", Some(OPERATOR), &["--fail", "--data", &grant, &emulator()]).await;
    // The emulator's models answer every prompt with a line of prose.
    let model = "{ provider = 'bedrock', model = 'amazon.nova-lite-v1:0' }";
    bot.push_policy(&format!("summary.writer = {model}\nsummary.checker = {model}")).await;
    bot.crawl().await;
    let record = bot.stack.run(&["articles", "record", &bot.sites[0].pages[0]]).await;
    let record: Value = serde_json::from_str(&record).unwrap();
    assert_eq!(record["standing"], "waiting");
    assert!(record["reason"].as_str().unwrap().ends_with("its reply could not be read"), "{record}");
    assert_eq!(bot.stack.holders_of(PROSE).await, ["Texts"]);
}
