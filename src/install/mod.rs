//! Puts gate into a host, takes it out again, and finds out whether it works there.
//!
//! Every change is planned before any is made, so a file that gate cannot understand leaves its host untouched.
//! What differs between hosts is in `hosts::install::Install`.

mod bundle;
mod change;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod health;
mod hook;
mod hook_file;
mod installation;
mod json_text;
mod line;
mod merge;
mod originals;
mod plan;
mod probe;
mod site;
mod survey;

pub use self::change::Change;
pub use self::line::Program;
pub use self::plan::{files_for_one_run, plan_register, plan_unregister};
pub use self::site::{Site, is_present};
pub use self::survey::{Survey, outdated_hooks};
