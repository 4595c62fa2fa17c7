//! Every partition of the prices job. These names are stored, so they never change.
//! docs/architecture.md says what each holds, and template.yaml which function may touch it.

use mannerly_engine::{RunId, SourceId};
use mannerly_rules::Site;
use mannerly_store::{Fingerprint, partitions};
use url::Url;

use crate::catalog::identity::Code;

partitions! {
    pages(site: &str) => Records "pages#{site}";
    history(page: &Url) => Records "history#{}", Fingerprint::of_page(page);
    terms(site: &str) => Records "terms#{site}";
    last_change() => Records "changes";

    change_numbers() => Work "changes";
    changes(site_fingerprint: &str) => Work "changes#{site_fingerprint}";
    pending_changes() => Work "news";
    listed_pages(site: &Site) => Work "rosters#{site}";
    sitemap_progress(source: &SourceId, run: RunId) => Work "survey#{}#{run}", source.as_str();

    // In the table's index.
    by_code(code: Code) => Records "product#{code}";
    by_word(word: &str) => Records "words#{}", word.chars().next().unwrap_or_default();
}
