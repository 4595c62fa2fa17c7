//! The bot's Ed25519 key.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::Signer;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// Debug output shows its id alone.
#[derive(Clone)]
pub struct SigningKey(Arc<ed25519_dalek::SigningKey>);

/// Why a signing key could not be read or made. It never quotes the key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum KeyError {
    /// The text is no private Ed25519 JSON Web Key, or its two halves do not match.
    #[error("not a private Ed25519 key in JWK form")]
    Malformed,
    /// The operating system's random source failed, with this message.
    #[error("the system gave no random numbers: {0}")]
    NoRandomness(String),
}

impl SigningKey {
    /// A new key from the operating system's random source.
    pub fn generate() -> Result<Self, KeyError> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|cause| KeyError::NoRandomness(cause.to_string()))?;
        Ok(Self(Arc::new(seed.into())))
    }

    /// Reads a private JSON Web Key (RFC 8037). The error never quotes it.
    pub fn from_secret(jwk: &str) -> Result<Self, KeyError> {
        let read = || {
            let jwk: Value = serde_json::from_str(jwk.trim_start_matches('\u{FEFF}')).ok()?;
            let seed: [u8; 32] = URL_SAFE_NO_PAD.decode(jwk["d"].as_str()?).ok()?.try_into().ok()?;
            let key = Self(Arc::new(seed.into()));
            (jwk["crv"] == "Ed25519" && jwk["x"] == key.public()).then_some(key)
        };
        read().ok_or(KeyError::Malformed)
    }

    /// The private JSON Web Key.
    pub fn to_secret(&self) -> String {
        let private = URL_SAFE_NO_PAD.encode(self.0.to_bytes());
        json!({ "kty": "OKP", "crv": "Ed25519", "x": self.public(), "d": private }).to_string()
    }

    /// The public key's thumbprint (RFC 7638), by which signatures name it.
    pub fn id(&self) -> String {
        let canonical = format!(r#"{{"crv":"Ed25519","kty":"OKP","x":"{}"}}"#, self.public());
        URL_SAFE_NO_PAD.encode(Sha256::digest(canonical))
    }

    /// The body of the key directory, which holds the public key.
    pub fn directory(&self) -> String {
        let (id, public) = (self.id(), self.public());
        format!(r#"{{"keys":[{{"kty":"OKP","crv":"Ed25519","kid":"{id}","x":"{public}","use":"sig"}}]}}"#)
    }

    pub(super) fn sign(&self, message: &str) -> [u8; 64] {
        self.0.sign(message.as_bytes()).to_bytes()
    }

    fn public(&self) -> String {
        URL_SAFE_NO_PAD.encode(self.0.verifying_key())
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SigningKey").field(&self.id()).finish()
    }
}
