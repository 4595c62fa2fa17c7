//! Papers and shops on one loopback port, each noting the requests that reach it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::State;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE, HOST, USER_AGENT};
use axum::http::{HeaderMap, HeaderName, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use mannerly_crawl::Clock;
use tokio::net::TcpListener;
use tokio::sync::oneshot;

/// Occurs in every page's markup, and in no text.
pub(crate) const MARKUP: &str = "onlyinmarkup";
/// Occurs in every article's text.
pub(crate) const PROSE: &str = "onlyinprose";

#[derive(Default)]
struct Served {
    /// By address: a header and the body.
    documents: HashMap<String, ((HeaderName, &'static str), Vec<u8>)>,
    stalls: HashMap<String, oneshot::Sender<()>>,
    /// Addresses that challenge every client but a browser.
    walled: Vec<String>,
    requests: Vec<(String, Instant)>,
}

pub(crate) struct Websites {
    port: u16,
    served: Arc<Mutex<Served>>,
}

pub(crate) struct Website {
    origin: String,
    /// The address to register.
    pub(crate) source: String,
    /// Its articles or products.
    pub(crate) pages: Vec<String>,
    served: Arc<Mutex<Served>>,
}

impl Websites {
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let websites = Self { port: listener.local_addr().unwrap().port(), served: Arc::default() };
        let router = Router::new().fallback(answer).with_state(websites.served.clone());
        tokio::spawn(axum::serve(listener, router).into_future());
        websites
    }

    pub(crate) fn paper(&self, name: &str, articles: usize) -> Website {
        let paragraph = format!(
            "<p>The harbour board met on Tuesday, {PROSE}, and agreed to dredge the northern channel before the \
             winter, since the new ferry has twice run aground there at low tide.</p>"
        );
        let body = format!("<article><h1>The channel will be dredged</h1>{}</article>", paragraph.repeat(5));
        let paper = self.website(name, "/feed", articles, &body);
        let date = Clock::system().now().strftime("%a, %d %b %Y %T GMT").to_string();
        let item =
            |page| format!("<item><title>News</title><link>{page}</link><pubDate>{date}</pubDate></item>");
        let items: String = paper.pages.iter().map(item).collect();
        let feed = format!("<rss version='2.0'><channel><title>{name}</title>{items}</channel></rss>");
        paper.serve(&paper.source, "application/rss+xml", feed);
        paper
    }

    pub(crate) fn shop(&self, name: &str, products: usize) -> Website {
        let body = r#"<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product",
            "name":"Kettle","offers":{"@type":"Offer","price":"349.00","priceCurrency":"NOK"}}</script>"#;
        let shop = self.website(name, "/", products, body);
        let entries: String = shop.pages.iter().map(|page| format!("<url><loc>{page}</loc></url>")).collect();
        let sitemap =
            format!("<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>");
        shop.serve(&format!("{}/sitemap.xml", shop.origin), "application/xml", sitemap);
        shop
    }

    fn website(&self, name: &str, source: &str, pages: usize, body: &str) -> Website {
        let origin = format!("http://{name}.test:{}", self.port);
        let pages = (0..pages).map(|page| format!("{origin}/page/{page}")).collect();
        let website =
            Website { source: format!("{origin}{source}"), origin, pages, served: self.served.clone() };
        for page in &website.pages {
            let html = format!("<!doctype html><html lang='en'><body class='{MARKUP}'>{body}</body></html>");
            website.serve(page, "text/html", html);
        }
        website
    }
}

impl Website {
    pub(crate) fn serve(&self, address: &str, media_type: &'static str, body: String) {
        self.served
            .lock()
            .unwrap()
            .documents
            .insert(address.to_owned(), ((CONTENT_TYPE, media_type), body.into()));
    }

    pub(crate) fn serve_coded(&self, address: &str, coding: &'static str, body: Vec<u8>) {
        self.served.lock().unwrap().documents.insert(address.to_owned(), ((CONTENT_ENCODING, coding), body));
    }

    pub(crate) fn wall_pages(&self) {
        self.served.lock().unwrap().walled.extend(self.pages.clone());
    }

    /// The first request for the page is never answered. The receiver is told when it arrives.
    pub(crate) fn stall(&self, page: usize) -> oneshot::Receiver<()> {
        let (sender, arrival) = oneshot::channel();
        self.served.lock().unwrap().stalls.insert(self.pages[page].clone(), sender);
        arrival
    }

    fn requests(&self) -> Vec<(String, Instant)> {
        let served = self.served.lock().unwrap();
        served.requests.iter().filter(|(address, _)| address.starts_with(&self.origin)).cloned().collect()
    }

    pub(crate) fn request_count(&self) -> usize {
        self.requests().len()
    }

    pub(crate) fn page_requests(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .map(|(address, _)| address)
            .filter(|url| self.pages.contains(url))
            .collect()
    }

    pub(crate) fn shortest_wait(&self) -> Duration {
        self.requests().windows(2).map(|pair| pair[1].1 - pair[0].1).min().unwrap()
    }
}

async fn answer(State(served): State<Arc<Mutex<Served>>>, headers: HeaderMap, uri: Uri) -> Response {
    let address = format!("http://{}{uri}", headers[HOST].to_str().unwrap());
    let (stall, document) = {
        let mut served = served.lock().unwrap();
        served.requests.push((address.clone(), Instant::now()));
        if served.walled.contains(&address) && !headers[USER_AGENT].to_str().unwrap().contains("Chrome/") {
            return (StatusCode::FORBIDDEN, [("cf-mitigated", "challenge")]).into_response();
        }
        (served.stalls.remove(&address), served.documents.get(&address).cloned())
    };
    if let Some(arrival) = stall {
        arrival.send(()).unwrap();
        std::future::pending::<()>().await;
    }
    match document {
        Some((header, body)) => ([(CONTENT_TYPE, "text/html"), header], body).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}
