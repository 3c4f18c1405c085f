//! The livefeed: a daemon reruns the preflight checks as files change, and keeps their result in a file.
//!
//! The feed only informs. What lets a commit skip a check is the runner's receipt, which is bound to the content.

mod control;
pub mod daemon;
mod events;
mod file;
mod installs;
pub mod news;
pub mod reader;
mod results;
mod self_writes;
mod watcher;
pub mod writer;
