//! Takedowns and content codings, under the functions' own roles.

use std::io::Read;

use flate2::Compression;
use flate2::read::{GzEncoder, ZlibEncoder};

use crate::harness::{Bot, PROSE};

fn story(head: &str, words: &str) -> String {
    let paragraph = format!(
        "<p>The council met on Tuesday to talk about {words}, and agreed after a long evening to leave the matter \
         to a committee, which is to report before the winter.</p>"
    );
    format!("<title>{words}</title>{head}<article><h1>{words}</h1>{}</article>", paragraph.repeat(4))
}

fn all_of(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

#[tokio::test]
async fn an_article_is_taken_down_by_its_canonical_address_and_does_not_return() {
    let bot = Bot::news(&[], 1, 3).await;
    let (paper, canonical) = (&bot.sites[0], "<link rel=canonical href='/2026/bridge'>");
    paper.serve(&paper.pages[0], "text/html", story(canonical, "thebridge"));
    paper.serve(&paper.pages[1], "text/html", "<title>Site maintenance</title>".to_owned());
    bot.crawl().await;
    let asked = paper.pages[0].replace("/page/0", "/2026/bridge/?mod=rss");
    assert!(bot.stack.run(&["articles", "take-down", &asked]).await.contains(&paper.pages[0]));

    paper.serve(&paper.pages[1], "text/html", story(canonical, "thebridge again"));
    bot.crawl().await;
    assert_eq!(paper.page_requests().len(), 4);
    assert_eq!(bot.stack.holders_of("thebridge").await, [""; 0]);
    assert_eq!(bot.stack.holders_of("AccessDenied").await, [""; 0]);
    assert_eq!(bot.stack.export("articles").await.len(), 1);
}

#[tokio::test]
async fn a_product_page_that_is_taken_down_loses_its_history_and_is_left_alone() {
    let bot = Bot::prices(&[], 1, 2).await;
    let shop = &bot.sites[0];
    bot.crawl().await;
    bot.stack.run(&["articles", "take-down", &format!("{}/", shop.pages[0])]).await;
    bot.crawl().await;
    assert_eq!(shop.page_requests().iter().filter(|page| **page == shop.pages[0]).count(), 1);
    let [price] = &bot.stack.export("prices").await[..] else { panic!("one price stays") };
    assert_eq!(price["url"], shop.pages[1]);
}

#[tokio::test]
async fn compressed_rules_bind_and_compressed_articles_are_read() {
    let bot = Bot::news(&[], 3, 2).await;
    bot.push_policy("robots.unreachable = 'skip'").await;
    let [open, closed, garbled] = &bot.sites[..] else { panic!("three papers") };
    let (page, rules, level) =
        (story("", PROSE), b"User-agent: *\nDisallow: /\n".as_slice(), Compression::best());
    open.serve_coded(&open.pages[0], "x-gzip", all_of(GzEncoder::new(page.as_bytes(), level)));
    open.serve_coded(&open.pages[1], "identity", all_of(ZlibEncoder::new(page.as_bytes(), level)));
    let robots = |feed: &str| feed.replace("/feed", "/robots.txt");
    closed.serve_coded(&robots(&closed.source), "DEFLATE", all_of(ZlibEncoder::new(rules, level)));
    garbled.serve_coded(&robots(&garbled.source), "compress", (0..=255).collect());
    bot.crawl().await;
    let [kept] = &bot.stack.export("articles").await[..] else { panic!("one article is kept") };
    assert!(kept["url"] == open.pages[0] && kept["text"].as_str().unwrap().contains(PROSE), "{kept}");
    assert_eq!((closed.request_count(), garbled.request_count()), (1, 1));
}
