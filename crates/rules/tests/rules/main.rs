//! One test program for the whole crate, as each program costs a link.

mod address;
mod address_key;
mod content_signal;
mod domain;
mod models;
mod pace;
mod policy;
mod policy_errors;
mod policy_stored;
mod public;
mod robots_matching;
mod robots_reading;
mod schedule;
mod scope;
mod tdm;
mod topics;
mod webhooks;

use jiff::Timestamp;
use mannerly_rules::Policy;
use proptest::test_runner::{Config, RngSeed};
use url::Url;

const BOT: &str = r#"
[bot]
name = "TestBot"
version = "1.0"
url = "https://bot.example/about"
contact = "bot@bot.example"
"#;

/// `keys` start on line 2, and are written dotted: `pace.delay = "1s"`.
fn policy_file(preset: &str, keys: &str) -> String {
    format!("preset = \"{preset}\"\n{keys}\n{BOT}")
}

fn policy(preset: &str, keys: &str) -> Policy {
    Policy::parse(policy_file(preset, keys).as_bytes()).expect("a valid policy")
}

fn url(address: &str) -> Url {
    address.parse().expect("a valid address")
}

fn page(path: &str) -> Url {
    url(&format!("https://site.example{path}"))
}

fn at(time: &str) -> Timestamp {
    time.parse().expect("a valid time")
}

fn seeded() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(9309), failure_persistence: None, ..Config::default() }
}
