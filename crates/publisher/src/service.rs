//! The service, and what it is given to work with.

use std::sync::Arc;
use std::time::Duration;

use mannerly_crawl::{Claim, ClaimId, Store};
use mannerly_engine::Claims;
use mannerly_rules::{Bot, Domain, Policy, Preset};

use crate::{ClaimError, Dns, Mailbox, Mailer, Notifier, ServiceError};

/// Files publishers' requests and acts on them. Without a mailer or a notifier, it tells nobody.
#[derive(Clone)]
pub struct ClaimService {
    pub(crate) store: Store,
    pub(crate) bot: Option<Identity>,
    pub(crate) public_url: Option<String>,
    pub(crate) mailer: Option<Arc<dyn Mailer>>,
    pub(crate) dns: Option<Arc<dyn Dns>>,
    pub(crate) notifier: Option<Arc<dyn Notifier>>,
    pub(crate) time_limit: Duration,
    preset: Option<Preset>,
}

#[derive(Clone)]
pub(crate) struct Identity {
    pub(crate) name: String,
    pub(crate) url: String,
    pub(crate) contact: Mailbox,
    /// A mail that mentions these is speaking of us.
    pub(crate) domains: Vec<Domain>,
}

/// The result of acting on a claim.
#[derive(Debug)]
#[non_exhaustive]
pub struct Handled {
    /// As it is stored afterwards.
    pub claim: Claim,
    /// The same mail had come before.
    pub is_repeat: bool,
    /// The notices and letters that could not be sent. Handling the mail again tries them again.
    pub unsent: Vec<ServiceError>,
}

impl ClaimService {
    /// A service with no mail, notices, DNS or time limit.
    pub fn new(store: Store) -> Self {
        Self {
            store,
            bot: None,
            public_url: None,
            mailer: None,
            dns: None,
            notifier: None,
            time_limit: Duration::MAX,
            preset: None,
        }
    }

    /// Whom letters are from.
    pub fn with_bot(self, bot: &Bot) -> Self {
        let address = bot.contact.rsplit('<').next().unwrap_or_default().trim_end_matches('>');
        let identity = address.parse::<Mailbox>().ok().map(|contact| Identity {
            name: bot.name.clone(),
            url: bot.url.clone(),
            domains: [bot.url.as_str(), contact.host()].iter().filter_map(|name| name.parse().ok()).collect(),
            contact,
        });
        Self { bot: identity, ..self }
    }

    /// Like [`with_bot`](Self::with_bot), and letters and pages speak of what this kind of bot keeps.
    pub fn with_policy(self, policy: &Policy) -> Self {
        Self { preset: Some(policy.preset), ..self.with_bot(&policy.bot) }
    }

    /// How long one call may spend on takedowns and purges. [`finish`](Self::finish) does the rest.
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Where the public reaches the routes. Links in mail are built from this alone, never from a request.
    pub fn with_public_url(self, url: &str) -> Self {
        Self { public_url: Some(url.trim_end_matches('/').to_owned()), ..self }
    }

    /// Without one, no reply or link is sent.
    pub fn with_mailer(self, mailer: Arc<dyn Mailer>) -> Self {
        Self { mailer: Some(mailer), ..self }
    }

    /// Without one, the operator is not told of requests that wait.
    pub fn with_notifier(self, notifier: Arc<dyn Notifier>) -> Self {
        Self { notifier: Some(notifier), ..self }
    }

    /// Without one, ownership cannot be proved by a DNS record.
    pub fn with_dns(self, dns: Arc<dyn Dns>) -> Self {
        Self { dns: Some(dns), ..self }
    }

    /// The bot's own address.
    pub fn contact(&self) -> Option<&Mailbox> {
        self.bot.as_ref().map(|bot| &bot.contact)
    }

    /// Whether it has both a mailer and an address to write from.
    #[doc(hidden)]
    pub fn can_reply(&self) -> bool {
        self.mailer.is_some() && self.bot.is_some()
    }

    /// What the bot keeps of a site: "article" or "product page", or "page" without a policy.
    #[doc(hidden)]
    pub fn page_noun(&self) -> &'static str {
        match self.preset {
            Some(Preset::News) => "article",
            Some(Preset::Prices) => "product page",
            None => "page",
        }
    }

    /// What is removed together with a page.
    #[doc(hidden)]
    pub fn kept_with_page(&self) -> &'static str {
        match self.preset {
            Some(Preset::News) => "its summary",
            Some(Preset::Prices) => "its price history",
            None => "all that was kept from it",
        }
    }

    /// Without a final slash.
    pub fn public_url(&self) -> Option<&str> {
        self.public_url.as_deref()
    }

    /// The stored claim, or [`ClaimError::Unknown`].
    pub async fn claim(&self, id: &ClaimId) -> Result<Claim, ClaimError> {
        Claims::new(&self.store).get(id).await?.ok_or(ClaimError::Unknown)
    }

    /// `None` if the public address is not known.
    pub fn status_url(&self, id: &ClaimId) -> Option<String> {
        Some(format!("{}/optout/requests/{id}", self.public_url()?))
    }

    /// Changes the stored claim if `change` says that it did, and returns it either way.
    pub(crate) async fn amend(
        &self,
        id: &ClaimId,
        mut change: impl FnMut(&mut Claim) -> bool,
    ) -> Result<(Claim, bool), ClaimError> {
        let amended = Claims::new(&self.store)
            .change(id, |old| old.and_then(|mut claim| change(&mut claim).then_some(claim)));
        match amended.await? {
            Some(claim) => Ok((claim, true)),
            None => Ok((self.claim(id).await?, false)),
        }
    }

    /// Does whatever the stored claim still calls for.
    pub(crate) async fn process(&self, id: &ClaimId) -> Result<Handled, ClaimError> {
        let claim = self.carry_out(id).await?;
        let unsent = self.deliver_all(&claim).await?;
        Ok(Handled { claim: self.claim(id).await?, is_repeat: false, unsent })
    }

    /// A visitor can do nothing about a notice or a reply that failed, so it is only logged.
    pub(crate) async fn process_and_log(&self, id: &ClaimId) -> Result<Claim, ClaimError> {
        let handled = self.process(id).await?;
        handled.unsent.iter().for_each(|error| tracing::error!(%error, "a message was not sent"));
        Ok(handled.claim)
    }
}
