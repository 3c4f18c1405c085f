//! What `git clean` would remove.
