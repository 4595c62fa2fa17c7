//! A request is granted for what it asks: no more, and whatever surrounds it.

use super::check;

#[test]
fn a_takedown_never_becomes_an_opt_out() {
    let cases = [
        "Please remove from your site https://avis.no/a/1",
        "Please remove this from your website: https://avis.no/a/1",
        "Please remove the following from our site: https://avis.no/a/1",
        "Please remove this for us: https://avis.no/a/1",
        "Vennligst fjern følgende fra nettsiden deres: https://avis.no/a/1",
        "Please exclude https://avis.no/a/1 from your app.",
        "Please exclude this URL: https://avis.no/a/1",
        "Please stop showing https://avis.no/a/1",
    ];
    check(false, cases.map(|case| (case, "https://avis.no/a/1")));
}

#[test]
fn a_pause_a_part_or_an_undoing_is_no_opt_out() {
    let cases = [
        "Please do not crawl our site faster than once a minute.",
        "Please do not crawl avis.no before 6am.",
        "Please stop crawling avis.no on Monday, we have maintenance.",
        "Please stop crawling avis.no, sport.avis.no and mat.avis.no this weekend.",
        "Please stop crawling avis.no for the next two days.",
        "Please stop crawling avis.no while we migrate.",
        "Please stop crawling avis.no over HTTP, use HTTPS.",
        "Ikke crawl avis.no mellom 08 og 16.",
        "Slutt å crawle avis.no i helgen.",
        "Vennligst ikke crawl avis.no oftere enn hver time.",
        "Please stop crawling paywalled articles on avis.no.",
        "Please stop crawling the comments on avis.no.",
        "Please stop downloading PDFs from our site.",
        "Please stop crawling this URL: https://avis.no/a/1",
        "Please stop crawling https://avis.no/a/1 only.",
        "Please exclude https://avis.no/sport/",
        "Please stop crawling our staging site.",
        "Please stop crawling the following domains:",
        "Please remove the comments about us.",
        "Please remove the last sentence of https://avis.no/a/1",
        "Please remove the author's email from https://avis.no/a/1",
        "Please remove avis.no from your exclusion list.",
        "Please remove our site from your do-not-crawl list.",
        "Vennligst fjern avis.no fra reservasjonslisten.",
        "Please remove us from CC.",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn a_cited_request_or_a_newsletters_footer_is_no_request() {
    let cases = [
        "A reader sent us this:\n\n\"Please stop crawling avis.no\"\n\nOdd.",
        "Your page says to write “please stop crawling our site”. Nice idea.",
        "Read our spring offers at avis.no today.\n\nTo opt out, click here.",
        "Read our many spring offers today.\n\nOpt out",
        "Read our many spring offers today.\n\nOpt out: https://avis.no/optout?id=1",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn courtesies_and_disclaimers_do_not_hold_a_request_back() {
    let cases = [
        "Please stop crawling avis.no.\n\nThis email and any attachments are confidential. If you are not the intended recipient, please delete it.",
        "Please stop crawling avis.no.\n\nKari\nblad.no\n\nCONFIDENTIALITY NOTICE: If you have received this by mistake, delete it.",
        "Slutt å crawle avis.no.\n\nDenne e-posten er konfidensiell. Hvis du ikke er rett mottaker, vennligst slett den.",
        "Please stop crawling avis.no\n\nKari Nordmann | Editor | Avis AS\nblad.no",
        "Please stop crawling avis.no. Let me know if that is OK.",
        "Hi, how are you?\n\nPlease stop crawling avis.no.",
        "Good morning,\n\nThank you.\nPlease stop crawling avis.no.",
        "I am writing on behalf of Avis AS to request that you stop crawling avis.no with immediate effect.",
        "We would prefer that you not crawl our site.",
        "We'd rather you didn't crawl our site.",
        "Please cease all automated crawling of avis.no immediately.",
        "Please stop crawling our web pages.",
        "Please do not crawl any page on avis.no.",
        "Please stop fetching and storing articles from avis.no.",
        "Please stop crawling our site without permission.",
        "Please add us to your \"do not crawl\" list.",
        "Unsubscribe avis.no |",
        "Kan dere være så snill å slutte å crawle nettsiden vår?",
        "Vær vennlig å slutte å crawle avis.no",
        "Fint om dere slutter å crawle avis.no.",
        "Vi ber med dette om at dere stanser all innhenting fra avis.no.",
        "Vi ber dere om å slutte å hente innhold fra avis.no.",
        "Vennligst stopp roboten deres.",
        "Ver venleg og slutt å crawle nettstaden vår.",
        "Slutt å crawle siden vår.",
    ];
    // The bar would part a subject from its body.
    let cases = cases.map(|case| if case.contains("Editor") { format!("|{case}") } else { case.to_owned() });
    check(false, cases.iter().map(|case| (case.as_str(), "avis.no")));
}

#[test]
fn a_list_is_read_past_its_labels_rules_and_thanks() {
    check(
        false,
        [
            ("Please stop crawling these domains:\n------\na.no\nb.no\n------\nc.no", "a.no b.no"),
            ("OPT-OUT REQUEST\n------\nPlease stop crawling sport.avis.no.", "sport.avis.no"),
            ("Please stop crawling a.no.\n\nThanks!\n\nAlso, please stop crawling b.no.", "a.no b.no"),
        ],
    );
    let kept = "Please remove these links:\n- Draft: https://avis.no/1\n- Keep: https://avis.no/2";
    check(true, [(kept, "https://avis.no/1")]);
}
