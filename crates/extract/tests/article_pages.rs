//! What is read from an article's page.

use mannerly_extract::{Article, Document, Refusal, article};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const HEADLINE: &str = "Harbour fees rise in spring";

fn read_at(url: &str, body: &[u8]) -> Article {
    article(&Document { url: &url.parse().expect("a valid address"), content_type: None, body }, None)
}

fn read(html: &str) -> Article {
    read_at("https://www.ledger.example/news/fees", html.as_bytes())
}

fn sentence(number: usize) -> String {
    format!(
        "In week {number} the council met again, and the skippers who use the harbour asked for lower fees and a longer season."
    )
}

fn paragraphs(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("<p>{}</p>", sentence(number))).collect()
}

fn story() -> String {
    (0..6).map(sentence).collect::<Vec<_>>().join("\n\n")
}

fn page(head: &str, under_headline: &str) -> String {
    format!(
        "<head>{head}</head><article><h1>{HEADLINE}</h1>{under_headline}<div>{}</div></article>",
        paragraphs(0..6)
    )
}

fn json_ld(json: &str) -> String {
    format!("<script type='application/ld+json'>{json}</script>")
}

fn text_around(insert: &str) -> String {
    read(&format!("<article><h1>{HEADLINE}</h1>{}{insert}{}</article>", paragraphs(0..3), paragraphs(3..6)))
        .text
}

fn published(html: &str) -> String {
    read(html).published.map(|date| date.to_string()).unwrap_or_default()
}

#[test]
fn menus_sidebars_and_footers_are_left_out() {
    let html = format!(
        "<nav><a href=/>Home</a></nav>{}<aside>{}</aside><footer>{}</footer>",
        page("", ""),
        paragraphs(10..13),
        paragraphs(20..22)
    );
    assert_eq!(read(&html).text, story());
}

#[test]
fn comments_longer_than_the_article() {
    let named = format!("{}<div id=comments>{}</div>", page("", ""), paragraphs(10..90));
    assert_eq!(read(&named).text, story());
    let headed = format!("{}<div><h2>80 comments</h2>{}</div>", page("", ""), paragraphs(10..90));
    assert_eq!(read(&headed).text, story());
}

#[test]
fn captions_named_or_not() {
    for caption in [
        "<figure><img src=a.jpg><figcaption>The harbour at dawn.</figcaption></figure>",
        "<div class=x1><img src=a.jpg><div class=x2>The harbour at dawn.</div></div>",
        "<p>Photo: Kari Nordmann</p>",
    ] {
        assert_eq!(text_around(caption), story(), "{caption}");
    }
}

#[test]
fn promotions_between_paragraphs() {
    for promotion in [
        "<div>Advertisement</div>",
        "<p>Read also: <a href=/other>Ferry cancelled</a></p>",
        "<div class=InlineNewsletterBox><p>Get the best of the coast in your inbox, every single morning.</p></div>",
        "<div><h3><a href=/other>Ferry cancelled</a></h3><p>The wind was too strong for the crossing.</p></div>",
        "<div style='display: none'><p>Thank you for signing up, and welcome to the list.</p></div>",
    ] {
        assert_eq!(text_around(promotion), story(), "{promotion}");
    }
}

#[test]
fn subheadings_lists_tables_and_listings_stay() {
    let text = text_around(
        "<h2>New fees</h2><ul><li>Small boats<li><a href='https://other.example/'>The full tariff</a></ul>\
         <table><tr><th>Boat<th>Fee<tr><td>Skiff<td>40</table><pre>if a:\n    b</pre>",
    );
    assert!(
        text.contains("New fees\n\nSmall boats\n\nThe full tariff\n\nBoat | Fee\nSkiff | 40\n\nif a:\n    b"),
        "{text}"
    );
}

#[test]
fn hover_card_inside_a_sentence() {
    let text = text_around(
        "<p>Mayor <a href=/ann>Ann Berg</a><span class=rollover-card><a href=/x>More on her</a></span> did not agree with them.</p>",
    );
    assert!(text.contains("Mayor Ann Berg did not agree"), "{text}");
}

#[test]
fn the_name_that_brings_up_a_hover_card_stays() {
    for name in [
        "<span class=rollover-people><a class=rollover-people-link href=/a>Ann Berg</a><span class=rollover-people-block>More on her</span></span>",
        "<span class=hovercard><a href=/a>Ann Berg</a><span><a href=/x>More on her</a></span></span>",
        "<span class=tooltip>Ann Berg<span class=tooltiptext>More on her</span></span>",
        "<span class=has-tooltip><a href=/a>Ann Berg</a><span class=tooltip>More on her</span></span>",
        "<span class=hover-card><span class=hover-card__trigger>Ann Berg</span><span class=hover-card__content>More on her</span></span>",
        "<a class=hovercard href=/a>Ann Berg</a>",
        "<span class=hovercard>Ann Berg</span>",
        "<a href=/a>Ann Berg</a><span role=tooltip>More on her</span>",
        "<button popovertarget=ann>Ann Berg</button><span popover id=ann>More on her</span>",
    ] {
        let text = text_around(&format!(
            "<p>Mayor {name} did not agree with them.</p><p>{name} had other plans for it.</p>"
        ));
        assert!(
            text.contains("Mayor Ann Berg did not agree with them.\n\nAnn Berg had other"),
            "{name}: {text}"
        );
    }
}

#[test]
fn a_hover_card_that_is_a_block_does_not_break_its_sentence() {
    let name =
        "<span class=hovercard><a href=/a>Ann Berg</a><div class=hovercard-content>More on her</div></span>";
    let text = text_around(&format!("<div>Mayor {name} did not agree with them.</div>"));
    assert!(text.contains("Mayor Ann Berg did not agree"), "{text}");
}

#[test]
fn story_split_over_wrappers_named_like_clutter() {
    let advert = "<div class=sidebar-row__rail><p>Our boats are the best that money can buy, and they are on sale.</p></div>";
    for names in [
        ["sidebar-row"; 3],
        ["meta-row"; 3],
        ["gallery-grid"; 3],
        ["ad-slot-1", "ad-slot-2", "ad-slot-3"],
        ["share-wrap", "promo-row", "rail-grid"],
    ] {
        let row = |(at, name)| {
            format!(
                "<div class={name}><div class=sidebar-row__main>{}</div>{advert}</div>",
                paragraphs(2 * at..2 * at + 2)
            )
        };
        let rows: String = names.into_iter().enumerate().map(row).collect();
        let html =
            format!("<main><h1>{HEADLINE}</h1>{rows}</main><div class=sidebar>{}</div>", paragraphs(10..12));
        assert_eq!(read(&html).text, story(), "{names:?}");
    }
}

#[test]
fn boxes_after_a_story_are_not_its_wrappers() {
    let boxes: String =
        (1..5).map(|at| format!("<div class=promo>{}</div>", paragraphs(10 * at..10 * at + 2))).collect();
    let found = read(&format!("<main><h1>{HEADLINE}</h1><div>{}</div>{boxes}</main>", paragraphs(0..6)));
    assert_eq!(found.text, story());
}

#[test]
fn a_shadow_root_is_read_and_a_plain_template_is_not() {
    let unused = format!("<template>{}</template>", paragraphs(10..12));
    let html = format!(
        "<x-story><template shadowrootmode=open>{unused}{}</template></x-story>{unused}",
        page("", "")
    );
    assert_eq!(read(&html).text, story());
}

#[test]
fn story_in_noscript_without_the_request_for_scripts() {
    let request = "<p>Please enable JavaScript in your browser to get the most out of this site and all of its pages.</p>";
    for (shown, kept) in [(0..0, 0..6), (0..3, 3..6)] {
        let (shown, kept) = (paragraphs(shown), paragraphs(kept));
        let html = format!(
            "<article><h1>{HEADLINE}</h1>{shown}<noscript>{request}</noscript><noscript>{kept}</noscript></article>"
        );
        assert_eq!((read(&html).text, read(&html).refused), (story(), None));
    }
    assert_eq!(read(&format!("<noscript>{request}{}</noscript>", page("", ""))).text, story());
    assert_eq!(
        read(&format!("<noscript>{request}{}</noscript>", paragraphs(0..1))).refused,
        Some(Refusal::NoText)
    );
}

#[test]
fn noscript_is_no_way_round_a_paywall() {
    for (gate, refused) in [
        ("<p>Subscribe to continue reading.</p>", Some(Refusal::Paywall)),
        ("<meta name=robots content=noai>", Some(Refusal::Noai)),
        ("<div id=paywall></div>", None),
    ] {
        let found = read(&format!(
            "<h1>{HEADLINE}</h1>{}{gate}<noscript>{}</noscript>",
            paragraphs(0..1),
            paragraphs(1..20)
        ));
        assert_eq!(found.refused, refused);
        assert!(!found.text.contains("week 5"), "{gate}");
    }
}

#[test]
fn wrapper_named_for_its_sidebar() {
    let html = format!(
        "<h1>{HEADLINE}</h1><div class=sidebar-layout><div>{}</div><div class=sidebar>{}</div></div>",
        paragraphs(0..6),
        paragraphs(10..12)
    );
    assert_eq!(read(&html).text, story());
}

#[test]
fn article_cut_into_chunks_by_adverts() {
    let chunk = |numbers| {
        format!(
            "<section><div class=chunk>{}</div><div class=ad>Buy boats</div></section>",
            paragraphs(numbers)
        )
    };
    assert_eq!(
        read(&format!("<h1>{HEADLINE}</h1><main>{}{}{}</main>", chunk(0..1), chunk(1..4), chunk(4..6))).text,
        story()
    );
}

#[test]
fn paragraphs_made_of_line_breaks_in_a_layout_table() {
    let html = format!(
        "<table><tr><td><a href=/>Home</a><td><font size=2>{}</table>",
        story().replace('\n', "<br>")
    );
    assert_eq!(read(&html).text, story());
}

#[test]
fn standfirst_is_kept_and_byline_is_not() {
    let standfirst = "Skippers will pay a tenth more from the first of April.";
    let html = page("", &format!("<p class=standfirst>{standfirst}</p><p>By Ann Berg</p>"));
    assert_eq!(read(&html).text, format!("{standfirst}\n\n{}", story()));
}

#[test]
fn closing_appeal_is_dropped() {
    assert_eq!(
        read(&format!("<div>{}<p>Follow us for more news from the coast.</p></div>", paragraphs(0..6))).text,
        story()
    );
}

#[test]
fn content_streamed_in_a_hidden_box() {
    let html = format!(
        "<h1>{HEADLINE}</h1><div>{}</div><div hidden id=S:1>{}</div>",
        paragraphs(0..4),
        paragraphs(4..6)
    );
    assert_eq!(read(&html).text, story());
}

#[test]
fn text_only_in_json_ld() {
    let data = serde_json::json!({"@type": "NewsArticle", "articleBody": story()});
    assert_eq!(read(&format!("{}<div id=app></div>", json_ld(&data.to_string()))).text, story());
}

#[test]
fn drawing_that_is_never_closed() {
    assert_eq!(text_around("<div><svg><title>Share</title><path d=M0></div>"), story());
}

#[test]
fn japanese_in_shift_jis() {
    let text = "港の使用料は四月から一割上がると、市議会が二十五日に決めた。";
    let html = format!(
        "<meta charset=Shift_JIS><title>使用料値上げ｜港新聞</title><h1>使用料値上げ</h1><p>{text}</p>"
    );
    let found = read_at("https://a.example/", &encoding_rs::SHIFT_JIS.encode(&html).0);
    assert_eq!(
        (found.title.as_deref(), found.publication.as_deref()),
        (Some("使用料値上げ"), Some("港新聞"))
    );
    assert_eq!((found.text.as_str(), found.refused), (text, None));
}

#[test]
fn title_loses_the_sites_name() {
    for title in [
        "_ | News | The Post",
        "_ - The Post",
        "Ledger – _",
        "_ * Ledger * by Ann",
        "_ ~ Ledger",
        "_ >> The Post",
        "_",
    ] {
        let found = read(&page(&format!("<title>{}</title>", title.replace('_', HEADLINE)), ""));
        assert_eq!(found.title.as_deref(), Some(HEADLINE), "{title}");
    }
}

#[test]
fn dash_inside_a_headline_stays() {
    let title = "Fees rise - and skippers leave";
    assert_eq!(read(&format!("<title>{title} - Ledger</title>")).title.as_deref(), Some(title));
}

#[test]
fn share_title_that_is_only_the_sites_name() {
    let head = "<meta property=og:title content='The Post'><meta property=og:site_name content='The Post'>";
    assert_eq!(read(&page(head, "")).title.as_deref(), Some(HEADLINE));
}

#[test]
fn title_escaped_twice() {
    assert_eq!(
        read("<meta property=og:title content='Fish &amp;amp; ships'>").title.as_deref(),
        Some("Fish & ships")
    );
}

#[test]
fn title_and_publication_are_bounded() {
    let long = "å".repeat(900);
    let found = read(&format!("<title>b{long}</title><meta property=og:site_name content={long}>"));
    assert_eq!([found.title, found.publication].map(|line| line.unwrap().chars().count()), [500, 500]);
}

#[test]
fn date_of_publication_and_not_of_change() {
    let data = json_ld(
        r#"{"@type":"NewsArticle","dateModified":"2021-02-01","datePublished":"2020-12-25T23:30:00+01:00"}"#,
    );
    assert_eq!(published(&page(&data, "")), "2020-12-25T23:30:00+01:00");
    let changed = "<meta property=article:modified_time content=2021-02-01>";
    let byline = "<p>Updated 1 February 2021</p><p>25 December 2020</p>";
    assert_eq!(published(&page(changed, byline)), "2020-12-25T00:00:00+00:00");
}

#[test]
fn listed_articles_do_not_lend_their_dates() {
    let list = json_ld(
        r#"{"@type":"ItemList","itemListElement":[{"@type":"NewsArticle","datePublished":"2019-01-01"}]}"#,
    );
    assert_eq!(published(&page(&list, "<p>25. desember 2020</p>")), "2020-12-25T00:00:00+00:00");
    assert_eq!(published(&page(&list, "")), "");
}

#[test]
fn date_in_a_time_element_or_the_address() {
    assert_eq!(
        published(&page("", "<p>By Ann, <time datetime=2020-12-25T10:00Z>today</time></p>")),
        "2020-12-25T10:00:00+00:00"
    );
    assert_eq!(
        read_at("https://a.example/2020/12/25/fees", page("", "").as_bytes()).published,
        "2020-12-25".parse().ok()
    );
}

#[test]
fn picture_and_publisher_by_reference_in_a_graph() {
    let graph = r##"{"@graph":[{"@type":"Article","image":{"@id":"#i"},"publisher":{"@id":"#p"}},
        {"@id":"#i","url":"/a.jpg"},{"@id":"#p","name":"The Post"}]}"##;
    let found = read(&page(&json_ld(graph), ""));
    assert_eq!(found.image_url.unwrap().as_str(), "https://www.ledger.example/a.jpg");
    assert_eq!(found.publication.as_deref(), Some("The Post"));
}

#[test]
fn picture_that_is_not_on_the_web() {
    assert_eq!(read(&page("<meta property=og:image content='javascript:alert(1)'>", "")).image_url, None);
}

#[test]
fn deep_nesting_on_a_small_stack() {
    let html = format!("{}{}", "<div><span>".repeat(5000), page("", ""));
    let reader = std::thread::Builder::new().stack_size(256 * 1024).spawn(move || read(&html).text);
    assert_eq!(reader.unwrap().join().unwrap(), story());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_damaged_page_gives_plain_text_or_a_reason(damage in prop::collection::vec((0..1000_usize, "[<>/=\"' &;!å\0-]{0,3}", 0..9_usize), 1..30)) {
        let mut body = page(&json_ld(r#"{"@type":"Article","datePublished":"2020-12-25"}"#), "<time>1 May 2020</time>").into_bytes();
        for (at, insert, cut) in damage {
            let at = at % body.len();
            body.splice(at..(at + cut).min(body.len()), insert.bytes());
        }
        let found = read_at("https://a.example/", &body);
        prop_assert!(!found.text.contains('\0') && found.text.trim() == found.text);
        prop_assert!(found.refused.is_some() || !found.text.is_empty());
    }
}

#[test]
fn the_date_of_publication_may_follow_that_of_a_change() {
    for dateline in [
        "<p>Updated 6 May 2026 | Published 4 May 2026</p>",
        "<p>Oppdatert 06.05.2026 Publisert 04.05.2026</p>",
        "<p><time class=updated datetime=2026-05-06>Wed</time> <time datetime=2026-05-04>Mon</time></p>",
    ] {
        let published = read(&page("", dateline)).published.map(|date| date.to_string());
        assert_eq!(published.as_deref(), Some("2026-05-04T00:00:00+00:00"), "{dateline}");
    }
}
