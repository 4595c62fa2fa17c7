//! `mannerly prices changes`

use anyhow::{Context, Result};
use mannerly_prices::{Catalog, ChangeFilter, ChangeKind};

use super::report::{amount, labels};
use crate::deployment::Deployment;
use crate::output::Table;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Only this product's, in every shop
    #[arg(value_name = "URL|GTIN|ID")]
    product: Option<String>,
    /// 'all', or kinds with commas between, such as drop,new_low
    #[arg(long, default_value = "all")]
    kinds: String,
    /// How many to show
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    limit: u16,
}

pub(super) async fn run(arguments: &Arguments, deployment: &Deployment) -> Result<()> {
    let mut filter = ChangeFilter::default();
    filter.kinds = ChangeKind::list(&arguments.kinds).context("--kinds")?;
    filter.product = arguments.product.as_deref().map(|typed| super::query(typed, None)).transpose()?;
    let mut table = Table::with_header(["WHEN", "CHANGE", "PRICE", "BEFORE", "PRODUCT", "PAGE"]);
    let (store, mut cursor, mut left) =
        (deployment.existing_store().await?, None, usize::from(arguments.limit));
    while let Some(store) = store.as_ref().filter(|_| left > 0) {
        let page = Catalog::new(store).changes_before(cursor, left, &filter).await?;
        let page = page.context("no price has been seen for that product")?;
        for (_, change) in &page.changes {
            let kinds = change.kinds.iter().map(ToString::to_string).chain(labels(&change.offer));
            let kinds: Vec<_> = kinds.chain(change.is_voided.then(|| "since voided".to_owned())).collect();
            table.row([
                &change.at.strftime("%Y-%m-%d %H:%M").to_string(),
                &kinds.join(", "),
                &format!(
                    "{} {}",
                    amount(change.offer.price),
                    change.offer.currency.as_deref().unwrap_or_default()
                ),
                &amount(change.previous_price),
                change.offer.name.as_deref().unwrap_or_default(),
                change.url.as_str(),
            ]);
        }
        (cursor, left) = (Some(page.cursor), if page.has_more { left - page.changes.len() } else { 0 });
    }
    table.print_or("No such change is on the list, which goes back 90 days.")
}
