//! `mannerly serve`

mod health;
mod metrics;
mod monitor;
mod reload;
mod settings;
mod snapshot;
mod tasks;
mod token;
mod watchdog;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::http::StatusCode;
use axum::routing::get;
use mannerly_crawl::Store;
use mannerly_rules::Policy;
use mannerly_web::api::{Api, Problem, Token};
use mannerly_web::bot_page;
use mannerly_web::console::{Console, Memory};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use self::monitor::Monitor;
use self::reload::{Endpoints, Reloader};
use self::settings::Settings;
use super::crawl::stop_on_signal;
use super::optout;
use crate::deployment::Deployment;
use crate::output::say;

/// How long requests that have begun may take to finish once the server is told to stop.
const GRACE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Where to listen. The server speaks plain HTTP, so put a TLS proxy before any other address
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS:PORT")]
    listen: SocketAddr,
    /// Another name by which the console is reached, such as a proxy's. May be repeated
    #[arg(long, value_name = "NAME")]
    console_host: Vec<String>,
    #[command(flatten)]
    publishers: optout::ServeArguments,
}

pub(crate) async fn run(arguments: Arguments, deployment: &Deployment) -> Result<()> {
    let settings = Settings::read(deployment).await?;
    let store = deployment.store().await?;
    super::doctor::look_over(deployment, &store).await;
    if let Err(damage) = super::doctor::fail_if_damaged(&store) {
        eprintln!("warning: {damage}");
    }
    let (token, whereabouts) = token::OPERATOR.find(deployment.data_folder())?;
    let (app_token, app_whereabouts) = token::APP.find(deployment.data_folder())?;
    ensure!(
        !token.matches(app_token.reveal()),
        "the app's token is the operator's too; give it one of its own"
    );
    let listener = TcpListener::bind(arguments.listen)
        .await
        .with_context(|| format!("cannot listen on {}; --listen names another address", arguments.listen))?;
    let (address, stop) = (listener.local_addr()?, stop_on_signal());
    let (publishers, monitor, memory) = (&arguments.publishers, Monitor::new(&store)?, Memory::default());
    let endpoints_for = |Settings { policy, key }: &Settings| {
        let review = publishers.review_service(store.clone(), policy);
        let console = Console::new(store.clone(), policy.clone(), review, token.clone(), address.ip())
            .with_memory(memory.clone());
        let service = publishers.public_service(store.clone(), policy);
        let metrics = Router::new()
            .route("/metrics", get(metrics::answer).with_state((monitor.clone(), policy.clone())));
        let routes = Api::new(store.clone(), None)
            .with_policy(Some(policy.clone()))
            .with_claim_service(service.clone())
            .with_app_token(app_token.clone())
            .guarded_with(token.clone(), metrics)
            .route("/healthz", get(health::answer).with_state(monitor.clone()))
            .merge(publishers.routes(service.clone()))
            .merge(bot_page::router(policy.clone(), key.clone()))
            .merge(
                console
                    .with_access({
                        let (key, is_local) = (key.clone(), deployment.data_folder().is_some());
                        move |policy| {
                            super::sources::trial::access(policy, key.clone(), is_local)
                                .map_err(|why| format!("{why:#}"))
                        }
                    })
                    .with_hosts(arguments.console_host.clone())
                    .router(),
            )
            .fallback(nothing_here);
        Endpoints { routes, service }
    };
    let reloader = Reloader::new(deployment, &store, &monitor, settings, &endpoints_for).await?;
    publishers.note_missing_mail();
    say!("Listening on http://{address}")?;
    eprintln!("The token is {whereabouts}");
    eprintln!("An app's token, which opens only the app's routes, is {app_whereabouts}");
    if !address.ip().is_loopback() {
        eprintln!("warning: {address} is open to other machines, and the token travels unencrypted");
    }
    let routes = reloader.routes();
    let answering = async {
        let _stop_the_tasks_too = stop.drop_guard_ref();
        listen(listener, routes, &stop).await
    };
    tokio::join!(answering, reloader.work(&stop)).0
}

/// Answers requests under one policy until `stop` is cancelled. `open_routes` do their own checking, if any.
pub(crate) async fn answer(
    store: Store,
    policy: Arc<Policy>,
    token: Token,
    listener: TcpListener,
    open_routes: Router,
    stop: &CancellationToken,
) -> Result<()> {
    let api = Api::new(store, None).with_policy(Some(policy)).guarded_by(token);
    listen(listener, api.merge(open_routes).fallback(nothing_here), stop).await
}

async fn nothing_here() -> Problem {
    Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address")
}

async fn listen(listener: TcpListener, routes: Router, stop: &CancellationToken) -> Result<()> {
    let server = axum::serve(listener, routes.into_make_service_with_connect_info::<SocketAddr>())
        .with_graceful_shutdown(stop.clone().cancelled_owned());
    let out_of_patience = async {
        stop.cancelled().await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        ended = server => Ok(ended?),
        () = out_of_patience => Ok(()),
    }
}
