//! The livefeed: a daemon reruns the preflight checks as files change, and keeps their result in a file.
//!
//! The feed only informs. What lets a commit skip a check is the runner's receipt, which is bound to the content.

mod blame;
mod board;
pub mod daemon;
mod file;
mod link;
pub mod news;
pub mod reader;
mod senses;
mod tree;
