//! What is kept of a claim.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::ask::Ask;

/// 32 hexadecimal digits that cannot be guessed: whoever has them may see the claim's status.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ClaimId(String);

impl ClaimId {
    pub fn new(bytes: [u8; 16]) -> Self {
        Self(format!("{:032x}", u128::from_be_bytes(bytes)))
    }

    pub fn parse(text: &str) -> Option<Self> {
        let is_id = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self(text.to_ascii_lowercase()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ClaimId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    pub id: ClaimId,
    pub channel: Channel,
    pub received_at: Timestamp,
    pub state: ClaimState,
    pub settled_at: Option<Timestamp>,
    /// The mail address given, whether or not it is genuine.
    pub sender: Option<String>,
    /// The mail did come from the sender's domain.
    pub authenticated: bool,
    pub subject: String,
    /// The start of what the sender wrote.
    pub message: String,
    /// All that the sender wrote has been understood, or the operator has read it.
    #[serde(default)]
    pub is_read: bool,
    /// Where the whole mail is.
    pub original: Option<String>,
    /// The mail's Message-ID, for a reply to refer to.
    pub thread: Option<String>,
    pub asks: Vec<Ask>,
    /// Why it waits for a person.
    pub reasons: Vec<String>,
    pub link: Option<MailedLink>,
    #[serde(default)]
    pub link_state: LinkState,
    /// Telling the operator.
    pub notice: DeliveryState,
    /// Answering the sender.
    pub reply: DeliveryState,
}

impl Claim {
    pub fn new(id: ClaimId, channel: Channel, received_at: Timestamp) -> Self {
        Self {
            id,
            channel,
            received_at,
            state: ClaimState::Waiting,
            settled_at: None,
            sender: None,
            authenticated: false,
            subject: String::new(),
            message: String::new(),
            is_read: false,
            original: None,
            thread: None,
            asks: Vec::new(),
            reasons: Vec::new(),
            link: None,
            link_state: LinkState::default(),
            notice: DeliveryState::Unwanted,
            reply: DeliveryState::Unwanted,
        }
    }

    /// The sender wrote something that nobody has read.
    pub fn has_unread_text(&self) -> bool {
        let has_text = !self.subject.is_empty() || !self.message.is_empty();
        has_text && !self.is_read && self.state == ClaimState::Waiting
    }

    /// Adds those of `asks` that it does not have.
    pub fn add_asks(&mut self, asks: impl IntoIterator<Item = Ask>) {
        for ask in asks {
            if !self.asks.iter().any(|had| had.is_same(&ask)) {
                self.asks.push(ask);
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    Mail,
    Web,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimState {
    Waiting,
    Done,
    Dismissed,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MailedLink {
    /// Of the link's secret, which is itself never stored.
    pub digest: String,
    pub expires: Timestamp,
}

/// How far a claim's link has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkState {
    Due,
    Sending {
        until: Timestamp,
    },
    /// We could not send it.
    Failed,
    /// Nothing is left to send: the claim's link was mailed, or it gets none.
    #[default]
    Idle,
    Used,
}

/// A message that should be sent once, however many workers handle the claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    Unwanted,
    Due,
    Taken { until: Timestamp },
    Done,
}
