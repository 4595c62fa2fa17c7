//! Three fictional publications: one with a feed, one with only a home page, and one that opted out.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use url::Url;

use super::OPTED_OUT;
use super::server::{HTML, Server, TEXT, XML};

const PAYWALL: &str =
    r#"<script type="application/ld+json">{"@type":"NewsArticle","isAccessibleForFree":false}</script>"#;
const NOAI: &str = r#"<meta name="robots" content="noai">"#;

pub(super) struct Story {
    pub(super) path: &'static str,
    pub(super) title: &'static str,
    pub(super) head: &'static str,
    pub(super) paragraphs: &'static [&'static str],
}

const RESERVED: &[&str] = &[
    "This text is in the page for anyone who fetches it, but its publisher has said how it may be used.",
    "A crawler with manners reads that wish, keeps none of these words, and does not ask for them again.",
];

const GAZETTE: [Story; 4] = [
    Story {
        path: "/news/ferry-fares",
        title: "Island ferry drops its twelve fares for one",
        head: "",
        paragraphs: &[
            "The Skarvøy ferry will charge one fare from March, after a trial in which most passengers bought the wrong ticket.",
            "The company had added a fare for nearly every complaint since it began sailing. Staff spent about a third of each crossing explaining them, and refunds cost more than the cheapest fares brought in.",
            "During the trial, boarding took four minutes instead of eleven. Commuters who pay more under the new fare will get their first month free.",
        ],
    },
    Story {
        path: "/news/library-fines",
        title: "Library ends late fines, and the books come back",
        head: "",
        paragraphs: &[
            "Overdue books have been returning to the town library by the crate since it stopped charging for them in the autumn.",
            "Librarians had suspected that fines kept borrowers away rather than hurrying them. More than 900 books came back in six weeks, one of them nineteen years late.",
            "The library now sends one friendly reminder and renews a loan by itself if nobody is waiting.",
        ],
    },
    Story {
        path: "/plus/harbour-deal",
        title: "Inside the harbour deal",
        head: PAYWALL,
        paragraphs: RESERVED,
    },
    Story { path: "/drafts/budget", title: "Notes on the budget", head: "", paragraphs: RESERVED },
];

const NOTES: [Story; 2] = [
    Story {
        path: "/notes/shorter-checkout",
        title: "What a bakery learnt by deleting half its checkout",
        head: "",
        paragraphs: &[
            "An online bakery removed seven of the fourteen fields in its checkout, and orders rose by a fifth within a month.",
            "Nobody could remember why the form asked for a date of birth or a second telephone number. The bakers deleted one field a week and waited for something to break.",
            "Only the box for delivery notes was missed, and it was back within a day.",
        ],
    },
    Story {
        path: "/notes/essay",
        title: "An essay for human readers only",
        head: NOAI,
        paragraphs: RESERVED,
    },
];

/// Returns the sources to register.
pub(super) fn publish(server: &Server, now: Timestamp) -> Result<Vec<Url>> {
    let published = format!("{:.0}", now - Duration::from_secs(3 * 60 * 60));

    let (host, name) = ("harbour-gazette.test", "The Harbour Gazette");
    server.serve(host, "/robots.txt", TEXT, "User-agent: *\nDisallow: /drafts/\n")?;
    let mut entries =
        entry(&server.url(host, "/podcast/episode-9.mp3")?, "The week in the harbour", &published);
    for story in &GAZETTE {
        entries += &entry(
            &server.serve(host, story.path, HTML, page(server, story, name, &published)?)?,
            story.title,
            &published,
        );
    }
    let gazette = server.serve(host, "/feed", XML, feed(name, &entries))?;

    let (host, name) = ("workbench-notes.test", "Workbench Notes");
    let mut cards = String::new();
    for story in &NOTES {
        let (url, title) =
            (server.serve(host, story.path, HTML, page(server, story, name, &published)?)?, story.title);
        cards += &format!(
            "<article><h2><a href=\"{url}\">{title}</a></h2><time datetime=\"{published}\">Today</time></article>"
        );
    }
    let notes =
        server.serve(host, "/", HTML, format!("<!doctype html><title>{name}</title><main>{cards}</main>"))?;

    Ok(vec![gazette, notes, server.serve(OPTED_OUT, "/feed", XML, feed("The Quiet Quarterly", ""))?])
}

pub(super) fn entry(url: &Url, title: &str, published: &str) -> String {
    format!(
        "<entry><id>{url}</id><title>{title}</title><link href=\"{url}\"/><published>{published}</published></entry>"
    )
}

pub(super) fn feed(name: &str, entries: &str) -> String {
    format!("<feed xmlns=\"http://www.w3.org/2005/Atom\"><title>{name}</title>{entries}</feed>")
}

/// A landscape, in colours that depend on `seed`.
pub(super) fn picture(seed: usize) -> String {
    let (hue, sun) = (seed * 47 % 360, 120 + seed * 83 % 400);
    format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 360" width="640" height="360">
        <path d="M0 0h640v360H0z" fill="hsl({hue} 45% 86%)"/><circle cx="{sun}" cy="120" r="46" fill="hsl(42 95% 94%)"/>
        <path d="M0 230 110 130l90 70 120-110 150 130 80-60 90 70v130H0z" fill="hsl({hue} 26% 62%)"/>
        <path d="M0 260q160-70 320-10t320-20v130H0z" fill="hsl({hue} 30% 44%)"/>
        <path d="M0 300q200-30 360 0t280-6v66H0z" fill="hsl({hue} 36% 28%)"/></svg>"#
    )
}

pub(super) fn page(server: &Server, story: &Story, publication: &str, published: &str) -> Result<String> {
    let Story { path, title, head, paragraphs } = story;
    // By its number, since a browser knows none of the fictional names.
    let picture =
        server.serve("127.0.0.1", &format!("/pictures{path}"), "image/svg+xml", picture(title.len()))?;
    Ok(format!(
        r#"<!doctype html><html lang="en"><head><title>{title} | {publication}</title>
        <meta property="og:site_name" content="{publication}">
        <meta property="og:image" content="{picture}">
        <meta property="article:published_time" content="{published}">{head}</head>
        <body><nav><a href="/">Front page</a> <a href="/about">About us</a></nav>
        <article><h1>{title}</h1><p>{}</p></article><footer>A fictional publication</footer></body></html>"#,
        paragraphs.join("</p><p>")
    ))
}
