//! Guesses what a mistyped word was meant to be.

/// The choice whose `spelling` is closest to `typed`, if it is close enough to be a typing error.
pub(super) fn nearest<'a>(
    typed: &str,
    choices: impl IntoIterator<Item = &'a str>,
    spelling: impl Fn(&'a str) -> &'a str,
) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    choices
        .into_iter()
        .map(|choice| (strsim::osa_distance(&typed, &spelling(choice).to_lowercase()), choice))
        .filter(|&(distance, _)| distance <= (typed.len() / 3).clamp(1, 3))
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, choice)| choice)
}
