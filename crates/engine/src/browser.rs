//! What the crawl needs of a browser: that it asks before every request, and does as it is told.

use async_trait::async_trait;
use bytes::Bytes;
use url::Url;

use crate::web::{WebError, WebResponse};

/// A response as the page is to see it, with its body decompressed.
pub type Resource = http::Response<Bytes>;

/// The browser could not start, crashed or stopped answering. The site is not at fault.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BrowserError(pub String);

/// A GET that the page wants, and that has not been sent.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Asked {
    /// The browser's own name for it.
    pub id: String,
    /// Absolute, and not yet checked against robots.txt or the opt-out list.
    pub url: Url,
    /// It is for the page itself, not for a frame or anything else in it.
    pub is_page: bool,
    /// Scripts are cached for the turn, so each is requested once.
    pub is_script: bool,
}

impl Asked {
    /// For a [`Window`] to describe a request that it has intercepted.
    pub fn new(id: String, url: Url, is_page: bool, is_script: bool) -> Self {
        Self { id, url, is_page, is_script }
    }
}

/// Starts browsers, for the sites in the policy's `browser.sites`.
#[async_trait]
pub trait Browser: Send + Sync {
    /// A browser with an empty profile, for one turn.
    async fn open(&self) -> Result<Box<dyn Window>, BrowserError>;
}

/// Dropping it ends the browser and throws its profile away.
#[async_trait]
pub trait Window: Send + Sync {
    /// Starts on a page. The first request asked for is the page's own.
    async fn visit(&mut self, url: &Url) -> Result<(), BrowserError>;

    /// `None` once the page has settled.
    async fn next_request(&mut self) -> Result<Option<Asked>, BrowserError>;

    /// Lets the browser send the request, behind the address guard, and returns when the headers have come.
    /// The page sees nothing of it until [`answer`](Self::answer).
    async fn send(&mut self, asked: &Asked, from: &str) -> Result<WebResponse, WebError>;

    /// Gives the page its resource, or tells it that there is none.
    fn answer(&mut self, asked: &Asked, resource: Option<&Resource>);

    /// The page as its scripts have left it.
    async fn html(&mut self, max_bytes: usize) -> Result<String, BrowserError>;

    /// Closes the page. Cookies stay.
    async fn leave(&mut self) -> Result<(), BrowserError>;

    /// Like dropping it, but returns only when the browser is gone.
    async fn close(self: Box<Self>);
}
