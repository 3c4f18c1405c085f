//! The command line: one file for each verb, holding its arguments and its output.

// Exceptions
mod approve;
mod chat;
mod explain;
mod grant;
mod grants;
pub mod hook;
mod init_config;
mod revoke;
mod selftest;

// Set-up
mod completions;
mod doctor;
mod register;
mod status;
mod unregister;

// Git
mod check;
mod git_hook;
mod info;
mod init;
mod preflight;

// Snapshots
mod restore;
mod snapshots;

// Loops
mod loops;
mod scan;

// Unattended runs
mod mcp;
mod run;

// Seeing
mod daemon;
mod livefeed;
mod log;
mod report;
pub mod tint;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::domain::exit::Exit;
use crate::domain::text;
use crate::sys::{env, output};

/// Bounds what a coding agent may spend, what it may touch, and when it may call the work done.
#[derive(Parser)]
#[command(name = "gate", bin_name = "gate", version, infer_long_args = true, after_help = "Example:\n  gate register")]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    // Set-up
    Register(register::Args),
    Unregister(unregister::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    // Exceptions
    InitConfig(init_config::Args),
    Selftest(selftest::Args),
    Hook(hook::Args),
    Grant(grant::Args),
    Grants(grants::Args),
    Revoke(revoke::Args),
    Approve(approve::Args),
    Explain(explain::Args),

    // Seeing
    Log(log::Args),
    Report(report::Args),
    Tint(tint::Args),
    Daemon(daemon::Args),
    Livefeed(livefeed::Args),
    // Git
    Init(init::Args),
    Info(info::Args),
    Preflight(preflight::Args),
    Check(check::Args),
    GitHook(git_hook::Args),
    // Snapshots
    Snapshots(snapshots::Args),
    Restore(restore::Args),
    // Loops
    Loop(loops::Args),
    Scan(scan::Args),
    // Unattended runs
    Run(run::Args),
    Mcp(mcp::Args),
}

impl Verb {
    fn run(self) -> Result<Exit> {
        match self {
            // Set-up
            Self::Register(args) => register::run(&args),
            Self::Unregister(args) => unregister::run(&args),
            Self::Status(args) => status::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Completions(args) => completions::run(&args),
            // Exceptions
            Self::InitConfig(args) => init_config::run(&args),
            Self::Selftest(args) => selftest::run(&args),
            Self::Hook(args) => Ok(hook::run(&[args.harness])),
            Self::Grant(args) => grant::run(&args),
            Self::Grants(args) => grants::run(&args),
            Self::Revoke(args) => revoke::run(&args),
            Self::Approve(args) => approve::run(&args),
            Self::Explain(args) => explain::run(&args),

            // Seeing
            Self::Log(args) => log::run(&args),
            Self::Report(args) => report::run(&args),
            Self::Tint(args) => tint::run(&args),
            Self::Daemon(args) => daemon::run(&args),
            Self::Livefeed(args) => livefeed::run(&args),
            // Git
            Self::Init(args) => init::run(&args),
            Self::Info(args) => info::run(&args),
            Self::Preflight(args) => preflight::run(&args),
            Self::Check(args) => check::run(&args),
            Self::GitHook(args) => git_hook::run(&args),
            // Snapshots
            Self::Snapshots(args) => snapshots::run(&args),
            Self::Restore(args) => restore::run(&args),
            // Loops
            Self::Loop(args) => loops::run(args),
            Self::Scan(args) => scan::run(&args),
            // Unattended runs
            Self::Run(args) => run::run(args),
            Self::Mcp(args) => mcp::run(&args),
        }
    }
}

pub fn run() -> Exit {
    let outcome = match Cli::try_parse() {
        Ok(cli) => cli.verb.run(),
        Err(error) if error.kind() == clap::error::ErrorKind::DisplayVersion => {
            output::line(env!("CARGO_PKG_VERSION"));
            Ok(Exit::Fine)
        }
        Err(error) => error.exit(),
    };
    outcome.unwrap_or_else(|error| {
        output::note(format!("{} {}", output::styled(output::BAD, "gate:"), text::printable(&format!("{error:#}"))));
        Exit::of(&error)
    })
}

/// Refuses a verb that loosens gate when an agent's shell runs it.
fn require_human(verb: &str) -> Result<()> {
    let Some(marker) = env::agent_marker() else { return Ok(()) };
    Err(Exit::Refused.because(format!(
        "`gate {verb}` is for a human, and {marker} says that this is an agent's shell; \
         ask the user to run it in a terminal of their own"
    )))
}
