use std::time::Duration;

use mannerly_rules::{Policy, PolicyError, Site};

use crate::{at, page, policy, policy_file};

fn stored(preset: &str, keys: &str) -> Result<Policy, PolicyError> {
    Policy::parse_stored(policy_file(preset, keys).as_bytes())
}

#[test]
fn a_valid_policy_reads_the_same_as_written_and_as_printed() {
    let keys = "pace.sites = { 'WWW.Example.com' = '9s' }\nnetwork.resolve = { '*.Test' = '127.0.0.1' }";
    for preset in ["news", "prices"] {
        let policy = policy(preset, keys);
        assert_eq!(stored(preset, keys).as_ref(), Ok(&policy));
        assert_eq!(Policy::parse_stored(policy.effective().as_bytes()), Ok(policy));
    }
}

#[test]
fn values_that_todays_checks_refuse_are_kept() {
    let models = "summary.checker = { provider = 'bedrock', model = 'm' }
        summary.writer = { provider = 'bedrock', model = 'm',";
    for (keys, printed) in [
        ("pace.attempts = 50", "attempts = 50"),
        ("pace.delay = '3d'", r#"delay = "3d""#),
        ("pace.sites = { 'GitHub.io' = '3d' }", r#""github.io" = "3d""#),
        ("robots.max_age = '7d'", r#"max_age = "7d""#),
        ("summary.at_once = 900", "at_once = 900"),
        ("summary.topic = ''", r#"topic = """#),
        (&format!("summary.keywords = [{}'last']", "'a', ".repeat(500)), r#""last"]"#),
        ("network.resolve = { 'a..test' = '127.0.0.1' }", r#""a..test" = "127.0.0.1""#),
        ("signing.origin = 'https://keys.example/path'", r#"origin = "https://keys.example""#),
        (&format!("{models} timeout = '9m' }}"), r#"timeout = "9m""#),
        (&format!("{models} key_env = 'hf_token_of_the_summary_bot' }}"), "hf_token_of_the_summary_bot"),
    ] {
        assert!(Policy::parse(policy_file("news", keys).as_bytes()).is_err(), "{keys}");
        let effective = stored("news", keys).expect(keys).effective();
        assert!(effective.contains(printed), "{keys}: {effective}");
    }
    let file = policy_file("news", "").replace("TestBot", "Bot2");
    assert!(Policy::parse(file.as_bytes()).is_err());
    assert_eq!(Policy::parse_stored(file.as_bytes()).unwrap().bot.name, "Bot2");
}

#[test]
fn a_key_that_its_preset_refuses_has_no_effect() {
    assert_eq!(stored("news", "browser.sites = ['example.com']"), Ok(policy("news", "")));
}

#[test]
fn wrong_types_and_unknown_keys_are_still_errors() {
    for keys in [
        "pace.attempts = '3'",
        "pace.attempts = -1",
        "fetch.redirects = 256",
        "pace.delay = 2",
        "pace.speed = 1",
    ] {
        let error = stored("news", keys).expect_err(keys).to_string();
        assert!(error.starts_with("line 2: "), "{error}");
    }
}

#[test]
fn extreme_values_overflow_nothing() {
    let keys = "pace.delay = '7000000d'\npace.max_crawl_delay = '7000000d'\npace.attempts = 4294967295";
    let policy = stored("news", keys).unwrap();
    let wait = policy.pace.wait(&Site::of(&page("/")), Some(Duration::MAX));
    assert_eq!(policy.pace.backoff(wait, policy.pace.attempts, None), Duration::from_hours(24));
    assert!(policy.schedule.next(at("2026-01-01T00:00:00Z")).is_some());
    assert_eq!(Policy::parse_stored(policy.effective().as_bytes()), Ok(policy));
}
