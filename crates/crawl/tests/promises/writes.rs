//! Reads and writes that are spared leave takedowns and retention whole.

use std::time::Duration;

use jiff::Timestamp;
use mannerly_crawl::items::{Item, Items, Key, Range, Table};
use mannerly_crawl::{ArticleId, Draft, Fate, Outcome, Review, ReviewStanding};
use mannerly_news::Articles;
use mannerly_store::{Clock, Database, Fingerprint, Record};
use mannerly_testkit::documents::product;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;

const QUOTE: &str = "quoted-in-the-summary";

async fn waiting_article() -> (World, ArticleId, Review) {
    let world = World::news("");
    world.publication("a.test", &["/1"], "").await;
    world.crawl().await;
    let mut review = Review::default();
    review.standing = ReviewStanding::Story;
    review.drafts.push(Draft::new("Fewer choices".into(), QUOTE.into(), None, world.store.now()));
    (world, ArticleId::of(&url("a.test/1")), review)
}

async fn texts(world: &World, id: &ArticleId) -> Vec<Item> {
    world.faults.range(&Range::new(Table::Texts, format!("article#{id}"), "", 9)).await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_summary_is_stored_without_its_text_being_written_again() {
    let (world, id, review) = waiting_article().await;
    let before = texts(&world, &id).await;
    assert!(world.store.save_review(&id, &review).await.unwrap());
    assert_eq!(texts(&world, &id).await[0], before[0]);
    let Some(Fate::Kept(record)) = world.store.fate(&id, None).await.unwrap() else { panic!("it is kept") };
    assert_eq!(record.summary().unwrap().summary, QUOTE);
}

#[tokio::test(start_paused = true)]
async fn a_summary_that_comes_after_its_text_has_gone_is_not_stored() {
    for is_takedown in [true, false] {
        let (world, id, review) = waiting_article().await;
        sleep(DAY).await;
        let delete = async {
            match is_takedown {
                true => assert!(world.store.take_down_by_id(&id).await.unwrap()),
                false => assert_eq!(Articles::new(&world.store).sweep(Some(DAY / 2), 9).await.unwrap(), 1),
            }
        };
        let (is_saved, ()) = world.faults.overtake(world.store.save_review(&id, &review), delete).await;
        assert!(!is_saved.unwrap() && !world.on_disk(QUOTE));
    }
}

#[tokio::test(start_paused = true)]
async fn a_sweep_that_is_cut_short_leaves_no_summary_behind() {
    for writes in 0.. {
        let (world, id, review) = waiting_article().await;
        world.store.save_review(&id, &review).await.unwrap();
        sleep(DAY).await;
        let sweep = || Articles::new(&world.store).sweep(Some(Duration::from_secs(1)), 9);
        if !world.crashes_after(writes, sweep()).await {
            return assert!(writes > 2);
        }
        sweep().await.unwrap();
        assert!(!world.on_disk(QUOTE) && !world.on_disk("quicker way to leave"), "after {writes} writes");
        assert_eq!(world.store.removals(0, 9).await.unwrap()[0].id, id, "after {writes} writes");
    }
}

#[tokio::test(start_paused = true)]
async fn a_product_that_is_taken_down_between_its_read_and_its_answer_leaves_nothing() {
    for price in ["100", "90"] {
        let world = World::prices("");
        world.shop("a.test", &["/1"], "").await;
        world.crawl().await;
        world.sites.serve("a.test/1", product(price).after(5));
        sleep(DAY).await;
        world.sites.forget();
        let take_down = async {
            world.sites.until_hits("a.test", 3).await;
            assert!(world.store.take_down(&url("a.test/1")).await.unwrap());
        };
        let (outcomes, ()) = tokio::join!(world.crawl(), take_down);
        assert_eq!(outcomes.get(&Outcome::TakenDown), Some(&1), "{outcomes:?}");
        for partition in
            ["terms#a.test".to_owned(), format!("history#{}", Fingerprint::of_page(&url("a.test/1")))]
        {
            let left = world.faults.range(&Range::new(Table::Records, partition, "", 9)).await.unwrap();
            assert_eq!(left, []);
        }
    }
}

#[derive(serde::Serialize, serde::Deserialize)]
struct Until(Timestamp);

impl Record for Until {
    fn expires(&self) -> Option<Timestamp> {
        Some(self.0)
    }
}

#[tokio::test(start_paused = true)]
async fn an_expired_record_gives_up_its_key_whether_or_not_it_is_dropped_meanwhile() {
    let world = World::news("");
    let db = Database::new(world.faults.clone(), Clock::starting_at(world.store.now()));
    let key = Key::new(Table::Work, "test", "-");
    let create = async || db.create(key.clone(), &Until(db.now() + DAY)).await.unwrap();
    assert!(create().await && !create().await);
    for is_dropped in [false, true] {
        sleep(2 * DAY).await;
        *world.faults.swept_after_conflict.lock().unwrap() = is_dropped.then(|| db.now());
        assert!(create().await && !create().await, "dropped: {is_dropped}");
    }
}
