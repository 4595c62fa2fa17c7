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
    /// The id that spells out `bytes`, which must be unguessable.
    pub fn new(bytes: [u8; 16]) -> Self {
        Self(format!("{:032x}", u128::from_be_bytes(bytes)))
    }

    /// `None` unless `text` is 32 hexadecimal digits, in either case.
    pub fn parse(text: &str) -> Option<Self> {
        let is_id = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self(text.to_ascii_lowercase()))
    }

    /// The digits, in lower case.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ClaimId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A publisher's request for opt-outs or takedowns, and how far it has come.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Claim {
    /// Also the secret in the address of its status page.
    pub id: ClaimId,
    /// How it reached us.
    pub channel: Channel,
    /// Lists of claims are ordered by this.
    pub received_at: Timestamp,
    /// Whether anything is left to do.
    pub state: ClaimState,
    /// When it stopped waiting. If nothing was granted, it is deleted 90 days later.
    pub settled_at: Option<Timestamp>,
    /// The mail address given, whether or not it is genuine.
    pub sender: Option<String>,
    /// The mail did come from the sender's domain.
    pub authenticated: bool,
    /// The mail's subject line, or empty.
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
    /// What it asks for. Each is granted and carried out by itself.
    pub asks: Vec<Ask>,
    /// Why it waits for a person.
    pub reasons: Vec<String>,
    /// The link that confirms it, if one was made.
    pub link: Option<MailedLink>,
    /// Whether the link has been mailed, and followed.
    #[serde(default)]
    pub link_state: LinkState,
    /// Whether the operator has been told of it.
    pub notice: DeliveryState,
    /// Whether the sender has been answered.
    pub reply: DeliveryState,
}

impl Claim {
    /// A waiting claim with no sender, text or asks.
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

/// How a claim reached us.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// As a mail to the bot's contact address.
    Mail,
    /// Through the form on the bot's site.
    Web,
}

/// Whether a claim needs anything more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimState {
    /// It needs proof, or the operator's decision.
    Waiting,
    /// It has been dealt with.
    Done,
    /// It was closed without granting what was still open.
    Dismissed,
}

/// A link that confirms a claim, mailed to an address at the claimed domain.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MailedLink {
    /// A hash of the link's secret, which is itself never stored.
    pub digest: String,
    /// The link is refused after this.
    pub expires: Timestamp,
}

/// How far a claim's link has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum LinkState {
    /// It is yet to be mailed.
    Due,
    /// A worker is mailing it.
    Sending {
        /// After this, another worker may try.
        until: Timestamp,
    },
    /// We could not send it.
    Failed,
    /// Nothing is left to send: the claim's link was mailed, or it gets none.
    #[default]
    Idle,
    /// Someone has followed it.
    Used,
}

/// A message that should be sent once, however many workers handle the claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryState {
    /// No message is to be sent.
    Unwanted,
    /// It is yet to be sent.
    Due,
    /// A worker is sending it.
    Taken {
        /// After this, another worker may try.
        until: Timestamp,
    },
    /// It is never sent again.
    Done,
}
