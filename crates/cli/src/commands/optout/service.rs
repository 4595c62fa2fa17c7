//! The publishers' service as this machine runs it, and its routes for `mannerly serve`.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use async_trait::async_trait;
use axum::{Extension, Router};
use mannerly_crawl::Store;
use mannerly_publisher::{
    ClaimService, Mailbox, Mailer, Notice, Notifier, Outbox, Resolver, Sendmail, ServiceError,
};
use mannerly_rules::{Policy, parse_address};
use mannerly_web::publisher::BehindProxy;
use url::Url;

use crate::deployment::Deployment;
use crate::output::printable;

#[derive(clap::Args)]
pub(crate) struct MailArguments {
    /// Send mail through a program that works like `sendmail -i -t`
    #[arg(long, value_name = "PROGRAM", env = "MANNERLY_SENDMAIL", group = "mailer")]
    sendmail: Option<PathBuf>,
    /// Write mail to this folder as .eml files, instead of sending it
    #[arg(long, value_name = "DIR", env = "MANNERLY_OUTBOX", group = "mailer")]
    outbox: Option<PathBuf>,
    /// Where publishers reach `mannerly serve`, for the links in mail
    #[arg(long, value_name = "URL", env = "MANNERLY_PUBLIC_URL", value_parser = base_address)]
    public_url: Option<Url>,
}

#[derive(clap::Args)]
pub(crate) struct ServeArguments {
    #[command(flatten)]
    mail: MailArguments,
    /// Mail this address when a publisher's request waits for review
    #[arg(long, value_name = "ADDRESS", requires = "mailer")]
    notify: Option<Mailbox>,
    /// The DNS server to ask for ownership records [default: the system's]
    #[arg(long, value_name = "IP[:PORT]", value_parser = dns_server)]
    dns: Option<SocketAddr>,
    /// Take each client's address from the X-Forwarded-For that your proxy appends to
    #[arg(long)]
    behind_proxy: bool,
}

fn base_address(typed: &str) -> Result<Url> {
    let url = parse_address(typed)?;
    anyhow::ensure!(url.query().is_none(), "give the address without a query");
    Ok(url)
}

fn dns_server(typed: &str) -> Result<SocketAddr> {
    Ok(typed.parse::<IpAddr>().map(|ip| (ip, 53).into()).or_else(|_| typed.parse())?)
}

impl ServeArguments {
    /// The service at which the console settles requests.
    pub(crate) fn review_service(&self, store: Store, policy: &Policy) -> ClaimService {
        self.mail.service(store, Some(policy))
    }

    /// The service that takes publishers' requests, and tells the operator of them.
    pub(crate) fn public_service(&self, store: Store, policy: &Policy) -> ClaimService {
        let service = self.review_service(store, policy).with_dns(Arc::new(Resolver::new(self.dns)));
        let by_mail = self.mail.mailer().zip(service.contact().cloned().zip(self.notify.clone()));
        service.with_notifier(Arc::new(Operator { by_mail }))
    }

    /// The publishers' form and its routes. Serve it with `ConnectInfo<SocketAddr>`.
    pub(crate) fn routes(&self, service: ClaimService) -> Router {
        let routes = mannerly_web::publisher::router(service);
        if self.behind_proxy { routes.route_layer(Extension(BehindProxy)) } else { routes }
    }

    pub(crate) fn note_missing_mail(&self) {
        if self.mail.mailer().is_none() || self.mail.public_url.is_none() {
            eprintln!(
                "note: the opt-out form mails no links without --public-url, and --sendmail or --outbox"
            );
        }
    }
}

impl MailArguments {
    pub(super) fn mailer(&self) -> Option<Arc<dyn Mailer>> {
        match (&self.sendmail, &self.outbox) {
            (Some(program), _) => Some(Arc::new(Sendmail(program.clone()))),
            (None, Some(folder)) => Some(Arc::new(Outbox(folder.clone()))),
            (None, None) => None,
        }
    }

    fn service(&self, store: Store, policy: Option<&Policy>) -> ClaimService {
        let mut service = ClaimService::new(store);
        if let Some(policy) = policy {
            service = service.with_policy(policy);
        }
        if let Some(url) = &self.public_url {
            service = service.with_public_url(url.as_str());
        }
        self.mailer().into_iter().fold(service, ClaimService::with_mailer)
    }

    /// A policy that is missing or broken must not stand in the way of an opt-out.
    pub(super) async fn service_of(&self, deployment: &Deployment) -> Result<ClaimService> {
        let policy = deployment.policy().await.unwrap_or_else(|error| {
            eprintln!("note: no mail can be sent, since {error:#}");
            None
        });
        Ok(self.service(deployment.store().await?, policy.as_ref()))
    }
}

/// Notifies the operator on stderr, and by mail if there is a mailer, a sender and a recipient.
struct Operator {
    by_mail: Option<(Arc<dyn Mailer>, (Mailbox, Mailbox))>,
}

#[async_trait]
impl Notifier for Operator {
    async fn notify(&self, notice: &Notice) -> Result<(), ServiceError> {
        notice
            .text
            .lines()
            .filter(|line| !line.is_empty())
            .for_each(|line| eprintln!("{}", printable(line, 500)));
        let Some((mailer, (from, to))) = &self.by_mail else { return Ok(()) };
        mailer.send(&notice.to_letter(from.clone(), to.clone())).await
    }
}
