//! Feeds, as publishers break them.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use mannerly_extract::{Document, Listing, ListingKind, listing};

fn read(body: impl AsRef<[u8]>) -> Listing {
    let url = "https://avis.example/feed/".parse().expect("an address");
    listing(&Document { url: &url, content_type: Some("text/html"), body: body.as_ref() })
}

fn rss(items: &str) -> String {
    format!("<rss><channel><title>Avis</title><link>https://avis.example/</link>{items}</channel></rss>")
}

/// Each entry as its path, title and date.
#[track_caller]
fn check(feed: impl AsRef<[u8]>, expected: &[&str]) {
    let found = read(feed);
    let rows = found.entries.iter().map(|entry| {
        let path = entry.url.as_str().replace("https://avis.example", "");
        let parts = [Some(path), entry.title.clone(), entry.published.map(|date| date.to_string())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    });
    assert_eq!(rows.collect::<Vec<_>>(), expected);
    assert_eq!(found.kind, ListingKind::Feed);
}

#[test]
fn a_feed_with_no_items_has_its_name_and_home() {
    let found = read(rss(r#"<atom:link rel="self" href="/feed/"/><image><title>Logo</title></image>"#));
    assert_eq!((found.kind, found.title.as_deref()), (ListingKind::Feed, Some("Avis")));
    assert_eq!(found.home.unwrap().as_str(), "https://avis.example/");
}

#[test]
fn the_publishers_offset_is_kept() {
    let item = "<item><link>/a</link><pubDate>Fri, 25 Dec 2020 00:30:00 +0530</pubDate></item>";
    check(rss(item), &["/a 2020-12-25T00:30:00+05:30"]);
}

#[test]
fn each_item_keeps_its_own_offset_for_the_same_moment() {
    let items = "<pubDate>2019-01-01</pubDate><item><pubDate>2020-12-25T12:00:00+02:00</pubDate></item>
        <item><link>/a</link><updated>2020-12-25T10:00:00Z</updated><dc:date>2020-12-25T11:00:00+01:00</dc:date></item>
        <item><link>/b</link></item><item><link>/c</link><pubDate>2020-12-25T05:00:00-05:00</pubDate></item>";
    check(rss(items), &["/a 2020-12-25T11:00:00+01:00", "/b", "/c 2020-12-25T05:00:00-05:00"]);
}

#[test]
fn the_first_usable_of_repeated_elements_counts() {
    let item = r#"<item><title> </title><title type="text">&lt;b&gt;Én</title><title>To</title><pubDate>?</pubDate>
        <dc:date>2020-12-25</dc:date><atom:link rel="self" href="/x"/><atom:link href="/a"/></item>"#;
    check(rss(item), &["/a <b>Én 2020-12-25T00:00:00+00:00"]);
}

#[test]
fn atom_is_dated_by_publication_or_else_by_update() {
    check(
        r#"<feed><entry><link href="/a"/><updated>2021-01-01T00:00:00Z</updated></entry>
        <entry><link href="/b"/><updated>2021-01-01T00:00:00Z</updated><published>2020-12-25</published></entry></feed>"#,
        &["/a 2021-01-01T00:00:00+00:00", "/b 2020-12-25T00:00:00+00:00"],
    );
}

#[test]
fn atom_links_to_other_things_come_first() {
    check(
        r#"<feed xml:base="/blogg/"><entry xml:base="2020/"><source><title>Kilde</title><link href="/kilde"/></source>
        <link rel="replies" href="c"/><link rel="enclosure" href="a.mp3"/><link type="application/pdf" href="a.pdf"/>
        <link rel="alternate" type="text/html" href="a"><title type="xhtml"><div>Én <b>to</b></div></title></entry></feed>"#,
        &["/blogg/2020/a Én to"],
    );
}

#[test]
fn atom_under_a_prefix() {
    check(r#"<a:feed><a:entry><a:title>Én</a:title><a:link href='/a'/></a:entry></a:feed>"#, &["/a Én"]);
}

#[test]
fn rdf_items_stand_beside_the_channel() {
    check(
        r#"<rdf:RDF><channel><items><rdf:Seq><rdf:li resource="/a"/></rdf:Seq></items></channel>
        <item rdf:about="https://avis.example/a"><dc:date>2020-12-25</dc:date></item></rdf:RDF>"#,
        &["/a 2020-12-25T00:00:00+00:00"],
    );
}

#[test]
fn rdf_that_is_not_a_feed() {
    assert_eq!(read(r#"<?xml version="1.0"?><rdf:RDF><foaf:Person/></rdf:RDF>"#).kind, ListingKind::Unknown);
}

#[test]
fn a_guid_is_a_link_only_if_it_is_an_address() {
    let items = r#"<item><guid>https://avis.example/a</guid></item><item><guid>7</guid></item>
        <item><guid isPermaLink="false">https://avis.example/c</guid></item>"#;
    check(rss(items), &["/a"]);
}

#[test]
fn links_that_lead_to_no_page_are_left_out() {
    let links = ["", "javascript:void(0)", "mailto:a@avis.example", "http://[", "not an address", "\n /a\n"];
    check(rss(&links.map(|link| format!("<item><link>{link}</link></item>")).concat()), &["/a"]);
}

#[test]
fn links_without_a_scheme_or_escaped_twice() {
    let items =
        "<item><link>avis.example/a</link></item><item><link><![CDATA[/b?x=1&amp;y=2&copy=3]]></link></item>";
    check(rss(items), &["/a", "/b?x=1&y=2&copy=3"]);
}

#[test]
fn titles_lose_their_markup_and_keep_their_angle_brackets() {
    for (written, title) in [
        ("<![CDATA[<b>Ost</b> &amp; vin]]>", "Ost & vin"),
        ("It&amp;#8217;s &lt;em&gt;so&lt;/em&gt;", "It’s so"),
        ("a \u{fffe} b\u{ffff}c", "a   b c"),
        ("Vec&lt;T&gt; when 1 < 2", "Vec<T> when 1 < 2"),
        ("a\u{b}b\0&#0;&#146;<br>c", "a b’ c"),
    ] {
        check(
            rss(&format!("<item><title>{written}</title><link>/a</link></item>")),
            &[&format!("/a {title}")],
        );
    }
}

#[test]
fn titles_and_links_of_extensions_and_quoted_markup_are_not_the_items() {
    let item = r#"<item><media:title>Bilde</media:title><description><link href="/stil.css"><title>Nei</title>
        </description><title>Én</title><link>/a</link></item>"#;
    check(rss(item), &["/a Én"]);
}

#[test]
fn damage_in_one_item_spares_the_next() {
    for broken in [
        "<item><link>/a</link>",
        "<item><link>/a<description>x</description></item>",
        r#"<item><enclosure url="x><link>/a</link></item>"#,
        "<item><link>/a</link></p></channel><description><![CDATA[x</description></item>",
        "<item><link>/a</link><!-- x</item>",
        "<ITEM><LINK>/a</LINK><pubDate>i går</pubDate></ITEM>",
    ] {
        check(
            rss(&format!("{broken}<item><title><![CDATA[To]]></title><link>/b</link></item>")),
            &["/a", "/b To"],
        );
    }
}

#[test]
fn a_title_left_open_ends_at_the_next_tag() {
    check(rss("<item><title>Én<link>/a</link><description>x</description></item>"), &["/a Én"]);
}

#[test]
fn a_feed_cut_off_keeps_whole_links_only() {
    check("<rss><item><link>/a</link></item><item><link>/b</link><title>T", &["/a", "/b"]);
    check("<rss><item><link>/a</link></item><item><link>/b", &["/a"]);
}

#[test]
fn commented_out_and_quoted_items_are_not_items() {
    let item = "<item><link>/x</link></item>";
    check(
        rss(&format!(
            "<!-- {item} --><item><link>/a</link><description><![CDATA[{item}]]></description></item>"
        )),
        &["/a"],
    );
}

#[test]
fn declared_entities_are_never_expanded() {
    let doctype =
        r#"<!DOCTYPE rss [<!ENTITY a "ha"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "file:///secret">]>"#;
    check(format!("{doctype}{}", rss("<item><link>/a</link><title>&b;&c;</title></item>")), &["/a &b;&c;"]);
}

#[test]
fn a_gzipped_feed() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(rss("<item><link>/a</link></item>").as_bytes()).unwrap();
    check(gzip.finish().unwrap(), &["/a"]);
}

#[test]
fn json_feed_with_odd_items() {
    check(
        r#"{"version": "https://jsonfeed.org/version/1.1", "items": [
        {"id": 1, "url": "/a", "title": "Én", "content_html": "<rss>", "date_published": "2020-12-25T10:00:00+01:00"},
        null, {"id": "2"}, {"id": "https://avis.example/b", "title": 7},]}"#,
        &["/a Én 2020-12-25T10:00:00+01:00", "/b"],
    );
}

#[test]
fn entries_are_bounded() {
    assert_eq!(read(rss(&"<item><link>/a</link></item>".repeat(10_001))).entries.len(), 10_000);
}

#[test]
fn outages_are_stand_ins() {
    for body in
        ["", " \n", "Service Unavailable", "<title>Just a moment...</title>", "<h1>Down for maintenance</h1>"]
    {
        assert_eq!(read(body).kind, ListingKind::StandIn, "{body}");
    }
}

#[test]
fn other_documents_are_unknown() {
    for body in
        [r#"{"html": "<p>"}"#, "hello", "%PDF-1.7 <a>", r#"<?xml version="1.0"?><opml><head/></opml>"#]
    {
        assert_eq!(read(body).kind, ListingKind::Unknown, "{body}");
    }
}
