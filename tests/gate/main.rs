//! Tests of the built binary. Each gets a scratch home, a scratch repository and a cleared environment.
#![expect(clippy::unwrap_used, reason = "a test's set-up fails by panicking")]

mod project;
mod released;
mod sandbox;

// Hosts
mod budgets;
mod callers;
mod caps;
mod decision;
mod faults;
mod files;
mod hosts;
mod launches;
mod more_hosts;
mod notifications;
mod other_tools;
mod protocol;
mod shell;
mod workflows;

// Set-up
mod init;
mod install;

// Exceptions
mod grants;

// Seeing
mod config;
mod explain;
mod log;
mod report;
mod tint;

// Git
mod checks;
mod commits;
mod turns;
mod undo;

// Loops
mod done;
mod loops;
mod mcp;
mod meter;
mod run;

// Feedback
mod livefeed;
