//! Sitemaps, streamed.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use mannerly_extract::{Entry, ListingKind, SitemapReader};

fn reader() -> SitemapReader {
    SitemapReader::new(&"https://butikk.example/sitemap.xml".parse().expect("an address"))
}

fn read(body: &[u8], chunk_size: usize) -> (ListingKind, Vec<Entry>) {
    let (mut reader, mut entries) = (reader(), Vec::new());
    let _ =
        body.chunks(chunk_size).try_for_each(|chunk| reader.push(chunk, &mut |entry| entries.push(entry)));
    (reader.finish(&mut |entry| entries.push(entry)), entries)
}

/// Reads the body whole, and in pieces of several sizes.
#[track_caller]
fn check(body: impl AsRef<[u8]>, expected: &[&str]) {
    assert!(SitemapReader::recognises(body.as_ref()));
    for chunk_size in [1, 3, usize::MAX] {
        let (kind, entries) = read(body.as_ref(), chunk_size);
        let paths: Vec<_> =
            entries.iter().map(|it| it.url.as_str().replace("https://butikk.example", "")).collect();
        assert_eq!(paths, expected, "in chunks of {chunk_size}");
        assert_eq!(kind, ListingKind::Sitemap);
    }
}

fn gzip(body: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body.as_ref()).and_then(|()| encoder.finish()).expect("writing to memory")
}

const BLUE: &str = "<urlset><url><loc>/blå</loc></url></urlset>";

#[test]
fn an_index_is_told_from_a_set_of_pages() {
    let (kind, entries) = read(b"<sm:sitemapindex><sm:sitemap><sm:loc>/a.xml</sm:loc></sm:sitemap>", 7);
    assert_eq!((kind, entries.len()), (ListingKind::SitemapIndex, 1));
    check("<urlset/>", &[]);
}

#[test]
fn pages_and_feeds_are_not_sitemaps() {
    for body in ["", "<html><head><title><urlset>", "<rss><channel>", "Not found: https://butikk.example/"] {
        assert!(!SitemapReader::recognises(body.as_bytes()), "{body}");
        assert_eq!(read(&gzip(body), 5), (ListingKind::Unknown, vec![]));
    }
}

#[test]
fn utf16_with_and_without_a_byte_order_mark() {
    let little: Vec<u8> = format!("\u{feff}{BLUE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    check(gzip(&little), &["/bl%C3%A5"]);
    check(little, &["/bl%C3%A5"]);
    check(BLUE.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), &["/bl%C3%A5"]);
}

#[test]
fn legacy_encodings_declared_or_not() {
    check(b"<urlset><url><loc>/bl\xe5</loc></url>", &["/bl%C3%A5"]);
    check(b"<?xml version='1.0' encoding='windows-1251'?><urlset><url><loc>/\xe5</loc></url>", &["/%D0%B5"]);
}

#[test]
fn a_news_sitemap_has_titles_and_dates() {
    let body = "<urlset><url><image:image><image:title>Bilde</image:title></image:image><news:news>
        <news:publication_date>2020-12-25T10:00:00+01:00</news:publication_date><news:title>Ost &amp; vin</news:title>
        </news:news><loc>/a</loc></url><url><loc>/b</loc><lastmod>2020-12-25</lastmod></url></urlset>";
    let (_, entries) = read(body.as_bytes(), 9);
    assert_eq!(entries[0].title.as_deref(), Some("Ost & vin"));
    assert_eq!(entries[0].published, "2020-12-25T10:00:00+01:00".parse().ok());
    assert_eq!((&entries[1].title, entries[1].published), (&None, None));
}

#[test]
fn pictures_videos_and_translations_are_not_entries() {
    check(
        r#"<urlset><url><img:image><img:loc>/a.jpg</img:loc></img:image><xhtml:link href="/en/a"/><loc>/a</loc>
        <video:video><video:content_loc>/a.mp4</video:content_loc></video:video></url></urlset>"#,
        &["/a"],
    );
}

#[test]
fn one_bad_entry_spares_the_rest() {
    check(
        "<b>Warning</b><urlset><url><loc>/a</url><url><loc></loc></url><url><loc>undefined</loc></url>
        <!-- <url><loc>/x</loc></url> --><url><loc>ftp://butikk.example/</loc></url><url><loc>/b</loc><loc>/c</loc>",
        &["/a", "/b", "/c"],
    );
}

#[test]
fn lines_with_comments_junk_and_no_final_break() {
    check("# varer\nhttps://butikk.example/a\rjunk\n  https://butikk.example/b", &["/a", "/b"]);
}

#[test]
fn gzip_in_several_members_with_junk_after() {
    check(
        [gzip("<urlset><url><loc>/"), gzip("a</loc></url>"), b"\n<!-- cached -->".to_vec()].concat(),
        &["/a"],
    );
}

#[test]
fn gzip_cut_short_keeps_the_whole_lines() {
    let body = gzip((1000..3000).map(|n| format!("https://butikk.example/{n}\n")).collect::<String>());
    let (_, entries) = read(&body[..body.len() / 2], 100);
    assert!(entries.len() > 500 && entries.iter().all(|entry| entry.url.path().len() == 5));
}

#[test]
fn a_long_sitemap_arrives_before_its_end() {
    let entries: String = (0..20_000).map(|n| format!("<url><loc>/p/{n}</loc></url>")).collect();
    let (mut reader, mut paths) = (reader(), Vec::new());
    let mut found = |entry: Entry| paths.push(entry.url.path().to_owned());
    let mut early = 0;
    let flow = reader.push(format!("<urlset>{entries}").as_bytes(), &mut |entry| {
        early += 1;
        found(entry);
    });
    reader.finish(&mut found);
    assert!(flow.is_continue() && early > 10_000);
    assert_eq!(paths, Vec::from_iter((0..20_000).map(|n| format!("/p/{n}"))));
}

#[test]
fn a_bomb_stops_at_the_protocols_limit() {
    let megabyte = gzip("x".repeat(1 << 20));
    let mut reader = reader();
    assert!(reader.push(&gzip(BLUE), &mut drop).is_continue());
    let accepted = (0..60).take_while(|_| reader.push(&megabyte, &mut drop).is_continue()).count();
    assert_eq!(accepted, 49);
}

#[test]
fn the_reader_can_cross_threads() {
    let reader = reader();
    assert_eq!(std::thread::spawn(|| reader.finish(&mut drop)).join().unwrap(), ListingKind::Unknown);
}

#[test]
fn gzip_alone_does_not_make_a_sitemap() {
    assert!(!SitemapReader::recognises(&gzip(b"<?xml version='1.0'?><rss><channel><item>")));
    assert!(SitemapReader::recognises(&gzip(b"<?xml version='1.0'?><urlset><url>")));
}

#[test]
fn gzip_twice_is_read_to_its_end() {
    let body = gzip(gzip(BLUE));
    check(&body, &["/bl%C3%A5"]);
    let url = "https://butikk.example/sitemap.xml.gz".parse().unwrap();
    let listed =
        mannerly_extract::listing(&mannerly_extract::Document { url: &url, content_type: None, body: &body });
    assert_eq!(listed.entries.len(), 1);

    let lines = gzip("https://butikk.example/a\n");
    for (inner, is_whole) in [(&lines[..], true), (&lines[..lines.len() - 4], false)] {
        let mut reader = reader();
        let _ = reader.push(&gzip(inner), &mut drop);
        assert_eq!(reader.finish_checked(&mut drop), (ListingKind::Sitemap, is_whole));
    }
    assert_eq!(read(&gzip(body), 7), (ListingKind::Unknown, vec![]));
}

#[test]
fn a_bomb_in_two_layers_stops_at_the_same_limit() {
    let megabyte = gzip(gzip("x".repeat(1 << 20)));
    let mut reader = reader();
    assert!(reader.push(&gzip(gzip(BLUE)), &mut drop).is_continue());
    let accepted = (0..60).take_while(|_| reader.push(&megabyte, &mut drop).is_continue()).count();
    assert_eq!(accepted, 49);
}

#[test]
fn lastmod_keeps_its_time_of_day() {
    let written = [
        "2020-12-25T10:30:05+01:00",
        "2020-12-25T09:30:05.000Z",
        " 2020-12-25 09:30:05 UTC\n",
        "2020-12-25",
        "never",
    ];
    let entries = written.map(|date| format!("<url><lastmod>{date}</lastmod><loc>/a</loc></url>")).concat();
    let (_, entries) = read(format!("<urlset>{entries}<url><loc>/b</loc></url>").as_bytes(), 9);
    let found = Vec::from_iter(entries.iter().map(|it| it.modified.map(|at| at.timestamp().to_string())));
    let (morning, midnight) = (Some("2020-12-25T09:30:05Z"), Some("2020-12-25T00:00:00Z"));
    assert_eq!(
        Vec::from_iter(found.iter().map(Option::as_deref)),
        [morning, morning, morning, midnight, None, None]
    );
}

#[test]
fn an_entry_has_its_own_translations() {
    let link = |href: &str| format!(r#"<xhtml:link rel="alternate" hreflang="x" href="{href}"/>"#);
    let first = ["/no/a?x=1&amp;y=2", "/a", "/sv/a", "/sv/a", "mailto:a@b.example"].map(link).concat();
    let many: String = (0..300).map(|n| link(&format!("/{n}/c"))).collect();
    let body = format!(
        r#"<urlset><url>{first}<loc>/a</loc><xhtml:link rel="alternate" media="handheld" href="/m/a"/></url>
        <url><loc>/b</loc></url><url><loc>/c</loc>{many}</url></urlset>"#
    );
    let (_, entries) = read(body.as_bytes(), 9);
    let found = Vec::from_iter(entries[0].alternates.iter().map(|url| url.as_str()));
    assert_eq!(found, ["https://butikk.example/no/a?x=1&y=2", "https://butikk.example/sv/a"]);
    assert_eq!((entries[1].alternates.len(), entries[2].alternates.len()), (0, 100));
}
