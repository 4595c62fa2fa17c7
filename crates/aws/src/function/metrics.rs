//! Metrics in CloudWatch's embedded format: a line in the log, and no call to make.

use jiff::Timestamp;
use mannerly_crawl::Clock;
use serde_json::{Value, json};

/// The dashboard and the alarms in template.yaml read this namespace, by stack.
const NAMESPACE: &str = "Mannerly";

/// Publishes a stack's CloudWatch metrics through the function's log.
pub struct Metrics {
    stack: String,
}

impl Metrics {
    pub(super) fn new(stack: String) -> Self {
        Self { stack }
    }

    /// Prints one log line with each named count.
    pub fn emit(&self, counts: &[(&str, u64)]) {
        println!("{}", self.document(Clock::system().now(), counts));
    }

    fn document(&self, at: Timestamp, counts: &[(&str, u64)]) -> Value {
        let metrics: Vec<_> =
            counts.iter().map(|(name, _)| json!({ "Name": name, "Unit": "Count" })).collect();
        let mut document = json!({
            "_aws": {
                "Timestamp": at.as_millisecond(),
                "CloudWatchMetrics": [{ "Namespace": NAMESPACE, "Dimensions": [["Stack"]], "Metrics": metrics }],
            },
            "Stack": self.stack,
        });
        for &(name, count) in counts {
            document[name] = count.into();
        }
        document
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_metric_and_dimension_that_is_declared_is_a_member_of_the_root() {
        let at = Timestamp::from_second(1_800_000_000).unwrap();
        let expected = json!({
            "_aws": {
                "Timestamp": 1_800_000_000_000_i64,
                "CloudWatchMetrics": [{
                    "Namespace": "Mannerly",
                    "Dimensions": [["Stack"]],
                    "Metrics": [{ "Name": "Requests", "Unit": "Count" }],
                }],
            },
            "Stack": "news",
            "Requests": 7,
        });
        assert_eq!(Metrics::new("news".to_owned()).document(at, &[("Requests", 7)]), expected);
    }
}
