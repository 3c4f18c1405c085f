//! `HEAD` and the other refs.
