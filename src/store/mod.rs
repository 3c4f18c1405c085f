//! What gate remembers between processes.

pub mod document;
pub mod journal;
