//! The stash.
