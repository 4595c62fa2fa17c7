//! Whether `03/04/2026` is in March or in April.

use url::Url;

/// Which of the first two numbers comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    DayFirst,
    MonthFirst,
}

impl Order {
    /// The custom where the text comes from. English has both, and says which only by its country.
    pub(crate) fn customary(language: Option<&str>, declared_tag: &str, url: &Url) -> Option<Self> {
        /// Countries that use both, and those whose domains are sold for their letters.
        const UNTELLING: [&str; 12] =
            ["ca", "ph", "ai", "cc", "co", "fm", "io", "ly", "me", "to", "tv", "us"];
        let is_day_first = |country: &str| country.len() == 2 && !UNTELLING.contains(&country);
        let domain = url.host_str().and_then(|host| host.rsplit('.').next()).unwrap_or_default();
        let region = declared_tag.strip_prefix("en-").unwrap_or_default();
        match language? {
            "zh" | "ja" | "ko" | "hu" | "tl" => None,
            "en" if is_day_first(domain) || is_day_first(region) => Some(Self::DayFirst),
            "en" if matches!(domain, "us" | "gov" | "edu" | "mil" | "com" | "org" | "net") => {
                Some(Self::MonthFirst)
            }
            "en" => None,
            _ => Some(Self::DayFirst),
        }
    }
}

/// The order that a page's other dates prove, as `25/12/2026` does.
pub(crate) fn order_shown<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Order> {
    let words = lines.flat_map(|line| line.split(|letter: char| !letter.is_ascii_digit() && letter != '/'));
    words.filter(|word| word.len() >= 6).find_map(|word| {
        match word.split('/').map(|number| number.parse().ok()).collect::<Option<Vec<u16>>>()?[..] {
            [13..=31, 1..=12, _] => Some(Order::DayFirst),
            [1..=12, 13..=31, _] => Some(Order::MonthFirst),
            _ => None,
        }
    })
}
