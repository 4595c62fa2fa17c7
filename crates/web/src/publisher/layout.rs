//! The frame of every page. It needs no script and loads nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};

const STYLE: &str = "\
:root{color-scheme:light dark;--bad:light-dark(#b00020,#ff9c9c)}\
body{font:1.05rem/1.55 system-ui,sans-serif;max-width:40rem;margin:2rem auto;padding:0 1rem;overflow-wrap:anywhere}\
label{display:block;font-weight:600;margin-top:1.4rem}\
input,textarea{font:inherit;width:100%;box-sizing:border-box;padding:.5rem}\
.option{display:flex;gap:.6rem;align-items:baseline;font-weight:400;margin-top:.8rem}.option input{width:auto;flex:none}\
fieldset{border:0;margin:0;padding:0;min-width:0}legend{font-weight:600;padding:0}\
button{font:inherit;font-weight:600;padding:.6rem 1.2rem;margin-top:1.2rem}\
:focus-visible{outline:3px solid Highlight;outline-offset:2px}\
.hint,.mistake{margin:.1rem 0 .4rem}.mistake{color:var(--bad);font-weight:600}\
[role=alert]{border:3px solid var(--bad);padding:0 1rem}dt{font-weight:600}dd{margin:0 0 .5rem}";

pub(super) fn page(title: &str, content: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="robots" content="noindex";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main { h1 { (title) } (content) } }
        }
    }
}

/// An error's message, with a capital and a full stop.
pub(super) fn sentence(message: &str) -> String {
    capitalized(message) + "."
}

pub(super) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
