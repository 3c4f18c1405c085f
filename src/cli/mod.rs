//! The command line: one file for each verb, holding its arguments and its output.

mod approve;
mod chat;
mod check;
mod checkpoints;
mod completions;
mod daemon;
mod diff;
mod doctor;
mod explain;
mod git_hook;
mod grant;
mod grants;
mod help;
pub mod hook;
mod info;
mod init;
mod init_config;
mod livefeed;
mod log;
mod loop_list;
mod loops;
mod mcp;
mod preflight;
mod register;
mod report;
mod restore;
mod revoke;
mod rules;
mod run;
mod scan;
mod selftest;
mod snapshots;
mod status;
mod status_line;
pub mod tint;
mod undo;
mod unregister;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::domain::exit::Exit;
use crate::domain::text;
use crate::hosts::caller;
use crate::sys::output;

/// Bounds what a coding agent may spend, what it may touch, and when it may call the work done.
#[derive(Parser)]
#[command(
    name = "gate",
    bin_name = "gate",
    version,
    infer_long_args = true,
    after_help = "Examples:\n  gate                the status here, and the next step\n  gate register       turn gate on in Claude Code\n  gate undo --help    the options of one command"
)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
}

impl Cli {
    fn from_arguments() -> Result<Self, clap::Error> {
        let matches = help::grouped(Self::command()).try_get_matches()?;
        Self::from_arg_matches(&matches)
    }
}

// A new verb also needs a group in `help.rs`.
#[derive(Subcommand)]
enum Verb {
    Hook(hook::Args),
    GitHook(git_hook::Args),
    Register(register::Args),
    Unregister(unregister::Args),
    Init(init::Args),
    InitConfig(init_config::Args),
    Status(status::Args),
    Doctor(doctor::Args),
    Selftest(selftest::Args),
    Info(info::Args),
    Completions(completions::Args),
    Grant(grant::Args),
    Grants(grants::Args),
    Revoke(revoke::Args),
    Approve(approve::Args),
    Rules(rules::Args),
    Log(log::Args),
    Explain(explain::Args),
    Report(report::Args),
    Tint(tint::Args),
    Preflight(preflight::Args),
    Check(check::Args),
    Undo(undo::Args),
    Diff(diff::Args),
    Snapshots(snapshots::Args),
    Restore(restore::Args),
    Loop(loops::Args),
    Scan(scan::Args),
    Run(run::Args),
    Mcp(mcp::Args),
    Daemon(daemon::Args),
    Livefeed(livefeed::Args),
}

impl Verb {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Hook(args) => Ok(hook::answer_for(&args.harness)),
            Self::GitHook(args) => git_hook::run(&args),
            Self::Register(args) => register::run(&args),
            Self::Unregister(args) => unregister::run(&args),
            Self::Init(args) => init::run(&args),
            Self::InitConfig(args) => init_config::run(&args),
            Self::Status(args) => status::run(&args),
            Self::Doctor(args) => doctor::run(&args),
            Self::Selftest(args) => selftest::run(&args),
            Self::Info(args) => info::run(&args),
            Self::Completions(args) => completions::run(&args),
            Self::Grant(args) => grant::run(&args),
            Self::Grants(args) => grants::run(&args),
            Self::Revoke(args) => revoke::run(&args),
            Self::Approve(args) => approve::run(&args),
            Self::Rules(args) => rules::run(&args),
            Self::Log(args) => log::run(&args),
            Self::Explain(args) => explain::run(&args),
            Self::Report(args) => report::run(&args),
            Self::Tint(args) => tint::run(&args),
            Self::Preflight(args) => preflight::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Undo(args) => undo::run(&args),
            Self::Diff(args) => diff::run(&args),
            Self::Snapshots(args) => snapshots::run(&args),
            Self::Restore(args) => restore::run(&args),
            Self::Loop(args) => loops::run(args),
            Self::Scan(args) => scan::run(&args),
            Self::Run(args) => run::run(args),
            Self::Mcp(args) => mcp::run(&args),
            Self::Daemon(args) => daemon::run(&args),
            Self::Livefeed(args) => livefeed::run(&args),
        }
    }
}

pub fn run() -> Exit {
    let outcome = match Cli::from_arguments() {
        Ok(Cli { verb: Some(verb) }) => verb.run(),
        Ok(Cli { verb: None }) => status::overview(),
        Err(error) if error.kind() == clap::error::ErrorKind::DisplayVersion => {
            output::line(env!("CARGO_PKG_VERSION"));
            Ok(Exit::Fine)
        }
        Err(error) => error.exit(),
    };
    outcome.unwrap_or_else(|error| {
        output::note(format!(
            "{} {}",
            output::styled(output::BAD, "gate:"),
            text::printable(&format!("{error:#}"))
        ));
        Exit::of(&error)
    })
}

/// Refuses a verb that loosens gate when an agent's shell runs it.
fn require_human(verb: &str) -> Result<()> {
    let Some(marker) = caller::agent_marker() else {
        return Ok(());
    };
    Err(Exit::Refused.because(format!(
        "`gate {verb}` is for a human, and {marker} says that this is an agent's shell; \
         ask the user to run it in a terminal of their own"
    )))
}
