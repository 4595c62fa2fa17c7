//! What the words and names around a date say that it is the date of.

use crate::refusal::mentions;

const PUBLICATION: &str = "publi|posted|written|created|released|issued|submitted|filed|added on|veröffentlich|\
    geschrieben|verfasst|erstellt|erschienen|gepostet|eingestellt|eingetragen|meldung vom|mitteilung vom|\
    beitrag vom|artikel vom|beitrag wurde am|eintrag wurde am|artikel wurde am|posté|écrit|rédigé|mis en ligne|\
    paru le|escrito|postado|pubbli|scritto|inserito|geplaatst|geschreven|skrevet|udgivet|oprettet|postat|skriven|\
    julkaistu|dodano|napisan|vydáno|zveřejněno|objavljeno|közzétéve|yayın|опубликов|опубліков|δημοσι|公開|投稿|\
    配信|发布|發布|发表|입력|등록|نشر|פורסם|प्रकाशित|প্রকাশ";
const CHANGE: &str = "update|modifi|edited|revised|reviewed|last change|aktualis|geändert|änderung|bearbeitet|\
    stand:|stand vom|oppdatert|endret|opdateret|uppdaterad|ändrad|päivitetty|mis à jour|mise à jour|\
    actualiz|atualiz|aggiorna|bijgewerkt|gewijzigd|aktualiz|güncelle|обновл|оновл|更新|수정|تحديث|עודכן|अपडेट|আপডেট";
/// These count only as whole words.
const OTHER: &str = "retrieved|accessed|abgerufen|consulté|deadline|frist|expires|gültig|born|geboren|gestorben|\
    joined|registriert|termin|termine|beginn|starts|ends|when:|wann:|today is|heute ist|hoy es|taken on|\
    file photo|archivbild|archivfoto";
/// Words that tie a date to an event or a period when they come just before it.
const SPANS: [&str; 12] =
    ["bis", "until", "till", "to", "au", "ab", "seit", "since", "from", "zum", "und", "and"];
/// How far before a date its label may start.
const REACH_BYTES: usize = 70;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Label {
    Publication,
    Change,
    /// An event, a deadline, a visit to a source.
    Other,
}

/// By the nearest telling word before the date, or else by one that follows it, as German's verb does.
pub(super) fn in_words(before: &str, after: &str) -> Option<Label> {
    let before =
        before[before.floor_char_boundary(before.len().saturating_sub(REACH_BYTES))..].to_lowercase();
    let stem = before.trim_end().trim_end_matches(['-', '–']).trim_end();
    // The first day of "3.–5. Mai".
    let is_range = stem.len() < before.trim_end().len()
        && stem.rsplit(' ').next().is_some_and(|day| day.trim_end_matches('.').parse::<u8>().is_ok());
    if is_range || stem.rsplit(' ').next().is_some_and(|word| SPANS.contains(&word)) {
        return Some(Label::Other);
    }
    let last = |phrases: &str| {
        let starts = phrases.split('|').filter(|it| before.contains(it));
        let starts = starts.filter_map(|it| before.rfind(it).map(|at| (at, at + it.len())));
        let is_word = |&(at, end): &(usize, usize)| {
            !before[..at].ends_with(char::is_alphabetic) && !before[end..].starts_with(char::is_alphabetic)
        };
        starts.filter(|span| phrases != OTHER || is_word(span)).map(|(at, _)| at).max()
    };
    let kinds = [(PUBLICATION, Label::Publication), (CHANGE, Label::Change), (OTHER, Label::Other)];
    let nearest = kinds.into_iter().filter_map(|(phrases, label)| Some((last(phrases)?, label)));
    nearest.max_by_key(|(at, _)| *at).map(|(_, label)| label).or_else(|| {
        let after = after[..after.floor_char_boundary(REACH_BYTES)].to_lowercase();
        let has_own_date = after.contains(|letter: char| letter.is_ascii_digit());
        (!has_own_date && mentions(&after, "veröffentlicht|geschrieben|gepostet|erstellt|配信|公開"))
            .then_some(Label::Publication)
    })
}

/// Blog themes call a post's only date both `published` and `updated`.
pub(super) fn in_names(names: &str) -> Option<Label> {
    // WordPress gives this to every post.
    let names = &names.replace("status-publish", "");
    if mentions(names, "publish|pubdate|pub-date|pub_date|publication|created|dc:date") {
        Some(Label::Publication)
    } else if mentions(names, "update|modif|lastmod|edited") {
        Some(Label::Change)
    } else if mentions(
        names,
        "entry-date|entrydate|post-date|postdate|post_date|posted|article-date|news-date",
    ) {
        Some(Label::Publication)
    } else {
        mentions(names, "event-|event_|eventdate|startdate|enddate|dtstart|dtend|birth|expir")
            .then_some(Label::Other)
    }
}

pub(super) fn is_date_name(names: &str) -> bool {
    mentions(names, "date|datum|time|publish|posted|created|fecha|dato|tarih|tanggal")
        && !mentions(names, "timeline|status-publish")
}

pub(super) fn is_byline_name(names: &str) -> bool {
    mentions(names, "meta|byline|author|autor|info|submitted|detail")
}
