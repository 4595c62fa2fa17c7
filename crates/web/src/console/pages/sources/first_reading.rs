//! When a new source will first be read, in words.

use mannerly_crawl::sources::FirstReading;
use maud::{Markup, html};

use crate::console::format::ahead;
use crate::console::view::View;

/// It follows "first read".
pub(super) fn when(view: &View, reading: FirstReading) -> Markup {
    html! {
        @match reading {
            FirstReading::OptedOut => "only if its site's opt-out is lifted",
            FirstReading::SourcePaused => "in a run after it is resumed",
            FirstReading::CrawlingPaused => "in a run after crawling, which is paused, is resumed",
            FirstReading::NextRun { at, is_run_going } => {
                @match at {
                    Some(at) => { "in the next run, " (ahead(at, view.bot().store.now())) },
                    None => "in the next run that you start, since none is scheduled",
                }
                @if is_run_going { ", unless the run that is going comes to its site" }
            },
        }
    }
}
