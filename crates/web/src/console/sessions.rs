//! Who is signed in. The list is the server's, so a copy of a cookie ends with its session.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};

const MAX_SESSIONS: usize = 100;
const LIFETIME: SignedDuration = SignedDuration::from_hours(7 * 24);

/// The most recently used first.
#[derive(Default)]
pub(super) struct Sessions(Mutex<VecDeque<Session>>);

struct Session {
    /// Of the cookie, so that the time a search takes says nothing of how near a guess was.
    hash: [u8; 32],
    began: Timestamp,
}

impl Sessions {
    pub(super) fn begin(&self, cookie: &str, now: Timestamp) {
        let mut sessions = self.lock();
        sessions.truncate(MAX_SESSIONS - 1);
        sessions.push_front(Session { hash: hash(cookie), began: now });
    }

    /// Whether the cookie's session is still on.
    pub(super) fn resume(&self, cookie: &str, now: Timestamp) -> bool {
        let mut sessions = self.lock();
        let session = take(&mut sessions, cookie).filter(|it| now.duration_since(it.began) < LIFETIME);
        session.map(|session| sessions.push_front(session)).is_some()
    }

    pub(super) fn end(&self, cookie: &str) {
        take(&mut self.lock(), cookie);
    }

    fn lock(&self) -> MutexGuard<'_, VecDeque<Session>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn take(sessions: &mut VecDeque<Session>, cookie: &str) -> Option<Session> {
    let wanted = hash(cookie);
    sessions.remove(sessions.iter().position(|session| session.hash == wanted)?)
}

fn hash(cookie: &str) -> [u8; 32] {
    Sha256::digest(cookie).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: Timestamp = Timestamp::UNIX_EPOCH;

    #[test]
    fn a_session_ends_with_age_however_much_it_is_used() {
        let sessions = Sessions::default();
        sessions.begin("a", START);
        assert!(sessions.resume("a", START + LIFETIME - SignedDuration::from_secs(1)));
        assert!(!sessions.resume("a", START + LIFETIME));
    }

    #[test]
    fn the_session_that_was_unused_longest_makes_room() {
        let sessions = Sessions::default();
        (0..MAX_SESSIONS).for_each(|number| sessions.begin(&number.to_string(), START));
        assert!(sessions.resume("0", START));
        sessions.begin("new", START);
        assert_eq!(["0", "1", "2", "new"].map(|it| sessions.resume(it, START)), [true, false, true, true]);
    }
}
