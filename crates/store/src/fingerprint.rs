//! Short, fixed-length names for addresses and other text.

use mannerly_rules::address_key;
use sha2::{Digest, Sha256};
use url::Url;

/// A list that all sites write to is split this many ways, to spread its writes.
pub(crate) const SHARDS: u128 = 8;

/// A 128-bit hash, used in keys in place of text that may be too long.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[doc(hidden)]
pub struct Fingerprint(u128);

impl Fingerprint {
    pub fn of(text: &str) -> Self {
        Self(Sha256::digest(text).iter().take(16).fold(0, |sum, byte| sum << 8 | u128::from(*byte)))
    }

    /// The same for every way of writing one page's address.
    pub fn of_page(url: &Url) -> Self {
        Self::of(&address_key(url))
    }

    /// Half as long, for telling apart the few things of one site.
    pub fn short(self) -> String {
        format!("{:016x}", self.0 as u64)
    }

    /// The high 64 bits, which are its first 16 digits as text.
    pub fn first_half(self) -> u64 {
        (self.0 >> 64) as u64
    }

    /// Which of [`SHARDS`] parts of a list it belongs in.
    pub(crate) fn shard(self) -> u128 {
        self.0 % SHARDS
    }
}

impl std::fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}
