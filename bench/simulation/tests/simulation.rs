//! A few small seeds, with faults far more often than in the benchmark.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use std::time::Duration;

use mannerly_cost::{Estimate, Rates, SiteLoad, Usage};
use mannerly_rules::Preset::{self, News, Prices};
use mannerly_simulation::{Promise, Sabotage, Scenario, Verdict, cost, trial};

fn judge(preset: Preset, seed: u64, sabotage: Option<Sabotage>) -> Verdict {
    let pages = if preset == News { 6 } else { 14 };
    let scenario = Scenario {
        preset,
        seed,
        sites: 60,
        pages,
        workers: 4,
        days: 3,
        faults: 15.0,
        sabotage,
        watched: vec![],
    };
    trial(&scenario, |_, _, _| {}).unwrap()
}

#[test]
fn no_promise_is_broken() {
    for (preset, seed) in [(News, 1), (News, 2), (Prices, 3), (Prices, 4)] {
        let verdict = judge(preset, seed, None);
        assert_eq!(verdict.violations, [], "{preset}, seed {seed}");
        assert!(verdict.requests > 1500 && verdict.cut > 10 && verdict.faults.len() > 15, "{verdict:?}");
    }
}

#[test]
fn a_server_that_always_answers_304_is_read_in_full_within_a_week() {
    let scenario = Scenario {
        preset: Prices,
        seed: 7,
        sites: 7,
        pages: 3,
        workers: 1,
        days: 10,
        faults: 1.0,
        sabotage: None,
        watched: vec![],
    };
    assert_eq!(trial(&scenario, |_, _, _| {}).unwrap().violations, []);
}

#[test]
fn a_seed_replays_exactly_also_when_it_fails() {
    let [first, again, other] = [5, 5, 6].map(|seed| judge(Prices, seed, Some(Sabotage::NoLock)));
    assert!(!first.violations.is_empty());
    assert_eq!(first, again);
    assert_ne!(first.digest, other.digest);
}

#[test]
fn the_judge_catches_each_way_of_breaking_the_crawler() {
    for (sabotage, preset, promise) in [
        (Sabotage::NoLock, Prices, Promise::Concurrency),
        (Sabotage::ForgottenWait, News, Promise::Pace),
        (Sabotage::StaleOptOuts, News, Promise::OptOut),
        (Sabotage::ForgottenRules, News, Promise::Robots),
        (Sabotage::ForgottenArticles, News, Promise::NoRepeat),
        (Sabotage::LostBatches, News, Promise::NoLoss),
        (Sabotage::LostPrices, Prices, Promise::NoLoss),
        (Sabotage::NoSweep, News, Promise::Retention),
    ] {
        let violations = judge(preset, 1, Some(sabotage)).violations;
        assert!(
            violations.iter().any(|violation| violation.promise == promise),
            "{sabotage:?}: {violations:?}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn the_simulated_store_keeps_the_contract_of_the_real_ones() {
    mannerly_crawl::contract::check(&*mannerly_simulation::empty_store().unwrap()).await;
}

#[test]
fn an_estimate_agrees_with_a_metered_crawl() {
    for (preset, sites, pages) in [(News, 48, 6), (Prices, 48, 80)] {
        let cost::Metered { policy, last, .. } = cost::meter(preset, sites, pages, 2).unwrap();
        let load = SiteLoad { pages: pages.into(), wait: policy.pace.delay };
        let estimate = Estimate::of(&policy, &vec![load; sites as usize]);
        let metered = last.usage + Usage { gb_seconds: last.fetcher_gb_seconds, ..Usage::default() };
        // Without the idle part, which would hide a drift in a crawl this small.
        let idle = (Rates::of(preset).idle_day * 30.0).bill(90.0, 30.0).total;
        let ratio = (estimate.month.total - idle) / ((metered * 30.0).bill(90.0, 30.0).total - idle);
        assert!((0.9..1.1).contains(&ratio), "{preset}: {ratio}; `simulate rates` prints new figures");
        assert!(estimate.run_on_aws[1].abs_diff(last.run) < Duration::from_secs(70), "{:?}", last.run);
    }
}
