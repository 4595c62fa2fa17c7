//! `mannerly optout`, against a real crawl of a site on loopback.

mod by_hand;
