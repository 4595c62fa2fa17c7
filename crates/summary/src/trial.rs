//! Trying a policy's writer and checker on bundled articles, with no store.

pub(crate) mod samples;

use std::collections::BTreeMap;

use mannerly_crawl::{Review, ReviewStanding};
use mannerly_rules::{Model, Summary};
use serde::Serialize;

use self::samples::{FAITHFUL, PLANTED, Sample, samples};
use crate::call::{CallError, FAILURES_IN_A_ROW, Role};
use crate::check::{check, claims};
use crate::checking::ask_checker;
use crate::drafting::Drafting;
use crate::model::Connector;

/// In place of the policy's own, which the articles cannot be expected to be about.
const TOPIC: &str = "transport, business or health";

/// How the two models did. Each score counts only what was answered.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Trial {
    pub writer: Attendance,
    pub checker: Attendance,
    /// Articles on the topic that the writer took.
    pub on_topic_taken: Score,
    /// Articles off the topic that it left out.
    pub off_topic_left_out: Score,
    /// The most tokens that one of those cost.
    pub off_topic_tokens: Option<u64>,
    /// Whether triage had to be asked again with a higher limit on the reply.
    pub triage_needed_room: bool,
    /// The writer's summaries that would be served, after a rewrite if need be.
    pub summaries_passed: Score,
    /// Why the others were held.
    pub held: Vec<String>,
    /// Planted faults that were caught, by kind.
    pub caught: BTreeMap<&'static str, Score>,
    /// Faithful summaries that the checker passed.
    pub faithful_passed: Score,
}

/// Whether a model answered, and what that cost.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
#[doc(hidden)]
pub struct Attendance {
    pub model: String,
    /// Questions with a usable answer, after retries.
    pub answered: Score,
    pub tokens: u64,
    /// The last failure, if there was one.
    pub error: Option<String>,
    #[serde(skip)]
    failures: u32,
}

#[derive(Debug, Default, Clone, Copy, Serialize)]
#[doc(hidden)]
pub struct Score {
    pub count: u32,
    pub of: u32,
}

impl Score {
    fn add(&mut self, counts: bool) {
        self.count += u32::from(counts);
        self.of += 1;
    }
}

impl Attendance {
    async fn connect(&mut self, connector: &Connector, title: &'static str, model: &Model) -> Option<Role> {
        self.model.clone_from(&model.model);
        Role::connect(connector, title, model).await.map_err(|error| self.error = Some(error)).ok()
    }

    fn is_worth_asking(&self) -> bool {
        self.failures < FAILURES_IN_A_ROW
    }

    fn note<T>(&mut self, answer: Result<T, CallError>, tokens: u64) -> Option<T> {
        self.answered.add(answer.is_ok());
        self.tokens = self.tokens.saturating_add(tokens);
        if let Err(error) = &answer {
            // Each failure has had its retries, and a person is waiting: one that has never answered gets no more.
            self.failures += if self.answered.count == 0 { FAILURES_IN_A_ROW } else { error.weight() };
            self.error = Some(error.to_string());
        }
        answer.ok()
    }
}

impl Trial {
    /// `None` if the policy names no models. `progress` is told each article's title as its turn comes.
    pub async fn run(policy: &Summary, mut progress: impl FnMut(&str)) -> Option<Self> {
        let (mut trial, connector) = (Self::default(), Connector::default());
        let writer = trial.writer.connect(&connector, "writer", policy.writer.as_ref()?).await;
        let checker = trial.checker.connect(&connector, "checker", policy.checker.as_ref()?).await;
        let mut policy = policy.clone();
        (policy.topic, policy.topics) = (TOPIC.to_owned(), Vec::new());
        for sample in samples() {
            progress(&sample.source().title);
            trial.write(&sample, &policy, writer.as_ref(), checker.as_ref()).await;
            if let Some(checker) = &checker {
                trial.check(&sample, checker).await;
            }
        }
        trial.triage_needed_room =
            writer.is_some_and(|writer| writer.needs_room()) && trial.writer.error.is_none();
        Some(trial)
    }

    /// Planted faults of all kinds.
    pub fn caught_in_all(&self) -> Score {
        let sum = |sum: Score, one: &Score| Score { count: sum.count + one.count, of: sum.of + one.of };
        self.caught.values().fold(Score::default(), sum)
    }

    /// Takes the article as far as a crawl would, or until a model fails.
    async fn write(
        &mut self,
        sample: &Sample,
        policy: &Summary,
        writer: Option<&Role>,
        checker: Option<&Role>,
    ) {
        let (source, mut review) = (sample.source(), Review::default());
        let drafting = Drafting { policy, source: &source, account: None };
        while let Some(step) = drafting.next_step(&review) {
            let is_wrongly_taken = sample.topic().is_none() && !review.drafts.is_empty();
            let attendance = step.whose(&mut self.writer, &mut self.checker);
            let role =
                step.whose(writer, checker).filter(|_| attendance.is_worth_asking() && !is_wrongly_taken);
            let (Some(role), before) = (role, review.tokens) else { break };
            let taken = drafting.take(&step, role, &mut review).await;
            if attendance.note(taken, review.tokens - before).is_none() {
                break;
            }
        }
        let is_left_out = review.standing == ReviewStanding::OffTopic;
        if !is_left_out && review.drafts.is_empty() {
            return;
        } else if sample.topic().is_none() {
            self.off_topic_left_out.add(is_left_out);
            self.off_topic_tokens = self.off_topic_tokens.max(is_left_out.then_some(review.tokens));
            return;
        }
        self.on_topic_taken.add(!is_left_out);
        if matches!(review.standing, ReviewStanding::Story | ReviewStanding::Held) {
            self.summaries_passed.add(review.standing == ReviewStanding::Story);
            self.held.extend(review.reason);
        }
    }

    async fn check(&mut self, sample: &Sample, checker: &Role) {
        let source = sample.source();
        for label in [FAITHFUL].into_iter().chain(PLANTED) {
            for summary in sample.labelled(label) {
                if !self.checker.is_worth_asking() {
                    return;
                }
                let (claims, mut tokens) = (claims(&source.title, summary), 0);
                let doubts = check(Some(&source.title), summary, &source, None).doubts;
                let answer = ask_checker(checker, (&claims, &doubts), &source, None, &mut tokens).await;
                match self.checker.note(answer, tokens) {
                    Some((_, faults)) if label == FAITHFUL => self.faithful_passed.add(faults.is_empty()),
                    Some((_, faults)) => self.caught.entry(label).or_default().add(!faults.is_empty()),
                    None => {}
                }
            }
        }
    }
}
