//! Putting a salvaged copy in the place of a damaged store, and keeping the original for a while.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use mannerly_store::items::StoreError;

use crate::folder::{FILE, Folder, LOG, LOG_INDEX, failed};
use crate::salvage::Salvage;
use crate::salvage::pages::Pages;

/// The copy, until it is whole.
pub(crate) const DRAFT: &str = "mannerly.db-repair";

/// The name of an original's folder says when it must go.
const KEPT: &str = "damaged-until-%Y%m%dT%H%M%S%z";

/// Has the store to itself. If it is dropped unfinished, the store is as it was.
#[doc(hidden)]
pub struct Repair {
    folder: PathBuf,
    _locks: (File, Pages),
}

impl Repair {
    /// The process must not have the store open.
    pub fn begin(folder: Folder<'_>) -> Result<(Self, Salvage), StoreError> {
        let mark = folder.mark().map_err(failed("write in its folder"))?;
        let pages = Pages::open(folder, true).map_err(failed("open the store"))?;
        if matches!(mark.try_lock(), Err(TryLockError::WouldBlock))
            || pages.file.iter().any(is_open_elsewhere)
        {
            return Err(StoreError::Failed("it is in use; stop `serve` and `crawl` first".into()));
        }
        let (draft, repair) =
            (folder.0.join(DRAFT), Self { folder: folder.0.to_owned(), _locks: (mark, pages) });
        let _ = fs::remove_file(&draft);
        let salvage = Salvage::copy(&repair._locks.1, &draft)?;
        Ok((repair, salvage))
    }

    /// Returns the folder in which the original is kept, if anything was left of it.
    pub fn finish(self, keep_until: Timestamp) -> Result<Option<PathBuf>, StoreError> {
        self.swap(keep_until).map_err(failed("put the repaired store in its place"))
    }

    /// An earlier repair's original may have the same time, and must not be overwritten.
    fn place_for_original(&self, mut until: Timestamp) -> PathBuf {
        loop {
            let place = self.folder.join(until.strftime(KEPT).to_string());
            if !place.exists() {
                return place;
            }
            until -= SignedDuration::from_secs(1);
        }
    }

    fn swap(&self, keep_until: Timestamp) -> io::Result<Option<PathBuf>> {
        let [draft, file] = [DRAFT, FILE].map(|name| self.folder.join(name));
        let kept = self.place_for_original(keep_until);
        File::options().write(true).open(&draft)?.sync_all()?;
        if let Ok(original) = fs::metadata(&file) {
            fs::set_permissions(&draft, original.permissions())?;
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, chown};
                // Only root may, and only root needs to.
                let _ = chown(&draft, Some(original.uid()), Some(original.gid()));
            }
        }
        // The file goes first. A crash then leaves a store that is refused, never one without its log.
        for name in [FILE, LOG, LOG_INDEX].into_iter().filter(|name| self.folder.join(name).exists()) {
            fs::create_dir_all(&kept)?;
            fs::rename(self.folder.join(name), kept.join(name))?;
        }
        fs::rename(&draft, &file)?;
        // Not every system can sync a folder.
        let _ = File::open(&self.folder).and_then(|folder| folder.sync_all());
        Ok(kept.exists().then_some(kept))
    }
}

impl Drop for Repair {
    fn drop(&mut self) {
        let _ = fs::remove_file(self.folder.join(DRAFT));
    }
}

/// Any program that has the file open in SQLite, an older Mannerly included, holds a lock on it.
fn is_open_elsewhere(_file: &File) -> bool {
    #[cfg(unix)]
    return matches!(
        rustix::fs::fcntl_lock(_file, rustix::fs::FlockOperation::NonBlockingLockExclusive),
        Err(rustix::io::Errno::AGAIN | rustix::io::Errno::ACCESS)
    );
    #[cfg(not(unix))]
    false
}

impl Folder<'_> {
    /// What repairs have kept, each with the time from which it is deleted.
    pub fn originals(self) -> Vec<(PathBuf, Timestamp)> {
        let until = |path: &Path| Timestamp::strptime(KEPT, path.file_name()?.to_str()?).ok();
        let paths = fs::read_dir(self.0).into_iter().flatten().flatten().map(|entry| entry.path());
        paths.filter_map(|path| until(&path).map(|until| (path, until))).collect()
    }
}
