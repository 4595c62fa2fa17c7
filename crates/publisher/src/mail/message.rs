//! A MIME message as its sender, its kind and its text. Headers that state a verdict are never read.

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode;
use mail_parser::{Encoding, HeaderName, MessageParser, MessagePart, MimeHeaders, PartType};

use super::html;
use crate::Mailbox;

/// More HTML than this is pictures, or not written by hand.
const MAX_PART_BYTES: usize = 1_000_000;

#[derive(Debug, Default)]
pub(crate) struct Message {
    /// `None` unless the mail has exactly one From header, with exactly one address.
    pub(crate) sender: Option<Mailbox>,
    pub(crate) origin: Origin,
    pub(crate) id: Option<String>,
    pub(crate) date: String,
    pub(crate) subject: String,
    pub(crate) text: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Person,
    /// Sent by a program, such as a ticket system, which nobody should answer.
    Program,
    /// An automatic reply or a mailing list's mail, whose words may be anyone's.
    Echo,
    Bounce,
}

impl Message {
    /// `None` if the bytes have no mail header.
    pub(crate) fn parse(raw: &[u8]) -> Option<Self> {
        let raw = raw.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(raw).trim_ascii_start();
        if !raw.contains(&b'\n') && raw.contains(&b'\r') {
            return Self::parse(
                &raw.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect::<Vec<_>>(),
            );
        }
        // A mail saved from an mbox starts with a line that is no header.
        let is_mbox = raw.starts_with(b"From ") && !raw[5..].trim_ascii_start().starts_with(b":");
        let raw = if is_mbox { raw.splitn(2, |byte| *byte == b'\n').nth(1)? } else { raw };
        let mail = MessageParser::default().parse(raw)?;
        let headers = Headers { mail: &mail, raw };
        if ["from", "subject", "to", "received"].iter().all(|name| headers.all(name).next().is_none()) {
            return None;
        }
        let sender = match headers.all("from").collect::<Vec<_>>()[..] {
            [only] => sole_address(&String::from_utf8_lossy(only)),
            _ => None,
        };
        let subject = match headers.all("subject").last() {
            Some(bytes) if str::from_utf8(bytes).is_err() => guess_text(bytes),
            _ => mail.subject().unwrap_or_default().to_owned(),
        };
        let text_of = |parts: &mut dyn Iterator<Item = &MessagePart<'_>>| {
            parts.map(|part| part_text(part, raw)).collect::<Vec<_>>().join("\n\n")
        };
        let plain = text_of(&mut mail.text_bodies());
        Some(Self {
            origin: headers.origin(sender.as_ref()),
            sender,
            id: mail.message_id().map(str::to_owned),
            date: headers.value("date").unwrap_or_default(),
            subject: subject.split_whitespace().collect::<Vec<_>>().join(" "),
            text: if plain.trim().is_empty() { text_of(&mut mail.html_bodies()) } else { plain },
        })
    }
}

/// The address in a From header. Anything that two parsers might read differently gives `None`,
/// since the DMARC verdict is about the address as SES read it.
pub(super) fn sole_address(header: &str) -> Option<Mailbox> {
    let (mut bare, mut closer, mut letters) = (String::new(), None, header.chars());
    while let Some(letter) = letters.next() {
        match (closer, letter) {
            (Some(_), '\\') => drop(letters.next()),
            (Some(')'), '(') => return None,
            (Some(end), _) => closer = (letter != end).then_some(end),
            (None, '"' | '(') => {
                closer = Some(if letter == '"' { '"' } else { ')' });
                bare.push(' ');
            }
            (None, _) => bare.push(letter),
        }
    }
    let (name, address) = match bare.trim().strip_suffix('>') {
        Some(rest) => rest.split_once('<')?,
        None => ("", bare.as_str()),
    };
    let name_is_plain = name.trim().eq_ignore_ascii_case(address) || !name.contains(['@', '>', ':', ';']);
    address.parse().ok().filter(|_| closer.is_none() && name_is_plain && !address.contains("=?"))
}

struct Headers<'a> {
    mail: &'a mail_parser::Message<'a>,
    raw: &'a [u8],
}

impl<'a> Headers<'a> {
    fn all(&self, name: &'a str) -> impl Iterator<Item = &'a [u8]> {
        let raw = self.raw;
        let is_named = move |found: &HeaderName<'_>| found.as_str().trim().eq_ignore_ascii_case(name);
        let headers = self.mail.parts.first().into_iter().flat_map(|root| &root.headers);
        headers
            .filter(move |header| is_named(&header.name))
            .filter_map(move |header| raw.get(header.offset_start as usize..header.offset_end as usize))
    }

    fn value(&self, name: &'a str) -> Option<String> {
        self.all(name).next().map(|bytes| String::from_utf8_lossy(bytes).trim().to_lowercase())
    }

    /// After RFC 3834, with the headers that mail servers use in its place.
    fn origin(&self, sender: Option<&Mailbox>) -> Origin {
        let has = |name| self.all(name).next().is_some();
        let starts = |name, start: &str| self.value(name).is_some_and(|value| value.starts_with(start));
        let is_from = |names: &[&str]| sender.is_some_and(|sender| sender.user_is_one_of(names));
        if starts("return-path", "<>")
            || starts("content-type", "multipart/report")
            || is_from(&["mailerdaemon"])
        {
            Origin::Bounce
        } else if starts("auto-submitted", "auto-replied")
            || ["auto_reply", "list"].iter().any(|kind| starts("precedence", kind))
            || ["x-autoreply", "x-autorespond", "list-id", "list-unsubscribe"].into_iter().any(has)
            || ["automatic reply", "auto:", "autosvar", "automatisk svar", "out of office"]
                .iter()
                .any(|start| self.mail.subject().unwrap_or_default().to_lowercase().starts_with(start))
        {
            Origin::Echo
        } else if (has("auto-submitted") && !starts("auto-submitted", "no"))
            || ["bulk", "junk"].iter().any(|kind| starts("precedence", kind))
            || starts("x-auto-response-suppress", "all")
            || is_from(&["noreply", "donotreply", "ikkesvar"])
        {
            Origin::Program
        } else {
            Origin::Person
        }
    }
}

fn part_text(part: &MessagePart<'_>, raw: &[u8]) -> String {
    let (PartType::Text(declared) | PartType::Html(declared)) = &part.body else { return String::new() };
    let guessed =
        declared.contains('\u{fffd}').then(|| part_bytes(part, raw)).flatten().map(|b| guess_text(&b));
    let text = guessed.as_deref().unwrap_or(declared);
    let text = &text[..text.floor_char_boundary(MAX_PART_BYTES)];
    let has = |name, value: &str| {
        part.content_type()
            .and_then(|kind| kind.attribute(name))
            .is_some_and(|v| v.eq_ignore_ascii_case(value))
    };
    if matches!(part.body, PartType::Html(_)) {
        return html::to_text(text);
    }
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if has("format", "flowed") { unflowed(&text, has("delsp", "yes")) } else { text }
}

fn part_bytes(part: &MessagePart<'_>, raw: &[u8]) -> Option<Vec<u8>> {
    let body = raw.get(part.offset_body as usize..part.offset_end as usize)?;
    let body = &body[..body.len().min(MAX_PART_BYTES)];
    match part.encoding {
        Encoding::None => Some(body.to_vec()),
        Encoding::QuotedPrintable => quoted_printable_decode(body),
        Encoding::Base64 => base64_decode(body),
    }
}

/// For text whose charset is missing or wrongly declared.
fn guess_text(bytes: &[u8]) -> String {
    // A short text gives little to go on, so it leans to the languages that are understood.
    mannerly_rules::text::decode(bytes, || mannerly_rules::text::guess(bytes, true, Some("no"))).into_owned()
}

/// Joins the lines that RFC 3676 broke, which may be in the middle of a link.
fn unflowed(text: &str, drop_space: bool) -> String {
    let mut joined = String::new();
    for line in text.lines() {
        match line.strip_suffix(' ').filter(|_| line != "-- " && !line.starts_with('>')) {
            Some(start) => joined += if drop_space { start } else { line },
            None if line.starts_with('>') => joined += &format!("\n{line}\n"),
            None => joined += &format!("{line}\n"),
        }
    }
    joined
}
