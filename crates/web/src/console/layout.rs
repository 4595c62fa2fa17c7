//! The frame around every page.

use axum::response::{IntoResponse, Response};
use maud::{DOCTYPE, Markup, html};

use super::view::View;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Section {
    Overview,
    Sources,
    Stories,
    Products,
    Review,
    Explain,
}

/// The outline of a price tag.
pub(super) const TAG: &str = "M3 3h7l7.5 7.5-7 7L3 10ZM7 7h.01";

/// Each with its name, its address and the outline of its icon.
const SECTIONS: [(Section, &str, &str, &str); 6] = [
    (Section::Overview, "Overview", "/", "M2 10h3.5L8 4l4 12 2.5-6H18"),
    (
        Section::Sources,
        "Sources",
        "/console/sources",
        "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14ZM3 10h14M10 3c-3.5 4-3.5 10 0 14 3.5-4 3.5-10 0-14Z",
    ),
    (Section::Stories, "Stories", "/console/stories", "M4 3.5h12v13H4ZM7 7h6M7 10h6M7 13h3"),
    (Section::Products, "Products", "/console/products", TAG),
    (Section::Review, "Review", "/console/review", "M3 11l2-7h10l2 7v5H3ZM3 11h4l1 2h4l1-2h4"),
    (Section::Explain, "Explain", "/console/explain", "M9 3a6 6 0 1 0 0 12A6 6 0 0 0 9 3ZM13.5 13.5 17 17"),
];

impl View {
    pub(super) fn page(&self, section: Section, title: &str, content: Markup) -> Response {
        let body = html! {
            a.skip href="#content" { "Skip to the content" }
            header.side {
                a.brand href="/" { (logo()) "Mannerly" }
                nav aria-label="Sections" {
                    @for (own, name, address, outline) in SECTIONS {
                        a href=(address) aria-current=[(own == section).then_some("page")] {
                            svg viewBox="0 0 20 20" aria-hidden="true" { path d=(outline) {} }
                            (name)
                        }
                    }
                }
                .bots {
                    @for (number, bot) in self.console.bots.iter().enumerate() {
                        @let name = html! { b { (bot.policy.bot.name) } span { (bot.policy.preset) } };
                        @if number == self.number {
                            p.bot.chosen { (name) }
                        } @else {
                            a.bot href={ "/console/bots/" (number) } title="Switch to this bot" { (name) }
                        }
                    }
                }
                form.leave method="post" action="/console/sign-out" { button.quiet { "Sign out" } }
            }
            main #content tabindex="-1" {
                @if let Some(banner) = &self.console.banner {
                    p.sample { b { "Sample data" } " " (banner) }
                }
                @if let Some(receipt) = &self.receipt { (**receipt) }
                (content)
            }
        };
        document(title, "framed", body).into_response()
    }
}

/// A page with no navigation.
pub(super) fn alone(title: &str, content: Markup) -> Markup {
    let body = html! {
        main.card {
            p.brand { (logo()) "Mannerly" }
            h1 { (title) }
            (content)
        }
    };
    document(title, "alone", body)
}

fn logo() -> Markup {
    html! { img src="/console/icon.svg" alt="" width="26" height="26"; }
}

fn document(title: &str, kind: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                title { (title) " · Mannerly" }
                link rel="icon" href="/console/icon.svg";
                link rel="stylesheet" href="/console/console.css";
                script src="/console/live.js" defer {}
            }
            body class=(kind) { (body) }
        }
    }
}
