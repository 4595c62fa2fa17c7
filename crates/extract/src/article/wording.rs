//! Lines that stand among an article's paragraphs and are known by what they say.

use super::layout::Paragraph;
use crate::refusal::mentions;

const LABELS: &[&str] = &[
    "advertisement",
    "advertisements",
    "advertising",
    "ad",
    "sponsored",
    "anzeige",
    "werbung",
    "publicité",
    "publicidad",
    "publicidade",
    "pubblicità",
    "advertentie",
    "annonse",
    "annons",
    "annonce",
    "mainos",
    "reklam",
    "reklama",
    "реклама",
    "広告",
    "广告",
    "विज्ञापन",
    "story continues below",
    "story continues below advertisement",
    "article continues below",
    "continue reading below",
    "advertisement - continue reading below",
    "scroll to continue",
    "comments",
    "share",
    "share this",
    "share this article",
    "loading",
    "read more",
    "related",
    "table of contents",
];
const CREDITS: &[&str] = &[
    "©",
    "photo:",
    "photo by",
    "photo credit",
    "photograph:",
    "image:",
    "image credit",
    "image source",
    "credit:",
    "foto:",
    "bild:",
    "фото:",
    "a post shared by",
    "view this post on",
];
const POINTERS: &[&str] = &[
    "read more",
    "read also",
    "read next",
    "also read",
    "related",
    "see also",
    "more:",
    "lesen sie auch",
    "auch interessant",
    "lire aussi",
    "à lire aussi",
    "lea también",
    "leggi anche",
    "les også",
    "läs också",
    "læs også",
    "lees ook",
    "читайте также",
];
const APPEALS: &str = "our newsletter|the newsletter|subscribe to|sign up for|sign up to|follow us|follow me|follow him|follow her|like us on|click here|\
    all rights reserved|contributed to this|reporting by|editing by|abonnier|folgen sie uns|abonnez|suivez-nous|suscríb|síguenos|nyhetsbrev|подписывайтесь";

/// An advert's label, a picture's credit, or "Read also" with its link.
pub(super) fn is_boilerplate(paragraph: &Paragraph) -> bool {
    if paragraph.length > 160 {
        return false;
    }
    let text = paragraph.text.to_lowercase();
    let text = text.trim_start_matches(['(', '[', '-', '–', ' ']);
    let starts = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
    LABELS.contains(&text.trim_end_matches(|letter: char| !letter.is_alphanumeric()))
        || starts(CREDITS)
        || (paragraph.linked > 0 && starts(POINTERS))
}

/// What publishers put around the text: sign up, follow us, who else worked on it.
pub(super) fn is_appeal(paragraph: &Paragraph) -> bool {
    let is_speech = paragraph.text.starts_with(['"', '“', '„', '«']);
    paragraph.length < 260
        && !is_speech
        && (paragraph.linked > 0 || paragraph.length < 120)
        && mentions(&paragraph.text.to_lowercase(), APPEALS)
}

const COMMENT_HEADINGS: &[&str] = &[
    "comments",
    "comment",
    "responses",
    "replies",
    "leave a reply",
    "leave a comment",
    "reader comments",
    "join the conversation",
    "kommentare",
    "kommentarer",
    "commentaires",
    "comentarios",
    "comentários",
    "commenti",
    "reacties",
    "комментарии",
];
const ENDINGS: &[&str] = &[
    "about the author",
    "related",
    "more from",
    "more on",
    "more stories",
    "read more",
    "read next",
    "recommended",
    "you may also",
    "you might also",
    "most read",
    "most popular",
    "latest news",
    "share this",
    "mehr zum thema",
    "auch interessant",
    "das könnte sie",
    "à lire aussi",
    "sur le même sujet",
    "noticias relacionadas",
    "te puede interesar",
    "leggi anche",
    "les også",
    "читайте также",
];

/// "12 comments" or "Leave a reply".
pub(super) fn opens_comments(paragraph: &Paragraph) -> bool {
    paragraph.length < 30
        && COMMENT_HEADINGS
            .contains(&paragraph.text.to_lowercase().trim_matches(|letter: char| !letter.is_alphabetic()))
}

/// The heading of a box that often follows an article, and sometimes interrupts one.
pub(super) fn opens_trailing_section(paragraph: &Paragraph) -> bool {
    paragraph.length < 40 && {
        let text = paragraph.text.to_lowercase();
        ENDINGS.iter().any(|ending| text.starts_with(ending))
    }
}
