//! From a fetched page to its kept article. The page itself is never stored.

use std::time::Duration;

use mannerly_engine::{Finding, Outcome, Page, PageParser, SourceId, refusal_in_page};
use mannerly_extract::{Document, ImagePreview, Published, Selectors};
use mannerly_store::{Database, StoreError};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::articles::age::{is_too_old, last_moment};
use crate::articles::{Article, Articles};

/// Whatever `keep.text_chars` says, so that an article and its summary fit one item.
const TEXT_BYTES: usize = 300_000;

/// What the extractor needs beside the page. `published` and `publication` are the listing's, for a page that does not say.
#[derive(Serialize, Deserialize)]
#[doc(hidden)]
pub struct WantedArticle {
    pub(crate) published: Option<Published>,
    pub(crate) publication: Option<String>,
    /// The address before any redirect.
    pub(crate) listed: Option<Url>,
    pub(crate) text_chars: usize,
    pub(crate) keep: Duration,
    pub(crate) source: Option<SourceId>,
    /// The source's, if its listing gave no date to judge by.
    pub(crate) max_age: Option<Duration>,
    /// The article is kept already.
    #[serde(default)]
    pub(crate) is_refetch: bool,
    /// The operator's name for the source, which goes before any other.
    pub(crate) credit: Option<String>,
    pub(crate) text_selector: Option<String>,
    pub(crate) leave_out_selector: Option<String>,
}

/// What a page gave, without what must not be kept.
struct Reading {
    article: Article,
    /// The other addresses that it is said to have.
    claims: Vec<Url>,
    /// Why the source's selectors were not followed.
    miss: Option<String>,
}

impl WantedArticle {
    pub async fn record(
        self,
        db: &Database,
        parser: &PageParser,
        page: &Page,
    ) -> Result<Finding, StoreError> {
        let Self { keep, max_age, is_refetch, .. } = self;
        let (articles, source) = (Articles::new(db), self.source.clone());
        let Reading { article, claims, miss } =
            match parser.parse(page, move |page, document| self.read(page, document)).await {
                Ok(found) => found,
                Err(finding) => return Ok(finding),
            };
        let noted = |outcome| match (outcome, &miss) {
            (Outcome::Kept | Outcome::Corrected, Some(miss)) => Finding::new(outcome, miss),
            _ => outcome.into(),
        };
        if is_refetch {
            return Ok(noted(articles.correct(article, &claims, keep).await?));
        }
        if let Some(date) =
            article.published.filter(|it| is_too_old(last_moment(*it), max_age, page.visit.at))
        {
            return Ok(Finding::new(Outcome::TooOld, format_args!("its page is dated {date}")));
        }
        Ok(noted(articles.keep(article, &claims, keep, source).await?))
    }

    fn read(self, page: &Page, document: &Document) -> Result<Reading, Finding> {
        let (selectors, invalid) =
            match Selectors::parse(self.text_selector.as_deref(), self.leave_out_selector.as_deref()) {
                Ok(selectors) => (selectors, None),
                Err(why) => (Selectors::default(), Some(format!("the selectors were not used: {why}"))),
            };
        let (found, selected) = mannerly_extract::article_by(document, Some(&page.agent), &selectors);
        if let Some(refusal) = found.refused {
            return Err(refusal_in_page(refusal, found.evidence.as_deref()));
        }
        let limits = page.terms.limits(found.limits, page.visit.at)?;
        let text = match found.unmarked_text.filter(|_| page.terms.snippets) {
            Some(rest) if rest.is_empty() => {
                return Err(Finding::new(Outcome::Nosnippet, "data-nosnippet covers its text"));
            }
            rest => rest.unwrap_or(found.text),
        };
        // An app loads the picture at its full size, and we make no thumbnail of it.
        let may_show_image = limits.max_image_preview.is_none_or(|most| most >= ImagePreview::Large);
        let host = page.url().host_str().unwrap_or_default().trim_start_matches("www.").to_owned();
        // The listing's name is a better credit than the bare host.
        let named = found.publication.filter(|name| *name != host);
        let article = Article {
            url: page.url().clone(),
            title: found.title,
            published: if found.is_surely_dated {
                found.published
            } else {
                self.published.or(found.published)
            },
            text: Some(cut(&text, self.text_chars)),
            image_url: found
                .image_url
                .filter(|image| may_show_image && mannerly_rules::check_address(image).is_ok()),
            publication: self.credit.or(named).or(self.publication).unwrap_or(host),
            shown: false,
            fetched_at: page.visit.at,
            max_snippet: limits.max_snippet,
            unavailable_after: limits.unavailable_after,
            details: found.details,
        };
        let claims = found.stated_addresses.into_iter().chain(self.listed).collect();
        Ok(Reading { article, claims, miss: invalid.or(selected.miss.map(|miss| miss.to_string())) })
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
