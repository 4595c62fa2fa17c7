//! `mannerly webhooks`

mod delivery;
mod secrets;

use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use clap::Subcommand;
use mannerly_crawl::Store;
use mannerly_crawl::webhooks::{EndpointStatus, Endpoints, Secret, SecretError, Secrets, Shift};
use mannerly_rules::{Endpoint, Policy};

pub(crate) use self::delivery::{Delivery, deliver_beside};
pub(crate) use self::secrets::copy_secrets;
use super::Rejects;
use super::crawl::stop_on_signal;
use crate::deployment::Deployment;
use crate::output::{Table, counted, printable, say};

const NO_ENDPOINTS: &str =
    "the policy has no webhook; declare one under [webhooks.endpoints.NAME], with url and events";

/// Far more than a secret takes in any encoding.
const MAX_SECRET_BYTES: u64 = 4096;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Show how each endpoint is doing. This is the default
    List {
        /// Print a JSON object for each
        #[arg(long)]
        json: bool,
    },
    /// Make an endpoint's secret, keep it as a secret, and print it for the receiver
    Secret {
        /// The endpoint's name in the policy
        name: String,
        /// Replace the secret that is there. The old one goes on signing too, for 24 hours
        #[arg(long)]
        replace: bool,
        /// Read the secret from standard input, instead of making one
        #[arg(long)]
        stdin: bool,
    },
    /// Send an endpoint a signed webhook.test event
    Test {
        /// The endpoint's name in the policy
        name: String,
    },
    /// Send all that is due, however long that takes
    Send,
    /// The same, without waiting for an endpoint's backoff, and although it has answered 410
    Retry {
        /// The endpoint's name in the policy
        name: String,
    },
    /// Give up the message that an endpoint keeps refusing
    Skip {
        /// The endpoint's name in the policy
        name: String,
        /// Give up everything that waits for it
        #[arg(long)]
        all: bool,
    },
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let policy = match deployment.data_folder() {
        Some(_) => deployment.policy_file()?,
        None => deployment.policy().await?.context("the stack has no policy; see `mannerly policy push`")?,
    };
    let policy = &Arc::new(policy);
    match arguments.command.unwrap_or(Command::List { json: false }) {
        Command::List { json } => list(json, policy, deployment).await,
        Command::Secret { name, replace, stdin } => {
            secret(named(&name, policy)?, replace, stdin, deployment).await
        }
        Command::Test { name } => test(named(&name, policy)?, policy, deployment).await,
        Command::Send => send(policy, &deployment.store().await?, deployment).await,
        Command::Retry { name } => {
            let (endpoint, store) = (named(&name, policy)?, deployment.store().await?);
            Endpoints::new(&store).wake(endpoint).await?;
            send(policy, &store, deployment).await
        }
        Command::Skip { name, all } => skip(named(&name, policy)?, all, &deployment.store().await?).await,
    }
}

/// The name is not quoted, in case a secret was pasted in its place.
fn named<'a>(name: &str, policy: &'a Policy) -> Result<&'a Endpoint> {
    let endpoints = &policy.webhooks.endpoints;
    ensure!(!endpoints.is_empty(), NO_ENDPOINTS);
    endpoints.iter().find(|endpoint| endpoint.name.eq_ignore_ascii_case(name.trim())).with_context(|| {
        let names: Vec<&str> = endpoints.iter().map(|endpoint| endpoint.name.as_str()).collect();
        format!("the policy in force has no webhook of that name; it has {}", names.join(", "))
    })
}

async fn list(json: bool, policy: &Policy, deployment: &Deployment) -> Result<()> {
    let Some(store) = deployment.existing_store().await? else { return Ok(()) };
    let (statuses, secrets) =
        (EndpointStatus::read_all(&store, policy).await?, secrets::of(deployment).await?);
    if json {
        return statuses.iter().try_for_each(|status| say!("{}", serde_json::to_string(status)?));
    }
    let time = |at: jiff::Timestamp| at.strftime("%Y-%m-%d %H:%M:%S UTC").to_string();
    let mut table =
        Table::with_header(["NAME", "STATE", "WAITING", "DELIVERED", "LAST DELIVERED", "TROUBLE"]);
    for status in statuses {
        let (state, trouble) = match (secrets.load(&status.name).await, &status.error) {
            (Ok(None), _) => ("no secret", format!("`mannerly webhooks secret {}` makes one", status.name)),
            (_, Some(error)) if status.disabled => ("disabled", error.clone()),
            (_, Some(error)) => {
                let next = status.next_try_at.map(|at| format!("; the next try is due at {}", time(at)));
                ("failing", format!("{error}{}", next.unwrap_or_default()))
            }
            (Err(error), None) => ("unknown", error.to_string()),
            (Ok(Some(_)), None) => (if status.delivered == 0 { "ready" } else { "working" }, String::new()),
        };
        let last = status.last_delivered_at.map_or_else(|| "never".to_owned(), time);
        table.row([
            &status.name,
            state,
            &status.waiting.to_string(),
            &status.delivered.to_string(),
            &last,
            &trouble,
        ]);
    }
    table.print_or(&format!("note: {NO_ENDPOINTS}"))
}

async fn secret(endpoint: &Endpoint, replace: bool, stdin: bool, deployment: &Deployment) -> Result<()> {
    let new = if stdin { read_secret()? } else { Secret::generate()? };
    let (name, store, keeper) = (&endpoint.name, deployment.store().await?, secrets::of(deployment).await?);
    let old = match keeper.load(name).await {
        // One that cannot be read has signed nothing, and must not stand in the way.
        Err(SecretError::Malformed) => None,
        loaded => loaded?,
    };
    let is_rotated = old.is_some();
    let secrets = old.map_or_else(|| Secrets::from(new.clone()), |old| old.rotated(new.clone(), store.now()));
    let place = keeper.place(name);
    ensure!(
        keeper.store(name, &secrets, replace).await?,
        "{name} has a secret in {place} already; `mannerly webhooks secret {name} --replace` replaces it"
    );
    if !stdin {
        say!("{}", new.reveal())?;
    }
    eprintln!(
        "The secret is kept in {place}. Give it to the receiver, and run `mannerly webhooks test {name}`."
    );
    if is_rotated {
        eprintln!("For 24 hours, messages are signed with the old secret too.");
    }
    Endpoints::new(&store).enrol(endpoint).await?;
    Ok(Endpoints::new(&store).forget_failures(endpoint).await?)
}

fn read_secret() -> Result<Secret> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_SECRET_BYTES).read_to_end(&mut bytes)?;
    secrets::text(&bytes).parse::<Secret>().context("standard input does not hold a secret alone")
}

async fn test(endpoint: &Endpoint, policy: &Arc<Policy>, deployment: &Deployment) -> Result<()> {
    let name = &endpoint.name;
    let told = |answer: Result<u16, String>| match answer {
        Ok(status) => say!("{name} accepted the test event, with status {status}."),
        Err(cause) => Err(anyhow!("the test of {name} failed: {}", printable(&cause, 500))),
    };
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        return told(stack.test_webhook(name).await?);
    }
    told(delivery::courier(deployment, &deployment.store().await?, policy).await?.test(endpoint).await)
}

async fn send(policy: &Arc<Policy>, store: &Store, deployment: &Deployment) -> Result<()> {
    ensure!(!policy.webhooks.endpoints.is_empty(), NO_ENDPOINTS);
    let delivered = deliver(policy, store, deployment).await?;
    say!("Delivered {}.", counted(delivered, "message"))?;
    let mut failing = Rejects::default();
    for status in EndpointStatus::read_all(store, policy).await? {
        let name = &status.name;
        match status.error {
            Some(error) => {
                failing.add(
                    name,
                    format!("{}; `mannerly webhooks retry {name}` tries again now", printable(&error, 500)),
                );
            }
            None if status.waiting > 0 => eprintln!("note: events still wait for {name}"),
            None => {}
        }
    }
    failing.finish()
}

async fn deliver(policy: &Arc<Policy>, store: &Store, deployment: &Deployment) -> Result<u64> {
    #[cfg(feature = "aws")]
    if let Some(stack) = deployment.stack().await? {
        return stack.send_webhooks().await;
    }
    let courier = delivery::courier(deployment, store, policy).await?;
    Ok(Box::pin(courier.work(&Shift::once(stop_on_signal(), delivery::GRACE))).await?)
}

async fn skip(endpoint: &Endpoint, all: bool, store: &Store) -> Result<()> {
    let (name, endpoints) = (&endpoint.name, Endpoints::new(store));
    if all {
        endpoints.skip_all(endpoint).await?;
        return say!("{name} will be told only of what happens from now on.");
    }
    ensure!(endpoints.skip_one(endpoint).await?, "no message to {name} is being tried, so none was given up");
    say!("Gave up one message to {name}.")
}
