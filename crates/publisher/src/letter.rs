//! What is written to publishers and to the operator. A letter repeats none of its sender's own
//! words, so that nobody can have the bot carry a message.

use jiff::Timestamp;
use mannerly_crawl::{Ask, Channel, Claim, Target};

use crate::limits::LINK_LIFETIME;
use crate::ownership::digest;
use crate::service::Identity;
use crate::{ClaimService, Mailbox, Outcome, Progress, Standing};

/// SMTP allows 998 characters in a line.
const LINE_CHARS: usize = 900;

/// How many digits of a claim's id are shown to the operator.
pub const SHORT_ID: usize = 10;

/// A plain-text mail from the bot.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Letter {
    /// The bot's contact address.
    pub from: Mailbox,
    /// The only recipient.
    pub to: Mailbox,
    /// The Subject header.
    pub subject: String,
    /// The body.
    pub text: String,
    /// The same each time that this letter is written.
    pub(crate) name: String,
    date: Timestamp,
    in_reply_to: Option<String>,
}

/// A message that tells the operator of a request to review.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Notice {
    /// ASCII, and under 100 characters.
    pub subject: String,
    /// The body, in plain text.
    pub text: String,
    name: String,
    date: Timestamp,
}

impl Letter {
    /// Tells the sender how the claim stands. `link` lets them choose what is to be done.
    pub(crate) fn reply(
        service: &ClaimService,
        bot: &Identity,
        to: Mailbox,
        progress: &Progress,
        link: Option<&str>,
    ) -> Self {
        let claim = &progress.claim;
        let mut text = "Hello,\n\n".to_owned();
        text.extend(progress.asks().filter_map(|(ask, standing)| report(service, &bot.name, ask, standing)));
        match progress.outcome() {
            Outcome::Waiting if progress.asks().all(|(_, standing)| standing == Standing::Waiting) => {
                text += "We have your message. Nothing has been changed, and a person will read it.\n";
            }
            Outcome::Waiting => {
                text += "A person will read your request, and see to anything that is left.\n"
            }
            Outcome::GrantedInPart => text += "The rest of your request was not granted.\n",
            _ => {}
        }
        if let Some(link) = link {
            text += &format!(
                "\nYou can also choose for yourself: stop our visits to {}, have all that\n\
                 we kept from it removed, or have single pages taken down. Open this link within {} hours:\n\n{link}\n\n\
                 Opening it changes nothing. If you did not write to us, ignore this mail.\n",
                to.host(),
                LINK_LIFETIME.as_secs() / 3600,
            );
        } else if let Some(base) = service.public_url().filter(|_| claim.asks.is_empty()) {
            text += &format!(
                "\nTo opt out or have pages taken down, you can also use our form:\n{base}/optout\n"
            );
        }
        text.extend(service.status_url(&claim.id).map(|status| format!("\nIts status: {status}\n")));
        text += &format!("\n{}\n{}\n", bot.name, bot.url);
        let (subject, name) = match progress.outcome() {
            // A claim may get several of these, and a mail server drops a Message-ID that it has seen.
            Outcome::Waiting => ("we have your message".to_owned(), format!("{:.8}-received", digest(&text))),
            Outcome::UnderWay => {
                ("your request is under way".to_owned(), format!("{:.8}-begun", digest(&text)))
            }
            outcome => (format!("your request {outcome}"), "done".to_owned()),
        };
        Self {
            from: bot.contact.clone(),
            to,
            subject: format!("{}: {subject}", bot.name),
            text,
            name: format!("{}-{name}", claim.id),
            date: service.store.now(),
            in_reply_to: claim.thread.clone(),
        }
    }

    /// Asks the holder of the address that was given in the form to confirm.
    pub(crate) fn link(
        service: &ClaimService,
        bot: &Identity,
        to: Mailbox,
        claim: &Claim,
        link: &str,
    ) -> Self {
        let is_takedown = claim.asks.iter().all(|ask| matches!(ask.target, Target::Takedown(_)));
        let wish = if is_takedown {
            format!("remove {}s of", service.page_noun())
        } else {
            "stop visiting".to_owned()
        };
        let text = format!(
            "Hello,\n\nSomeone gave this address when asking {name} to {wish} {domain} or a part of it.\n\
             To see the request and confirm it, open this link within {hours} hours:\n\n{link}\n\n\
             If it was not you, ignore this mail. Opening the link changes nothing.\n\n{name}\n{url}\n",
            name = bot.name,
            domain = to.host(),
            hours = LINK_LIFETIME.as_secs() / 3600,
            url = bot.url,
        );
        let (subject, name) = (format!("{}: confirm your request", bot.name), format!("{}-link", claim.id));
        Self {
            from: bot.contact.clone(),
            to,
            subject,
            text,
            name,
            date: service.store.now(),
            in_reply_to: None,
        }
    }

    /// The whole mail, in 7-bit ASCII.
    pub fn to_mime(&self) -> String {
        let is_safe = |id: &&String| id.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte));
        let thread = self.in_reply_to.as_ref().filter(is_safe);
        let mut lines = vec![
            format!("From: {}", self.from),
            format!("To: {}", self.to),
            format!("Subject: {}", self.subject),
            format!("Date: {}", self.date.strftime("%a, %d %b %Y %H:%M:%S +0000")),
            format!("Message-ID: <{}@{}>", self.name, self.from.host()),
            // So that no other robot answers, and we know our own mail if it comes back.
            format!("Auto-Submitted: {}", if thread.is_some() { "auto-replied" } else { "auto-generated" }),
            "X-Auto-Response-Suppress: All".to_owned(),
            "MIME-Version: 1.0".to_owned(),
            "Content-Type: text/plain; charset=us-ascii".to_owned(),
        ];
        lines.extend(
            thread.into_iter().flat_map(|id| [format!("In-Reply-To: <{id}>"), format!("References: <{id}>")]),
        );
        lines.push(String::new());
        lines.extend(self.text.lines().map(str::to_owned));
        let plain = |letter: char| if letter.is_ascii_graphic() || letter == ' ' { letter } else { '?' };
        lines
            .iter()
            .map(|line| line.chars().take(LINE_CHARS).map(plain).collect::<String>() + "\r\n")
            .collect()
    }
}

/// What has been done about one ask. One that was not granted may name anything, so it is not repeated.
fn report(service: &ClaimService, bot: &str, ask: &Ask, standing: Standing) -> Option<String> {
    let (page, kept) = (service.page_noun(), service.kept_with_page());
    Some(match (&ask.target, standing) {
        (_, Standing::Waiting | Standing::Declined) => return None,
        (_, Standing::UnderWay) => format!("We have begun to {ask}, and will write when it is done.\n"),
        (Target::OptOut(domain), Standing::Lifted) => {
            format!("The opt-out of {domain} has since been lifted.\n")
        }
        (Target::OptOut(domain), _) if ask.is_purge => {
            format!("Every {page} that was kept from {domain} is removed, with {kept}.\n")
        }
        (Target::OptOut(domain), _) => format!("{bot} no longer visits {domain} or its subdomains.\n"),
        (Target::Takedown(url), Standing::Removed) => {
            format!("This {page} is removed, with {kept}, and will not be fetched again:\n{url}\n")
        }
        (Target::Takedown(url), Standing::RemovedInPart) => {
            format!(
                "One {page} with this address is removed. Others have it too, and are still kept:\n{url}\n"
            )
        }
        (Target::Takedown(url), Standing::RemovedEarlier) => {
            format!("This {page} had already been removed, and will not be fetched again:\n{url}\n")
        }
        (Target::Takedown(url), Standing::NothingKept) => {
            format!("Nothing was kept at this address. It is blocked, and will not be fetched:\n{url}\n")
        }
        (Target::Takedown(url), _) => format!("This address is blocked, and will not be fetched:\n{url}\n"),
    })
}

impl Notice {
    /// `is_last` if it uses up this hour's notices.
    pub(crate) fn of(claim: &Claim, is_last: bool) -> Self {
        let id = &claim.id.as_str()[..SHORT_ID];
        let channel = if claim.channel == Channel::Mail { "mail" } else { "web" };
        let sender = claim.sender.as_deref().unwrap_or("an unknown sender");
        let mut text = format!("A request by {channel} from {sender} waits for review:\n");
        claim.reasons.iter().for_each(|reason| text += &format!("- {reason}\n"));
        text += &format!("\nTo read it: mannerly optout review {id}\n");
        if is_last {
            text += "\nMany are arriving, so no more notices of this kind are sent this hour.\n\
                     `mannerly optout review` lists them all.\n";
        }
        let subject = format!("Mannerly: request {id} waits for review");
        let name = format!("{}-{:.8}-notice", claim.id, digest(&text));
        Self { subject, text, name, date: claim.received_at }
    }

    /// The notice as a mail, for an operator who is notified that way.
    pub fn to_letter(&self, from: Mailbox, to: Mailbox) -> Letter {
        let Self { subject, text, name, date } = self.clone();
        Letter { from, to, subject, text, name, date, in_reply_to: None }
    }
}
