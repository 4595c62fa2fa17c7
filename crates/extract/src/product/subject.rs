//! Which product the page is about. A page may describe it several times.

use super::Doubt;
use super::candidate::{Candidate, LinkTarget};
use super::graph::Syntax;
use super::page::{NameMatch, words};

/// Every description of the page's own product, the most trusted first.
pub(super) fn choose(candidates: Vec<Candidate>) -> Result<Vec<Candidate>, Doubt> {
    let doubt = if candidates.is_empty() { Doubt::NoProductData } else { Doubt::OtherProducts };
    let shows_many =
        candidates.iter().filter(|it| !it.is_secondary && it.target == LinkTarget::OtherPage).count() > 2;
    let (tags, mut candidates): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .filter(|candidate| is_eligible(candidate, shows_many))
        .partition(|candidate| candidate.syntax == Syntax::OpenGraph);
    if candidates.iter().any(|candidate| !candidate.is_secondary && candidate.is_priced()) {
        candidates.retain(|candidate| !candidate.is_secondary);
    }

    let best = candidates.iter().rev().max_by_key(|candidate| (rank(candidate), candidate.is_priced()));
    let is_sole = |syntax| candidates.iter().filter(|candidate| candidate.syntax == syntax).count() == 1;
    let one_each = is_sole(Syntax::JsonLd) && is_sole(Syntax::Markup);
    let belongs: Vec<bool> =
        candidates.iter().map(|it| best.is_some_and(|best| is_same(best, it, one_each))).collect();
    let has_rival = best.is_some_and(|best| {
        let mut others = candidates.iter().zip(&belongs).filter(|(_, belongs)| !**belongs);
        others.any(|(other, _)| rank(other) == rank(best) && other.is_priced() == best.is_priced())
    });

    let mut subject: Vec<Candidate> = candidates
        .into_iter()
        .zip(belongs)
        .filter(|(_, belongs)| *belongs && !has_rival)
        .map(|(it, _)| it)
        .collect();
    subject.sort_by_key(|candidate| candidate.syntax);
    // OpenGraph tags describe the page itself, so they need no evidence.
    subject.extend(tags);
    if subject.is_empty() { Err(doubt) } else { Ok(subject) }
}

/// `shows_many` says that the page shows several products that have pages of their own.
fn is_eligible(candidate: &Candidate, shows_many: bool) -> bool {
    match (candidate.is_secondary, candidate.target) {
        (true, LinkTarget::ThisPage) => true,
        (true, LinkTarget::Unknown) => candidate.name_match == NameMatch::Exact,
        (true, LinkTarget::OtherPage) => false,
        // A product's address is often an older or shorter one than the page's.
        (false, LinkTarget::OtherPage) => {
            candidate.name_match >= if shows_many { NameMatch::Exact } else { NameMatch::Partial }
        }
        (false, _) => true,
    }
}

fn rank(candidate: &Candidate) -> u8 {
    let target = match candidate.target {
        LinkTarget::OtherPage => 0,
        LinkTarget::Unknown => 2,
        LinkTarget::ThisPage => 4,
    };
    let name_match = match candidate.name_match {
        NameMatch::None => 0,
        NameMatch::Partial => 1,
        NameMatch::Exact => 3,
    };
    target + name_match + 2 * u8::from(candidate.is_main_entity)
}

/// Whether `other` describes `best` again, or one of its variants.
fn is_same(best: &Candidate, other: &Candidate, one_each: bool) -> bool {
    fn equal<T: PartialEq>(a: &Option<T>, b: &Option<T>) -> bool {
        a.is_some() && a == b
    }
    let (a, b) = (&best.facts, &other.facts);
    if std::ptr::eq(best, other)
        || equal(&a.sku, &b.sku)
        || equal(&a.gtin, &b.gtin)
        || equal(&best.group, &other.group)
    {
        return true;
    }
    if other.target == LinkTarget::OtherPage
        && best.target != LinkTarget::OtherPage
        && best.syntax == other.syntax
    {
        return false;
    }
    let both_here = best.target == LinkTarget::ThisPage && other.target == LinkTarget::ThisPage;
    let parameters = |it: &Candidate| Some(it.variants.first()?.facts.address.as_ref()?.parameters.clone());
    let are_variants = both_here && parameters(best).zip(parameters(other)).is_some_and(|(a, b)| a != b);
    let price =
        |it: &Candidate| it.variants.first().and_then(|variant| variant.pricing.price.as_ref().ok().copied());
    let in_two_syntaxes = best.syntax != other.syntax;

    match (a.name.as_deref().map(words), b.name.as_deref().map(words)) {
        (Some(a), Some(b)) if a == b || are_variants => true,
        // Review widgets describe the product again, under their own name for it and with no offer.
        _ if both_here && !(best.is_priced() && other.is_priced()) => true,
        (Some(a), Some(b)) if one_each => {
            a.contains(&b) || b.contains(&a) || both_here || equal(&price(best), &price(other))
        }
        (Some(_), Some(_)) => both_here && in_two_syntaxes,
        _ => one_each || both_here || equal(&best.id, &other.id),
    }
}
