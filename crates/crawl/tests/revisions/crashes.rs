//! A correction arrives whatever becomes of the workers.

use std::sync::atomic::Ordering::SeqCst;

use mannerly_testkit::documents::PAYWALL;
use mannerly_testkit::world::DAY;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Case {
    Moved,
    MovedBack,
    Retitled,
    Refetched,
    Refused,
}

impl Case {
    async fn before_its_run(self) -> World {
        let refetches = matches!(self, Self::Refetched | Self::Refused);
        let settings = format!("fetch.timeout = '2s'\nfetch.corrections = {refetches}");
        let world = started(&settings, &[("g", "a.test/old", CLOSES)]).await;
        match self {
            Self::Moved => publish(&world, &[("g", "a.test/new", STAYS)]),
            Self::MovedBack => {
                publish(&world, &[("g", "a.test/new", STAYS)]);
                run(&world).await;
                publish(&world, &[("g", "a.test/old", CLOSES)]);
            }
            _ => publish(&world, &[("g", "a.test/old", STAYS)]),
        }
        if self == Self::Refused {
            world.sites.serve("a.test/old", STAYS.with(PAYWALL));
        }
        sleep(DAY / 24).await;
        world.sites.forget();
        world
    }

    async fn assert_done(self, world: &World, repeats_allowed: usize, case: &str) {
        let case = format!("{self:?}, {case}");
        summarize(world).await;
        let (requests, stories, gone): (usize, &[&str], _) = match self {
            Self::Moved | Self::Refetched => (1, &[STAYS.0], Some("a.test/old")),
            Self::MovedBack => (0, &[CLOSES.0], Some("a.test/new")),
            Self::Retitled => (0, &[CLOSES.0], None),
            Self::Refused => (1, &[], Some("a.test/old")),
        };
        assert_eq!(served(world).await, stories, "{case}");
        assert_eq!(before_editor(world).await.len(), usize::from(self == Self::Retitled), "{case}");
        let removals = world.store.removals(0, 9).await.unwrap();
        assert_eq!(removals.last().map(|removal| removal.id.clone()), gone.map(id), "{case}");
        let paths = requested(world);
        assert!((requests..=requests * (1 + repeats_allowed)).contains(&paths.len()), "{case}: {paths:?}");
        assert!(world.sites.waits("a.test").iter().all(|wait| *wait >= 2), "{case}");
        assert!(self != Self::Refused || !world.on_disk("Tollvik"), "{case}");
        assert_innocent(world, &case).await;
    }

    async fn crash_before_every_write(self) {
        for writes in 0.. {
            let (world, stop) = (self.before_its_run().await, CancellationToken::new());
            if !world.crashes_after(writes, world.work(&stop)).await {
                return assert!(writes > 10);
            }
            world.crawl().await;
            self.assert_done(&world, 1, &format!("a crash after {writes} writes")).await;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_survives_a_crash_before_any_write() {
    Case::Moved.crash_before_every_write().await;
    Case::MovedBack.crash_before_every_write().await;
}

#[tokio::test(start_paused = true)]
async fn a_new_title_survives_a_crash_before_any_write() {
    Case::Retitled.crash_before_every_write().await;
}

#[tokio::test(start_paused = true)]
async fn fetching_again_survives_a_crash_before_any_write() {
    Case::Refetched.crash_before_every_write().await;
    Case::Refused.crash_before_every_write().await;
}

#[tokio::test(start_paused = true)]
async fn three_workers_and_lost_answers_repeat_nothing() {
    for case in [Case::Moved, Case::MovedBack, Case::Retitled, Case::Refetched, Case::Refused] {
        let world = case.before_its_run().await;
        tokio::join!(world.crawl(), world.crawl(), world.crawl());
        case.assert_done(&world, 0, "three workers").await;

        let world = case.before_its_run().await;
        world.faults.losing_answers.store(true, SeqCst);
        world.crawl().await;
        case.assert_done(&world, 0, "lost answers").await;
    }
}
