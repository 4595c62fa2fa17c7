//! `mannerly sources list`, `set`, `pause`, `resume` and `remove`

use anyhow::Result;
use mannerly_crawl::sources::{EditFailure, Registry, SourceEdit};
use mannerly_crawl::{Source, Store};
use mannerly_engine::Sources;
use mannerly_prices::Prices;

use super::settings::in_words;
use crate::commands::Rejects;
use crate::deployment::Deployment;
use crate::output::{Table, counted, say};

pub(super) async fn list(deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let mut table = Table::with_header(["STATE", "SOURCE", "NOTES"]);
    for source in Sources::new(&store).all().await? {
        let mut notes: Vec<String> = source.reason.iter().cloned().collect();
        notes.extend(source.feed.iter().map(|feed| format!("reads {feed}")));
        notes.extend(in_words(&source));
        table.row([&source.state().to_string(), &source.registered_as, &notes.join("; ")]);
    }
    table.print_or("No sources yet. Register one with `mannerly sources add URL`.")
}

#[derive(clap::Args)]
pub(crate) struct Chosen {
    /// In any spelling, or that of the feed which a home page stands for
    #[arg(required = true, value_name = "URL")]
    urls: Vec<String>,
}

impl Chosen {
    pub(super) async fn set(&self, edit: &SourceEdit, deployment: &Deployment) -> Result<()> {
        let set = async |store: &Store, source: &Source| {
            let now = in_words(&edit.store(store, source).await?.source).join("; ");
            Ok(format!(" ({})", if now.is_empty() { "as by default" } else { &now }))
        };
        self.change("set", set, deployment).await
    }

    pub(super) async fn pause(&self, deployment: &Deployment) -> Result<()> {
        let pause = async |store: &Store, source: &Source| {
            SourceEdit::pausing(true).store(store, source).await.map(|_| String::new())
        };
        self.change("paused", pause, deployment).await
    }

    pub(super) async fn resume(&self, deployment: &Deployment) -> Result<()> {
        let resume = async |store: &Store, source: &Source| {
            Ok(remark("woken", SourceEdit::pausing(false).store(store, source).await?.woken))
        };
        self.change("resumed", resume, deployment).await
    }

    pub(super) async fn remove(&self, deployment: &Deployment) -> Result<()> {
        let remove = async |store: &Store, source: &Source| {
            Ok(remark("marked as gone", Prices::new(store).remove_source(source).await?))
        };
        self.change("removed", remove, deployment).await
    }

    /// `act` returns a remark for the end of the source's line.
    async fn change(
        &self,
        done: &str,
        act: impl AsyncFn(&Store, &Source) -> Result<String, EditFailure>,
        deployment: &Deployment,
    ) -> Result<()> {
        let store = deployment.store().await?;
        let (registry, mut rejects) = (Registry::read(&store).await?, Rejects::default());
        for typed in &self.urls {
            let Some(source) = rejects.check(typed, registry.find(typed)) else { continue };
            match act(&store, source).await {
                Ok(remark) => say!("{done} {}{remark}", source.registered_as)?,
                Err(EditFailure::Store(error)) => return Err(error.into()),
                Err(why) => rejects.add(typed, why),
            }
        }
        rejects.finish()
    }
}

fn remark(done: &str, pages: usize) -> String {
    if pages == 0 { String::new() } else { format!(" ({} {done})", counted(pages as u64, "page")) }
}
