//! What gate remembers between processes.

pub mod document;
pub mod journal;
pub mod journal_tail;
