//! The bearer token of a local server.

use std::fmt;
use std::str::FromStr;

use axum::http::{HeaderMap, header};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

const MIN_CHARS: usize = 16;
const MAX_CHARS: usize = 512;

/// The secret that opens the API and the console, or an app's routes alone.
#[derive(Clone)]
pub struct Token(String);

/// Why there is no token.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TokenError {
    /// The text is too short or too long, or is not printable ASCII without spaces.
    #[error("a token has {MIN_CHARS} to {MAX_CHARS} ASCII letters, digits or signs, and no space")]
    Malformed,
    /// The system's random number generator failed.
    #[error("the system gave no random numbers: {0}")]
    NoRandomness(String),
}

impl Token {
    /// A new token of 256 random bits.
    pub fn random() -> Result<Self, TokenError> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(|error| TokenError::NoRandomness(error.to_string()))?;
        Ok(Self(BASE64_URL_SAFE_NO_PAD.encode(bytes)))
    }

    /// Compares hashes, so the time it takes says nothing of how near a guess was.
    pub fn matches(&self, offered: &str) -> bool {
        Sha256::digest(offered) == Sha256::digest(&self.0)
    }

    /// Whether the headers hold `Authorization: Bearer` with this token.
    pub fn is_borne_by(&self, headers: &HeaderMap) -> bool {
        let offered =
            headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        offered.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer") && self.matches(token.trim())
        })
    }

    /// The secret itself. Keep it out of logs.
    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl FromStr for Token {
    type Err = TokenError;

    /// Ignores what an editor or a shell leaves around it.
    fn from_str(text: &str) -> Result<Self, TokenError> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_token =
            (MIN_CHARS..=MAX_CHARS).contains(&text.len()) && text.bytes().all(|b| b.is_ascii_graphic());
        is_token.then(|| Self(text.to_owned())).ok_or(TokenError::Malformed)
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Token(..)")
    }
}
