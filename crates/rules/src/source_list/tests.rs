use proptest::prelude::*;

use super::{LineFault, SourceError, SourceField, parse, parse_source, read, source_key};

const FEED: &str = "https://avis.example/feed?a=1&b=2";

#[track_caller]
fn check(file: impl AsRef<[u8]>, expected: &[(usize, &str)]) {
    let listed = parse(file.as_ref()).unwrap();
    assert_eq!(listed.iter().map(|listed| (listed.line, listed.label())).collect::<Vec<_>>(), expected);
}

#[test]
fn a_plain_list_keeps_its_bad_lines_for_the_report() {
    let file = format!("# my feeds\r\n{FEED}  # daily\r\n\r\n\r\n  Blad.example \r\nnot an address\r\n");
    check(file, &[(2, FEED), (5, "Blad.example"), (6, "not an address")]);
}

#[test]
fn a_comma_inside_an_address_is_no_delimiter() {
    check(
        "https://a.example/rss,1,2.xml\nb.example\n",
        &[(1, "https://a.example/rss,1,2.xml"), (2, "b.example")],
    );
}

#[test]
fn a_spreadsheet_with_a_title_semicolons_and_empty_rows() {
    let file = format!(
        "\u{feff}Kilder høsten;;\n;;\nNavn;FEED URL;Vekt\n\"Avis; ny\";{FEED};1.5\n;;\nBlad.no;blad.example;2\n"
    );
    check(file, &[(4, FEED), (6, "blad.example")]);
}

#[test]
fn utf_16_with_tabs_with_or_without_its_mark() {
    for mark in ["\u{feff}", ""] {
        let text = format!("{mark}url\tname\r\n{FEED}\tBlå\r\n");
        check(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[(2, FEED)]);
        check(text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), &[(2, FEED)]);
    }
}

#[test]
fn utf_16_without_a_mark_may_start_outside_ascii() {
    let text = format!("Søk\turl\nAvis\t{FEED}\n");
    check(text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), &[(2, FEED)]);
}

#[test]
fn windows_1252_keeps_a_domain_whole() {
    check(b"navn;nettside\nBl\xe5b\xe6r p\xe5 fjellet;bl\xe5b\xe6r.example\n", &[(2, "blåbær.example")]);
}

#[test]
fn the_feed_column_wins_and_the_website_fills_its_gaps() {
    check(format!("Website,Feed\navis.example,{FEED}\nblad.example,\n"), &[(2, FEED), (3, "blad.example")]);
}

#[test]
fn without_a_header_the_address_is_not_joined_to_the_next_cell() {
    check(
        "https://a.example/feed,Avis\nhttps://b.example/rss,Blad\n",
        &[(1, "https://a.example/feed"), (2, "https://b.example/rss")],
    );
}

#[test]
fn two_unnamed_columns_of_addresses_are_not_guessed_at() {
    let error =
        parse(b"https://a.example/,https://a.example/feed\nhttps://b.example/,https://b.example/rss\n")
            .unwrap_err();
    assert!(error.to_string().contains("line 1 has several addresses"), "{error}");
}

#[test]
fn opml_with_folders_bare_ampersands_and_bare_quotes() {
    let file = r#"<?xml version="1.0"?><opml><body><outline text="Folder">
        <outline text="The "best" > rest" htmlUrl="https://avis.example/" xmlUrl="https://avis.example/feed?a=1&amp;b=2"/>
        <!-- <outline xmlUrl="https://old.example/feed"/> -->
        <OUTLINE XMLURL = 'https://avis.example/feed?a=1&b=2'>
        <outline type="rss" text="No address"/>"#;
    check(file, &[(2, FEED), (4, FEED), (5, "No address")]);
}

#[test]
fn other_kinds_of_file_are_named() {
    for (file, cause) in [
        (&b"PK\x03\x04"[..], "workbook"),
        (b"<?xml version=\"1.0\"?><rss>", "a feed or a page"),
        (b"\n\n", "no address"),
    ] {
        assert!(parse(file).unwrap_err().to_string().contains(cause), "{cause}");
    }
}

#[test]
fn a_number_sign_may_head_a_column_or_start_a_name() {
    check("#,Name,URL\n1,Avis.no,avis.example\n", &[(2, "avis.example")]);
    check("Name,URL\n#1 News,avis.example\n# Old,old.example\n", &[(2, "avis.example")]);
}

#[test]
fn titles_names_and_logos_are_not_sources() {
    check("Reader.example;\nName;Feed\nAvis;avis.example\n", &[(3, "avis.example")]);
    check(
        "Source,Website\nAvis.no,avis.example\nBlad,blad.example\n",
        &[(2, "avis.example"), (3, "blad.example")],
    );
    check(
        "Name,URL,Logo URL\nAvis,,https://a.example/logo\nBlad,blad.example,\n",
        &[(2, "Avis, https://a.example/logo"), (3, "blad.example")],
    );
}

#[test]
fn a_bad_first_line_is_reported_and_not_taken_for_a_header() {
    check("not a url\nblad.example\n", &[(1, "not a url"), (2, "blad.example")]);
    check("Avis;htp://avis.example\nBlad;blad.example\n", &[(1, "htp://avis.example"), (2, "blad.example")]);
}

#[test]
fn a_label_is_not_part_of_the_address() {
    check(
        "1. https://a.example/\nhttps://b.example/ Daily news\nhttps://c.example/my feed.xml\n",
        &[(1, "https://a.example/"), (2, "https://b.example/"), (3, "https://c.example/my feed.xml")],
    );
    check("Name,URL\nA,\"=HYPERLINK(\"\"https://a.example/\"\",\"\"A\"\")\"\n", &[(2, "https://a.example/")]);
}

#[test]
fn an_odd_quote_spoils_no_other_row() {
    check("Name,URL\n5\" disk,a.example\n\"B, C\",b.example\n", &[(2, "a.example"), (3, "b.example")]);
    check("Name,URL\n\"A,a.example\nB,b.example\n", &[(2, "a.example"), (3, "b.example")]);
}

#[test]
fn opml_without_quotes() {
    check("<opml><outline text=A xmlUrl=https://a.example/rss/></opml>", &[(1, "https://a.example/rss")]);
}

#[test]
fn a_list_pasted_with_its_code_fence() {
    check("```csv\nname,url\nAvis,avis.example\n```\n", &[(3, "avis.example")]);
}

/// The lines that give a source, those that are refused, and those that are passed over.
fn fates(file: &str) -> [Vec<usize>; 3] {
    let list = read(file.as_bytes()).unwrap();
    let (good, bad): (Vec<_>, Vec<_>) =
        list.entries.into_iter().partition(|it| it.fault.is_none() && parse_source(&it.text).is_ok());
    [good, bad, list.passed_over].map(|lines| lines.iter().map(|listed| listed.line).collect())
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    for error in ["#N/A", "#REF!", "#DIV/0!", "#NAME?", "#I/T", "#NV", "#¡VALOR!"] {
        assert_eq!(fates(&format!("{error}\na.example\n{error}\n#later\n")), [vec![2], vec![1, 3], vec![]]);
        let file = format!("url;name\n{error};{error}\na.example;{error}\n{error};\n");
        assert_eq!(fates(&file), [vec![3], vec![2, 4], vec![]], "{error}");
        assert_eq!(fates(&format!("Avis; {error}\nBlad;a.example\n")), [vec![2], vec![1], vec![]]);
    }
}

#[test]
fn a_name_may_start_with_a_number_sign_but_a_row_may_also_be_put_aside() {
    let row = "#OpenNews,http://h3.test/feed\n";
    check(row, &[(1, "http://h3.test/feed")]);
    check(
        format!("{FEED}\n{row}#http://old.test/,Old\n#my feeds, daily\n"),
        &[(1, FEED), (2, "http://h3.test/feed")],
    );
    let file = format!("name,url\n{row}#Typo,htp://a.test\n#Blank,\n# Old,old.test\n");
    assert_eq!(fates(&file), [vec![2], vec![3, 4], vec![]]);
}

#[test]
fn no_first_row_goes_unmentioned_but_a_plain_header() {
    let rest = "\nBlad,blad.example\nPost,post.example\n";
    for bad in ["Avis,not a url", "Avis,htp:/feed", "Avis,n/a", "Avis,42"] {
        assert_eq!(fates(&format!("{bad}{rest}")), [vec![2, 3], vec![1], vec![]], "{bad}");
    }
    for doubtful in ["Avis,", "Avis,feed gone", "Nom,Flux", "My sources"] {
        assert_eq!(fates(&format!("{doubtful}{rest}")), [vec![2, 3], vec![], vec![1]], "{doubtful}");
    }
    assert_eq!(fates(&format!("Sources\nName,Feed URL{rest}")), [vec![3, 4], vec![], vec![1]]);
    assert_eq!(fates("name,url\nAvis,htp://a\n"), [vec![], vec![2], vec![]]);
}

#[test]
fn two_stray_quotes_do_not_hide_the_rows_between_them() {
    let listed = parse(b"Name,URL\n\"A,a.example\n\"B,b.example\n\"C\nD\",c.example\n").unwrap();
    let faults: Vec<_> = listed.iter().map(|listed| (listed.line, listed.fault)).collect();
    assert_eq!(faults, [(2, Some(LineFault::OpenQuote)), (4, None)]);
}

#[test]
fn an_outlines_title_is_never_its_address() {
    let file = r#"<opml><outline text="Folder.example">
        <outline type="rss" text="Avis.example"/>
        <outline text="Blad.example" xmlUrl=""/>
        <outline type="rss" text="See url=post.example" xmlUrl=" "></outline>
        <outline text="Empty.example"/>
        <outline text="5" > 3" xmlUrl="https://a.example/"/></outline></opml>"#;
    assert_eq!(fates(file), [vec![6], vec![2, 3, 4], vec![5]]);
    assert!(parse(file.as_bytes()).unwrap()[..3].iter().all(|listed| listed.text.is_empty()));
}

#[test]
fn each_format_carries_the_same_settings() {
    let expected = [
        (SourceField::Credit, "'t NA"),
        (SourceField::TextSelector, "main #body"),
        (SourceField::Include, "/a /b%20c"),
        (SourceField::Paused, "true"),
    ];
    for file in [
        "URL;State;Name;Credit;Text selector;Include;VAT\na.example;Paused;Other;'t NA;main #body;/a /b%20c;-",
        r#"{"url":"a.example","state":"paused","name":"Other","credit":"'t NA","text_selector":"main #body","include":["/a","/b c"],"vat":null}"#,
        r#"<opml><outline text="Other" xmlUrl="a.example" mannerly:paused="true" mannerly:credit="&apos;t NA"
            mannerly:text_selector="main #body" mannerly:include="/a /b%20c"/>"#,
    ] {
        let mut fields = parse(file.as_bytes()).unwrap().remove(0).fields;
        fields.sort();
        assert_eq!(fields, expected.map(|(field, value)| (field, value.to_owned())), "{file}");
    }
    assert_eq!(
        fates("{\"url\":\"a.example\"}\n\n{\"name\":\"b.example\"}\n{\"url"),
        [vec![1], vec![3, 4], vec![]]
    );
}

#[test]
fn a_column_of_names_gives_names_unless_it_is_an_exports() {
    for (file, name) in [
        ("Name,URL\nAvis,a.example", Some("Avis")),
        ("Feed title;Feed URL\nAvis.no;a.example", Some("Avis.no")),
        ("Title,Domain name,Name\nEditor,a.example,NA", Some("NA")),
        (r#"{"url":"a.example","title":"Avis"}"#, Some("Avis")),
        ("Name,URL\n#REF!,a.example", None),
        ("Contact name,URL\nKari,a.example", None),
        ("Name,URL,Credit\nOurs,a.example,", None),
        ("url,state,name,added_at\na.example,active,Its own,2026-01-01", None),
        (r#"{"url":"a.example","state":"active","name":"Its own","added_at":"2026-01-01"}"#, None),
    ] {
        let listed = parse(file.as_bytes()).unwrap().remove(0);
        assert_eq!((&*listed.text, listed.name.as_deref()), ("a.example", name), "{file}");
    }
}

#[test]
fn a_second_address_beyond_the_header_is_not_lost_unmentioned() {
    assert_eq!(fates("name,url\nA,a.example,b.example\nC,c.example,daily\n"), [vec![3], vec![2], vec![]]);
}

#[test]
fn yes_is_no_pattern() {
    assert_eq!(fates("URL,Include?\na.example,Yes\nb.example,/no/\n"), [vec![3], vec![2], vec![]]);
}

#[test]
fn a_source_is_one_address_and_nothing_more() {
    for words in
        ["https://a.test/feed My paper", "a.test Avis.no", "a.test/?feed=rss2 TV/Radio", "a.test/feed\tAvis"]
    {
        assert!(matches!(parse_source(words), Err(SourceError::Words)), "{words}");
    }
    for joint in [",", ", ", ";", "|"] {
        for (first, second) in [
            ("http://a.test/feed", "http://b.test/feed"),
            ("a.test/feed", "b.test/feed"),
            ("a.test", "www.b.test"),
            ("http://a.test/?feed=rss", "HTTPS://b.test/"),
        ] {
            let both = format!("{first}{joint}{second}");
            assert!(matches!(parse_source(&both), Err(SourceError::Several)), "{both}");
        }
    }
    for one in [
        "https://a.test/rss,1,2.xml",
        "https://a.test/0,7340,L-2,news.html",
        "https://a.test/rss;jsessionid=1.node",
        "https://a.test/merge?feeds=https://b.test/,https://c.test/",
        "https://a.test/?sites=b.test,c.test",
        "https://a.test/my feed.xml",
        "https://a.test/rss?q=oslo news&hl=no",
    ] {
        assert_eq!(parse_source(one).unwrap().1, one.replace(' ', "%20"));
    }
}

#[test]
fn spellings_of_one_feed_share_a_key_and_other_feeds_do_not() {
    let key = |typed: &str| source_key(&parse_source(typed).unwrap().0);
    for same in [
        "http://WWW.A.test:80/feed/",
        "feed://a.test/feed#top",
        "a.test./feed?utm_source=x",
        "a.test/%66eed,",
    ] {
        assert_eq!(key(same), key("https://a.test/feed"), "{same}");
    }
    for other in ["a.test:8080/feed", "b.a.test/feed", "a.test/feed?id=1", "a.test/feed.xml", "a.test"] {
        assert_ne!(key(other), key("https://a.test/feed"), "{other}");
    }
    for (one, other) in [
        ("?channel=Ab", "?channel=aB"),
        ("54nAGcIl", "54nagcil"),
        ("?source=rss_world", "?source=rss_sport"),
        ("news?feedType=RSS", "news"),
        ("feed?mbid=1", "feed?mbid=2"),
    ] {
        assert_ne!(key(&format!("a.test/{one}")), key(&format!("a.test/{other}")), "{one}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_a_row_holds_it_is_accounted_for(
        rows in prop::collection::vec(("[A-Zæ][a-z./ ]{0,6}", "(#N/A|x y|htp://a|https://[a-c]\\.test/|)"), 0..6),
        header in "(name,url\n|)",
    ) {
        let rows: String = rows.iter().map(|(name, address)| format!("{name},{address}\n")).collect();
        let file = format!("{header}{rows}Last,https://z.test/\nEnd,https://y.test/\n");
        let mut lines = fates(&file).concat();
        lines.sort_unstable();
        prop_assert_eq!(lines, (1 + header.lines().count()..=file.lines().count()).collect::<Vec<_>>(), "{}", file);
    }
}
