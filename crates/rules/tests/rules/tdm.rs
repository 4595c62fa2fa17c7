use mannerly_rules::TdmFile;

use crate::page;

fn reserves(file: &str, path: &str) -> bool {
    TdmFile::parse(file.as_bytes()).reservation(&page(path)).is_some()
}

#[test]
fn the_first_rule_that_matches_decides() {
    let file = r#"[
        {"location": "/news/open/", "tdm-reservation": 0},
        {"location": "/news/", "tdm-reservation": 1, "tdm-policy": "https://a.example/policy.json"},
        {"location": "/news/late/", "tdm-reservation": 0},
        {"location": "/*.html$", "tdm-reservation": 1},
        {"location": "/price-%24", "tdm-reservation": 1}
    ]"#;
    for path in ["/news/1", "/%6Eews/1", "/news/late/1", "/a/b.html", "/price-$"] {
        assert!(reserves(file, path), "{path}");
    }
    for path in ["/news/open/1.html", "/News/1", "/news", "/a/b.html5", "/"] {
        assert!(!reserves(file, path), "{path}");
    }
}

#[test]
fn a_reservation_is_read_however_it_is_typed() {
    for file in [
        "\u{FEFF} [{\"location\": \"/a/\", \"tdm-reservation\": \"1\"}]",
        r#"{"location": "/", "tdm-reservation": true}"#,
        r#"[{"location": "a/", "tdm-reservation": 1},]"#,
        r#"[{"location": "https://a.example/a/", "tdm-reservation": 1}, {"location": "/b"#,
        r#"[7, {"location": "/"}, {"location": "/", "tdm-reservation": 2}, {"location": "*", "tdm-reservation": 1}]"#,
    ] {
        assert!(reserves(file, "/a/1"), "{file}");
    }
}

#[test]
fn what_is_not_a_list_of_rules_reserves_nothing() {
    for file in
        ["", "<html>Not found", "null", r#"{"error": 404}"#, r#"[{"tdm-reservation": 1}]"#, &"[".repeat(9999)]
    {
        assert!(TdmFile::parse(file.as_bytes()).is_empty(), "{file}");
    }
}
