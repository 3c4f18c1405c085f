//! `gate loop`: the engine's verbs on the command line.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::domain::exit::Exit;
use crate::domain::limits::MAX_TEXT;
use crate::domain::time::Span;
use crate::loops::state::command::LoopOptions;
use crate::loops::{Engine, Reply, ReplyKind};
use crate::sys::{files, output, signals};

/// Work toward a goal in a bounded loop of verified commits
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate loop start --until 'cargo test' 'Make the tests pass'")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Verb(Verb),
    /// Show the open or last loop of every worktree, with its outcome, branch and cost
    #[command(after_help = "Example:\n  gate loop list")]
    List,
}

#[derive(clap::Subcommand)]
enum Verb {
    /// Fix the goal, the checks and the limits, and note the user's uncommitted work
    #[command(
        after_help = "Example:\n  gate loop start --until 'cargo test' --iterations 5 'Make the tests pass'"
    )]
    Start {
        /// The goal. After /loopgoal in a chat, gate has it already
        goal: Vec<String>,
        /// Read the goal from a file, or from standard input with `-`
        #[arg(long, value_name = "FILE", conflicts_with = "goal")]
        goal_file: Option<PathBuf>,
        /// A shell command that passes once the goal holds
        #[arg(long, value_name = "CMD")]
        until: Option<String>,
        /// Verify and record each change, but leave committing to a person
        #[arg(long)]
        no_commit: bool,
        #[command(flatten)]
        shared: SharedArgs,
    },
    /// Queue files or folders as targets
    #[command(
        after_help = "Example:\n  gate loop add src/cart.rs src/tax.rs --note 'Round half up'"
    )]
    Add {
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<String>,
        /// What to do there
        #[arg(long, allow_hyphen_values = true)]
        note: Option<String>,
        /// Add them to the current iteration instead
        #[arg(long, conflicts_with = "note")]
        now: bool,
    },
    /// Lock the next target, or repeat the current one, and give its context
    #[command(after_help = "Example:\n  gate loop next")]
    Next,
    /// Verify this iteration, and commit its files only
    #[command(after_help = "Example:\n  gate loop commit -m 'fix(tax): round half up'")]
    Commit {
        /// The message. Each further one is a paragraph
        #[arg(short, long, allow_hyphen_values = true)]
        message: Vec<String>,
    },
    /// Close a target that needs no change
    #[command(after_help = "Example:\n  gate loop skip --why 'It rounds correctly already'")]
    Skip {
        /// The target, if not the current one
        path: Option<String>,
        /// The reason, for the summary
        #[arg(long, allow_hyphen_values = true)]
        why: String,
    },
    /// End the loop as blocked, which is never success
    #[command(after_help = "Example:\n  gate loop block --why 'The spec gives two tax rates'")]
    Block {
        /// What stands in the way
        #[arg(long, allow_hyphen_values = true)]
        why: String,
    },
    /// Undo this iteration, after a snapshot, and keep its target queued
    #[command(after_help = "Example:\n  gate loop rollback")]
    Rollback,
    /// Succeed if every check passes on what is committed, and --until or the verifier agrees
    #[command(after_help = "Example:\n  gate loop finish")]
    Finish,
    /// Show each target's state and evidence
    #[command(after_help = "Example:\n  gate loop status --json")]
    Status {
        /// Show the diff of the current iteration instead, or the one that `finish` wants reviewed
        #[arg(long)]
        diff: bool,
    },
    /// End the loop (for a person)
    #[command(after_help = "Example:\n  gate loop stop")]
    Stop,
    /// Reconcile the loop with git and go on
    #[command(after_help = "Example:\n  gate loop resume --adopt src/tax.rs")]
    Resume(SharedArgs),
    /// Show what has happened in the loop
    #[command(after_help = "Example:\n  gate loop log")]
    Log,
    /// Record something for later iterations and later loops
    #[command(after_help = "Example:\n  gate loop note 'Prices are in cents'")]
    Note {
        #[arg(required = true)]
        text: Vec<String>,
    },
}

// The options of both `start` and `resume`.
#[derive(clap::Args)]
struct SharedArgs {
    /// The most iterations [default: 20, or as configured]
    #[arg(long, value_name = "N")]
    iterations: Option<u32>,
    /// The most running time, such as 45m [default: 2h, or as configured]
    #[arg(long, value_name = "D")]
    time: Option<Span>,
    /// Hand your uncommitted changes in this file or folder to the loop (for a person)
    #[arg(long, value_name = "PATH")]
    adopt: Vec<String>,
    /// Let the agent change a failing test, where the test is what is wrong (for a person)
    #[arg(long)]
    allow_test_changes: bool,
    /// The chat session that owns the loop [default: the caller's own]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl SharedArgs {
    fn options(&self) -> LoopOptions {
        LoopOptions {
            iterations: self.iterations,
            time: self.time,
            allow_test_changes: self.allow_test_changes,
            adopt: self.adopt.clone(),
            ..LoopOptions::default()
        }
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let verb = match args.command {
        Command::List => return super::loop_list::run(args.json),
        Command::Verb(verb) => verb,
    };
    let reply = match run_verb(verb, args.json) {
        Ok(reply) => reply,
        Err(error) => Reply::of_error(&error),
    };
    match reply.kind {
        _ if args.json => output::json(&reply)?,
        ReplyKind::Error { .. } | ReplyKind::Unchanged { .. } => output::note(&reply),
        _ => output::line(&reply),
    }
    Ok(reply.exit)
}

fn run_verb(verb: Verb, json: bool) -> Result<Reply> {
    let mut engine = Engine::here()?;
    engine.check_options.progress = !json && std::io::stderr().is_terminal();
    let reply = match verb {
        Verb::Start {
            goal,
            goal_file,
            until,
            no_commit,
            shared,
        } => {
            let options = LoopOptions {
                goal: given_goal(&goal, goal_file.as_deref())?,
                until,
                no_commit,
                ..shared.options()
            };
            signals::catch();
            engine.start(options, shared.session.as_deref())
        }
        Verb::Add {
            paths, now: true, ..
        } => engine.widen(&paths),
        Verb::Add { paths, note, .. } => engine.add(&paths, note.as_deref()),
        Verb::Next => engine.next(),
        Verb::Commit { message } => {
            signals::catch();
            engine.commit(&message.join("\n\n"))
        }
        Verb::Skip { path, why } => engine.skip(path.as_deref(), &why),
        Verb::Block { why } => engine.block(&why),
        Verb::Rollback => engine.rollback(),
        Verb::Finish => {
            signals::catch();
            engine.finish()
        }
        Verb::Status { diff: true } => engine.diff(),
        Verb::Status { diff: false } => engine.status(),
        Verb::Stop => engine.stop(),
        Verb::Resume(shared) => engine.resume(shared.options(), shared.session.as_deref()),
        Verb::Log => engine.log(),
        Verb::Note { text } => engine.note(&text.join(" ")),
    };
    Ok(reply)
}

fn given_goal(words: &[String], file: Option<&Path>) -> Result<Option<String>> {
    if let Some(file) = file {
        return Ok(Some(read_goal(file)?));
    }
    match words {
        [] => Ok(None),
        [word] if word == "-" => Ok(Some(read_goal(Path::new(word))?)),
        _ => Ok(Some(words.join(" "))),
    }
}

/// The text without the line break that ends a file.
fn read_goal(file: &Path) -> Result<String> {
    let text = if file == Path::new("-") {
        let mut bytes = Vec::new();
        std::io::stdin()
            .take(MAX_TEXT as u64)
            .read_to_end(&mut bytes)
            .context("cannot read the goal")?;
        files::decode(&bytes).into_owned()
    } else {
        files::read_text(file, MAX_TEXT)?
            .with_context(|| format!("there is no file {}", file.display()))?
    };
    Ok(text.replace("\r\n", "\n").trim_end_matches('\n').to_owned())
}
