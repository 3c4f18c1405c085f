//! Decides whether work may land: runs checks, keeps receipts of their passes, and limits what an agent commits.

mod bytecode;
pub mod clearance;
mod condense;
pub mod content;
pub mod dependencies;
pub mod detect;
mod diagnostic;
mod environment;
mod exceptions;
mod execute;
pub mod feed;
pub mod file_times;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod gates;
pub mod init;
pub mod last_runs;
mod logs;
mod missing;
pub mod never_passed;
mod options;
mod progress;
pub mod receipts;
pub mod replay;
mod report;
pub mod rules;
mod runner;
pub mod vouched;
mod yaml;

pub use self::detect::detect;
pub use self::diagnostic::{Diagnostic, MAX_ERRORS};
pub use self::options::Options;
pub use self::report::{CheckResult, Report, Status};
pub use self::runner::run;
pub use crate::config::checks::{Check, Run, Stage};
