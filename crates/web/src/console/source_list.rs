//! Writes sources as OPML. Lists are read by [`mannerly_rules::source_list`], re-exported here.

use mannerly_crawl::Source;
pub use mannerly_rules::source_list::{ListError, Listed, MAX_BYTES, SourceError, parse, parse_source};
use quick_xml::escape::escape;

/// An OPML 2.0 document with an outline for each source, under the address that it was registered as.
pub fn to_opml(sources: &[Source]) -> String {
    let mut opml = String::from(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<opml version=\"2.0\">\n  <head><title>Mannerly sources</title></head>\n  <body>\n",
    );
    for source in sources {
        let name = source.name.as_deref().or(source.url.host_str()).unwrap_or_default();
        let name = name
            .replace(|letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'), " ");
        opml += &format!(
            "    <outline type=\"rss\" text=\"{}\" xmlUrl=\"{}\"/>\n",
            escape(&name),
            escape(&source.registered_as)
        );
    }
    opml + "  </body>\n</opml>"
}
