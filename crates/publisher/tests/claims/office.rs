//! A service whose letters and notices can be read back.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use mannerly_crawl::{ClaimId, Clock, Store};
use mannerly_extract::Offer;
use mannerly_publisher::{
    ClaimService, Handled, Letter, Mailer, Notice, Notifier, Outcome, Provenance, ServiceError, SesReceipt,
    Standing,
};
use mannerly_rules::Policy;
use mannerly_sqlite::Sqlite;
use mannerly_testkit::roles::{Role, Roles};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::faults::Faulty;

const POLICY: &str = "preset = 'prices'
bot = { name = 'TestBot', version = '1', url = 'https://bot.example/bot', contact = 'Bot <bot@bot.example>' }";

#[derive(Default)]
pub(crate) struct Tray {
    pub(crate) letters: Mutex<Vec<Letter>>,
    pub(crate) notices: Mutex<Vec<Notice>>,
    pub(crate) is_down: AtomicBool,
}

impl Tray {
    fn check(&self) -> Result<(), ServiceError> {
        if self.is_down.load(Ordering::SeqCst) {
            Err(ServiceError::new("send", "it is down"))
        } else {
            Ok(())
        }
    }
}

#[async_trait]
impl Mailer for Tray {
    async fn send(&self, letter: &Letter) -> Result<(), ServiceError> {
        self.check().map(|()| self.letters.lock().unwrap().push(letter.clone()))
    }
}

#[async_trait]
impl Notifier for Tray {
    async fn notify(&self, notice: &Notice) -> Result<(), ServiceError> {
        self.check().map(|()| self.notices.lock().unwrap().push(notice.clone()))
    }
}

pub(crate) struct Office {
    pub(crate) service: ClaimService,
    pub(crate) store: Store,
    pub(crate) items: Arc<Faulty>,
    pub(crate) tray: Arc<Tray>,
    _roles: Roles,
    _folder: TempDir,
}

impl Office {
    pub(crate) fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let clock = Clock::starting_at("2026-06-01T10:00:00Z".parse().unwrap());
        let items = Arc::new(Faulty::new(Sqlite::open(folder.path()).unwrap()));
        let (store, roles) = (Store::new(items.clone(), clock), Roles::new(items.clone()));
        let tray = Arc::new(Tray::default());
        let service = ClaimService::new(roles.store(Role::OptoutApi, clock))
            .with_policy(&Policy::parse(POLICY.as_bytes()).unwrap())
            .with_public_url("https://bot.example/")
            .with_mailer(tray.clone())
            .with_notifier(tray.clone());
        Self { service, store, items, tray, _roles: roles, _folder: folder }
    }

    pub(crate) async fn receive(&self, raw: impl AsRef<[u8]>, dmarc: &str) -> Handled {
        self.receive_with(raw, json!({ "messageId": "1" }), dmarc).await
    }

    /// `mail` is what SES says of the mail.
    pub(crate) async fn receive_with(&self, raw: impl AsRef<[u8]>, mail: Value, dmarc: &str) -> Handled {
        self.receive_ses(raw, json!({ "mail": mail, "receipt": { "dmarcVerdict": { "status": dmarc } } }))
            .await
    }

    pub(crate) async fn receive_ses(&self, raw: impl AsRef<[u8]>, ses: Value) -> Handled {
        let receipts = SesReceipt::all_in(json!({ "Records": [{ "ses": ses }] })).unwrap();
        self.service.receive_mail(raw.as_ref(), Provenance::Ses(&receipts[0]), "s3://mail/1").await.unwrap()
    }

    pub(crate) async fn opted_out(&self) -> Vec<String> {
        self.store.opt_outs().await.unwrap().iter().map(|opt_out| opt_out.domain.to_string()).collect()
    }

    /// Keeps a price from each of these product pages.
    pub(crate) async fn keep(&self, urls: &[&str]) {
        let mut offer = Offer::default();
        (offer.variant, offer.name, offer.price) = ("only".into(), Some("Kettle".into()), "100".parse().ok());
        for url in urls {
            self.store
                .import_prices(&url.parse().unwrap(), self.store.now(), &[offer.clone()])
                .await
                .unwrap();
        }
    }

    pub(crate) async fn keeps(&self, url: &str) -> bool {
        self.store.search_products("", None, 99).await.unwrap().hits.iter().any(|hit| hit.url.as_str() == url)
    }

    pub(crate) async fn standing(&self, id: &ClaimId) -> (Outcome, Vec<Standing>) {
        let progress = self.service.progress(self.service.claim(id).await.unwrap()).await.unwrap();
        (progress.outcome(), progress.asks().map(|(_, standing)| standing).collect())
    }

    /// The secret of the link in the last letter, if it has one.
    pub(crate) fn mailed_secret(&self) -> Option<String> {
        Some(self.last_letter().text.split_once("/confirm/")?.1[..32].to_owned())
    }

    /// How many letters and how many notices.
    pub(crate) fn sent(&self) -> (usize, usize) {
        (self.tray.letters.lock().unwrap().len(), self.tray.notices.lock().unwrap().len())
    }

    pub(crate) fn last_letter(&self) -> Letter {
        self.tray.letters.lock().unwrap().last().unwrap().clone()
    }
}

pub(crate) fn mail(from: &str, body: &str) -> String {
    format!(
        "From: {from}\r\nTo: bot@bot.example\r\nSubject: Your bot\r\nMessage-ID: <1@mail.test>\r\n\r\n{body}\r\n"
    )
}
