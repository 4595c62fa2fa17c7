//! A live line about the run, on a terminal only.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use mannerly_crawl::{Event, OutcomeGroup, Store};
use mannerly_engine::Agenda;

use super::counted;

#[derive(Clone)]
pub(crate) struct Progress {
    line: ProgressBar,
    verbose: bool,
    counts: Arc<Mutex<Counts>>,
}

#[derive(Default)]
pub(crate) struct Counts {
    pub(crate) sites_left: usize,
    pub(crate) requests: u64,
    pub(crate) kept: u64,
    pub(crate) skipped: u64,
    pub(crate) failed: u64,
}

impl Counts {
    pub(crate) fn add(&mut self, group: OutcomeGroup, count: u64) {
        match group {
            OutcomeGroup::Kept => self.kept += count,
            OutcomeGroup::Skipped => self.skipped += count,
            OutcomeGroup::Failed => self.failed += count,
            OutcomeGroup::Read => {}
        }
    }
}

impl Progress {
    pub(crate) fn new(verbose: bool) -> Self {
        let line = ProgressBar::new_spinner();
        if let Ok(style) = ProgressStyle::with_template("{spinner} {elapsed_precise}  {wide_msg}") {
            line.set_style(style);
        }
        line.enable_steady_tick(Duration::from_millis(150));
        Self { line, verbose, counts: Arc::default() }
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Counts)) {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut counts);
        if !self.line.is_hidden() {
            let Counts { sites_left, requests, kept, skipped, failed } = *counts;
            let (sites, requests) = (counted(sites_left as u64, "site"), counted(requests, "request"));
            self.line.set_message(format!(
                "{sites} to go · {requests} · {kept} kept · {skipped} skipped · {failed} failed"
            ));
        }
    }

    pub(crate) fn show(&self, event: Event<'_>) {
        match event {
            Event::Requested { url, status, finding, .. } => {
                self.update(|counts| counts.requests += 1);
                self.tell(|| {
                    format!(
                        "GET {}  {url}  {finding}",
                        status.map_or("---".into(), |status| status.to_string())
                    )
                });
            }
            Event::Settled { url, finding } => {
                let group = finding.outcome.group();
                self.update(|counts| counts.add(group, 1));
                if group == OutcomeGroup::Skipped {
                    self.tell(|| format!("skipped  {url}  {finding}"));
                }
            }
            _ => {}
        }
    }

    /// Keeps the number of sites left up to date, for as long as it is awaited.
    pub(crate) async fn follow_agenda(&self, store: &Store) -> Infallible {
        while !self.line.is_hidden() {
            if let Ok(sites) = Agenda::new(store).count().await {
                self.update(|counts| counts.sites_left = sites);
            }
            tokio::time::sleep(Duration::from_millis(500)).await;
        }
        std::future::pending().await
    }

    pub(crate) fn finish(&self) {
        self.line.finish_and_clear();
    }

    fn tell(&self, text: impl FnOnce() -> String) {
        if self.verbose {
            self.line.suspend(|| eprintln!("{}", text()));
        }
    }
}
