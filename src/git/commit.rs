//! Making commits.
