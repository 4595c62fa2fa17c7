//! Every site that ever had a turn, so that what is stored by site can be listed without a scan.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use mannerly_rules::Site;
use mannerly_store::{Partition, Record, Result, handle};
use serde::{Deserialize, Serialize};

use crate::keys;

#[derive(Serialize, Deserialize)]
struct Visited {
    site: Site,
}

impl Record for Visited {}

handle! {
    /// Every site that ever had a turn.
    VisitedSites
}

impl<'a> VisitedSites<'a> {
    pub async fn add(self, site: &Site) -> Result<()> {
        self.db.put(keys::sites().key(site.as_str()), &Visited { site: site.clone() }).await
    }

    pub async fn all(self) -> Result<Vec<Site>> {
        self.db.all::<Visited>(&keys::sites(), "").map_ok(|visited| visited.site).try_collect().await
    }

    /// The records in each site's `partition` in turn.
    pub fn records<T: Record>(self, partition: fn(&Site) -> Partition) -> BoxStream<'a, Result<T>> {
        self.db
            .all::<Visited>(&keys::sites(), "")
            .map_ok(move |visited| self.db.all(&partition(&visited.site), ""))
            .try_flatten()
            .boxed()
    }
}
