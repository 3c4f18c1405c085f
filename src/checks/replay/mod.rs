//! Runs checks on a tree other than the working tree: on an agent's code with the original tests
//! put back, or on exactly what is committed.
//!
//! `commands` finds what a check runs, and `judge` what that makes of each file. `originals` builds
//! the tree to replay, with `manifests`, `rust_items`, `inline_tests` and `doctests` for files that
//! are only partly the judge.
//! `copy` checks a tree out, away from the person's own.

mod commands;
mod copy;
mod doctests;
mod editable;
mod exits;
#[cfg(any(test, fuzzing))]
pub mod fuzz;
mod ignored;
mod inline_tests;
mod judge;
mod manifests;
mod originals;
mod rust_items;
mod tree;

pub use self::copy::run_on_tree;
pub use self::exits::added_exits;
pub use self::ignored::may_hide_work;
pub use self::judge::may_judge;
pub use self::originals::{Comparison, Originals};
pub use self::tree::changed_tests;
