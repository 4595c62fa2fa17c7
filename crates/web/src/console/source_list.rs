//! Writes sources as OPML. Lists are read by [`mannerly_rules::source_list`], re-exported here.

use mannerly_crawl::Source;
use mannerly_crawl::sources::{SourceField, written};
pub use mannerly_rules::source_list::{ListError, Listed, MAX_BYTES, SourceError, parse, parse_source};
use quick_xml::escape::escape;

const START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<opml version="2.0" xmlns:mannerly="urn:mannerly:source">
  <head><title>Mannerly sources</title></head>
  <body>
"#;

/// An OPML 2.0 document with an outline for each source, under the address that it was registered as. What the
/// operator has set is in a namespace of its own, which feed readers pass over.
pub fn to_opml(sources: &[Source]) -> String {
    let mut opml = String::from(START);
    for source in sources {
        let name = source.shown_name().or(source.url.host_str()).unwrap_or_default();
        opml += "    <outline type=\"rss\"";
        opml += &(attribute("text", name) + &attribute("xmlUrl", &source.registered_as));
        for field in SourceField::ALL {
            opml.extend(
                written(source, field).map(|it| attribute(&format!("mannerly:{}", field.name()), &it)),
            );
        }
        opml += "/>\n";
    }
    opml + "  </body>\n</opml>"
}

fn attribute(name: &str, value: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    format!(" {name}=\"{}\"", escape(value.replace(is_barred, " ")))
}
