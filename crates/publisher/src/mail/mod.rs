//! Requests by mail.

mod html;
mod message;
mod ses;
mod wording;

use mannerly_crawl::{Ask, Channel, Claim, ClaimId, DeliveryState, LinkState, Proof};
use mannerly_engine::Claims;
use mannerly_rules::text;
use sha2::{Digest, Sha256};

use self::message::{Message, Origin};
pub use self::ses::{SesEventError, SesReceipt};
use crate::limits::{KEPT_CHARS, MAX_MAIL_BYTES};
use crate::service::{ClaimService, Handled};
use crate::{ClaimError, Mailbox};

/// What is known of where a mail came from. It never comes from the mail itself.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Provenance<'a> {
    /// Nothing shows who sent it.
    Unknown,
    /// SES received it, and gave these verdicts on its sender.
    Ses(&'a SesReceipt),
    /// The operator has checked that it came from the address in its From header.
    Vouched,
}

/// Whether the bytes can be read as a mail at all.
pub fn is_mail(raw: &[u8]) -> bool {
    Message::parse(raw).is_some()
}

/// A mail as a person saved it: without a byte order mark, and as UTF-8 if an editor made it UTF-16.
#[doc(hidden)]
pub fn saved_mail(raw: &[u8]) -> Vec<u8> {
    match text::sniff(raw).filter(|_| text::is_utf16(raw)) {
        Some(encoding) => encoding.decode(raw).0.into_owned().into_bytes(),
        None => raw.strip_prefix("\u{feff}".as_bytes()).unwrap_or(raw).to_vec(),
    }
}

impl ClaimService {
    /// Acts on a mail, or leaves it for a person. `original` says where the mail is kept.
    /// Whatever the bytes are, a claim is filed; and the same mail again changes nothing.
    pub async fn receive_mail(
        &self,
        raw: &[u8],
        provenance: Provenance<'_>,
        original: &str,
    ) -> Result<Handled, ClaimError> {
        let mut claim = match (raw.len() <= MAX_MAIL_BYTES).then(|| Message::parse(raw)).flatten() {
            Some(message) => self.claim_in(&message, provenance).await?,
            None => {
                let mut claim =
                    Claim::new(id_of(&[original.as_bytes(), raw]), Channel::Mail, self.store.now());
                claim.reasons.push("it cannot be read as a mail".to_owned());
                claim
            }
        };
        claim.original = Some(original.to_owned());
        claim.notice = if claim.reasons.is_empty() { DeliveryState::Unwanted } else { DeliveryState::Due };
        // A copy that could not be verified must not stand in the way of one that can.
        let supersedes = |old: &Claim| {
            let trust = |claim: &Claim| (claim.authenticated, claim.reply != DeliveryState::Unwanted);
            trust(&claim) > trust(old) && old.asks.iter().all(|ask| ask.proof.is_none())
        };
        let filed = Claims::new(&self.store)
            .change(&claim.id, |old| old.as_ref().is_none_or(supersedes).then(|| claim.clone()));
        let is_repeat = filed.await?.is_none();
        Ok(Handled { is_repeat, ..self.process(&claim.id).await? })
    }

    async fn claim_in(&self, message: &Message, provenance: Provenance<'_>) -> Result<Claim, ClaimError> {
        let sender = message.sender.as_ref();
        let address = sender.map(Mailbox::to_string);
        // Not the raw bytes, to which each delivery adds headers of its own.
        let identity = [
            address.as_deref().unwrap_or_default(),
            message.id.as_deref().unwrap_or_default(),
            &message.date,
            &message.subject,
            message.text.trim(),
        ];
        let mut claim = Claim::new(id_of(&identity.map(str::as_bytes)), Channel::Mail, self.store.now());
        claim.sender = address;
        claim.subject = message.subject.chars().take(300).collect();
        claim.message = message.text.trim().chars().take(KEPT_CHARS).collect();
        claim.thread = message.id.clone().filter(|id| id.len() <= 250);

        let origin = match provenance {
            Provenance::Ses(receipt) if receipt.is_bounce() => Origin::Bounce,
            _ if self.bot.as_ref().is_some_and(|bot| Some(&bot.contact) == sender) => Origin::Echo,
            _ => message.origin,
        };
        let proof = authenticate(sender, provenance);
        claim.authenticated = proof.is_ok();
        let (is_gray, is_junk) = match (provenance, sender) {
            (Provenance::Ses(receipt), Some(sender)) => (receipt.is_gray_from(sender), receipt.is_junk()),
            _ => (false, false),
        };
        if origin == Origin::Person && (claim.authenticated || (is_gray && !is_junk)) {
            claim.reply = DeliveryState::Due;
        }
        let proof = match origin {
            Origin::Bounce => Err("it is a bounce".to_owned()),
            Origin::Echo => Err("it is an automatic reply, or came through a mailing list".to_owned()),
            Origin::Person | Origin::Program => proof,
        };
        claim.reasons.extend(proof.clone().err());

        let ours = self.bot.as_ref().map_or(&[][..], |bot| &bot.domains);
        let reading = wording::read(&message.subject, &message.text, sender, ours);
        claim.reasons.extend(reading.doubts.iter().map(|doubt| (*doubt).to_owned()));
        claim.is_read = reading.doubts.is_empty();
        if claim.reply == DeliveryState::Due && !is_junk && !(claim.is_read && claim.authenticated) {
            claim.link_state = LinkState::Due;
        }
        for target in reading.targets {
            let mut granted = None;
            if let (Ok(proof), Some(sender)) = (&proof, sender) {
                let host = sender.host();
                if sender.domain().is_none() {
                    claim.reasons.push(format!("an address at {host} does not show who owns a domain"));
                } else if self.has_right(sender.domain().as_slice(), &target).await? {
                    granted = Some(*proof);
                } else {
                    claim.reasons.push(format!("a sender at {host} has no right to {target}"));
                }
            }
            claim.asks.push(Ask::new(target, granted));
        }
        claim.reasons.dedup();
        Ok(claim)
    }
}

fn authenticate(sender: Option<&Mailbox>, provenance: Provenance<'_>) -> Result<Proof, String> {
    let sender = sender.ok_or("it does not have exactly one plain From address")?;
    match provenance {
        Provenance::Unknown => Err("nothing but the mail itself says who sent it".to_owned()),
        Provenance::Ses(receipt) => receipt.doubt(sender).map_or(Ok(Proof::Dmarc), Err),
        Provenance::Vouched => Ok(Proof::Vouched),
    }
}

fn id_of(parts: &[&[u8]]) -> ClaimId {
    let mut hash = Sha256::new();
    for part in parts {
        hash.update((part.len() as u64).to_be_bytes());
        hash.update(part);
    }
    let digest = hash.finalize();
    ClaimId::new(std::array::from_fn(|index| digest[index]))
}
