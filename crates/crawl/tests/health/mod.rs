//! Health and warnings over many runs in which sites break and mend, on SQLite and a virtual clock.

mod publications;
mod shops;
mod sources;
mod warnings;

use mannerly_crawl::status::{Health, SiteDetail, Status, Warning};
use mannerly_rules::Site;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::World;

async fn read(world: &World) -> Status {
    Status::read(&world.store, Some(&world.policy)).await.unwrap()
}

/// The site has this health, in the status and on its own page, and one warning for each list of words.
async fn expect(world: &World, host: &str, health: Health, words: &[&[&str]]) -> Vec<Warning> {
    let (status, site) = (read(world).await, Site::of(&url(host)));
    let found = status.sites.iter().find(|it| it.site == site).map(|it| it.health);
    let warnings: Vec<Warning> =
        status.warnings.into_iter().filter(|it| it.site.as_ref() == Some(&site)).collect();
    let says =
        |(warning, words): (&Warning, &&[&str])| words.iter().all(|word| warning.message.contains(word));
    assert!(
        found == Some(health) && warnings.len() == words.len() && warnings.iter().zip(words).all(says),
        "{host} is {found:?} at {}, not {health:?} with {words:?}: {warnings:#?}",
        status.at
    );
    let detail = SiteDetail::read(&world.store, &world.policy, &site).await.unwrap();
    assert_eq!((detail.status.health, detail.warnings.len()), (health, words.len()));
    warnings
}
