//! What a mail asks for. It errs towards a person: wording that it does not know is never a request,
//! and it makes no guesses. A sender who is not understood gets a link on which to choose.

mod clause;
mod conditions;
mod mention;
mod own_words;
mod phrases;
mod scope;
mod sentence;
mod targets;
#[cfg(test)]
mod tests;

use mannerly_crawl::Target;
use mannerly_rules::Domain;
use regex::Regex;

use self::conditions::{Role, is_qualified, role};
use self::phrases::{OUR_CONTENT, OURSELVES, REASON, SOMEONE_ELSE};
use self::sentence::{Sentence, sentences};
use self::targets::Context;
use crate::Mailbox;
use crate::limits::{MAX_TARGETS, MAX_WORDING_CHARS};

/// Quotes are passed over, but not without end.
const MAX_TEXT_BYTES: usize = 200_000;

const NOT_CLEAR: &str = "it makes no clear and unconditional request";

const OWN: [&str; 7] = ["our", "my", "us", "vår", "vårt", "våre", "oss"];

#[derive(Debug)]
pub(crate) struct Reading {
    /// What it asks for without condition.
    pub(crate) targets: Vec<Target>,
    /// Why a person should read it. Empty if all of it is understood.
    pub(crate) doubts: Vec<&'static str>,
}

impl Reading {
    fn nothing(why: &'static str) -> Self {
        Self { targets: Vec::new(), doubts: vec![why] }
    }
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests use each one")]
fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// `ours` are the bot's own domains.
pub(crate) fn read(subject: &str, text: &str, sender: Option<&Mailbox>, ours: &[Domain]) -> Reading {
    let body = own_words::of_body(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
    if subject.chars().count() + body.chars().count() > MAX_WORDING_CHARS {
        return Reading::nothing("it is too long to be read as a request");
    }
    let (subject, body) = (sentences(own_words::of_subject(subject), ours), sentences(&body, ours));
    let context = Context { subject: &subject, body: &body, sender };
    let mut requests = Requests::default();
    let body_asks = body.iter().any(|sentence| matches!(role(sentence), Role::Request { .. }));
    for sentence in &subject {
        // A subject that is only a heading, such as "Opt-out", leaves it to the body to say what of.
        let is_heading = sentence.mentions.is_empty() && !OURSELVES.is_match(&sentence.words);
        if !(body_asks && is_heading) {
            requests.add_sentence(sentence, None, &context);
        }
    }
    for (position, sentence) in body.iter().enumerate() {
        requests.add_sentence(sentence, Some(position), &context);
    }
    if subject.iter().chain(&body).any(is_qualified) {
        return Reading::nothing(NOT_CLEAR);
    }
    requests.into_reading(&context)
}

#[derive(Default)]
struct Requests {
    targets: Vec<Target>,
    doubts: Vec<&'static str>,
    has_asked: bool,
    /// The body has words that are not understood.
    has_prose: bool,
    /// An opt-out covers a whole domain for good, so any words that might narrow it hold it back.
    holds_opt_outs: bool,
    holds_all: bool,
}

impl Requests {
    /// `position` is the sentence's place in the body, or `None` in the subject.
    fn add_sentence(&mut self, sentence: &Sentence, position: Option<usize>, context: &Context<'_>) {
        let (clauses, gives_reason) = match role(sentence) {
            Role::Request { clauses, gives_reason } => (clauses, gives_reason),
            Role::Unclear { is_about_removal } => {
                self.holds_all |= is_about_removal;
                return (self.holds_opt_outs, self.has_prose) = (true, true);
            }
            Role::Prose if position.is_some() => {
                let is_reason = REASON.find(&sentence.words).is_some_and(|reason| reason.start() == 0);
                return self.add_prose(sentence, is_reason || !self.has_asked);
            }
            Role::Prose | Role::Filler => return,
        };
        self.has_asked = true;
        let names_any = clauses.iter().any(|clause| !clause.mentions.is_empty());
        for clause in &clauses {
            // In "stop crawling and remove example.com", the first verb has the second one's object.
            let has_object = !matches!(clause.object.trim(), "" | "and" | "og" | "or" | ",");
            let shares = clause.mentions.is_empty() && names_any && !has_object;
            let mentions = if shares { &sentence.mentions } else { clause.mentions };
            let object = context.object(clause, mentions, position);
            self.doubts.extend(object.doubt);
            if !object.is_sure || object.targets.is_empty() {
                self.doubts.push("part of it is not a clear request");
                continue;
            }
            // After "we act for the Daily Post", a request that names no site is not about the sender's.
            let is_own =
                clause.words.split([' ', ',']).any(|word| OWN.contains(&word)) || context.says(&OUR_CONTENT);
            self.holds_opt_outs |=
                !object.is_named && (context.says(&SOMEONE_ELSE) || (self.has_prose && !is_own));
            for target in object.targets {
                if !self.targets.contains(&target) && self.targets.len() <= MAX_TARGETS {
                    self.targets.push(target);
                }
            }
        }
        if gives_reason {
            self.add_prose(sentence, true);
        }
    }

    /// `is_grounds` marks prose that leads up to a request or gives its reason. Any other prose may be a
    /// condition, and so may a time or a date.
    fn add_prose(&mut self, sentence: &Sentence, is_grounds: bool) {
        self.has_prose = true;
        self.holds_opt_outs |= !is_grounds || sentence.words.contains(|letter: char| letter.is_ascii_digit());
    }

    fn into_reading(self, context: &Context<'_>) -> Reading {
        let Self { mut targets, mut doubts, .. } = self;
        if targets.len() > MAX_TARGETS {
            return Reading::nothing("it names too many domains or links");
        }
        let asked = targets.len();
        targets.retain(|target| !(self.holds_opt_outs && matches!(target, Target::OptOut(_))));
        if self.holds_all || targets.is_empty() {
            return Reading::nothing(NOT_CLEAR);
        }
        if self.has_prose || targets.len() < asked {
            doubts.push("it says more than its request");
        } else if context.names_more_than(&targets) {
            doubts.push("it also names a domain or link that it asks nothing clear about");
        }
        doubts.sort_unstable();
        doubts.dedup();
        Reading { targets, doubts }
    }
}
