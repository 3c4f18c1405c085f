//! Checkpoints: what each tool call changed, found by looking before and after it.
//!
//! A project's `tree` is the last known state of its files. Each scan's differences go to the `log`
//! under the call that made them, or else as the person's. An edit looks only at its own files, and
//! the next scan catches the tree up from the log. It is all kept outside the project, so that it
//! outlives the project's folder.

mod attribution;
mod database;
mod entry;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod gap;
mod git_reverse;
mod git_state;
mod history;
mod log;
mod moves;
mod observe;
mod open_calls;
mod ownership;
mod project;
mod prune;
mod recorder;
mod reverse;
mod scan;
mod tree;
mod walk;
mod watch;

pub use self::entry::{Cause, Entry};
pub use self::history::{History, Selection};
pub use self::open_calls::{Asker, Call};
pub use self::ownership::ownership;
pub use self::project::{Project, stores_folder};
pub use self::recorder::Recorder;
pub use self::reverse::{Undone, reverse};
