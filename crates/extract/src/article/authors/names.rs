//! A byline's words to the names in it.

use crate::article::headline::letters;
use crate::article::one_line;
use crate::date;

const MAX_NAME_CHARS: usize = 100;
const MAX_NAME_WORDS: usize = 6;

/// What comes before the names, longer phrases first.
const OPENINGS: &str = "story and photos by|text and photos by|words and pictures by|text und fotos|text und foto|\
    tekst og foto|text och foto|written by|posted by|published by|reported by|reporting by|story by|words by|text by|\
    article by|analysis by|by|authors|author|geschrieben von|verfasst von|ein beitrag von|ein artikel von|\
    text von|von|autorin|autoren|autor|autore|auteur|écrit par|publié par|par|escrito por|publicado por|por|\
    scritto da|a cura di|di|geschreven door|door|skrevet av|skrevet af|av|af|tekst|text|oleh|автор|текст|文|作者";
/// How a blog's footer opens, which names the author after the date or the section.
const FOOTERS: &str = "this entry was |this post was |this article was written |posted in |posted on |\
    dieser beitrag wurde |dette innlegget ble |dette indlæg blev |det här inlägget |dit bericht werd ";
/// Before a colon or "by", these credit someone who did not write it.
const CREDITS: &str = "foto|fotos|fotograf|photo|photos|photograph|photographs|photography|pictures|bild|bilder|\
    video|illustration|illustrations|illustrasjon|grafik|grafikk|graphics|editing|edited";
/// These also open surnames, but are then followed by one word.
const PARTICLES: [&str; 4] = ["von", "di", "af", "door"];
/// Between two names.
const JOINS: [&str; 9] = ["and", "&", "und", "og", "och", "et", "with", "и", "ja"];
/// These are also found inside names, as in "Ortega y Gasset".
const WEAK_JOINS: [&str; 5] = ["y", "e", "i", "en", "a"];
/// What follows these is a date, a place or an employer.
const ENDINGS: &str = "on|in|for|at|am|für|le|updated|published|posted|last|via|aus|unter";
const JOBS: &str = "editor|reporter|correspondent|writer|journalist|columnist|contributor|producer|director|\
    manager|analyst|critic|founder|ceo|president|professor|specialist|expert|photographer|redakteur|\
    redakteurin|korrespondent|korrespondentin|journaliste|phd|md|rd|rdn|mba|ms|msc|mph|rn|cfp|cpa|jd|esq";
/// After a person and a comma, these show an employer.
const OUTLETS: &str = "press|presse|news|agency|newswire|wire|times|daily|tribune|herald|journal|gazette|magazine|\
    media|radio|tv|network|bureau|staff|zeitung|university";
/// These open a job or an employer that follows a name with no comma.
const JOB_OPENINGS: &str = "staff|senior|contributing|associated|ap";
const COMPANIES: [&str; 8] = ["gmbh", "ltd", "llc", "inc", "ag", "kg", "verlag", "plc"];
const PLACEHOLDERS: &str = "admin|administrator|webmaster|unknown|anonymous|none|null|undefined|author|authors|\
    by|user|superuser|guest|na|editor|abouttheauthor|follow|share";

/// The names in several bylines, without repeats.
pub(super) fn in_all<'a>(bylines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in bylines.flat_map(in_byline) {
        if !names.iter().any(|known| letters(known) == letters(&name)) {
            names.push(name);
        }
    }
    names
}

/// What follows "By" or its like, if the line opens so.
pub(super) fn after_by(line: &str) -> Option<&str> {
    OPENINGS.split('|').find_map(|opening| {
        let rest = line.get(opening.len()..).filter(|rest| rest.starts_with([' ', ':', '：']))?;
        let is_surname = PARTICLES.contains(&opening) && !rest.trim().contains(' ') && !rest.starts_with(':');
        (line[..opening.len()].to_lowercase() == opening && !is_surname)
            .then(|| rest.trim_start_matches([' ', ':', '：']))
    })
}

/// What follows "by" in "This entry was posted in News on 3 March by Ann Berg. Bookmark it."
pub(super) fn in_footer(line: &str) -> Option<&str> {
    let opens =
        |opening: &str| line.get(..opening.len()).is_some_and(|start| start.to_lowercase() == opening);
    let line = FOOTERS.split('|').any(opens).then_some(line)?;
    let (_, rest) = [" by ", " von ", " av ", " af ", " door "].iter().find_map(|by| line.rsplit_once(by))?;
    let after_a_word = |at: &usize| rest[..*at].chars().rev().take_while(|it| it.is_alphabetic()).count() > 1;
    Some(rest.match_indices('.').map(|(at, _)| at).find(after_a_word).map_or(rest, |end| &rest[..end]))
}

fn before_credits(line: &str) -> &str {
    let is_credit = |rest: &&str| {
        let (word, after) = rest.split_at(rest.find(|it: char| !it.is_alphabetic()).unwrap_or(rest.len()));
        (after.starts_with(':') || after.starts_with(" by ")) && is_one_of(word, CREDITS)
    };
    let credits = line.match_indices([' ', '/']).map(|(at, _)| &line[at + 1..]).find(is_credit);
    credits.map_or(line, |credits| line[..line.len() - credits.len()].trim_end_matches([' ', '/', ',', ';']))
}

fn is_job(word: &str) -> bool {
    is_one_of(word, JOBS)
        || word.strip_suffix(['s', 'S']).is_some_and(|one| one.len() > 4 && is_one_of(one, JOBS))
}

/// As in "ANN BERG AP Sports Writer".
fn without_job<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let ends_with_one = words.last().is_some_and(|last| is_job(last) || is_one_of(last, OUTLETS));
    let opens = |at: &usize| is_one_of(words[*at], JOB_OPENINGS);
    let follows_a_name =
        |at: &usize| *at > 1 && !JOINS.contains(&words[at - 1]) && !is_one_of(words[at - 1], "the");
    (0..words.len())
        .find(opens)
        .filter(|at| ends_with_one && follows_a_name(at))
        .map_or(words, |at| &words[..at])
}

pub(super) fn is_company(name: &str) -> bool {
    name.split(' ').skip(1).any(|word| COMPANIES.contains(&letters(word).as_str()))
}

fn in_byline(byline: &str) -> Vec<String> {
    let Some(line) = one_line(byline).map(|line| without_brackets(&line)) else { return Vec::new() };
    let line = before_credits(after_by(&line).unwrap_or(&line));
    let line = date::all_in(line, None).next().map_or(line, |found| &line[..found.span.start]);
    let line = [" | ", " - ", " – ", " — ", "•", "·"]
        .iter()
        .fold(line, |line, mark| line.split_once(mark).map_or(line, |(before, _)| before));
    if is_company(line) && !line.contains(',') {
        return name(line).into_iter().collect();
    }
    let mut names: Vec<String> = Vec::new();
    for (index, piece) in line.split([',', ';', '、', '，']).flat_map(|piece| piece.split(" / ")).enumerate()
    {
        let words: Vec<&str> = piece.split_whitespace().filter(|word| !is_address(word)).collect();
        let end = words.iter().skip(1).position(|word| {
            is_one_of(word, ENDINGS)
                && word.len() > 1
                && (word.len() > 3 || word.starts_with(char::is_lowercase))
        });
        let words = without_job(&words[..end.map_or(words.len(), |end| end + 1)]);
        // After a person come a job, a town or a degree, and then the employer.
        let follows_person = index > 0 && names.last().is_some_and(|name| name.contains(' '));
        match (words, names.last_mut()) {
            ([suffix], Some(last)) if is_one_of(suffix, "jr|sr|ii|iii|inc|ltd|llc") => {
                *last = format!("{last}, {suffix}")
            }
            ([_], _) if follows_person => {}
            _ if index > 0 && words.iter().any(|word| is_job(word)) => break,
            // The next author may follow an employer: "Ann Berg, Harbour News and Ola Vik".
            _ if follows_person => {
                let is_outlet = |words: &[&str]| {
                    words.first() == Some(&"The") || words.iter().any(|word| is_one_of(word, OUTLETS))
                };
                let people = split_at_joins(words).into_iter().filter(|words| !is_outlet(words));
                names.extend(people.filter_map(|words| name(&words.join(" "))));
            }
            _ => names.extend(split_at_joins(words).iter().filter_map(|words| name(&words.join(" ")))),
        }
        if end.is_some() {
            break;
        }
    }
    // "Berg, Ann" is one person, and "dpa, afp" are two agencies.
    let is_word = |name: &String| {
        !name.contains(' ') && name.starts_with(char::is_uppercase) && name.ends_with(char::is_lowercase)
    };
    match &names[..] {
        [family, given] if line == format!("{family}, {given}") && names.iter().all(is_word) => {
            vec![format!("{given} {family}")]
        }
        _ => names,
    }
}

fn split_at_joins<'a>(words: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    let pieces =
        words.split(|word| JOINS.iter().any(|join| word.eq_ignore_ascii_case(join) && *word != "Ja"));
    let split_weakly = |words: &'a [&'a str]| {
        let join = (2..words.len().saturating_sub(2)).find(|&at| WEAK_JOINS.contains(&words[at]));
        join.map_or(vec![words], |at| vec![&words[..at], &words[at + 1..]])
    };
    pieces.flat_map(split_weakly).collect()
}

fn name(words: &str) -> Option<String> {
    let name = words.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '.');
    // A stop after a whole word ends the sentence, and one after "Jr" or an initial belongs to the name.
    let is_whole_word = |rest: &&str| rest.chars().rev().take_while(|it| it.is_alphabetic()).count() > 3;
    let name = name.strip_suffix('.').filter(is_whole_word).unwrap_or(name);
    let is_name = name.chars().filter(|letter| letter.is_alphabetic()).count()
        > name.matches(char::is_numeric).count().max(1)
        && name.chars().count() <= MAX_NAME_CHARS
        && (name.split(' ').count() <= MAX_NAME_WORDS || is_company(name))
        && !name.contains(['<', '>', '{', '=', '#'])
        && !is_one_of(name, PLACEHOLDERS);
    is_name.then(|| name.to_owned())
}

fn is_one_of(word: &str, words: &str) -> bool {
    let word = letters(word);
    words.split('|').any(|known| known == word)
}

fn is_address(word: &str) -> bool {
    word.contains("//") || word.contains('@') || word.starts_with('/') || word.starts_with("www.")
}

/// They hold initials, a job or an address.
fn without_brackets(line: &str) -> String {
    let mut depth = 0_usize;
    let outside = line.chars().filter(|letter| {
        let was = depth;
        match letter {
            '(' | '（' | '[' => depth += 1,
            ')' | '）' | ']' => depth = depth.saturating_sub(1),
            _ => {}
        }
        was + depth == 0
    });
    outside.collect::<String>().trim().to_owned()
}
