//! `mannerly articles approve`, `edit`, `retry`, `hide`, `unhide`, `merge` and `split`

use anyhow::{Context, Result, anyhow};
use mannerly_crawl::{ArticleId, Store};
use mannerly_news::{ArticleList, Articles};
use mannerly_rules::parse_address;
use mannerly_summary::{Edit, EditError, Edited, EditorsDesk};

use crate::commands::crawl::{stop_on_signal, summaries, summarize};
use crate::commands::{Exit, Rejects};
use crate::deployment::Deployment;
use crate::output::{counted, printable, say};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Serve a held summary as it is, or confirm a story whose feed has changed its title
    Approve {
        /// Its address or id
        article: String,
        #[command(flatten)]
        approval: Approval,
    },
    /// Serve your own headline or summary
    Edit {
        /// Its address or id
        article: String,
        #[arg(long, value_name = "TEXT", required_unless_present_any = ["summary", "topic"])]
        headline: Option<String>,
        #[arg(long, value_name = "TEXT")]
        summary: Option<String>,
        /// One of the policy's topics, in place of those that it has
        #[arg(long)]
        topic: Option<String>,
        #[command(flatten)]
        approval: Approval,
    },
    /// Summarize articles again, as after a change of topic or model
    Retry {
        /// Their addresses or ids
        #[arg(value_name = "ARTICLE", required_unless_present_any = ["held", "off_topic"])]
        articles: Vec<String>,
        /// Every held article
        #[arg(long)]
        held: bool,
        /// Every off-topic article
        #[arg(long)]
        off_topic: bool,
        #[command(flatten)]
        editor: Editor,
    },
    /// Keep stories from the app, until `unhide`
    Hide(Chosen),
    /// Give hidden articles back the standing that they had
    Unhide(Chosen),
    /// Make one event of two articles' events
    Merge {
        /// An address or id
        article: String,
        /// An article of the other event
        other: String,
        #[command(flatten)]
        editor: Editor,
    },
    /// Give each article an event of its own
    Split(Chosen),
}

#[derive(clap::Args)]
pub(super) struct Editor {
    /// Your name, for the record [default: your login name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

#[derive(clap::Args)]
pub(super) struct Approval {
    /// Serve it in spite of the faults that were shown with this code
    #[arg(long, value_name = "CODE")]
    accept: Option<String>,
    #[command(flatten)]
    editor: Editor,
}

#[derive(clap::Args)]
pub(super) struct Chosen {
    /// Their addresses or ids
    #[arg(required = true, value_name = "ARTICLE")]
    articles: Vec<String>,
    #[command(flatten)]
    editor: Editor,
}

pub(super) async fn run(command: Command, deployment: &Deployment) -> Result<()> {
    let policy = deployment.policy().await?.context("editing needs the bot's policy; --config names it")?;
    let store = deployment.existing_store().await?.ok_or(Exit(1))?;
    let mut lists = Vec::new();
    let (articles, edit, editor) = match command {
        Command::Approve { article, approval } => {
            (vec![article], Edit::Approve { accept: approval.accept }, approval.editor)
        }
        Command::Edit { article, headline, summary, topic, approval } => (
            vec![article],
            Edit::Write { headline, summary, topic, accept: approval.accept },
            approval.editor,
        ),
        Command::Retry { articles, held, off_topic, editor } => {
            lists.extend(
                held.then_some(ArticleList::Held)
                    .into_iter()
                    .chain(off_topic.then_some(ArticleList::OffTopic)),
            );
            (articles, Edit::Retry, editor)
        }
        Command::Hide(Chosen { articles, editor }) => (articles, Edit::Hide, editor),
        Command::Unhide(Chosen { articles, editor }) => (articles, Edit::Unhide, editor),
        Command::Split(Chosen { articles, editor }) => (articles, Edit::Split, editor),
        Command::Merge { article, other, editor } => {
            let id = id_of(&store, &other).await.with_context(|| printable(&other, 200))?;
            (vec![article], Edit::Merge(id), editor)
        }
    };
    let name = editor
        .by
        .or_else(|| ["USER", "USERNAME", "LOGNAME"].into_iter().find_map(|it| std::env::var(it).ok()));
    let name = name.unwrap_or_default();
    let desk = EditorsDesk::new(&store, &policy, &name).map_err(|why| anyhow!("--by: {why}"))?;

    let (mut rejects, mut are_waiting) = (Rejects::default(), false);
    for typed in &articles {
        let Some(id) = rejects.check(typed, id_of(&store, typed).await) else { continue };
        match desk.apply(&id, &edit).await {
            Ok(edited) => {
                are_waiting |= edit == Edit::Retry;
                say!("{}", describe(&edit, &edited))?;
            }
            Err(EditError::Store(error)) => return Err(error.into()),
            Err(EditError::Objected(found)) => {
                rejects.add(typed, "nothing was changed, as the checks object:");
                let labelled = found
                    .faults
                    .iter()
                    .map(|it| ("fault", it))
                    .chain(found.doubts.iter().map(|it| ("doubt", it)));
                labelled.for_each(|(label, objection)| eprintln!("  {label}: {}", printable(objection, 400)));
                eprintln!("To serve it all the same, repeat the command with --accept {}", found.code);
            }
            Err(why) => rejects.add(typed, printable(&why.to_string(), 400)),
        }
    }
    for list in lists {
        are_waiting |= retry_all(&desk, list).await? > 0;
    }
    if are_waiting {
        let tally = summarize(deployment, &store, &stop_on_signal()).await?;
        summaries::describe(&tally).iter().try_for_each(|line| say!("{line}"))?;
        summaries::warn(&tally);
    }
    rejects.finish()
}

async fn retry_all(desk: &EditorsDesk<'_>, list: ArticleList) -> Result<usize> {
    let mut page = desk.retry_page(list, None).await?;
    let mut count = page.count;
    while page.next.is_some() {
        page = desk.retry_page(list, page.next).await?;
        count += page.count;
    }
    let kind = format!("{} article", list.name().replace('_', "-"));
    say!("sent back to the summarizer: {}", counted(count as u64, &kind)).map(|()| count)
}

async fn id_of(store: &Store, typed: &str) -> Result<ArticleId> {
    match typed.trim().parse() {
        Ok(id) => Ok(id),
        Err(_) => Ok(Articles::new(store).id_of(&parse_address(typed)?).await?),
    }
}

fn describe(edit: &Edit, edited: &Edited) -> String {
    let record = &edited.record;
    let standing = record.review.as_ref().and_then(|review| review.why_not_a_story());
    let standing = standing.unwrap_or_else(|| "it is a story".to_owned());
    let state = match (edit, record.event()) {
        (Edit::Merge(_) | Edit::Split, Some(event)) => format!("its event is {event}"),
        _ => printable(&standing, 300),
    };
    let done = record.review.as_ref().and_then(|review| review.history.last()).filter(|_| edited.is_changed);
    format!("{}: {} ({state})", done.map_or("unchanged", |done| done.action.name()), record.article.url)
}
