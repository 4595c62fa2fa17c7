//! Who the bot is, and how to be rid of it.

use mannerly_crawl::audit::{KEY_DIRECTORY_PATH, SigningKey, spell_out};
use mannerly_rules::{Policy, Preset};

use super::document::Block::{self, List, Paragraph, Sample};
use super::document::{Section, Span, code, link, text};

pub(super) fn lead(policy: &Policy) -> Block {
    let job = match policy.preset {
        Preset::News => {
            "reads newly published articles, for an app that shows short summaries and links to them"
        }
        Preset::Prices => {
            "reads the prices that shops publish on their product pages, to keep a price history"
        }
    };
    Paragraph(text![format!(
        "{} is a crawler that {job}. This page is written from the same settings that the crawler runs on.",
        policy.bot.name
    )])
}

pub(super) fn recognising(policy: &Policy, key: Option<&SigningKey>) -> Section {
    let apart = if policy.browser.sites.is_empty() { "" } else { "Apart from the browser described below, " };
    let every = if apart.is_empty() { "Every" } else { "every" };
    let mut blocks = vec![
        Paragraph(text![format!(
            "{apart}{every} request is a GET with no cookie and no referrer, and has these headers:"
        )]),
        Sample(format!("User-Agent: {}\nFrom: {}", policy.bot.user_agent(), policy.bot.contact)),
    ];
    let directory = format!("{}{KEY_DIRECTORY_PATH}", policy.signature_agent());
    blocks.push(Paragraph(match key.filter(|_| policy.signing.enabled) {
        Some(key) => text![
            "Anyone can copy a name, so we also sign those requests with Web Bot Auth (RFC 9421). Our \
             public key has the id ",
            code(key.id()),
            ", and is published at ",
            link(&directory, &directory),
            ". The ",
            code("Signature-Agent"),
            if policy.signing.legacy {
                " header is a bare string, as in the early drafts."
            } else {
                " header points there."
            },
        ],
        None => text!["Our requests are not signed, and we publish no list of IP addresses."],
    }));
    Section { heading: "How to recognise it", blocks }
}

pub(super) fn leaving(policy: &Policy, form: &str) -> Section {
    let name = &policy.bot.name;
    let mut blocks = vec![
        List(vec![
            text![
                "Fill in ",
                link("the opt-out form", form),
                ". You show that the domain is yours with a DNS record, or with a link that we mail to an \
                 address at the domain."
            ],
            text![
                "Or write to ",
                mail_link(&policy.bot.contact),
                " and name the domain. Write from an address at that domain, so that we can tell that the \
                 request is yours."
            ],
        ]),
        Paragraph(text![
            "A request that we can verify takes effect at once, and any other waits for a person to read it. \
             An opt-out covers every subdomain. From a second after it is recorded we start no request to \
             the domain, not even for robots.txt."
        ]),
    ];
    blocks.push(Paragraph(text![match policy.preset {
        Preset::News => {
            "To have one article and its summary removed, send its link in either way. The rest of your site is \
             not affected."
        }
        Preset::Prices => {
            "To have one product page taken down, send its link in either way. We then remove its price history \
             and leave the page alone. The rest of your site is not affected. To have all of your shop's history \
             removed, ask for that on the form when you opt out."
        }
    }]));
    blocks.extend([
        Paragraph(text!["You can also add this to robots.txt, and need not tell us:"]),
        Sample(format!("User-agent: {name}\nDisallow: /")),
        Paragraph(text![format!(
            "If you think that we misbehaved, write with the address and the time. We log every request for {}, \
             and can check each against the rules that were in force when it was sent.",
            spell_out(policy.keep.requests)
        )]),
    ]);
    Section { heading: "How to be left out", blocks }
}

/// The contact may be written `Name <address>`.
fn mail_link(contact: &str) -> Span {
    let address = contact
        .strip_suffix('>')
        .and_then(|rest| rest.split_once('<'))
        .map_or(contact, |(_, address)| address);
    link(address, format!("mailto:{}", address.replace('%', "%25").replace('?', "%3F").replace('#', "%23")))
}
