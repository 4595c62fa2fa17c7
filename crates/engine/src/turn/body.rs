//! Reading a body within its limits of size and time.

use std::ops::ControlFlow;

use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tokio::time::{Instant, timeout_at};

use crate::outcome::{Finding, Outcome};
use crate::web::WebError;

pub(super) struct Body {
    pieces: BoxStream<'static, Result<Bytes, WebError>>,
    deadline: Instant,
    /// What has been read and kept.
    pub(super) start: Vec<u8>,
    /// What has been read.
    pub(super) bytes: u64,
    /// Read, but past the length that was asked for.
    spare: Option<Bytes>,
}

impl Body {
    pub(super) fn new(pieces: BoxStream<'static, Result<Bytes, WebError>>, deadline: Instant) -> Self {
        Self { pieces: pieces.fuse().boxed(), deadline, start: Vec::new(), bytes: 0, spare: None }
    }

    /// Reads on until `start` is `length` long or the body ends.
    pub(super) async fn fill(&mut self, length: usize) -> Result<&[u8], Finding> {
        while self.start.len() < length
            && let Some(mut piece) = self.next().await?
        {
            let wanted = piece.split_to(piece.len().min(length - self.start.len()));
            self.start.extend_from_slice(&wanted);
            self.bytes += wanted.len() as u64;
            self.spare = Some(piece).filter(|rest| !rest.is_empty());
        }
        Ok(&self.start)
    }

    /// Hands the whole body to `take` piece by piece, keeping none, until it breaks off or `limit` is passed.
    /// Says whether it stopped for one of those reasons.
    pub(super) async fn stream(
        &mut self,
        limit: u64,
        mut take: impl FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<bool, Finding> {
        let mut flow = take(&self.start);
        while flow.is_continue()
            && self.bytes < limit
            && let Some(piece) = self.next().await?
        {
            self.bytes += piece.len() as u64;
            flow = take(&piece);
            // A fast site would otherwise keep the other sites' turns waiting.
            tokio::task::yield_now().await;
        }
        Ok(flow.is_break() || self.bytes >= limit)
    }

    async fn next(&mut self) -> Result<Option<Bytes>, Finding> {
        if let Some(spare) = self.spare.take() {
            return Ok(Some(spare));
        }
        // A time-out is only noticed while waiting, and an endless body never makes us wait.
        if Instant::now() >= self.deadline {
            return Err(Outcome::TimedOut.into());
        }
        match timeout_at(self.deadline, self.pieces.next()).await {
            Ok(piece) => piece.transpose().map_err(|cause| match cause {
                WebError::Undecodable(_) => Finding::new(Outcome::Unreadable, cause),
                _ => Finding::new(Outcome::NetworkError, cause),
            }),
            Err(_) => Err(Outcome::TimedOut.into()),
        }
    }
}
