//! `mannerly articles stories`, `edition`, `held` and `aside`

use anyhow::{Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use mannerly_crawl::{ArticleRecord, StoryQuery};
use mannerly_news::{ArticleList, Editions, Stories, StoryFilter};
use mannerly_web::api::Edition;

use super::LISTED;
use crate::deployment::Deployment;
use crate::output::{Table, counted, printable, say};

#[derive(clap::Args)]
pub(super) struct Wanted {
    #[arg(long, default_value_t = LISTED)]
    limit: usize,
    /// Only this one of the policy's topics
    #[arg(long)]
    topic: Option<String>,
    /// Only this language, such as en or no
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
}

impl Wanted {
    fn filter(&self) -> Result<StoryFilter> {
        Ok(StoryFilter::new(self.topic.as_deref(), self.language.as_deref())?)
    }
}

#[derive(clap::Args)]
pub(super) struct WantedEdition {
    /// Its run's number [default: the latest]
    number: Option<u64>,
    #[command(flatten)]
    wanted: Wanted,
    /// Print it as the API gives it
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct WantedList {
    /// [default: all of them]
    #[arg(value_parser = PossibleValuesParser::new(ArticleList::ALL.map(ArticleList::name)).try_map(list_named))]
    list: Option<ArticleList>,
    /// Of each list
    #[arg(long, default_value_t = LISTED)]
    limit: usize,
}

fn list_named(name: String) -> Result<ArticleList, &'static str> {
    ArticleList::named(&name).ok_or("there is no such list")
}

pub(super) async fn stories(wanted: &Wanted, deployment: &Deployment) -> Result<()> {
    let mut query = StoryQuery::newest(wanted.limit);
    query.filter = wanted.filter()?;
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let page = Stories::new(&store).newest(&query, deployment.retention().await?).await?;
    match page.records.is_empty() {
        true if query.filter != StoryFilter::default() => {
            say!("No recent story has that topic and language.")
        }
        true => say!("No stories yet. `mannerly crawl` fetches articles and summarizes them."),
        false => page.records.iter().try_for_each(|record| print_story(record).and_then(|()| say!(""))),
    }
}

fn print_story(record: &ArticleRecord) -> Result<()> {
    let (Some(draft), article) = (record.summary(), &record.article) else { return Ok(()) };
    let author = draft.edited_by.as_ref().or(draft.writer.as_ref());
    let kind = author.map_or("extract".to_owned(), |author| format!("by {author}"));
    say!("{}\n  {}", printable(&draft.headline, 200), printable(&draft.summary, 2000))?;
    say!("  {} ({})  {}", printable(&article.publication, 80), printable(&kind, 80), article.url)
}

pub(super) async fn edition(arguments: &WantedEdition, deployment: &Deployment) -> Result<()> {
    let (filter, limit) = (arguments.wanted.filter()?, arguments.wanted.limit.max(1));
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let editions = Editions::new(&store);
    let Some(edition) = editions.get(arguments.number).await? else {
        bail!(
            "there is no such edition; a run has one once its summaries are done, unless it brought no story"
        );
    };
    let (edition, page) = editions.first_page(edition, limit, &filter, deployment.retention().await?).await?;
    if arguments.json {
        return say!("{}", serde_json::to_string(&Edition::of(&edition, page))?);
    }
    say!(
        "Edition {}, of {:.0}: {}",
        edition.number,
        edition.published_at,
        counted(edition.events as u64, "event")
    )?;
    if edition.waiting > 0 {
        say!("It was made with {} still waiting for a summary.", counted(edition.waiting as u64, "article"))?;
    }
    for event in &page.events {
        say!("")?;
        print_story(&event.story)?;
        for other in &event.others {
            say!("  also {}  {}", printable(&other.article.publication, 80), other.article.url)?;
        }
        say!("  rank {}{}", event.rank.explanation(), if event.is_continued { "; continued" } else { "" })?;
    }
    page.next.iter().try_for_each(|_| say!("\nA higher --limit shows more."))
}

pub(super) async fn held(limit: usize, deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let mut table = Table::with_header(["ADDRESS", "REASON"]);
    for record in Stories::new(&store).held(limit, None, deployment.retention().await?).await?.records {
        let reason = record.review.and_then(|review| review.reason).unwrap_or_default();
        table.row([record.article.url.as_str(), &printable(&reason, 160)]);
    }
    table.print_or("No summary is held back.")
}

pub(super) async fn aside(wanted: &WantedList, deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let (mut table, keep) = (Table::with_header(["LIST", "ADDRESS", "WHY"]), deployment.retention().await?);
    for list in ArticleList::ALL.into_iter().filter(|list| wanted.list.is_none_or(|wanted| wanted == *list)) {
        for record in Stories::new(&store).on_list(list, wanted.limit, None, keep).await?.records {
            let Some(review) = record.review else { continue };
            let why = review.why_not_a_story().or_else(|| review.why_to_look_again()).unwrap_or_default();
            table.row([list.name(), record.article.url.as_str(), &printable(&why, 200)]);
        }
    }
    table.print_or("No article is set aside.")
}
