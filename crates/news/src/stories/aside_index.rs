//! Listing the off-topic articles and the copies that older releases kept on no list.

use async_trait::async_trait;
use mannerly_store::{Database, Item, Rebuild, Result, Table};

use super::Stories;
use super::review::ReviewStanding;
use crate::articles::Articles;
use crate::keys;

#[doc(hidden)]
pub struct AsideIndex;

#[async_trait]
impl Rebuild for AsideIndex {
    fn name(&self) -> &'static str {
        "articles-set-aside"
    }

    fn description(&self) -> &'static str {
        "the lists of off-topic articles and copies"
    }

    fn table(&self) -> Table {
        Table::Records
    }

    async fn rebuild(&self, db: &Database, item: &Item) -> Result<()> {
        if let Some(id) = keys::article_of(&item.key)
            && let Some(record) = Articles::new(db).record(&id, None).await?
            && let Some(ReviewStanding::OffTopic | ReviewStanding::DuplicateOf(_)) = record.standing()
        {
            Stories::new(db).list(&record).await?;
        }
        Ok(())
    }
}
