//! One Chromium for one turn, showing one page at a time.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use mannerly_crawl::browser::{Asked, BrowserError, Resource, Window};
use mannerly_crawl::{WebError, WebResponse, guarded_addresses};
use mannerly_rules::Network;
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::time::timeout;
use url::Url;

use crate::devtools::{DevTools, gone};
use crate::failed;
use crate::paused::{Header, Paused};
use crate::process::Process;
use crate::socks_proxy::{ConnectionGuard, SocksProxy};

/// Added to every document: no WebSockets or workers, and no forms, pop-ups, dialogs or downloads.
const LIMITS: &str = "sandbox allow-scripts allow-same-origin; connect-src http: https: data: blob:; \
                      worker-src 'none'; object-src 'none'; form-action 'none'";

/// These describe the body as it travelled, or have had their effect already.
const SPENT_HEADERS: [&str; 5] =
    ["content-encoding", "content-length", "transfer-encoding", "set-cookie", "link"];

/// A page that has asked for nothing in this long has settled.
const QUIET: Duration = Duration::from_secs(2);

/// How long Chromium may take to ask for the page itself.
const FIRST_REQUEST: Duration = Duration::from_secs(20);

const PIECE_BYTES: usize = 256 << 10;

pub(crate) struct ChromiumWindow {
    process: Process,
    proxy: SocksProxy,
    network: Network,
    devtools: DevTools,
    paused: mpsc::Receiver<Paused>,
    tab: Option<Tab>,
    _permit: OwnedSemaphorePermit,
}

struct Tab {
    target: String,
    session: String,
    has_asked: bool,
    /// Requests that came while another was in flight.
    queued: VecDeque<Paused>,
    /// Requests that the turn has been told of, by their ids.
    told: HashMap<String, Paused>,
}

impl ChromiumWindow {
    pub(crate) async fn open(
        program: &Path,
        network: Network,
        permit: OwnedSemaphorePermit,
    ) -> Result<Self, BrowserError> {
        let proxy = SocksProxy::new().await.map_err(failed)?;
        let (process, address) = Process::start(program, proxy.port).await?;
        let (devtools, paused) = DevTools::connect(&address).await?;
        // On the browser and not on a page, so that it covers every frame and process.
        devtools.call("Fetch.enable", json!({ "patterns": [{ "urlPattern": "*" }] })).await?;
        Ok(Self { process, proxy, network, devtools, paused, tab: None, _permit: permit })
    }

    fn tab(&mut self) -> Result<&mut Tab, BrowserError> {
        self.tab.as_mut().ok_or_else(|| failed("no page is open"))
    }

    /// The request may have been cancelled meanwhile, so no answer is awaited.
    fn tell(&self, method: &'static str, parameters: Value) {
        drop(self.devtools.begin(None, method, parameters));
    }

    fn block(&self, id: &str) {
        // Any other reason would replace a page that tried to navigate with an error page.
        self.tell("Fetch.failRequest", json!({ "requestId": id, "errorReason": "Aborted" }));
    }

    /// Answers a request that the turn need not decide on. Returns any other.
    fn triage(&self, paused: Paused) -> Option<(Url, Paused)> {
        if let Some(headers) = paused.preflight_answer() {
            let answer = json!({ "requestId": paused.request_id, "responseCode": 204, "responseHeaders": headers, "body": "" });
            self.tell("Fetch.fulfillRequest", answer);
            return None;
        }
        let url = paused.needed().filter(|_| !paused.has_response());
        if url.is_none() {
            self.block(&paused.request_id);
        }
        Some((url?, paused))
    }

    async fn let_go(&mut self, asked: &Asked, from: &str) -> Result<Paused, BrowserError> {
        let headers =
            self.tab()?.told.get(&asked.id).ok_or_else(|| failed("no such request"))?.headers_to_send(from);
        let go = json!({ "requestId": asked.id, "headers": headers, "interceptResponse": true });
        self.devtools.call("Fetch.continueRequest", go).await?;
        loop {
            let paused = self.paused.recv().await.ok_or_else(gone)?;
            if paused.request_id == asked.id && paused.has_response() {
                return Ok(paused);
            }
            if let Some((_, other)) = self.triage(paused) {
                self.tab()?.queued.push_back(other);
            }
        }
    }

    /// Runs in an isolated world, where the page's scripts cannot have replaced anything.
    async fn evaluate(&mut self, expression: &str) -> Result<Value, BrowserError> {
        let (devtools, Tab { target, session, .. }) = (self.devtools.clone(), self.tab()?);
        let world =
            devtools.call_in(Some(session), "Page.createIsolatedWorld", json!({ "frameId": target })).await?;
        let script = json!({ "expression": expression, "contextId": world["executionContextId"], "returnByValue": true });
        Ok(devtools.call_in(Some(session), "Runtime.evaluate", script).await?["result"]["value"].take())
    }
}

#[async_trait]
impl Window for ChromiumWindow {
    async fn visit(&mut self, url: &Url) -> Result<(), BrowserError> {
        let target = text(
            self.devtools.call("Target.createTarget", json!({ "url": "about:blank" })).await?,
            "targetId",
        )?;
        let attach = json!({ "targetId": target, "flatten": true });
        let session = text(self.devtools.call("Target.attachToTarget", attach).await?, "sessionId")?;
        self.devtools.call_in(Some(&session), "Inspector.enable", json!({})).await?;
        while let Ok(left_over) = self.paused.try_recv() {
            self.block(&left_over.request_id);
        }
        // It answers only when the page has come, and that waits for the turn.
        drop(self.devtools.begin(Some(&session), "Page.navigate", json!({ "url": url })));
        self.tab =
            Some(Tab { target, session, has_asked: false, queued: VecDeque::new(), told: HashMap::new() });
        Ok(())
    }

    async fn next_request(&mut self) -> Result<Option<Asked>, BrowserError> {
        let mut quiet_since = tokio::time::Instant::now();
        loop {
            let patience = if self.tab()?.has_asked { QUIET } else { FIRST_REQUEST };
            let paused = match self.tab()?.queued.pop_front() {
                Some(queued) => queued,
                None => {
                    match timeout(patience.saturating_sub(quiet_since.elapsed()), self.paused.recv()).await {
                        Ok(paused) => paused.ok_or_else(gone)?,
                        Err(_) if !self.tab()?.has_asked => {
                            return Err(failed("Chromium did not ask for the page"));
                        }
                        // A busy machine can make a page seem quiet before it has even been read.
                        Err(_)
                            if self.evaluate("document.readyState").await? == "complete"
                                && self.paused.is_empty() =>
                        {
                            return Ok(None);
                        }
                        Err(_) => {
                            quiet_since = tokio::time::Instant::now();
                            continue;
                        }
                    }
                }
            };
            let Some((url, paused)) = self.triage(paused) else { continue };
            let tab = self.tab()?;
            let is_page = paused.resource_type == "Document" && paused.frame_id == tab.target;
            if !is_page && !tab.has_asked {
                self.block(&paused.request_id);
                continue;
            }
            tab.has_asked = true;
            let asked = Asked::new(paused.request_id.clone(), url, is_page, paused.resource_type == "Script");
            tab.told.insert(asked.id.clone(), paused);
            return Ok(Some(asked));
        }
    }

    async fn send(&mut self, asked: &Asked, from: &str) -> Result<WebResponse, WebError> {
        let connection = self.proxy.open_for(&asked.url, guarded_addresses(&self.network, &asked.url).await?);
        let answered = self.let_go(asked, from).await.map_err(broke)?;
        let status = answered.response_status_code.and_then(|status| http::StatusCode::from_u16(status).ok());
        let status = status
            .ok_or_else(|| WebError::Network(answered.response_error_reason.clone().unwrap_or_default()))?;
        let body = Body {
            devtools: self.devtools.clone(),
            request: asked.id.clone(),
            handle: None,
            _connection: connection,
        };
        let mut response = WebResponse::new(stream::try_unfold(Some(body), Body::next_piece).boxed());
        (*response.status_mut(), *response.headers_mut()) = (status, answered.response_headers());
        Ok(response)
    }

    fn answer(&mut self, asked: &Asked, resource: Option<&Resource>) {
        self.tab.iter_mut().for_each(|tab| drop(tab.told.remove(&asked.id)));
        let Some(resource) = resource else { return self.block(&asked.id) };
        let own = resource.headers().iter().filter(|(name, _)| !SPENT_HEADERS.contains(&name.as_str()));
        let own = own.filter_map(|(name, value)| Some(Header::new(name.as_str(), value.to_str().ok()?)));
        let added =
            [Header::new("Content-Security-Policy", LIMITS), Header::new("Referrer-Policy", "no-referrer")];
        let answer = json!({
            "requestId": asked.id,
            "responseCode": resource.status().as_u16(),
            "responseHeaders": own.chain(added).collect::<Vec<_>>(),
            "body": BASE64_STANDARD.encode(resource.body()),
        });
        self.tell("Fetch.fulfillRequest", answer);
    }

    async fn html(&mut self, max_bytes: usize) -> Result<String, BrowserError> {
        let html = self
            .evaluate(&format!("document.documentElement.outerHTML.slice(0, {max_bytes}).toWellFormed()"))
            .await?;
        let html = html.as_str().ok_or_else(|| failed("the page has no document"))?;
        Ok(html[..html.floor_char_boundary(max_bytes)].to_owned())
    }

    async fn leave(&mut self) -> Result<(), BrowserError> {
        let Some(tab) = self.tab.take() else { return Ok(()) };
        self.devtools.call("Target.closeTarget", json!({ "targetId": tab.target })).await.map(drop)
    }

    async fn close(self: Box<Self>) {
        self.process.end().await;
    }
}

/// A response's body, read from Chromium piece by piece so that the turn's limits hold.
struct Body {
    devtools: DevTools,
    request: String,
    handle: Option<String>,
    _connection: ConnectionGuard,
}

impl Body {
    async fn next_piece(body: Option<Self>) -> Result<Option<(Bytes, Option<Self>)>, WebError> {
        let Some(mut body) = body else { return Ok(None) };
        if body.handle.is_none() {
            let taken = body
                .devtools
                .call("Fetch.takeResponseBodyAsStream", json!({ "requestId": body.request }))
                .await;
            body.handle = Some(taken.and_then(|taken| text(taken, "stream")).map_err(broke)?);
        }
        let read =
            body.devtools.begin(None, "IO.read", json!({ "handle": body.handle, "size": PIECE_BYTES }));
        let read = read.await.map_err(|cause| WebError::Network(cause.0))?;
        let data = read["data"].as_str().unwrap_or_default();
        let piece = match read["base64Encoded"].as_bool() {
            Some(true) => BASE64_STANDARD.decode(data).map_err(|cause| broke(failed(cause)))?,
            _ => data.into(),
        };
        Ok(Some((piece.into(), (read["eof"] != true).then_some(body))))
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        if let Some(handle) = &self.handle {
            drop(self.devtools.begin(None, "IO.close", json!({ "handle": handle })));
        }
    }
}

fn text(answer: Value, field: &str) -> Result<String, BrowserError> {
    answer[field]
        .as_str()
        .map(str::to_owned)
        .ok_or_else(|| failed(format_args!("Chromium's answer lacks {field}")))
}

fn broke(cause: BrowserError) -> WebError {
    WebError::Browser(cause.0)
}
