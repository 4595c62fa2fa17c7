//! `mannerly serve`

mod reload;
mod settings;
mod tasks;
mod token;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Router;
use axum::http::StatusCode;
use mannerly_crawl::Store;
use mannerly_rules::Policy;
use mannerly_web::api::{Api, Problem, Token};
use mannerly_web::bot_page;
use mannerly_web::console::Console;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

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
    let (token, whereabouts) = token::find(deployment.data_folder())?;
    let listener = TcpListener::bind(arguments.listen)
        .await
        .with_context(|| format!("cannot listen on {}; --listen names another address", arguments.listen))?;
    let (address, stop) = (listener.local_addr()?, stop_on_signal());
    let publishers = &arguments.publishers;
    let endpoints_for = |Settings { policy, key }: &Settings| {
        let review = publishers.review_service(store.clone(), policy);
        let console = Console::new(store.clone(), policy.clone(), review, token.clone(), address.ip());
        let service = publishers.public_service(store.clone(), policy);
        let open_routes = publishers
            .routes(service.clone())
            .merge(bot_page::router(policy.clone(), key.clone()))
            .merge(console.with_hosts(arguments.console_host.clone()).router());
        Endpoints { routes: with_api(store.clone(), policy, token.clone(), open_routes), service }
    };
    let reloader = Reloader::new(deployment, &store, settings, &endpoints_for).await?;
    publishers.note_missing_mail();
    say!("Listening on http://{address}")?;
    eprintln!("The token is {whereabouts}");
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
    listen(listener, with_api(store, &policy, token, open_routes), stop).await
}

fn with_api(store: Store, policy: &Arc<Policy>, token: Token, open_routes: Router) -> Router {
    Api::new(store, None)
        .with_policy(Some(policy.clone()))
        .guarded_by(token)
        .merge(open_routes)
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "there is nothing at this address"))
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
