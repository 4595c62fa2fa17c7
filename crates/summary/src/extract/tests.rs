use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::check::check;

fn of(text: &str, max_words: usize) -> Option<String> {
    extract(&Source::new("Fares rise in May", "The Ledger", text), max_words)
}

#[test]
fn it_starts_after_the_byline_and_the_repeated_title_and_stops_before_the_limit() {
    let text = "By Ana Ruiz\nFares rise in May.\nThe ferry will cost more. Dr. Moe is against it. A vote is due soon.";
    assert_eq!(of(text, 14).unwrap(), "The ferry will cost more. Dr. Moe is against it.");
}

#[test]
fn it_is_never_the_whole_article_nor_a_part_of_a_sentence() {
    assert_eq!(of("The ferry will cost more. A vote is due.", 60).unwrap(), "The ferry will cost more.");
    assert_eq!(of("The ferry will cost more.", 60), None);
    assert_eq!(of("The ferry will cost more. A vote is due very soon.", 4), None);
}

#[test]
fn a_byline_or_a_credit_does_not_make_the_whole_article_an_extract() {
    assert_eq!(of("By Ana Ruiz\nThe ferry will cost more.\nPhoto: Harbour Board", 60), None);
}

#[test]
fn after_a_lead_that_is_too_long_it_does_not_open_with_a_reference_to_it() {
    let text =
        "A former clerk was accused on Monday of taking the fares. He denied it all. A trial is due soon.";
    assert_eq!(of(text, 6).unwrap(), "A trial is due soon.");
}

#[test]
fn it_does_not_stop_inside_a_quotation() {
    let text = "The ferry will cost more. “We had to. There was no other way at all,” Moe said. That is all.";
    assert_eq!(of(text, 9).unwrap(), "The ferry will cost more.");
}

#[test]
fn it_starts_after_the_dateline_wherever_that_stands() {
    let text = "OSLO (Reuters) - The ferry will cost more. A vote is due soon.";
    assert_eq!(of(text, 60).unwrap(), "The ferry will cost more.");
    let text =
        "Islanders are angry at the council.\nBergen (dpa) – The ferry will cost more. A vote is due soon.";
    assert_eq!(of(text, 60).unwrap(), "Islanders are angry at the council. The ferry will cost more.");
}

#[test]
fn it_says_neither_the_standfirst_nor_the_headline_twice() {
    let (lead, more) = ("The island ferry will cost more this summer.", "A vote is due soon.");
    assert_eq!(of(&format!("{lead}\n{lead} {more} That is all."), 60).unwrap(), format!("{lead} {more}"));
    let again = "Tickets for the island ferry are to cost far more in the summer, Moe said.";
    let said_again = format!("{lead}\n{again} {more} That is all.");
    assert_eq!(of(&said_again, 60).unwrap(), format!("{again} {more}"));
    assert_eq!(of(&said_again, 10).unwrap(), lead);
    assert_eq!(of(&format!("Nobody is pleased here. A look at why\n{lead} That is all."), 60).unwrap(), lead);
    assert_eq!(of(&format!("In May, the fares will rise.\n{lead} That is all."), 60).unwrap(), lead);
    let (first, second) =
        ("The north ferry took 40 cars on Monday.", "The south ferry took 25 cars on Monday.");
    assert_eq!(of(&format!("{first}\n{second}\n{more}"), 60).unwrap(), format!("{first} {second}"));
}

#[test]
fn a_quotation_is_whole_or_absent_in_any_marks() {
    for quotation in [
        "“We had to do it. There was no other way at all,” Moe said.",
        "\"We had to do it.\n\"There was no other way at all,\" Moe said.",
        "‘We had to do it. There wasn’t any other way at all,’ Moe said.",
        "„Wir mussten es tun. Es gab gar keinen anderen Weg“, sagte Moe.",
        "”Vi var tvungna att göra det. Det fanns ingen annan väg”, säger Moe.",
        "« Nous devions le faire. Il n’y avait pas d’autre moyen », dit Moe.",
        "– Vi måtte gjøre det. Det fantes ingen annen vei, sier Moe.",
    ] {
        let (lead, whole) = ("The ferry will cost more.", quotation.replace('\n', " "));
        assert_eq!(of(&format!("{lead}\n{quotation}\nThat is all."), 12).unwrap(), lead, "{quotation}");
        assert_eq!(of(&format!("{lead}\n{quotation}\nThat is all."), 60).unwrap(), format!("{lead} {whole}"));
        assert_eq!(of(&format!("{quotation}\n{lead}\nThat is all."), 7).unwrap(), lead, "{quotation}");
    }
}

#[test]
fn a_claim_that_is_refuted_is_never_stated() {
    let filler =
        "Boats have sailed here since 1920.\nSome two hundred people live on the islands.\n".repeat(5);
    for (title, text) in [
        (
            "The ferry",
            "“The ferry closes in May.”\nThat is what a post says. It is false. Boats will sail all year.",
        ),
        (
            "The ferry",
            "The ferry closes in May, the mayor said on Monday. That is not true. Boats will sail all year.",
        ),
        (
            "The ferry",
            "The ferry closes in May. Many have read so this week.\nThe claim is false, records show.",
        ),
        (
            "The ferry",
            "\"The ferry closes in May,\" Moe told voters.\nIn fact, boats will sail all year. So it goes.",
        ),
        (
            "The ferry",
            "A viral post says the ferry closes in May.\nThe ferry will not close, its owner said. So it goes.",
        ),
        ("The ferry", &format!("“The ferry closes in May,” Moe said.\n{filler}Moe's claim is wrong.")),
        ("The ferry", &format!("The ferry closes in May, says Moe.\n{filler}We rate it Pants on Fire.")),
        (
            "The ferry",
            "Claim\nThe ferry closes in May.\nRating\nUnproven\nBoats have sailed here since 1920.",
        ),
        ("The ferry", "The ferry closes in May, according to the mayor. It does not. So it goes."),
        ("The ferry", "Moe claimed that the ferry closes in May.\nThe ferry will not close. So it goes."),
        ("The ferry", "“The ferry closes in May.” The quote is made up. The ferry closes in May, really?"),
        ("Fact check: the ferry", "This one is false.\nThe ferry closes in May.\nSo it goes."),
        ("The ferry", "CLAIM: The ferry closes in May.\nTHE FACTS: Boats will sail all year. So it goes."),
        (
            "Fact check: the ferry",
            "The ferry closes in May, says Moe. We asked its owner. Boats will sail all year.",
        ),
        ("No, boats are not stopping", "The ferry closes in May, says Moe. We asked its owner. So it goes."),
        (
            "Fergen",
            "– Fergen legges ned i mai, sa Moe i debatten.\nDet stemmer ikke. Båtene skal gå hele året.",
        ),
        ("Färjan", "Färjan läggs ner i maj, enligt ett inlägg. Men det stämmer inte. Båtarna går hela året."),
        (
            "Die Fähre",
            "„Die Fähre wird im Mai eingestellt“, heißt es auf Facebook. Das ist falsch. Sie fährt weiter.",
        ),
        (
            "Le bac",
            "« Le bac ferme en mai », affirme une publication virale. C’est faux. Les bateaux continuent.",
        ),
        ("El ferri", "El ferri cierra en mayo, según un mensaje. Es un bulo. Los barcos siguen todo el año."),
    ] {
        let found = extract(&Source::new(title, "", text), 60).unwrap_or_default();
        assert!(
            ![" May", " mai", " maj", " Mai", " mayo"].iter().any(|month| found.contains(month)),
            "{found}"
        );
    }
}

#[test]
fn there_are_many_ways_to_refute_a_claim() {
    let filler =
        "Boats have sailed here since 1920.\nSome two hundred people live on the islands.\n".repeat(5);
    for verdict in [
        "The timetables tell a different story. So it goes.",
        "But the timetable does not support that. So it goes.",
        "However, the ferry has no end date. So it goes.",
        "No such closing is planned by the harbour board or the county. So it goes.",
        "The ferry will not close in June. So it goes.",
        "She was mistaken. So it goes.",
        "There is just one small problem with all of her talk: it isn't true. So it goes.",
        "Is she right?\nNo. So it goes.",
        "The image that she showed has been digitally altered. So it goes.",
        &format!("{filler}The report turned out to be false."),
        &format!("{filler}Our verdict\nIncorrect. So it goes."),
        &format!("{filler}Rating: Mostly false"),
    ] {
        let found = of(&format!("The ferry closes in June, Moe said on Monday.\n{verdict}"), 60);
        assert!(!found.unwrap_or_default().contains("closes"), "{verdict}");
    }
}

#[test]
fn an_opening_quotation_is_left_out_whatever_follows_it() {
    let next = "The owner has ordered two more boats.";
    for opening in [
        "“The ferry closes in June,” Moe said.",
        "“Boats are done for.”",
        "– The ferry closes in June, says Moe.",
        "The ferry closes in June.\n— Ana Moe, in a speech",
    ] {
        assert_eq!(of(&format!("{opening}\n{next}\nSo it goes."), 8).unwrap(), next, "{opening}");
    }
    let name = "“Sea Queen” will sail for the last time in June.";
    assert_eq!(of(&format!("{name} So it goes."), 60).unwrap(), name);
}

#[test]
fn a_no_far_down_a_long_paragraph_is_not_about_its_start() {
    let text =
        format!("The ferry will cost more. {}It does not. So it goes.", "Boats sail every day. ".repeat(8));
    assert_eq!(of(&text, 5).unwrap(), "The ferry will cost more.");
}

#[test]
fn a_fact_check_gives_its_finding() {
    let text = "“The ferry closes in May,” a post says. That is false. Boats will sail all year. So it goes.";
    assert_eq!(of(text, 60).unwrap(), "Boats will sail all year.");
    let finding = "Posts on Facebook falsely claim that the island ferry will close.";
    let source = Source::new(
        "Fact check: the ferry",
        "",
        &format!("{finding} “It closes in May,” one says. So it goes."),
    );
    assert_eq!(extract(&source, 60).unwrap(), finding);
}

#[test]
fn news_that_reports_a_denial_keeps_its_opening() {
    let lead = "A clerk was charged on Monday with taking the fares.";
    for next in [
        "His lawyer called the charge false.",
        "“That is not true,” he told the court.",
        "Police found no evidence of other thefts at the harbour.",
        "A false alarm delayed the hearing.",
        "We rated the harbour best in the north last year.",
    ] {
        assert_eq!(of(&format!("{lead} {next} A trial is due."), 60).unwrap(), format!("{lead} {next}"));
    }
}

#[test]
fn it_is_the_articles_own_writing_in_other_languages() {
    let german = "Die Fähre kostet bald mehr. Das gilt ab dem 30. Juni für alle. Mehr ist offen.";
    assert_eq!(of(german, 10).unwrap(), "Die Fähre kostet bald mehr.");
    let japanese = "東京の会社は値上げした。顧客は反発している。";
    assert_eq!(of(&format!("{japanese}続報を待つ。"), 60).unwrap(), japanese);
}

#[test]
fn a_keyword_is_a_whole_word() {
    let source = Source::new("Start-ups chair a panel", "", "They discuss price rises.");
    let has = |keyword: &str| has_keyword(&source, &[keyword.to_owned()]);
    assert_eq!([has("Price rise"), has("start-up"), has("AI"), has("art")], [true, true, false, false]);
}

#[test]
fn a_keyword_finds_a_plural_that_changes_its_ending() {
    let source = Source::new("Ferries are late", "", "Two crises hit the car factories.");
    let has = |keyword: &str| has_keyword(&source, &[keyword.to_owned()]);
    assert_eq!(["FERRY", "crisis", "car factory", "lately"].map(has), [true, true, true, false]);
}

#[test]
fn a_claim_is_not_parted_from_the_post_or_video_that_makes_it() {
    let claim = "Sea water cures a cold within a day.";
    for rest in [
        "That's according to a widely shared post, but doctors say it has no basis in fact.",
        "So says a video seen a million times. It does not show a patient, and was filmed abroad.",
        "At least that is what a viral message says. Doctors called it nonsense and untrue.",
        "Or so a photo suggests. But nobody has been cured, and no trial was held.",
        "Das behauptet ein Video. Es zeigt aber nicht einen Kranken.",
    ] {
        let found = of(&format!("{claim}\n{rest}\nRest is still the advice. So it goes."), 60);
        assert!(!found.unwrap_or_default().contains("cures"), "{rest}");
    }
    let (lead, source) = ("The ferry will cost more.", "That's according to a post by its owner.");
    let text = format!("{lead} {source} Moe did not give a date. So it goes.");
    assert_eq!(of(&text, 13).unwrap(), format!("{lead} {source}"));
    assert_ne!(of(&text, 7).unwrap(), lead);
    let study = format!("{lead} That's according to a new study. It does not give a date. So it goes.");
    assert_eq!(of(&study, 5).unwrap(), lead);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_is_read_without_a_panic_and_its_extract_keeps_the_limit(
        text in "([A-Za-z]{1,6} |[0-9.,$%'\"“”‘’«»<\n]|\\. |一|५|\\PC){0,80}",
        max_words in 1..30_usize,
    ) {
        let source = Source::new("", "", &text);
        check(Some(&text), &text, &source, Some(max_words));
        prop_assert!(extract(&source, max_words).is_none_or(|found| found.split_whitespace().count() <= max_words));
    }
}
