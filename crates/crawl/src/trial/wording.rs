//! A report in sentences, for the command and the console alike.

use std::time::Duration;

use mannerly_engine::Outcome;
use mannerly_extract::ListingKind;

use super::report::{Findings, Listing, RobotsReport, Sample};
use crate::audit::spell_out;

impl Findings {
    /// Each heading with its lines. One that has none is left out.
    pub fn sections(&self) -> Vec<(&'static str, Vec<String>)> {
        let mut listings: Vec<String> = self.listings.iter().map(Listing::line).collect();
        if self.unread_sitemaps > 0 {
            listings.push(format!("Not read in a trial: {}.", counted(self.unread_sitemaps, "more sitemap")));
        }
        if self.other_sitemaps > 0 {
            let others = counted(self.other_sitemaps, "other sitemap");
            listings.push(format!("A run too reads only those of products, and passes over {others}."));
        }
        let mut sections = vec![
            ("robots.txt", self.robots.iter().flat_map(RobotsReport::lines).collect()),
            (if self.is_shop { "Sitemaps" } else { "Feed" }, listings),
            ("Pages", self.page_lines()),
        ];
        sections.retain(|(_, lines)| !lines.is_empty());
        sections
    }

    /// What the sample came to, and what became of it.
    pub fn sample_line(&self) -> Option<String> {
        let count = |has: fn(&Sample) -> bool| self.samples.iter().filter(|it| has(it)).count();
        let (all, good) = (self.samples.len(), count(Sample::is_good));
        let share = |some: usize| format!("{some} of {all} ({}%)", (200 * some + all) / (2 * all));
        match all {
            0 => None,
            _ if self.is_shop => Some(format!(
                "{} had a price, and {} a GTIN. A trial records no price.",
                share(good),
                share(count(Sample::has_gtin))
            )),
            _ if good == 0 => Some("No article was kept.".to_owned()),
            _ => Some(format!(
                "Kept as in a run, and never fetched again: {}.",
                counted(good as u64, "article")
            )),
        }
    }

    fn page_lines(&self) -> Vec<String> {
        let pages = &self.pages;
        if pages.listed == 0 {
            return Vec::new();
        }
        let least = if pages.is_lower_bound { "At least " } else { "" };
        let mut lines =
            vec![format!("{least}{} listed, of which {} would be requested.", pages.listed, pages.wanted)];
        lines.extend(pages.estimate.map(|all| {
            format!("About {all} would be in all, if the other sitemaps are like those that were read.")
        }));
        lines.extend(pages.left_out.iter().map(|it| {
            format!(
                "{} left out: {}, such as {}",
                it.count,
                ending(it.outcome, it.detail.as_deref()),
                it.example
            )
        }));
        if pages.fetched > 0 {
            lines.push(format!("{} fetched by this trial, which a run will not repeat.", pages.fetched));
        }
        if pages.unchecked > 0 {
            lines.push(format!("{} on hosts whose robots.txt this trial did not read.", pages.unchecked));
        }
        lines.extend(self.run.as_ref().map(|run| {
            format!(
                "A first run would take {} {} for {}, waiting {} between requests.",
                if pages.is_lower_bound && pages.estimate.is_none() { "at least" } else { "about" },
                roughly(run.seconds),
                counted(run.pages, "page"),
                spell_out(Duration::from_secs_f64(run.wait_seconds + 0.0005))
            )
        }));
        lines
    }
}

impl RobotsReport {
    fn lines(&self) -> Vec<String> {
        let (url, at) = (&self.url, self.read_at);
        let mut lines = vec![match (&self.failure, self.rule_count) {
            (Some(failure), _) => format!("{url} could not be read at {at:.0}: {failure}."),
            (None, 0) => format!("{url} is absent or has no rule for the bot, as of {at:.0}."),
            (None, count) => {
                format!("{url} has {} for the bot, as of {at:.0}:", counted(count as u64, "rule"))
            }
        }];
        lines.extend(self.rules.iter().cloned());
        if self.rule_count > self.rules.len() {
            lines.push(format!("and {} more", self.rule_count - self.rules.len()));
        }
        lines.extend(self.crawl_delay_seconds.map(|seconds| format!("Crawl-delay: {seconds}")));
        lines
    }
}

impl Listing {
    fn line(&self) -> String {
        let what = self.kind.map(|kind| match kind {
            ListingKind::Feed => format!("a feed of {}", counted(self.entries, "link")),
            ListingKind::Sitemap => format!("a sitemap of {}", counted(self.entries, "page")),
            ListingKind::SitemapIndex => format!("an index of {}", counted(self.entries, "sitemap")),
            _ if self.entries == 0 => "a web page".to_owned(),
            _ => format!("a web page with {}", counted(self.entries, "dated link")),
        });
        let failure =
            (self.outcome != Outcome::ListingRead).then(|| ending(self.outcome, self.detail.as_deref()));
        format!("{}: {}", self.url, what.into_iter().chain(failure).collect::<Vec<_>>().join("; "))
    }
}

impl Sample {
    /// What it gave, or why it gave nothing.
    pub fn lines(&self) -> Vec<String> {
        let or = |text: &Option<String>, instead: &str| text.clone().unwrap_or_else(|| instead.to_owned());
        match (&self.article, &self.product) {
            (Some(article), _) => {
                let date = article.published.map_or("no date".to_owned(), |date| date.to_string());
                let length = counted(article.characters as u64, "character");
                let about = format!("Credited to {}; {date}; {length}", article.publication);
                let miss = self.detail.iter().map(|miss| format!("Note: {miss}"));
                [or(&article.title, "No title"), about, article.excerpt.clone()]
                    .into_iter()
                    .chain(miss)
                    .collect()
            }
            (_, Some(product)) => {
                let price = product
                    .price
                    .as_ref()
                    .map(|it| format!("{it} {}", or(&product.currency, "(no currency)")));
                let gtin = product.gtin.as_ref().map(|gtin| format!("GTIN {gtin}"));
                let offers = counted(product.offers as u64, "offer");
                let about = format!("{}; {}; {offers}", or(&price, "No price"), or(&gtin, "no GTIN"));
                vec![or(&product.name, "No name"), about]
            }
            _ => vec![format!("Gave nothing: {}", ending(self.outcome, self.detail.as_deref()))],
        }
    }
}

pub(super) fn ending(outcome: Outcome, detail: Option<&str>) -> String {
    detail.map_or(outcome.to_string(), |detail| format!("{outcome} ({detail})"))
}

pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn roughly(seconds: u64) -> String {
    spell_out(Duration::from_secs(if seconds < 120 { seconds } else { (seconds + 30) / 60 * 60 }))
}
