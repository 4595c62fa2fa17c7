//! Each run's edition.
