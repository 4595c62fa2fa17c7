//! A news bot's backup, in a new store and in one that has gone on.

use std::time::Duration;

use mannerly_crawl::backup;
use mannerly_crawl::{ArticleId, Draft, NumberedList, RemovalReason, Review, ReviewStanding, StoryQuery};
use mannerly_engine::OptOuts;
use mannerly_news::{Action, Articles, Effect, Removals};
use mannerly_testkit::documents::article_with;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;

use super::{back_up, quiet, records, released, restore, unpacked, worlds};

const PATHS: [&str; 4] = ["/shown", "/unshown", "/dated", "/removed"];

/// A word that is in one article's text and summary alone.
fn word(path: &str) -> String {
    format!("onlyin{}", &path[1..])
}

async fn publish(world: &World) {
    world.publication("a.test", &PATHS, "").await;
    for path in PATHS {
        let end = "<meta name=robots content='unavailable_after: 2030-06-01T00:00:00Z'>";
        world.sites.serve(
            &format!("a.test{path}"),
            article_with(&word(path), if path == "/dated" { end } else { "" }),
        );
    }
}

/// All four are stories, and all but /unshown are shown.
async fn fill(world: &World) {
    publish(world).await;
    world.crawl().await;
    for path in PATHS {
        let (address, mut review) = (url(&format!("a.test{path}")), Review::default());
        review.standing = ReviewStanding::Story;
        review.drafts.push(Draft::new("Fewer choices".into(), word(path), None, world.store.now()));
        assert!(world.store.save_review(&ArticleId::of(&address), &review).await.unwrap());
        if path != "/unshown" {
            world.store.mark_shown(&address, None).await.unwrap();
        }
    }
}

async fn stories(world: &World) -> Vec<String> {
    let page = world.store.stories(&StoryQuery::newest(9), None).await.unwrap();
    page.records.iter().map(|record| record.article.url.path().to_owned()).collect()
}

async fn removals(world: &World) -> Vec<(String, RemovalReason)> {
    let all = world.store.removals(0, 99).await.unwrap();
    all.iter().map(|removal| (removal.url.path().to_owned(), removal.reason)).collect()
}

async fn purge(world: &World, domain: &str) {
    let domain = domain.parse().unwrap();
    world.store.add_opt_out(&domain).await.unwrap();
    world.store.purge_articles(&domain).await.unwrap();
    world.store.purge_prices(&domain).await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_new_store_gets_what_was_shown_fetches_nothing_twice_and_tells_the_app_what_is_lost() {
    let [old, new] = worlds(World::news);
    fill(&old).await;
    old.store.take_down(&url("a.test/removed")).await.unwrap();
    let (file, cursor) = (back_up(&old).await, Removals::new(&old.store).end().await.unwrap());
    assert_eq!(PATHS.map(|path| unpacked(&file).contains(&word(path))), [true, false, false, false]);

    restore(&new, &file).await;
    assert_eq!(stories(&new).await, ["/shown"]);
    assert!(Removals::new(&new.store).continues(&cursor).await.unwrap());
    let mut lost = removals(&new).await.split_off(1);
    lost.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(
        lost,
        [("/dated".into(), RemovalReason::Expired), ("/unshown".into(), RemovalReason::Expired)]
    );

    let before = records(&new).await;
    assert!(restore(&new, &file).await.written.is_empty());
    assert_eq!(records(&new).await, before);

    new.crawl_again().await;
    assert_eq!(new.sites.paths("a.test"), ["/robots.txt", "/feed"]);
    assert_eq!(new.store.latest_run().await.unwrap().unwrap().number, 2);
    assert!(new.on_disk(&word("/shown")));
    assert!(new.store.take_down(&url("www.a.test/shown/")).await.unwrap());
    assert!(!new.on_disk(&word("/shown")));
}

#[tokio::test(start_paused = true)]
async fn an_older_backup_undoes_nothing_that_was_decided_since() {
    let [world] = worlds(World::news);
    fill(&world).await;
    let (store, lifted) = (&world.store, "lifted.test".parse().unwrap());
    store.add_opt_out(&lifted).await.unwrap();
    let file = back_up(&world).await;
    assert!(restore(&world, &file).await.written.is_empty());

    sleep(DAY).await;
    let hide = |_: &_, review: &mut Review| {
        review.standing = ReviewStanding::Hidden;
        Ok::<_, ()>(Effect::Changed)
    };
    let shown = ArticleId::of(&url("a.test/shown"));
    Articles::new(store).amend(&shown, None, (Action::Hidden, Some("Ann")), hide).await.unwrap().unwrap();
    store.take_down(&url("a.test/removed")).await.unwrap();
    OptOuts::new(store).remove(&lifted).await.unwrap();
    store.add_opt_out(&"later.test".parse().unwrap()).await.unwrap();
    let before = records(&world).await;
    restore(&world, &file).await;
    assert_eq!(records(&world).await, before);

    purge(&world, "a.test").await;
    restore(&world, &file).await;
    assert!(world.kept().await.is_empty() && !world.on_disk(&word("/shown")));
}

#[tokio::test(start_paused = true)]
async fn what_either_side_has_taken_down_or_purged_is_gone_whichever_is_restored_into_the_other() {
    for is_purge in [false, true] {
        let [keeping, asked, also_asked] = worlds(World::news);
        fill(&keeping).await;
        sleep(DAY).await;
        // These never had the articles, so they have only the block or the purge to show for it.
        for world in [&asked, &also_asked] {
            match is_purge {
                true => purge(world, "a.test").await,
                false => assert!(!world.store.take_down(&url("m.a.test/shown/")).await.unwrap()),
            }
        }
        let (content, bans) = (back_up(&keeping).await, back_up(&asked).await);
        // Cut short at each write in turn, so that it would be seen if it were ever stored.
        for writes in 0.. {
            let is_done = !also_asked.crashes_after(writes, restore(&also_asked, &content)).await;
            assert!(!also_asked.on_disk(&word("/shown")));
            if is_done {
                break;
            }
        }
        assert_eq!(restore(&keeping, &bans).await.removed, if is_purge { 4 } else { 1 });
        for world in [&keeping, &also_asked] {
            assert_eq!(world.kept().await.len(), if is_purge { 0 } else { 3 });
            assert!(removals(world).await.iter().any(|(path, _)| path == "/shown"));
            assert!(!world.on_disk(&word("/shown")));
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_restore_that_crashes_at_any_write_is_finished_by_the_next() {
    let [old] = worlds(World::news);
    fill(&old).await;
    old.store.take_down(&url("a.test/dated")).await.unwrap();
    let file = back_up(&old).await;
    for writes in 0.. {
        let new = World::news("");
        let is_done = !new.crashes_after(writes, restore(&new, &file)).await;
        // Or a run that began now would fetch them again.
        assert!(new.store.sources().await.unwrap().is_empty() || new.kept().await.len() == 3);
        restore(&new, &file).await;
        assert_eq!((stories(&new).await.len(), new.kept().await.len()), (2, 3), "after {writes} writes");
        assert!(new.store.take_down(&url("www.a.test/shown/")).await.unwrap());
        if is_done {
            break;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_takedown_while_the_backup_is_written_is_in_it() {
    let [old, new] = worlds(World::news);
    fill(&old).await;
    let (mut file, store) = (Vec::new(), &old.store);
    let take_down = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        assert!(runtime.block_on(store.take_down(&url("a.test/shown"))).unwrap());
    };
    // The backup has saved the pages, and stands still until the takedown is over.
    let watch = |doing: &str, read| {
        if doing.contains("2 of 3") && read == 1 {
            std::thread::scope(|scope| drop(scope.spawn(take_down)));
        }
    };
    backup::write(store, None, &mut file, &watch).await.unwrap();
    assert!(unpacked(&file).contains(&word("/shown")));
    restore(&new, &file).await;
    assert!(!new.on_disk(&word("/shown")));
    assert_eq!(stories(&new).await, ["/removed"]);
}

#[tokio::test(start_paused = true)]
async fn a_store_that_crawled_before_its_restore_gets_the_shown_stories_and_keeps_its_unshown_text() {
    let [old, new] = worlds(World::news);
    fill(&old).await;
    publish(&new).await;
    new.crawl_after(Duration::from_hours(1)).await;
    restore(&new, &back_up(&old).await).await;
    assert_eq!(stories(&new).await, ["/shown", "/removed"]);
    assert!(new.articles().await.iter().all(|article| article.text.is_some()));
}

#[tokio::test(start_paused = true)]
async fn the_backup_of_each_released_format_restores() {
    for format in 1..=mannerly_crawl::items::FORMAT {
        let [old, new] = released(format, "news");
        sleep(DAY / 4).await;
        let mut file = Vec::new();
        backup::write(&old.store, None, &mut file, &quiet).await.unwrap();
        restore(&new, &file).await;
        assert_eq!((stories(&new).await, new.kept().await), (stories(&old).await, old.kept().await));
        assert_eq!(new.store.opt_outs().await.unwrap()[0].domain.as_str(), "gone.test");
        assert!(new.store.take_down(&url("www.a.test/shown/")).await.unwrap());
    }
}
