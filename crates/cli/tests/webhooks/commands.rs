//! Webhooks from the binary, on real sockets, verified by the standard's own library.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::Value;
use tokio::io::AsyncWriteExt;

use super::receiver::{Answer, OK, Receiver, TOKEN};
use crate::crawl::operator::Operator;
use crate::crawl::server::Server;
use crate::stories::serving::{Serving, eventually};

const PRICES: &str = "events = ['prices.changed']";
const WARNINGS: &str = "events = ['warning.started', 'warning.ended']";

struct Shop {
    operator: Operator,
    site: Server,
}

impl Shop {
    /// A bot that has seen one product at 100.
    async fn new(settings: &str) -> Self {
        let operator =
            Operator::new("prices", &format!("pace = {{ delay = '0s', jitter = '0s' }}\n{settings}"));
        let shop = Self { operator, site: Server::plain().await };
        shop.operator.run(&["sources", "add", &shop.site.url("/boot")]).await;
        shop.sale(100).await;
        shop
    }

    /// Returns what `crawl` wrote to stderr.
    async fn sale(&self, price: u32) -> String {
        let offer = format!(r#"{{"price":{price},"priceCurrency":"NOK","availability":"InStock"}}"#);
        let product = format!(r#"{{"@type":"Product","name":"Boot","offers":{offer}}}"#);
        self.site.serve("/boot", 200, &[], format!("<script type='application/ld+json'>{product}</script>"));
        let output = self.operator.start(&["crawl"]).wait_with_output().await.unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }
}

async fn secret(operator: &Operator, arguments: &[&str]) -> String {
    operator.run(&[&["webhooks", "secret"], arguments].concat()).await.trim().to_owned()
}

fn edit_policy(operator: &Operator, edit: impl FnOnce(String) -> String) {
    operator.write("mannerly.toml", edit(std::fs::read_to_string(operator.path("mannerly.toml")).unwrap()));
}

#[tokio::test]
async fn an_operator_makes_a_secret_tests_it_and_crawls_from_cron() {
    let app = Receiver::on_loopback().await;
    let shop = Shop::new(&app.endpoint("app", PRICES)).await;
    let operator = &shop.operator;
    assert!(shop.sale(90).await.contains("`mannerly webhooks secret app`"));
    assert!(operator.run(&["webhooks"]).await.contains("no secret") && app.attempts("app").is_empty());

    let old = secret(operator, &["app"]).await;
    assert!(operator.fail(&["webhooks", "secret", "app"]).await.contains("--replace"));
    assert!(operator.fail(&["webhooks", "test", "ap"]).await.contains("it has app"));
    assert!(operator.run(&["webhooks", "test", "app"]).await.contains("status 204"));
    assert_eq!(operator.run(&["webhooks", "send"]).await, "Delivered 1 message.\n");
    let new = secret(operator, &["app", "--replace"]).await;
    let log = shop.sale(80).await;

    assert_eq!(app.types("app"), ["webhook.test", "prices.changed", "prices.changed"]);
    let attempts = app.attempts("app");
    assert!(
        attempts.iter().all(|it| it.is_signed_by(&old) && it.header("content-type") == "application/json")
    );
    assert_eq!(attempts.iter().map(|it| it.is_signed_by(&new)).collect::<Vec<_>>(), [false, false, true]);
    let state: Value = serde_json::from_str(&operator.run(&["webhooks", "list", "--json"]).await).unwrap();
    assert_eq!(
        (&state["delivered"], &state["waiting"], &state["error"]),
        (&2.into(), &0.into(), &Value::Null)
    );

    let file = operator.path("mannerly-data/webhook-secrets/app");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o077, 0);
    let store = std::fs::read(operator.path("mannerly-data/mannerly.db")).unwrap();
    let (page, check) = (operator.run(&["page"]).await, operator.run(&["check"]).await);
    for text in [&String::from_utf8_lossy(&store).into_owned(), &page, &log, &check] {
        assert!(![&old[6..], &new[6..], TOKEN, "hooks.test"].iter().any(|secret| text.contains(secret)));
    }
    assert!(check.contains("prices.changed"), "{check}");

    std::fs::write(file, &new[..20]).unwrap();
    let refusal = operator.fail(&["webhooks", "test", "app"]).await;
    assert!(refusal.contains("webhook-secrets/app holds no usable") && !refusal.contains(&new[6..20]));
}

#[tokio::test]
async fn a_dead_endpoint_shows_in_status_and_lets_crawl_end() {
    let app = Receiver::on_loopback().await;
    let endpoints = ["moved", "silent", "well"].map(|name| app.endpoint(name, PRICES)).concat();
    let shop = Shop::new(&format!("webhooks.timeout = '30s'\n{endpoints}")).await;
    for name in ["moved", "silent", "well"] {
        secret(&shop.operator, &[name]).await;
    }
    app.answer("moved", Answer::Status(308));
    app.answer("silent", Answer::Silence);
    let log = shop.sale(90).await;
    assert_eq!((app.changes("well").len(), app.attempts("elsewhere").len()), (1, 0));

    let status = shop.operator.run(&["status"]).await;
    for words in
        ["The webhook moved has been failing", "redirects are not followed", "when Mannerly stopped waiting"]
    {
        assert!(status.contains(words), "{status}");
    }
    for text in
        [log, status, shop.operator.run(&["status", "--json"]).await, shop.operator.run(&["webhooks"]).await]
    {
        assert!(text.contains("silent") && !text.contains(TOKEN) && !text.contains("hooks.test"), "{text}");
    }

    app.answer("silent", OK);
    assert!(
        shop.operator.fail(&["webhooks", "retry", "silent"]).await.contains("error: moved: it answered 308")
    );
    assert_eq!(app.changes("silent"), app.changes("well"));
    shop.operator.run(&["webhooks", "skip", "moved"]).await;
    assert!(!shop.operator.run(&["status"]).await.contains("webhook"));
}

#[tokio::test]
async fn the_address_guard_applies_until_the_policy_names_the_host() {
    let app = Receiver::on_loopback().await;
    for host in ["127.0.0.1", "localhost"] {
        let operator = Operator::new("prices", &app.endpoint("app", PRICES).replace("hooks.test", host));
        secret(&operator, &["app"]).await;
        let tried = app.attempts("app").len();
        assert!(operator.fail(&["webhooks", "test", "app"]).await.contains("[network.resolve]"));
        assert_eq!(app.attempts("app").len(), tried);
        edit_policy(&operator, |policy| policy.replace("*.test", host));
        operator.run(&["webhooks", "test", "app"]).await;
        assert_eq!(app.attempts("app").len(), tried + 1);
    }
}

#[tokio::test]
async fn a_secret_can_be_given_as_a_shell_writes_it_and_a_bad_one_is_not_echoed() {
    let app = Receiver::on_loopback().await;
    let operator = Operator::new("prices", &app.endpoint("app", PRICES));
    let give = async |bytes: Vec<u8>| {
        let mut command = tokio::process::Command::new(env!("CARGO_BIN_EXE_mannerly"));
        command.args(["webhooks", "secret", "app", "--stdin"]).current_dir(operator.path(""));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&bytes).await.unwrap();
        child.wait_with_output().await.unwrap()
    };
    let refusal = String::from_utf8(give(b"whsec_c2hvcnQ=".into()).await.stderr).unwrap();
    assert!(refusal.contains("24 to 64 bytes") && !refusal.contains("c2hvcnQ"), "{refusal}");

    let given = format!("whsec_{}", "A".repeat(32));
    let output =
        give(format!("\u{feff}{given}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect()).await;
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    operator.run(&["webhooks", "test", "app"]).await;
    assert!(app.attempts("app")[0].is_signed_by(&given));
}

#[tokio::test]
async fn a_restored_bot_says_what_was_lost_and_goes_on() {
    let app = Receiver::on_loopback().await;
    let shop = Shop::new(&(app.endpoint("app", PRICES) + &app.endpoint("pager", WARNINGS))).await;
    let give_secrets =
        async || (secret(&shop.operator, &["app"]).await, secret(&shop.operator, &["pager"]).await);
    give_secrets().await;
    app.answer("app", Answer::Status(500));
    shop.sale(90).await;
    shop.sale(85).await;
    assert_eq!(app.types("pager"), ["warning.started"]);
    shop.operator.run(&["backup", "bot.gz"]).await;
    std::fs::remove_dir_all(shop.operator.path("mannerly-data")).unwrap();
    shop.operator.run(&["restore", "bot.gz"]).await;
    app.answer("app", OK);
    give_secrets().await;
    shop.sale(80).await;
    assert_eq!(app.types("app"), ["events.missed", "prices.changed"]);
    assert_eq!(app.types("pager"), ["warning.started", "warning.ended"]);
}

#[tokio::test]
async fn a_bot_that_moves_sends_what_waited_from_the_new_place_alone() {
    let app = Receiver::on_loopback().await;
    let shop = Shop::new(&app.endpoint("app", PRICES)).await;
    let (operator, secret) = (&shop.operator, secret(&shop.operator, &["app"]).await);
    app.answer("app", Answer::Status(500));
    shop.sale(90).await;
    operator.run(&["move", "--to-data", "new"]).await;
    app.answer("app", OK);
    operator.fail(&["webhooks", "retry", "app"]).await;
    assert!(app.accepted("app").is_empty());
    operator.run(&["--data", "new", "webhooks", "retry", "app"]).await;
    let attempts = app.attempts("app");
    assert_eq!(app.types("app"), ["prices.changed"]);
    assert!(attempts.iter().all(|it| it.id() == attempts[0].id() && it.is_signed_by(&secret)));
}

#[tokio::test]
async fn serve_takes_up_a_new_endpoint_and_delivers_as_things_happen() {
    let app = Receiver::on_loopback().await;
    let operator = Operator::new("news", "schedule.times = []\n");
    let serving = Serving::start(&operator).await;
    edit_policy(&operator, |policy| policy + &app.endpoint("app", WARNINGS));
    let secret = secret(&operator, &["app"]).await;
    for (count, command) in [(1, "pause"), (2, "resume")] {
        operator.run(&[command]).await;
        eventually(async || app.accepted("app").len() == count).await;
    }
    assert_eq!(app.types("app"), ["warning.started", "warning.ended"]);
    assert!(app.attempts("app").iter().all(|received| received.is_signed_by(&secret)));
    let page = serving.page("/bot").await;
    assert!(page.contains("TestBot") && !page.contains("hooks.test"), "{page}");
}
