//! The tokens that the models have used each day, by UTC.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use mannerly_store::{DAY, Database, Key, Record, Result, handle};
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};

use crate::keys;

/// A daily limit on the tokens that models use. Tokens are counted as spent before a call, so that a crash
/// cannot hide them. The day's count is one item, so to save writes each draw on it also covers as many
/// further calls as are in flight.
pub struct TokenBudget<'a> {
    db: &'a Database,
    budget: u64,
    /// Calls reserve one by one, in the order that they ask.
    queue: Mutex<()>,
    balance: watch::Sender<Balance>,
}

#[derive(Clone, Copy)]
pub(crate) struct Balance {
    day: Date,
    /// Counted as spent, and not given to a call.
    spare: u64,
    calls_in_flight: u64,
}

/// Tokens set aside for one call to a model. Give it to [`TokenBudget::settle`] afterwards.
#[derive(Debug)]
pub struct TokenReservation {
    day: Date,
    tokens: u64,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Spent {
    tokens: u64,
    /// The budget under which a call was refused.
    ran_out_of: Option<u64>,
    expires: Timestamp,
}

impl Record for Spent {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.expires)
    }
}

fn key(day: Date) -> Key {
    keys::tokens().key(day.to_string())
}

handle! {
    /// Each day's count of tokens.
    TokenUsage
}

impl<'a> TokenUsage<'a> {
    pub async fn spent_today(self) -> Result<u64> {
        Ok(self.db.get::<Spent>(&key(self.today())).await?.map_or(0, |spent| spent.tokens))
    }

    /// `budget` is for each day. What it has drawn stays spent unless it is closed.
    pub fn budget(self, budget: u64) -> TokenBudget<'a> {
        let balance = watch::Sender::new(Balance { day: self.today(), spare: 0, calls_in_flight: 0 });
        TokenBudget { db: self.db, budget, queue: Mutex::new(()), balance }
    }

    pub(super) async fn has_run_out_of(self, budget: u64) -> Result<bool> {
        let spent = self.db.get::<Spent>(&key(self.today())).await?;
        Ok(spent.is_some_and(|spent| spent.ran_out_of == Some(budget)))
    }

    fn today(self) -> Date {
        TimeZone::UTC.to_datetime(self.db.now()).date()
    }

    async fn change_spending(self, day: Date, mut change: impl FnMut(Spent) -> Option<Spent>) -> Result<()> {
        let none = || Spent { tokens: 0, ran_out_of: None, expires: self.db.now() + 7 * DAY };
        self.db.update(&key(day), |old| change(old.unwrap_or_else(none))).await.map(drop)
    }
}

impl TokenBudget<'_> {
    /// The limit for each day of UTC, not what is left of it.
    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// `None` if that many more would take today over the budget, once the calls in flight are settled.
    pub async fn reserve(&self, tokens: u64) -> Result<Option<TokenReservation>> {
        let (_first_in_queue, mut changes) = (self.queue.lock().await, self.balance.subscribe());
        loop {
            let (day, balance) = (TokenUsage::new(self.db).today(), *changes.borrow_and_update());
            if balance.day != day {
                self.balance.send_modify(|balance| (balance.day, balance.spare) = (day, 0));
            } else if balance.spare >= tokens {
                self.balance.send_modify(|balance| {
                    balance.spare -= tokens;
                    balance.calls_in_flight += 1;
                });
                return Ok(Some(TokenReservation { day, tokens }));
            } else if let Some(drawn) = self.draw(balance, tokens).await? {
                self.balance.send_modify(|balance| balance.spare += drawn);
            } else if balance.calls_in_flight == 0 {
                let ran_out_of = Some(self.budget);
                let note =
                    |spent: Spent| (spent.ran_out_of != ran_out_of).then_some(Spent { ran_out_of, ..spent });
                return TokenUsage::new(self.db).change_spending(day, note).await.map(|()| None);
            } else {
                // Most calls use far less than their estimates.
                _ = changes.changed().await;
            }
        }
    }

    /// Replaces a reservation by what the call really used.
    pub async fn settle(&self, reserved: TokenReservation, used: u64) -> Result<()> {
        let day = self.balance.borrow().day;
        let left = reserved.tokens.checked_sub(used).filter(|_| day == reserved.day);
        let corrected = if left.is_none() { self.correct(&reserved, used).await } else { Ok(()) };
        self.balance.send_modify(|balance| {
            balance.spare += left.unwrap_or(0);
            balance.calls_in_flight -= 1;
        });
        corrected
    }

    /// Gives back what no call has used.
    pub async fn close(self) -> Result<()> {
        let Balance { day, spare: tokens, .. } = *self.balance.borrow();
        if tokens == 0 { Ok(()) } else { self.correct(&TokenReservation { day, tokens }, 0).await }
    }

    /// `None` if the budget lacks what is missing for a call of `tokens`.
    async fn draw(&self, balance: Balance, tokens: u64) -> Result<Option<u64>> {
        let (missing, mut drawn) = (tokens - balance.spare, None);
        let wanted = missing.saturating_add(tokens.saturating_mul(balance.calls_in_flight));
        let draw = |spent: Spent| {
            drawn =
                Some(self.budget.saturating_sub(spent.tokens).min(wanted)).filter(|most| *most >= missing);
            Some(Spent { tokens: spent.tokens + drawn?, ..spent })
        };
        TokenUsage::new(self.db).change_spending(balance.day, draw).await?;
        Ok(drawn)
    }

    async fn correct(&self, reserved: &TokenReservation, used: u64) -> Result<()> {
        let corrected = |spent: Spent| {
            Some(Spent { tokens: spent.tokens.saturating_sub(reserved.tokens).saturating_add(used), ..spent })
        };
        TokenUsage::new(self.db).change_spending(reserved.day, corrected).await
    }
}
