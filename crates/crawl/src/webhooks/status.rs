//! How each endpoint is doing.

use futures_util::future::try_join_all;
use jiff::Timestamp;
use mannerly_rules::{Endpoint, Policy};
use mannerly_store::{Database, Result, StoreError};
use serde::{Deserialize, Serialize};

use super::list::List;
use super::state::{EndpointState, key};

/// One endpoint's progress and trouble. It holds no secret, and no part of the address.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EndpointStatus {
    /// The policy's name for it.
    pub name: String,
    /// How many entries it is behind, including any of kinds that it does not want.
    pub waiting: u64,
    /// The time of the event that is being tried.
    pub waiting_since: Option<Timestamp>,
    /// How many messages it has accepted.
    pub delivered: u64,
    /// When it last did.
    pub last_delivered_at: Option<Timestamp>,
    /// How many attempts have ever failed.
    pub failures: u64,
    /// The first of the failures in a row, unless the last attempt succeeded.
    pub failing_since: Option<Timestamp>,
    /// Why the last attempt failed, as a clause.
    pub error: Option<String>,
    /// When its backoff ends.
    pub next_try_at: Option<Timestamp>,
    /// It answered 410, and is sent nothing until it is edited or retried.
    pub disabled: bool,
}

impl EndpointStatus {
    /// Of each endpoint in the policy. It takes a few reads for each list that one follows.
    pub async fn read_all(db: &Database, policy: &Policy) -> Result<Vec<Self>> {
        let reads: Vec<_> =
            policy.webhooks.endpoints.iter().map(|endpoint| Self::read(db, endpoint)).collect();
        try_join_all(reads).await
    }

    async fn read(db: &Database, endpoint: &Endpoint) -> Result<Self> {
        match Self::read_whole(db, endpoint).await {
            Err(error @ StoreError::Damaged { .. }) => Ok(Self {
                name: endpoint.name.clone(),
                failing_since: Some(db.now()),
                error: Some(error.to_string()),
                ..Self::default()
            }),
            read => read,
        }
    }

    async fn read_whole(db: &Database, endpoint: &Endpoint) -> Result<Self> {
        let state = EndpointState::of(db.get(&key(endpoint)).await?, endpoint);
        let mut waiting = 0;
        for list in List::followed_by(endpoint) {
            let Some(position) = state.positions.get(&list) else { continue };
            let end = list.end(db).await?;
            waiting += match position.cursor {
                cursor if cursor == end => 0,
                cursor if list.continues(db, &cursor).await? => end.number.saturating_sub(cursor.number),
                // The gap is a message too.
                _ => 1 + end.number.saturating_sub(list.start(db).await?.number),
            };
        }
        let trouble = state.trouble.as_ref();
        Ok(Self {
            name: endpoint.name.clone(),
            waiting,
            waiting_since: state.pending.map(|pending| pending.at),
            delivered: state.delivered,
            last_delivered_at: state.last_delivered_at,
            failures: state.failures,
            failing_since: trouble.map(|trouble| trouble.since),
            error: trouble.map(|trouble| trouble.cause.clone()),
            next_try_at: trouble.and_then(|trouble| trouble.next_try_at),
            disabled: trouble.is_some_and(|trouble| trouble.next_try_at.is_none()),
        })
    }
}
