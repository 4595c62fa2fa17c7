//! Which of the policy's topics an article is about, spelt as the policy has them.

use mannerly_rules::Summary;
use serde_json::Value;

use crate::extract::has_keyword;
use crate::source::Source;

/// How many a model is asked to name.
pub(crate) const MAX_PER_ARTICLE: usize = 3;

/// For an article that a model has found on the topic. `named` has topics' numbers or names.
pub(crate) fn by_model(named: &Value, policy: &Summary) -> Vec<String> {
    let names = policy.topic_names();
    let named = named.as_array().map_or(std::slice::from_ref(named), Vec::as_slice);
    let named: Vec<String> = named
        .iter()
        .map(|it| it.as_str().map_or_else(|| it.to_string(), |it| it.trim().to_lowercase()))
        .collect();
    let is_named = |(number, name): &(usize, &&str)| {
        names.len() == 1 || named.contains(&number.to_string()) || named.contains(&name.to_lowercase())
    };
    (1..).zip(&names).filter(is_named).map(|(_, name)| (*name).to_owned()).collect()
}

/// `None` if the policy chooses articles by keywords, and this one has none of them.
pub(crate) fn by_keywords(source: &Source, policy: &Summary) -> Option<Vec<String>> {
    let found = policy.topics.iter().filter(|topic| has_keyword(source, topic.signs()));
    let topics: Vec<String> = found.map(|topic| topic.name.clone()).collect();
    if !topics.is_empty() || policy.all_keywords().is_empty() {
        return Some(topics);
    }
    // `summary.keywords` do not tell one of several topics from another.
    (!policy.keywords.is_empty() && has_keyword(source, &policy.keywords))
        .then(|| by_model(&Value::Null, policy))
}
