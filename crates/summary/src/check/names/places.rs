//! A place and the word for its people are one name: China and Chinese, Russland and russisk.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::token::{Token, key};

const MIN_ROOT: usize = 4;

const PLACE_ENDINGS: &str = "a e o y ia ie ey en ien ium land on al istan";
const PEOPLE_ENDINGS: &str = "n an ian ean ese ish i ic ine er ern \
    sk ske ska isk iske iska esisk esiske ansk anske anska ere ar arar \
    isch ische ischen ischer isches esisch esische esischen anisch anische anischen esen aner \
    se ees ese aans aanse ais aise aises ois oise oises ien ienne iens iennes ain aine ains \
    ano ana anos anas es esa eses ense enses eno ena enos ino ina ani esi";

/// Each row names one place, in ways that no ending explains.
const IRREGULAR: [&str; 36] = [
    "us usa united_states america american americans amerika amerikansk amerikanske amerikanska amerikanische \
     amerikanischen vereinigten_staaten états_unis américain américaine estados_unidos eeuu estadounidense",
    "uk united_kingdom britain great_britain british briton britons storbritannia storbritannien britisk britiske \
     brittiska großbritannien britische britischen royaume_uni britannique reino_unido británico británica",
    "un united_nations fn uno onu vereinten_nationen nations_unies naciones_unidas",
    "eu ue european_union europäische_union europäischen_union union_européenne unión_europea",
    "uae united_arab_emirates emirati",
    "england english engelsk engelske engelska englische englischen angleterre anglais inglaterra inglés",
    "scotland scottish scots skottland skotsk skotske",
    "wales welsh",
    "ireland irish irland irsk irske irische",
    "france french frankrike frankrig fransk franske franska frankreich französische französischen franzosen français \
     française francia francés francesa",
    "germany german germans tyskland tysk tyske tyska deutschland deutsche deutschen allemagne allemand allemande \
     alemania alemán alemana",
    "netherlands holland dutch nederland nederlandsk nederlandske niederlande pays_bas",
    "spain spanish spaniard spania spansk spanske spanien espagne espagnol españa español",
    "portugal portuguese portugisisk portugisiske",
    "switzerland swiss sveits sveitsisk sveitsiske schweiz suisse suiza",
    "norway norwegian norwegians norge noreg norsk norske norska nordmenn nordmann norwegen norvège noruega",
    "sweden swedish swede swedes sverige svensk svenske svenska svensker schweden suède suecia",
    "denmark danish dane danes danmark dansk danske danska dänemark dänische dänischen",
    "finland finnish finns finsk finske finska",
    "iceland icelandic islandsk islandske",
    "poland polish poles polen polsk polske polska polnische polnischen pologne polonia",
    "greece greek greeks hellas gresk greske grekland grækenland griechenland griechische grèce grecia",
    "czechia czech czech_republic tsjekkia tsjekkisk",
    "turkey türkiye turkish turks tyrkia tyrkisk tyrkiske türkei türkische türkischen",
    "russia russian russians russland ryssland rusland russisk russiske ryska russie russe rusia ruso rusa",
    "china chinese kina kinesisk kinesiske kinesiska chine chinois chino",
    "philippines philippine filipino filipinos",
    "thailand thai",
    "myanmar burma burmese",
    "saudi_arabia saudi saudis",
    "peru peruvian",
    "congo congolese",
    "cyprus cypriot",
    "malta maltese",
    "laos lao laotian",
    "europe european europeans europa europeisk europeiske europäische europäischen européen europeo",
];

static ROWS: LazyLock<Vec<Vec<Vec<String>>>> = LazyLock::new(|| {
    let name = |written: &str| written.split('_').map(key).collect();
    IRREGULAR.iter().map(|row| row.split_whitespace().map(name).collect()).collect()
});

/// The places and peoples that an article names.
pub(super) struct Places {
    irregular: HashSet<&'static str>,
    place_roots: HashSet<String>,
    people_roots: HashSet<String>,
}

impl Places {
    pub(super) fn in_article(tokens: &[Token<'_>], is_english: bool) -> Self {
        // Only English gives a people a capital. Short names need one anywhere: "us" and "un" are words.
        let may_name = |token: &&Token<'_>| match token.key.len() {
            0..=3 => token.is_abbreviation(),
            _ => token.has_capital() || !is_english,
        };
        let keys: HashSet<&str> = tokens.iter().filter(may_name).map(|token| token.key.as_str()).collect();
        let has = |word: &String| keys.contains(word.as_str()) || keys.contains(format!("{word}s").as_str());
        let rows = ROWS.iter().filter(|row| row.iter().any(|name| name.iter().all(has)));
        let names = tokens.iter().filter(|token| token.has_capital());
        Self {
            irregular: rows.flatten().flatten().map(String::as_str).collect(),
            place_roots: names.flat_map(|token| place_roots(&token.key)).map(str::to_owned).collect(),
            people_roots: keys.iter().flat_map(|key| roots(key, PEOPLE_ENDINGS)).map(str::to_owned).collect(),
        }
    }

    pub(super) fn has(&self, key: &str) -> bool {
        [Some(key), key.strip_suffix('s')].into_iter().flatten().any(|key| self.irregular.contains(key))
            || roots(key, PEOPLE_ENDINGS).any(|root| self.place_roots.contains(root))
            || place_roots(key).any(|root| self.people_roots.contains(root))
    }
}

/// Whether it is a country or a people, as far as the table and the English endings show.
pub(super) fn may_be_one(key: &str) -> bool {
    let bare = key.strip_suffix('s').unwrap_or(key);
    is_listed(key)
        || is_listed(bare)
        || ["an", "ese", "ish", "ic", "i", "ia", "land"].iter().any(|ending| bare.ends_with(ending))
}

/// Whether it is a whole name in the table.
pub(super) fn is_listed(key: &str) -> bool {
    ROWS.iter().flatten().any(|name| name == &[key])
}

fn place_roots(key: &str) -> impl Iterator<Item = &str> {
    roots(key, PLACE_ENDINGS).chain([key])
}

/// With or without the s of a plural or a genitive.
fn roots<'a>(key: &'a str, endings: &'static str) -> impl Iterator<Item = &'a str> {
    let forms = [Some(key), key.strip_suffix('s')].into_iter().flatten().filter(|form| form.len() > MIN_ROOT);
    let roots =
        forms.flat_map(move |form| endings.split(' ').filter_map(move |ending| form.strip_suffix(ending)));
    roots.filter(|root| root.len() >= MIN_ROOT)
}
