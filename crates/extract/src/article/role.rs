//! What an element is for, going by its tag and the names its author gave it.

use scraper::node::Element;

const MAX_CLASSES: usize = 24;
const MAX_WORDS: usize = 8;

/// Ordered so that the stronger reason to leave an element out is the greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Unknown,
    Body,
    Standfirst,
    /// Beside the article, though the same names are also given to wrappers around it.
    Aside,
    Byline,
    Caption,
    Hidden,
    Comments,
}

impl Role {
    pub(super) fn of(element: &Element) -> Self {
        let mut role = match element.name() {
            "html" | "body" => return Self::Unknown,
            "nav" | "aside" | "footer" | "menu" | "dialog" | "label" | "button" => Self::Aside,
            "figcaption" => Self::Caption,
            "time" | "address" => Self::Byline,
            _ => Self::Unknown,
        };
        let is_heading = matches!(element.name(), "h2" | "h3" | "h4" | "h5" | "h6");
        for (name, value) in element.attrs() {
            role = role.max(match name {
                _ if is_hiding(element, name, value) => Self::Hidden,
                "role" if ASIDE_ROLES.contains(&value) => Self::Aside,
                "itemprop" if value == "articleBody" => return Self::Body,
                // The id of a heading is usually made from its words.
                "id" if is_heading || value.len() > 32 => Self::Unknown,
                "class" | "id" | "itemprop" | "data-testid" | "data-component" => value
                    .split_ascii_whitespace()
                    .take(MAX_CLASSES)
                    .map(Self::named)
                    .max()
                    .unwrap_or(Self::Unknown),
                _ => Self::Unknown,
            });
        }
        role
    }

    /// The name that gives an element this role, less any number, if nothing but a name does.
    pub(super) fn name_in(self, element: &Element) -> Option<&str> {
        let is_plain = matches!(element.name(), "div" | "section" | "p")
            && element.attr("role").is_none_or(|role| !ASIDE_ROLES.contains(&role));
        let values =
            ["class", "id", "data-testid", "data-component"].into_iter().filter_map(|it| element.attr(it));
        let mut names = values.flat_map(|value| value.split_ascii_whitespace().take(MAX_CLASSES));
        let name = names.find(|name| is_plain && Self::named(name) == self)?;
        Some(name.trim_end_matches(|letter: char| letter.is_ascii_digit()))
    }

    /// Whether its names may be those of a wrapper, which only makes room for such a thing.
    pub(super) fn may_wrap(self) -> bool {
        matches!(self, Self::Aside | Self::Byline | Self::Caption)
    }

    fn named(name: &str) -> Self {
        if name.contains([':', '[']) {
            return Self::Unknown;
        }
        let mut role = Self::Unknown;
        let mut about_article = false;
        let mut lowercase = String::new();
        for (index, word) in words(name).take(MAX_WORDS).enumerate() {
            lowercase.clear();
            lowercase.push_str(word);
            lowercase.make_ascii_lowercase();
            match lowercase.as_str() {
                // What follows describes the element's state or subject, not the element.
                "has" | "with" | "no" | "without" | "is" | "not" => break,
                "tag" | "category" | "format" | "type" if index == 0 => break,
                "article" | "entry" | "post" | "story" => about_article = true,
                "body" | "content" | "text" if about_article => role = role.max(Self::Body),
                word => role = role.max(Self::of_word(word)),
            }
        }
        role
    }

    fn of_word(word: &str) -> Self {
        let has_stem = |stem: &&str| word.as_bytes()[0] == stem.as_bytes()[0] && word.starts_with(stem);
        match word {
            "comment" | "comments" | "commentlist" | "disqus" | "respond" | "kommentare" | "comentarios"
            | "commentaires" => Self::Comments,
            "credit" | "credits" | "copyright" | "cutline" | "gallery" | "slideshow" | "carousel"
            | "rollover" | "hovercard" => Self::Caption,
            "byline" | "author" | "authors" | "bio" | "meta" | "metadata" | "date" | "timestamp"
            | "published" | "updated" => Self::Byline,
            "ad" | "ads" | "nav" | "navbar" | "navigation" | "menu" | "footer" | "aside" | "rail"
            | "tags" | "toc" | "cta" | "btn" | "button" | "buttons" | "modal" | "popup" | "banner"
            | "popular" | "trending" | "pagination" | "pager" | "toolbar" | "tooltip" | "login"
            | "signup" | "promo" | "promotion" | "outbrain" | "taboola" | "consent" | "gdpr"
            | "disclaimer" | "disclosure" | "nocontent" | "pullquote" | "player" | "poll" | "survey"
            | "teaser" | "breadcrumb" | "breadcrumbs" => Self::Aside,
            "standfirst" | "lead" | "lede" | "intro" | "ingress" | "summary" | "subtitle" | "subheadline"
            | "subhead" | "dek" | "deck" | "excerpt" | "chapo" | "description" | "abstract" | "perex" => {
                Self::Standfirst
            }
            _ if word.ends_with("caption") => Self::Caption,
            _ if ASIDE_STEMS.iter().any(has_stem) => Self::Aside,
            _ => Self::Unknown,
        }
    }
}

const ASIDE_ROLES: &[&str] = &[
    "navigation",
    "complementary",
    "contentinfo",
    "dialog",
    "alertdialog",
    "menu",
    "search",
    "button",
    "tooltip",
];
const ASIDE_STEMS: &[&str] = &[
    "advert",
    "sidebar",
    "share",
    "sharing",
    "social",
    "related",
    "recommend",
    "newsletter",
    "subscri",
    "sponsor",
    "cookie",
    "recirc",
    "readmore",
    "donat",
];

/// Whatever else the element is.
pub(super) fn is_hidden(element: &Element) -> bool {
    element.attrs().any(|(name, value)| is_hiding(element, name, value))
}

fn is_hiding(element: &Element, attribute: &str, value: &str) -> bool {
    match attribute {
        // React streams finished content in hidden boxes named `S:1`, and a script moves it.
        "hidden" => value != "until-found" && !element.attr("id").is_some_and(|id| id.starts_with("S:")),
        "class" => is_hiding_class(value),
        "style" => hides(value),
        _ => false,
    }
}

/// `hidden md:block` hides only on small screens.
fn is_hiding_class(classes: &str) -> bool {
    let hiding = ["hidden", "hide", "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text"];
    classes.split(' ').any(|class| hiding.contains(&class)) && !classes.contains(':')
}

fn hides(style: &str) -> bool {
    style.split(';').filter_map(|rule| rule.split_once(':')).any(|(property, value)| match property.trim() {
        "display" => value.trim().starts_with("none"),
        "visibility" => value.trim().starts_with("hidden"),
        _ => false,
    })
}

/// The words of `article__share-bar` or `ArticleShareBar`.
fn words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphabetic())?..];
        let capitals = rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let length = capitals + rest.bytes().skip(capitals).take_while(u8::is_ascii_lowercase).count();
        let (word, after) = rest.split_at(length);
        rest = after;
        Some(word)
    })
}
