//! Repeating the background tasks, and knowing which of them fail or hang.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

const BETWEEN_TRIES: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(30);

/// A try that has not failed by then is taken to work, since a crawl may not end for hours.
const FAILURE_COUNTS: Duration = Duration::from_mins(2);

/// Longer than any task's pause. A task at work is woken far more often, by the store, a site or a model.
const STUCK_AFTER: Duration = Duration::from_mins(20);

/// Each task is named by what it does, as in "cannot write summaries".
#[derive(Default)]
pub(super) struct Watchdog(Mutex<BTreeMap<&'static str, Task>>);

#[derive(Default)]
struct Task {
    /// `None` while it is not running.
    woken_at: Option<Instant>,
    /// `None` once a later try has succeeded.
    failed_at: Option<Instant>,
    failures: u64,
}

impl Watchdog {
    pub(super) async fn repeat<F: Future<Output = Result<()>>>(
        &self,
        what: &'static str,
        stop: &CancellationToken,
        task: impl Fn() -> F,
    ) {
        let tries = async {
            while !stop.is_cancelled() {
                let result = task().await.inspect_err(|error| eprintln!("error: cannot {what}: {error:#}"));
                self.change(what, |task| {
                    task.failed_at = result.is_err().then(Instant::now);
                    task.failures += u64::from(result.is_err());
                });
                stop.run_until_cancelled(sleep(if result.is_ok() { BETWEEN_TRIES } else { AFTER_A_FAILURE }))
                    .await;
            }
        };
        self.watch(what, tries).await;
    }

    /// Notes each time that something wakes `work`.
    pub(super) async fn watch(&self, what: &'static str, work: impl Future<Output = ()>) {
        let mut work = pin!(work);
        let noted = poll_fn(|context| {
            self.change(what, |task| task.woken_at = Some(Instant::now()));
            work.as_mut().poll(context)
        });
        // This gives it a waker of its own. In a bare `join!` it would be polled whenever a neighbour is woken.
        FuturesUnordered::from_iter([noted]).next().await;
        self.change(what, |task| task.woken_at = None);
    }

    /// A clause for each task that is failing or stuck. None gives a cause, so anyone may read them.
    pub(super) fn troubles(&self) -> Vec<String> {
        let trouble = |(what, task): (&&str, &Task)| {
            if task.woken_at.is_some_and(|at| at.elapsed() > STUCK_AFTER) {
                Some(format!("the task to {what} is stuck"))
            } else if task.failed_at.is_some_and(|at| at.elapsed() < FAILURE_COUNTS) {
                Some(format!("the task to {what} is failing"))
            } else {
                None
            }
        };
        self.tasks().iter().filter_map(trouble).collect()
    }

    pub(super) fn failures(&self) -> Vec<(&'static str, u64)> {
        self.tasks().iter().map(|(what, task)| (*what, task.failures)).collect()
    }

    fn change(&self, what: &'static str, change: impl FnOnce(&mut Task)) {
        change(self.tasks().entry(what).or_default());
    }

    fn tasks(&self) -> MutexGuard<'_, BTreeMap<&'static str, Task>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_task_that_hangs_or_fails_is_named_and_one_that_takes_long_is_not() {
        let (watchdog, stop, is_broken) = (Watchdog::default(), CancellationToken::new(), Cell::new(true));
        let for_hours = async || {
            anyhow::ensure!(!is_broken.get(), "the disk is full");
            for _ in 0..600 {
                sleep(Duration::from_mins(1)).await;
            }
            Ok(())
        };
        let tasks = async {
            tokio::join!(
                watchdog.repeat("crawl", &stop, &for_hours),
                watchdog.repeat("sweep", &stop, std::future::pending),
                watchdog.watch("migrate", std::future::ready(())),
            )
        };
        let operator = async {
            sleep(Duration::from_secs(615)).await;
            assert_eq!(watchdog.troubles(), ["the task to crawl is failing"]);
            is_broken.set(false);
            sleep(Duration::from_mins(5)).await;
            assert_eq!(watchdog.troubles(), [""; 0]);
            sleep(Duration::from_hours(1)).await;
            assert_eq!(watchdog.troubles(), ["the task to sweep is stuck"]);
            assert_eq!(watchdog.failures(), [("crawl", 21), ("migrate", 0), ("sweep", 0)]);
        };
        tokio::select! {
            _ = tasks => panic!("the tasks ended"),
            () = operator => {}
        }
    }
}
