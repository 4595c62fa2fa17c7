//! A source's selectors: what they choose, and what they can never do.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

use mannerly_extract::{
    Article, CssSelector, Document, InvalidSelector, Refusal, Selected, SelectorMiss, Selectors, article_by,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const STORY: &str =
    "The council voted on Monday to rebuild the old harbour, after a debate that lasted all night.";
const MORE: &str =
    "Work is to begin in the spring, and the ferries will use the northern quay until it ends.";
const OFFER: &str =
    "Our readers get a fifth off their next crossing when they book it before the end of May.";

fn read(body: &str, text: Option<&str>, leave_out: Option<&str>) -> (Article, Selected) {
    let page = format!("<title>Harbour vote</title><body><h1>Harbour vote</h1>{body}");
    let url = "https://paper.test/a".parse().unwrap();
    let document = Document { url: &url, content_type: None, body: page.as_bytes() };
    article_by(&document, None, &Selectors::parse(text, leave_out).unwrap())
}

fn plain() -> String {
    format!(
        "<div><p data-part=text>{STORY}</p><p class=x>{OFFER}</p><p data-part=text>{MORE}<i>[1]</i></p></div>"
    )
}

#[test]
fn text_is_chosen_by_any_attribute_and_parts_are_left_out() {
    let both = format!("{STORY}\n\n{MORE}");
    assert!(read(&plain(), None, None).0.text.contains(OFFER));
    for (text, leave_out) in
        [(Some("[data-part=text]"), "i"), (None, ".x, i"), (Some("body, div, p"), ".x, i")]
    {
        let (article, selected) = read(&plain(), text, Some(leave_out));
        assert_eq!((&article.text, selected.miss), (&both, None), "{text:?}");
        assert_eq!(article.title.as_deref(), Some("Harbour vote"));
    }
}

#[test]
fn a_selector_that_gives_nothing_loses_no_text() {
    let usual = read(&plain(), None, None).0;
    for (text, leave_out, miss) in [
        (Some(".gone"), None, SelectorMiss::NoMatch),
        (Some("i"), None, SelectorMiss::NoText),
        (None, Some("div"), SelectorMiss::AllLeftOut),
        (Some("p"), Some("html"), SelectorMiss::NoText),
    ] {
        let (article, selected) = read(&plain(), text, leave_out);
        assert_eq!((&article, selected.miss), (&usual, Some(miss)));
    }
    assert!(!read(&plain(), Some(".gone"), Some(".x")).0.text.contains(OFFER));
}

#[test]
fn a_page_whose_text_is_not_found_is_rescued() {
    let page = format!("<p id=own>Photo: {STORY}</p>");
    assert_eq!(read(&page, None, None).0.refused, Some(Refusal::NoText));
    let article = read(&page, Some("#own"), None).0;
    assert_eq!((article.refused, article.details.language.as_deref()), (None, Some("en")));
    let walled = read(&format!("{page}<div class=paywall></div>"), Some("#own"), None).0;
    assert_eq!(walled.refused, Some(Refusal::NoText));
}

#[test]
fn no_refusal_is_got_round() {
    let wall = "<div class=paywall><p>Subscribe to continue reading.</p></div>";
    let marker =
        r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;
    for (page, refusal) in [
        (format!("<p>{STORY}</p>{wall}"), Refusal::Paywall),
        (format!("{marker}{}", plain()), Refusal::Paywall),
        (format!("<meta name=robots content=noai>{}", plain()), Refusal::Noai),
    ] {
        assert_eq!(read(&page, Some("p"), Some(".paywall, script, meta")).0.refused, Some(refusal));
    }
}

#[test]
fn a_teaser_that_the_usual_reading_missed_is_not_chosen() {
    let others = format!("<div>{}</div>", format!("<p>{OFFER}</p>").repeat(40));
    for rest in ["", &others] {
        let page = |after: &str| format!("<aside><p id=own>{STORY}</p><p>{after}</p></aside>{rest}");
        let walled = page("Subscribe to continue reading.");
        assert_eq!(read(&walled, Some("#own"), None).0, read(&walled, None, None).0);
        assert_eq!(read(&page("Share this story."), Some("#own"), None).0.text, STORY);
    }
}

#[test]
fn what_a_page_withholds_is_never_chosen() {
    for withheld in ["hidden itemprop=articleBody", "style='display:none'", "class=subscriber-only"] {
        let page = format!(
            "<div id=lead><p>{STORY}</p><p>{MORE}</p></div><aside><div {withheld}><p id=rest>{OFFER}</p></div></aside>"
        );
        let usual = read(&page, None, None).0;
        assert!(!usual.text.contains(OFFER), "{withheld}");
        assert_eq!(read(&page, Some("#rest"), None).0, usual, "{withheld}");
        assert_eq!(read(&page, None, Some("#lead")).0, usual, "{withheld}");
    }
}

#[test]
fn data_nosnippet_holds_in_the_chosen_text() {
    let page = format!("<div><p>{STORY}</p><div data-nosnippet><p>{MORE}</p></div></div>");
    assert_eq!(read(&page, Some("p"), None).0.unmarked_text.as_deref(), Some(STORY));
    let page =
        format!("<div data-nosnippet><p>{STORY}</p><p>{MORE}</p></div><footer><p>{OFFER}</p></footer>");
    assert_eq!(read(&page, Some("footer"), None).0.unmarked_text.as_deref(), Some(""));
}

#[test]
fn a_selector_that_cannot_be_used_is_refused_with_its_cause() {
    use InvalidSelector::*;
    for (typed, why) in [
        (" ", Empty),
        (&"a".repeat(501), TooLong(501)),
        (&["p"; 17].join(","), TooMany(17)),
        ("div:HAS(p)", Slow(":has()")),
        ("h1~p", Slow("~")),
        (":not(:is(:not(p)))", TooDeep),
        ("//div[@id='a']", XPath),
        ("[id=“a”]", CurlyQuotes),
        ("p::before", Syntax),
        ("div >", Syntax),
        ("p,", Syntax),
        (r"p:h\61s(a)", Syntax),
    ] {
        assert_eq!(typed.parse::<CssSelector>(), Err(why), "{typed}");
    }
    for typed in ["[class~=body]", "[title='a ~ b:has(, c'] p", r".md\:has\(x", "h1 + p:nth-child(2n)"] {
        assert_eq!(format!("\n\u{200b}{typed} ").parse::<CssSelector>().unwrap().as_str(), typed);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_is_typed_an_article_keeps_a_text(typed in r#"(p|div|i|\.x|\*|:not\(|\)| |>|,|\+|\[|\]|"|\\|é){1,6}"#) {
        if typed.parse::<CssSelector>().is_ok() {
            for (text, leave_out) in [(Some(&*typed), None), (None, Some(&*typed)), (Some(&*typed), Some(&*typed))] {
                let article = read(&plain(), text, leave_out).0;
                prop_assert!(article.refused.is_none() && article.text.len() >= 40);
            }
        }
    }
}
