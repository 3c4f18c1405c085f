//! What agents used and what gate stopped, worked out from the journal.

pub mod selection;
pub mod words;
