//! Which event an article is closest to: the cosine of weighted terms, fading with the time between two
//! articles, and averaged over an event's articles so that one odd pair cannot chain two events.

use std::collections::HashMap;

use super::EventId;
use super::signature::Signature;
use super::terms::Term;
use super::window::{Place, Window};

const MAX_HOURS_APART: u32 = 48;

/// Over this time, closeness falls to 37%.
const FADING_HOURS: f32 = 20.0;

/// The closeness that joins an event, among up to [`FEW`] articles of those days.
const ENOUGH: f32 = 0.095;
const FEW: f32 = 40.0;

/// The more articles there are, the closer the closest is by chance. This is for each factor of e.
const MORE_WHEN_CROWDED: f32 = 0.03;
const ALWAYS_ENOUGH: f32 = 0.25;

/// Articles of one event that are less close than this are there by an editor's merge. If they counted in one
/// average, a new account of either half would join neither.
const UNRELATED: f32 = 0.03;

/// Two events are joined at this many times the closeness.
const TO_MERGE: f32 = 1.5;

/// Added to the count of articles, or in a new store all that two accounts share would seem common.
const ASSUMED_ARTICLES: f32 = 50.0;

/// Two matches or two fires are told in the same words, and differ in their names.
/// These shares of their closeness count.
const WITH_OTHER_NAMES: f32 = 0.12;
const WITH_HALF_THE_NAMES: f32 = 0.25;

const FEWEST_SHARED: usize = 3;

/// Two articles that share this much of their terms were written from one template.
const TEMPLATE_SHARE: f32 = 0.6;
const HOURS_BETWEEN_ISSUES: f32 = 12.0;

/// These bound the work for an article, however many there are.
const SEEN_PER_TERM: usize = 128;
const EVENTS_TRIED: usize = 6;
const MEMBERS_TRIED: usize = 12;

/// An event that an article could join.
pub(super) struct Candidate {
    pub(super) event: EventId,
    /// The closest of its articles.
    pub(super) nearest: Place,
    closeness: f32,
}

enum Pair {
    Close(f32),
    /// One site's articles share boilerplate and a house style, so their likeness shows nothing.
    SameSite,
    /// Two issues of a daily report, which are never one event.
    Series,
}

impl Window {
    /// The events that are close enough, the closest first.
    pub(super) fn events_for(&self, place: Place) -> Vec<Candidate> {
        let enough = self.enough(place);
        let candidate = |event: EventId| {
            let mut pairs = self.pairs(&[place], &event)?;
            let (_, nearest) = *pairs.iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
            pairs.retain(|(_, member)| {
                let pair = self.pair(&self[nearest].signature, &self[*member].signature);
                !matches!(pair, Pair::Close(closeness) if closeness < UNRELATED)
            });
            let closeness = mean(&pairs);
            (closeness >= enough).then_some(Candidate { event, nearest, closeness })
        };
        let mut found: Vec<_> = self.promising(place).into_iter().filter_map(candidate).collect();
        found.sort_by(|a, b| b.closeness.total_cmp(&a.closeness));
        found
    }

    /// Whether `own`, which the article at `place` has just joined, and `other` are one event.
    pub(super) fn are_one(&self, place: Place, own: &EventId, other: &EventId) -> bool {
        let members: Vec<_> = self.members(own).take(MEMBERS_TRIED).collect();
        self.pairs(&members, other).is_some_and(|pairs| mean(&pairs) >= TO_MERGE * self.enough(place))
    }

    fn enough(&self, place: Place) -> f32 {
        let crowd = self.count_near(&self[place].signature, MAX_HOURS_APART) as f32;
        (ENOUGH + MORE_WHEN_CROWDED * (crowd / FEW).max(1.0).ln()).min(ALWAYS_ENOUGH)
    }

    /// The events of the other sites' articles that share the most with this one, by the index alone.
    fn promising(&self, place: Place) -> Vec<EventId> {
        let (own, mut shared) = (&self[place].signature, HashMap::<Place, f32>::new());
        for term in &own.terms {
            let worth = term.weight() * self.rarity(*term).powi(2);
            for other in self.with_stem(term.stem()).iter().rev().take(SEEN_PER_TERM) {
                *shared.entry(*other).or_default() += worth;
            }
        }
        let score = |(other, worth): (Place, f32)| {
            let (event, signature) = (self[other].event.as_ref()?, &self[other].signature);
            (signature.site != own.site).then(|| (worth * fading(own, signature), event))
        };
        let mut scored: Vec<_> =
            shared.into_iter().filter_map(score).filter(|(score, _)| *score > 0.0).collect();
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
        let mut events = Vec::new();
        for (_, event) in scored {
            if !events.contains(event) {
                events.push(event.clone());
            }
            if events.len() == EVENTS_TRIED {
                break;
            }
        }
        events
    }

    /// How close each of `some` is to each of the event's latest articles. `None` if they cannot be one event.
    fn pairs(&self, some: &[Place], event: &EventId) -> Option<Vec<(f32, Place)>> {
        let mut pairs = Vec::new();
        for member in self.members(event).take(MEMBERS_TRIED) {
            for place in some {
                match self.pair(&self[*place].signature, &self[member].signature) {
                    Pair::Close(closeness) => pairs.push((closeness, member)),
                    Pair::SameSite => {}
                    Pair::Series => return None,
                }
            }
        }
        Some(pairs)
    }

    fn pair(&self, a: &Signature, b: &Signature) -> Pair {
        let in_both = |term: &Term| {
            let at = b.terms.binary_search_by_key(&term.stem(), |other| other.stem()).ok()?;
            Some((*term, b.terms[at]))
        };
        let shared: Vec<(Term, Term)> = a.terms.iter().filter_map(in_both).collect();
        let is_template = shared.len() as f32 >= TEMPLATE_SHARE * a.terms.len().max(b.terms.len()) as f32;
        let figures = |signature: &Signature| signature.terms.iter().filter(|term| term.is_figure()).count();
        let (figures, same_figures) =
            (figures(a).min(figures(b)), shared.iter().filter(|(term, _)| term.is_figure()).count());
        let is_filled_in_anew = is_template && figures >= 2 && 2 * same_figures < figures;
        if a.hours_from(b) >= HOURS_BETWEEN_ISSUES && (is_filled_in_anew || is_template && a.site == b.site) {
            return Pair::Series;
        }
        if a.site == b.site {
            return Pair::SameSite;
        }
        // Sister sites share boilerplate too, but it is in no title.
        let has_subject = shared.iter().any(|(a, b)| a.is_in_title() || b.is_in_title());
        if is_filled_in_anew || !has_subject || shared.len() < FEWEST_SHARED {
            return Pair::Close(0.0);
        }
        let share = match unknown_names(a, b).min(unknown_names(b, a)) {
            1.0.. => WITH_OTHER_NAMES,
            0.5.. => WITH_HALF_THE_NAMES,
            _ => 1.0,
        };
        let product: f32 =
            shared.iter().map(|(a, b)| a.weight() * b.weight() * self.rarity(*a).powi(2)).sum();
        Pair::Close(share * fading(a, b) * product / (self.length(a) * self.length(b)))
    }

    fn length(&self, signature: &Signature) -> f32 {
        signature.terms.iter().map(|term| (term.weight() * self.rarity(*term)).powi(2)).sum::<f32>().sqrt()
    }

    fn rarity(&self, term: Term) -> f32 {
        ((self.len() as f32 + ASSUMED_ARTICLES) / self.with_stem(term.stem()).len().max(1) as f32).ln()
    }
}

/// The share of the names in the title of `own` that `other` lacks.
fn unknown_names(own: &Signature, other: &Signature) -> f32 {
    let names = || own.terms.iter().filter(|term| term.is_titles_name());
    let is_unknown =
        |name: &&Term| other.terms.binary_search_by_key(&name.stem(), |term| term.stem()).is_err();
    names().filter(is_unknown).count() as f32 / names().count().max(1) as f32
}

fn mean(pairs: &[(f32, Place)]) -> f32 {
    pairs.iter().map(|(closeness, _)| closeness).sum::<f32>() / pairs.len().max(1) as f32
}

fn fading(a: &Signature, b: &Signature) -> f32 {
    let hours = a.hours_from(b);
    if hours > MAX_HOURS_APART as f32 { 0.0 } else { (-hours / FADING_HOURS).exp() }
}
