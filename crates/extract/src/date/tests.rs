use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[track_caller]
fn check(expected: &str, texts: &[&str]) {
    for text in texts {
        assert_eq!(parse(text).map(|date| date.to_string()).unwrap_or_default(), expected, "{text}");
    }
}

#[test]
fn iso_8601_in_all_its_spellings() {
    check(
        "2020-12-25T10:00:00+00:00",
        &[
            "2020-12-25T10:00:00Z",
            "2020-12-25 10:00:00",
            " 2020-12-25T10:00 ",
            "2020/12/25 10:00",
            "20201225T100000Z",
            "202012251000",
        ],
    );
    check(
        "2020-12-25T23:30:00-05:00",
        &[
            "2020-12-25T23:30:00.123456-05:00",
            "2020-12-25T23:30:00-0500",
            "2020-12-25 23:30:00 -05",
            "2020-12-25T23:30:00Z-05:00",
        ],
    );
}

#[test]
fn rfc_822_with_wrong_weekdays_long_names_and_short_years() {
    check(
        "2020-12-25T10:00:00+05:30",
        &[
            "Mon, 25 Dec 2020 10:00:00 +0530",
            "Friday, 25 December 2020 10:00 IST",
            "25 Dec 20 10:00:00 GMT+5:30",
            "mar, 25 dic 2020 10:00:00 +0530",
        ],
    );
}

#[test]
fn what_c_and_javascript_print() {
    check(
        "2020-12-25T10:00:00+01:00",
        &["Fri Dec 25 10:00:00 CET 2020", "Fri Dec 25 2020 10:00:00 GMT+0100 (CET)"],
    );
    check("2020-12-25T10:00:00+00:00", &["1608890400", "1608890400000"]);
}

#[test]
fn twelve_hour_clocks() {
    check(
        "2020-12-25T15:05:00-05:00",
        &["Dec. 25, 2020 at 3:05 p.m. EST", "December 25th, 2020 | 3:05PM ET"],
    );
    check("2020-12-25T00:05:00+00:00", &["12/25/2020 12:05 am"]);
}

#[test]
fn dates_in_many_languages() {
    check(
        "2020-12-25T00:00:00+00:00",
        &[
            "Publisert 25. desember 2020",
            "le 25 déc. 2020",
            "25 de diciembre de 2020",
            "25 декабря 2020 г.",
            "25. joulukuuta 2020",
            "2020. december 25.",
            "发布于2020年12月25日",
            "2020년 12월 25일",
            "the 25th of December, 2020",
            "25. prosinca 2020.",
            "2020. gada 25. decembris",
            "25 בדצמבר 2020",
            "٢٥ ديسمبر، ٢٠٢٠",
            "২৫ ডিসেম্বর ২০২০",
            "25 ธันวาคม 2563",
            "ngày 25 tháng 12 năm 2020",
            "２０２０年１２月２５日",
        ],
    );
    check("2020-04-03T09:15:00+00:00", &["03.04.2020 kl. 09.15"]);
    check("2020-10-01T00:00:00+00:00", &["1. listopada 2020.", "1° ottobre 2020"]);
    check("2020-11-01T00:00:00+00:00", &["1 listopada 2020"]);
}

#[test]
fn a_weekday_tells_the_day_from_the_month() {
    check("2020-04-03T00:00:00+00:00", &["Fri, 03/04/2020", "Friday 04/03/2020"]);
    check("", &["Mon, 03/04/2020"]);
}

#[test]
fn ambiguous_impossible_and_placeholder_dates_are_none() {
    check(
        "",
        &[
            "03/04/2020",
            "2020-02-30",
            "December 2020",
            "0001-01-01T00:00:00Z",
            "1970-01-01",
            "25 December",
            "",
        ],
    );
}

#[test]
fn dates_in_addresses() {
    let found = |path: &str| in_address(&format!("https://a.example{path}").parse().unwrap());
    for path in ["/2020/12/25/story", "/world/2020/dec/25/story", "/story-2020-12-25.html", "/a/20201225/1"] {
        assert_eq!(found(path), "2020-12-25".parse().ok(), "{path}");
    }
    for path in ["/2020/12/story", "/story-12345678", "/2020/12/251"] {
        assert_eq!(found(path), None, "{path}");
    }
}

#[test]
fn digits_in_an_address_that_may_be_a_date() {
    let found = |path: &str| hinted_in_address(&format!("https://a.example{path}").parse().unwrap(), None);
    for path in ["/2020/1225/c1", "/202012/25/c1", "/t20201225_1.html", "/25-12-2020/a", "/a?id=20201225001"]
    {
        assert_eq!(found(path), "2020-12-25".parse().ok(), "{path}");
    }
    for path in ["/story-12345678", "/season-2019-2020", "/03-04-2020/a"] {
        assert_eq!(found(path), None, "{path}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn dates_are_found_apart_and_on_whole_letters(text in "([0-9٢২]{1,4}|[ ./'’:،-]|Dec|Fri|tháng |gada |年|å){0,24}") {
        let mut end = 0;
        for found in all_in(&text, Some(Order::DayFirst)) {
            prop_assert!(found.span.start >= end && text.get(found.span.clone()).is_some());
            end = found.span.end;
        }
    }

    #[test]
    fn reading_as_another_day_keeps_the_moment(minute in 0..1440, day in 23..28) {
        let declared = parse(&format!("2020-12-25T{:02}:{:02}:30Z", minute / 60, minute % 60)).unwrap();
        let shown = parse(&format!("2020-12-{day}")).unwrap();
        let local = declared.reading_as(shown).map(|it| (it.timestamp(), it.day()));
        let is_possible = day == 25 || (day == 24 && minute < 600) || (day == 26 && minute >= 660);
        prop_assert_eq!(local, is_possible.then_some((declared.timestamp(), shown.day())));
    }
}

#[test]
fn json_keeps_the_publishers_offset() {
    let json = "\"2020-12-25T23:30:00+01:00\"";
    let date: Published = serde_json::from_str(json).unwrap();
    assert_eq!(serde_json::to_string(&date).unwrap(), json);
    assert_eq!(date.timestamp().to_string(), "2020-12-25T22:30:00Z");
}
