use mannerly_crawl::Showing;
use mannerly_crawl::doctor::{Examination, Loss, mend};
use mannerly_crawl::items::{Items, Table};
use mannerly_testkit::documents::article_with;
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{redirect, url};
use mannerly_testkit::world::{DAY, World, policy};
use tokio::time::sleep;

async fn three_articles() -> World {
    let world = World::news("");
    world.publication("a.test", &["/shown", "/unshown", "/short"], "").await;
    world.sites.serve("a.test/short", redirect(301, "/removed"));
    for name in ["shown", "unshown", "removed"] {
        world.sites.serve(&format!("a.test/{name}"), article_with(&format!("mark-{name}"), ""));
    }
    world.crawl().await;
    world
}

#[tokio::test(start_paused = true)]
async fn unshown_text_lasts_90_days_and_shown_text_for_good() {
    let world = three_articles().await;
    assert_eq!(world.store.mark_shown(&url("a.test/shown"), None).await.unwrap(), Showing::Shown);
    let with_text = async || world.articles().await.iter().filter(|kept| kept.text.is_some()).count();
    world.crawl_after(89 * DAY).await;
    assert_eq!(with_text().await, 3);

    sleep(DAY).await;
    assert!(world.on_disk("mark-unshown"));
    assert_eq!(with_text().await, 1, "expired text is not served, even before the sweep");
    assert_eq!(world.store.mark_shown(&url("a.test/unshown"), None).await.unwrap(), Showing::Expired);
    world.crawl_again().await;
    assert!(world.on_disk("mark-shown") && !world.on_disk("mark-unshown"));
    assert_eq!(world.sites.paths("a.test"), ["/robots.txt", "/feed"]);
}

#[tokio::test(start_paused = true)]
async fn a_shorter_retention_applies_at_once_and_a_longer_one_not_to_old_text() {
    for (setting, days) in [("10d", 11), ("365d", 91)] {
        let mut world = three_articles().await;
        world.policy = policy("news", &format!("keep.unshown = '{setting}'"));
        world.crawl_after(days * DAY).await;
        assert!(!world.on_disk("mark-unshown"), "{setting}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_takedown_by_the_listed_address_removes_a_shown_article_for_good() {
    let world = three_articles().await;
    world.store.mark_shown(&url("a.test/removed"), None).await.unwrap();
    assert!(world.store_as(Role::OptoutApi).take_down(&url("a.test/short")).await.unwrap());
    assert!(!world.on_disk("mark-removed"));
    world.crawl_again().await;
    assert_eq!(world.kept().await, ["a.test/shown", "a.test/unshown"]);
    assert_eq!(world.store.mark_shown(&url("a.test/removed"), None).await.unwrap(), Showing::TakenDown);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_wins_over_a_fetch_in_flight() {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.sites.serve("a.test/1", article_with("mark-racing", "").after(5));
    let take_down = async {
        world.sites.until_hits("a.test", 3).await;
        world.store_as(Role::OptoutApi).take_down(&url("a.test/1")).await.unwrap();
    };
    tokio::join!(world.crawl(), take_down);
    assert!(world.kept().await.is_empty() && !world.on_disk("mark-racing"));
}

#[tokio::test(start_paused = true)]
async fn a_repair_knows_when_the_first_text_in_the_damaged_original_must_go() {
    let world = World::news("signals.unavailable_after = true");
    let days_left = async |keep| {
        let ends = Examination::of(&world.store).await.unwrap().first_text_ends(keep);
        ends.map(|ends| (ends.duration_since(world.store.now()).as_hours() + 12) / 24)
    };
    assert_eq!(days_left(Some(DAY)).await, None);
    world.publication("a.test", &["/plain"], "").await;
    world.crawl().await;
    assert_eq!([days_left(None).await, days_left(Some(5 * DAY)).await], [Some(90), Some(5)]);

    world.publication("b.test", &["/dated"], "").await;
    let date = "<meta name='robots' content='unavailable_after: 2030-02-04T00:00:00Z'>";
    world.sites.serve("b.test/dated", article_with("dated", date));
    world.crawl_again().await;
    assert_eq!(world.store.mark_shown(&url("b.test/dated"), None).await.unwrap(), Showing::Shown);
    assert_eq!(days_left(Some(5 * DAY)).await, Some(3));
}

#[tokio::test(start_paused = true)]
async fn after_a_repair_a_purge_finds_text_of_which_all_other_records_were_lost() {
    let world = three_articles().await;
    let records = world.faults.scan(Table::Records, None, 500).await.unwrap().into_iter().map(|it| it.key);
    let keys = records.filter(|key| ["article#", "hosted#"].iter().any(|it| key.partition.starts_with(it)));
    mend(&world.store, &Loss { keys: keys.collect(), may_be_more: false }).await.unwrap();
    assert!(world.on_disk("mark-unshown"));
    world.store.purge_articles(&"a.test".parse().unwrap()).await.unwrap();
    assert!(!world.on_disk("mark-unshown"));
}
