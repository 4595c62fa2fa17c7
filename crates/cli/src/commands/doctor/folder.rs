//! The checks of a store's folder: permissions, room on the disk, and what a repair has left.

use indicatif::DecimalBytes;
use mannerly_crawl::doctor::Finding;
use mannerly_sqlite::Folder;

use super::Report;

const LEAST_FREE_BYTES: u64 = 100_000_000;

pub(super) fn check(folder: Folder<'_>, report: &mut Report) {
    let place = folder.0.display();
    if let Some(part) = folder.read_only_part() {
        report.findings.push(Finding::new(
            format!("{} is read-only to this user, so the bot cannot run.", part.display()),
            format!(
                "To run it here, use the user who owns {place}, or make that folder and its files writable."
            ),
        ));
    } else if let Some(free) = folder.free_bytes() {
        let sizes = format!(
            "The store takes {}, and its disk has {} free.",
            DecimalBytes(folder.bytes()),
            DecimalBytes(free)
        );
        if free < LEAST_FREE_BYTES {
            report
                .findings
                .push(Finding::new(sizes, "Make room: on a full disk, not even an opt-out can be recorded."));
        } else {
            report.notes.push(sizes);
        }
    }
    #[cfg(unix)]
    report.findings.extend(open_to_others(folder));
    for (original, until) in folder.originals() {
        report.notes.push(format!(
            "The damaged original is in {}. It holds whatever text the store held, so keep no copy. \
             `crawl` and `serve` delete it from {}, and any takedown or purge does so at once.",
            original.display(),
            until.strftime("%Y-%m-%d %H:%M UTC")
        ));
    }
}

#[cfg(unix)]
fn open_to_others(folder: Folder<'_>) -> impl Iterator<Item = Finding> {
    use std::os::unix::fs::PermissionsExt;

    let in_folder = |name| folder.0.join(name);
    let of_webhooks = std::fs::read_dir(in_folder("webhook-secrets")).into_iter().flatten().flatten();
    let secrets = ["api-token", "app-token", "signing-key.json"].map(in_folder).into_iter();
    let secrets = secrets
        .chain(of_webhooks.map(|entry| entry.path()))
        .map(|path| (path, 0o004, "read the secret in", "o-r"));
    secrets.chain([(folder.file(), 0o002, "write to", "o-w")]).filter_map(|(path, bit, act, change)| {
        let (mode, path) = (path.metadata().ok()?.permissions().mode(), path.display());
        (mode & bit != 0).then(|| {
            Finding::new(format!("Any user may {act} {path}."), format!("Run `chmod {change} {path}`."))
        })
    })
}
