//! `mannerly prices void`, `hide`, their undoing, and `import`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::civil::Date;
use mannerly_extract::Money;
use mannerly_prices::{Catalog, Correction, CorrectionError, Prices};
use mannerly_rules::table::MAX_BYTES;

use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::{counted, printable, say};

#[derive(clap::Args)]
pub(super) struct ChosenOffer {
    /// The offer's address, or its id as `mannerly prices` shows it
    #[arg(value_name = "URL|ID")]
    offer: String,
    /// Which of the page's variants, if it has several
    #[arg(long)]
    variant: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct ChosenPrice {
    #[command(flatten)]
    pub(super) offer: ChosenOffer,
    /// The price or member price that the page showed
    pub(super) price: Money,
    /// Only the spell at that price which includes this day, such as 2026-03-01 [default: every spell]
    #[arg(long, value_name = "DATE")]
    pub(super) on: Option<Date>,
}

impl ChosenOffer {
    pub(super) async fn correct(&self, correction: Correction, deployment: &Deployment) -> Result<()> {
        let (query, typed) =
            (super::query(&self.offer, self.variant.as_ref())?, || printable(&self.offer, 200));
        let store =
            deployment.existing_store().await?.ok_or(CorrectionError::NoSuchOffer).with_context(typed)?;
        let found = Catalog::new(&store).only_offer(&query).await.with_context(typed)?;
        let is_changed = Prices::new(&store).correct(&found.id, correction).await.with_context(typed)?;
        let done = match (correction, is_changed) {
            (Correction::Void { price, .. }, true) => format!("voided {price} for"),
            (Correction::Void { price, .. }, false) => format!("{price} was already voided for"),
            (Correction::Unvoid { price, .. }, true) => format!("{price} counts again for"),
            (Correction::Unvoid { price, .. }, false) => format!("{price} was not voided for"),
            (Correction::Hide, true) => "hidden:".into(),
            (Correction::Hide, false) => "already hidden:".into(),
            (_, true) => "shown again:".into(),
            (_, false) => "was not hidden:".into(),
        };
        let name = printable(found.offer.name.as_deref().unwrap_or(&found.offer.variant), 200);
        say!("{done} {name} at {}", found.url)
    }
}

pub(super) async fn import(path: &Path, deployment: &Deployment) -> Result<()> {
    let (mut bytes, failure) = (Vec::new(), || format!("cannot import {}", path.display()));
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .with_context(failure)?;
    let report = Prices::new(&*deployment.store().await?).import_csv(&bytes).await.with_context(failure)?;
    let mut rejects = Rejects::default();
    for (line, why) in &report.rejected {
        rejects.add(&format!("line {line}"), printable(why, 300));
    }
    let (rows, pages) = (counted(report.imported as u64, "row"), counted(report.pages as u64, "page"));
    let (observed, rejected) = (report.already_observed, report.rejected.len());
    say!(
        "{rows} imported for {pages}, {observed} left out as the crawl had begun by then, {rejected} not usable."
    )?;
    rejects.finish()
}
