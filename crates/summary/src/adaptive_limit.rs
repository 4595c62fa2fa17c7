//! How many calls the models get at once: fewer after they throttle, and slowly more again.

use tokio::sync::watch;

const ANSWERS_PER_NEW_LANE: usize = 16;

pub(crate) struct AdaptiveLimit(watch::Sender<Traffic>);

struct Traffic {
    limit: usize,
    calls: usize,
    answers: usize,
}

/// One call's place, until it is dropped.
pub(crate) struct Permit<'a>(&'a AdaptiveLimit);

impl Default for AdaptiveLimit {
    /// Until a model throttles, only the number of articles in progress limits the calls.
    fn default() -> Self {
        Self(watch::Sender::new(Traffic { limit: usize::MAX, calls: 0, answers: 0 }))
    }
}

impl AdaptiveLimit {
    pub(crate) async fn enter(&self) -> Permit<'_> {
        let mut changes = self.0.subscribe();
        let take = |traffic: &mut Traffic| {
            let has_room = traffic.calls < traffic.limit;
            traffic.calls += usize::from(has_room);
            has_room
        };
        while !self.0.send_if_modified(take) {
            _ = changes.changed().await;
        }
        Permit(self)
    }
}

impl Permit<'_> {
    pub(crate) fn answered(self) {
        self.0.0.send_modify(|traffic| {
            traffic.answers += 1;
            if traffic.answers.is_multiple_of(ANSWERS_PER_NEW_LANE) {
                traffic.limit = traffic.limit.saturating_add(1);
            }
        });
    }

    /// Lowers the limit. Says whether other calls were in flight, which may be why the model throttled.
    pub(crate) fn throttled(self) -> bool {
        self.0.0.send_if_modified(|traffic| {
            let others = traffic.calls - 1;
            traffic.limit = traffic.limit.min(others.max(1));
            others > 0
        })
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.0.send_modify(|traffic| traffic.calls -= 1);
    }
}
