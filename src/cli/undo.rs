//! `gate undo`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::checkpoints::{self, describe};
use crate::domain::exit::Exit;
use crate::domain::text::one_line;
use crate::store::notices;
use crate::sys::{env, output};
use crate::undo::calls::{self, History, Project, Recorder, Selection, Undone};
use crate::undo::{Limits, Request, file_list};

/// Reverse an agent's last call that changed files; again goes further back
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate undo\n  gate undo --turn\n  gate undo 3fa9c01e")]
pub struct Args {
    /// An id from `gate snapshots` [default: the last call that is not undone]
    id: Option<String>,
    /// Reverse everything since the last prompt
    #[arg(long, conflicts_with = "id")]
    turn: bool,
}

/// What to tell whoever asked.
pub struct Report {
    pub done: Vec<String>,
    pub left: Vec<String>,
    pub exit: Exit,
}

pub fn run(args: &Args) -> Result<Exit> {
    Ok(carry_out(args, &env::cwd()?, checkpoints::agent_session().as_deref())?.print())
}

/// `agent` is the session of the agent that asks.
pub fn carry_out(args: &Args, cwd: &Path, agent: Option<&str>) -> Result<Report> {
    let choose =
        |history: &History| checkpoints::select(history, args.id.as_deref(), args.turn, agent);
    reverse(cwd, agent, Request::default(), choose)
}

/// Chooses under the project's lock, so that two undos at once do not take the same call.
pub fn reverse(
    cwd: &Path,
    agent: Option<&str>,
    request: Request<'_>,
    choose: impl FnOnce(&History) -> Result<Selection>,
) -> Result<Report> {
    let project = Project::around(cwd);
    let failure = match agent {
        Some(_) => "nothing was undone; ask the user to run this in a terminal of their own",
        None => "nothing was undone",
    };
    let mut recorder = Recorder::lock(&project, Limits::load(cwd)).context(failure)?;
    recorder.catch_up()?;
    let history = History::read(&project)?;
    let mut selection = choose(&history)?;
    let judge = |files: &[PathBuf]| crate::hook::refused_edits(cwd, files);
    let mut request = request;
    if let Some(session) = agent {
        checkpoints::limit_to_session(&mut selection, session)?;
        request.judge = Some(&judge);
    }
    let session = agent.unwrap_or_default();
    let undone = calls::reverse(&mut recorder, &selection, session, &request)?;
    let report = Report::new(&project.root, &selection, &request, &undone);
    if agent.is_none() && undone.id.is_some() {
        tell_agent(&selection.entries[0].session, &report);
    }
    Ok(report)
}

/// Otherwise the agent would go on from files that are no longer there.
fn tell_agent(session: &str, report: &Report) {
    if let Some((_how_to_redo, done)) = report.done.split_last()
        && !session.is_empty()
    {
        let line = format!(
            "gate: the user ran `gate undo`. {}. Read those files again before you go on.",
            done.join(". ")
        );
        notices::hold_for_agent(session, line);
    }
}

/// A label holds only the start of a long command, and a push often follows a long commit message.
fn may_have_pushed(label: &str) -> bool {
    label.contains("git ") && (label.contains(" push") || label.ends_with('…'))
}

impl Report {
    fn new(root: &Path, selection: &Selection, request: &Request<'_>, undone: &Undone) -> Self {
        let mut done = Vec::new();
        for entry in selection.entries.iter().rev() {
            let call = describe(entry);
            done.push(if undone.id.is_none() && undone.git.is_empty() {
                format!("Changed nothing for {call}")
            } else if !request.paths.is_empty() {
                format!("Took the named paths back to before {call}")
            } else if may_have_pushed(&entry.label) {
                format!(
                    "Undid the local changes of {call}. Anything that it pushed stays on the remote"
                )
            } else {
                format!("Undid {call}")
            });
        }
        for (verb, files) in [("Restored", &undone.restored), ("Removed", &undone.removed)] {
            if !files.is_empty() {
                done.push(format!("{verb} {}", file_list(root, files)));
            }
        }
        if !undone.git.is_empty() {
            done.push(format!("Put back in git: {}", undone.git.join(", ")));
        }
        if let Some(id) = &undone.id {
            done.push(format!("To take this back, run `gate undo {id}`."));
        }

        let mut left = undone.notes.clone();
        for (files, reason) in [
            (&undone.newer, "with changes that may be somebody else's"),
            (&undone.in_use, "of a database that a process has open"),
            (
                &undone.unsaved,
                "that could not be saved: too large, or unreadable",
            ),
            (
                &undone.moved_in,
                "that came by a move from a place that gate does not save",
            ),
        ] {
            if !files.is_empty() {
                left.push(format!("Kept {} {reason}.", file_list(root, files)));
            }
        }
        if let [entry] = selection.entries.as_slice()
            && !undone.newer.is_empty()
        {
            let command = format!("gate restore --force {}", entry.id);
            left.push(format!("A person can overwrite them with `{command}`."));
        }
        for reason in &undone.refused {
            left.push(format!("Not undone: {reason}"));
        }
        let mut exit = Exit::Failed;
        if !undone.refused.is_empty() {
            left.push("Ask the user to run this command in a terminal of their own.".to_owned());
            exit = Exit::Refused;
        } else if undone.is_complete() {
            exit = Exit::Fine;
        }
        Self { done, left, exit }
    }

    pub fn print(&self) -> Exit {
        for line in &self.done {
            output::line(one_line(line));
        }
        for line in &self.left {
            output::note(output::styled(output::WARNING, one_line(line)));
        }
        self.exit
    }
}
