//! From a fetched page to its stored record. The page itself is never stored.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use mannerly_extract::{Document, Offer, Published};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use url::Url;

use crate::items::StoreError;
use crate::outcome::{Finding, Outcome};
use crate::parsing::parse_apart;
use crate::signals::{Terms, refusal_in_page};
use crate::store::Store;
use crate::store::articles::Article;
use crate::store::prices::Visit;
use crate::web::Validators;

/// Whatever `keep.text_chars` says, so that an article and its summary fit one item.
const TEXT_BYTES: usize = 300_000;

/// A fetched page, with all that is needed to record it. Serialising it leaves the body out,
/// so that whoever carries the page can pack the body as suits the way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Page {
    pub(crate) visit: Visit,
    pub(crate) agent: String,
    /// Whether a tdm-reservation meta tag counts as noai.
    pub(crate) heeds_tdm: bool,
    #[serde(default)]
    pub(crate) terms: Terms,
    pub(crate) content_type: Option<String>,
    pub(crate) wanted: Wanted,
    #[serde(skip)]
    pub body: Bytes,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wanted {
    /// `published` and `publication` are the listing's, for a page that does not say.
    Article {
        published: Option<Published>,
        publication: Option<String>,
        /// The address before any redirect.
        listed: Option<Url>,
        text_chars: usize,
        keep: Duration,
    },
    Offers {
        validators: Validators,
    },
}

impl Page {
    pub fn url(&self) -> &Url {
        &self.visit.url
    }
}

/// The page may or may not have been recorded. Recording it again is harmless.
#[derive(Debug, thiserror::Error)]
#[error("the extractor is not answering: {0}")]
pub struct ExtractorError(pub String);

#[async_trait]
pub trait Extractor: Send + Sync {
    /// Returns once the page's article or prices are stored, or it is known to have none.
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError>;
}

/// Reads pages in this process, as many at once as it has cores.
pub struct LocalExtractor {
    store: Store,
    cores: Arc<Semaphore>,
}

enum Found {
    /// With the other addresses that it is said to have.
    Article(Box<Article>, Vec<Url>, Duration),
    Offers(Vec<Offer>, Vec<Url>, Validators),
    Nothing(Finding),
}

impl LocalExtractor {
    pub fn new(store: Store) -> Self {
        // Finding out reads several files.
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        Self { store, cores: Arc::new(Semaphore::new(*CORES)) }
    }

    async fn read_and_store(&self, page: &Page) -> Result<Finding, StoreError> {
        let (core, owned) = (self.cores.acquire().await, page.clone());
        let found = parse_apart(move || read(&owned)).await;
        drop(core);
        Ok(match found {
            Ok(Found::Article(article, claims, keep)) => {
                self.store.keep_article(*article, &claims, keep).await?.into()
            }
            Ok(Found::Offers(offers, stated, validators)) => {
                self.store.record_offers(&page.visit, &validators, &offers, &stated).await?.into()
            }
            Ok(Found::Nothing(finding)) | Err(finding) => finding,
        })
    }
}

#[async_trait]
impl Extractor for LocalExtractor {
    async fn record(&self, page: &Page) -> Result<Finding, ExtractorError> {
        match self.read_and_store(page).await {
            Ok(finding) => Ok(finding),
            // No later try would go better, and the site's other pages must not wait for one.
            Err(error @ StoreError::Damaged { .. }) => Ok(Finding::new(Outcome::Unreadable, error)),
            Err(error) => Err(ExtractorError(error.to_string())),
        }
    }
}

fn read(page: &Page) -> Found {
    let url = page.url();
    let document = Document { url, content_type: page.content_type.as_deref(), body: &page.body };
    if page.heeds_tdm && mannerly_extract::reserves_tdm(&document) {
        return Found::Nothing(Finding::new(Outcome::Noai, "meta tag tdm-reservation: 1"));
    }
    match &page.wanted {
        Wanted::Article { published, publication, listed, text_chars, keep } => {
            let mut found = mannerly_extract::article(&document, Some(&page.agent));
            if let Some(refusal) = found.refused {
                return Found::Nothing(refusal_in_page(refusal, found.evidence.as_deref()));
            }
            let limits = match page.terms.apply(&mut found, page.visit.at) {
                Ok(limits) => limits,
                Err(finding) => return Found::Nothing(finding),
            };
            let host = url.host_str().unwrap_or_default().trim_start_matches("www.").to_owned();
            // The listing's name is a better credit than the bare host.
            let named = found.publication.filter(|name| *name != host);
            let article = Article {
                url: url.clone(),
                title: found.title,
                published: found.published.or(*published),
                text: Some(cut(&found.text, *text_chars)),
                image_url: found.image_url.filter(|image| mannerly_rules::check_address(image).is_ok()),
                publication: named.or_else(|| publication.clone()).unwrap_or(host),
                shown: false,
                fetched_at: page.visit.at,
                max_snippet: limits.max_snippet,
                unavailable_after: limits.unavailable_after,
            };
            let claims = found.stated_addresses.into_iter().chain(listed.clone()).collect();
            Found::Article(Box::new(article), claims, *keep)
        }
        Wanted::Offers { validators } => {
            let mut found = mannerly_extract::product(&document, Some(&page.agent));
            found.offers.retain(|offer| offer.price.is_some() || offer.availability.is_some());
            let validators = match page.terms.limits(found.limits, page.visit.at) {
                // A 304 would go on confirming the price after the date.
                Ok(limits) if limits.unavailable_after.is_some() => Validators::default(),
                Ok(_) => validators.clone(),
                Err(finding) => return Found::Nothing(finding),
            };
            match (found.refused, found.doubt) {
                (Some(refusal), _) => Found::Nothing(refusal_in_page(refusal, found.evidence.as_deref())),
                _ if !found.offers.is_empty() => {
                    Found::Offers(found.offers, found.stated_addresses, validators)
                }
                (None, Some(doubt)) => Found::Nothing(Finding::new(Outcome::NoProductData, doubt)),
                (None, None) => Found::Nothing(Outcome::NoProductData.into()),
            }
        }
    }
}

fn cut(text: &str, chars: usize) -> String {
    let mut stored_bytes = 0;
    let fits = |letter: &char| {
        stored_bytes += match letter {
            '"' | '\\' | '\n' => 2,
            _ if letter.is_control() => 6,
            _ => letter.len_utf8(),
        };
        stored_bytes <= TEXT_BYTES
    };
    text.chars().take(chars).take_while(fits).collect()
}
