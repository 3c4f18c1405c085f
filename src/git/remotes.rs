//! A repository's remotes.
