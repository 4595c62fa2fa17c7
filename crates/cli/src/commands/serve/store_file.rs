//! Noticing that the store's file has been taken from under the server.
//!
//! SQLite goes on with the file that it has open, so an opt-out would be accepted and then lost.

use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use mannerly_crawl::Store;
use mannerly_sqlite::Folder;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
const TAKEN: &str = "its file was deleted, emptied or replaced while this server had it open";

/// Call it as soon as `store` is open. The future ends once it has marked the store as corrupt, which stops all writing.
pub(super) fn watch(folder: Option<&Path>, store: Store) -> impl Future<Output = ()> + use<> {
    // Only its metadata is read, since closing the file would release SQLite's locks.
    let file = folder.map(|folder| Folder(folder).file());
    let opened = file.and_then(|path| Some((identity(&fs::metadata(&path).ok()?), path)));
    async move {
        let Some((opened, path)) = opened else { return };
        let is_taken = || match fs::metadata(&path) {
            Ok(file) => file.len() == 0 || identity(&file) != opened,
            Err(error) => error.kind() == ErrorKind::NotFound,
        };
        while !is_taken() {
            tokio::time::sleep(BETWEEN_LOOKS).await;
        }
        store.note_corruption(TAKEN);
        eprintln!("error: nothing more is written to the store, as {TAKEN}. Stop the server.");
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(file)
}

/// Elsewhere a file that is open cannot be replaced.
#[cfg(not(unix))]
fn identity(_: &Metadata) -> u64 {
    0
}
