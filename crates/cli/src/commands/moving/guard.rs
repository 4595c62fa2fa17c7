//! Keeping commands from acting on a place that the bot has left, where an opt-out would stop nothing.

use std::time::Duration;

use anyhow::{Result, bail};
use mannerly_crawl::Store;
use mannerly_crawl::backup::until_idle;
use mannerly_engine::Runs;
use mannerly_sqlite::Sqlite;

use crate::arguments::Command;
use crate::deployment::Deployment;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// What a command needs of its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    /// Nothing: it tells what is stored, or has no store.
    Open,
    /// The bot must be there.
    Present,
    /// The same, and it would not end by itself.
    Watched,
}

impl Guard {
    pub(crate) fn of(command: &Command) -> Self {
        use Command::{
            Articles, Crawl, Matches, Optout, Pause, Prices, Restore, Resume, Serve, Sources, Watch, Webhooks,
        };
        match command {
            Serve(_) => Self::Watched,
            Sources(_) | Crawl(_) | Pause | Resume | Optout(_) | Articles(_) | Prices(_) | Matches(_)
            | Watch(_) | Restore(_) | Webhooks(_) => Self::Present,
            _ => Self::Open,
        }
    }

    pub(crate) async fn run(
        self,
        deployment: &Deployment,
        command: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        if self == Self::Open {
            return command.await;
        }
        let mut place = Lookout { deployment, store: None };
        place.refuse_if_moved().await?;
        tokio::select! {
            ended = command => ended?,
            () = place.until_left(), if self == Self::Watched => {}
        }
        // What it wrote while a move began may have come too late for the copy.
        place.refuse_if_moved().await
    }
}

struct Lookout<'a> {
    deployment: &'a Deployment,
    store: Option<Store>,
}

impl Lookout<'_> {
    /// If the store cannot be read, the command says why in its own words.
    async fn refuse_if_moved(&mut self) -> Result<()> {
        if self.store.is_none() && self.deployment.data_folder().is_none_or(Sqlite::exists) {
            self.store = self.deployment.store().await.ok();
        }
        if let Some(store) = &self.store
            && let Ok(Some(relocation)) = Runs::new(store).relocation().await
        {
            bail!("{relocation}");
        }
        Ok(())
    }

    async fn until_left(&mut self) {
        loop {
            tokio::time::sleep(BETWEEN_LOOKS).await;
            if self.refuse_if_moved().await.is_err()
                && let Some(store) = &self.store
                // A page that is being fetched must be recorded, or the new place would fetch it again.
                && until_idle(store).await.is_ok()
                && self.refuse_if_moved().await.is_err()
            {
                return;
            }
        }
    }
}
