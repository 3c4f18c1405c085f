//! `gate snapshots`

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::checkpoints;
use crate::domain::exit::Exit;
use crate::domain::text::{clipped, counted};
use crate::domain::time::Time;
use crate::git::Repo;
use crate::sys::{clock, env, output};
use crate::undo::calls::{Cause, Entry, History, Project, Recorder};
use crate::undo::{Limits, Snapshot, Snapshots};

const MAX_ROWS: usize = 50;

/// List the calls that changed files and the work that gate saved, newest first
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate snapshots --json\n  gate snapshots --delete 3fa9c01e")]
pub struct Args {
    /// Print a JSON array, with every file of each
    #[arg(long)]
    json: bool,
    /// List more than the newest 50, and your own edits between calls too
    #[arg(long)]
    all: bool,
    /// Delete one, or everything that is saved of this project
    #[arg(long, value_name = "ID|all", conflicts_with_all = ["json", "all"])]
    delete: Option<String>,
}

struct Row {
    id: String,
    time: Time,
    label: String,
    summary: String,
    json: Value,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cwd = env::cwd()?;
    let project = Project::around(&cwd);
    let snapshots = match Repo::around(&cwd) {
        Some(repo) => Some(Snapshots::open(&repo)?),
        None => None,
    };
    if let Some(target) = &args.delete {
        super::require_human("snapshots --delete")?;
        delete(&project, snapshots.as_ref(), target)?;
        return Ok(Exit::Fine);
    }

    let mut rows = Vec::new();
    if let Some(snapshots) = &snapshots {
        let (usable, unusable) = snapshots.list();
        unusable.iter().for_each(output::warn);
        rows.extend(usable.iter().map(snapshot_row));
    }
    let history = checkpoints::history(&project)?;
    for entry in history.changes() {
        if args.all || !entry.is_routine {
            rows.push(call_row(&project, &history, entry));
        }
    }
    rows.sort_by_key(|row| Reverse(row.time));

    if args.json {
        output::json(&Vec::from_iter(rows.into_iter().map(|row| row.json)))?;
    } else if rows.is_empty() {
        output::line("No snapshots. gate saves one when an agent changes files here.");
    } else {
        print_table(rows, args.all);
    }
    Ok(Exit::Fine)
}

fn print_table(mut rows: Vec<Row>, shows_all: bool) {
    let count = rows.len();
    if !shows_all {
        rows.truncate(MAX_ROWS);
    }
    let omitted = count - rows.len();
    let cells = |row: Row| {
        let time = clock::local_text(row.time);
        [row.id, time, row.label, row.summary]
    };
    output::table(
        ["ID", "SAVED", "BEFORE", "HOLDS"],
        rows.into_iter().map(cells),
    );
    if omitted > 0 {
        output::line(format!("and {omitted} more; --all lists them"));
    }
}

fn snapshot_row(snapshot: &Snapshot) -> Row {
    let state = &snapshot.state;
    let files = state.entries.iter().map(|it| it.path.0.to_string_lossy());
    let mut unsaved = Vec::new();
    for file in &state.unsaved {
        unsaved.push(json!({"path": file.path.0.to_string_lossy(), "reason": file.reason}));
    }
    Row {
        id: snapshot.id.clone(),
        time: snapshot.time,
        label: clipped(&snapshot.label, 50),
        summary: snapshot.summary(),
        json: json!({
            "id": snapshot.id,
            "time": snapshot.time,
            "label": snapshot.label,
            "cause": state.cause,
            "ref": null,
            "worktree": state.worktree.as_ref().map(|top| top.0.to_string_lossy()),
            "branch": state.branch,
            "bytes": snapshot.bytes,
            "files": Vec::from_iter(files),
            "stashes": state.stashes,
            "branches": state.branches,
            "unsaved": unsaved,
        }),
    }
}

fn call_row(project: &Project, history: &History, entry: &Entry) -> Row {
    let root = &project.root;
    let is_undone = history.is_undone(entry);
    let mut label = clipped(&entry.label, 50);
    let mut cause = entry.cause;
    if is_undone {
        label += " (undone)";
    }
    if cause == Cause::Call && !entry.is_finished {
        label += " (not reported back)";
        cause = Cause::Person;
    }
    let mut unsaved = Vec::new();
    for path in names(root, entry.unsaved()) {
        unsaved.push(json!({"path": path, "reason": "too_large"}));
    }
    let mut worktree = None;
    if project
        .repo
        .as_ref()
        .is_some_and(|repo| repo.git_dir != repo.common_dir)
    {
        worktree = Some(root.to_string_lossy());
    }
    Row {
        id: entry.id.clone(),
        time: entry.time,
        label,
        summary: entry.summary(root),
        json: json!({
            "id": entry.id,
            "time": entry.time,
            "label": entry.label,
            "cause": cause,
            "ref": null,
            "worktree": worktree,
            "branch": null,
            "bytes": entry.bytes(),
            "files": names(root, entry.paths()),
            "stashes": entry.git.dropped_stashes,
            "branches": [],
            "unsaved": unsaved,
            "session": entry.session,
            "undone": is_undone,
            "git": entry.git.summary(),
        }),
    }
}

fn names(root: &Path, paths: Vec<PathBuf>) -> Vec<String> {
    let mut names = Vec::new();
    for path in paths {
        let name = path.strip_prefix(root).unwrap_or(&path);
        names.push(name.to_string_lossy().into_owned());
    }
    names
}

fn delete(project: &Project, snapshots: Option<&Snapshots>, target: &str) -> Result<()> {
    let recorder = || Recorder::lock(project, Limits::load(&project.root));
    if target == "all" {
        let mut count = History::read(project).unwrap_or_default().changes().count();
        if project.has_checkpoints() {
            recorder()?.delete(None)?;
        }
        if let Some(snapshots) = snapshots {
            count += snapshots.delete(None)?;
        }
        output::line(format!("Deleted {}.", counted(count as u64, "snapshot")));
        return Ok(());
    }
    if target.len() < 4 {
        bail!("give at least four digits of an id, or `all`");
    }
    let id = if let Some(entry) = History::read(project)?.find(target)? {
        recorder()?.delete(Some(&entry.id))?;
        entry.id.clone()
    } else if let Some(snapshots) = snapshots
        && let Some(snapshot) = snapshots.find(target)?
    {
        snapshots.delete(Some(&snapshot.id))?;
        snapshot.id
    } else {
        let target = clipped(target, 40);
        bail!("there is no snapshot `{target}`; `gate snapshots` lists them");
    };
    output::line(format!("Deleted snapshot {id}."));
    Ok(())
}
