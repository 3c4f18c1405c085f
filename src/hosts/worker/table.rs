//! The part of a host's table that says how `gate run` starts its client and reads its output.

use std::path::Path;

use super::report::Report;
use crate::hosts::json::Object;

/// Lets a worker run the shell commands that start with these words, and gate's own.
type AllowCommands = fn(&[&str]) -> Additions;

/// What is added to a worker's command.
#[derive(Default)]
pub struct Additions {
    pub args: Vec<String>,
    pub env: Vec<(&'static str, String)>,
}

impl Additions {
    pub fn flag(flag: &str, path: &Path) -> Self {
        Self {
            args: vec![flag.to_owned(), path.to_string_lossy().into_owned()],
            env: Vec::new(),
        }
    }

    pub fn variable(name: &'static str, path: &Path) -> Self {
        Self {
            args: Vec::new(),
            env: vec![(name, path.to_string_lossy().into_owned())],
        }
    }
}

/// How one session gets gate's hooks from a folder that is laid out like the host's own.
pub struct OneRun {
    /// What else that folder needs.
    pub files: &'static [(&'static str, &'static str)],
    pub load: fn(folder: &Path) -> Additions,
}

impl OneRun {
    pub const fn by(load: fn(&Path) -> Additions) -> Self {
        Self { files: &[], load }
    }
}

pub struct Worker {
    /// The program, and the arguments for both roles.
    pub command: &'static [&'static str],
    /// The narrowest permissions that let a worker edit and test.
    pub worker_args: &'static [&'static str],
    /// Permissions with which a verifier can only read.
    pub verifier_args: &'static [&'static str],
    /// For a client that has no flags for its permissions.
    pub verifier_env: &'static [(&'static str, &'static str)],
    /// Whether `gate loop` and `gate check` work in a worker's shell.
    pub can_run_gate: bool,
    /// For a client that is told which commands it may run.
    pub allow_commands: Option<AllowCommands>,
    pub one_run: Option<OneRun>,
    /// Adds one JSON event to the report. Returns false if it is not one of this client's.
    pub read_event: fn(&Object<'_>, &mut Report) -> bool,
    pub recoverable_errors: &'static [RecoverableError],
    /// Completes the report once the client has exited, with what it does not print when it fails.
    pub after_exit: fn(&mut Report),
}

/// An error event that ends one worker, but need not end the next. The client gives it no code of its own.
pub struct RecoverableError {
    /// Part of the event's message.
    pub text: &'static str,
    /// What the user and the next worker are told.
    pub reason: &'static str,
}

impl Worker {
    /// A client with no special abilities, whose output is plain text. A table overrides what differs.
    pub const PLAIN: Self = Self {
        command: &[],
        worker_args: &[],
        verifier_args: &[],
        verifier_env: &[],
        can_run_gate: true,
        allow_commands: None,
        one_run: None,
        read_event: |_, _| false,
        recoverable_errors: &[],
        after_exit: |_| {},
    };
}
