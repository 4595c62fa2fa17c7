//! An endpoint's secrets, and the signatures that they make.

use std::fmt::Write;
use std::str::FromStr;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use mannerly_store::DAY;
use sha2::Sha256;

const PREFIX: &str = "whsec_";

/// How many replaced secrets go on signing, at most.
const MAX_REPLACED: usize = 3;

/// Why there is no usable secret. It never quotes one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SecretError {
    /// The text is not what Standard Webhooks calls a secret.
    #[error("a secret is {PREFIX} followed by 24 to 64 bytes in base64")]
    Malformed,
    /// What keeps secrets, or the system's source of randomness, has failed.
    #[error("{0}")]
    Unavailable(String),
}

/// Where secrets are kept, which is never the store: that is backed up, and its readers are many.
#[async_trait]
pub trait SecretStore: Send + Sync {
    /// `None` if the endpoint has no secret yet.
    async fn load(&self, endpoint: &str) -> Result<Option<Secrets>, SecretError>;

    /// Says whether they were stored. What is already there stays, unless `replace` is set.
    async fn store(&self, endpoint: &str, secrets: &Secrets, replace: bool) -> Result<bool, SecretError>;

    /// Where the endpoint's secrets are, for a person.
    fn place(&self, endpoint: &str) -> String;
}

/// A key for HMAC-SHA256. It has no `Debug` or `Display`, so that it cannot reach a log by mistake.
#[derive(Clone)]
pub struct Secret(Vec<u8>);

impl Secret {
    /// 32 random bytes.
    pub fn generate() -> Result<Self, SecretError> {
        let mut bytes = vec![0; 32];
        getrandom::fill(&mut bytes)
            .map_err(|cause| SecretError::Unavailable(format!("cannot draw a random secret: {cause}")))?;
        Ok(Self(bytes))
    }

    /// As a receiver's library takes it.
    pub fn reveal(&self) -> String {
        format!("{PREFIX}{}", BASE64_STANDARD.encode(&self.0))
    }

    fn sign(&self, content: &str) -> String {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.update(content.as_bytes());
        format!("v1,{}", BASE64_STANDARD.encode(mac.finalize().into_bytes()))
    }
}

impl FromStr for Secret {
    type Err = SecretError;

    fn from_str(text: &str) -> Result<Self, SecretError> {
        let bytes = text.trim().strip_prefix(PREFIX).and_then(|text| BASE64_STANDARD.decode(text).ok());
        bytes.filter(|bytes| (24..=64).contains(&bytes.len())).map(Self).ok_or(SecretError::Malformed)
    }
}

/// An endpoint's secret, and those that it replaced, each with the time until which it signs too.
#[derive(Clone)]
pub struct Secrets {
    current: Secret,
    replaced: Vec<(Secret, Timestamp)>,
}

impl From<Secret> for Secrets {
    fn from(current: Secret) -> Self {
        Self { current, replaced: Vec::new() }
    }
}

impl Secrets {
    /// The old secret signs for another day, in which the receiver can be given the new one.
    pub fn rotated(self, new: Secret, now: Timestamp) -> Self {
        let replaced = std::iter::once((self.current, now + DAY)).chain(self.replaced);
        Self {
            current: new,
            replaced: replaced.filter(|(_, until)| *until > now).take(MAX_REPLACED).collect(),
        }
    }

    /// As they are kept, one on each line.
    pub fn reveal(&self) -> String {
        self.replaced.iter().fold(self.current.reveal(), |mut text, (secret, until)| {
            _ = write!(text, "\n{} until {until:.0}", secret.reveal());
            text
        })
    }

    /// The value of `webhook-signature`, for an attempt that is made `now`.
    pub(super) fn sign(&self, id: &str, now: Timestamp, body: &str) -> String {
        let content = format!("{id}.{}.{body}", now.as_second());
        let replaced = self.replaced.iter().filter(|(_, until)| *until > now).map(|(secret, _)| secret);
        let signatures = std::iter::once(&self.current).chain(replaced).map(|secret| secret.sign(&content));
        signatures.collect::<Vec<_>>().join(" ")
    }
}

/// Reads what [`Secrets::reveal`] wrote.
impl FromStr for Secrets {
    type Err = SecretError;

    fn from_str(text: &str) -> Result<Self, SecretError> {
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let current = lines.next().unwrap_or_default().parse()?;
        let replaced = lines.map(|line| {
            let (secret, until) = line.split_once(" until ").ok_or(SecretError::Malformed)?;
            Ok((secret.parse()?, until.parse().map_err(|_| SecretError::Malformed)?))
        });
        Ok(Self { current, replaced: replaced.collect::<Result<_, SecretError>>()? })
    }
}
