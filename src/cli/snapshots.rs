//! `gate snapshots`

use anyhow::Result;
use serde_json::{Value, json};

use crate::domain::exit::Exit;
use crate::domain::text;
use crate::git::Repo;
use crate::sys::{clock, output};
use crate::undo::{Shelf, Snapshot};

/// List the work that gate saved before it was discarded, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  gate snapshots --json")]
pub struct Args {
    /// Print a JSON array, with every file of each snapshot
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (snapshots, unusable) = Shelf::of(&Repo::here()?).list();
    unusable.iter().for_each(output::warn);
    if args.json {
        output::json(&snapshots.iter().map(described).collect::<Vec<_>>())?;
    } else if snapshots.is_empty() {
        output::line(
            "No snapshots. gate takes one before an agent discards work in this repository.",
        );
    } else {
        let row = |snapshot: &Snapshot| {
            let label = text::clipped(&snapshot.label, 50);
            [
                snapshot.id.clone(),
                clock::local_text(snapshot.time),
                label,
                snapshot.summary(),
            ]
        };
        output::table(
            ["ID", "SAVED", "BEFORE", "HOLDS"],
            snapshots.iter().map(row),
        );
    }
    Ok(Exit::Fine)
}

fn described(snapshot: &Snapshot) -> Value {
    let state = &snapshot.state;
    let unsaved = state
        .unsaved
        .iter()
        .map(|it| json!({"path": it.path.0.to_string_lossy(), "reason": it.reason}));
    json!({
        "id": snapshot.id,
        "time": snapshot.time,
        "label": snapshot.label,
        "cause": state.cause,
        "ref": Shelf::reference(&snapshot.id),
        "worktree": state.worktree.as_ref().map(|top| top.0.to_string_lossy()),
        "branch": state.branch,
        "bytes": snapshot.bytes,
        "files": state.entries.iter().map(|entry| entry.path.0.to_string_lossy()).collect::<Vec<_>>(),
        "stashes": state.stashes,
        "branches": state.branches,
        "unsaved": unsaved.collect::<Vec<_>>(),
    })
}
