//! Products across shops: finding them, their histories, and the list of changes.

pub(crate) mod changes;
pub(crate) mod identity;
mod index;
pub(crate) mod lookup;
pub(crate) mod product;
pub(crate) mod search;
mod timeline;
mod words;

use mannerly_store::handle;

handle! {
    /// Products across shops: their index, and the list of changes.
    Catalog
}
