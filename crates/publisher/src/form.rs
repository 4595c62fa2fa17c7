//! Requests by web: the form and the JSON API.

use std::net::IpAddr;

use mannerly_crawl::{Ask, Channel, Claim, ClaimId, ClaimState, DeliveryState, LinkState, Target};
use mannerly_engine::Claims;
use mannerly_rules::Domain;

use crate::allowance::network;
use crate::limits::{CHECKS_PER_CLIENT, MAX_NOTE_CHARS, MAX_TARGETS, REPEAT_PERIOD, REQUESTS_PER_CLIENT};
use crate::{ClaimError, ClaimService, Mailbox, ServiceError, pasted, reasons};

/// A request whose every field is in order.
#[derive(Debug)]
pub struct Submission {
    targets: Vec<Target>,
    purges: bool,
    email: Option<Mailbox>,
    note: String,
}

/// The input of the form that a [`Mistake`] is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// The domains to opt out.
    Domains,
    /// The pages to take down.
    Links,
    /// The sender's address.
    Email,
    /// Free text for the operator.
    Note,
}

/// A validation error in a submitted form.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Where to show it.
    pub field: Field,
    /// What to correct, worded for the sender.
    pub message: String,
}

impl Submission {
    /// `domains` are to be opted out and `links` taken down. Each is text as it was pasted, and
    /// may hold several. `email` and `note` may be empty.
    pub fn parse(domains: &[&str], links: &[&str], email: &str, note: &str) -> Result<Self, Vec<Mistake>> {
        let mistake = |field, message: String| Mistake { field, message };
        let [domains, links] =
            [domains, links].map(|all| all.iter().flat_map(|text| pasted::split(text)).collect::<Vec<_>>());
        let count = domains.len() + links.len();
        if !(1..=MAX_TARGETS).contains(&count) {
            let field = if links.len() > domains.len() { Field::Links } else { Field::Domains };
            return Err(vec![mistake(
                field,
                format!("give from 1 to {MAX_TARGETS} domains or links, not {count}"),
            )]);
        }
        let (mut targets, mut mistakes) = (Vec::new(), Vec::new());
        let opt_outs = domains.iter().map(|typed| (Field::Domains, typed, opt_out(typed)));
        for (field, typed, parsed) in
            opt_outs.chain(links.iter().map(|typed| (Field::Links, typed, takedown(typed))))
        {
            match parsed {
                Ok(target) if targets.contains(&target) => {}
                Ok(target) => targets.push(target),
                Err(why) => mistakes.push(mistake(field, format!("{typed:.80}: {why}"))),
            }
        }
        let email =
            Some(email.trim()).filter(|email| !email.is_empty()).map(str::parse::<Mailbox>).transpose();
        mistakes.extend(email.as_ref().err().map(|why| mistake(Field::Email, why.to_string())));
        let note = note.trim().replace("\r\n", "\n");
        if note.chars().count() > MAX_NOTE_CHARS {
            mistakes.push(mistake(Field::Note, format!("the note is over {MAX_NOTE_CHARS} characters long")));
        }
        match email {
            Ok(email) if mistakes.is_empty() => Ok(Self { targets, purges: false, email, note }),
            _ => Err(mistakes),
        }
    }

    /// Also asks for the removal of all that was kept from the domains.
    pub fn with_purge(self) -> Result<Self, Vec<Mistake>> {
        if !self.targets.iter().any(|target| matches!(target, Target::OptOut(_))) {
            let message = "give the domain from which all that was kept is to be removed".to_owned();
            return Err(vec![Mistake { field: Field::Domains, message }]);
        }
        Ok(Self { purges: true, ..self })
    }

    pub(crate) fn asks(&self) -> Vec<Ask> {
        let asks = self.targets.iter().flat_map(|target| match target {
            Target::OptOut(domain) => Ask::opt_out(domain.clone(), self.purges).collect(),
            Target::Takedown(_) => vec![Ask::new(target.clone(), None)],
        });
        asks.collect()
    }
}

fn opt_out(typed: &str) -> Result<Target, String> {
    typed.parse::<Domain>().map(Target::OptOut).map_err(|why| why.to_string())
}

fn takedown(typed: &str) -> Result<Target, String> {
    let url = pasted::address(typed).map_err(|why| why.to_string())?;
    if url.path() == "/" && url.query().is_none() {
        return Err("this is a home page; give the link of a single page, or opt out the domain".to_owned());
    }
    Ok(Target::Takedown(url))
}

impl ClaimService {
    /// Files a request, which then waits for proof of ownership or for a person. The same request
    /// again, while the first still waits for proof, is that first one.
    /// It never looks at the opt-out list, so the answer gives none of it away.
    pub async fn submit(&self, submission: Submission, client: IpAddr) -> Result<Claim, ClaimError> {
        let id = self.id_for(&submission, client).await?;
        let mut claim = Claim::new(id.clone(), Channel::Web, self.store.now());
        claim.asks = submission.asks();
        claim.reasons.push(reasons::UNPROVEN.to_owned());
        claim.notice = DeliveryState::Due;
        if let Some(email) = &submission.email {
            claim.sender = Some(email.to_string());
            if email.is_reachable() && claim.asks.iter().any(|ask| email.speaks_for(&ask.target)) {
                claim.link_state = LinkState::Due;
            }
        }
        claim.message = submission.note;
        Claims::new(&self.store).change(&id, |old| old.is_none().then(|| claim.clone())).await?;
        self.mail_confirmation_link(&id).await?;
        self.process_and_log(&id).await
    }

    async fn id_for(&self, submission: &Submission, client: IpAddr) -> Result<ClaimId, ClaimError> {
        let form = format!("{} {submission:?}", network(client));
        let seen = Claims::new(&self.store).reserved_id(&form).await?;
        let first = match &seen {
            Some(id) => Claims::new(&self.store).get(id).await?,
            None => None,
        };
        // Asking again after a failure of ours does not count as a request.
        let follows_failure = first.as_ref().is_some_and(|first| self.has_failed_link(first));
        self.admit(if follows_failure { CHECKS_PER_CLIENT } else { REQUESTS_PER_CLIENT }, client).await?;
        let is_over =
            |first: &Claim| first.state != ClaimState::Waiting || !first.asks.iter().any(Ask::is_open);
        match seen {
            // If no claim has this id yet, the first submission is still being served, or was cut short.
            Some(id) if !first.as_ref().is_some_and(is_over) => Ok(id),
            seen => {
                let fresh = ClaimId::new(random()?);
                Ok(Claims::new(&self.store).reserve_id(&form, seen.as_ref(), fresh, REPEAT_PERIOD).await?)
            }
        }
    }
}

pub(crate) fn random() -> Result<[u8; 16], ServiceError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| ServiceError::new("draw a secret", cause))?;
    Ok(bytes)
}
