//! Merging a backup's product page with the store's. It is written as a visit writes it, so its index entries are
//! made again, and it waits to be compared with others.

mod joining;

use mannerly_engine::{Ban, Blocks, Identity};
use mannerly_store::{Database, Item, Result, body_of};

use super::Prices;
use super::days::{Days, day_of};
use super::history::Provenance;
use super::page::{self, PriceInterval, ProductPage};
use crate::catalog::Catalog;

pub(crate) async fn restore_page(db: &Database, item: &Item) -> Result<bool> {
    let Some(saved) = db.decode::<ProductPage>(item)? else { return Ok(false) };
    let (prices, url) = (Prices::new(db), &saved.visit.url);
    match prices.ban_on(&saved).await? {
        Some(Ban::TakenDown) => {
            let is_news = prices.page(url).await?.is_none_or(|own| !own.is_taken_down());
            return prices.withdraw(url, true).await.map(|_| is_news);
        }
        Some(Ban::Purged) => return Ok(false),
        None => {}
    }
    loop {
        let (own, unchanged) = prices.load_page(&item.key).await?;
        let (own, mut page) = match own {
            None => (ProductPage::new(&saved.visit, saved.outcome), saved.clone()),
            Some(own) if own.is_taken_down() => return Ok(false),
            Some(own) => {
                let (page, ended) = merge(&own, &saved, prices.joined(&own, &saved).await?);
                for interval in &ended {
                    prices.add_to_history(url, interval).await?;
                }
                Catalog::new(db).index_past_offers(&page, ended.iter().map(|it| &it.offer).collect()).await?;
                if body_of(&item.key, &page)? == body_of(&item.key, &own)? {
                    return Ok(false);
                }
                (own, page)
            }
        };
        page.changes_after = None;
        if prices.save_page(&own, &mut page, unchanged).await? {
            // A takedown that came meanwhile did not find it.
            return prices.remove_if_banned(&page).await.map(|_| true);
        }
    }
}

pub(crate) async fn enforce(db: &Database, item: &Item) -> Result<bool> {
    match db.decode::<ProductPage>(item)? {
        Some(page) if !page.is_taken_down() => Prices::new(db).remove_if_banned(&page).await,
        _ => Ok(false),
    }
}

impl Prices<'_> {
    async fn ban_on(self, page: &ProductPage) -> Result<Option<Ban>> {
        if page.is_taken_down() {
            return Ok(Some(Ban::TakenDown));
        }
        let identity = Identity::new(&page.visit.url, &page.stated, page.name(), None);
        Blocks::new(self.db).ban_on(&identity, page.visit.at).await
    }

    async fn remove_if_banned(self, page: &ProductPage) -> Result<bool> {
        let Some(ban) = self.ban_on(page).await? else { return Ok(false) };
        self.withdraw(&page.visit.url, false).await?;
        // A purge blocks no address.
        if ban == Ban::Purged {
            self.db.delete(&page::key(&page.visit.url)).await?;
        }
        Ok(true)
    }
}

/// The page as last visited, and the other's prices that have ended since.
fn merge(
    own: &ProductPage,
    saved: &ProductPage,
    joined: Option<ProductPage>,
) -> (ProductPage, Vec<PriceInterval>) {
    let (mut page, older) = if let Some(page) = joined {
        (page, saved)
    } else {
        let (later, older) = if saved.visit.at > own.visit.at { (saved, own) } else { (own, saved) };
        let mut page = later.clone();
        // The store's corrections always stand. One that it lacks has been undone, unless the backup is the later.
        if saved.revised_at > own.revised_at {
            page.marks.absorb(&older.marks);
        } else {
            page.marks = own.marks.clone();
        }
        (page, older)
    };
    let has_ended = |old: &&PriceInterval| {
        // What was imported is in the history already.
        old.provenance != Provenance::Imported
            && page.interval(&old.offer.variant).is_none_or(|new| new.first_seen != old.first_seen)
    };
    let ended: Vec<PriceInterval> = older.prices.iter().filter(has_ended).cloned().collect();
    page.has_history |= older.has_history || !ended.is_empty();
    page.sellers_vary |= older.sellers_vary;
    page.days = days_of_both(own, saved);
    page.revised_at = page.revised_at.max(older.revised_at);
    (page, ended)
}

fn days_of_both(own: &ProductPage, saved: &ProductPage) -> Days {
    let (mut days, last) = (Days::default(), day_of(own.visit.at.max(saved.visit.at)));
    let first = own.days.first().into_iter().chain(saved.days.first()).min().unwrap_or(last);
    (first..=last)
        .filter(|day| own.days.contains(*day) || saved.days.contains(*day))
        .for_each(|day| days.insert(day));
    days
}
