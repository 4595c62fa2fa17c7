//! At least once and in order, whatever the endpoint and the process do.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use mannerly_crawl::ChangeKind;
use mannerly_crawl::status::Concern;
use mannerly_crawl::webhooks::{Endpoints, Secret, Shift};
use mannerly_rules::Endpoint;
use mannerly_testkit::world::DAY;
use tokio::time::{Instant, sleep};

use super::bot::{Bot, PRICES};
use super::receiver::{Answer, OK, TOKEN};

const MINUTE: Duration = Duration::from_mins(1);
const HOUR: Duration = Duration::from_hours(1);

fn five_of_each(prices: &[u32]) -> Vec<u32> {
    prices.iter().flat_map(|price| [*price; 5]).collect()
}

#[test]
fn the_policy_names_the_kinds_of_price_change_as_the_api_does() {
    let names = |kinds: &[ChangeKind]| kinds.iter().map(ToString::to_string).collect::<Vec<_>>();
    assert_eq!(names(ChangeKind::ALL), Endpoint::PRICE_KINDS);
    assert_eq!(names(ChangeKind::DEFAULT), Endpoint::PRICE_KINDS[..3]);
}

#[tokio::test(start_paused = true)]
async fn each_endpoint_gets_the_kinds_it_wants_from_when_it_was_added() {
    let mut bot = Bot::with_shop(&[("app", PRICES)]).await;
    bot.sale(90).await;
    bot.declare(&[("app", PRICES), ("late", "events = ['prices.changed'], price_kinds = 'all'")]).await;
    for price in [95, 80] {
        bot.sale(price).await;
        bot.deliver().await;
    }
    assert_eq!((bot.prices("app"), bot.prices("late")), (five_of_each(&[90, 80]), five_of_each(&[95, 80])));
    assert_eq!((bot.app.attempts("app").len(), bot.app.attempts("late").len()), (6, 2));
    let status = bot.status().await;
    assert_eq!((status.waiting, status.delivered, status.failures), (0, 6, 0));

    // One that is taken out and put back goes on where it was.
    bot.declare(&[]).await;
    bot.sale(70).await;
    bot.declare(&[("app", PRICES)]).await;
    assert_eq!(bot.prices("app"), five_of_each(&[90, 80, 70]));
    assert!(!bot.on_disk(TOKEN) && !bot.on_disk("hooks.test"));
}

#[tokio::test(start_paused = true)]
async fn a_failing_endpoint_is_tried_ever_more_rarely_with_the_same_message_and_then_catches_up() {
    let bot = Bot::with_shop(&[("app", "events = ['prices.changed']")]).await;
    // It passes over the five new offers, which would count as waiting.
    bot.deliver().await;
    bot.app.answer("app", Answer::Status(500));
    bot.sale(90).await;
    bot.deliver().await;
    for wait in [5, 30, 120, 300, 900, 1800, 3600, 3600].map(Duration::from_secs) {
        let tried = bot.app.attempts("app").len();
        bot.deliver_after(wait - Duration::from_secs(1)).await;
        assert_eq!(bot.app.attempts("app").len(), tried, "{wait:?}");
        bot.deliver_after(wait / 10 + Duration::from_secs(1)).await;
        assert_eq!(bot.app.attempts("app").len(), tried + 1, "{wait:?}");
    }
    bot.sale(80).await;
    let [warning] = &bot.warnings().await[..] else { panic!("there is not one warning") };
    assert!(
        warning.starts_with("The webhook app has been failing for ") && warning.contains("500"),
        "{warning}"
    );
    assert_eq!((bot.status().await.waiting, bot.status().await.failures), (10, 9));

    bot.app.answer("app", OK);
    bot.deliver_after(HOUR).await;
    assert_eq!((bot.prices("app"), bot.warnings().await), (five_of_each(&[90, 80]), vec![]));
    let attempts = bot.app.attempts("app");
    let (retries, next) = attempts.split_at(10);
    assert!(retries.iter().all(|it| (it.id(), &it.body) == (retries[0].id(), &retries[0].body)));
    assert!(
        retries.windows(2).all(|two| two[0].header("webhook-timestamp") < two[1].header("webhook-timestamp"))
    );
    assert_ne!(next[0].id(), retries[0].id());
}

#[tokio::test(start_paused = true)]
async fn retry_after_is_obeyed_and_410_ends_all_attempts_until_the_operator_acts() {
    let mut bot = Bot::with_shop(&[("app", PRICES)]).await;
    bot.app.answer("app", Answer::Later(7200));
    bot.sale(90).await;
    bot.deliver().await;
    bot.app.answer("app", Answer::Status(410));
    bot.deliver_after(2 * HOUR - MINUTE).await;
    assert_eq!(bot.app.attempts("app").len(), 1);
    bot.deliver_after(MINUTE).await;
    bot.deliver_after(30 * DAY).await;
    assert_eq!(bot.app.attempts("app").len(), 2);
    assert!(bot.warnings().await[0].contains("is sent nothing more, as it answered 410 Gone"));

    Endpoints::new(&bot.store).wake(&bot.policy.webhooks.endpoints[0]).await.unwrap();
    bot.deliver().await;
    assert_eq!(bot.app.attempts("app").len(), 3);
    // An edit wakes it too, and its message is made anew.
    bot.app.answer("app", OK);
    bot.declare(&[("app", "events = ['prices.changed'], batch = 1")]).await;
    assert_eq!((bot.prices("app"), bot.app.accepted("app").len()), (five_of_each(&[90]), 5));
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_is_failing_through_a_retry_and_until_nothing_waits_for_it() {
    let bot = Bot::with_shop(&[("app", "events = ['prices.changed']")]).await;
    bot.app.answer("app", Answer::Status(500));
    bot.sale(90).await;
    bot.deliver().await;
    let since = bot.status().await.failing_since.unwrap();
    bot.deliver_after(HOUR).await;
    Endpoints::new(&bot.store).wake(&bot.policy.webhooks.endpoints[0]).await.unwrap();
    assert_eq!(bot.warnings().await.len(), 1);
    bot.deliver().await;
    assert_eq!((bot.app.attempts("app").len(), bot.status().await.failing_since), (3, Some(since)));

    for change in bot.app.attempts("app")[0].json()["data"]["changes"].as_array().unwrap() {
        bot.store.take_down(&change["url"].as_str().unwrap().parse().unwrap()).await.unwrap();
    }
    bot.deliver_after(HOUR).await;
    assert_eq!((bot.app.attempts("app").len(), bot.warnings().await), (3, vec![]));
}

#[test]
fn new_concerns_take_their_rank_and_leave_the_released_their_numbers() {
    use Concern::{Overdue, ReviewWaiting, Stopped, StoreDamaged, SummariesHeld, WebhookFailing};
    assert!([StoreDamaged, ReviewWaiting, Overdue, WebhookFailing, Stopped].is_sorted());
    assert_eq!([ReviewWaiting, Stopped, SummariesHeld].map(|concern| concern as u8), [0, 3, 10]);
}

#[tokio::test(start_paused = true)]
async fn the_operator_can_give_up_one_message_or_all() {
    let bot = Bot::with_shop(&[("app", PRICES)]).await;
    let (endpoints, app) = (Endpoints::new(&bot.store), &bot.policy.webhooks.endpoints[0]);
    bot.app.answer("app", Answer::Status(400));
    bot.sale(90).await;
    assert!(!endpoints.skip_one(app).await.unwrap());
    bot.deliver().await;
    assert!(endpoints.skip_one(app).await.unwrap());
    bot.app.answer("app", OK);
    bot.deliver().await;
    bot.sale(80).await;
    endpoints.skip_all(app).await.unwrap();
    bot.sale(70).await;
    bot.deliver().await;
    assert_eq!(bot.prices("app"), [90, 90, 90, 70, 70, 70, 70, 70]);
}

#[tokio::test(start_paused = true)]
async fn a_silent_endpoint_holds_up_no_other_and_a_stop_waits_only_for_its_grace() {
    let bot = Bot::with_shop(&[("app", PRICES), ("other", PRICES)]).await;
    bot.app.answer("app", Answer::Silence);
    bot.sale(90).await;
    let began = Instant::now();
    bot.deliver().await;
    assert!(bot.app.attempts("other").iter().all(|received| received.at == began));
    assert_eq!((bot.prices("other"), began.elapsed().as_secs()), (five_of_each(&[90]), 15));
    assert_eq!(bot.status().await.error.unwrap(), "it gave no answer in 15 s");

    sleep(MINUTE).await;
    let (shift, courier) = (Shift { grace: Duration::from_secs(2), ..Shift::default() }, bot.courier());
    let began = Instant::now();
    let stopping = async {
        sleep(Duration::from_secs(1)).await;
        shift.stop.cancel();
    };
    tokio::join!(courier.work(&shift), stopping).0.unwrap();
    assert_eq!((began.elapsed().as_secs(), bot.status().await.failures), (3, 2));
}

#[tokio::test(start_paused = true)]
async fn whatever_write_a_courier_dies_at_everything_arrives_in_order_and_a_repeat_keeps_its_id() {
    let keys = "events = ['prices.changed', 'warning.started', 'warning.ended'], batch = 3";
    let bot = Bot::with_shop(&[("app", keys)]).await;
    let (mut prices, mut warnings) = (Vec::new(), Vec::new());
    for writes in 0.. {
        let price = 90 - 2 * writes as u32;
        bot.sale(price).await;
        bot.store.set_paused(true).await.unwrap();
        let has_survived = !bot.crashes_after(writes, bot.deliver()).await;
        // More changes arrive before the message that was cut off is sent again.
        bot.store.set_paused(false).await.unwrap();
        bot.sale(price - 1).await;
        bot.store.set_paused(true).await.unwrap();
        bot.deliver().await;
        bot.store.set_paused(false).await.unwrap();
        bot.deliver().await;

        prices.extend([price, price - 1]);
        warnings.extend(["warning.started", "warning.ended"]);
        assert_eq!(bot.prices("app"), five_of_each(&prices), "{writes}");
        let told: Vec<_> = bot.app.types("app").into_iter().filter(|it| it != "prices.changed").collect();
        assert_eq!(told, warnings, "{writes}");
        if has_survived {
            break;
        }
    }
    assert!(bot.app.attempts("app").len() > bot.app.accepted("app").len(), "no message was repeated");
}

#[tokio::test(start_paused = true)]
async fn couriers_that_work_at_once_send_each_message_once() {
    let keys = "events = ['prices.changed', 'warning.started'], batch = 1";
    let bot = Bot::with_shop(&[("app", keys)]).await;
    bot.faults.losing_answers.store(true, SeqCst);
    for price in [90, 80] {
        bot.sale(price).await;
    }
    bot.store.set_paused(true).await.unwrap();
    tokio::join!(bot.deliver(), bot.deliver(), bot.deliver());
    assert_eq!((bot.prices("app"), bot.app.attempts("app").len()), (five_of_each(&[90, 80]), 11));
    assert_eq!(bot.app.types("app")[10], "warning.started");
}

#[tokio::test(start_paused = true)]
async fn an_endpoint_that_was_dead_for_longer_than_changes_are_kept_is_told_so() {
    let bot = Bot::with_shop(&[("app", PRICES), ("other", PRICES)]).await;
    bot.app.answer("app", Answer::Status(503));
    bot.sale(90).await;
    bot.deliver().await;
    sleep(91 * DAY).await;
    bot.sale(80).await;
    bot.deliver().await;
    bot.app.answer("app", OK);
    bot.deliver_after(HOUR).await;

    let missed = &bot.app.accepted("app")[0];
    assert_eq!(
        (&missed["type"], &missed["data"]["events"][0]),
        (&"events.missed".into(), &"prices.changed".into())
    );
    assert_eq!(bot.app.attempts("app")[1].id(), bot.app.attempts("app")[2].id());
    assert_eq!((bot.prices("app"), bot.app.types("app").len()), (five_of_each(&[80]), 4));
    assert_eq!(bot.app.types("other"), ["prices.changed"; 6]);
}

#[tokio::test(start_paused = true)]
async fn a_replaced_secret_signs_for_another_day() {
    let mut bot = Bot::with_shop(&[("app", "events = ['prices.changed']")]).await;
    let (old, new) = (bot.secrets.reveal(), Secret::generate().unwrap());
    bot.secrets = bot.secrets.clone().rotated(new.clone(), bot.store.now()).reveal().parse().unwrap();
    for (price, secrets) in [(90, vec![new.reveal(), old]), (80, vec![new.reveal()])] {
        bot.sale(price).await;
        bot.deliver().await;
        let last = bot.app.attempts("app").pop().unwrap();
        let time = last.header("webhook-timestamp").parse().unwrap();
        let sign = |secret: &String| {
            standardwebhooks::Webhook::new(secret)
                .unwrap()
                .sign(last.id(), time, last.body.as_bytes())
                .unwrap()
        };
        assert_eq!(last.header("webhook-signature"), secrets.iter().map(sign).collect::<Vec<_>>().join(" "));
        sleep(DAY).await;
    }
}
