//! `mannerly matches`

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use mannerly_prices::{
    Confidence, DecidedMatch, Match, MatchDecision, MatchError, MatchState, MatchedOffer, Matches, SplitOffer,
};
use mannerly_rules::match_list;

use crate::deployment::Deployment;
use crate::output::{counted, printable, say};

const PAGE: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "An OFFER is a product's address, an offer's id or a GTIN. With no command, it lists the suggestions."
)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List matches, the surest first
    List(Listing),
    /// Join a suggested pair, or all that are sure enough
    Accept {
        #[arg(value_name = "OFFER", num_args = 2, required_unless_present = "min_confidence")]
        offers: Vec<String>,
        /// Accept every suggestion with at least this confidence, such as 0.9
        #[arg(long, alias = "above", value_name = "0..1", conflicts_with = "offers")]
        min_confidence: Option<Confidence>,
    },
    /// Say that two offers are not one product. They are never suggested again
    #[command(alias = "reject")]
    Refuse(Two),
    /// Join any two offers
    Join(Two),
    /// Take back an accept, a refusal or a join
    Undo(Two),
    /// Make an offer a product of its own, whatever its codes and matches
    Split {
        offer: String,
        /// Let its codes join it again
        #[arg(long)]
        undo: bool,
    },
    /// Join the two offers in each row of a CSV file, or of an export
    Import {
        /// Or - for standard input
        file: PathBuf,
    },
}

#[derive(clap::Args)]
struct Two {
    #[arg(value_name = "OFFER")]
    a: String,
    #[arg(value_name = "OFFER")]
    b: String,
}

#[derive(clap::Args, Default)]
struct Listing {
    /// Only this offer's, in every state and with those that codes make
    offer: Option<String>,
    /// [default: suggested]
    #[arg(long, value_enum)]
    state: Option<State>,
    /// Only those with at least this confidence
    #[arg(long, value_name = "0..1")]
    min_confidence: Option<Confidence>,
    /// How many to show [default: 50]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    limit: Option<u32>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum State {
    Suggested,
    Joined,
    Refused,
}

impl From<State> for MatchState {
    fn from(state: State) -> Self {
        match state {
            State::Suggested => Self::Suggested,
            State::Joined => Self::Joined,
            State::Refused => Self::Refused,
        }
    }
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let command = arguments.command.unwrap_or(Command::List(Listing::default()));
    let Some(store) = deployment.existing_store().await? else {
        ensure!(
            matches!(command, Command::List(_)),
            "no offer has been seen yet; run `mannerly crawl` first"
        );
        return say!("There are no matches, since nothing has been crawled yet.");
    };
    let matches = Matches::new(&store);
    match command {
        Command::List(listing) => list(matches, listing).await,
        Command::Accept { min_confidence: Some(least), .. } => accept_all(matches, least).await,
        Command::Accept { offers, .. } => {
            decide(matches, &offers[0], &offers[1], MatchDecision::Accept).await
        }
        Command::Refuse(Two { a, b }) => decide(matches, &a, &b, MatchDecision::Refuse).await,
        Command::Join(Two { a, b }) => decide(matches, &a, &b, MatchDecision::Join).await,
        Command::Undo(Two { a, b }) => decide(matches, &a, &b, MatchDecision::Undo).await,
        Command::Split { offer, undo } => split(matches, &offer, undo).await,
        Command::Import { file } => import(matches, &file).await,
    }
}

/// Its message may quote a shop.
fn shown(error: MatchError) -> anyhow::Error {
    match error {
        MatchError::Store(error) => error.into(),
        other => anyhow!(printable(&other.to_string(), 4000)),
    }
}

async fn list(matches: Matches<'_>, listing: Listing) -> Result<()> {
    let (least, limit) = (listing.min_confidence.unwrap_or_default(), listing.limit.unwrap_or(50) as usize);
    let state = listing.state.map(MatchState::from);
    let mut found = Vec::new();
    if let Some(typed) = &listing.offer {
        found = matches.of_offer(&matches.offer_named(typed).await.map_err(shown)?.id).await?;
        found.retain(|it| it.confidence >= least && state.is_none_or(|state| it.state == state));
    } else {
        let mut after = None;
        loop {
            let page =
                matches.list(state.unwrap_or(MatchState::Suggested), least, after.as_deref(), PAGE).await?;
            found.extend(page.matches);
            after = page.next;
            if after.is_none() || found.len() > limit {
                break;
            }
        }
    }
    found.iter().take(limit).try_for_each(print)?;
    match found.len() {
        0 if listing.offer.is_some() => say!("That offer has no such match."),
        0 if listing.min_confidence.is_some() => {
            say!("No {} match is that sure.", state.unwrap_or(MatchState::Suggested))
        }
        0 => say!("No match is {}.", state.unwrap_or(MatchState::Suggested)),
        count if count > limit => say!("There are more; raise --limit, or use `mannerly export matches`."),
        _ => Ok(()),
    }
}

fn print(found: &Match) -> Result<()> {
    say!("{} {}: {}", found.confidence, found.state, printable(&found.reason, 600))?;
    [&found.a, &found.b].into_iter().try_for_each(print_offer)?;
    say!("")
}

fn print_offer(offer: &MatchedOffer) -> Result<()> {
    say!("  {}", printable(offer.name.as_deref().unwrap_or("A product with no name"), 200))?;
    say!("    {}  {}", offer.url, offer.id)
}

async fn decide(matches: Matches<'_>, a: &str, b: &str, decision: MatchDecision) -> Result<()> {
    let (a, b) = matches.pair_named(a, b).await.map_err(shown)?;
    let decided = matches.decide(&a.id, &b.id, decision).await.map_err(shown)?;
    say!("{}", outcome(decision, &decided))?;
    [&a, &b].into_iter().try_for_each(print_offer)?;
    let is_joined_by_match = decided.now.is_some_and(|now| now.state == MatchState::Joined);
    if decided.is_one_product && !is_joined_by_match {
        say!(
            "They are still one product, by their codes or by other matches. `mannerly matches split` parts one from all."
        )?;
    }
    Ok(())
}

fn outcome(decision: MatchDecision, decided: &DecidedMatch) -> &'static str {
    match (decision, decided.is_changed, decided.now.as_ref().map(|now| now.state)) {
        (MatchDecision::Undo, false, _) => "Nothing had been decided about:",
        (MatchDecision::Undo, true, Some(MatchState::Suggested)) => "Undone, and suggested again:",
        (MatchDecision::Undo, true, _) => "Undone:",
        (_, true, Some(MatchState::Joined)) => "Joined:",
        (_, false, Some(MatchState::Joined)) => "Already joined:",
        (_, true, Some(MatchState::Refused)) => "Refused:",
        (_, false, Some(MatchState::Refused)) => "Already refused:",
        _ => "Someone else has changed this match meanwhile:",
    }
}

async fn accept_all(matches: Matches<'_>, least: Confidence) -> Result<()> {
    let (mut accepted, mut held_back, mut after) = (0, 0, None);
    loop {
        let done = matches.accept_all(least, after.as_deref()).await?;
        (accepted, held_back, after) = (accepted + done.accepted, held_back + done.held_back, done.next);
        if after.is_none() {
            break;
        }
    }
    say!("Accepted {} with a confidence of {least} or more.", counted(accepted as u64, "suggestion"))?;
    if held_back > 0 {
        say!("Left {held_back} that would have joined offers which differ, or whose match was refused.")?;
    }
    Ok(())
}

async fn split(matches: Matches<'_>, typed: &str, undo: bool) -> Result<()> {
    let offer = matches.offer_named(typed).await.map_err(shown)?;
    let done = if undo { matches.rejoin(&offer.id).await } else { matches.split(&offer.id).await };
    let SplitOffer { is_changed, refused, joined_to, .. } = done.map_err(shown)?;
    match (undo, is_changed) {
        (false, true) => say!("Split off, with {refused} of its matches refused:"),
        (false, false) => say!("Already split off:"),
        (true, true) => say!("Its codes join it again. Refused matches stay refused:"),
        (true, false) => say!("It was not split off:"),
    }?;
    print_offer(&offer)?;
    if joined_to.is_empty() {
        return say!("It is joined to no other shop's offer.");
    }
    say!("It is {}one product with:", if undo { "" } else { "still " })?;
    joined_to.iter().try_for_each(print_offer)
}

async fn import(matches: Matches<'_>, file: &Path) -> Result<()> {
    let read = || {
        let input: Box<dyn Read> =
            if file == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(file)?) };
        let mut bytes = Vec::new();
        input.take(match_list::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        anyhow::Ok(match_list::parse(&bytes)?)
    };
    let rows = read().with_context(|| format!("cannot import {}", file.display()))?;
    let done = matches.import(&rows).await?;
    for (line, fault) in &done.bad_rows {
        eprintln!("line {line}: {}", printable(fault, 4000));
    }
    let refused = if done.refused > 0 { format!(", and refused {}", done.refused) } else { String::new() };
    say!(
        "Joined {}{refused}. {} stood that way already.",
        counted(done.joined as u64, "pair"),
        done.unchanged
    )?;
    if !done.bad_rows.is_empty() {
        bail!("{} could not be used", counted(done.bad_rows.len() as u64, "row"));
    }
    Ok(())
}
