//! Where a shop's requests go.
