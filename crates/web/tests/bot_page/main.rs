//! The bot's page and its key directory.
#![allow(clippy::unwrap_used)]

mod coverage;
mod serving;

use mannerly_crawl::audit::SigningKey;
use mannerly_rules::Policy;
use mannerly_web::bot_page::{BotPage, FORM_ADDRESS};

const BOT: &str = "bot.name = 'TestBot'\nbot.version = '1.0'\nbot.url = 'https://bot.example/bot'\nbot.contact = 'bot@bot.example'";

const MODELS: &str = "summary.writer = { provider = 'bedrock', model = 'nova' }\n\
    summary.checker = { provider = 'openai', model = 'llama', url = 'http://10.0.0.7:11434/v1', key_env = 'OUR_KEY' }";

/// The test key of RFC 9421.
fn key() -> SigningKey {
    let secret = r#"{"crv":"Ed25519","d":"n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU","x":"JrQLj5P_89iXES9-vFgrIy29clF9CC_oPPsw3c5D0bs"}"#;
    SigningKey::from_secret(secret).unwrap()
}

/// Of two lines that set one key, the later holds.
fn policy(preset: &str, settings: &str) -> Policy {
    let lines = BOT.lines().chain(settings.lines()).filter_map(|line| line.split_once(" = "));
    let lines: std::collections::BTreeMap<_, _> = lines.collect();
    let keys: String = lines.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
    Policy::parse(format!("preset = '{preset}'\n{keys}").as_bytes()).unwrap()
}

fn page(preset: &str, settings: &str) -> BotPage {
    BotPage::new(&policy(preset, settings), Some(&key()), FORM_ADDRESS)
}

#[test]
fn the_news_page_reads_well() {
    let signals =
        "tdm_reservation tdm_file content_signal content_usage snippets image_preview unavailable_after";
    let signals: String = signals.split(' ').map(|key| format!("signals.{key} = true\n")).collect();
    let settings = format!("{MODELS}\nsigning.enabled = true\n{signals}");
    insta::assert_snapshot!(page("news", &settings).markdown());
}

#[test]
fn the_prices_page_reads_well() {
    insta::assert_snapshot!(page("prices", "browser.sites = ['a.example', 'b.example']").markdown());
}

#[test]
fn the_operators_words_stay_text() {
    let page = page("news", r#"summary.topic = "<script>[x](y) *bold*\n# heading""#);
    assert!(page.html().contains("&lt;script&gt;") && !page.html().contains("<script"));
    assert!(page.markdown().contains(r"\<script\>\[x\](y) \*bold\* # heading"));
}

#[test]
fn nothing_internal_is_given_away() {
    let writer = "summary.writer = { provider = 'bedrock', model = 'arn:aws:bedrock:us-east-1:123456789012:inference-profile/nova-v1:0' }";
    let page =
        page("news", &format!("{MODELS}\n{writer}\nnetwork.resolve = {{ 'staging.example' = '10.0.0.8' }}"))
            .html();
    assert!(page.contains("inference-profile/nova-v1:0"));
    for internal in ["123456789012", "10.0.0", "OUR_KEY", "staging"] {
        assert!(!page.contains(internal), "{internal}");
    }
}

#[test]
fn signing_is_not_claimed_before_there_is_a_key() {
    let page = BotPage::new(&policy("news", "signing.enabled = true"), None, FORM_ADDRESS);
    assert!(page.markdown().contains("not signed"));
}

#[test]
fn the_stated_life_of_a_backup_is_the_templates() {
    let periods = include_str!("../../../../template.yaml").split("RecoveryPeriodInDays: ").skip(1);
    let days =
        periods.map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<u32>().unwrap());
    let promise = format!("in a backup for up to {} days", days.max().unwrap());
    assert!(["news", "prices"].iter().all(|preset| page(preset, "").markdown().contains(&promise)));
}
