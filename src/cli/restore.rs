//! `gate restore`

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::checkpoints;
use crate::domain::exit::Exit;
use crate::domain::patterns::PathPatterns;
use crate::domain::secrets::SECRETS;
use crate::domain::text::one_line;
use crate::git::Repo;
use crate::sys::{env, output, paths};
use crate::undo::calls::{Entry, History, Project, Selection};
use crate::undo::{self, Request, Restored, Saved, Snapshot, Snapshots, file_list};

/// A shorter operand is never taken for an id.
const MIN_ID_DIGITS: usize = 4;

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

enum Source {
    Snapshot(Box<Snapshot>),
    Call(Selection),
}

/// Everything that there is to restore from.
struct Sources<'a> {
    root: &'a Path,
    snapshots: Option<Snapshots>,
    history: History,
    agent: Option<&'a str>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.force {
        super::require_human("restore --force")?;
    }
    let cwd = env::cwd()?;
    let repo = Repo::around(&cwd);
    let project = Project::around(&cwd);
    let agent = checkpoints::agent_session();
    let sources = Sources {
        root: repo.as_ref().map_or(&project.root, |repo| &repo.root),
        snapshots: repo.as_ref().map(Snapshots::open).transpose()?,
        // A snapshot must come back even where the checkpoints cannot be reached.
        history: checkpoints::history(&project).unwrap_or_default(),
        agent: agent.as_deref(),
    };
    let (source, full_paths) = sources.choose(&cwd, &args.operands)?;
    let mut request = Request {
        paths: &full_paths,
        force: args.force,
        judge: None,
    };
    let snapshot = match source {
        Source::Snapshot(snapshot) => snapshot,
        Source::Call(selection) => {
            let report = super::undo::reverse(&cwd, sources.agent, request, |_| Ok(selection))?;
            return Ok(report.print());
        }
    };
    let paths = sources.relative(&full_paths)?;
    let judge = |files: &[PathBuf]| crate::hook::refused_edits(&cwd, files);
    request.paths = &paths;
    if agent.is_some() {
        request.judge = Some(&judge);
    }
    let restored = undo::restore(&Repo::here()?, &snapshot, &request)?;
    Ok(report(sources.root, &snapshot, &request, &restored))
}

impl Sources<'_> {
    /// The first operand is an id if one starts with it. The rest are given as absolute paths.
    fn choose(&self, cwd: &Path, operands: &[PathBuf]) -> Result<(Source, Vec<PathBuf>)> {
        let full = |operands: &[PathBuf]| -> Vec<PathBuf> {
            let paths = operands
                .iter()
                .map(|path| paths::real_entry(&cwd.join(path)));
            paths.collect()
        };
        if let Some((first, rest)) = operands.split_first()
            && let Some(source) = self.with_id(&first.to_string_lossy())?
        {
            return Ok((source, full(rest)));
        }
        let paths = full(operands);
        match (self.newest(&paths)?, operands) {
            (Some(source), _) => Ok((source, paths)),
            (None, []) => bail!("there is no snapshot of this worktree to restore"),
            (None, [one]) => bail!(
                "no snapshot has the id or the path `{}`; `gate snapshots` lists them",
                one.display()
            ),
            (None, _) => {
                bail!("no snapshot has that id, or all of those paths; `gate snapshots` lists them")
            }
        }
    }

    fn with_id(&self, prefix: &str) -> Result<Option<Source>> {
        if prefix.len() < MIN_ID_DIGITS {
            return Ok(None);
        }
        if let Some(snapshots) = &self.snapshots
            && let Some(snapshot) = snapshots.find(prefix)?
        {
            return Ok(Some(Source::Snapshot(Box::new(snapshot))));
        }
        let entry = self.history.find(prefix)?;
        Ok(entry.map(|entry| Source::Call(Selection::of(entry))))
    }

    /// A snapshot goes before the calls, unless a later one deleted one of the paths, or a secret.
    fn newest(&self, paths: &[PathBuf]) -> Result<Option<Source>> {
        let call = self.history.last_with(self.agent, paths);
        let snapshot = match (&self.snapshots, self.relative(paths)) {
            (Some(snapshots), Ok(relative)) => snapshots.latest(&relative)?,
            (_, Err(outside)) if call.is_none() => return Err(outside),
            _ => None,
        };
        let Some(snapshot) = snapshot else {
            return Ok(call.map(|entry| Source::Call(Selection::of(entry))));
        };
        for entry in self.history.calls(self.agent) {
            let is_later = entry.time > snapshot.time && entry.label != snapshot.label;
            if is_later && deletes_wanted(entry, paths) {
                return Ok(Some(Source::Call(Selection::of(entry))));
            }
        }
        Ok(Some(Source::Snapshot(Box::new(snapshot))))
    }

    fn relative(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let mut relative = Vec::new();
        for path in paths {
            let Ok(inside) = path.strip_prefix(self.root) else {
                let problem = format!("{} is outside {}", path.display(), self.root.display());
                return Err(Exit::Refused.because(problem));
            };
            relative.push(inside.to_owned());
        }
        Ok(relative)
    }
}

/// A call that stays open also gathers what happens meanwhile. If it wrote a file before the file was deleted, it has
/// only an older version than the snapshot, or none.
fn deletes_wanted(entry: &Entry, paths: &[PathBuf]) -> bool {
    let mut seen = HashSet::new();
    let mut deleted = Vec::new();
    for change in &entry.files {
        let is_first = seen.insert(&change.path.0);
        if is_first && change.is_deletion() {
            deleted.push(&change.path.0);
        }
    }
    if paths.is_empty() {
        let secrets = PathPatterns::new(SECRETS);
        return deleted.iter().any(|path| secrets.covers(path));
    }
    paths.iter().all(|path| deleted.contains(&path))
}

fn report(root: &Path, snapshot: &Snapshot, request: &Request<'_>, restored: &Restored) -> Exit {
    let id = &snapshot.id;
    let mut done = restored.revived.clone();
    if !restored.files.is_empty() {
        let mut files = file_list(root, &restored.files);
        if restored.root != root {
            files += &format!(" in {}", restored.root.display());
        }
        done.push(files);
    }
    for what in &done {
        let verb = output::styled(output::GOOD, "Restored");
        output::line(format!("{verb} {}", one_line(what)));
    }
    if let Some(overwritten) = &restored.overwritten {
        output::line(format!(
            "What it overwrote is saved; undo with `gate restore {overwritten}`."
        ));
    }
    if request.paths.is_empty() && !snapshot.state.unsaved.is_empty() {
        let unsaved = Saved {
            ids: Vec::new(),
            unsaved: snapshot.state.unsaved.clone(),
        };
        warn(&unsaved.to_string());
    }
    if !restored.newer.is_empty() {
        let newer = file_list(root, &restored.newer);
        warn(&format!("Kept {newer} with newer changes."));
        let who = match request.judge {
            Some(_) => "ask the user to run this again",
            None => "run this again",
        };
        output::note(format!(
            "To overwrite them, {who} with --force; they are saved first."
        ));
    }
    for reason in &restored.refused {
        warn(&format!("Not restored: {reason}"));
    }
    if !restored.refused.is_empty() {
        output::note(format!(
            "Ask the user to run `gate restore {id}` in a terminal of their own."
        ));
        return Exit::Refused;
    }
    if !restored.newer.is_empty() {
        return Exit::Failed;
    }
    if done.is_empty() {
        output::line(format!(
            "Nothing to restore: it is all as in snapshot {id}."
        ));
    }
    Exit::Fine
}

fn warn(line: &str) {
    output::note(output::styled(output::WARNING, one_line(line)));
}
