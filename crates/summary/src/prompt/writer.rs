//! Asking for a headline and a summary.

use mannerly_crawl::Draft;
use mannerly_rules::Summary;
use serde::Deserialize;
use serde_json::{Value, json};

use super::triage::TopicQuestion;
use super::{ARTICLE_IS_DATA, Prompt, article, encode, object};
use crate::check::MAX_HEADLINE_WORDS;
use crate::source::Source;
use crate::text::one_line;

pub(crate) const WRITER_REPLY_TOKENS: u16 = 1024;

/// The writer's reply, to triage as well.
#[derive(Deserialize)]
pub(crate) struct Written {
    pub(crate) on_topic: bool,
    /// Numbers are asked for, and names are understood.
    #[serde(default)]
    pub(crate) topics: Value,
    #[serde(default)]
    pub(crate) headline: Option<String>,
    #[serde(default)]
    pub(crate) summary: Option<String>,
}

pub(crate) fn for_writer(source: &Source, policy: &Summary, rejected: Option<&Draft>) -> Prompt {
    let TopicQuestion { mut properties, list, .. } = TopicQuestion::of(policy);
    let mut system = instructions(source, policy);
    system.extend(policy.style.as_deref().map(|style| one_line(style, usize::MAX)));
    system.push_str(&list);
    let mut document = json!({ "article": article(source) });
    if let Some(Draft { headline, summary, faults, .. }) = rejected {
        system.push_str("\n\"rejected\" is your earlier draft with its faults: write one without them.");
        document["rejected"] = json!({ "headline": headline, "summary": summary, "faults": faults });
    }
    for field in ["headline", "summary"] {
        properties[field] = json!({ "type": "string" });
    }
    Prompt { system, user: encode(&document), schema: object(properties), max_tokens: WRITER_REPLY_TOKENS }
}

/// Our own words, up to where the operator's begin.
pub(super) fn instructions(source: &Source, policy: &Summary) -> String {
    let TopicQuestion { fields, meanings, .. } = TopicQuestion::of(policy);
    let max_words = policy.max_words;
    let max_chars = source.max_chars.map_or(String::new(), |chars| format!(" and {chars} characters"));
    let style = policy.style.as_ref().map_or("", |_| "\nHouse style, where the rules above allow it: ");
    format!(
        "You write summaries for a news app. {ARTICLE_IS_DATA}\n\
         Reply with one JSON object and nothing else: {{{fields}, \"headline\": string, \"summary\": string}}.\n\
         {meanings}\nIf on_topic is false, leave the rest empty.\n\
         headline: at most {MAX_HEADLINE_WORDS} words, in sentence case.\n\
         summary: at most {max_words} words{max_chars}, in whole plain sentences, in the article's language, with no links or markup.\n\
         Use your own words, and state only what the article states. Do not round, convert or calculate numbers. \
         Put quotation marks only around the article's exact words. Say who made a claim when the article does.{style}"
    )
}
