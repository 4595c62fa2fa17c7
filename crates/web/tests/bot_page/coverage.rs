//! Every policy key is on the page, or is listed here as no concern of a publisher's.

use crate::{MODELS, page, policy};

/// What the operator spends, how it sorts and words what it has, where its test hosts are, and how its own
/// programs are told of events.
const PRIVATE: [&str; 7] = [
    "summary.style",
    "summary.daily_tokens",
    "summary.at_once",
    "matches.threshold",
    "network.resolve",
    "webhooks.endpoints",
    "webhooks.timeout",
];

/// A key, a value that neither preset has where there is one, and the words that must then appear.
const PUBLIC: &[(&str, &str, &str)] = &[
    ("bot.name", "'OtherBot'", "User-agent: OtherBot"),
    ("bot.version", "'7.3'", "TestBot/7.3"),
    ("bot.url", "'https://other.example/about'", "(+https://other.example/about)"),
    ("bot.contact", "'Desk <desk@bot.example>'", "mailto:desk@bot.example"),
    ("schedule.times", "['05:17', '22:41']", "at 05:17 and 22:41"),
    ("schedule.timezone", "'Pacific/Auckland'", "Pacific/Auckland time"),
    ("pace.delay", "'17s'", "at least 17 seconds"),
    ("pace.sites", "{ 'slow.example' = '3m' }", "3 minutes for slow.example"),
    ("pace.jitter", "'750ms'", "0.75 seconds at random"),
    ("pace.max_crawl_delay", "'97s'", "up to 97 seconds"),
    ("pace.attempts", "7", "7 attempts"),
    ("pace.max_backoff", "'23m'", "longer than 23 minutes"),
    ("pace.breaker", "11", "11 refusals in a row"),
    ("robots.patterns", "true", "stands for anything"),
    ("robots.precedence", "'disallow'", "If any Disallow rule matches"),
    ("robots.unreachable", "'skip'", "leave that host alone"),
    ("robots.max_age", "'5h'", "5 hours old"),
    ("signals.tdm_reservation", "true", "tdm-reservation: 1"),
    ("signals.content_signal", "true", "ai-input=no"),
    ("signals.tdm_file", "true", "We do not request the pages that it reserves"),
    ("signals.content_usage", "true", "ai-use=n"),
    ("signals.snippets", "true", "at most that many characters"),
    ("signals.image_preview", "true", "the app gets no picture"),
    ("signals.unavailable_after", "true", "date has passed"),
    ("signing.enabled", "false", "not signed"),
    ("signing.origin", "'https://keys.example'", "https://keys.example/.well-known/"),
    ("signing.legacy", "true", "bare string"),
    ("fetch.max_bytes", "1234567", "1,234,567 bytes"),
    ("fetch.timeout", "'43s'", "after 43 seconds"),
    ("fetch.redirects", "1", "at most 1 redirect "),
    ("fetch.max_pages", "1321", "at most 1,321"),
    ("fetch.corrections", "true", "we fetch that article again: in at most 3 runs"),
    ("keep.text_chars", "777", "777 characters"),
    ("keep.unshown", "'41d'", "removed 41 days after"),
    ("keep.requests", "'53d'", "kept for 53 days"),
    ("summary.max_words", "37", "37 words"),
    ("summary.topic", "'urban gardening'", "care about urban gardening"),
    (
        "summary.topics",
        "{ soil = ['compost'], bees = [] }",
        "bees and soil, and it chooses articles by these words: bees and compost",
    ),
    ("summary.keywords", "['compost', 'seeds']", "compost and seeds"),
    ("summary.writer", "{ provider = 'bedrock', model = 'quill' }", "quill (on Amazon Bedrock) writes"),
    (
        "summary.checker",
        "{ provider = 'openai', model = 'lens', url = 'https://api.ai.example/v1' }",
        "lens (at api.ai.example) checks",
    ),
    ("browser.sites", "['walled.example']", "On walled.example, and nowhere else"),
    ("browser.max_requests", "19", "19 requests"),
    ("browser.timeout", "'77s'", "77 seconds"),
];

/// The dotted names in the effective policy.
fn keys(preset: &str) -> Vec<String> {
    let (mut section, mut keys) = (String::new(), Vec::new());
    for line in policy(preset, "").effective().lines() {
        match (line.strip_prefix('['), line.split_once(" = ")) {
            (Some(name), _) => section = name.replace(']', "."),
            (None, Some((key, _))) if key != "preset" => keys.push(format!("{section}{key}")),
            _ => {}
        }
    }
    keys
}

#[test]
fn every_key_that_affects_publishers_shapes_the_page() {
    let base = "robots.patterns = false\nrobots.precedence = 'longest'\nrobots.unreachable = 'allow'\nsigning.enabled = true";
    let mut covered = Vec::new();
    for preset in ["news", "prices"] {
        for key in keys(preset).into_iter().filter(|key| !PRIVATE.contains(&key.as_str())) {
            let case = PUBLIC.iter().find(|(name, ..)| *name == key);
            let (_, value, words) =
                case.unwrap_or_else(|| panic!("put {key} on the page, or list it as private"));
            let setting_up = match key.as_str() {
                "summary.writer" | "summary.checker" => MODELS,
                _ if preset == "prices" => "browser.sites = ['a.example']",
                _ => "",
            };
            let before = format!("{base}\n{setting_up}");
            let (without, with) =
                (page(preset, &before), page(preset, &format!("{before}\n{key} = {value}")));
            assert!(
                with.markdown().contains(words) && with.html().contains(words),
                "{preset} {key}: {}",
                with.markdown()
            );
            assert!(!without.markdown().contains(words), "{preset} {key}: the words are there anyway");
            covered.push(key);
        }
    }
    assert!(PUBLIC.iter().all(|(name, ..)| covered.iter().any(|key| key == name)));
}
