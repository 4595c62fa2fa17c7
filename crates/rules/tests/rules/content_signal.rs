use mannerly_rules::{Matching, Robots, content_usage_refuses};

use crate::page;

fn refusal(file: &str, path: &str) -> Option<String> {
    Robots::parse(file.as_bytes(), "TestBot").refuses_ai_input(&page(path)).map(ToString::to_string)
}

#[test]
fn a_refusal_is_read_however_it_is_typed() {
    for line in [
        "Content-Signal: search=yes,ai-input=no,ai-train=no",
        "content-signal:AI-Input = No",
        "Content-Signals: search=yes ai-input=\"no\" # please",
        "Content-Signal: ai-input=yes, ai-input=no",
    ] {
        let found = refusal(&format!("User-agent: *\n{line}\nAllow: /"), "/a");
        assert_eq!(found.as_deref(), Some("line 2: Content-Signal: ai-input=no"), "{line}");
    }
}

#[test]
fn nothing_else_is_a_refusal() {
    for file in [
        "User-agent: *\nContent-Signal: search=no, ai-train=no",
        "User-agent: *\nContent-Signal: ai-input=yes, ai-train=no",
        "User-agent: *\n# Content-Signal: ai-input=no",
        "User-agent: OtherBot\nContent-Signal: ai-input=no\n\nUser-agent: *\nAllow: /",
        "User-agent: *\nContent-Signal: search=yes\n\nUser-agent: OtherBot\nContent-Signal: ai-input=no",
        "User-agent: *\nContent-Signal: ai-input=no\nAllow: /\nUser-agent: TestBot\nContent-Signal: ai-input=yes",
    ] {
        assert_eq!(refusal(file, "/a"), None, "{file}");
    }
}

#[test]
fn what_is_said_to_everyone_binds_a_bot_whose_group_is_silent() {
    for everyone in ["", "User-agent: *\n"] {
        let file =
            format!("{everyone}Content-Signal: ai-input=no\nAllow: /\nUser-agent: TestBot\nDisallow: /x");
        assert!(refusal(&file, "/a").is_some(), "{file}");
    }
}

#[test]
fn the_longest_path_decides_and_no_rule_is_lost() {
    let file = "User-agent: *\nContent-Signal: /blog/ ai-input=no\nContent-Signal: /blog/*/open ai-input=yes\nDisallow: /x";
    assert_eq!(refusal(file, "/blog/1").unwrap(), "line 2: Content-Signal: /blog/ ai-input=no");
    assert_eq!((refusal(file, "/blog/1/open"), refusal(file, "/news")), (None, None));
    assert!(!Robots::parse(file.as_bytes(), "TestBot").check(&page("/x"), Matching::RFC_9309).allowed());
}

fn usage_refusal(file: &str, path: &str) -> Option<String> {
    Robots::parse(file.as_bytes(), "TestBot").refuses_ai_use(&page(path)).map(ToString::to_string)
}

#[test]
fn content_usage_is_read_by_path_and_group() {
    let file = "User-agent: *\nContent-Usage: train-ai=n, ai-use=n\nContent-Usage: /a,b/\tai-use=y\nAllow: /";
    assert_eq!(usage_refusal(file, "/a").unwrap(), "line 2: Content-Usage: ai-use=n");
    assert_eq!(usage_refusal(file, "/a,b/1"), None);
    assert_eq!(usage_refusal(&format!("{file}\nUser-agent: TestBot\nContent-Usage: ai-use=y"), "/a"), None);
    assert_eq!(usage_refusal("User-agent: OtherBot\nContent-Usage: ai-use=n", "/a"), None);
}

#[test]
fn one_vocabulary_neither_speaks_for_the_other_nor_overrules_it() {
    let file = "User-agent: *\nContent-Usage: ai-use=n\nAllow: /\nUser-agent: TestBot\nContent-Signal: /a ai-input=yes";
    assert!(usage_refusal(file, "/a").is_some() && refusal(file, "/b").is_none());
}

#[test]
fn only_ai_use_makes_a_header_a_refusal() {
    for value in ["ai-use=n", "train-ai=y, ai-use=n;since=2026", "AI-Use = no"] {
        assert!(content_usage_refuses(value), "{value}");
    }
    for value in ["", "ai-use=y", "ai-use", "train-ai=n, search=n", "not-ai-use=n"] {
        assert!(!content_usage_refuses(value), "{value}");
    }
}
