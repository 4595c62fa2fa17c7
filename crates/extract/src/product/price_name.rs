//! Names such as `Sale Price` or `Medlemspris (inkl. mva)`, which say what kind of price an amount is.

use super::page::words;

/// What a price's name says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct PriceName {
    pub(super) kind: PriceKind,
    pub(super) vat_included: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum PriceKind {
    /// Today's price, whether or not it is reduced.
    Current,
    /// The price when there is no sale.
    Standard,
    Sale,
    List,
    Member,
    Business,
}

// Every list has English, Norwegian, Swedish, Danish, Finnish and Icelandic words, and a few German ones.
#[rustfmt::skip]
const KINDS: [(PriceKind, &[&str]); 6] = [
    (PriceKind::Current, &[
        "", "current", "now", "online", "web", "selling", "nå", "nett", "nu", "nuvarande", "aktuell", "nuværende",
        "nykyinen", "myynti", "verkko", "vef", "private", "consumer", "privat", "kuluttaja", "nonmember", "nonmembers",
        "ikkemedlem", "ikkemedlemmer", "ickemedlem", "ickemedlemmar",
    ]),
    (PriceKind::Standard, &[
        "standard", "regular", "normal", "ordinary", "full", "base", "usual", "ordinær", "ordinaer", "ord", "vanlig",
        "ordinarie", "almindelig", "alm", "normaali", "norm", "perus", "vakio", "almennt", "fullt", "venjulegt",
        "staðal", "staðlað",
    ]),
    (PriceKind::Sale, &[
        "sale", "offer", "special", "specialoffer", "discount", "discounted", "reduced", "campaign", "promo",
        "promotion", "promotional", "deal", "clearance", "outlet", "tilbud", "salg", "kampanje", "rabatt", "rabattert",
        "nedsatt", "spesial", "rea", "kampanj", "erbjudande", "extra", "rabatterat", "sänkt", "udsalg", "kampagne",
        "nedsat", "rabat", "tarjous", "ale", "alennus", "alennettu", "kampanja", "tilboð", "útsölu", "afsláttar",
        "lækkað",
    ]),
    (PriceKind::List, &[
        "list", "recommended", "recommendedretail", "suggestedretail", "original", "old", "was", "previous", "before",
        "compareat", "før", "veil", "veiledende", "liste", "opprinnelig", "tidligere", "gammel", "rek",
        "rekommenderat", "tidigare", "ursprung", "ursprungligt", "vejl", "vejledende", "oprindelig", "suositus",
        "lista", "alkuperäinen", "ohje", "fyrra", "áður", "leiðbeinandi",
    ]),
    (PriceKind::Member, &[
        "member", "membership", "club", "clubmember", "loyalty", "medlem", "medlemmer", "medlemmar", "klubb", "klub",
        "kundeklubb", "kundklubb", "kundeklub", "klubbmedlem", "jäsen", "jäsenille", "klubi", "kantaasiakas",
        "meðlima", "meðlimi", "félaga", "klúbb", "vildar", "mitglieder",
    ]),
    (PriceKind::Business, &[
        "business", "b2b", "trade", "company", "corporate", "wholesale", "bedrift", "bedrifter", "firma", "proff",
        "engros", "företag", "erhverv", "virksomhed", "yritys", "yrityksille", "tukku", "fyrirtækja", "fyrirtæki",
        "heildsölu",
    ]),
];
const PRICE: [&str; 7] = ["price", "pris", "priset", "hinta", "verð", "verd", "preis"];
/// Other words need "price" beside them: `Standard`, `Regular` and `Business` alone name variants.
const LIST_ALONE: [&str; 5] = ["rrp", "msrp", "srp", "uvp", "ovh"];
const SALE_ALONE: [&str; 7] = ["sale", "onsale", "tilbud", "rea", "erbjudande", "tarjous", "tilboð"];
#[rustfmt::skip]
const FILLERS: [&str; 16] = [
    "for", "för", "fyrir", "til", "till", "our", "your", "vår", "vårt", "vores", "din", "ditt", "only", "customer",
    "customers", "kunder",
];
const VAT: [&str; 8] = ["vat", "tax", "gst", "mva", "moms", "alv", "vsk", "mwst"];
#[rustfmt::skip]
const WITH: [&str; 12] = [
    "incl", "inc", "including", "included", "with", "inkl", "inklusive", "med", "m", "sis", "sisältää", "með",
];
#[rustfmt::skip]
const WITHOUT: [&str; 17] = [
    "excl", "ex", "exc", "excluding", "excluded", "without", "plus", "eks", "ekskl", "eksklusive", "exkl", "exklusive",
    "uten", "utan", "uden", "ilman", "án",
];

impl PriceName {
    /// `None` unless the whole name is about the price. It may repeat the name of its `product`.
    pub(super) fn parse(name: &str, product: Option<&str>) -> Option<Self> {
        let mut text = words(name);
        if let Some(product) = product.map(words).filter(|product| !product.is_empty()) {
            text = text.replacen(&product, " ", 1);
        }
        let all: Vec<&str> = text.split_whitespace().collect();
        let has = |list: &[&str]| all.iter().any(|word| list.contains(word));
        let names_vat = has(&VAT);
        let is_about_vat = |word: &str| {
            [&VAT[..], &WITH, &WITHOUT].iter().any(|list| list.contains(&word))
                || word.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_aside = |word: &str| FILLERS.contains(&word) || names_vat && is_about_vat(word);
        let rest: String = all.iter().copied().filter(|word| !is_aside(word)).collect();
        // Finnish shops write "alv 0 %".
        let is_without = has(&WITHOUT) || has(&["0"]) || name.contains('+');
        let vat_included = (names_vat && (is_without || has(&WITH))).then_some(!is_without);
        match rest.as_str() {
            "verotonhinta" => Some(Self { kind: PriceKind::Current, vat_included: Some(false) }),
            "verollinenhinta" => Some(Self { kind: PriceKind::Current, vat_included: Some(true) }),
            "" => vat_included.map(|_| Self { kind: PriceKind::Current, vat_included }),
            rest => kind(rest).map(|kind| Self { kind, vat_included }),
        }
    }
}

/// `letters` has no spaces, since the Nordic languages write these names as one word or two.
fn kind(letters: &str) -> Option<PriceKind> {
    let beside_price = |word: &&str| letters.strip_suffix(word).or_else(|| letters.strip_prefix(word));
    let is = |stem: &str, stems: &[&str]| {
        stems.contains(&stem)
            || stem.strip_suffix('s').is_some_and(|it| !it.is_empty() && stems.contains(&it))
    };
    let mut stems = PRICE.iter().filter_map(beside_price);
    match stems.find_map(|stem| KINDS.iter().find(|(_, stems)| is(stem, stems))) {
        Some((kind, _)) => Some(*kind),
        None if LIST_ALONE.contains(&letters) => Some(PriceKind::List),
        None => SALE_ALONE.contains(&letters).then_some(PriceKind::Sale),
    }
}
