//! Decides whether work may land: runs checks, keeps receipts of their passes, and contains an agent's commits.

pub mod clearance;
mod condense;
pub mod content;
pub mod detect;
pub mod feed;
pub mod gates;
pub mod init;
mod outcome;
mod progress;
pub mod receipts;
pub mod rules;
mod runner;
pub mod vouched;

pub use self::condense::{Diagnostic, MAX_ERRORS};
pub use self::detect::detect;
pub use self::outcome::{Outcome, Report, Status};
pub use self::runner::{Options, run};
pub use crate::config::checks::{Check, Run, Stage};
pub use crate::git::{diff, objects};
