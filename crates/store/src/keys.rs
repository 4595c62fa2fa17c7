//! The store's own partition. Its name is stored, so it never changes.

crate::partitions! {
    migrations() => Records "migrations";
}
