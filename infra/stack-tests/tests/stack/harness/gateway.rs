//! Signed calls to the data API, as an app or the operator.

use serde_json::Value;
use tokio::process::Command;

use super::{Bot, stdout};

pub(crate) const OPERATOR: &str = "test:test";

/// The status and body. `key` is `ID:SECRET`.
pub(crate) async fn curl(service: &str, key: Option<&str>, arguments: &[&str]) -> (u16, String) {
    let mut curl = Command::new("curl");
    curl.args(["--silent", "--show-error", "--path-as-is", "--write-out", "%{http_code}"]).args(arguments);
    if let Some(key) = key {
        curl.args(["--aws-sigv4", &format!("aws:amz:us-east-1:{service}"), "--user", key]);
    }
    let mut body = stdout(curl.output().await.unwrap());
    (body.split_off(body.len() - 3).parse().unwrap(), body)
}

pub(crate) async fn call(bot: &Bot, key: Option<&str>, method: &str, path: &str) -> (u16, Value) {
    call_with(bot, key, &["--request", method], path).await
}

pub(crate) async fn post(bot: &Bot, key: Option<&str>, path: &str, body: &str) -> (u16, Value) {
    call_with(bot, key, &["--header", "content-type: text/plain", "--data-binary", body], path).await
}

pub(crate) async fn patch(bot: &Bot, key: Option<&str>, path: &str, body: &str) -> (u16, Value) {
    call_with(bot, key, &["--request", "PATCH", "--json", body], path).await
}

async fn call_with(bot: &Bot, key: Option<&str>, options: &[&str], path: &str) -> (u16, Value) {
    let on_aws = bot.stack.aws.output("DataApiUrl").unwrap();
    let gateway = on_aws.trim_start_matches("https://").split('.').next().unwrap();
    let url = format!("{}/_aws/execute-api/{gateway}/live{path}", emulator());
    loop {
        // The account's concurrency may turn a call away.
        match curl("execute-api", key, &[options, &[&url]].concat()).await {
            (429, _) => {}
            (status, body) => return (status, serde_json::from_str(&body).unwrap_or_default()),
        }
    }
}

pub(crate) fn emulator() -> String {
    std::env::var("AWS_ENDPOINT_URL").unwrap()
}

/// The key of a new user who has the stack's policy for apps, and no other.
pub(crate) async fn app_key(bot: &Bot) -> String {
    let (user, policy) = (&bot.stack.name, bot.stack.aws.output("AppAccessPolicy").unwrap());
    let mut answer = String::new();
    for action in ["CreateUser", &format!("AttachUserPolicy&PolicyArn={policy}"), "CreateAccessKey"] {
        let form = format!("Version=2010-05-08&UserName={user}&Action={action}");
        answer = curl("iam", Some(OPERATOR), &["--fail", "--data", &form, &emulator()]).await.1;
    }
    let field = |name| answer.split(&format!("<{name}>")).nth(1).unwrap().split('<').next().unwrap();
    format!("{}:{}", field("AccessKeyId"), field("SecretAccessKey"))
}
