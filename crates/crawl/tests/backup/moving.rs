//! A bot works in one place at most, whatever happens to its move.

use std::time::Duration;

use futures_util::TryStreamExt;
use mannerly_crawl::audit::audit;
use mannerly_crawl::backup::{Move, MoveError, Place, cancel_move, pass_on_requests};
use mannerly_crawl::{ArticleId, RunEnd, RunError};
use mannerly_engine::{OptOuts, Runs};
use mannerly_news::Articles;
use mannerly_testkit::documents::article_with;
use mannerly_testkit::sites::url;
use mannerly_testkit::world::{DAY, World};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{quiet, released, worlds};

fn places<'a>(from: &'a World, to: &'a World) -> (Place<'a>, Place<'a>) {
    (Place { db: &from.store, name: "the old place" }, Place { db: &to.store, name: "the new place" })
}

async fn move_bot(from: &World, to: &World) -> Result<(), MoveError> {
    let (from, to) = places(from, to);
    if let Some(planned) = Move::plan(from, to).await? {
        planned.stop().await?;
        planned.copy(&quiet).await?;
        planned.hand_over().await?;
    }
    Ok(Move::clear(from).await?)
}

async fn is_open(world: &World) -> bool {
    !world.store.is_paused().await.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_bot_moves_in_the_middle_of_a_run_and_back_with_no_page_fetched_twice_and_no_wait_cut_short() {
    let [home, away] = worlds(World::news);
    let paths = ["/1", "/2", "/3", "/4", "/5"];
    home.publication("a.test", &paths, "User-agent: *\nCrawl-delay: 20").await;
    let dated = "<meta name=robots content='unavailable_after: 2030-06-01T00:00:00Z'>";
    home.sites.serve("a.test/1", article_with("onlyindated", dated));
    home.sites.serve("a.test/2", article_with("onlyinslow", "").after(8));
    let (stop, lifted) = (CancellationToken::new(), "lifted.test".parse().unwrap());
    home.store.add_opt_out(&lifted).await.unwrap();
    let moving = async {
        home.sites.until_hits("a.test", 4).await;
        home.store.mark_shown(&url("a.test/1"), None).await.unwrap();
        move_bot(&home, &away).await.unwrap();
    };
    assert_eq!(tokio::join!(home.work(&stop), moving).0.unwrap(), RunEnd::Paused);
    assert!(matches!(home.work(&stop).await, Err(RunError::Moved(why)) if why.contains("the new place")));
    assert!(home.store.set_paused(false).await.is_err() && !is_open(&home).await);
    assert!(!home.on_disk("onlyinslow") && !home.on_disk("onlyindated"));

    away.crawl().await;
    assert_eq!(away.sites.paths("a.test"), [&["/robots.txt", "/feed"][..], &paths].concat());
    assert!(away.sites.waits("a.test").iter().all(|wait| *wait >= 20));
    assert!(audit(&away.store, None, ..).await.unwrap().iter().all(|site| site.breaches.is_empty()));

    away.store.take_down(&url("a.test/3")).await.unwrap();
    OptOuts::new(&away.store).remove(&lifted).await.unwrap();
    home.store.add_opt_out(&"late.test".parse().unwrap()).await.unwrap();
    move_bot(&away, &home).await.unwrap();
    assert!(is_open(&home).await && !is_open(&away).await);
    assert_eq!(home.kept().await, ["a.test/1", "a.test/2", "a.test/4", "a.test/5"]);
    let opt_outs = home.store.opt_outs().await.unwrap();
    assert_eq!(opt_outs.iter().map(|it| it.domain.as_str()).collect::<Vec<_>>(), ["late.test"]);

    let slow =
        Articles::new(&home.store).record(&ArticleId::of(&url("a.test/2")), None).await.unwrap().unwrap();
    assert_eq!(slow.expires_at, Some(slow.article.fetched_at + home.policy.keep.unshown));
    assert!(home.on_disk("onlyinslow") && home.on_disk("onlyindated"));
    sleep(365 * DAY).await;
    home.scheduler().sweep().await.unwrap();
    assert!(!home.on_disk("onlyinslow") && !home.on_disk("onlyindated"));
}

#[tokio::test(start_paused = true)]
async fn after_a_crash_at_any_write_one_place_at_most_is_open_and_the_same_move_finishes() {
    for crashes_in_old in [true, false] {
        for writes in 0.. {
            let [old, new] = released(3, "news");
            sleep(DAY / 4).await;
            let is_done =
                !(if crashes_in_old { &old } else { &new }).crashes_after(writes, move_bot(&old, &new)).await;
            let has_sources = !new.store.sources().await.unwrap().is_empty();
            assert!(!(is_open(&old).await && is_open(&new).await && has_sources), "after {writes} writes");
            move_bot(&old, &new).await.unwrap();
            assert!(is_open(&new).await && !is_open(&old).await);
            assert_eq!(new.articles().await.iter().filter(|article| article.text.is_some()).count(), 2);
            if is_done {
                break;
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_released_formats_unfinished_run_goes_on_in_the_new_place() {
    for format in 1..=mannerly_crawl::items::FORMAT {
        let [old, new] = released(format, "prices");
        sleep(DAY / 4).await;
        move_bot(&old, &new).await.unwrap();
        assert_eq!(new.history("a.test/boot").await, ["100", "90"]);
        assert_eq!(new.store.changes(0, 9).await.unwrap().changes.len(), 1);
        new.shop("a.test", &["/boot", "/sock", "/hat"], "").await;
        new.crawl().await;
        assert_eq!(new.sites.paths("a.test"), ["/sock", "/hat"]);
        new.scheduler().migrate().await.unwrap();
        assert_eq!(new.store.search_products("boot", None, 9).await.unwrap().hits.len(), 3);
        assert!(new.store.requests().try_collect::<Vec<_>>().await.unwrap().len() > 2);
    }
}

#[tokio::test(start_paused = true)]
async fn a_move_takes_no_other_bots_place_and_never_opens_two() {
    let [bot, other, first, second] = worlds(World::news);
    bot.add("a.test/feed").await;
    other.add("b.test/feed").await;
    assert!(matches!(move_bot(&bot, &other).await, Err(MoveError::Occupied(_))));
    assert!(matches!(move_bot(&first, &second).await, Err(MoveError::NoBot(_))));
    assert!(is_open(&bot).await && is_open(&other).await);

    let (from, to) = places(&bot, &first);
    let abandoned = Move::plan(from, to).await.unwrap().unwrap();
    abandoned.stop().await.unwrap();
    cancel_move(&bot.store).await.unwrap();
    assert!(is_open(&bot).await);
    assert!(matches!(abandoned.hand_over().await, Err(MoveError::Overtaken)));

    bot.store.set_paused(true).await.unwrap();
    move_bot(&bot, &second).await.unwrap();
    let control = Runs::new(&second.store).control().await.unwrap();
    assert!(control.paused && control.relocation.is_none());
    assert!(matches!(move_bot(&bot, &first).await, Err(MoveError::Elsewhere(_))));
    assert!(matches!(cancel_move(&bot.store).await, Err(MoveError::Elsewhere(_))));
    assert!(!is_open(&first).await);
}

#[tokio::test(start_paused = true)]
async fn a_takedown_that_reaches_the_old_place_late_is_passed_on() {
    let [old, new] = worlds(World::news);
    old.publication("a.test", &["/1"], "").await;
    old.crawl().await;
    move_bot(&old, &new).await.unwrap();
    sleep(Duration::from_mins(1)).await;
    old.store.take_down(&url("a.test/1")).await.unwrap();
    assert_eq!(pass_on_requests(&old.store, &new.store, &quiet).await.unwrap().removed, 1);
    assert!(new.kept().await.is_empty());
}
