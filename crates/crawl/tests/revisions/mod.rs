//! Feeds that change their entries from run to run, and sources with a maximum age.

mod age;
mod crashes;
mod moves;
mod refetching;
mod titles;

use futures_util::TryStreamExt;
use mannerly_crawl::audit::{audit, explain};
use mannerly_crawl::{ArticleId, ArticleRecord, Draft, ReviewStanding, StoryQuery};
use mannerly_news::{ArticleList, Stories, StoryChangeKind, StoryChanges};
use mannerly_testkit::documents::{item, report, rss};
use mannerly_testkit::roles::Role;
use mannerly_testkit::sites::{Reply, url};
use mannerly_testkit::world::World;

const CORRECTIONS: &str = "fetch.corrections = true";
const DATED: &str = "<pubDate>31 Jan 2030 10:00:00 GMT</pubDate>";
const NOTHING: [&str; 0] = [];

/// A headline, and the sentence that the text repeats.
#[derive(Clone, Copy)]
struct Piece(&'static str, &'static str);

const CLOSES: Piece = Piece(
    "Mill to close",
    "The paper mill at Tollvik will close in March, its owners told the workers today.",
);
const STAYS: Piece = Piece(
    "Mill will not close",
    "The paper mill at Tollvik will stay open after all, its owners told the workers today.",
);
const SOLD: Piece =
    Piece("Mill is sold", "The paper mill at Tollvik has found a buyer, its owners told the workers today.");
const CHESS: Piece = Piece(
    "Girl wins chess final",
    "A girl of twelve has won the county chess final, after nearly five hours.",
);
const FERRY: Piece = Piece(
    "Ferry fares go up",
    "Tickets for the island ferry become dearer next summer, the council decided.",
);

impl Piece {
    fn with(self, head: &str) -> Reply {
        report(self.0, &[self.1; 5].join("\n"), head)
    }

    fn page(self) -> Reply {
        self.with("")
    }
}

/// Serves a feed of guids, addresses and pieces, and each piece at its address.
fn publish_at(world: &World, feed: &str, entries: &[(&str, &str, Piece)]) {
    let items: Vec<_> = entries.iter().map(|(guid, at, piece)| item(guid, at, piece.0, DATED)).collect();
    world.sites.serve(feed, rss(&items));
    entries.iter().for_each(|(_, at, piece)| world.sites.serve(at, piece.page()));
}

fn publish(world: &World, entries: &[(&str, &str, Piece)]) {
    publish_at(world, "a.test/feed", entries);
}

/// After a first run, whose articles are stories.
async fn started(settings: &str, entries: &[(&str, &str, Piece)]) -> World {
    let world = World::news(settings);
    world.add("a.test/feed").await;
    publish(&world, entries);
    run(&world).await;
    world
}

/// The mill's story, at a.test/old.
async fn mill(settings: &str) -> World {
    started(settings, &[("g", "a.test/old", CLOSES)]).await
}

/// Crawls, makes a story of each waiting article, and audits. Returns the articles that were requested.
async fn run(world: &World) -> Vec<String> {
    world.crawl_again().await;
    summarize(world).await;
    assert_innocent(world, "").await;
    requested(world)
}

fn requested(world: &World) -> Vec<String> {
    let mut paths = world.sites.paths("test");
    paths.retain(|path| path != "/robots.txt" && !path.starts_with("/feed"));
    paths
}

async fn assert_innocent(world: &World, case: &str) {
    for site in audit(&world.store, None, ..).await.unwrap() {
        assert!(site.breaches.is_empty(), "{case}: {:?}", site.breaches);
    }
}

/// A story's headline is its article's.
async fn summarize(world: &World) {
    let store = world.store_as(Role::Summarizer);
    let waiting: Vec<_> = store.waiting_articles(0, None).try_collect().await.unwrap();
    for ArticleRecord { id, article, review, .. } in waiting {
        let mut review = review.unwrap();
        review.drafts.push(Draft::new(article.title.unwrap(), "It is so.".to_owned(), None, store.now()));
        review.standing = ReviewStanding::Story;
        store.save_review(&id, &review).await.unwrap();
    }
}

/// The headlines that the app gets, sorted.
async fn served(world: &World) -> Vec<String> {
    let page = world.store.stories(&StoryQuery::newest(50), None).await.unwrap();
    let mut headlines: Vec<_> =
        page.records.iter().map(|it| it.summary().unwrap().headline.clone()).collect();
    headlines.sort();
    headlines
}

/// Why each story that is before the editor is there.
async fn before_editor(world: &World) -> Vec<String> {
    let page = Stories::new(&world.store).on_list(ArticleList::Retitled, 50, None, None).await.unwrap();
    page.records.iter().map(|it| it.review.as_ref().unwrap().why_to_look_again().unwrap()).collect()
}

async fn assert_before_editor(world: &World, words: &str) {
    let reasons = before_editor(world).await;
    assert!(reasons.len() == 1 && reasons[0].contains(words), "{words}: {reasons:?}");
}

/// What the app has been told of one story.
async fn told(world: &World, address: &str) -> Vec<StoryChangeKind> {
    let changes = StoryChanges::new(&world.store).after(0, 100).await.unwrap();
    changes.iter().filter(|change| change.id == id(address)).map(|change| change.kind).collect()
}

async fn assert_explained(world: &World, address: &str, words: &[&str]) {
    let found = explain(&world.store, Some(&world.policy), &url(address)).await.unwrap();
    let all = format!("{found:?}");
    assert!(words.iter().all(|word| all.contains(word)), "{words:?}: {found:#?}");
}

async fn record(world: &World, address: &str) -> ArticleRecord {
    mannerly_news::Articles::new(&world.store).record(&id(address), None).await.unwrap().unwrap()
}

fn id(address: &str) -> ArticleId {
    ArticleId::of(&url(address))
}
