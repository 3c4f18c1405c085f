//! `gate run`: drives the loop engine from outside, with a fresh worker for each step. It trusts
//! the checks, and never a worker's word.
//!
//! Read from the top: `run` starts and ends a run, `iterations` is its main loop, `attempt` is one
//! worker's change from launch to commit, and `launch` runs one process.

mod attempt;
mod display;
mod driver;
mod dry_run;
mod gauge;
mod hidden;
mod hooks;
mod iterations;
mod journal;
mod last_line;
mod launch;
mod logs;
mod plan;
mod progress;
mod prompt;
mod run;
mod setup;
mod summary;
mod waiting;
pub mod watcher;
mod worktree;

pub use self::dry_run::dry_run;
pub use self::run::run;
pub use self::setup::RunOptions;
pub use self::summary::Summary;
