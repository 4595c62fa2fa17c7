//! The progress of work through many items: one line on a terminal, and elsewhere a line now and then.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};

const EVERY: u64 = 100;
const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub(crate) struct Meter {
    line: ProgressBar,
    printed_at: Mutex<Instant>,
}

impl Meter {
    pub(crate) fn new() -> Self {
        Self { line: ProgressBar::new_spinner(), printed_at: Mutex::new(Instant::now()) }
    }

    /// `read` counts from 1 in each step.
    pub(crate) fn show(&self, doing: &str, read: u64) {
        let counted = || format!("{doing}: {} items read", HumanCount(read));
        if !self.line.is_hidden() {
            if read % EVERY == 1 {
                self.line.set_message(counted());
            }
        } else if read == 1 {
            eprintln!("{doing}");
        } else if read.is_multiple_of(EVERY) {
            let mut printed_at = self.printed_at.lock().unwrap_or_else(PoisonError::into_inner);
            if printed_at.elapsed() >= BETWEEN_LINES {
                *printed_at = Instant::now();
                eprintln!("{}", counted());
            }
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.line.finish_and_clear();
    }
}
