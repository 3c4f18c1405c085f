//! Typed questions to git. Nothing outside this module parses git's output.

pub mod branches;
pub mod clean;
mod command;
pub mod commit;
pub mod config;
mod config_file;
pub mod diff;
mod diff_parser;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
pub mod history;
mod hookless;
mod hooks_path;
pub mod ignore;
pub mod index;
pub mod objects;
pub mod packs;
pub mod pushes;
pub mod refs;
pub mod remotes;
mod repo;
pub mod scratch;
pub mod staging;
pub mod stashes;
pub mod status;
pub mod trees;
pub mod unfiltered;
pub mod versions;
pub mod worktrees;

pub use self::command::{Git, detach};
pub use self::repo::Repo;
