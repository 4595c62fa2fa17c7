//! Websites in memory, with a log of the requests that reach them.

use std::collections::{HashMap, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::HeaderMap;
use mannerly_crawl::{Web, WebError, WebResponse};
use tokio::time::{Instant, sleep};
use url::Url;

#[derive(Clone, Default)]
pub struct Reply {
    /// 0 drops the connection.
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
    delay: Duration,
    ending: Ending,
}

#[derive(Clone, Copy, Default)]
pub enum Ending {
    #[default]
    Whole,
    Cut,
    Stalls,
    Endless,
}

pub fn ok(body: impl Into<Vec<u8>>) -> Reply {
    Reply { body: body.into(), ..status(200) }
}

pub fn status(status: u16) -> Reply {
    Reply { status, ..Reply::default() }
}

pub fn redirect(code: u16, to: &str) -> Reply {
    status(code).header("location", to)
}

impl Reply {
    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn after(self, seconds: u64) -> Self {
        Self { delay: Duration::from_secs(seconds), ..self }
    }

    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }
}

#[derive(Clone)]
pub struct Hit {
    pub url: Url,
    pub headers: HeaderMap,
    pub at: Instant,
}

#[derive(Default)]
pub struct Sites {
    routes: Mutex<HashMap<Url, VecDeque<Reply>>>,
    log: Mutex<Vec<Hit>>,
    refusal: Mutex<Option<(usize, Reply)>>,
}

/// `a.test/feed` is `https://a.test/feed`.
pub fn url(address: &str) -> Url {
    if address.contains("://") { address.to_owned() } else { format!("https://{address}") }.parse().unwrap()
}

impl Sites {
    pub fn serve(&self, address: &str, reply: Reply) {
        self.serve_in_turn(address, [reply]);
    }

    /// Answers with each reply once, and with the last for good.
    pub fn serve_in_turn(&self, address: &str, replies: impl Into<VecDeque<Reply>>) {
        self.routes.lock().unwrap().insert(url(address), replies.into());
    }

    /// Gives `reply` to every request once the log holds `allowance`.
    pub fn refuse_after(&self, allowance: usize, reply: Reply) {
        *self.refusal.lock().unwrap() = Some((allowance, reply));
    }

    /// The requests to `domain` and its subdomains.
    pub fn hits(&self, domain: &str) -> Vec<Hit> {
        let is_there =
            |hit: &&Hit| format!(".{}", hit.url.host_str().unwrap()).ends_with(&format!(".{domain}"));
        self.log.lock().unwrap().iter().filter(is_there).cloned().collect()
    }

    pub fn paths(&self, domain: &str) -> Vec<String> {
        self.hits(domain).iter().map(|hit| hit.url[url::Position::BeforePath..].to_owned()).collect()
    }

    /// The whole seconds between one request and the next.
    pub fn waits(&self, domain: &str) -> Vec<u64> {
        self.hits(domain).windows(2).map(|pair| (pair[1].at - pair[0].at).as_secs()).collect()
    }

    pub fn last_header(&self, address: &str, name: &str) -> Option<String> {
        let log = self.log.lock().unwrap();
        let hit = log.iter().rfind(|hit| hit.url == url(address)).unwrap();
        hit.headers.get(name).map(|value| value.to_str().unwrap().to_owned())
    }

    pub fn forget(&self) {
        self.log.lock().unwrap().clear();
    }

    pub async fn until_hits(&self, domain: &str, count: usize) {
        for _ in 0..100_000 {
            if self.hits(domain).len() >= count {
                return;
            }
            sleep(Duration::from_millis(50)).await;
        }
        panic!("{domain} saw only {:?}", self.paths(domain));
    }
}

#[async_trait]
impl Web for Sites {
    async fn get(&self, url: &Url, headers: HeaderMap) -> Result<WebResponse, WebError> {
        self.log.lock().unwrap().push(Hit { url: url.clone(), headers, at: Instant::now() });
        let reply = match self.routes.lock().unwrap().get_mut(url) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None => status(404),
        };
        let (count, refusal) = (self.log.lock().unwrap().len(), self.refusal.lock().unwrap().clone());
        let reply = refusal.filter(|(allowance, _)| count > *allowance).map_or(reply, |(_, refusal)| refusal);
        sleep(reply.delay).await;
        let reset = || WebError::Network("connection reset".to_owned());
        if reply.status == 0 {
            return Err(reset());
        }
        let rest = match reply.ending {
            Ending::Whole => stream::empty().boxed(),
            Ending::Cut => stream::iter([Err(reset())]).boxed(),
            Ending::Stalls => stream::pending().boxed(),
            Ending::Endless => stream::repeat_with(|| Ok(Bytes::from_static(&[b' '; 10_000]))).boxed(),
        };
        let mut response = http::Response::builder().status(reply.status);
        for (name, value) in reply.headers {
            response = response.header(name, value);
        }
        Ok(response.body(stream::iter([Ok(reply.body.into())]).chain(rest).boxed()).unwrap())
    }
}
