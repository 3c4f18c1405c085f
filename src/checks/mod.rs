//! Decides whether work may land: runs checks, keeps receipts of their passes, and contains an agent's commits.

mod condense;
pub mod content;
pub mod detect;
mod outcome;
mod progress;
mod receipts;
mod runner;

pub use self::condense::{Diagnostic, MAX_ERRORS};
pub use self::detect::detect;
pub use self::outcome::{Outcome, Report, Status};
pub use self::runner::{Options, run};
pub use crate::config::checks::{Check, Run, Stage};
