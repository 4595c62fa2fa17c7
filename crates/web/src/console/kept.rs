//! How much a bot keeps in all. No record holds that, and counting reads everything, so it is done apart from
//! requests, seldom, and shown with its time.

use std::time::Duration;

use jiff::Timestamp;
use mannerly_crawl::{Store, StoreError};
use mannerly_news::Articles;
use mannerly_prices::Prices;
use mannerly_rules::Preset;
use maud::{Markup, html};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::Bot;
use super::format::{counted, relative};

/// The next count waits this many times as long as the last one took.
const REST: u32 = 100;

/// And at least this long for each that it counted, so that a quick store, which may bill by the read, is read no more for it.
const REST_FOR_EACH: Duration = Duration::from_millis(100);

/// After a failure, nothing tells how much was read.
const REST_AFTER_FAILURE: Duration = Duration::from_mins(1);

/// How long a page waits for the count that it has started.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Kept(watch::Sender<State>);

#[derive(Clone, Copy, Default)]
struct State {
    /// The last count that ended well, and when it began.
    total: Option<(u64, Timestamp)>,
    is_counting: bool,
    rests_until: Option<Instant>,
}

impl Kept {
    async fn latest(&self, store: &Store, preset: Preset) -> State {
        let begin = |state: &mut State| {
            let is_due = !state.is_counting && state.rests_until.is_none_or(|until| until <= Instant::now());
            state.is_counting |= is_due;
            is_due
        };
        if self.0.send_if_modified(begin) {
            let counting = tokio::spawn(recount(store.clone(), preset, self.0.clone()));
            // A long one goes on, for a later page to show.
            drop(timeout(PATIENCE, counting).await);
        }
        *self.0.borrow()
    }
}

async fn recount(store: Store, preset: Preset, state: watch::Sender<State>) {
    let (began, at) = (Instant::now(), store.now());
    let count: Result<u64, StoreError> = match preset {
        Preset::News => Articles::new(&store).count().await,
        Preset::Prices => Prices::new(&store).count_pages().await,
    };
    let count = count.inspect_err(|error| tracing::error!(%error, "what is kept could not be counted"));
    let count = count.ok();
    state.send_modify(|state| {
        state.total = count.map(|count| (count, at)).or(state.total);
        (state.is_counting, state.rests_until) = (false, Some(Instant::now() + rest(began.elapsed(), count)));
    });
}

fn rest(took: Duration, count: Option<u64>) -> Duration {
    let least =
        count.map_or(REST_AFTER_FAILURE, |count| REST_FOR_EACH * count.try_into().unwrap_or(u32::MAX));
    least.max(took * REST)
}

/// A sentence with the total.
pub(super) async fn total(bot: &Bot) -> Markup {
    let state = bot.kept.latest(&bot.store, bot.policy.preset).await;
    let noun = if bot.policy.preset == Preset::News { "article" } else { "product page" };
    html! {
        span #kept {
            @match state.total {
                Some((count, at)) => { b { (counted(count, noun)) } " kept in all, counted " (relative(at, bot.store.now())) "." },
                None if state.is_counting => { "The " (noun) "s that are kept are being counted." },
                None => { "The " (noun) "s that are kept could not be counted. The server's log says why." },
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neither_a_quick_store_nor_a_slow_one_is_counted_often() {
        let second = Duration::from_secs(1);
        assert_eq!(rest(second, Some(864_000)), Duration::from_hours(24));
        assert_eq!(rest(second, Some(5)), second * 100);
        assert_eq!(rest(Duration::ZERO, None), second * 60);
    }
}
