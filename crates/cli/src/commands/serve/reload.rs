//! Reloading the policy or signing key while the server runs.
//!
//! The routes and the background tasks are made from the same settings and replaced together. The routes
//! change after the old crawl's last request and before the new one's first, so the bot page is never untrue.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::extract::Request;
use mannerly_crawl::audit::KEY_DIRECTORY_PATH;
use mannerly_web::api::RefusedSettings;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tower::ServiceExt;

use super::server::Server;
use super::settings::Settings;
use super::tasks::BackgroundTasks;
use crate::commands::webhooks::Delivery;

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);
/// Each look at a stack is two calls to AWS.
const BETWEEN_LOOKS_AT_A_STACK: Duration = Duration::from_secs(15);

/// A change must last this long, since a file that is half saved can be a valid and laxer policy.
const SETTLING: Duration = Duration::from_millis(200);

/// How long the bot page waits for a change to be applied. After that it describes the old settings.
const PATIENCE: Duration = Duration::from_secs(5);

/// All that is made from one policy and key.
struct Setup {
    settings: Settings,
    routes: Router,
    /// `None` for a stack, which runs itself.
    tasks: Option<BackgroundTasks>,
    webhooks: Delivery,
}

pub(super) struct Reloader<'a> {
    server: &'a Server<'a>,
    wanted: watch::Sender<Arc<Setup>>,
    shared: Arc<Shared>,
}

/// What requests see of the reloader.
struct Shared {
    routes: watch::Sender<Router>,
    look_now: Notify,
    /// How many looks at the settings have begun, and how many have ended.
    looks: watch::Sender<(u64, u64)>,
}

impl Setup {
    async fn new(server: &Server<'_>, settings: Settings) -> Result<Arc<Self>> {
        let (Server { deployment, store, monitor, .. }, Settings { policy, key }) = (server, &settings);
        let service = server.claim_service(policy);
        let routes = server.routes(&settings, &service);
        let tasks = if server.is_local() {
            Some(BackgroundTasks::new(store, monitor, policy, key.clone(), service).await?)
        } else {
            None
        };
        let webhooks = Delivery::start(deployment, store, policy).await?;
        Ok(Arc::new(Self { routes, settings, tasks, webhooks }))
    }
}

impl<'a> Reloader<'a> {
    /// Fails on whatever would keep every run from working.
    pub(super) async fn new(server: &'a Server<'a>, settings: Settings) -> Result<Self> {
        let setup = Setup::new(server, settings).await?;
        let routes = watch::Sender::new(setup.routes.clone());
        let shared = Arc::new(Shared { routes, look_now: Notify::new(), looks: watch::Sender::default() });
        Ok(Self { server, wanted: watch::Sender::new(setup), shared })
    }

    /// Passes each request to the routes of the settings in force.
    pub(super) fn routes(&self) -> Router {
        let (shared, is_local) = (self.shared.clone(), self.server.is_local());
        let monitor = self.server.monitor.clone();
        Router::new().fallback(move |mut request: Request| async move {
            // A `crawl` in another process uses a new key at once, and a site may come straight to check it.
            if is_local && matches!(request.uri().path(), "/bot" | KEY_DIRECTORY_PATH) {
                let _ = timeout(PATIENCE, shared.next_look()).await;
            }
            if let Some(refusal) = monitor.reload.borrow().refusal.clone() {
                request.extensions_mut().insert(RefusedSettings(refusal));
            }
            let routes = shared.routes.borrow().clone();
            routes.oneshot(request).await
        })
    }

    /// Runs the background tasks, under the newest usable settings, until `stop`.
    pub(super) async fn work(&self, stop: &CancellationToken) {
        let crawling = self.under_newest(stop, async |setup, until| {
            drop(self.shared.routes.send_replace(setup.routes.clone()));
            if let Some(tasks) = &setup.tasks {
                tasks.keep_crawling(until).await;
            }
        });
        // Apart from the crawl, which must not wait for a model's last answer.
        let summarizing = self.under_newest(stop, async |setup, until| {
            if let Some(tasks) = &setup.tasks {
                tasks.keep_summarizing(until).await;
            }
        });
        let delivering = self.under_newest(stop, async |setup, until| setup.webhooks.keep_going(until).await);
        tokio::join!(crawling, summarizing, delivering, stop.run_until_cancelled(self.watch_settings()));
    }

    /// Runs `work`, and for each new setup asks it to end and runs it again.
    async fn under_newest(&self, stop: &CancellationToken, work: impl AsyncFn(&Setup, &CancellationToken)) {
        let mut wanted = self.wanted.subscribe();
        while !stop.is_cancelled() {
            let (setup, until) = (wanted.borrow_and_update().clone(), stop.child_token());
            let replaced = async {
                until.run_until_cancelled(wanted.changed()).await;
                until.cancel();
            };
            tokio::join!(work(&setup, &until), replaced);
        }
    }

    async fn watch_settings(&self) {
        let pause = if self.server.is_local() { BETWEEN_LOOKS } else { BETWEEN_LOOKS_AT_A_STACK };
        loop {
            let _ = timeout(pause, self.shared.look_now.notified()).await;
            self.shared.looks.send_modify(|(begun, _)| *begun += 1);
            let refusal = self.look().await.err().map(|error| format!("{error:#}"));
            self.server.monitor.reload.send_modify(|reload| {
                match &refusal {
                    same if *same == reload.refusal => {}
                    Some(why) => eprintln!("warning: going on with the last usable settings: {why}"),
                    None => eprintln!("The settings can be used again."),
                }
                reload.refusal = refusal;
            });
            self.shared.looks.send_modify(|(_, ended)| *ended += 1);
        }
    }

    async fn look(&self) -> Result<()> {
        let looked = self.apply(async || Settings::read(self.server.deployment).await).await;
        if looked.is_err() {
            // A mistake in the policy must not keep a replaced key in use. A fault in the key has already
            // been reported.
            let policy = self.wanted.borrow().settings.policy.clone();
            let _ = self
                .apply(async || Settings::with_present_key(policy.clone(), self.server.deployment).await)
                .await;
        }
        looked
    }

    /// Returns once what `read` gives is in force, or has turned out to be still changing.
    async fn apply(&self, read: impl AsyncFn() -> Result<Settings>) -> Result<()> {
        let settings = read().await?;
        if settings == self.wanted.borrow().settings {
            return Ok(());
        }
        sleep(SETTLING).await;
        if settings != read().await? {
            return Ok(());
        }
        let setup = Setup::new(self.server, settings).await?;
        let mut routes = self.shared.routes.subscribe();
        let old = self.wanted.send_replace(setup.clone());
        let _ = routes.changed().await;
        self.server.monitor.reload.send_modify(|reload| reload.applied_at = self.server.store.now());
        if setup.settings.policy == old.settings.policy {
            match &setup.settings.key {
                Some(key) => eprintln!("Requests are now signed with the key {}.", key.id()),
                None => eprintln!("The signing key has gone, so requests are no longer signed."),
            }
        } else {
            eprintln!("The changed policy is now in force.");
        }
        Ok(())
    }
}

impl Shared {
    /// Asks for a look at the settings, and returns when one that began after this call has ended.
    async fn next_look(&self) {
        let mut looks = self.looks.subscribe();
        let (begun, _) = *looks.borrow();
        self.look_now.notify_one();
        let _ = looks.wait_for(|(_, ended)| *ended > begun).await;
    }
}
