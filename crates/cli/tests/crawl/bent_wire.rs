//! Responses that only a raw socket can send, and every content coding.

use std::collections::HashMap;
use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::{DeflateEncoder, ZlibEncoder};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::operator::Operator;
use super::server::{Server, article};
use super::wire::{QUICK, gzip};

fn all_of(mut encoder: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    encoder.read_to_end(&mut bytes).unwrap();
    bytes
}

fn brotli(bytes: &[u8]) -> Vec<u8> {
    let mut packed = brotli::CompressorWriter::new(Vec::new(), 4096, 5, 22);
    packed.write_all(bytes).unwrap();
    packed.into_inner()
}

fn codings(plain: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let (first, second) = plain.split_at(plain.len() / 2);
    vec![
        ("x-gzip", gzip(plain)),
        ("GZIP", gzip(plain)),
        ("gzip", [gzip(first), gzip(b""), gzip(second)].concat()),
        ("gzip", [&gzip(plain)[..], b"\n<!-- 0.2 s -->"].concat()),
        ("deflate", all_of(ZlibEncoder::new(plain, Compression::best()))),
        ("Deflate", all_of(DeflateEncoder::new(plain, Compression::best()))),
        ("br", brotli(plain)),
        ("zstd", zstd::encode_all(plain, 3).unwrap()),
        ("gzip, br", brotli(&gzip(plain))),
        ("identity, gzip", gzip(plain)),
        ("UTF-8", plain.to_vec()),
    ]
}

fn undecodable(plain: &[u8]) -> Vec<(&'static str, Vec<u8>)> {
    let whole = gzip(plain);
    vec![
        ("compress", plain.to_vec()),
        ("gzip", plain.to_vec()),
        ("gzip", whole[..whole.len() / 2].to_vec()),
        ("identity", whole.clone()),
        ("gzip", gzip(&whole)),
        ("gzip, gzip, gzip, gzip", gzip(&gzip(&gzip(&whole)))),
    ]
}

#[tokio::test]
async fn an_article_is_read_in_every_common_coding_and_in_no_broken_one() {
    let (server, operator) = (Server::plain().await, Operator::new("news", QUICK));
    let (good, bad) = (codings(article().as_bytes()), undecodable(article().as_bytes()));
    let paths: Vec<String> = (0..good.len() + bad.len()).map(|number| format!("/{number}")).collect();
    operator.run(&["sources", "add", &server.publish(&paths)]).await;
    for (path, (coding, body)) in paths.iter().zip(good.iter().chain(&bad)) {
        server.serve(path, 200, &[("content-encoding", coding)], body.clone());
    }
    server.serve("/robots.txt", 200, &[("content-encoding", "gzip")], "");
    operator.run(&["crawl"]).await;
    let kept = operator.export("articles").await;
    let urls: Vec<_> = kept.iter().map(|row| row["url"].as_str().unwrap()).collect();
    assert_eq!(urls, paths[..good.len()].iter().map(|path| server.url(path)).collect::<Vec<_>>());
    let sent_plain = kept.last().unwrap()["text"].as_str().unwrap();
    assert!(sent_plain.contains("Tromsø") && kept.iter().all(|row| row["text"] == sent_plain));
}

#[tokio::test]
async fn a_robots_txt_binds_in_every_coding_and_is_unreachable_in_a_broken_one() {
    let rules = b"# Be kind to our server, which is small.\nUser-agent: *\nDisallow: /\n".as_slice();
    for (unreachable, cases, outcome) in
        [("allow", codings(rules), "disallowed by"), ("skip", undecodable(rules), "could not be read")]
    {
        let (operator, mut servers) =
            (Operator::new("news", &format!("{QUICK}\nrobots.unreachable = '{unreachable}'")), Vec::new());
        for (coding, body) in &cases {
            let server = Server::plain().await;
            server.serve("/robots.txt", 200, &[("content-encoding", coding)], body.clone());
            operator.run(&["sources", "add", &server.publish(&["/1"])]).await;
            servers.push(server);
        }
        operator.run(&["crawl"]).await;
        assert!(servers.iter().all(|server| server.paths() == ["/robots.txt"]), "{unreachable}");
        let sources = operator.export("sources").await;
        assert!(sources.iter().all(|row| row["reason"].as_str().unwrap().contains(outcome)), "{sources:?}");
    }
}

/// Answers each path with these header lines and an article, and hangs up.
async fn raw_server(headers: HashMap<String, Vec<u8>>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let mut lines = BufReader::new(socket).lines();
            let request = lines.next_line().await.unwrap().unwrap();
            while !lines.next_line().await.unwrap().unwrap().is_empty() {}
            let answer = match headers.get(request.split(' ').nth(1).unwrap()) {
                Some(own) => [b"HTTP/1.1 200 OK\r\n", &own[..], b"\r\n\r\n", article().as_bytes()].concat(),
                None => b"HTTP/1.1 404 Not Found\r\n\r\n".to_vec(),
            };
            lines.get_mut().write_all(&answer).await.unwrap();
        }
    });
    port
}

#[tokio::test]
async fn headers_that_browsers_forgive_are_forgiven_and_still_bind() {
    let many: String = (0..500).map(|number| format!("Set-Cookie: c{number}=1\r\n")).collect();
    let bent = [
        "Content-Security-Policy: default-src 'self';\r\n  img-src *",
        "Server Name: web-3",
        "Server : web-3",
        "X-Debug: a\x01b\x7f",
        "no colon at all",
        ": no name",
        &format!("{many}Server: web-3"),
    ];
    let noai =
        ["X-Robots-Tag: noarchive,\r\n\tnoai", "X-Robots-Tag : noai", &format!("{many}X-Robots-Tag: noai")];
    let paths: Vec<String> = (0..bent.len() + noai.len()).map(|number| format!("/{number}")).collect();
    let lines = bent.iter().chain(&noai).map(|lines| lines.as_bytes().to_vec());
    let port = raw_server(paths.iter().cloned().zip(lines).collect()).await;

    let (server, operator) = (Server::plain().await, Operator::new("news", QUICK));
    operator.run(&["sources", "add", &server.publish(&paths)]).await;
    for path in &paths {
        server.serve(path, 302, &[("location", &format!("http://raw.test:{port}{path}"))], "");
    }
    let report = operator.run(&["crawl"]).await;
    assert_eq!(operator.export("articles").await.len(), bent.len(), "{report}");
    assert!(report.contains("3  marked noai"), "{report}");
}
