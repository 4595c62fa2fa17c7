//! Grouping different outlets' accounts of one event.
