//! The tokens that an article is likely to take, from the prompts that would be sent for it.

use mannerly_rules::Summary;
use serde_json::{Value, json};

use crate::check::claims;
use crate::prompt::{self, Prompt, likely_tokens};
use crate::source::Source;
use crate::text::sentences;
use crate::trial::samples::samples;

/// One call's tokens.
#[derive(Debug, Clone, Copy)]
#[doc(hidden)]
pub struct CallTokens {
    pub input: u64,
    pub output: u64,
}

/// For an English article whose first draft fills the word limit, and passes with no doubt.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Forecast {
    /// `None` if the article is so short that the writer is asked at once.
    pub triage: Option<CallTokens>,
    pub writing: CallTokens,
    pub checking: CallTokens,
    /// All that an article off the topic takes.
    pub off_topic: CallTokens,
}

impl Forecast {
    /// For an article of this many characters.
    pub fn of(policy: &Summary, chars: usize) -> Self {
        let sample = samples().next().map_or_else(|| Source::new("", "", ""), |sample| sample.source());
        let prose = sample.text.replace('\n', " ") + " ";
        let source = Source::new(&sample.title, &sample.publication, &repeated(&prose, chars));
        let summary: Vec<&str> = prose.split_whitespace().cycle().take(policy.max_words).collect();
        let summary = summary.join(" ");
        let claims = claims(&source.title, &summary);
        // Two passages for each claim, of the three that are allowed.
        let passages: Vec<&str> = sentences(&prose).into_iter().take(2).collect();
        let answers: Vec<Value> = (1..=claims.len())
            .map(|number| json!({ "number": number, "passages": passages, "supported": true }))
            .collect();

        let verdict = json!({ "on_topic": true, "topics": [1] });
        let written =
            json!({ "on_topic": true, "topics": [1], "headline": source.title, "summary": summary });
        let triage = prompt::for_triage(&source, policy).map(|prompt| call(&prompt, &verdict));
        let writer = prompt::for_writer(&source, policy, None);
        Self {
            triage,
            writing: call(&writer, &written),
            checking: call(&prompt::for_checker(&source, &claims, &[]), &json!({ "claims": answers })),
            off_topic: triage.unwrap_or_else(|| call(&writer, &verdict)),
        }
    }
}

fn repeated(prose: &str, chars: usize) -> String {
    prose.chars().cycle().take(chars).collect()
}

fn call(prompt: &Prompt, reply: &Value) -> CallTokens {
    let input =
        [&prompt.system, &prompt.user, &prompt.schema.to_string()].map(|text| likely_tokens(text) as u64);
    CallTokens { input: input.iter().sum(), output: likely_tokens(&reply.to_string()) as u64 }
}
