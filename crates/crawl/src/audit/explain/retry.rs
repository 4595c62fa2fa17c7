//! Whether an address that gave nothing is tried again, and when.

use mannerly_engine::{Agenda, Outcome, Runs, SiteState, Sources};
use mannerly_news::{Articles, STAND_IN_RUNS};
use mannerly_prices::Prices;
use mannerly_rules::{Policy, Site};
use mannerly_store::Result;
use url::Url;

use super::obstacles::Outlook;
use crate::forwarding::Store;
use crate::status::retry::RetrySchedule;

/// `outlook` is that of `url`.
pub(super) async fn next_try(
    store: &Store,
    policy: Option<&Policy>,
    url: &Url,
    outlook: &Outlook,
) -> Result<String> {
    if Articles::new(store).has_seen(url).await? {
        return Ok("That is final: it is never fetched again.".to_owned());
    }
    // robots.txt and tdmrep.json are requested again in the next run. Other obstacles stay until someone
    // lifts them.
    let passes = |outcome| matches!(outcome, Some(Outcome::RobotsUnreachable | Outcome::TdmUnreachable));
    if let Some(obstacle) = outlook.obstacles.iter().find(|it| !passes(it.outcome)) {
        return Ok(format!("It is not tried while this stands: {}", obstacle.text));
    }
    let site = Site::of(url);
    let (control, gate, token, visit, source) = tokio::try_join!(
        Runs::new(store).control(),
        SiteState::read(store, &site),
        Agenda::new(store).wake_token(&site),
        Prices::new(store).last_visit(url),
        Sources::new(store).at(url)
    )?;
    if source.as_ref().is_some_and(|source| !source.is_crawled()) {
        return Ok("It is not tried again until `sources resume`.".to_owned());
    }
    let retries = RetrySchedule {
        policy,
        control: &control,
        now: store.now(),
        has_work: token.is_some(),
        free_at: None,
    };
    let next = retries.with_gate(gate.as_ref()).next_try(&site, visit.and_then(|visit| visit.rests_until));
    let tries = Articles::new(store)
        .stand_in_tries(url)
        .await?
        .map_or(String::new(), |(_, runs)| format!(" It has had {runs} of its {STAND_IN_RUNS} tries."));
    let condition = if source.is_some() { "" } else { ", if it is still listed" };
    Ok(format!("The bot may try again {next}{condition}.{tries}"))
}
