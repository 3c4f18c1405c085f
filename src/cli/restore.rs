//! `gate restore`

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::domain::event::{Action, Change, Edit, Event, Host, Kind};
use crate::domain::exit::Exit;
use crate::domain::text::{self, counted};
use crate::git::Repo;
use crate::hook::{self, Context};
use crate::hosts::caller;
use crate::sys::{env, output, paths};
use crate::undo::{self, Objection, Outcome, Request, Shelf, Snapshot};

/// Bring back work that gate saved before it was discarded
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  gate restore\n  gate restore 3fa9c01e src/api.py\n  gate restore 3fa9c01e --force"
)]
pub struct Args {
    /// A snapshot's id from `gate snapshots` [default: the newest], then files or folders [default: everything]
    #[arg(value_name = "ID|PATH")]
    operands: Vec<PathBuf>,
    /// Overwrite files that have changed since, after saving them in a snapshot of their own
    #[arg(short, long)]
    force: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.force {
        super::require_human("restore --force")?;
    }
    let (repo, cwd) = (Repo::here()?, env::cwd()?);
    let (snapshot, paths) = choose(&repo, &cwd, &args.operands)?;
    let objection = |file: &Path| objection_to_editing(&cwd, file);
    let objection = caller::agent_marker().map(|_| &objection as Objection<'_>);
    let outcome = undo::restore(
        &repo,
        &snapshot,
        &Request {
            paths: &paths,
            force: args.force,
            objection,
        },
    )?;
    Ok(report(&repo, &snapshot, &paths, &outcome))
}

/// The first operand is an id if some snapshot's starts with it. Otherwise the newest one with those paths is meant.
fn choose(repo: &Repo, cwd: &Path, operands: &[PathBuf]) -> Result<(Snapshot, Vec<PathBuf>)> {
    let shelf = Shelf::of(repo);
    let id = operands
        .first()
        .and_then(|first| first.to_str())
        .filter(|first| shelf.knows(first));
    let inside = |path: &PathBuf| {
        let full = paths::real_entry(&cwd.join(path));
        let inside = full.strip_prefix(&repo.root).map(Path::to_owned);
        inside.map_err(|_| {
            Exit::Refused.because(format!(
                "{} is outside {}",
                path.display(),
                repo.root.display()
            ))
        })
    };
    let paths = operands
        .iter()
        .skip(id.iter().len())
        .map(inside)
        .collect::<Result<Vec<_>>>()?;
    let snapshot = match id {
        Some(id) => shelf.find(id)?,
        None => shelf.latest(&paths)?.with_context(|| match operands {
            [] => "there is no snapshot of this worktree to restore".to_owned(),
            [one] => format!(
                "no snapshot has the id or the path `{}`; `gate snapshots` lists them",
                one.display()
            ),
            _ => "no snapshot has that id, or all of those paths; `gate snapshots` lists them"
                .to_owned(),
        })?,
    };
    Ok((snapshot, paths))
}

/// An agent can arrange what a snapshot holds, so its restore is judged as its edit of each file would be.
fn objection_to_editing(cwd: &Path, file: &Path) -> Option<String> {
    let event = Event {
        host: Host::Claude,
        session: String::new(),
        cwd: cwd.to_owned(),
        transcript: None,
        model: None,
        agent: None,
        call: None,
        can_ask: false,
        kind: Kind::Tool(Action::Edit(vec![Edit {
            path: file.to_owned(),
            change: Change::Opaque("".into()),
        }])),
    };
    let cx = Context::dry_run(&event);
    hook::respond(&cx);
    cx.findings
        .take()
        .into_iter()
        .next()
        .map(|finding| finding.reason)
}

fn report(repo: &Repo, snapshot: &Snapshot, paths: &[PathBuf], outcome: &Outcome) -> Exit {
    let id = &snapshot.id;
    let list = |files: &[PathBuf]| {
        format!(
            "{} ({})",
            counted(files.len() as u64, "file"),
            undo::names(files)
        )
    };
    let warn = |line: String| output::note(output::styled(output::WARNING, text::one_line(&line)));
    let elsewhere = if outcome.root == repo.root {
        String::new()
    } else {
        format!(" in {}", outcome.root.display())
    };
    let files = (!outcome.restored.is_empty()).then(|| list(&outcome.restored) + &elsewhere);
    for what in outcome.revived.iter().chain(&files) {
        output::line(format!(
            "{} {}",
            output::styled(output::GOOD, "Restored"),
            text::one_line(what)
        ));
    }
    if let Some(overwritten) = &outcome.overwritten {
        output::line(format!(
            "What it overwrote is saved; undo with `gate restore {overwritten}`."
        ));
    }
    if paths.is_empty() && !snapshot.state.unsaved.is_empty() {
        warn(
            undo::Saved {
                ids: Vec::new(),
                unsaved: snapshot.state.unsaved.clone(),
            }
            .to_string(),
        );
    }
    if !outcome.newer.is_empty() {
        warn(format!("Kept {} with newer changes.", list(&outcome.newer)));
        let who = if caller::agent_marker().is_some() {
            "ask the user to run this again"
        } else {
            "run this again"
        };
        output::note(format!(
            "To overwrite them, {who} with --force; they are saved first."
        ));
    }
    outcome
        .refused
        .iter()
        .for_each(|objection| warn(format!("Not restored: {objection}")));
    if !outcome.refused.is_empty() {
        output::note(format!(
            "Ask the user to run `gate restore {id}` in a terminal of their own."
        ));
        return Exit::Refused;
    }
    if outcome.newer.is_empty() && outcome.revived.is_empty() && files.is_none() {
        output::line(format!(
            "Nothing to restore: it is all as in snapshot {id}."
        ));
    }
    if outcome.newer.is_empty() {
        Exit::Fine
    } else {
        Exit::Failed
    }
}
