//! Lists of commits.
