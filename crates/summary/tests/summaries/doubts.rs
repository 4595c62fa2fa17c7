//! What code is not sure of, and the checker must answer.

use mannerly_crawl::ReviewStanding;
use mannerly_testkit::models::{Answer, FAITHFUL, FIRST, TITLE, checks, says, writes};
use serde_json::{Value, json};

use crate::{Summaries, fetched};

/// It rounds one number, and quotes a word that the article does not have.
const DOUBTFUL: &str = "Brindle is closing its \"gratis\" plan, which about 400,000 people use.";
const USERS: &str = "About 410,000 people use the plan";

/// Supports the headline and the sentence, then gives these answers to the doubts.
fn answers(doubts: &[(bool, &str)]) -> Answer {
    let all = [(true, TITLE), (true, USERS)].into_iter().chain(doubts.iter().copied());
    let claims = (1..).zip(all).map(
        |(number, (supported, passage))| json!({ "number": number, "supported": supported, "passages": [passage] }),
    );
    says(&json!({ "claims": claims.collect::<Value>() }))
}

#[tokio::test]
async fn each_doubt_is_put_with_its_sentence_and_kept_with_its_passages() {
    let (room, models) =
        fetched("openai", "", [writes(DOUBTFUL), answers(&[(true, USERS), (true, "its free plan")])]).await;
    room.summarize().await;
    assert_eq!(room.served().await, [DOUBTFUL]);

    let (asked, draft) = (models.calls()[1].document(), room.review().await.drafts.remove(0));
    assert_eq!((asked["claims"].as_array().unwrap().len(), draft.doubts.len()), (4, 2));
    for (index, (words, passage)) in [("400,000", USERS), ("gratis", "its free plan")].into_iter().enumerate()
    {
        let (doubt, evidence) = (&draft.doubts[index], &draft.evidence[2 + index]);
        assert!(doubt.contains(words), "{doubt}");
        assert_eq!(
            asked["claims"][2 + index],
            json!({ "number": 3 + index, "text": DOUBTFUL, "doubt": doubt })
        );
        assert_eq!((&evidence.claim, &*evidence.passages), (doubt, &[passage.to_owned()][..]));
    }
}

#[tokio::test]
async fn one_doubt_that_is_not_settled_sends_the_draft_back_though_every_sentence_was_supported() {
    for (answer, fault) in [
        ((false, FIRST), "found no support for \"gratis\""),
        ((true, ""), "found no support for \"gratis\""),
        ((true, "its gratis plan"), "passage for \"gratis\" is not in the article"),
    ] {
        let script =
            [writes(DOUBTFUL), answers(&[(true, USERS), answer]), writes(FAITHFUL), checks(true, FIRST)];
        let (room, models) = fetched("openai", "", script).await;
        room.summarize().await;
        assert_eq!(room.served().await, [FAITHFUL]);
        let faults = models.calls()[2].document()["rejected"]["faults"].take();
        assert!(faults[0].as_str().unwrap().contains(fault) && faults[1].is_null(), "{faults}");
    }
}

#[tokio::test]
async fn a_checker_that_passes_over_a_doubt_has_not_checked_the_summary() {
    let script = [writes(DOUBTFUL), answers(&[]), answers(&[(true, USERS)]), answers(&[])];
    let (room, _) = fetched("openai", "", script).await;
    assert_eq!(room.summarize().await.put_off, 1);
    assert_eq!((room.review().await.standing, room.served().await.len()), (ReviewStanding::Waiting, 0));
}

#[tokio::test]
async fn more_doubts_than_may_be_asked_fail_the_draft_and_none_is_dropped() {
    let quoted: Vec<String> = ('a'..='q').map(|letter| format!("\"plan{letter}\"")).collect();
    let summary = format!("Brindle closes {}.", quoted.join(" and "));
    let (room, models) = fetched("openai", "", [writes(&summary), writes(&summary)]).await;
    assert_eq!((room.summarize().await.held, models.asked()), (1, vec!["pen".to_owned(); 2]));
    let reason = room.review().await.reason.unwrap();
    assert!(reason.starts_with("17 points are in doubt, and the limit is 16"), "{reason}");
}
