//! What a scheduler sends to a fetcher.

use mannerly_rules::Site;
use mannerly_store::FORMAT;
use serde::{Deserialize, Serialize};

/// Names some sites that are due for a turn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// A site may no longer be due when the message arrives.
    pub sites: Vec<Site>,
}

/// Why a queue message was refused.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MessageError {
    /// A newer release wrote it.
    #[error("the message has format {found}, and this Mannerly reads up to format {FORMAT}")]
    Newer {
        /// The format number that it has.
        found: u32,
    },
    /// It is not JSON of the expected shape.
    #[error("the message cannot be read: {0}")]
    Unreadable(#[from] serde_json::Error),
}

impl Message {
    /// The JSON body to put on the queue.
    pub fn encode(&self) -> String {
        serde_json::json!({ "format": FORMAT, "sites": self.sites }).to_string()
    }

    /// Reads a body made by [`encode`](Self::encode), and refuses a newer format.
    pub fn decode(text: &str) -> Result<Self, MessageError> {
        /// Read on its own first, since the rest of a newer message may have any shape.
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        match serde_json::from_str::<Versioned>(text)?.format {
            found if found > FORMAT => Err(MessageError::Newer { found }),
            _ => Ok(serde_json::from_str(text)?),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_comes_back_as_it_was_sent() {
        let message = Message { sites: vec![Site::of(&"https://www.example.com/".parse().unwrap())] };
        assert_eq!(Message::decode(&message.encode()).unwrap(), message);
    }

    #[test]
    fn a_newer_message_is_refused_whatever_its_shape() {
        let newer = format!(r#"{{"format":{},"sites":7}}"#, FORMAT + 1);
        assert!(matches!(Message::decode(&newer), Err(MessageError::Newer { .. })));
    }

    #[test]
    fn a_message_without_a_format_is_refused() {
        assert!(matches!(Message::decode(r#"{"sites":[]}"#), Err(MessageError::Unreadable(_))));
    }
}
