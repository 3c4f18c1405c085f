//! Walks the tree as a shell would, keeping track of the folder, the variables and what flows through pipes, and
//! records effects where a shell would cause them. Every arm of a branch is walked, and commands are taken to succeed.

mod branches;
mod commands;
mod contents;
mod discards;
mod drives;
mod environment;
mod expand;
mod flow;
mod git_state;
mod git_steps;
mod invocations;
mod listing;
mod loops;
mod parameter;
mod pattern;
mod places;
mod scope;
mod search;
mod state;

pub use self::commands::MAX_OPEN_NODES;
pub use self::discards::{known, selection};
pub use self::flow::Trace;
pub use self::git_state::Extent;
pub use self::pattern::Pattern;
pub use self::scope::{ARGUMENTS, RequiredPath};
pub use self::search::{Search, Test};
pub use self::state::Shell;
