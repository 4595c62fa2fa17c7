//! Drafts against short articles: what passes, what is a doubt and what fails.

use super::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Verdict {
    Passes,
    Doubted,
    Fails,
}
use Verdict::{Doubted, Fails, Passes};

fn verdict(findings: &Findings) -> Verdict {
    match (&findings.faults[..], &findings.doubts[..]) {
        ([], []) => Passes,
        ([], _) => Doubted,
        _ => Fails,
    }
}

#[track_caller]
fn expect(wanted: Verdict, cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|(summary, text)| {
        let findings =
            check(None, summary, &Source::new("", "The Ledger", &format!("{text}\n§ § §\nx")), None);
        (verdict(&findings) != wanted).then(|| format!("{summary} {findings:?}"))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "not {wanted:?}:\n{}", wrong.join("\n"));
}

#[track_caller]
fn expect_of(text: &str, wanted: Verdict, summaries: &[&str]) {
    expect(wanted, &summaries.iter().map(|summary| (*summary, text)).collect::<Vec<_>>());
}

#[test]
fn one_amount_may_be_written_in_many_ways() {
    expect(
        Passes,
        &[
            ("$4.2m", "it is 4,200,000 dollars"),
            ("25", "it is twenty-five"),
            ("₹2.5 lakh", "it is Rs. 2,50,000"),
            ("12%", "it is 12 per cent"),
            ("3.5", "3,50"),
            ("५०", "50"),
            ("a million", "it is 1,000,000"),
            ("the 3rd", "on the third of May"),
            ("5% or 7%", "from 5 to 7 per cent"),
            ("$4 or $5", "it is $4-5"),
            ("4 million", "it is 4 to 5 million"),
            ("12 %", "um 12 Prozent"),
            ("₹50", "५० रुपये"),
            ("400.000 kroner", "det er 400 000 kroner"),
            ("1,2 millioner", "det er 1 200 000"),
            (
                "5 uker, 25 dager og 342 båter",
                "det er fem uker, femogtyve dager og tre hundre og førtito båter",
            ),
            ("37 båtar och 2 000 bilar", "det är trettiosju båtar och tvåtusen bilar"),
            ("75 både", "der er femoghalvfjerds både på havet"),
            ("21 und 3 Mio.", "es sind einundzwanzig und drei Millionen"),
            ("92 bateaux", "il y a quatre-vingt-douze bateaux dans le port"),
            ("85 barcos y el 10%", "hay ochenta y cinco barcos en el puerto y el diez por ciento"),
            ("tolv båter", "det er 12 båter"),
        ],
    );
}

#[test]
fn a_number_that_may_follow_from_the_article_is_a_doubt() {
    expect(
        Doubted,
        &[
            ("about 400,000", "it is 410,000"),
            ("more than $1 million", "it is $1.4m"),
            ("nearly 75%", "it is 73.8%"),
            ("17 people", "it hurt 12 sailors and 5 guests"),
            ("20% of them", "it is one in five of them"),
            ("50% of them", "it is half of them"),
            ("up 25%", "it rose from 80 to 100"),
            ("after 35 years", "it opened in 1990. It closed in 2025"),
            ("in two cities", "it is in the north and the south"),
            ("at 3 pm", "it is at 15:00"),
            ("in 2020", "in the 2019-20 season"),
            ("500,000", "it is half a million"),
            ("30%", "it is on 30 June"),
            ("of covid-19", "it is the coronavirus"),
        ],
    );
}

#[test]
fn another_value_scale_or_currency_fails() {
    expect(
        Fails,
        &[
            ("40", "it is 400 and 2040"),
            ("31 June", "it is on 30 June"),
            ("25% lower", "it is 2.5% lower"),
            ("140,000", "it is 410,000"),
            ("4 billion", "it is 4 million"),
            ("4 milliarder", "det er 4 millioner"),
            ("€9", "it is $9"),
            ("3%", "it is 3 percentage points"),
            ("2.1.4", "it is 2.1.3"),
            ("the X200", "it is the X100"),
            ("forty boats", "it has 400 boats"),
            ("førti båter", "det er fjorten båter"),
            ("vierzig Boote", "es sind vierzehn Boote"),
            ("17 people", "it hurt 12 sailors. The boat is 5 years old"),
        ],
    );
}

#[test]
fn a_converted_unit_is_a_doubt_and_a_wrong_conversion_fails() {
    expect(
        Doubted,
        &[
            ("6.2 miles", "it is 10 km"),
            ("about six miles", "it is 10km"),
            ("176 pounds", "it is 80 kg"),
            ("62 mph", "it is 100 km/h"),
            ("247 acres", "it is 100 hectares"),
            ("86°F", "it is 30 degrees"),
            ("14 degrees Fahrenheit", "it is -10C"),
            ("10 miles", "it is 10 km"),
        ],
    );
    expect(
        Fails,
        &[("8.2 miles", "it is 10 km"), ("6.2 kg", "it is 10 km"), ("6.2 miles", "it is 10 boats")],
    );
    expect(Passes, &[("ten kilometres", "it is 10km"), ("86 degrees", "it is 86°F")]);
}

#[test]
fn a_sign_that_is_lost_or_added_is_a_doubt() {
    expect(Doubted, &[("5 degrees", "it is -5 degrees"), ("−7%", "it is 7%"), ("$8m", "it is (-$8m)")]);
    expect_of("it is -5 degrees", Passes, &["minus five degrees", "5 degrees below zero", "−5°C"]);
    expect(
        Passes,
        &[("19", "it is covid-19"), ("9", "it is 5-9"), ("9", "it is 5 -9"), ("9", "it is - 9 of them")],
    );
}

#[test]
fn the_search_for_a_numbers_origin_is_bounded() {
    let sum = "it hurt 120 sailors and 53 guests.";
    expect_of(&format!("{} {sum}", "It is 7. ".repeat(998)), Doubted, &["173"]);
    expect_of(&format!("{} {sum}", "It is 7. ".repeat(1000)), Fails, &["173"]);
    expect_of(sum, Doubted, &[&"173 hurt, ".repeat(20)]);
    expect_of(sum, Fails, &[&"173 hurt, ".repeat(21)]);
}

#[test]
fn the_search_for_a_quotation_is_bounded() {
    let text = format!("{} and stop", "row on ".repeat(3000));
    let quotation = |parts: usize| format!("“{}stop”", "row … ".repeat(parts - 1));
    expect_of(&text, Passes, &[&quotation(20)]);
    expect_of(&text, Doubted, &[&quotation(21), "“row to the far shore”"]);
    expect_of("we do not sail, and we can't row, but we do often sail", Passes, &["“we do … sail”"]);
    expect_of("we do not sail, and we can't row", Fails, &["“we do … sail”"]);
}

#[test]
fn english_names() {
    let text = "Owners in China, Australia and the United Kingdom pay a higher price from 30 June, said chief \
        executive Mara Johnston. The WHO and the French government object, as does Raúl Okafor of the Harbour Board.";
    let passing = [
        "However, Chinese owners pay more.",
        "Additionally, U.K. and British owners pay more, as Australians do.",
        "Investors said that France objects.",
        "Affected owners pay more from Jun. 30, CEO Johnston said.",
        "The World Health Organization objects, Mr. Raul Okafor said.",
        "Owners Are Paying Higher Prices",
    ];
    expect_of(text, Passes, &passing);
    let doubted = [
        "Boeing will pay more.",
        "Ahmed said so.",
        "Austria pays more.",
        "Owners in Glasgow pay more.",
        "Owners pay more, Mara Johnson said.",
        "Owners pay more, Mara Okafor said.",
        "US owners pay more.",
        "Owners pay more from Monday.",
        "Owners Face Steeper Tariffs",
        "Owners pay more, said Mara Lena Johnston.",
        "Owners pay more, as UK Tories wanted.",
        "Owners pay more, as the Harbour Administration wanted.",
        "Owners in Australia, Texas and China pay more.",
        "Owners objected on Twitter.",
    ];
    expect_of(text, Doubted, &doubted);
    let failing = [
        "Owners pay more, Mara Lindgren said.",
        "Owners pay more, said Halloran.",
        "Owners pay more, said President Lena Johnston.",
        "Owners pay more, said Mara Lindgren Okafor.",
        "Owners pay more, as Dr. Baker wanted.",
        "Jane Moreau wants owners to pay more.",
        "Owners and Google object.",
    ];
    expect_of(text, Fails, &failing);
    expect_of("The fare will rise, said Moe.", Doubted, &["The fare will rise, said Mayor Lena Moe."]);
}

#[test]
fn nordic_names() {
    let text = "Ordfører Kari Tveit sier at fergen til Vestøy blir dyrere, og at russiske turister må betale mest. \
        Det er en auksjon på kaia i dag.";
    let passing = [
        "Hvis fergen blir dyrere, må turister fra Russland betale.",
        "Auksjonen er på kaia. Ordføreren vil ha Vestøyfergen dyrere.",
        "Likevel står Tveits plan fast. Undersøkelsen er klar.",
    ];
    expect_of(text, Passes, &passing);
    expect_of(
        text,
        Doubted,
        &["Fergen i Norge blir dyrere.", "Nå vil Stortinget ha den dyrere.", "Det mener Frp."],
    );
    expect_of(text, Fails, &["Fergen blir dyrere, sier Kari Strand.", "Det mener ordfører Lindqvist."]);
}

#[test]
fn german_nouns_are_not_names() {
    let text = "Die Fähre nach Westerland wird teurer, sagte Bürgermeisterin Anna Weber. Weber will, dass die Stadt \
        Geld spart und Nordwerk Arbeitsplätze sichert.";
    let passing = [
        "Der Preis für eine einfache Überfahrt steigt.",
        "Laut Weber braucht die Stadt Einsparungen bei den Fähren.",
        "Trotzdem bleibt die Stadtfähre im Betrieb.",
    ];
    expect_of(text, Passes, &passing);
    let doubted = [
        "Weber will, dass Nordwerk Jobs sichert.",
        "Sie will, dass die Stadt Kosten senkt.",
        "Das sagte Moreau.",
    ];
    expect_of(text, Doubted, &doubted);
    expect_of(text, Fails, &["Die Fähre wird teurer, sagte Anna Moreau."]);
}

#[test]
fn names_in_other_languages() {
    let french = "Le bac sera plus cher pour les touristes chinois, a déclaré la maire Anne Morel.";
    expect_of(french, Passes, &["Cependant, les touristes de Chine paieront plus, selon Mme Morel."]);
    expect_of(french, Fails, &["Le bac sera plus cher, selon Anne Baker."]);
    let spanish = "El ferri será más caro para los turistas mexicanos, dijo la alcaldesa Ana Ruiz.";
    expect_of(spanish, Passes, &["Además, los turistas de México pagarán más. Según Ruiz, es justo."]);
    expect_of(spanish, Fails, &["El ferri será más caro, dijo Ana Baker."]);
    let polish = "Prom będzie droższy, powiedziała burmistrz Gdańska Anna Kowalska.";
    expect_of(polish, Passes, &["Jednak według Anny Kowalskiej prom w Gdańsku zdrożeje."]);
    expect_of(polish, Fails, &["Prom zdrożeje, mówi Anna Baker."]);
}

#[test]
fn a_translation_cannot_be_compared_word_for_word() {
    let text =
        "Fergen fra Kiel til København blir dyrere. – Vi har ikke noe valg, sier Kari Tveit til avisen.";
    let summary = "The fare of the ferry that links Kiel and Copenhagen is to rise, and Tveit said \"we have no choice\".";
    expect_of(text, Doubted, &[summary]);
}

#[test]
fn quotations() {
    let text = "“We were really paying to store notes that nobody opened, and we will not close,” she said.";
    expect_of(
        text,
        Passes,
        &["“We were really paying … nobody opened…”", "“We were really paying [a lot] to store notes”"],
    );
    expect_of(
        text,
        Doubted,
        &[
            "“We were paying to store notes”",
            "It is “dead weight”.",
            "“We really pay to store notes”",
            "It is in “Tales of the Cloud”.",
        ],
    );
    let failing = [
        "“Nobody opened ... we were really paying”",
        "“We will … close”",
        "“We will close”",
        "“We regret it”",
    ];
    expect_of(text, Fails, &failing);
}

#[test]
fn without_a_limit_nothing_is_too_long() {
    let (source, long) = (Source::new("", "", "The plan ends soon."), "The plan ends. ".repeat(30));
    assert_eq!(verdict(&check(Some(&long), &long, &source, None)), Passes);
    let faults = check(Some(&long), &long, &source, Some(60)).faults;
    assert_eq!(faults.iter().map(Fault::is_limit).collect::<Vec<_>>(), [true, true, false]);
}

#[test]
fn capitals_in_a_headline_do_not_make_names() {
    let source = Source::new("", "", "The ferry will cost more, said Ana Moe of the harbour.");
    let of = |headline| verdict(&check(Some(headline), "The ferry will cost more.", &source, None));
    assert_eq!(of("Is Ferry Travel a Luxury?"), Doubted);
    assert_eq!(of("Moe Marks the End of the Age of the Cheap Ferry"), Doubted);
    assert_eq!(of("Ana Baker to lift fares"), Fails);
}

#[test]
fn a_doubt_is_asked_once_and_names_its_words() {
    let source = Source::new("", "", "The plan had 410,000 users.");
    let doubts = check(Some("About 400,000 lose out"), "It had about 400,000 users.", &source, None).doubts;
    let question = "The article does not state 400,000. Is that a fair rounding of its 410,000?".to_owned();
    assert_eq!(doubts, [Doubt { question, subject: "400,000".to_owned() }]);
}
