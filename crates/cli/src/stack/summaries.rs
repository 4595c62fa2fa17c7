//! Having the stack's summarizer deal with a run's articles.

use std::time::Duration;

use anyhow::Result;
use mannerly_news::{Stories, StoryChanges};
use mannerly_summary::{Halt, Tally};

use super::Stack;

const BETWEEN_TRIES: Duration = Duration::from_secs(2);

impl Stack {
    /// Wakes the summarizer until it has done all it can. Its own schedule would, within a minute or so.
    pub(crate) async fn summarize(&self) -> Result<Tally> {
        let mut total = Tally::default();
        // With every summary done, the run's edition may still be due.
        let has_stories = StoryChanges::new(&self.store).last().await? > 0;
        while has_stories || Stories::new(&self.store).count_waiting().await? > 0 {
            total.add(serde_json::from_slice(&self.aws.wake_summarizer().await?)?);
            if !matches!(total.halt, Some(Halt::Occupied | Halt::Stopped)) {
                return Ok(total);
            }
            total.halt = None;
            tokio::time::sleep(BETWEEN_TRIES).await;
        }
        Ok(total)
    }
}
