//! gate bounds what a coding agent may spend, what it may touch, and when it may call the work done.
//!
//! Its interface is the command line, the hook protocol and its files. `docs/architecture.md` explains the layers.

// Entry
mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzz;

// Features
mod hook;
mod tint;

// Engine
mod loops;

// Services
mod checks;
mod install;
mod spend;
mod undo;

// What is in force
mod policy;

// Adapters
mod config;
mod hosts;
mod store;

// Effects
mod git;
mod sys;

// Pure
mod analysis;
mod rules;

// Shared types
mod domain;

use std::process::ExitCode;

use domain::exit::Exit;
use sys::desktop;

/// Runs gate with this process's arguments and streams.
pub fn run() -> ExitCode {
    // The release build does not unwind, so this is where a panic gets its exit code.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::exit(Exit::Internal as i32)
    }));
    let args: Vec<String> = std::env::args_os()
        .skip(1)
        .map(|arg| arg.to_string_lossy().into_owned())
        .collect();
    let exit = match args.as_slice() {
        [verb, rest @ ..]
            if verb == "hook" && !rest.iter().any(|arg| arg == "--help" || arg == "-h") =>
        {
            cli::hook::run(rest)
        }
        [verb, ..] if verb == "tint" => cli::tint::run_alone(),
        [verb, notification] if verb == desktop::DELIVER => {
            desktop::deliver(notification);
            Exit::Fine
        }
        [verb, run] if verb == loops::supervisor::watcher::VERB => {
            loops::supervisor::watcher::watch(run)
        }
        _ => cli::run(),
    };
    ExitCode::from(exit as u8)
}
