//! A database as each function sees it on AWS, where its role in template.yaml limits what it may do.

use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use jiff::Timestamp;
use mannerly_crawl::doctor::{fault_in, kind_of};
use mannerly_crawl::items::{Condition, Item, Items, Key, Range, StoreError, Table, Written};
use mannerly_crawl::{Clock, Store};

use crate::grants::{Grant, app_routes};

/// Named as the functions are in the template.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Role {
    Scheduler,
    Fetcher,
    Extractor,
    Summarizer,
    DataApi,
    OptoutApi,
    Webhooks,
}

/// The patterns of the policy for apps, such as `GET/v1/stories/*`.
pub fn app_patterns() -> Vec<String> {
    app_routes().iter().map(ToString::to_string).collect()
}

/// Whether IAM would let an app make this call.
pub fn app_may_call(method: &str, path: &str) -> bool {
    app_routes().iter().any(|pattern| pattern.matches(&format!("{method}{path}")))
}

/// Fails the test when dropped, if any call was denied, or any record was written that `doctor` would not
/// know or would drop. A panic in the call itself could go unseen, since the crawl outlives a task that panics.
pub struct Roles {
    items: Arc<dyn Items>,
    denied: Arc<Mutex<Vec<String>>>,
}

impl Roles {
    pub fn new(items: Arc<dyn Items>) -> Self {
        Self { items, denied: Arc::default() }
    }

    pub fn store(&self, role: Role, clock: Clock) -> Store {
        Store::new(Arc::new(self.restricted(role)), clock)
    }

    /// The operator's, which no role limits.
    pub fn unlimited(&self, clock: Clock) -> Store {
        let items = Restricted { limits: None, items: self.items.clone(), denied: self.denied.clone() };
        Store::new(Arc::new(items), clock)
    }

    fn restricted(&self, role: Role) -> Restricted {
        let limits = Some((role, Grant::all_of(&format!("{role:?}Role"))));
        Restricted { limits, items: self.items.clone(), denied: self.denied.clone() }
    }
}

impl Drop for Roles {
    fn drop(&mut self) {
        let denied = self.denied.lock().unwrap().join("\n");
        if std::thread::panicking() {
            eprintln!("{denied}");
        } else {
            assert!(denied.is_empty(), "{denied}");
        }
    }
}

struct Restricted {
    limits: Option<(Role, Vec<Grant>)>,
    items: Arc<dyn Items>,
    denied: Arc<Mutex<Vec<String>>>,
}

impl Restricted {
    /// `index` follows the table's name, and is empty for the table itself.
    fn check(&self, action: &str, table: Table, index: &str, partition: &str) -> Result<(), StoreError> {
        let Some((role, grants)) = &self.limits else { return Ok(()) };
        let resource = format!("{table:?}{index}");
        if grants.iter().any(|grant| grant.allows(action, &resource, partition)) {
            return Ok(());
        }
        let denial = format!("template.yaml denies {role:?} {action} on {resource} at {partition}");
        self.denied.lock().unwrap().push(denial.clone());
        Err(StoreError::Failed(denial))
    }

    /// A body that is not even JSON is damage that the test has made.
    fn check_kind(&self, item: &Item) {
        let Key { table, partition, .. } = &item.key;
        let complaint = match kind_of(&item.key) {
            Some(_) => fault_in(item)
                .filter(|fault| fault.is_data())
                .map(|fault| format!("a kinds.rs has the wrong type for {table:?} {partition}: {fault}")),
            None => Some(format!("no kinds.rs lists {table:?} {partition}")),
        };
        self.denied.lock().unwrap().extend(complaint);
    }
}

#[async_trait]
impl Items for Restricted {
    async fn get(&self, key: &Key) -> Result<Option<Item>, StoreError> {
        self.check("GetItem", key.table, "", &key.partition)?;
        self.items.get(key).await
    }

    async fn put(&self, item: &Item, condition: Condition) -> Result<Written, StoreError> {
        self.check("PutItem", item.key.table, "", &item.key.partition)?;
        self.check_kind(item);
        self.items.put(item, condition).await
    }

    async fn delete(&self, key: &Key, condition: Condition) -> Result<Written, StoreError> {
        self.check("DeleteItem", key.table, "", &key.partition)?;
        self.items.delete(key, condition).await
    }

    async fn range(&self, range: &Range) -> Result<Vec<Item>, StoreError> {
        self.check("Query", range.table, "", &range.partition)?;
        self.items.range(range).await
    }

    async fn index(&self, range: &Range) -> Result<Vec<(String, Key)>, StoreError> {
        self.check("Query", range.table, "/index/places", &range.partition)?;
        self.items.index(range).await
    }

    async fn scan(&self, table: Table, after: Option<&Key>, limit: usize) -> Result<Vec<Item>, StoreError> {
        self.check("Scan", table, "", "")?;
        self.items.scan(table, after, limit).await
    }

    /// On DynamoDB this makes no call.
    async fn tidy(&self, now: Timestamp) -> Result<(), StoreError> {
        self.items.tidy(now).await
    }
}

#[cfg(test)]
mod tests {
    use mannerly_sqlite::Sqlite;
    use tempfile::TempDir;

    use super::*;

    fn roles() -> (Roles, TempDir) {
        let folder = tempfile::tempdir().unwrap();
        (Roles::new(Arc::new(Sqlite::open(folder.path()).unwrap())), folder)
    }

    #[tokio::test]
    async fn a_call_needs_its_action_its_table_or_index_and_its_partition() {
        let (roles, _folder) = roles();
        let extractor = roles.restricted(Role::Extractor);
        let key = |table, partition| Key::new(table, partition, "-");
        let history = Range::new(Table::Records, "history#1", "", 1);

        extractor.get(&key(Table::Work, "news#1")).await.unwrap();
        extractor.range(&history).await.unwrap();
        extractor.delete(&key(Table::Work, "news#1"), Condition::Always).await.unwrap_err();
        extractor.range(&Range::new(Table::Texts, "history#1", "", 1)).await.unwrap_err();
        extractor.index(&history).await.unwrap_err();
        extractor.get(&key(Table::Work, "gate#1")).await.unwrap_err();
        let gate = Item::new(key(Table::Work, "gate#1"), 1, String::new());
        extractor.put(&gate, Condition::Always).await.unwrap_err();

        assert_eq!(roles.items.get(&gate.key).await.unwrap(), None);
        assert_eq!(roles.denied.lock().unwrap().drain(..).count(), 5);
    }

    #[tokio::test]
    async fn a_record_that_doctor_would_drop_or_not_know_fails_the_test() {
        let (roles, _folder) = roles();
        let store = roles.unlimited(Clock::system());
        for partition in ["removals#restored", "removals", "removalsx"] {
            let item = Item::new(Key::new(Table::Records, partition, "-"), 1, "{}".into());
            store.put_item(&item, Condition::Always).await.unwrap();
        }
        let complaints = std::mem::take(&mut *roles.denied.lock().unwrap());
        assert!(complaints[0].contains("wrong type for Records removals: missing field"), "{complaints:?}");
        assert_eq!(complaints[1..], ["no kinds.rs lists Records removalsx"]);
    }

    #[tokio::test]
    #[should_panic = "template.yaml denies Summarizer DeleteItem on Records at sources"]
    async fn a_denial_fails_the_test_even_if_its_error_is_ignored() {
        let (roles, _folder) = roles();
        let key = Key::new(Table::Records, "sources", "-");
        _ = roles.restricted(Role::Summarizer).delete(&key, Condition::Always).await;
    }
}
