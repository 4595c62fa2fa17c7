//! What becomes of what was fetched.

use mannerly_crawl::audit::spell_out;
use mannerly_rules::{Model, Policy, Preset, Provider};
use url::{Host, Url};

use super::document::Block::{List, Paragraph};
use super::document::{Section, counted, listed, text};

/// `RecoveryPeriodInDays` in template.yaml.
const BACKUP_DAYS: usize = 35;

pub(super) fn kept(policy: &Policy) -> Section {
    let mut items = match policy.preset {
        Preset::News => vec![
            text![format!(
                "We keep up to {} of an article's text, and never more than 300 KB.",
                counted(policy.keep.text_chars, "character")
            )],
            text![format!(
                "If the app never shows the article, its text and summary are removed {} after we fetched \
                 it.",
                spell_out(policy.keep.unshown)
            )],
            text![format!(
                "If the app does show it, we keep the text for good, as the record that the summary was \
                 checked against, unless you have it taken down{}.",
                if policy.signals.unavailable_after { " or gave it an end date" } else { "" }
            )],
            text![
                "Its address and canonical address, its headline, date, language and authors' names, your \
                 publication's name and the address of its share picture are kept for good, so that we need \
                 not fetch it again."
            ],
            text![
                "To notice corrections, we keep your feed's links, and short fingerprints of its latest entries' \
                 guids, titles and update times, until 35 days after we last read it. We also keep a changed \
                 entry's title for the editor, and for good a fingerprint of it."
            ],
            text![format!(
                "Where our database is backed up, the text of a shown article that was taken down can last in a \
                 backup for up to {}. Text that was never shown is not backed up.",
                counted(BACKUP_DAYS, "day")
            )],
        ],
        Preset::Prices => vec![
            text![
                "We take only the structured product data that you publish: name, brand, identifiers, \
                 prices, currency and availability. We never take a price from the page's text."
            ],
            text![format!(
                "We keep that history for good, unless you ask us to remove it. Where our database is backed up, \
                 what was removed can last in a backup for up to {}.",
                counted(BACKUP_DAYS, "day")
            )],
        ],
    };
    items.extend([
        text!["We never store your HTML or your pictures."],
        text![format!("The log of our requests is kept for {}.", spell_out(policy.keep.requests))],
    ]);
    Section { heading: "What it keeps, and for how long", blocks: vec![List(items)] }
}

pub(super) fn shown(policy: &Policy) -> Section {
    let blocks = match policy.preset {
        Preset::News => vec![
            Paragraph(text![format!(
                "The app shows a headline, a summary of at most {}, your publication's name and a link to the \
                 article, and never the full text. Your share picture is loaded from your own address and \
                 credited to you; we make no copy.",
                counted(policy.summary.max_words, "word")
            )]),
            Paragraph(text![choosing(policy)]),
            Paragraph(text![models(policy)]),
        ],
        Preset::Prices => vec![Paragraph(text![
            "The app shows a product's name, its price and availability over time, and a link to your page. \
             Nothing from your site is given to a language model."
        ])],
    };
    Section { heading: "What the app shows", blocks }
}

fn choosing(policy: &Policy) -> String {
    let (topics, keywords) = (policy.summary.topic_names(), policy.summary.all_keywords());
    let subjects = if topics.len() == 1 { "that subject" } else { "those subjects" };
    let readers = format!("Its readers care about {}", listed(topics));
    if policy.summary.writer.is_some() {
        format!("{readers}, and it shows only articles on {subjects}.")
    } else if keywords.is_empty() {
        format!("{readers}.")
    } else {
        format!("{readers}, and it chooses articles by these words: {}.", listed(keywords))
    }
}

fn models(policy: &Policy) -> String {
    match (&policy.summary.writer, &policy.summary.checker) {
        (Some(writer), Some(checker)) => format!(
            "The text that we keep is given to two language models: {} writes the summary, and {} checks it \
             against the article. A summary that fails the check is not shown. This crawler trains no model.",
            named(writer),
            named(checker)
        ),
        _ => {
            "A summary is made of whole sentences from the article. Your text is given to no language model."
                .to_owned()
        }
    }
}

/// Says who gets the text, without giving away an internal address or the AWS account in an ARN.
fn named(model: &Model) -> String {
    let name =
        model.model.strip_prefix("arn:").and_then(|arn| arn.splitn(5, ':').nth(4)).unwrap_or(&model.model);
    let url = model.url.as_deref().and_then(|url| Url::parse(url).ok());
    let place = match (model.provider, url.as_ref().and_then(Url::host)) {
        (Provider::Bedrock, _) => "on Amazon Bedrock".to_owned(),
        (_, Some(Host::Domain(host))) if !is_internal(host) => format!("at {host}"),
        _ => "on a server of the operator's choosing".to_owned(),
    };
    format!("{name} ({place})")
}

fn is_internal(host: &str) -> bool {
    !host.contains('.') || [".local", ".localhost", ".internal", ".lan"].iter().any(|end| host.ends_with(end))
}
