//! What gate remembers between processes.

pub mod activity;
pub mod approvals;
pub mod document;
pub mod grants;
pub mod housekeeping;
pub mod journal;
pub mod journal_tail;
pub mod mark;
pub mod notices;
pub mod permits;
pub mod session;
