//! One file per page.

pub(super) mod changes;
pub(super) mod explain;
pub(super) mod matches;
pub(super) mod overview;
pub(super) mod price_import;
mod price_pages;
pub(super) mod product;
pub(super) mod products;
pub(super) mod review;
pub(super) mod sign_in;
pub(super) mod site;
pub(super) mod sources;
pub(super) mod stories;
pub(super) mod trial;
pub(super) mod watches;
