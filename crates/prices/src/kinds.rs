//! What each of the prices job's partitions holds, for `mannerly doctor`.

use crate::catalog::{changes, index};
use crate::matches::{backlog, neighbours, pairs};
use crate::pages::{history, listed, page, pending_changes};
use crate::sitemap_progress::SitemapRecord;
use crate::visits::{lastmod, watches};

mannerly_store::kinds! {
    Records "pages", "product pages" => page::ProductPage;
    Records "history", "stretches of price history" => history::Chunk;
    Records "terms", "entries of the index of products" => index::Term;
    Records "matches", "matches" => pairs::Entry;
    Records "watches", "watched products" => watches::Watch;
    Records "changes", "counters of price changes" => changes::Head;

    Work "changes", "price changes" => changes::Entry, changes::ChangeBatch;
    Work "news", "price changes" => pending_changes::Note;
    Work "uncompared", "notes for matching" => backlog::Note;
    Work "compared", "notes for matching" => neighbours::Filing, backlog::Walk;
    Work "alike", "notes for matching" => neighbours::Entry;
    Work "watched", "notes on sitemaps and visits" => watches::WatchedPages;
    Work "lastmod", "notes on sitemaps and visits" => lastmod::LastmodTrial;
    Work "rosters", "notes on sitemaps and visits" => listed::Stored;
    Work "survey", "notes on sitemaps and visits" => SitemapRecord;
}
