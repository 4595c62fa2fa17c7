//! Links as people paste them.

use mannerly_publisher::pasted::split;

#[test]
fn punctuation_around_and_between_links_is_left_out() {
    for text in [
        "https://a.no/1. https://a.no/2,",
        "https://a.no/1,https://a.no/2",
        "https://a.no/1;https://a.no/2;",
        "https://a.no/1|https://a.no/2",
        "https://a.no/1.https://a.no/2",
        "https://a.no/1https://a.no/2",
        "(https://a.no/1), [https://a.no/2].",
        "(https://a.no/1)(https://a.no/2)",
        "<https://a.no/1>;<https://a.no/2>.",
        "\"https://a.no/1.\" 'https://a.no/2'",
        "«https://a.no/1» ‘https://a.no/2’!?",
        "1. https://a.no/1\r\n2) https://a.no/2…",
        "- **https://a.no/1**\n• `https://a.no/2`",
        "https://a.no/1、https://a.no/2。",
        "\u{feff}https://a.no/1\u{200b}\u{a0}https://a.no/2:",
    ] {
        assert_eq!(split(text).collect::<Vec<_>>(), ["https://a.no/1", "https://a.no/2"], "{text}");
    }
    assert_eq!(
        split("a.no/1,www.a.no/2;b.no,c.no.").collect::<Vec<_>>(),
        ["a.no/1", "www.a.no/2", "b.no", "c.no"]
    );
    assert_eq!(split("https://a.no,b.no").collect::<Vec<_>>(), ["https://a.no", "b.no"]);
}

#[test]
fn punctuation_inside_a_link_is_part_of_it() {
    for link in [
        "https://a.no/wiki/Oslo_(city)",
        "https://a.no/7,114883,title.html",
        "https://a.no/w_100,h_200/a.jpg",
        "https://a.no/a;jsessionid=1",
        "https://a.no/?tags[]=a,b",
        "https://a.no/go?to=https://b.no/1",
        "https://a.no/web/2020/https://b.no/1",
        "https://a.no/l'avis/",
    ] {
        assert_eq!(split(&format!("({link}).")).collect::<Vec<_>>(), [link]);
    }
    assert_eq!(split("<https://a.no/Avis_Inc.>").collect::<Vec<_>>(), ["https://a.no/Avis_Inc."]);
}
