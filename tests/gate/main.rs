//! Tests of the built binary. Each gets a scratch home, a scratch repository and a cleared environment.
#![expect(clippy::unwrap_used, reason = "a test's set-up fails by panicking")]

mod project;
mod released;
mod sandbox;

// Launches and files
mod budgets;
mod explain;
mod faults;
mod files;
mod grants;
mod hosts;
mod launches;
mod notifications;
mod protocol;
mod workflows;

// Shell
mod shell;

// Snapshots
mod undo;

// Set-up
mod install;

// Git
mod checks;
mod commits;
mod init;

// Loops
mod loops;

// Unattended runs
mod mcp;
mod run;

// Seeing
mod livefeed;
mod log;
mod report;
mod tint;
