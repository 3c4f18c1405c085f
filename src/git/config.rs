//! A repository's settings.
