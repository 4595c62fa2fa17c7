//! A request with anything attached to it is not acted on, and is not guessed at.

use super::check;

#[test]
fn a_condition_in_any_words_and_any_sentence_holds_an_opt_out_back() {
    let cases = [
        "We are glad to be in the app, but please stop hitting us at 04:30. Could you come later?",
        "We are glad to be in the app, but please stop hitting avis.no at 04:30. Could you come later?",
        "Please stop hitting avis.no at 04:30.",
        "Please stop hitting us. Could you come later?",
        "Please stop crawling avis.no before breakfast.",
        "Please stop crawling avis.no through December.",
        "Please stop crawling avis.no with that user agent.",
        "Please stop crawling avis.no from Frankfurt.",
        "Please stop crawling avis.no twice.",
        "In December, please stop crawling avis.no.",
        "Please stop crawling avis.no. Come back after the election.",
        "Please stop crawling avis.no. Afternoons suit us better.",
        "Our backup runs at 04:30. Please stop crawling us.",
        "Our backup runs at dawn. Please stop crawling us then.",
        "Please opt our sports desk out.",
        "Please stop crawling avis.no. Bitte nur nachts.",
        "Stop crawling us at night | Please stop crawling avis.no.",
        "Please stop crawling avis.no.\n\nRegards\nKari\n\nPS: just the early run",
        "Slutt å crawle avis.no klokka fire.",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn a_condition_holds_a_takedown_back() {
    let cases = [
        "Please take down https://avis.no/1 after the trial.",
        "Please take down https://avis.no/1 tomorrow.",
        "Please take down https://avis.no/1. But wait for our call.",
        "Please take down https://avis.no/1. Only if the author agrees.",
        "Please take down https://avis.no/1. Or can you correct it?",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn asking_to_come_back_is_no_opt_out() {
    let cases = [
        "Please add us back",
        "Opt-out | Please add us back",
        "Opt-out avis.no | Please add us back.",
        "We opted out last year. Please add us back.",
        "We asked you to stop crawling our site. Please add us back.",
        "Please remove our opt-out.",
    ];
    check(true, cases.map(|case| (case, "")));
}

#[test]
fn whoever_writes_for_another_does_not_ask_about_their_own_domain() {
    let cases = [
        "We represent Blad AS. Please stop crawling our client's website.",
        "We represent Blad AS. Please stop crawling this website.",
        "We represent Blad AS. Please cease all crawling immediately.",
        "Avis Law (avis.no) acts for Blad AS. Please stop crawling the site.",
        "I am writing on behalf of Blad AS to request that you stop crawling.",
        "Our client Blad AS | Please stop crawling.",
        "Opt-out | We write for our client, Blad AS.",
    ];
    check(true, cases.map(|case| (case, "")));
    check(true, [("We represent Blad AS. Please stop crawling blad.no.", "blad.no")]);
}

#[test]
fn links_are_read_as_people_paste_them() {
    let both = "https://avis.no/1 https://avis.no/2";
    let cases = [
        "Please take down https://avis.no/1,https://avis.no/2.",
        "Please take down https://avis.no/1;https://avis.no/2",
        "Please take down https://avis.no/1; https://avis.no/2",
        "Please take down avis.no/1,avis.no/2",
        "Please take down (https://avis.no/1),(https://avis.no/2).",
        "Please take down 'https://avis.no/1' and ‘https://avis.no/2’!",
        "Please take down [https://avis.no/1](https://avis.no/1) and {https://avis.no/2}…",
        "Please take down https://avis.no/1，https://avis.no/2。",
    ];
    check(false, cases.map(|case| (case, both)));
}

#[test]
fn a_request_with_words_that_cannot_be_told_from_a_condition_is_left_to_its_link() {
    let cases = [
        "Please stop crawling old.avis.no, our new site is avis.no.",
        "On behalf of avis.no, please stop crawling sport.avis.no.",
        "Please remove https://avis.no/1 and replace it with https://avis.no/2",
        "Please stop crawling avis.no. What have you kept?",
        "Please stop crawling avis.no. We read about you on other.no.",
        "Please stop crawling our site. If you do not stop crawling, we will call our lawyer.",
        "Your bot is crawling our site. Please stop.",
        "Opt-out request: WWW.Avis.NO | Hello,\n\nSee the subject.",
        "We run a.no and b.no. Please stop crawling them.",
        "I am the editor of the paper, and after a long talk we ask you to stop\ncrawling avis.no.",
        "Slutt å crawle blåbær.no, f.eks. via robots.txt.",
        "Please stop crawling our site, and answer to kari@other.no.",
        "Please stop crawling the following sites:\n\n* a.no (main site)\n* b.no (sports)",
        "Please remove these two articles:\n\n1. Mayor resigns - https://avis.no/1\n2. Storm - https://avis.no/2",
        "Please remove https://avis.no/a/1 only. The rest of the site is fine.",
        "Please take down only this article: https://avis.no/a/1",
        "Please remove https://avis.no/a/1. You don't need to remove anything else.",
        "Stop crawling us, no exceptions.",
    ];
    check(true, cases.map(|case| (case, "")));
}
