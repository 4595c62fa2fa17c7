//! The identity of a page.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use url::Url;

use super::host::host_of;
use super::tracking::{is_campaign, is_tracking};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The same string for every spelling of one page's address, such as `example.com/a?id=7`.
///
/// Keys are stored for good: any change to them makes pages that were seen look new.
pub fn address_key(url: &Url) -> String {
    key_without(url, is_tracking)
}

/// The same for every spelling of one source. A last slash does not count, but nearly every parameter does:
/// `?source=rss_world` only tracks the reader of a page, yet may be what chooses a feed.
#[doc(hidden)]
pub fn source_key(url: &Url) -> String {
    let key = key_without(url, |name, _| is_campaign(name));
    let (path, query) = key.split_once('?').unwrap_or((&key, ""));
    format!("{}?{query}", path.trim_end_matches('/'))
}

fn key_without(url: &Url, is_noise: fn(&str, &str) -> bool) -> String {
    let host = host_of(url);
    // Not by the public suffix list, which changes from release to release.
    let mut key = host.strip_prefix("www.").unwrap_or(host).to_owned();
    if let Some(port) = url.port() {
        key.push_str(&format!(":{port}"));
    }
    key.push_str(&url.path().split('/').map(respell).collect::<Vec<_>>().join("/"));

    let written = url.query().unwrap_or_default().split('&');
    let mut parameters: Vec<_> = written.filter_map(|it| parameter(it, is_noise)).collect();
    parameters.sort_unstable();
    if !parameters.is_empty() {
        key.push('?');
        key.push_str(&parameters.join("&"));
    }
    key
}

fn parameter(written: &str, is_noise: fn(&str, &str) -> bool) -> Option<String> {
    let written = written.replace('+', " ");
    // A feed that escapes its links twice leaves `&amp;` between the parameters.
    let written = written.trim_start_matches("amp;");
    let (name, value) = written.split_once('=').unwrap_or((written, ""));
    let (name, value) = (respell(name), respell(value));
    if written.is_empty() || is_noise(&name.to_ascii_lowercase(), &value.to_ascii_lowercase()) {
        return None;
    }
    Some(if value.is_empty() { name } else { format!("{name}={value}") })
}

/// Works on bytes, so that two Latin-1 addresses stay distinct.
fn respell(part: &str) -> String {
    percent_encode(&percent_decode_str(part).collect::<Vec<_>>(), ESCAPED).to_string()
}
