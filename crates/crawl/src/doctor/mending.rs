//! Making a store fit for use after a loss.

use futures_util::TryStreamExt;
use mannerly_engine::{Blocks, OptOuts, Runs, VisitedSites};
use mannerly_news::Articles;
use mannerly_rules::{Domain, Site, parse_address};
use mannerly_store::{Database, Result, Table};

use super::Loss;

const PAUSED_BECAUSE: &str = "the store was repaired, and may have lost opt-outs, takedowns or publishers' requests. \
                              Restore your latest backup, and check `mannerly optout list` against your mail";

#[derive(Debug, Default)]
pub struct Mended {
    pub is_paused: bool,
    /// Those that are in force again, without their dates and proofs.
    pub opt_outs: Vec<Domain>,
    /// How many blocks of addresses and texts are.
    pub blocks: u64,
}

/// Deletes what is left of the lost items, and puts back those that their keys or other items tell of.
/// If a promise may be broken, crawling is paused before anything else changes.
pub async fn mend(db: &Database, loss: &Loss) -> Result<Mended> {
    let mut mended = Mended { is_paused: loss.may_break_a_promise(), ..Mended::default() };
    if mended.is_paused {
        Runs::new(db).pause_because(PAUSED_BECAUSE).await?;
    }
    for key in loss.keys.iter().filter(|key| key.partition != "control") {
        db.delete(key).await?;
    }
    for key in loss.in_records("optout") {
        if let Some(domain) = key.partition.split_once('#').and_then(|(_, domain)| domain.parse().ok()) {
            OptOuts::new(db).put_back(&domain).await?;
            mended.opt_outs.push(domain);
        }
    }
    for key in loss.in_records("block") {
        Blocks::new(db).put_back(key).await?;
        mended.blocks += 1;
    }
    if loss.may_include("sites") || loss.may_include("hosted") {
        list_again(db).await?;
    }
    db.tidy().await?;
    Ok(mended)
}

/// Exports go by the list of sites and takedowns by the index of hosts, and would pass over what those lack.
async fn list_again(db: &Database) -> Result<()> {
    let mut last = String::new();
    for table in [Table::Records, Table::Texts, Table::Work] {
        let mut items = db.every_item(table);
        while let Some(item) = items.try_next().await? {
            Articles::new(db).index_again(&item.key).await?;
            if let Some(("pages" | "requests", site)) = item.key.partition.split_once('#')
                && site != last
                && let Ok(home) = parse_address(&format!("https://{site}"))
            {
                VisitedSites::new(db).add(&Site::of(&home)).await?;
                site.clone_into(&mut last);
            }
        }
    }
    Ok(())
}
