//! Which of a publisher's signals the bot obeys, and which it does not.

use mannerly_rules::{MaxAge, Policy, Preset, TdmFile, Unreachable};

use super::document::Block::{List, Paragraph};
use super::document::{Section, Text, code, listed, text};

pub(super) fn obeyed(policy: &Policy) -> Section {
    let mut blocks = vec![Paragraph(text!["We use nothing from a page that:"]), List(refusals(policy))];
    if policy.signals.tdm_file {
        blocks.push(Paragraph(tdm_file(policy)));
    }
    let limits = limits(policy);
    if !limits.is_empty() {
        blocks.push(Paragraph(text![
            "We also keep to these limits, as they stand when we fetch an article. Give a directive in ",
            code("X-Robots-Tag"),
            " or a robots meta tag, for all bots or for ",
            code(&policy.bot.name),
            "."
        ]));
        blocks.push(List(limits));
    }
    blocks.extend(not_obeyed(policy).map(Paragraph));
    Section { heading: "Which of your signals it obeys", blocks }
}

fn refusals(policy: &Policy) -> Vec<Text> {
    let signals = &policy.signals;
    only_those_on([
        (true, text!["is behind a paywall, or answers with status 402. We never pay for a page"]),
        (
            true,
            text!["has ", code("noai"), " in its ", code("X-Robots-Tag"), " header or its robots meta tag"],
        ),
        (signals.tdm_reservation, text!["has ", code("tdm-reservation: 1"), " as a header or a meta tag"]),
        (
            signals.content_signal,
            text!["is covered by ", code("Content-Signal: ai-input=no"), " in robots.txt"],
        ),
        (
            signals.content_usage,
            text!["has ", code("Content-Usage: ai-use=n"), " as a header, or is covered by it in robots.txt"],
        ),
        (
            signals.snippets,
            text![
                "has ",
                code("nosnippet"),
                " or ",
                code("max-snippet:0"),
                " in its robots header or meta tag"
            ],
        ),
        (signals.unavailable_after, text!["says that its ", code("unavailable_after"), " date has passed"]),
    ])
}

fn tdm_file(policy: &Policy) -> Text {
    let when = match policy.robots.max_age {
        MaxAge::Run => "in every run",
        MaxAge::For(_) => "in a later run, once our copy is as old as one of robots.txt may be",
    };
    let outage = match policy.robots.unreachable {
        Unreachable::Allow => "",
        Unreachable::Skip => {
            " After a server error, status 429 or a network error, the host's pages wait for the next run."
        }
    };
    let direct = match policy.preset {
        Preset::News => "",
        Preset::Prices => {
            " An address that we were given directly is requested once, to tell a page from a sitemap; a \
             reserved page is then not used."
        }
    };
    text![
        "We read ",
        code(TdmFile::PATH),
        format!(
            " before a host's pages, if robots.txt lets us, and again {when}. We do not request the pages that \
             it reserves. If it is missing or is not JSON, it reserves nothing. If we cannot get it, what it \
             last reserved stays reserved.{outage}{direct}"
        )
    ]
}

fn limits(policy: &Policy) -> Vec<Text> {
    let signals = &policy.signals;
    only_those_on([
        (
            signals.snippets,
            text![
                code("max-snippet"),
                ": the summary has at most that many characters, and no more of the text is given to a \
                 language model."
            ],
        ),
        (signals.snippets, text![code("data-nosnippet"), " on an element: its text is not kept."]),
        (
            signals.image_preview,
            text![
                code("max-image-preview"),
                ": with ",
                code("none"),
                " or ",
                code("standard"),
                " the app gets no picture, since we make no thumbnails."
            ],
        ),
        (
            signals.unavailable_after && policy.preset == Preset::News,
            text![
                code("unavailable_after"),
                ": at that time we stop serving the story, even if it was shown. We then remove its text and \
                 summary, and tell the app to drop it."
            ],
        ),
    ])
}

fn not_obeyed(policy: &Policy) -> Option<Text> {
    let signals = &policy.signals;
    let ignored = only_those_on([
        (!signals.tdm_reservation, "the tdm-reservation header and meta tag"),
        (!signals.tdm_file, "tdmrep.json"),
        (!signals.content_signal, "Content-Signal"),
        (!signals.content_usage, "Content-Usage"),
        (!signals.snippets, "limits on snippets (nosnippet, max-snippet and data-nosnippet)"),
        (!signals.image_preview, "max-image-preview"),
        (!signals.unavailable_after, "unavailable_after"),
    ]);
    let comfort = match policy.preset {
        Preset::News => "",
        Preset::Prices => " We keep no page text or picture for a limit on previews to apply to.",
    };
    (!ignored.is_empty()).then(|| text![format!("We do not act on {}.{comfort}", listed(ignored))])
}

fn only_those_on<T>(items: impl IntoIterator<Item = (bool, T)>) -> Vec<T> {
    items.into_iter().filter_map(|(is_on, item)| is_on.then_some(item)).collect()
}
