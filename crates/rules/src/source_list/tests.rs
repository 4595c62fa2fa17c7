use super::parse;

const FEED: &str = "https://avis.example/feed?a=1&b=2";

#[track_caller]
fn check(file: impl AsRef<[u8]>, expected: &[(usize, &str)]) {
    let listed = parse(file.as_ref()).unwrap();
    assert_eq!(listed.iter().map(|listed| (listed.line, listed.text.as_str())).collect::<Vec<_>>(), expected);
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
        &[(2, "Avis"), (3, "blad.example")],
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
