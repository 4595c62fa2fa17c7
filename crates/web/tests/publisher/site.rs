//! The routes on a real port, and all that stands behind them.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::http::{Request, StatusCode};
use mannerly_crawl::{Clock, Store};
use mannerly_publisher::{ClaimService, Outbox, Provenance, Resolver};
use mannerly_rules::Policy;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::roles::{Role, Roles};
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tower::ServiceExt;

use crate::dns::Zone;

const POLICY: &str = "preset = 'news'
bot = { name = 'TestBot', version = '1', url = 'https://bot.example/bot', contact = 'bot@bot.example' }";

pub(crate) struct Site {
    pub(crate) origin: String,
    pub(crate) store: Store,
    pub(crate) service: ClaimService,
    pub(crate) zone: Zone,
    pub(crate) routes: Router,
    pub(crate) folder: TempDir,
    _roles: Roles,
}

impl Site {
    pub(crate) async fn start() -> Self {
        let (folder, zone) = (tempfile::tempdir().unwrap(), Zone::start().await);
        let items = Arc::new(Sqlite::open(folder.path()).unwrap());
        let (store, roles) = (Store::new(items.clone(), Clock::system()), Roles::new(items));
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let service = ClaimService::new(roles.store(Role::OptoutApi, Clock::system()))
            .with_policy(&Policy::parse(POLICY.as_bytes()).unwrap())
            .with_public_url(&origin)
            .with_mailer(Arc::new(Outbox(folder.path().join("outbox"))))
            .with_dns(Arc::new(Resolver::new(Some(zone.address))));
        let routes = mannerly_web::publisher::router(service.clone());
        let served = routes.clone().into_make_service_with_connect_info::<SocketAddr>();
        tokio::spawn(axum::serve(listener, served).into_future());
        Self { origin, store, service, zone, routes, folder, _roles: roles }
    }

    /// The status and the body.
    pub(crate) async fn call(&self, method: &str, path: &str, body: impl ToString) -> (StatusCode, String) {
        let kind =
            if path.starts_with("/v1") { "application/json" } else { "application/x-www-form-urlencoded" };
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", kind)
            .header("host", "evil.test");
        let response =
            self.routes.clone().oneshot(request.body(Body::from(body.to_string())).unwrap()).await.unwrap();
        let (status, body) = (response.status(), to_bytes(response.into_body(), usize::MAX).await.unwrap());
        (status, String::from_utf8(body.into()).unwrap())
    }

    pub(crate) async fn submit(&self, asked: Value) -> Value {
        let (status, body) = self.call("POST", "/v1/requests", asked).await;
        assert_eq!(status, StatusCode::ACCEPTED, "{body}");
        serde_json::from_str(&body).unwrap()
    }

    pub(crate) async fn opted_out(&self) -> Vec<String> {
        self.store.opt_outs().await.unwrap().iter().map(|opt_out| opt_out.domain.to_string()).collect()
    }

    /// Hands in a mail from kari@avis.no, on the operator's word that it is hers.
    pub(crate) async fn receive(&self, text: &str) {
        let raw = format!("From: kari@avis.no\r\nSubject: Hallo\r\n\r\n{text}\r\n");
        self.service.receive_mail(raw.as_bytes(), Provenance::Vouched, "a.eml").await.unwrap();
    }

    /// The link in the first mail that has one.
    pub(crate) fn mailed_link(&self) -> String {
        let files = std::fs::read_dir(self.folder.path().join("outbox")).unwrap();
        let mail: String = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
        mail.lines().find(|line| line.contains("/confirm/")).unwrap().to_owned()
    }
}
