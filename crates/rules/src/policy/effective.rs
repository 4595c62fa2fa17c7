//! Prints a policy in full.

use super::Policy;
use super::keys::{KEYS, leaf};

impl Policy {
    /// Every value in force, as a TOML document that parses back to the same policy.
    pub fn effective(&self) -> String {
        let mut document = String::new();
        let mut section = "";
        let is_replaced = |key: &str| key == "summary.topic" && !self.summary.topics.is_empty();
        for key in KEYS.iter().filter(|key| key.applies_to(self.preset) && !is_replaced(key.name)) {
            if key.section() != section {
                section = key.section();
                document.push_str(&format!("\n[{section}]\n"));
            }
            document.push_str(&format!("{} = {}\n", leaf(key.name), (key.write)(self)));
        }
        document
    }
}
