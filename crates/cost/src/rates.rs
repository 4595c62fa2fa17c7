//! What each part of a crawl uses, as `simulate rates` meters it. A test checks their sum against the
//! simulation.

use mannerly_rules::Preset;

use crate::Usage;

/// The AWS usage of each unit of a crawl.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Rates {
    /// A day of a stack that has no source.
    pub idle_day: Usage,
    /// One site in one run, before its first page.
    pub site: Usage,
    /// One more article, from its fetch to its expiry, or one more look at a product.
    pub page: Usage,
    /// What a page takes beyond that in a stack's first run: for a product, its place in the search index.
    pub first_look: Usage,
}

impl Rates {
    /// The metered rates of a news bot or a price bot.
    pub fn of(preset: Preset) -> Self {
        let none = Usage::default();
        match preset {
            Preset::News => Self {
                idle_day: Usage {
                    write_units: 6.0,
                    read_units: 49_000.0,
                    gb_seconds: 82.8,
                    function_calls: 2880.0,
                    queue_calls: 1440.0,
                    byte_days: 530.0,
                    backup_byte_days: 530.0,
                    ..none
                },
                site: Usage {
                    write_units: 24.2,
                    read_units: 47.9,
                    gb_seconds: 0.0476,
                    function_calls: 0.0729,
                    queue_calls: 0.122,
                    text_bytes: 216.0,
                    log_bytes: 791.0,
                    byte_days: 26_500.0,
                    ..none
                },
                page: Usage {
                    write_units: 27.3,
                    read_units: 26.2,
                    gb_seconds: 0.0377,
                    function_calls: 1.0,
                    text_bytes: 3300.0,
                    log_bytes: 572.0,
                    byte_days: 443_000.0,
                    backup_byte_days: 433_000.0,
                    ..none
                },
                first_look: none,
            },
            Preset::Prices => Self {
                idle_day: Usage {
                    write_units: 3.0,
                    read_units: 36_000.0,
                    gb_seconds: 66.6,
                    function_calls: 1440.0,
                    queue_calls: 1440.0,
                    byte_days: 525.0,
                    backup_byte_days: 525.0,
                    ..none
                },
                site: Usage {
                    write_units: 29.9,
                    read_units: 29.7,
                    function_calls: 0.0521,
                    queue_calls: 0.115,
                    log_bytes: 1050.0,
                    byte_days: 56_600.0,
                    backup_byte_days: 2640.0,
                    ..none
                },
                page: Usage {
                    write_units: 3.27,
                    read_units: 3.7,
                    gb_seconds: 0.0179,
                    function_calls: 1.0,
                    queue_calls: 0.0016,
                    log_bytes: 582.0,
                    byte_days: 24_400.0,
                    backup_byte_days: 22_800.0,
                    ..none
                },
                first_look: Usage { write_units: 27.1, ..none },
            },
        }
    }
}
