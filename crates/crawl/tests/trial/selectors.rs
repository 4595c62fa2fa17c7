//! A source's name and selectors in a run.

use mannerly_crawl::status::Status;
use mannerly_testkit::sites::ok;

use super::*;

const STORY: &str =
    "The council voted on Monday to rebuild the old harbour, after a debate that lasted all night.";
const OFFER: &str =
    "Our readers get a fifth off their next crossing when they book it before the end of May.";

#[tokio::test(start_paused = true)]
async fn a_run_follows_them_and_says_when_a_redesign_has_broken_one() {
    let world = World::news("");
    let page = |class: &str| {
        let head = "<meta property=og:site_name content='The Ledger | News, sport and weather'>";
        ok(format!("{head}<h1>Vote</h1><div class={class}><p>{STORY}</p><p class=x>{OFFER}</p></div>"))
    };
    let edit = async |settings: &[(SourceField, &str)]| {
        let edit = SourceEdit::read(settings.iter().copied()).unwrap();
        edit.store(&world.store, &world.source("a.test/feed").await).await.unwrap();
    };
    let run = async |count: usize, class: &str| {
        publish(&world, count);
        world.sites.serve(&format!("a.test/{count}"), page(class));
        world.crawl_again().await;
        let article = world.articles().await.pop().unwrap();
        assert_eq!((article.url.path(), &*article.publication), (&*format!("/{count}"), "Ledger"));
        assert_eq!(article.text.as_deref(), Some(STORY));
        let warnings = Status::read(&world.store, Some(&world.policy)).await.unwrap().warnings;
        warnings.iter().any(|it| it.message.contains("matched nothing") && it.message.contains("was kept"))
    };
    world.add("a.test/feed").await;
    use SourceField::{Credit, LeaveOutSelector, TextSelector};
    edit(&[(Credit, "Ledger"), (TextSelector, ".old"), (LeaveOutSelector, ".x")]).await;
    assert!(!run(1, "old").await);
    assert!(run(2, "new").await);
    edit(&[(TextSelector, ".new")]).await;
    assert!(!run(3, "new").await);
}
