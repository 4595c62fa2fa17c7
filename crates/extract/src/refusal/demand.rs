//! The words with which a paywall asks for a subscription, as opposed to an article telling of one.

use super::{after_opening, mentions};

const MAX_LINE_BYTES: usize = 400;
const MAX_OFFER_BYTES: usize = 60;

const BOX_NAMES: &str = "paywall|pay-wall|regwall|betalingsmur|subscriber-only|subscribers-only|\
    content-gate|article-gate|piano-offer|upgrade-cta|barrier|subscription-wall|subscribe-wall|\
    subscriber-wall|premium-wall|login-wall|locked-content|content-locked|article-locked|bezahlschranke|\
    betalvagg";

/// A demand opens a sentence with one of the first phrases, and goes on to one of the second.
const DEMANDS: [(&str, &str); 6] = [
    (COMMANDS, TO_READ_ON),
    (READING_ON, SUBSCRIBING),
    (THIS_ARTICLE, FOR_SUBSCRIBERS),
    ("already a subscriber|already a member", "access|to read|continue reading"),
    ("er du allerede abonnent|allerede abonnent|redan prenumerant", "tilgang|adgang|tillgång|for å lese"),
    (
        "you have reached|you've reached|you have read|you've read|you have used|you've used",
        "your limit|article limit|free article|free stories",
    ),
];
const COMMANDS: &str = "subscribe|sign in|sign up|log in|login|register|create a free account|\
    create an account|become a|upgrade|join|start your|kjøp|bli|logg inn|køb|bliv|log ind|logga in|\
    prenumerera|tilaa|abonnieren sie|jetzt abonnieren|melden sie sich an|abonnez-vous|connectez-vous|\
    suscríbete|suscríbase|hazte|regístrate|abbonati|assine|word abonnee|abonneer|wykup|подпишитесь|\
    оформите подписку";
const TO_READ_ON: &str = "to continue|continue reading|keep reading|to read|to unlock|for full access|\
    å lese|at læse|att läsa|lukeaksesi|weiterzulesen|weiterlesen|pour lire|lire la suite|seguir leyendo|\
    continuar|per leggere|para leer|para ler|te lezen|czytać dalej|читать дальше|дочитать";
const READING_ON: &str = "to continue|to keep reading|to read the|to read this|continue reading|\
    keep reading|want to read|want to keep reading|want to continue|read the full|read the rest|\
    vil du lese|for å lese|les hele|les videre|vil du læse|læs hele|vill du läsa|läs hela|\
    lesen sie diesen artikel|sie möchten weiterlesen|um weiterzulesen|il vous reste|pour lire|\
    para seguir leyendo|sigue leyendo|para continuar|per continuare|continua a leggere|verder lezen|\
    lees verder";
const SUBSCRIBING: &str = "subscri|sign in|log in|register|free account|free trial|abonn|abbona|prenumer|\
    logg inn|logga in| abo |suscr|assinante|assinatura|\
    become a member|membership|please upgrade|choose a plan|sign up|create an account";
const THIS_ARTICLE: &str = "this article|this story|this post|this content|this is a|the rest of this|\
    the full article|the full story|denne saken|denne artikkelen|denne artikel|den här artikeln|artikeln|\
    tämä artikkeli|tämä juttu|dieser artikel|dieser inhalt|cet article|la suite|article|este artículo|\
    este contenido|contenido|questo articolo|contenuto|conteúdo|este conteúdo|esta matéria|dit artikel|\
    dalsza część|ten artykuł|материал|статья";
const FOR_SUBSCRIBERS: &str = "for subscribers|to subscribers|for paid|to paid|for paying|for members|\
    to members|for our subscribers|to our subscribers|subscriber-only|subscribers-only|subscriber only|\
    member-only|members-only|premium article|premium story|is exclusive|is reserved for|\
    is only available to|for abonnenter|för prenumeranter|tilaajille|für abonnenten|aux abonnés|\
    à nos abonnés|para suscriptores|agli abbonati|para assinantes|voor abonnees|dla prenumeratorów|\
    dla subskrybentów|подписчикам|по подписке";

/// Openings that are a demand whatever follows.
const WHOLE_DEMANDS: &str = "unlock this article|unlock this story|become a paid subscriber|\
    exclusive to subscribers|for subscribers only|subscribers only|continue reading with a|\
    keep reading with a|weiterlesen mit|jetzt weiterlesen";
/// In languages that put the verb last, or no space between words.
const INNER_DEMANDS: &str = "この記事は会員限定|この記事は有料|続きを読むには|订阅后继续阅读|订阅后阅读|付费后阅读|पढ़ने के लिए सब्सक्राइब";

/// Weaker phrases, which count only inside an element whose class or id names a paywall.
const OFFERS: &str = "subscribe|subscription|abonn|abbona|suscr|assine|assinante|assinatura|prenumer|\
    tilaa|подпис|订阅|会員|구독";
const FREE_OFFERS: &str = "newsletter|nyhetsbrev|nyhedsbrev|nieuwsbrief|podcast|youtube|to comment|\
    comments|the conversation|the discussion";

pub(crate) fn is_box_name(names: &str) -> bool {
    let names = names.to_ascii_lowercase();
    names
        .split(' ')
        .any(|name| mentions(name, BOX_NAMES) && !mentions(name, "no-|non-|nopay|not-|free|false"))
}

/// Whether a line tells the reader to subscribe, as opposed to reporting that readers must.
pub(crate) fn demands_subscription(line: &str, in_named_box: bool) -> bool {
    if line.len() > MAX_LINE_BYTES {
        return false;
    }
    let line = line.to_lowercase().replace('’', "'");
    let mut rest = line.as_str();
    line.split_inclusive(['.', '!', '?']).any(|sentence| {
        let onwards = rest.trim_start().trim_start_matches(['¿', '¡']).trim_start_matches("please ");
        rest = &rest[sentence.len()..];
        let goes_on_to = |wanted| {
            move |tail: &str| mentions(tail, wanted) && (in_named_box || !is_free_offer(sentence, tail))
        };
        DEMANDS
            .iter()
            .any(|&(openings, wanted)| after_opening(onwards, openings).is_some_and(goes_on_to(wanted)))
            || after_opening(onwards, WHOLE_DEMANDS).is_some()
            || mentions(sentence, INNER_DEMANDS)
            || (in_named_box && is_offer(sentence))
    })
}

/// A paywall may list newsletters among its benefits, but only after it has made its demand.
fn is_free_offer(sentence: &str, onwards: &str) -> bool {
    let is_demand_made = mentions(sentence, TO_READ_ON) && mentions(sentence, SUBSCRIBING)
        || mentions(sentence, FOR_SUBSCRIBERS);
    mentions(if is_demand_made { sentence } else { onwards }, FREE_OFFERS)
}

/// The box may hold the article itself, which may tell of somebody's subscribers.
fn is_offer(sentence: &str) -> bool {
    let is_report = sentence.contains("subscribers") && !mentions(sentence, "only|for subscribers|exclusive");
    sentence.len() <= MAX_OFFER_BYTES && mentions(sentence, OFFERS) && !is_report
}
