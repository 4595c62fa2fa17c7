//! What the crawl relies on in a database, as checks that every [`Items`] must pass.
#![expect(clippy::unwrap_used, reason = "a check that fails panics")]

use futures_util::future::join_all;
use jiff::Timestamp;

use crate::items::{
    Condition, FORMAT, IndexKey, Item, Items, Key, MAX_BODY_BYTES, Range, StoreError, Table, Written,
};

/// Panics if `items` breaks the contract. It writes under partitions that start with `contract#`.
pub async fn check(items: &dyn Items) {
    an_item_comes_back_as_it_was_put(items).await;
    conditions_are_kept(items).await;
    a_race_has_one_winner(items).await;
    ranges_are_ordered_bounded_and_whole(items).await;
    the_index_follows_its_items(items).await;
    a_scan_meets_each_item_once_while_others_go(items).await;
}

fn item(partition: &str, sort: &str, revision: u64) -> Item {
    Item::new(
        Key::new(Table::Work, format!("contract#{partition}"), sort),
        revision,
        format!("body {revision}"),
    )
}

async fn put(items: &dyn Items, item: &Item) {
    assert_eq!(items.put(item, Condition::Always).await.unwrap(), Written::Done);
}

async fn an_item_comes_back_as_it_was_put(items: &dyn Items) {
    let mut whole = item("whole", "a b#c", u64::MAX);
    whole.body = "Blåbær '\"; \u{0} 日本語".to_owned();
    whole.format = FORMAT + 1;
    whole.expires = Some(Timestamp::from_second(4_000_000_000).unwrap());
    whole.place = Some(IndexKey { partition: "contract#whole".to_owned(), sort: "1".to_owned() });
    for table in [Table::Records, Table::Texts, Table::Work] {
        whole.key.table = table;
        assert_eq!(items.get(&whole.key).await.unwrap(), None, "tables are apart");
        put(items, &whole).await;
        assert_eq!(items.get(&whole.key).await.unwrap().as_ref(), Some(&whole));
    }
}

async fn conditions_are_kept(items: &dyn Items) {
    use Condition::{Absent, Always, Revision};
    use Written::{Conflict, Done};
    let key = item("conditions", "a", 0).key;
    let puts = [
        (1, Revision(9), Conflict),
        (2, Absent, Done),
        (3, Absent, Conflict),
        (4, Revision(3), Conflict),
        (5, Revision(2), Done),
    ];
    for (revision, condition, expected) in puts {
        assert_eq!(
            items.put(&item("conditions", "a", revision), condition).await.unwrap(),
            expected,
            "put {revision}"
        );
    }
    assert_eq!(items.get(&key).await.unwrap().unwrap().body, "body 5");
    let deletes = [
        (Revision(2), Conflict),
        (Absent, Conflict),
        (Revision(5), Done),
        (Revision(5), Conflict),
        (Absent, Done),
        (Always, Done),
    ];
    for (condition, expected) in deletes {
        assert_eq!(items.delete(&key, condition).await.unwrap(), expected, "delete if {condition:?}");
    }
    assert_eq!(items.get(&key).await.unwrap(), None);
}

async fn a_race_has_one_winner(items: &dyn Items) {
    let mut condition = Condition::Absent;
    for round in 1..=10 {
        let rivals: Vec<Item> = (0..8).map(|rival| item("race", "gate", round * 100 + rival)).collect();
        let results = join_all(rivals.iter().map(|rival| items.put(rival, condition))).await;
        let winners: Vec<&Item> = rivals
            .iter()
            .zip(results)
            .filter(|(_, result)| matches!(result, Ok(Written::Done)))
            .map(|(rival, _)| rival)
            .collect();
        let stored = items.get(&rivals[0].key).await.unwrap().unwrap();
        assert_eq!(winners, [&stored]);
        condition = Condition::Revision(stored.revision);
    }
}

async fn ranges_are_ordered_bounded_and_whole(items: &dyn Items) {
    // Together these are larger than one of DynamoDB's pages.
    for sort in ["b#2", "a", "b#10", "B", "b#1", "b#~", "c", "b#1 x"] {
        put(items, &Item { body: "x".repeat(MAX_BODY_BYTES), ..item("range", sort, 1) }).await;
    }
    put(items, &item("range2", "b#0", 1)).await;
    let range = |prefix, limit| Range::new(Table::Work, "contract#range", prefix, limit);
    let cases: [(Range, &[&str]); 6] = [
        (range("", 100), &["B", "a", "b#1", "b#1 x", "b#10", "b#2", "b#~", "c"]),
        (range("b#", 100), &["b#1", "b#1 x", "b#10", "b#2", "b#~"]),
        (range("b#", 4), &["b#1", "b#1 x", "b#10", "b#2"]),
        (range("b#", 2).after("b#1"), &["b#1 x", "b#10"]),
        (range("", 100).through("a"), &["B", "a"]),
        (range("d", 100), &[]),
    ];
    for (range, expected) in cases {
        let found: Vec<String> =
            items.range(&range).await.unwrap().into_iter().map(|item| item.key.sort).collect();
        assert_eq!(found, expected, "{range:?}");
    }
}

async fn the_index_follows_its_items(items: &dyn Items) {
    let placed = |name: &str, sort: &str| {
        let place = Some(IndexKey { partition: "contract#due".to_owned(), sort: sort.to_owned() });
        Item { place, ..item(name, "-", 1) }
    };
    for (name, sort) in
        [("moved", "1"), ("stays", "2"), ("deleted", "3"), ("unplaced", "4"), ("late", "9"), ("moved", "5")]
    {
        put(items, &placed(name, sort)).await;
    }
    put(items, &item("unplaced", "-", 2)).await;
    items.delete(&placed("deleted", "3").key, Condition::Always).await.unwrap();

    let expected =
        [("2", "stays"), ("5", "moved")].map(|(sort, name)| (sort.to_owned(), item(name, "-", 1).key));
    let range = Range::new(Table::Work, "contract#due", "", 100).through("5");
    for _ in 0..50 {
        if items.index(&range).await.unwrap() == expected {
            break;
        }
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    assert_eq!(items.index(&range).await.unwrap(), expected);
    assert_eq!(items.index(&Range { limit: 1, ..range }).await.unwrap(), expected[..1]);
}

async fn a_scan_meets_each_item_once_while_others_go(items: &dyn Items) {
    let key = |n| Key::new(Table::Texts, format!("contract#scan{}", n % 4), format!("{n}"));
    let mut expected: Vec<Key> = (0..11).map(key).collect();
    for key in &expected {
        put(items, &Item::new(key.clone(), 1, "body".to_owned())).await;
    }
    put(items, &item("scan", "in another table", 1)).await;
    let (mut met, mut after) = (Vec::new(), None);
    loop {
        let page = match items.scan(Table::Texts, after.as_ref(), 3).await {
            Err(StoreError::CannotScan) => return,
            page => page.unwrap(),
        };
        after = page.last().map(|item| item.key.clone());
        met.extend(
            page.iter().map(|it| it.key.clone()).filter(|it| it.partition.starts_with("contract#scan")),
        );
        if page.len() < 3 {
            break;
        }
        items.delete(&page[2].key, Condition::Always).await.unwrap();
    }
    met.sort();
    expected.sort();
    assert_eq!(met, expected);
}
