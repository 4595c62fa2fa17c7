//! Stories as an app would show them. The pages beneath have the edition, the other articles, and editing.

pub(crate) mod article;
pub(crate) mod aside;
pub(crate) mod editing;
pub(crate) mod edition;

use axum::extract::Query;
use axum::response::Response;
use jiff::Timestamp;
use mannerly_crawl::{ArticleRecord, StoryQuery};
use mannerly_news::{ArticleList, Stories, StoryFilter};
use mannerly_rules::Preset;
use maud::{Markup, html};
use serde::Deserialize;

use crate::console::format::{link, relative};
use crate::console::layout::Section;
use crate::console::parts::{Tone, badge, empty, heading, outside, pager, tabs};
use crate::console::view::{Answer, Failure, View};

const READY: &str = "/console/stories";
const EDITION: &str = "/console/stories/edition";
const ARTICLE: &str = "/console/stories/article";
const PER_PAGE: usize = 24;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Wanted {
    after: Option<String>,
    topic: String,
    language: String,
    /// Of an edition.
    number: Option<u64>,
}

impl Wanted {
    fn after(&self) -> Option<String> {
        self.after.clone().filter(|it| it.len() < 200 && it.bytes().all(|byte| matches!(byte, b' '..=b'~')))
    }

    fn filter(&self) -> Result<StoryFilter, Failure> {
        StoryFilter::new(Some(&self.topic), Some(&self.language)).map_err(Failure::bad_input)
    }

    /// `path` with the same filters, and with these parameters.
    fn link(&self, path: &str, others: &[(&str, &str)]) -> String {
        let filters = [("topic", &*self.topic), ("language", &self.language)];
        link(
            path,
            &filters.iter().chain(others).filter(|(_, value)| !value.is_empty()).copied().collect::<Vec<_>>(),
        )
    }

    fn pager(&self, path: &str, next: Option<&str>) -> Markup {
        pager(
            self.after.as_ref().map(|_| ("Newest", self.link(path, &[]))),
            next.map(|next| ("Older", self.link(path, &[("after", next)]))),
        )
    }

    fn form(&self, path: &str) -> Markup {
        html! {
            form.fields.filters action=(path) {
                @if let Some(number) = self.number { input type="hidden" name="number" value=(number); }
                label { "Topic" input name="topic" value=(self.topic) placeholder="Any"; }
                label { "Language" input name="language" value=(self.language) placeholder="Any" pattern="[A-Za-z]{2}" title="Two letters, such as en or no"; }
                button { "Filter" }
            }
        }
    }
}

pub(crate) async fn list(view: View, Query(wanted): Query<Wanted>) -> Answer {
    let view = view.of_job(Preset::News);
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let mut query = StoryQuery::newest(PER_PAGE);
    (query.after, query.filter) = (wanted.after(), wanted.filter()?);
    let found = Stories::new(store).newest(&query, Some(policy.keep.unshown)).await?;
    let content = html! {
        @if policy.preset != Preset::News {
            section.card { (empty("This bot collects prices", html! { "Stories come from a bot whose policy has " code { "preset = \"news\"" } "." })) }
        } @else if found.records.is_empty() && query.filter == StoryFilter::default() {
            section.card { (empty("No stories yet", html! { "They are written after each run, from the articles of your " a href="/console/sources" { "sources" } "." })) }
        } @else {
            (wanted.form(READY))
            @if found.records.is_empty() { section.card { (empty("No story matches", html! { "A topic is written as the policy has it." })) } }
        }
        .stories { @for record in &found.records { (story(record, store.now(), html! {})) } }
        (wanted.pager(READY, found.next.as_deref()))
    };
    Ok(frame(&view, READY, "Stories", "As the app gets them, newest first.", content))
}

fn frame(view: &View, path: &str, title: &str, lead: &str, content: Markup) -> Response {
    let others = ArticleList::ALL.map(|list| (aside::wording(list).tab, aside::address(list)));
    let all = [("Ready", READY.to_owned()), ("Edition", EDITION.to_owned())].into_iter().chain(others);
    let choice = tabs("Stories", all.map(|(name, to)| (name, to.clone(), to == path)));
    view.page(Section::Stories, title, html! { (heading(title, lead, html! {})) div { (choice) } (content) })
}

fn article_address(record: &ArticleRecord) -> String {
    link(ARTICLE, &[("id", &record.id.to_string())])
}

fn byline(record: &ArticleRecord, now: Timestamp) -> Markup {
    let article = &record.article;
    html! {
        p.byline {
            b dir="auto" { (article.publication) } " · " (relative(article.time(), now))
            @if !article.details.authors.is_empty() { " · " bdi { (article.details.authors.join(", ")) } }
        }
    }
}

/// `more` follows the summary.
fn story(record: &ArticleRecord, now: Timestamp, more: Markup) -> Markup {
    let (article, Some(draft), Some(review)) = (&record.article, record.summary(), &record.review) else {
        return html! {};
    };
    let kind = match (&draft.edited_by, draft.is_extract()) {
        (Some(_), _) => "Edited",
        (None, true) => "Extract",
        (None, false) => "Model-written",
    };
    html! {
        article.card.story {
            @if let Some(picture) = &article.image_url {
                figure {
                    img src=(picture) alt="" loading="lazy" referrerpolicy="no-referrer";
                    figcaption { "Picture: " (article.publication) }
                }
            }
            .padded {
                (byline(record, now))
                h2 dir="auto" lang=[&article.details.language] { (draft.headline) }
                p dir="auto" lang=[&article.details.language] { (draft.summary) }
                p.labels {
                    (badge(Tone::Plain, kind))
                    @if article.shown { (badge(Tone::Good, "Shown")) }
                    @if review.new_title.is_some() { (badge(Tone::Warn, "Retitled")) }
                    @for topic in &review.topics { (badge(Tone::Busy, topic)) }
                }
                (more)
            }
            footer { (outside(&article.url, "Read the original")) a href=(article_address(record)) { "Edit" } }
        }
    }
}
