//! `gate diff`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde_json::json;

use super::checkpoints;
use crate::domain::exit::Exit;
use crate::domain::text::{one_line, printable};
use crate::sys::{env, output};
use crate::undo::calls::{Project, Selection};
use crate::undo::diff::{self, FileDiff, Hidden, Status};

/// Show what an agent's call or turn changed
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  gate diff\n  gate diff --turn --stat\n  gate diff 3fa9c01e")]
pub struct Args {
    /// An id from `gate snapshots` [default: the call that `gate undo` would reverse]
    id: Option<String>,
    /// Show everything since the last prompt
    #[arg(long, conflicts_with = "id")]
    turn: bool,
    /// Only count each file's lines
    #[arg(long)]
    stat: bool,
    /// Print a JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let cwd = env::cwd()?;
    let project = Project::around(&cwd);
    let agent = checkpoints::agent_session();
    let history = checkpoints::history(&project)?;
    let selection = checkpoints::select(&history, args.id.as_deref(), args.turn, agent.as_deref())?;
    let entry = selection.merged();
    let mut secrets = BTreeMap::new();
    if agent.is_some() {
        // An earlier call may have moved a secret to a harmless name.
        let mut holders = history.holders(&entry);
        for path in entry.paths() {
            holders.entry(path).or_default();
        }
        let paths: Vec<PathBuf> = holders.keys().cloned().collect();
        for path in crate::hook::secret_files(&cwd, &paths) {
            secrets.extend(holders.remove_entry(&path));
        }
    }
    let mut files = diff::of_entry(&project, &entry, &secrets);
    if args.stat {
        for file in &mut files {
            file.patch = None;
        }
    }
    let git = entry.git.summary();
    if args.json {
        output::json(&json!({"calls": calls(&selection), "files": files, "git": git}))?;
        return Ok(Exit::Fine);
    }

    for entry in &selection.entries {
        output::line(output::styled(output::STRONG, checkpoints::describe(entry)));
    }
    if !git.is_empty() {
        output::line(one_line(&format!("Changed in git: {}", git.join(", "))));
    }
    if !args.stat {
        files.iter().for_each(print_patch);
    } else if !files.is_empty() {
        output::table(["FILE", "CHANGE", "LINES"], files.iter().map(stat_row));
    }
    Ok(Exit::Fine)
}

fn calls(selection: &Selection) -> Vec<serde_json::Value> {
    let mut calls = Vec::new();
    for entry in &selection.entries {
        calls.push(json!({
            "id": entry.id,
            "time": entry.time,
            "session": entry.session,
            "label": entry.label,
        }));
    }
    calls
}

fn stat_row(file: &FileDiff) -> [String; 3] {
    let status = match file.status {
        Status::Added => "added",
        Status::Modified => "modified",
        Status::Deleted => "deleted",
    };
    let lines = match file.hidden {
        Some(hidden) => why_hidden(hidden).to_owned(),
        None => format!("+{} -{}", file.added, file.removed),
    };
    [file.path.clone(), status.to_owned(), lines]
}

fn why_hidden(hidden: Hidden) -> &'static str {
    match hidden {
        Hidden::Secret => "a secret, not shown",
        Hidden::Binary => "binary",
        Hidden::NotSaved => "not saved",
    }
}

fn print_patch(file: &FileDiff) {
    let path = one_line(&file.path);
    for (mark, side, mode) in [("---", "a", &file.old_mode), ("+++", "b", &file.new_mode)] {
        let header = match mode {
            Some(_) => format!("{mark} {side}/{}", path.trim_start_matches('/')),
            None => format!("{mark} /dev/null"),
        };
        output::line(output::styled(output::STRONG, header));
    }
    if let (Some(old), Some(new)) = (&file.old_mode, &file.new_mode)
        && old != new
    {
        output::line(format!("(mode {old} to {new})"));
    }
    if let Some(hidden) = file.hidden {
        output::line(format!("({})", why_hidden(hidden)));
    }
    for line in file.patch.as_deref().unwrap_or_default().lines() {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => output::FAINT,
            _ => Style::new(),
        };
        output::line(output::styled(style, printable(line)));
    }
}
