//! Text that a page keeps in `<noscript>` for readers such as this one.

use crate::markup::{Tag, Token, tokens};
use crate::refusal::mentions;

/// A shorter run of text is a label or a picture's description.
const MIN_RUN_BYTES: usize = 80;
/// A notice may go on to say what to do, but not at this length.
const MAX_NOTICE_BYTES: usize = 500;
const MAX_TOKENS: usize = 50_000;

const SUBJECTS: &str = "javascript|java script|java-script|scripting|scripts| js |browser|navigateur|navegador|\
    nettleser|webbläsare|браузер|ad block|adblock|ad-block";
const REQUESTS: &str = "enabl|disabl|turn on|turned off|switch on|requir|need|support|allow|aktiv|activ|attiv|\
    abilit|ativ|benötig|erforder|empfohlen|schakel|slå på|skru på|trenger|krever|kræver|kräver|włącz|включ";

/// What a `<noscript>` holds, less requests to turn scripts on, if that leaves running text.
pub(super) fn story<'a>(token: &Token<'a>) -> Option<Vec<Token<'a>>> {
    let &Token::Raw(mut wrapper, content) = token else { return None };
    if !wrapper.is("noscript") {
        return None;
    }
    let all: Vec<Token> = tokens(content).take(MAX_TOKENS).collect();
    wrapper.name = "div";
    let (mut kept, mut prose, mut has_notice) = (vec![Token::Start(wrapper)], 0, false);
    for run in all.split_inclusive(ends_run) {
        let words = run.iter().flat_map(|token| match token {
            Token::Text(text) => text.split_whitespace(),
            _ => "".split_whitespace(),
        });
        let text = words.collect::<Vec<_>>().join(" ").to_lowercase();
        let is_notice = (10..MAX_NOTICE_BYTES).contains(&text.len())
            && mentions(&text, SUBJECTS)
            && mentions(&text, REQUESTS);
        has_notice |= is_notice;
        // Escaped markup is a tracker or a picture.
        if !is_notice && text.len() >= MIN_RUN_BYTES && !text.starts_with("&lt;") {
            prose += text.len();
        }
        kept.extend(run.iter().filter(|token| !(is_notice && matches!(token, Token::Text(_)))));
    }
    kept.push(Token::End("div"));
    (prose > if has_notice { MAX_NOTICE_BYTES } else { 0 }).then_some(kept)
}

fn ends_run(token: &Token) -> bool {
    const BLOCKS: [&str; 11] = ["p", "div", "li", "td", "br", "h1", "h2", "h3", "h4", "section", "article"];
    match token {
        Token::Start(Tag { name, .. }) | Token::End(name) => {
            BLOCKS.iter().any(|it| name.eq_ignore_ascii_case(it))
        }
        _ => false,
    }
}
