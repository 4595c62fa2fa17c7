//! The articles that are not stories, each with the reason, and the stories that need a second look.

use axum::extract::{Path, Query};
use jiff::Timestamp;
use mannerly_crawl::{ArticleRecord, Draft};
use mannerly_news::{ArticleList, Stories};
use mannerly_rules::Preset;
use maud::{Markup, html};

use super::editing::{EditorName, RETRY_ALL};
use super::{ARTICLE, PER_PAGE, READY, Wanted, article_address, byline, frame};
use crate::console::parts::{empty, hidden_fields, outside};
use crate::console::view::{self, Answer, View};

pub(super) struct ListWording {
    pub(super) tab: &'static str,
    title: &'static str,
    lead: &'static str,
    none: &'static str,
}

pub(super) fn wording(list: ArticleList) -> ListWording {
    let (tab, title, lead, none) = match list {
        ArticleList::Retitled => (
            "Retitled",
            "Retitled stories",
            "Their feeds have changed their entries, so the articles may have been corrected. The app still gets them.",
            "No story needs a second look",
        ),
        ArticleList::Held => (
            "Held back",
            "Held summaries",
            "These failed their checks, and the app does not get them.",
            "Nothing is held back",
        ),
        ArticleList::Waiting => {
            ("Waiting", "Waiting articles", "These have no checked summary yet.", "Nothing is waiting")
        }
        ArticleList::OffTopic => (
            "Off topic",
            "Articles off the topic",
            "These are about none of the policy's topics.",
            "Nothing is off the topic",
        ),
        ArticleList::Duplicate => (
            "Copies",
            "Copies",
            "Each repeats another article's text, and has no summary of its own.",
            "No copy has been found",
        ),
        ArticleList::Hidden => {
            ("Hidden", "Hidden articles", "An editor keeps these from the app.", "Nothing is hidden")
        }
        ArticleList::Replaced => (
            "Replaced",
            "Replaced articles",
            "Their publishers have put others in their place.",
            "Nothing has been replaced",
        ),
    };
    ListWording { tab, title, lead, none }
}

pub(super) fn address(list: ArticleList) -> String {
    format!("{READY}/{}", list.name())
}

pub(crate) async fn list(
    view: View,
    editor: EditorName,
    Path(name): Path<String>,
    Query(wanted): Query<Wanted>,
) -> Answer {
    let Some(list) = ArticleList::named(&name) else { return Err(view::not_found().await) };
    let (view, words, path) = (view.of_job(Preset::News), wording(list), address(list));
    let (store, policy) = (&view.bot().store, &view.bot().policy);
    let found =
        Stories::new(store).on_list(list, PER_PAGE, wanted.after(), Some(policy.keep.unshown)).await?;
    let content = html! {
        form.search role="search" action=(ARTICLE) {
            input name="id" inputmode="url" spellcheck="false" autocapitalize="off" required
                aria-label="An article's address" placeholder="Why is this address not a story?";
            button { "Find" }
        }
        @if found.records.is_empty() {
            section.card { (empty(words.none, html! { "An article that is on no list was not kept, or has expired. Its address tells which." })) }
        }
        @for record in &found.records { (card(record, store.now())) }
        (wanted.pager(&path, found.next.as_deref()))
        @if matches!(list, ArticleList::Held | ArticleList::OffTopic) && !found.records.is_empty() {
            form.card.padded method="post" action=(RETRY_ALL) {
                (hidden_fields(&[("list", list.name())]))
                p { "After a change of topic or model, they can all be summarized again. With models, that uses tokens." }
                .fields { (editor.field()) button { "Retry them all" } }
            }
        }
    };
    Ok(frame(&view, &path, words.title, words.lead, content))
}

fn card(record: &ArticleRecord, now: Timestamp) -> Markup {
    let (article, Some(review)) = (&record.article, &record.review) else { return html! {} };
    html! {
        article.card.held {
            .padded {
                (byline(record, now))
                h2 dir="auto" { (article.title.as_deref().unwrap_or(article.url.as_str())) }
                (trouble(record))
                @for (number, one) in (1..).zip(&review.drafts) { (draft(number, one, html! {})) }
            }
            footer { (outside(&article.url, "Read the original")) a.button href=(article_address(record)) { "Review" } }
        }
    }
}

/// Why it is not a story, or why it needs a second look.
pub(super) fn trouble(record: &ArticleRecord) -> Markup {
    let Some(review) = &record.review else { return html! {} };
    html! {
        @if let Some(why) = review.why_not_a_story() { p.trouble.sentence { (why) } }
        @if let Some(why) = review.why_to_look_again() { p.trouble.sentence { (why) } }
    }
}

pub(super) fn draft(number: usize, draft: &Draft, more: Markup) -> Markup {
    html! {
        blockquote {
            p.byline {
                "Draft " (number)
                @match draft.edited_by.as_ref().or(draft.writer.as_ref()) { Some(author) => { ", by " bdi { (author) } }, None => ", an extract" }
                @if let Some(checker) = &draft.checker { ", checked by " (checker) }
                @if let Some(editor) = &draft.approved_by { ", approved by " bdi { (editor) } }
            }
            p dir="auto" { b { (draft.headline) } br; (draft.summary) }
            ul.trouble { @for fault in &draft.faults { li.sentence { (fault) } } }
            (more)
        }
    }
}
