//! Whether an item is new, from a schema.org name or from the words that marketplaces use.

use super::Condition;
use super::page::words;

/// The first match holds, so that "Used - like new" is not new.
#[rustfmt::skip]
const PHRASES: [(Condition, &[&str]); 4] = [
    (Condition::Damaged, &[
        "damagedcondition", "damaged", "for parts", "defective", "defekt", "skadet", "skadad", "viallinen", "gallað",
    ]),
    (Condition::Refurbished, &[
        "refurbishedcondition", "refurbished", "renewed", "reconditioned", "remanufactured", "renovert", "renoverad",
        "rekonditionerad", "renoveret", "istandsat", "kunnostettu", "generalüberholt", "reconditionné",
        "ricondizionato", "reacondicionado",
    ]),
    (Condition::Used, &[
        "usedcondition", "used", "pre owned", "preowned", "second hand", "secondhand", "like new", "as new", "open box",
        "very good", "good", "acceptable", "brukt", "som ny", "begagnad", "begagnat", "brugt", "käytetty", "notað",
        "notaður", "gebraucht", "wie neu", "occasion", "comme neuf", "usato", "usado", "como nuevo",
    ]),
    (Condition::New, &[
        "newcondition", "new", "ny", "nytt", "nyt", "uusi", "nýtt", "nýr", "neu", "neuf", "nuovo", "nuevo", "nieuw",
    ]),
];

pub(super) fn parse(text: &str) -> Option<Condition> {
    let text = words(text).replace(" never used ", " new ").replace(" not used ", " new ");
    let has = |phrase: &&str| text.contains(&format!(" {phrase} "));
    PHRASES.iter().find(|(_, phrases)| phrases.iter().any(has)).map(|(condition, _)| *condition)
}
