//! What the test sites serve.

use crate::sites::{Reply, ok, url};

pub const PAYWALL: &str =
    r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;

/// An article whose text, and no other's, holds `mark`.
pub fn article_with(mark: &str, head: &str) -> Reply {
    let paragraph = format!(
        "<p>The company changed its prices after a long trial, and called the result {mark}. \
         Customers, it turned out, wanted fewer choices and a quicker way to leave.</p>"
    );
    ok(format!(
        "<html><head><title>Fewer choices, more customers</title>{head}</head>\
         <body data-only-in=\"the-markup\"><article><h1>Fewer choices, more customers</h1>{}</article></body></html>",
        paragraph.repeat(4)
    ))
}

pub fn article() -> Reply {
    article_with("a success", "")
}

/// Each entry is a day older than the one before.
pub fn feed(addresses: &[&str]) -> Reply {
    let item = |(age, address): (usize, &&str)| {
        let link = url(address).as_str().replace('&', "&amp;");
        format!("<item><link>{link}</link><pubDate>{} Jan 2030 10:00:00 GMT</pubDate></item>", 28 - age % 28)
    };
    let items: String = addresses.iter().enumerate().map(item).collect();
    ok(format!("<rss version=\"2.0\"><channel><title>The Ledger</title>{items}</channel></rss>"))
}

/// An article of its own words. `text` has a paragraph on each line.
pub fn report(title: &str, text: &str, head: &str) -> Reply {
    let paragraphs: String = text.lines().map(|line| format!("<p>{line}</p>")).collect();
    ok(format!(
        "<meta charset=utf-8><title>{title}</title>{head}<article><h1>{title}</h1>{paragraphs}</article>"
    ))
}

/// An item for [`rss`]. `more` is further markup, such as a date. A guid that is empty is left out.
pub fn item(guid: &str, address: &str, title: &str, more: &str) -> String {
    let guid =
        if guid.is_empty() { String::new() } else { format!("<guid isPermaLink='false'>{guid}</guid>") };
    let link = url(address).as_str().replace('&', "&amp;");
    format!("<item><title>{title}</title><link>{link}</link>{guid}{more}</item>")
}

pub fn rss(items: &[String]) -> Reply {
    ok(format!("<rss version='2.0'><channel><title>The Ledger</title>{}</channel></rss>", items.concat()))
}

pub fn home(addresses: &[&str], feed: Option<&str>) -> Reply {
    let card = |address: &&str| {
        let link = format!("<a href=\"{}\">Why the team rebuilt its whole plan</a>", url(address));
        format!("<article><h2>{link}</h2><time datetime=\"2030-01-20T10:00:00Z\">Monday</time></article>")
    };
    let named =
        feed.map(|feed| format!("<link rel=\"alternate\" type=\"application/rss+xml\" href=\"{feed}\">"));
    let cards: String = addresses.iter().map(card).collect();
    let menu = "<nav><a href=\"/about\">About</a></nav>";
    ok(format!(
        "<html><head><title>The Ledger</title>{}</head><body>{menu}<main>{cards}</main></body></html>",
        named.unwrap_or_default()
    ))
}

pub fn product(price: &str) -> Reply {
    let offer =
        format!(r#"{{"@type":"Offer","price":"{price}","priceCurrency":"NOK","availability":"InStock"}}"#);
    ok(format!(
        r#"<html><script type="application/ld+json">{{"@type":"Product","name":"Boot","offers":{offer}}}</script>"#
    ))
}

pub fn sitemap(addresses: &[&str]) -> Reply {
    list("urlset", "url", addresses)
}

pub fn index(addresses: &[&str]) -> Reply {
    list("sitemapindex", "sitemap", addresses)
}

fn list(outer: &str, inner: &str, addresses: &[&str]) -> Reply {
    let entries: String =
        addresses.iter().map(|address| format!("<{inner}><loc>{}</loc></{inner}>", url(address))).collect();
    ok(format!("<{outer}>{entries}</{outer}>"))
}
