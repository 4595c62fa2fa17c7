//! Running a parser without holding up the turns, or ending one if it panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use mannerly_extract::Document;
use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::Semaphore;

use crate::extractor::Page;
use crate::outcome::{Finding, Outcome};

/// A single-threaded runtime gets no other thread, so that a simulation on one replays exactly.
pub(crate) async fn parse_apart<T: Send + 'static>(
    parse: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Finding> {
    let parsed = match Handle::current().runtime_flavor() {
        RuntimeFlavor::CurrentThread => catch_unwind(AssertUnwindSafe(parse)).ok(),
        _ => tokio::task::spawn_blocking(parse).await.ok(),
    };
    parsed.ok_or_else(|| Finding::new(Outcome::Unreadable, "the parser failed"))
}

/// Parses as many pages at once as the machine has cores.
#[doc(hidden)]
pub struct PageParser(Semaphore);

impl Default for PageParser {
    fn default() -> Self {
        // Counting the cores reads several files, so it is done once.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self(Semaphore::new(*CORES))
    }
}

impl PageParser {
    /// What `read` makes of the page, unless its meta tag reserves it.
    pub async fn parse<T: Send + 'static>(
        &self,
        page: &Page,
        read: impl FnOnce(&Page, &Document) -> Result<T, Finding> + Send + 'static,
    ) -> Result<T, Finding> {
        let (_core, page) = (self.0.acquire().await, page.clone());
        let parse = move || {
            let document =
                Document { url: page.url(), content_type: page.content_type.as_deref(), body: &page.body };
            if page.heeds_tdm && mannerly_extract::reserves_tdm(&document) {
                return Err(Finding::new(Outcome::Noai, "meta tag tdm-reservation: 1"));
            }
            read(&page, &document)
        };
        parse_apart(parse).await?
    }
}
