//! An editor beside a summarizer that is at work.

use mannerly_crawl::{ArticleId, ReviewStanding};
use mannerly_summary::{Edit, EditorsDesk};
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, checks, writes};

use crate::{Summaries, URL, fetched};

#[tokio::test]
async fn a_model_that_answers_late_does_not_undo_a_hiding() {
    let (release, held_back) = tokio::sync::oneshot::channel();
    let late = Answer::After(held_back, Box::new(checks(true, FIRST)));
    let (room, models) = fetched("openai", "", [writes(FAITHFUL), late]).await;
    let (desk, id) =
        (EditorsDesk::new(&room.store, &room.policy, "Ann").unwrap(), ArticleId::of(&URL.parse().unwrap()));
    let hide = async {
        models.until_calls(2).await;
        desk.apply(&id, &Edit::Hide).await.unwrap();
        drop(release);
    };
    tokio::join!(room.summarize(), hide);
    assert_eq!(room.review().await.standing, ReviewStanding::Hidden);

    desk.apply(&id, &Edit::Unhide).await.unwrap();
    assert!(room.served().await.is_empty(), "its draft was never checked");
    models.then([checks(true, FIRST)]);
    room.summarize().await;
    assert_eq!(room.served().await, [FAITHFUL]);
}
