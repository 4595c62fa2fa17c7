//! What the console remembers between requests.

use std::sync::Arc;

use super::receipt::Receipts;
use super::sessions::Sessions;
use super::trials::Trials;

/// Who is signed in, and what came of the latest forms. Its clones share it, so that a
/// [`Console`](super::Console) that is made again for a new policy signs nobody out.
#[derive(Clone, Default)]
pub struct Memory {
    pub(super) sessions: Arc<Sessions>,
    pub(super) receipts: Arc<Receipts>,
    pub(super) trials: Arc<Trials>,
}
