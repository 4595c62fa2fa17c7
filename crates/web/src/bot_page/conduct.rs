//! What the bot asks a site for, and how.

use mannerly_crawl::audit::spell_out;
use mannerly_crawl::trial;
use mannerly_news::Articles;
use mannerly_rules::{MaxAge, Policy, Precedence, Preset, TdmFile, Unreachable};

use super::document::Block::{List, Paragraph};
use super::document::{Section, Text, code, counted, listed, text};

pub(super) fn fetching(policy: &Policy) -> Section {
    let pages =
        counted(policy.fetch.max_pages, if policy.preset == Preset::News { "article" } else { "page" });
    let unless = if policy.fetch.corrections { ", except to read a correction" } else { "" };
    let what = match policy.preset {
        Preset::News => format!(
            "We read your feed, or your home page if there is no feed or it is empty, and then the articles \
             listed there: at most {pages} per feed or home page in a run, newest first. Once an article has \
             given a final answer, we never fetch it again{unless}. A maintenance page, bot wall or consent wall in \
             its place is not final: we try such an article in up to three runs."
        ),
        Preset::Prices => format!(
            "We read the sitemaps that your robots.txt names, or else /sitemap.xml, and then the pages listed \
             there, or a product page that we were given directly: at most {pages} per shop or sitemap in a \
             run. Products that our users watch come first, then pages whose lastmod has moved, then the rest by \
             how often they change. Where your server allows, we ask only whether a page has changed. A page \
             with no product data is left alone for 30 days, unless the operator asks for another look. If it \
             once had a price, we first try it in every run for two weeks."
        ),
    };
    let when = match policy.schedule.times() {
        times if times.is_empty() => {
            "We have no fixed times: a run starts when the operator starts one.".to_owned()
        }
        times => format!(
            "A run starts every day at {}, {} time. The operator can also start one by hand.",
            listed(times),
            policy.schedule.time_zone()
        ),
    };
    let mut never = text!["We guess no addresses, other than ", code("/robots.txt"), ", "];
    if policy.signals.tdm_file {
        never.extend(text![code(TdmFile::PATH), ", "]);
    }
    never.extend(text![
        code("/"),
        " and ",
        code("/sitemap.xml"),
        ". We do not download pictures, sound, video or files, log in, or send forms."
    ]);
    let mut blocks = vec![
        Paragraph(text![what]),
        Paragraph(text![when]),
        Paragraph(text![first_look(policy)]),
        Paragraph(never),
    ];
    if policy.preset == Preset::News {
        blocks.insert(1, Paragraph(text![corrections(policy)]));
    }
    Section { heading: "What it fetches, and when", blocks }
}

fn first_look(policy: &Policy) -> String {
    let what = match policy.preset {
        Preset::News => format!(
            "We then read only your feed or home page. If the operator asks, we also fetch up to {}, which count \
             as fetched and are kept like any other.",
            counted(trial::ARTICLES.min(policy.fetch.max_pages), "article")
        ),
        Preset::Prices => format!(
            "We then read some of your sitemaps and up to {}, in full. We record no price from them, so a run \
             may ask for them again.",
            counted(trial::PRODUCTS.min(policy.fetch.max_pages), "page")
        ),
    };
    format!(
        "Outside a run, the operator may take a look at your site, usually a first one before adding it. {what} \
         Such a look keeps to the same rules and pace, makes at most {} requests, and starts none after {}.",
        trial::MAX_REQUESTS,
        spell_out(trial::TIME)
    )
}

fn corrections(policy: &Policy) -> String {
    let refetching = if policy.fetch.corrections {
        format!(
            "If your feed changes an entry's title or update time, we fetch that article again: in at most {} runs \
             for one article, and only while we keep its text. A changed text takes the place of the old one, is \
             kept no longer than that would have been, and gets a new summary. If the page now has a paywall or \
             refuses our use, we remove the article. If it is gone (404 or 410), the app stops showing it.",
            Articles::MAX_REFETCHES
        )
    } else {
        "A new title or update time in your feed leads to no request.".to_owned()
    };
    format!(
        "If your feed gives an entry's guid or id a new address, the article there replaces the old one in the \
         app, unless your feed puts one guid on several entries. If an entry only gets a new \
         title, an editor is asked to look at its story. {refetching}"
    )
}

pub(super) fn robots(policy: &Policy) -> Section {
    let (robots, name) = (&policy.robots, &policy.bot.name);
    let patterns = if robots.matching.patterns {
        text![
            "In a rule, ",
            code("*"),
            " stands for anything and ",
            code("$"),
            " for the end of the address."
        ]
    } else {
        text![
            "A rule is a plain prefix: ",
            code("*"),
            " and ",
            code("$"),
            " are not read as wildcards, although RFC 9309 reads them so."
        ]
    };
    let precedence = match robots.matching.precedence {
        Precedence::Longest => "If several rules match, the longest decides, and Allow wins a tie.",
        Precedence::Disallow => "If any Disallow rule matches, we stay out, whatever an Allow rule says.",
    };
    let age = match robots.max_age {
        MaxAge::Run => "We read it again in every run, and after 24 hours within a run.".to_owned(),
        MaxAge::For(age) => format!("We read it again once our copy is {} old.", spell_out(age)),
    };
    let unreachable = match robots.unreachable {
        Unreachable::Allow => "we go on as if it had no rules, which is laxer than RFC 9309",
        Unreachable::Skip => "we leave that host alone for the rest of the run",
    };
    let rules = vec![
        text![
            "We read it before anything else on a host, and obey the group for ",
            code(name),
            ", or else the one for ",
            code("*"),
            ". Every redirect is checked again."
        ],
        patterns,
        text![precedence],
        text![age],
        text![format!(
            "If it cannot be read, because of a server error, status 429, a network error, a bot challenge, a \
             maintenance page or a body that is not text, {unreachable}. Any other 4xx status, such as 404, means that there are no rules."
        )],
    ];
    Section { heading: "How it reads robots.txt", blocks: vec![List(rules)] }
}

pub(super) fn pace(policy: &Policy) -> Section {
    let (pace, fetch) = (&policy.pace, &policy.fetch);
    let jitter = if pace.jitter.is_zero() {
        String::new()
    } else {
        format!(", plus up to {} at random", spell_out(pace.jitter))
    };
    let mut limits = vec![text![format!(
        "We wait at least {} between two requests to a site{jitter}. All hosts under one domain count as one \
         site. We send one request at a time; only if one times out can two be open at once.",
        spell_out(pace.delay)
    )]];
    limits.extend(slower_sites(policy));
    let crawl_delay = match pace.max_crawl_delay {
        Some(limit) if limit <= pace.delay => {
            format!(" counts only up to {}, so it does not raise that wait.", spell_out(limit))
        }
        Some(limit) => format!(" raises that wait, up to {}, and never lowers it.", spell_out(limit)),
        None => " raises that wait to whatever you ask, up to 24 hours, and never lowers it.".to_owned(),
    };
    limits.extend([
        text!["A ", code("Crawl-delay"), crawl_delay],
        text![
            format!(
                "After status 429, a server error, a time-out or a network error we wait twice as long, and \
                 double that for each further failure. An address gets at most {} in a run. A longer ",
                counted(pace.attempts as usize, "attempt")
            ),
            code("Retry-After"),
            " is obeyed, for up to 24 hours."
        ],
        text![format!(
            "If you make us wait longer than {}, we stop for the rest of the run, and the wait still \
             holds in the next.",
            spell_out(pace.max_backoff)
        )],
        text![format!(
            "After {} in a row (status 403, or a bot challenge) we stop for the rest of the run.",
            counted(pace.breaker as usize, "refusal")
        )],
        text![format!(
            "We stop reading a page at {}, or a sitemap at 50 MB. We give up on a request after {}, and follow at \
             most {} (5 for robots.txt).",
            size(fetch.max_bytes),
            spell_out(fetch.timeout),
            counted(fetch.redirects.into(), "redirect")
        )],
    ]);
    Section { heading: "Its pace and limits", blocks: vec![List(limits)] }
}

fn slower_sites(policy: &Policy) -> Option<Text> {
    let slower = policy.pace.sites.iter().filter(|(_, delay)| **delay > policy.pace.delay);
    let slower: Vec<String> =
        slower.map(|(site, delay)| format!("{} for {site}", spell_out(*delay))).collect();
    (!slower.is_empty()).then(|| text![format!("Some sites have a longer wait: {}.", slower.join("; "))])
}

fn size(bytes: usize) -> String {
    let exact = counted(bytes, "byte");
    if bytes.is_multiple_of(100_000) { format!("{} MB ({exact})", bytes as f64 / 1e6) } else { exact }
}

pub(super) fn browser(policy: &Policy) -> Section {
    let browser = &policy.browser;
    let blocks = if browser.sites.is_empty() {
        vec![Paragraph(text!["We never use a browser, and never run your scripts."])]
    } else {
        vec![
            Paragraph(text![format!(
                "On {}, and nowhere else, a product page that meets us with a bot challenge may be loaded in an \
                 unmodified Chromium browser. In every run we ask under our own name first, and after one \
                 challenge the rest of that run's product pages go to the browser.",
                listed(&browser.sites)
            )]),
            List(vec![
                text![
                    "The browser sends its own ",
                    code("User-Agent"),
                    " instead of ours, and still sends our ",
                    code("From"),
                    " header."
                ],
                text![
                    "It runs the page's scripts, and holds cookies for that visit, which lasts a few \
                     minutes. They are then thrown away."
                ],
                text![
                    "Each of its requests, also one for a script on another site, keeps to that site's \
                     robots.txt, the pace and the opt-out list. It loads no pictures, media or fonts."
                ],
                text![format!(
                    "One page gets at most {} and {}.",
                    counted(browser.max_requests, "request"),
                    spell_out(browser.timeout)
                )],
                text!["It uses no disguise or proxy, solves no CAPTCHA, clicks nothing and never logs in."],
            ]),
        ]
    };
    Section { heading: "Whether a browser is used", blocks }
}
