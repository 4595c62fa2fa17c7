//! What goes over the wire.

use std::io::Write;

use axum::http::Version;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::operator::Operator;
use super::server::{Server, article};

pub(crate) const QUICK: &str = "pace.delay = '10ms'\npace.attempts = 1";

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

#[tokio::test]
async fn https_http2_gzip_and_brotli_work_and_no_cookie_goes_back() {
    let ((server, certificate), operator) = (Server::with_tls().await, Operator::new("news", QUICK));
    operator.write("trusted.pem", certificate);
    let feed = server.publish(&["/gzip", "/moved"]);
    let mut brotli = brotli::CompressorWriter::new(Vec::new(), 4096, 5, 22);
    brotli.write_all(article().as_bytes()).unwrap();
    server.serve("/gzip", 200, &[("content-encoding", "gzip")], gzip(article().as_bytes()));
    server.serve("/moved", 302, &[("location", "/brotli")], "");
    server.serve("/brotli", 200, &[("content-encoding", "br")], brotli.into_inner());
    operator.run(&["sources", "add", &feed]).await;
    operator.run(&["crawl"]).await;

    let articles = operator.export("articles").await;
    assert_eq!(articles.iter().filter(|kept| kept["text"].as_str().unwrap().contains("Tromsø")).count(), 2);
    for (request, _) in server.log.lock().unwrap().iter() {
        assert_eq!((request.version, request.method.as_str()), (Version::HTTP_2, "GET"));
        assert!(!request.headers.contains_key("cookie") && !request.headers.contains_key("referer"));
    }
}

#[tokio::test]
async fn an_untrusted_certificate_stops_the_request_and_is_named() {
    let ((server, _), operator) = (Server::with_tls().await, Operator::new("news", QUICK));
    operator.run(&["sources", "add", &server.publish(&["/1"])]).await;
    assert!(operator.run(&["crawl"]).await.contains("certificate"));
    assert_eq!(server.paths(), [""; 0]);
}

#[tokio::test]
async fn a_compression_bomb_is_read_only_to_the_limit() {
    let (server, operator) =
        (Server::plain().await, Operator::new("news", &format!("{QUICK}\nfetch.max_bytes = 50000")));
    operator.run(&["sources", "add", &server.publish(&["/bomb"])]).await;
    server.serve(
        "/bomb",
        200,
        &[("content-encoding", "gzip")],
        gzip((article() + &" ".repeat(5_000_000)).as_bytes()),
    );
    operator.run(&["crawl"]).await;
    let last = operator.export("requests").await.pop().unwrap();
    assert_eq!((last["bytes"].as_u64(), last["outcome"].as_str()), (Some(50_000), Some("kept")));
}

#[tokio::test]
async fn the_guard_keeps_sources_and_redirects_from_our_own_listener() {
    let (server, inside, operator) =
        (Server::plain().await, Server::plain().await, Operator::new("news", QUICK));
    let private = ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"]
        .map(|host| format!("http://{host}:{}/", inside.port));
    operator
        .run(&["sources", "add", &server.publish(&["/0", "/1", "/2", "/3"]), &private[0], &private[1]])
        .await;
    for (number, address) in private.iter().enumerate() {
        server.serve(&format!("/{number}"), 302, &[("location", &format!("{address}{number}"))], "");
    }
    assert!(operator.run(&["crawl"]).await.contains("6  not a public address"));
    assert_eq!(inside.paths(), [""; 0]);
    assert_eq!(operator.export("requests").await.len(), server.paths().len());
}

#[tokio::test]
async fn a_gzipped_sitemap_leads_to_a_price() {
    let (server, operator) = (Server::plain().await, Operator::new("prices", QUICK));
    let sitemap = format!("<urlset><url><loc>{}</loc></url></urlset>", server.url("/boot"));
    let product = r#"{"@type":"Product","name":"Boot","offers":{"price":"1 299,50","priceCurrency":"NOK"}}"#;
    server.serve("/robots.txt", 200, &[], "Sitemap: /all.xml.gz");
    server.serve("/all.xml.gz", 200, &[("content-type", "application/gzip")], gzip(sitemap.as_bytes()));
    server.serve("/boot", 200, &[], format!("<script type='application/ld+json'>{product}</script>"));
    operator.run(&["sources", "add", &server.url("/")]).await;
    operator.run(&["crawl"]).await;
    let [price] = &operator.export("prices").await[..] else { panic!("one price is kept") };
    assert_eq!(
        (price["price"].as_str().unwrap().parse::<f64>().unwrap(), price["gtin"].is_null()),
        (1299.5, true)
    );
}
