//! Mail as people write it. Each case is `subject | body`, from editor@avis.no, with `\n` as written.

mod conditions;
mod scope;

use proptest::prelude::*;

use super::*;

fn reading(case: &str) -> Reading {
    let (subject, body) = case.split_once('|').unwrap_or(("", case));
    read(
        subject.trim(),
        body.trim(),
        "editor@avis.no".parse().ok().as_ref(),
        &["bot.example".parse().unwrap()],
    )
}

fn clear(reading: &Reading) -> String {
    let names = reading.targets.iter().map(|target| match target {
        Target::OptOut(domain) => domain.to_string(),
        Target::Takedown(url) => url.to_string(),
    });
    names.collect::<Vec<_>>().join(" ")
}

/// Each case must ask clearly for exactly its targets, and need a person exactly if `waits`.
#[track_caller]
fn check<'a>(waits: bool, cases: impl IntoIterator<Item = (&'a str, &'a str)>) {
    let wrong = cases.into_iter().filter_map(|(case, wanted)| {
        let found = reading(case);
        (clear(&found) != wanted || found.doubts.is_empty() == waits)
            .then(|| format!("{case:?}\n    gave [{}] {:?}", clear(&found), found.doubts))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_request_that_names_nothing_is_about_the_senders_domain() {
    let cases = [
        "please stop crawling our site",
        "Hi,\n\nPLEASE STOP CRAWLING OUR WEBSITE!!\n\nThanks,\nKari",
        "Could you please stop scraping our website?",
        "Hello, can you stop crawling us? Please confirm when done.",
        "We would like to opt out.",
        "We wish to opt out of your crawler.",
        "We hereby request that you cease and desist from crawling our site.",
        "We do not want our site to be crawled.",
        "We don't want your bot to visit our pages.",
        "Do not crawl our site.",
        "We ask that you do not index our content.",
        "Please remove our site from your index.",
        "Please remove us.",
        "Please exclude our domain from ExampleBot.",
        "Please add us to your opt-out list.",
        "I'd appreciate it if you could stop crawling our site.",
        "We never agreed to this, so stop crawling our site.",
        "Your bot sends too many requests, so please stop crawling us as quickly as possible.",
        "Please stop crawling our site and let us know when it is done.",
        "We have not agreed to this and we ask you to stop crawling our site.",
        "Our site should not be crawled.",
        "This is an opt-out request.",
        "Kindly take our site off your list.",
        "We no longer wish to be included.",
        "Please stop crawling our site.\n\nKari Nordmann\nEditor\nwww.partner.no",
        "Stop crawling our site |",
        "Opt-out |",
        "Opt-out request | Please stop crawling our site.",
        "Re: your bot | Please stop crawling our site.",
        "Hei,\n\nVennligst slutt å crawle nettstedet vårt.\n\nMvh\nKari",
        "Kan dere slutte å besøke sidene våre?",
        "Vi ønsker ikke at dere crawler nettsiden vår.",
        "Vi ønsker å reservere oss mot crawling.",
        "Vi reserverer oss mot innhenting av vårt innhold.",
        "Ikke indekser nettstedet vårt.",
        "Vi ber om at dere stopper all crawling av vår nettside.",
        "Vennligst fjern oss fra listen deres.",
    ];
    check(false, cases.map(|case| (case, "avis.no")));
}

#[test]
fn domains_and_links_are_found_in_the_subject_and_the_body() {
    check(
        false,
        [
            ("Opt out avis.no |", "avis.no"),
            ("Opt-out | sport.avis.no\nmat.avis.no", "sport.avis.no mat.avis.no"),
            ("sport.avis.no | Please stop crawling this site.", "sport.avis.no"),
            ("Please stop crawling a.no, blad.se and c.co.uk.", "a.no blad.se c.co.uk"),
            ("Please stop crawling these:\n\n- a.no\n- https://b.no/\n3. *.c.no\n\nKari", "a.no b.no c.no"),
            ("Stop crawling a.no. The same goes for b.no.", "a.no b.no"),
            ("Please stop crawling https://www.avis.no/nyheter/1.", "avis.no"),
            ("Please stop crawling our site (https://avis.no/en/).", "avis.no"),
            ("Please stop crawling avis.no <http://avis.no/>", "avis.no"),
            ("Please opt avis.no out.", "avis.no"),
            ("Please remove avis.no from your crawler.", "avis.no"),
            ("We would like avis.no to be removed from your index.", "avis.no"),
            ("Vennligst meld avis.no av.", "avis.no"),
            ("Slutt å crawle blåbær.no.", "xn--blbr-roah.no"),
            (
                "We are writing to you to formally and respectfully ask you to stop\ncrawling avis.no.",
                "avis.no",
            ),
            ("Reservasjon: avis.no |", "avis.no"),
        ],
    );
}

#[test]
fn a_takedown_is_of_the_link_alone() {
    let link = "https://avis.no/a/1";
    check(
        false,
        [
            ("Please take down https://avis.no/a/1.", link),
            ("Takedown request | https://avis.no/a/1", link),
            ("Takedown: https://avis.no/a/1 |", link),
            ("Please remove this article from your app:\n\n<https://avis.no/a/1>", link),
            ("Please remove this article from avis.no: https://avis.no/a/1", link),
            (
                "Please remove https://eur01.safelinks.protection.outlook.com/?url=https%3A%2F%2Favis.no%2Fa%2F1&x=1",
                link,
            ),
            ("Kan dere fjerne denne artikkelen? https://avis.no/a/1", link),
            ("Vi ber om at https://avis.no/a/1 blir slettet.", link),
            ("Vennligst ta ned avis.no/a/1", link),
            ("Remove https://avis.no/a_(1) (today)", "https://avis.no/a_(1)"),
            (
                "Remove these links:\nhttps://avis.no/1\nhttps://avis.no/?p=2",
                "https://avis.no/1 https://avis.no/?p=2",
            ),
            (
                "Please stop crawling sport.avis.no and take down https://avis.no/a/1",
                "sport.avis.no https://avis.no/a/1",
            ),
        ],
    );
}

#[test]
fn quotes_signatures_and_our_own_address_are_not_requests() {
    let asks = [
        "Please stop crawling our site.\n-- \nKari, other.no",
        "Please stop crawling our site.\n\nBest regards,\nKari\nhttps://other.no / twitter.com/kari\nIf this is not for you, please delete it.",
        "Please stop crawling our site.\n\nMed vennlig hilsen Kari\nwww.other.no",
        "Please stop crawling our site.\n\nOn Mon, 1 Jun 2026 at 10:00, Ola <ola@x.no>\nwrote:\n> Stop crawling other.no",
        "Den 1. juni 2026 kl. 10:00 skrev Ola <ola@x.no>:\n> Stop crawling other.no\n\nSlutt å crawle oss.",
    ];
    check(false, asks.map(|case| (case, "avis.no")));
    check(false, [("Stop crawling a.no\n\nRegards\nKari\n\nPS: also stop crawling b.no", "a.no b.no")]);
    let quotes = [
        "Re: Stop crawling avis.no | Thanks!",
        "SV: Opt out avis.no |",
        "Noted.\n\n> Please stop crawling avis.no",
        "See below.\n\n-----Original Message-----\nPlease stop crawling avis.no",
        "Se under.\n\nFra: Ola\nSendt: mandag\n\nSlutt å crawle avis.no",
        "FYI\n\n---------- Forwarded message ---------\nPlease stop crawling avis.no",
        "On Monday, Ola wrote:\nPlease stop crawling avis.no",
        "Nice bot.\n-- \nPlease do not crawl our site",
    ];
    check(true, quotes.map(|case| (case, "")));
}

#[test]
fn negations_questions_and_conditions_wait_for_a_person() {
    let cases = [
        "",
        "Hello, what is this bot?",
        "Please don't stop crawling avis.no",
        "Please do not remove our site.",
        "Do not, for any reason, stop crawling us.",
        "We do not want to opt out.",
        "We don't want you to stop crawling avis.no.",
        "We are not asking you to take down https://avis.no/a/1",
        "No need to remove https://avis.no/a/1",
        "Why did you stop crawling avis.no?",
        "Why did you stop crawling avis.no",
        "Did you stop crawling avis.no",
        "Your bot seemed to stop crawling our site last week.",
        "You do not crawl our site.",
        "How do we opt out?",
        "Can we opt out later?",
        "Can you tell me how to opt out?",
        "Could you not stop crawling us?",
        "avis.no not indexed |",
        "Not crawling our site |",
        "Removed https://avis.no/a/1 |",
        "The opt-out link on avis.no is broken.",
        "We do not want to be removed from your index.",
        "It is not that we want you to stop crawling us.",
        "Your bot is crawling our site too fast. Please stop.",
        "Please stop.",
        "Please stop crawling our sitemap.",
        "Please stop crawling old.avis.no and crawl avis.no instead.",
        "Please stop crawling the old one, we have moved to avis.no.",
        "We moved from old.avis.no to avis.no. Please stop crawling it.",
        "We may opt out.",
        "We will opt out if this goes on.",
        "If the load stays high, please stop crawling our site.",
        "Please stop crawling our site so often.",
        "Please stop crawling our site between 8 and 16.",
        "Please stop crawling us, but only on Sundays.",
        "Please stop crawling avis.no, except sport.avis.no.",
        "Please stop crawling avis.no but not sport.avis.no.",
        "Please stop crawling our archive.",
        "Please stop crawling https://avis.no/sport/",
        "Please stop crawling /admin on our site.",
        "Please stop crawling our client's site.",
        "Stop crawling avis.no. Just kidding!",
        "Please cancel our opt-out.",
        "Please remove avis.no from the opt-out list.",
        "Please remove us from your mailing list.",
        "Please remove the article about the mayor from avis.no.",
        "Please remove my name from https://avis.no/a/1",
        "Please remove the article.",
        "Opt out avis.no | Never mind, we are happy.",
        "Opt out avis.no | What happens if we do this?",
        "Opt out avis.no | Actually we do not want to opt out.",
        "Opt-out? |",
        "Question about opt-out | Hi",
        "Opt-out | We read your page on this with interest and have nothing to add.",
        "Our neighbour wrote: stop crawling avis.no",
        "Ikke slutt å crawle avis.no",
        "Slutt ikke å crawle avis.no",
        "Ikke fjern https://avis.no/a/1",
        "Vi ønsker ikke å reservere oss.",
        "Vi vil ikke at dere slutter å crawle avis.no.",
        "Hvordan kan vi reservere oss?",
        "Hvis vi vil melde oss av, hva gjør vi",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn a_clear_request_stands_while_the_rest_of_its_mail_waits() {
    check(
        true,
        [
            ("Please take down https://avis.no/1 and stop crawling it.", "https://avis.no/1"),
            ("Please stop crawling our site and delete our articles.", "avis.no"),
            ("We have retracted https://avis.no/a/1. Please take it down.", "https://avis.no/a/1"),
            ("Please delete https://avis.no/a/1, but you may keep crawling our site.", "https://avis.no/a/1"),
            ("Please take down https://avis.no/a/1. We do not want to opt out.", "https://avis.no/a/1"),
            (
                "We have retracted https://avis.no/a/1. Please remove it from your service.",
                "https://avis.no/a/1",
            ),
            ("We published https://avis.no/a/1 by mistake. Please take it down.", "https://avis.no/a/1"),
            ("Your bot is hammering our servers. Stop crawling.", "avis.no"),
            ("Please stop crawling our site, otherwise we will block you.", "avis.no"),
            ("Sorry to bother you, but please stop crawling our site.", "avis.no"),
            ("Please stop crawling our site, it is causing too much load.", "avis.no"),
            ("Please stop crawling avis.no because we move house in May.", "avis.no"),
            ("Vi liker appen, men slutt å crawle avis.no.", "avis.no"),
            (
                "I found bot@bot.example at https://bot.example/about. Please stop crawling our site.",
                "avis.no",
            ),
            (
                "Please take down https://avis.no/1. The correction is at https://avis.no/2.",
                "https://avis.no/1",
            ),
        ],
    );
}

#[test]
fn too_long_a_mail_or_list_waits_for_a_person() {
    let many: Vec<_> = (0..=MAX_TARGETS).map(|number| format!("s{number}.avis.no")).collect();
    let long = format!("Stop crawling us. {}", "La la. ".repeat(MAX_WORDING_CHARS / 6));
    check(true, [(format!("Stop crawling {}", many.join(", ")).as_str(), ""), (&long, "")]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(5), ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_and_none_asks_for_anything_once_quoted(
        text in "(stop crawling |remove |but |not |please |a\\.no|https://a\\.no/|ꙮ|İ|[.?,;:<(\n ]|\\PC){0,30}",
    ) {
        reading(&text);
        let quoted: String = text.lines().map(|line| format!("> {line}\n")).collect();
        prop_assert!(read("", &quoted, "editor@avis.no".parse().ok().as_ref(), &[]).targets.is_empty());
    }
}
