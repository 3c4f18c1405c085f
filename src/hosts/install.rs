//! The part of a host's table that says how gate is installed there.

pub struct Install {}
