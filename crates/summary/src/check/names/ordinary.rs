//! Words that have a capital without being anyone's name.

use crate::check::numbers::is_number_word;
use crate::text::{Language, List};

/// A writer may add these to a name, and the checker reads them with the rest of the sentence.
pub(super) static TITLES: List = List::new(
    "mr mrs ms miss dr prof professor sir dame lord lady president vice prime minister secretary senator sen governor \
     gov representative rep congressman congresswoman mayor chancellor judge justice attorney general gen chief \
     officer detective sheriff sergeant sgt captain capt lieutenant lt colonel col pope bishop rev reverend king queen \
     prince princess coach director chairman chair ambassador commissioner speaker ceo cfo mp pm \
     herr frau m mme monsieur madame señor señora sr sra don doña i ii iii iv jr tv ai pc gps dna ok inc ltd",
);

/// What an institution, a region or an occasion is called. It may well be the right word for what the article describes.
pub(super) static KINDS: List = List::new(
    "administration government ministry department office agency council committee commission court supreme congress \
     senate house parliament assembly party police army navy force forces guard university college school hospital \
     church museum bank company group foundation association union institute center centre service act bill law state \
     states county city island islands river street airport republic kingdom north south east west northern southern \
     eastern western central national federal international world war cup league games day eve awards festival \
     internet god earth christmas easter monday tuesday wednesday thursday friday saturday sunday january february \
     march april may june july august september october november december democrat democrats democratic republican \
     republicans muslim muslims islam islamist catholic jews nazi nazis gobierno estado congreso état assemblée governo",
);

/// Words that news opens a sentence with, and that the lists of stop words lack.
static OPENERS: List = List::new(
    "amid access analysts authorities buyers citing clients consumers costs critics current customers demand details \
     drivers earlier employees executives experts fans finally future given instead lastly officials people prices \
     prior readers revenue rivals roughly sales shares staff support today tomorrow yesterday tonight multiple numerous \
     additional initial later local locals concerns efforts reports plans \
     likevel dessuten dessutan derfor difor dermed derimot deretter imidlertid samtidig samstundes ifølge ifølgje \
     tidligere tidlegare senere seinare flere fleire langs blant gjennom utenfor innenfor selve sjølv slike dersom \
     ettersom grunnet både hele heile nesten rundt nylig totalt videre vidare tross trass allerede fortsatt framleis \
     neste nye store ifølge enligt dessutom samtidigt däremot trots desuden ligeledes \
     laut zudem trotzdem dennoch allerdings insgesamt zuvor künftig derzeit bislang zunächst anschließend inzwischen \
     désormais ensuite toutefois cependant asimismo además finalmente",
);

/// Endings that few names have, with the fewest letters of an ordinary word: Kelly and Italy have too few.
const ENDINGS: [(Language, usize, &str); 9] = [
    (Language::English, 5, "ing ed"),
    (
        Language::English,
        7,
        "ly ers ors ents ists tion tions sion sions ment ness ity ities ous ive ful able ical ance ence",
    ),
    (
        Language::Nordic,
        7,
        "ing ingen inga inger ingar ingene ingane ingarna else elsen elser sjon sjonen sjoner tion tionen het heten hed \
         heden heit ende ande lig lige ligt leg lege isk iske iska skap skapet ment mentet erne erna arna ene ane ere \
         eren aren vis",
    ),
    (
        Language::German,
        6,
        "ung ungen heit heiten keit keiten schaft schaften tion tionen tät nis nisse nissen ment mente ismus isten \
         innen ende enden lich liche lichen isch ische ischen ige igen weise",
    ),
    (Language::Dutch, 7, "ing ingen heid heden tie ties lijk lijke ers"),
    (Language::French, 7, "tion tions sion ment ments ité ités eurs ance ence ants ées iques"),
    (
        Language::Spanish,
        7,
        "ción ciones sión mente miento dad dades dores ados adas idos ando iendo istas antes",
    ),
    (Language::Portuguese, 7, "ção ções mente mento dade dades dores ados adas ando istas"),
    (Language::Italian, 7, "zione zioni mente mento menti ità tori"),
];

/// After one of these, a name may be that of a place or a body which the article only implies.
pub(super) static BEFORE_A_PLACE: List = List::new(
    "the a an in at from to of across near on via into outside throughout within \
     i på fra frå från til till ved av af den det de het een van naar uit le la \
     les l un une à au aux en du des d dans el los las del al o os as em no na do da il lo gli di nel della",
);

pub(super) static SPEAKING: List = List::new(
    "said says told tells wrote writes added adds sa sier seier sade säger sagde siger sagte sagt zei zegt dit déclaré \
     dijo dice disse diz detto",
);

pub(super) fn opens_sentences(folded: &str, language: Language) -> bool {
    language.is_stop_word(folded) || OPENERS.has(folded) || is_number_word(folded, language)
}

pub(super) fn has_an_ordinary_ending(folded: &str, language: Language) -> bool {
    let mut rows =
        ENDINGS.iter().filter(|(one, letters, _)| *one == language && folded.chars().count() >= *letters);
    rows.any(|(.., endings)| endings.split_whitespace().any(|ending| folded.ends_with(ending)))
}

/// A Nordic institution is a noun with its article at the end: Stortinget, Riksdagen.
pub(super) fn may_be_definite(folded: &str, language: Language) -> bool {
    let bare = folded.strip_suffix('s').unwrap_or(folded);
    language == Language::Nordic
        && bare.len() >= 7
        && ["et", "en", "a", "ene", "ane", "erne"].iter().any(|ending| bare.ends_with(ending))
        && !bare.ends_with("sen")
}
