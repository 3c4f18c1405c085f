//! Tests of the built binary. Each gets a scratch home, a scratch repository and a cleared environment.
#![expect(clippy::unwrap_used, reason = "a test's set-up fails by panicking")]

mod sandbox;

// Launches and files

// Shell

// Snapshots

// Set-up
mod install;

// Git

// Loops

// Unattended runs

// Seeing
mod log;
mod report;
