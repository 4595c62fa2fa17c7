//! Telling the operator and the sender, once each, however many workers handle a claim.

use mannerly_crawl::{Claim, ClaimState, Errand, LinkState};

use crate::limits::{NOTICES_PER_CHANNEL, RECEIPTS_PER_INBOX, REPLIES_PER_SITE, SENDING_LEASE};
use crate::{Desk, DeskError, Letter, Mailbox, Notice, ServiceError};

impl Desk {
    /// Returns why any could not be sent. Those stay due.
    pub(crate) async fn run_errands(&self, claim: &Claim) -> Result<Vec<ServiceError>, DeskError> {
        let notice = self.run_errand(claim, |claim| &mut claim.notice, |claim| self.notify(claim)).await?;
        let reply = self.run_errand(claim, |claim| &mut claim.reply, |claim| self.reply(claim)).await?;
        Ok(notice.into_iter().chain(reply).collect())
    }

    /// Runs `send` if the errand is due and nobody else has it. Returns why it failed, if it did.
    async fn run_errand<F: Future<Output = Result<(), DeskError>>>(
        &self,
        claim: &Claim,
        errand: fn(&mut Claim) -> &mut Errand,
        send: impl FnOnce(Claim) -> F,
    ) -> Result<Option<ServiceError>, DeskError> {
        let now = self.store.now();
        let ours = Errand::Taken { until: now + SENDING_LEASE };
        let take = |claim: &mut Claim| match std::mem::replace(errand(claim), ours) {
            Errand::Due => true,
            Errand::Taken { until } => until <= now,
            Errand::Unwanted | Errand::Done => false,
        };
        if !take(&mut claim.clone()) {
            return Ok(None);
        }
        let (latest, true) = self.amend(&claim.id, take).await? else { return Ok(None) };
        let sent = send(latest).await;
        // If there has been more to tell since, the errand is due again and stays so.
        let next = if sent.is_ok() { Errand::Done } else { Errand::Due };
        self.amend(&claim.id, |claim| std::mem::replace(errand(claim), next) == ours).await?;
        match sent {
            Err(DeskError::Service(error)) => Ok(Some(error)),
            sent => sent.map(|()| None),
        }
    }

    async fn notify(&self, claim: Claim) -> Result<(), DeskError> {
        let needs_person = claim.state == ClaimState::Waiting && !claim.reasons.is_empty();
        let Some(notifier) = self.notifier.as_ref().filter(|_| needs_person) else { return Ok(()) };
        // Counted apart, so that a flood of forms or of forged mail does not hide genuine mail.
        let limits = [(NOTICES_PER_CHANNEL, format!("{:?} {}", claim.channel, claim.authenticated))];
        let send = |is_last| async move { notifier.notify(&Notice::of(&claim, is_last)).await };
        self.send_within(&limits, send).await.map(drop)
    }

    async fn reply(&self, claim: Claim) -> Result<(), DeskError> {
        let (Some(mailer), Some(bot), Some(to)) = (&self.mailer, &self.bot, recipient(&claim)) else {
            return Ok(());
        };
        if claim.state == ClaimState::Dismissed {
            return Ok(());
        }
        let progress = self.progress(claim).await?;
        let (claim, write) =
            (&progress.claim, |link: Option<&str>| Letter::reply(self, bot, to.clone(), &progress, link));
        if !matches!(claim.link_state, LinkState::Idle | LinkState::Used)
            && self.mail_link(claim, |link| write(Some(link))).await?
        {
            return Ok(());
        }
        let who = if to.domain().is_some() { to.site().to_owned() } else { to.inbox() };
        let mut limits = vec![(REPLIES_PER_SITE, who)];
        if claim.asks.iter().all(|ask| ask.proof.is_none()) {
            limits.push((RECEIPTS_PER_INBOX, to.inbox()));
        }
        let letter = write(None);
        self.send_within(&limits, |_| mailer.send(&letter)).await.map(drop)
    }
}

/// The claim's sender, if mail can be sent there.
pub(crate) fn recipient(claim: &Claim) -> Option<Mailbox> {
    claim.sender.as_deref()?.parse().ok().filter(Mailbox::is_reachable)
}
