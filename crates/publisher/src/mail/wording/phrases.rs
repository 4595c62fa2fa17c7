//! The English and Norwegian that is understood. `ꙮ` is a domain or link; spaces count, except around `|`.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern;

const CRAWL: &str = "(?:crawl|scrap|spider|index|visit|fetch|access|harvest|hitting|collect|download|reading|\
    skrap|indekser|besøk|hent|innhent|gjennomsøk|kravl|høst|innsaml|samle|lese)\\w*";

const SITE_WORDS: &str = "(?:web ?)?sites?|domains?|shop|store|webshop|publication|newspaper|blog|\
    nettsted\\w*|nettstad\\w*|nettside\\w*|hjemmeside\\w*|domene\\w*|nettbutikk\\w*|nettavis\\w*|sidene våre|våre sider";

/// As in "do not crawl", where "not crawled" and "not crawling" would be complaints.
const DO_CRAWL: &str = "(?:crawl|scrape|spider|index|visit|fetch|access|harvest|collect|download|\
    (?:crawl|skrap|indekser|besøk|hent|innhent|gjennomsøk)(?:e|er)?)";

/// What may stand in "we do not want ... crawled". "To be removed from your index" may not.
const WHO_AND_WHAT: &str = "(?:(?:to|be|being|have|you|your|our|my|the|this|any|it|for|of|bots?|crawlers?|\\w+bot|\
    content|pages|articles|SITE|ꙮ|at|å|til|bli|blir|skal|dere|deres|du|vår|vårt|våre|boten|roboten|lenger) ){0,6}";

/// What may stand in "take ... down".
const SOMETHING: &str =
    "(?:(?:us|it|them|our|my|the|this|that|these|following|and|articles?|story|pages?|links?|SITE|ꙮ),? )";

fn words(alternatives: &str) -> Regex {
    let whole = format!(r"\b(?:{})\b", alternatives.replace(" | ", "|").replace("| ", "|"));
    pattern(
        &whole
            .replace("SOMETHING", SOMETHING)
            .replace("WHO_AND_WHAT", WHO_AND_WHAT)
            .replace("DO_CRAWL", DO_CRAWL)
            .replace("CRAWL", CRAWL)
            .replace("SITE", &format!("(?:{SITE_WORDS})")),
    )
}

macro_rules! phrases {
    ($($(#[$note:meta])* $name:ident = $text:expr;)*) => {
        $($(#[$note])* pub(super) static $name: LazyLock<Regex> = LazyLock::new(|| words($text));)*
    };
}

phrases! {
    /// The verb of a request. `refuse` carries its own subject, and `remove` may be about a site or a page.
    VERB = "(?<refuse>\
          (?:we|i) (?:do not|don't|no longer|never) (?:want|wish|consent|allow|permit|authori[sz]e) (?:WHO_AND_WHAT)CRAWL\
        | (?:we|i) (?:hereby |are |am )?opt(?:ing)?[ -]out\
        | you (?:are not|aren't) (?:allowed|permitted|authori[sz]ed) to CRAWL\
        | (?:vi|jeg|eg) (?:ønsker|ønskjer|vil|tillater|samtykker) (?:ikke|ikkje) (?:WHO_AND_WHAT)CRAWL\
        | (?:you|bot|crawler|\\w+bot|SITE|ꙮ) (?:must|should|shall) (?:not|no longer) (?:be )?CRAWL\
        | (?:we|i) (?:do not|don't|no longer) (?:want|wish) to be included\
        | (?:vi|jeg) reserverer (?:oss|meg) | (?:rather|prefer) (?:that )?you (?:didn't|did not) DO_CRAWL\
        )|(?<stop>\
          (?:stop|cease|quit|halt|discontinue|refrain|desist|block|prevent) (?:(?:from|all|any|the|your|further|of|and|desist|automated|automatic|future|immediately|bot|crawler|ꙮ|being|\\w+bot) ){0,4}CRAWL\
        | (?:do not|don't|dont|never|no longer|not to|not) DO_CRAWL | no more CRAWL\
        | (?:add|put) SOMETHING+?(?:to|on) (?:your|the) (?:opt[ -]?out|exclusion|block|do[ -]not[ -]crawl) ?list\
        | opt(?:ed)?[ -]?out | opt SOMETHING+?out | unsubscribe (?:us|our|ꙮ) | leave (?:us|ꙮ|(?:our|my) SITE) (?:out|alone)\
        | stop sending (?:your|the) (?:bot|crawler) | stop (?:your|the) (?:ro)?bot$ | (?:stopp|stans)e? (?:ro)?boten(?: deres)?$\
        | (?:stay|keep) (?:away from|off) | exclude | excluded | delist\
        | (?:slutt|slutte|slutter|slutt opp|stopp|stoppe|stopper|stans|stanse|stanser|avslutt|avslutte|la være|lar være) (?:(?:å|med|all|alle|videre|automatisk|umiddelbart|straks|deres) ){0,3}CRAWL\
        | (?:ikke|ikkje) DO_CRAWL | reserver|reservere|reservasjon|avmelding|utmelding|ekskluder|ekskludere\
        | (?:meld|melde|melder) (?:(?:oss|ꙮ) (?:av|ut)|av|ut)\
        )|(?<remove>\
          take[ -]?down | taken down | take SOMETHING+?(?:down|off) | remove | removed | removal | delete | deleted | unpublish\
        | stop (?:showing|displaying|summari[sz]ing) | slutte? å vise\
        | fjern|fjerne|fjerner|fjernet|fjernes|fjerning|slett|slette|sletter|slettet|slettes|sletting|(?:ta|tar|tatt) ned|avpubliser|avpublisere\
        )";

    /// What a request may have before its verb.
    LEAD = "please|pls|plz|kindly|hi|hello|hey|dear|team|also|and|so|therefore|now|just|immediately|urgent|\
        hereby|formally|respectfully|we|i|am|are|is|this|a|an|the|would|like|to|ask|asking|writing|\
        request|requesting|demand|require|insist|want|wish|need|needs|have|must|should|that|you|your|our|my|be|it|them|\
        these|following|for|of|notice|appreciate|grateful|bot|crawler|\\w+bot|SITE|articles?|story|links?|pages?|ꙮ|dmca|copyright|\
        hei|vennligst|venlegst|vær|så|snill|snille|og|også|derfor|nå|straks|umiddelbart|herved|vi|jeg|eg|ber|be|om|at|\
        dere|du|å|må|skal|vil|gjerne|ønsker|krever|krav|forespørsel|anmodning|få|ha|blir|bli|vår|vårt|våre|deres|\
        roboten|boten|denne|artikkel|artikkelen|saken|prefer|formal|officially|yes|ja|ver|være|vennlig|venleg|med|dette";

    /// Whom the sender speaks for, in the middle of a request.
    ON_BEHALF = "on behalf of (?:[^ ]+ ){1,5}?to";

    /// "You do not crawl us" names who acts, and so needs one of the words that ask.
    ACTOR = "we|i|you|your|it|is|are|have|bot|crawler|\\w+bot|vi|jeg|dere|du|roboten|boten|blir";
    ASKING = "please|pls|kindly|hereby|like|ask|asking|writing|request|requesting|demand|require|insist|want|wish|\
        need|needs|must|should|appreciate|grateful|notice|prefer|vennlig|venleg|vennligst|snill|snille|herved|ber|be|må|skal|vil|ønsker|krever";

    /// A request in the form of a question or a condition.
    POLITE = "(?:can|could|would|will) you|if you (?:could|would)|(?:kan|kunne|vil) (?:dere|du)|(?:om|hvis) (?:dere|du) (?:kan|kunne)|\
        (?:fint|flott) (?:om|hvis) (?:dere|du)";

    /// Where a request starts afresh in the middle of a sentence.
    OPENING = "please|vennligst|(?:we|i|vi|jeg) (?:(?:hereby|therefore|kindly|would|now) )*(?:ask|request|demand|like|want|ber|krever)";

    /// What follows gives a reason.
    REASON = "because|since|as (?:it|we|they|this)|it is|it's|otherwise|fordi|da (?:den|det|vi)";

    /// It asks for a pause or for another way of crawling.
    LIMIT = "faster|quicker|more (?:often|frequently)|at (?:this|that|the current|such a) (?:\\w+ )?(?:rate|pace|speed)|\
        (?:before|after|from) \\d+(?::\\d+)? ?(?:am|pm)|while|tonight|overnight|for the (?:next|coming|time being|moment)|\
        (?:on|this|next|over the|for the) (?:\\w+days?|weekends?|week|month)|in the (?:morning|afternoon|evening|daytime)s?|\
        oftere|raskere|fortere|mellom|mens|foreløpig|frem til|fram til|i (?:helg\\w*|natt|kveld|arbeidstid\\w*)|\
        denne (?:uk|helg|måned)\\w+|på \\w+dag(?:er|ene)?|de neste";

    /// It makes a request depend on something, or narrows it to less than a domain or an article.
    HEDGE = "if|unless|whether|until|when|how|why|what|might|maybe|perhaps|consider\\w*|thinking|wonder\\w*|question|\
        except|apart from|other than|only|temporar\\w+|for now|for (?:a|\\d+|two|three) \\w*(?: ?(?:day|week|month|hour|while))s?|\
        during|between|at night|at peak|next (?:week|month|year)|undo|cancel|revoke|reverse|instead|click|klikk|\
        hvis|dersom|inntil|når|hvordan|hvorfor|hva|kanskje|i stedet|vurderer|lurer|spørsmål|unntatt|bortsett|bare|kun|midlertidig|\
        om natten|på dagtid|angre\\w*|oppheve?";

    /// A greeting, thanks with a name, or asking for a receipt.
    COURTESY = "^(?:hi|hello|hey|dear|good (?:morning|afternoon|evening)|hei|hallo|kjære)(?: \\w+){0,3}(?:, |$)|how are you$\
        | (?:thanks|thank you|(?:best |kind )?regards|takk|mvh)(?:,? \\w+){0,3}$\
        | (?:(?:and|og|please|kindly|vennligst|can you|could you) )*(?:confirm|acknowledge|let (?:us|me) know|bekreft\\w*|gi beskjed)\
          (?: (?:receipt|this|(?:when|once|if|that) (?:(?:it|this|that) is )?(?:done|ok)))?$";

    RETRACTION = "never ?mind|just kidding|(?:sent|asked|wrote|opted) (?:\\w+ ){0,3}by mistake|changed (?:our|my) minds?|(?:ignore|disregard) (?:this|that|my|our|the)|\
        se bort fra|glem det|ombestemt";

    SITE = "SITE";
    OURSELVES = "(?:our|my|this|these|the following|vår|vårt|våre|min|mitt|dette|følgende) (?:\\w+ )?SITE|SITE (?:vår|vårt|våre|min|mitt)|siden vår|vår side|us|oss";
    OUR_CONTENT = "(?:our|my|vår|vårt|våre) (?:content|(?:web ?)?pages|articles|servers?|products|prices|material|data|\
        innhold|sider|artikler|produkter|priser)|(?:innholdet|sidene|artiklene|produktene|prisene) (?:vårt|våre)";
    SOMEONE_ELSE = "clients?|client's|customers?|their|his|her|competitors?|behalf|kunde\\w*|klient\\w*|vegne";

    /// It promises a list.
    LIST_AHEAD = "(?:following|these|følgende|disse) (?:\\w+ )?(?:SITE|articles|stories|links|urls|artik\\w+|saker|sakene|lenke\\w*)";

    /// In the label of a list's item, it sets that item apart from the others.
    SET_APART = "not|ikke|keep|stays?|correct\\w*|new|replace\\w*|behold\\w*|riktig\\w*|ny|nye|nytt";

    CRAWLING = "CRAWL";

    /// It stops a site, and removes a page.
    EXCLUDE = "exclude|excluded|delist|ekskluder|ekskludere";

    /// What follows says where a thing is, and not what it is.
    PLACE = "from|on|at|about|for us|fra|på|om|for oss";

    /// The words that may describe all that a site has.
    EVERYTHING = "CRAWL|all|any|every|each|the|our|my|of|and|or|it|this|now|immediately|please|everything|anything|further|more|\
        content|contents|web|pages?|articles?|stories|posts|news|data|materials?|texts?|information|prices?|pricing|products?|\
        urls?|links|magazine|paper|journal|activity|activities|requests|traffic|us(?:e|ing)|stor(?:e|ing)|copy(?:ing)?|summari[sz]\\w+|\
        alt|alle|noe|mer|flere|av|og|eller|inn|ut|ned|vår|vårt|våre|deres|nå|straks|umiddelbart|bruke?|lagre|\
        innhold\\w*|sider|sidene|artikler|artiklene|saker|sakene|nyheter|avis(?:a|en)|stoff|materiale|tekst\\w*|informasjon|pris\\w*|produkt\\w*";

    /// As in "any page".
    EACH = "(?:any|every|each) (?:page|article|story|post)";

    ONE_LINK = "url|link|lenken";

    /// Less than a whole site.
    PART = "article|story|page|post|piece|section|path|folder|directory|category|feed|sitemap|api|archive|images?|photos?|pictures?|\
        artikkel|artikkelen|saken|seksjon\\w*|bilde\\w*|arkiv\\w*";
    ARTICLES = "articles|stories|summary|summaries|posts|links?|artikler|artiklene|sakene|sammendrag\\w*|lenke\\w*";

    /// "It", "them" and the words that may end any request.
    PRONOUN = "it|them|this|these|that|please|now|immediately|at|once|right|away|thanks|request|of|from|your|the|app|\
        crawl|crawler|crawling|bot|index|list|asap|as|soon|possible|effective|\
        den|det|dem|denne|dette|disse|nå|straks|umiddelbart|takk|mot|fra|appen|deres|snarest|listen";

    /// The few other words that may follow the verb of a request.
    REMAINDER = "us|oss|story|post|saken|siden|service|\\w+bot|with|immediate|effect|permanently|completely|entirely|\
        quickly|today|without|permission";

    /// The words that may stand between two things of which the same is asked.
    JOINER = "and|or|also|as|well|plus|including|the|our|its|subdomains?|SITE|articles?|og|samt|eller|også";

    /// The words that may stand beside the items of a list.
    LISTING = "ꙮ|and|also|too|as|well|plus|the|same|goes|applies|for|to|our|my|these|this|that|they|it|is|are|\
        one|here|following|urls?|links?|articles?|address|addresses|SITE|subdomains|including|all|its|their|thanks|please|\
        og|også|samt|det|dette|samme|gjelder|er|vår|vårt|våre|følgende|lenke\\w*|artik\\w+|adresse\\w*|takk";
}

/// Whether `text` has no word outside `allowed`.
pub(super) fn consists_of(text: &str, allowed: &Regex) -> bool {
    consists_of_any(text, &[allowed])
}

pub(super) fn consists_of_any(text: &str, allowed: &[&Regex]) -> bool {
    let is_allowed =
        |word: &str| allowed.iter().any(|it| it.find(word).is_some_and(|found| found.len() == word.len()));
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    // "We'd" and "it's" count as "we" and "it".
    words.filter_map(|word| word.split('\'').find(|part| !part.is_empty())).all(is_allowed)
}
