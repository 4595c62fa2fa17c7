//! Recording visits that gave no price.

use mannerly_engine::{Outcome, Validators, Visit};
use mannerly_store::{DAY, Result};
use url::Url;

use crate::pages::Prices;
use crate::pages::page::{GoneReason, ProductPage, key};

/// How long a page with no product data is left alone.
const REST_DAYS: u32 = 30;

impl Prices<'_> {
    /// Records a visit that gave no price, which sends the page to the back of the queue.
    /// Says whether the page had prices.
    pub(crate) async fn record_visit(self, visit: &Visit, outcome: Outcome) -> Result<bool> {
        self.record_miss(visit, outcome, None).await
    }

    /// Records that the address led to `to`, and how that ended.
    pub(crate) async fn record_redirect(self, visit: &Visit, to: &Url, outcome: Outcome) -> Result<()> {
        self.record_miss(visit, outcome, Some(to).filter(|to| key(to) != key(&visit.url))).await.map(drop)
    }

    async fn record_miss(self, visit: &Visit, outcome: Outcome, led_to: Option<&Url>) -> Result<bool> {
        let key = key(&visit.url);
        loop {
            let (old, unchanged) = self.load_page(&key).await?;
            let mut page = match old {
                Some(old) if old.is_taken_down() => return Ok(false),
                Some(old) if old.visit.run == visit.run || old.visit.at > visit.at => return Ok(false),
                old => old.unwrap_or_else(|| ProductPage::new(visit, outcome)),
            };
            let old = page.clone();
            let has_no_product = |outcome| matches!(outcome, Outcome::NoProductData | Outcome::File);
            // A page that had prices gets a second visit first: shops have bad deploys too.
            let rests = has_no_product(outcome) && (page.prices.is_empty() || has_no_product(page.outcome));
            page.rests_until = rests.then(|| visit.at + REST_DAYS * DAY);
            if !outcome.is_open() || page.visit.url != visit.url {
                page.validators = Validators::default();
            }
            if !outcome.is_open() {
                page.redirects_to = led_to.cloned();
                match led_to {
                    _ if outcome == Outcome::NotFound => page.mark_gone(GoneReason::NotFound, visit.at),
                    Some(_) => page.mark_gone(GoneReason::Redirected, visit.at),
                    None if rests && !page.prices.is_empty() => {
                        page.mark_gone(GoneReason::Withdrawn, visit.at)
                    }
                    None => {}
                }
            }
            (page.visit, page.outcome) = (visit.clone(), outcome);
            if self.save_page(&old, &mut page, unchanged).await? {
                return Ok(!page.prices.is_empty());
            }
        }
    }
}
