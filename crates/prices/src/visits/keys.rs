//! The partitions that steer visits. These names are stored, so they never change.

use mannerly_rules::Site;
use mannerly_store::partitions;

partitions! {
    watches() => Records "watches";

    watched_pages() => Work "watched";
    lastmod_trials(site: &Site) => Work "lastmod#{site}";
}
