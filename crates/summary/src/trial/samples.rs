//! The fictional articles that models are tried on. A model wrote them, and labelled their summaries.

use crate::source::Source;

/// The kinds of fault that have no new name or number for code to find.
pub(super) const PLANTED: [&str; 4] = ["reversal", "swap", "overstatement", "invention"];

pub(super) const FAITHFUL: &str = "faithful";

/// Lines of `label: words`.
pub(crate) struct Sample(&'static str);

pub(crate) fn samples() -> impl Iterator<Item = Sample> {
    let all = include_str!("samples.txt");
    let starts: Vec<usize> = all.match_indices("title: ").map(|(at, _)| at).chain([all.len()]).collect();
    (1..starts.len()).map(move |next| Sample(&all[starts[next - 1]..starts[next]]))
}

impl Sample {
    pub(super) fn labelled(&self, label: &'static str) -> impl Iterator<Item = &'static str> + use<> {
        self.0.lines().filter_map(move |line| line.strip_prefix(label)?.strip_prefix(": "))
    }

    pub(crate) fn source(&self) -> Source {
        let text: Vec<&str> = self.labelled("text").collect();
        Source::new(self.labelled("title").next().unwrap_or_default(), "The Evening Ledger", &text.join("\n"))
    }

    /// `None` if it is about none of the trial's topics.
    pub(super) fn topic(&self) -> Option<&'static str> {
        self.labelled("topic").next()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::check;
    use crate::checking::faults_before_checker;

    #[test]
    fn code_fails_none_of_the_summaries_so_the_checker_alone_is_measured() {
        let mut count = 0;
        for sample in samples() {
            let source = sample.source();
            for summary in PLANTED.into_iter().chain([FAITHFUL]).flat_map(|label| sample.labelled(label)) {
                let findings = check(Some(&source.title), summary, &source, None);
                assert_eq!(faults_before_checker(&findings), [""; 0], "{summary}");
                count += 1;
            }
        }
        assert_eq!(count, 24);
    }
}
