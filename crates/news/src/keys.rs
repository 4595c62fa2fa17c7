//! Every partition of the news job. These names are stored, so they never change.
//! docs/architecture.md says what each holds, and template.yaml which function may touch it.

use mannerly_store::{Fingerprint, Key, partitions};

use crate::articles::id::ArticleId;

partitions! {
    marker(id: &ArticleId) => Records "article#{id}";
    revised(id: &ArticleId) => Records "revised#{id}";
    hosted(reversed_domain: &str) => Records "hosted#{reversed_domain}";
    stories() => Records "stories";
    stories_of(publication: &str) => Records "stories#{}", Fingerprint::of(&publication.trim().to_lowercase());
    removals() => Records "removals";
    last_removal() => Records "removals#taken";
    restored_removals() => Records "removals#restored";
    latest_changes() => Records "story-changes";

    text(id: &ArticleId) => Texts "article#{id}";
    ending(id: &ArticleId) => Texts "ending#{id}";
    waiting() => Texts "waiting";
    held() => Texts "held";
    set_aside(list: &str) => Texts "aside#{list}";

    changes() => Work "story-changes";
    revision(name: &str) => Work "revision#{name}";
    summarizer_lease() => Work "summaries#desk";
    tokens() => Work "summaries#tokens";
    likeness(mark: &str) => Work "likeness#{}", Fingerprint::of(mark);

    // In the tables' indexes.
    kept() => Records "articles";
    unshown() => Texts "unshown";
    endings() => Texts "endings";
}

/// The article whose end date has this key.
pub(crate) fn ended_article(key: &Key) -> Option<ArticleId> {
    key.partition.strip_prefix("ending#")?.parse().ok()
}

/// The article whose marker or text has this key.
pub(crate) fn article_of(key: &Key) -> Option<ArticleId> {
    key.partition.strip_prefix("article#")?.parse().ok()
}
