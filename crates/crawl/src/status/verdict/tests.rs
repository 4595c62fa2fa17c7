//! Tables of histories. Each run goes through the stored record, as a turn's does.

use std::collections::BTreeMap;

use Health::{Failing, Healthy, New, Stopped, Troubled};
use mannerly_engine::{Progress, RunId, SiteRecord};

use super::*;

fn site() -> Site {
    Site::of(&"https://a.test/".parse().unwrap())
}

/// Runs a day apart, divided by `|`. `3 kept, 2 forbidden!` counts pages, and `!` makes them final.
/// `down` is a run in which no source could be read, and `* 5` repeats a run.
fn health(history: &str, is_shop: bool, mut record: Option<SiteRecord>) -> Health {
    let (mut now, mut is_down) = (Timestamp::UNIX_EPOCH, false);
    for run in history.split('|') {
        let (run, times) = run.split_once('*').unwrap_or((run, "1"));
        for _ in 0..times.trim().parse().unwrap() {
            (now, is_down) = (now + DAY, run.trim() == "down");
            let listing = [(if is_down { Outcome::ServerError } else { Outcome::ListingRead }, 1)];
            let mut progress = Progress::default();
            (progress.run, progress.tally, progress.listings) =
                (Some(RunId::at(now)), listing.into(), listing.into());
            for (pages, name) in run.split(',').filter_map(|part| part.trim().split_once(' ')) {
                let outcome = serde_json::from_value(name.trim_end_matches('!').into()).unwrap();
                let pages: u64 = pages.parse().unwrap();
                *progress.tally.entry(outcome).or_default() += pages;
                progress.final_pages.extend(name.ends_with('!').then_some((outcome, pages)));
            }
            let updated = SiteRecord::updated(record.as_ref(), &site(), &progress, &BTreeMap::new(), now);
            record = serde_json::from_str(&serde_json::to_string(&updated).unwrap()).unwrap();
        }
    }
    let record = record.unwrap();
    let history = record.history();
    let evidence = Evidence {
        runs: &history.0,
        productive_runs: record.productive_runs,
        looked_at: record.at,
        is_shop,
        has_sources: true,
        is_down,
        unexplained_losses: record.unexplained_losses,
        ..Evidence::default()
    };
    judge(&evidence).health(record.productive_runs.is_some())
}

fn check(is_shop: bool, table: &[(&str, Health)]) {
    let found: Vec<_> = table.iter().map(|(history, _)| (*history, health(history, is_shop, None))).collect();
    let wrong: Vec<_> = found.iter().filter(|row| !table.contains(row)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_publication_that_has_never_given_is_never_healthy() {
    check(
        false,
        &[
            ("2 forbidden!", Failing),
            ("2 forbidden! | 2 already_seen * 400", Failing),
            ("1 paywall! | 1 already_seen * 40", Failing),
            ("1 noai!, 3 already_seen * 40", Failing),
            ("1 disallowed * 3", Failing),
            ("4 excluded * 3", Failing),
            ("4 file", Failing),
            ("down * 3", Failing),
            ("2 forbidden! | down * 20 | 2 already_seen", Failing),
            ("3 already_seen * 5", New),
            ("1 disallowed | 1 already_seen", New),
            ("2 forbidden! | 2 already_seen * 9 | 1 kept, 2 already_seen", Healthy),
        ],
    );
}

#[test]
fn a_working_publication_is_not_stopped_by_a_few_losses() {
    check(
        false,
        &[
            ("9 kept, 1 server_error | 9 already_seen, 1 server_error * 20", Healthy),
            ("9 kept | 9 already_seen, 1 forbidden! | 10 already_seen * 20", Healthy),
            ("9 kept | 9 already_seen, 1 server_error * 20", Healthy),
            ("5 kept, 5 disallowed | 5 already_seen, 5 disallowed * 20", Healthy),
            ("5 kept, 5 paywall! | 10 already_seen, 1 paywall! * 4", Healthy),
            ("5 kept | 5 already_seen, 3 file, 9 excluded * 5", Healthy),
            ("5 kept | 5 already_seen, 1 consent_wall * 2 | 5 already_seen, 1 consent_wall!", Healthy),
            ("7 kept, 3 server_error | 7 already_seen, 3 timed_out * 5", Troubled),
            ("7 kept, 3 not_found! | 10 already_seen * 5", Troubled),
            ("7 kept, 3 not_found! | 10 already_seen | 1 kept, 9 already_seen", Healthy),
            ("2 kept, 1 not_found! | 3 already_seen", Healthy),
        ],
    );
}

#[test]
fn a_publication_is_stopped_for_as_long_as_its_trouble_lasts() {
    check(
        false,
        &[
            ("5 kept | down", Stopped),
            ("5 kept | down * 12 | 5 already_seen", Healthy),
            ("5 kept | 5 already_seen, 2 server_error", Stopped),
            ("5 kept | 5 already_seen, 2 server_error * 3 | 5 already_seen", Healthy),
            ("5 kept | 5 disallowed", Stopped),
            ("1 kept | 1 disallowed", Stopped),
            ("5 kept | 5 disallowed * 3 | 5 already_seen", Healthy),
            ("5 kept, 5 disallowed | 3 already_seen, 7 disallowed", Stopped),
            ("5 kept | 5 already_seen, 1 forbidden! * 2 | 5 already_seen * 25", Stopped),
            ("5 kept | 5 already_seen, 2 paywall! | 5 already_seen * 5", Stopped),
            ("5 kept, 5 paywall! | 10 already_seen, 1 paywall! * 5", Stopped),
            ("5 kept | 5 already_seen, 1 noai! * 20 | 1 kept", Healthy),
            ("1 kept, 5 forbidden!, 20 breaker_open", Failing),
            (
                "1 kept, 5 forbidden!, 20 breaker_open | 6 already_seen, 5 forbidden!, 15 breaker_open",
                Stopped,
            ),
            ("1 kept, 5 forbidden!, 20 breaker_open | 6 already_seen, 20 kept", Healthy),
        ],
    );
}

#[test]
fn silence_is_measured_against_a_publications_own_rhythm() {
    check(
        false,
        &[
            ("1 kept | 1 already_seen * 30", Healthy),
            ("1 kept | 1 already_seen * 31", Stopped),
            ("1 kept * 5 | 1 already_seen * 7", Healthy),
            ("1 kept * 5 | 1 already_seen * 8", Stopped),
            ("1 kept | 1 already_seen * 9 | 1 kept | 1 already_seen * 40", Healthy),
            ("1 kept | 1 already_seen * 9 | 1 kept | 1 already_seen * 41", Stopped),
            ("1 kept | 1 already_seen * 90 | 1 kept", Healthy),
        ],
    );
}

#[test]
fn a_shop_is_judged_by_its_latest_prices() {
    check(
        true,
        &[
            ("3 no_product_data", Failing),
            ("3 no_product_data | 3 resting * 29", Failing),
            ("3 no_price * 2", Failing),
            ("3 excluded", Failing),
            ("3 no_product_data | 3 resting * 29 | 3 first_price", Healthy),
            ("1 first_price, 90 no_product_data | 1 price_confirmed, 90 resting", Healthy),
            ("9 first_price, 1 server_error * 5", Healthy),
            ("5 first_price, 5 not_found, 90 resting", Troubled),
            ("5 first_price, 5 not_found | 5 price_confirmed", Healthy),
            ("1 first_price | 1 server_error", Stopped),
            ("3 first_price | 3 no_product_data * 2 | 3 resting * 20", Stopped),
            ("3 first_price | down", Stopped),
            ("3 first_price | 3 forbidden * 20 | 3 price_confirmed", Healthy),
            ("1 first_price, 9 over_max_pages | 1 not_found, 9 over_max_pages", Troubled),
            ("3 first_price | 3 source_stopped", Healthy),
            ("3 first_price | 3 not_found | 3 opted_out * 5", Stopped),
        ],
    );
}

#[test]
fn a_record_of_format_1_is_judged_by_what_it_can_tell() {
    let gave = r#"{"first_at":"1970-01-01T00:00:00Z","last_at":"1970-01-01T00:00:00Z","runs":1}"#;
    for (outcomes, productive_runs, lost_before, then, expected) in [
        (r#""kept":2"#, gave, 0, "2 already_seen", Healthy),
        (r#""already_seen":2,"not_found":2"#, gave, 0, "2 already_seen * 0", Healthy),
        (r#""forbidden":2"#, "null", 0, "2 already_seen * 5", Failing),
        (r#""already_seen":2"#, "null", 2, "2 already_seen", New),
        // An outage of its feed, or a wall: only the next article will tell.
        (r#""already_seen":2"#, gave, 4, "2 already_seen", New),
        (r#""already_seen":2"#, gave, 4, "2 already_seen | 1 kept | 3 already_seen", Healthy),
    ] {
        let record = format!(
            r#"{{"site":"a.test","run":1,"at":"1970-01-01T00:00:00Z","stopped":null,"harvest":{productive_runs},
            "tally":{{"requests":1,"outcomes":{{"listing_read":1,{outcomes}}}}},"lost_before":{lost_before}}}"#
        );
        assert_eq!(health(then, false, serde_json::from_str(&record).unwrap()), expected, "{record}");
    }
}
