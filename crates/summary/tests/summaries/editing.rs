//! What an editor can do, and what the app learns of it.
