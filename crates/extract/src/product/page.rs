//! What the page says it is about, apart from its product data: its addresses and headings.

use scraper::Html;
use url::Url;

use super::element_text;
use crate::article::addresses;

const MAX_HEADINGS: usize = 4;
const MAX_PARAMETERS: usize = 16;
/// Of an address that is reported. A longer one is left out, since a part of it leads nowhere.
const MAX_LINK_BYTES: usize = 500;
const MAX_ALTERNATES: usize = 100;

pub(super) struct Page<'a> {
    pub(super) url: &'a Url,
    base: Url,
    /// The requested address, then the canonical ones.
    addresses: Vec<Address>,
    headings: Vec<String>,
    titles: Vec<String>,
}

/// How well a product's name fits the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum NameMatch {
    None,
    Partial,
    Exact,
}

/// The parts of an address that say which product or variant it leads to.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Address {
    pub(super) path: String,
    pub(super) parameters: Vec<(String, String)>,
    pub(super) fragment: Option<String>,
}

impl<'a> Page<'a> {
    pub(super) fn read(html: &Html, url: &'a Url) -> Self {
        let mut page = Self {
            url,
            base: addresses::base(html, url),
            addresses: vec![Address::of(url)],
            headings: Vec::new(),
            titles: Vec::new(),
        };
        for element in html.root_element().descendent_elements() {
            let content = element.attr("content").unwrap_or_default();
            match (element.value().name(), element.attr("rel").or_else(|| element.attr("property"))) {
                ("h1", _) if page.headings.len() < MAX_HEADINGS => {
                    page.headings.push(words(&element_text::read(element, false)));
                }
                _ if page.titles.len() + page.addresses.len() > 2 * MAX_HEADINGS => {}
                ("title", _) if page.titles.len() < 2 => {
                    page.titles.push(words(&element_text::read(element, false)))
                }
                ("meta", Some("og:title")) => page.titles.push(words(content)),
                ("meta", Some("og:url")) | ("link", Some("canonical")) => {
                    // Some templates name the front page as the canonical address of every page.
                    let canonical = page.address(element.attr("href").unwrap_or(content));
                    page.addresses.extend(canonical.filter(|address| !address.is_front_page()));
                }
                _ => {}
            }
        }
        page
    }

    pub(super) fn address(&self, link: &str) -> Option<Address> {
        self.url.join(link).ok().map(|url| Address::of(&url))
    }

    /// A link as it is reported: absolute, http or https, short enough, and with no password.
    pub(super) fn link(&self, link: &str) -> Option<Url> {
        let is_fit = |url: &Url| {
            url.as_str().len() <= MAX_LINK_BYTES && url.username().is_empty() && url.password().is_none()
        };
        addresses::resolve(&self.base, link).filter(|_| !link.trim().is_empty()).filter(is_fit)
    }

    /// The other addresses that the page gives by `hreflang`, each once.
    pub(super) fn alternates(&self, html: &Html) -> Vec<Url> {
        let mut found = Vec::new();
        for url in addresses::translations(html).filter_map(|link| self.link(link)) {
            if found.len() == MAX_ALTERNATES {
                break;
            } else if url != *self.url && !found.contains(&url) {
                found.push(url);
            }
        }
        found
    }

    /// Whether the link leads to the shop's front page, or to that of a language, such as `/gb/en/`.
    pub(super) fn is_home(&self, link: &str) -> bool {
        let site = |url: &Url| url.host_str().map(|host| host.trim_start_matches("www.").to_owned());
        let is_language = |part: &str| part.split(['-', '_']).all(|code| code.len() == 2);
        self.link(link).is_some_and(|url| {
            let mut parts = url.path().split('/').filter(|part| !part.is_empty());
            site(&url) == site(self.url) && url.query().is_none() && parts.all(is_language)
        })
    }

    pub(super) fn requested(&self) -> &Address {
        &self.addresses[0]
    }

    /// Whether the address leads to this page, or to a variant on it.
    pub(super) fn is_at(&self, address: &Address) -> bool {
        // Shops serve one product under several categories and languages.
        let has_same_slug = |own: &Address| own.slug().is_some() && own.slug() == address.slug();
        self.addresses
            .iter()
            .any(|own| (own.path == address.path || has_same_slug(own)) && !own.contradicts(address))
    }

    pub(super) fn name_match(&self, name: &str) -> NameMatch {
        let name = words(name);
        if name.is_empty() {
            NameMatch::None
        } else if self.headings.contains(&name) || self.titles.contains(&name) {
            NameMatch::Exact
        } else if self.headings.iter().chain(&self.titles).any(|text| text.contains(&name))
            || self
                .headings
                .iter()
                .any(|heading| heading.split_whitespace().count() > 2 && name.contains(heading))
        {
            NameMatch::Partial
        } else {
            NameMatch::None
        }
    }
}

impl Address {
    fn of(url: &Url) -> Self {
        let is_tracking = |name: &str| {
            name.starts_with("utm_") || name.ends_with("clid") || ["ref", "srsltid", "sid"].contains(&name)
        };
        let pairs = url.query_pairs().filter(|(name, _)| !is_tracking(name)).take(MAX_PARAMETERS);
        let mut parameters: Vec<_> =
            pairs.map(|(name, value)| (name.into_owned(), value.into_owned())).collect();
        parameters.sort();
        let fragment = url.fragment().filter(|fragment| !fragment.is_empty()).map(str::to_owned);
        Self { path: url.path().trim_end_matches('/').to_lowercase(), parameters, fragment }
    }

    fn slug(&self) -> Option<&str> {
        self.path.rsplit('/').next().filter(|last| last.matches('-').count() > 1)
    }

    pub(super) fn is_front_page(&self) -> bool {
        self.path.is_empty() && self.parameters.is_empty()
    }

    /// Whether the two lead to different pages, or choose differently on one.
    pub(super) fn differs_from(&self, other: &Self) -> bool {
        let clashes = |(name, value): &(String, String)| {
            other.parameters.iter().any(|it| it.0 == *name && it.1 != *value)
        };
        self.path != other.path
            || self.parameters.iter().any(clashes)
            || self.fragment.as_ref().zip(other.fragment.as_ref()).is_some_and(|(own, theirs)| own != theirs)
    }

    /// `product.php?id=1` and `product.php?id=2` are different products; `?variant=` is not.
    fn contradicts(&self, other: &Self) -> bool {
        let names_product = |name: &str| {
            let name = name.to_ascii_lowercase();
            !name.contains("var") && (name.ends_with("id") || name.contains("prod") || name == "p")
        };
        self.parameters.iter().filter(|(name, _)| names_product(name)).any(|(name, value)| {
            other
                .parameters
                .iter()
                .any(|(other_name, other_value)| other_name == name && other_value != value)
        })
    }
}

/// Lower-case words with a space on each side, so that one text can be sought in another.
pub(super) fn words(text: &str) -> String {
    let text = &text[..text.floor_char_boundary(400)];
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { String::new() } else { format!(" {} ", words.join(" ").to_lowercase()) }
}
