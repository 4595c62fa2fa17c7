//! Where letters and notices go, and the two ways to send mail from one machine.

use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::{Letter, Notice, ServiceError};

const SENDMAIL_TIMEOUT: Duration = Duration::from_secs(20);

/// Sends mail for the bot.
#[async_trait]
pub trait Mailer: Send + Sync {
    /// Returns once the letter is accepted for delivery.
    async fn send(&self, letter: &Letter) -> Result<(), ServiceError>;
}

/// Tells the operator that a request waits.
#[async_trait]
pub trait Notifier: Send + Sync {
    /// After an error the notice may be sent again.
    async fn notify(&self, notice: &Notice) -> Result<(), ServiceError>;
}

/// A program that works like `sendmail -i -t`, as those of Postfix and msmtp do.
pub struct Sendmail(pub PathBuf);

#[async_trait]
impl Mailer for Sendmail {
    async fn send(&self, letter: &Letter) -> Result<(), ServiceError> {
        let run = async {
            let mut command = Command::new(&self.0);
            command.args(["-i", "-t"]).stdin(Stdio::piped()).stdout(Stdio::null()).kill_on_drop(true);
            let mut child = command.spawn()?;
            if let Some(mut input) = child.stdin.take() {
                input.write_all(letter.to_mime().replace("\r\n", "\n").as_bytes()).await?;
            }
            let status = child.wait().await?;
            if status.success() { Ok(()) } else { Err(std::io::Error::other(status.to_string())) }
        };
        let ended = tokio::time::timeout(SENDMAIL_TIMEOUT, run).await.unwrap_or_else(|late| Err(late.into()));
        ended.map_err(|cause| ServiceError::new(format!("send mail with {}", self.0.display()), cause))
    }
}

/// A folder that gets each letter as an `.eml` file, for something else to send.
pub struct Outbox(pub PathBuf);

#[async_trait]
impl Mailer for Outbox {
    async fn send(&self, letter: &Letter) -> Result<(), ServiceError> {
        let path = self.0.join(format!("{}.eml", letter.name));
        let unfinished = path.with_extension("part");
        let write = async {
            tokio::fs::create_dir_all(&self.0).await?;
            tokio::fs::write(&unfinished, letter.to_mime()).await?;
            tokio::fs::rename(&unfinished, &path).await
        };
        write.await.map_err(|cause| ServiceError::new(format!("write {}", path.display()), cause))
    }
}
