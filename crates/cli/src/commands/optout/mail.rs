//! `mannerly optout mail`

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mannerly_publisher::limits::MAX_MAIL_BYTES;
use mannerly_publisher::{Provenance, SesReceipt, is_mail, saved_mail};

use super::request::print_outcome;
use super::service::MailArguments;
use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::{printable, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// A whole mail with its headers, as a mail program saves it; - for stdin
    #[arg(required = true, value_name = "FILE.eml")]
    files: Vec<PathBuf>,
    /// You have checked that the mail came from its From address, as by your own server's DMARC result
    #[arg(long, conflicts_with = "ses_event")]
    vouch: bool,
    /// The event that SES made for this mail, whose DMARC verdict is then used
    #[arg(long, value_name = "FILE.json")]
    ses_event: Option<PathBuf>,
    #[command(flatten)]
    mail: MailArguments,
}

pub(super) async fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    ensure!(
        arguments.ses_event.is_none() || arguments.files.len() == 1,
        "an SES event is about one mail; give one file"
    );
    let read_event = |path: &PathBuf| receipt(path).with_context(|| format!("cannot use {}", path.display()));
    let receipt = arguments.ses_event.as_ref().map(read_event).transpose()?;
    let provenance = match &receipt {
        Some(receipt) => Provenance::Ses(receipt),
        None if arguments.vouch => Provenance::Vouched,
        None => Provenance::Unknown,
    };
    let (service, mut rejects) = (arguments.mail.service_of(deployment).await?, Rejects::default());
    let mut results = Vec::new();
    for path in &arguments.files {
        let name = path.display().to_string();
        let Some(raw) = rejects.check(&name, read_mail(path)) else { continue };
        let original = path.canonicalize().map_or_else(|_| name.clone(), |whole| whole.display().to_string());
        results.push((name, service.receive_mail(&raw, provenance, &original).await?));
    }
    for (name, handled) in &results {
        let again = if handled.is_repeat { " (received before; nothing is done twice)" } else { "" };
        say!("{}{again}", printable(name, 200))?;
        print_outcome(handled, &service, &arguments.mail, &mut rejects).await?;
    }
    if matches!(provenance, Provenance::Unknown)
        && results.iter().any(|(_, handled)| !handled.claim.authenticated)
    {
        eprintln!(
            "note: anyone can write a mail's headers; --vouch or --ses-event says that its sender is genuine"
        );
    }
    rejects.finish()
}

fn read_mail(path: &Path) -> Result<Vec<u8>> {
    let raw = read(path)?;
    ensure!(is_mail(&raw), "not a mail; save it with its headers, as .eml or \"original\"");
    Ok(raw)
}

fn receipt(path: &Path) -> Result<SesReceipt> {
    match &SesReceipt::all_in(serde_json::from_slice(&read(path)?)?)?[..] {
        [only] => Ok(only.clone()),
        all => bail!("the event is about {} mails, and must be about one", all.len()),
    }
}

/// Without a byte order mark, and as UTF-8 if an editor saved it as UTF-16.
fn read(path: &Path) -> Result<Vec<u8>> {
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut raw = Vec::new();
    source.take(MAX_MAIL_BYTES as u64 + 1).read_to_end(&mut raw)?;
    ensure!(raw.len() <= MAX_MAIL_BYTES, "it is over the limit of {} MB", MAX_MAIL_BYTES >> 20);
    Ok(saved_mail(&raw))
}
