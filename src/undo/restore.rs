//! Brings files back from a snapshot, without overwriting what is newer unless it is told to.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::checkpoint::take_whole;
use super::loss::name;
use super::quoting::{quote, spelled};
use super::revive;
use super::shelf::Shelf;
use super::snapshot::{Cause, Entry, Index, Name, Snapshot, WorkingCopy};
use super::worktree::Worktree;
use crate::domain::text;
use crate::sys::entry::{self, Form};
use crate::sys::repo::Repo;

/// Says why the caller may not change a file, given by its absolute path.
pub type Objection<'a> = &'a dyn Fn(&Path) -> Option<String>;

pub struct Request<'a> {
    /// Relative to the top. With none, everything comes back, stashes and branches too.
    pub paths: &'a [PathBuf],
    pub force: bool,
    /// Set when an agent asks.
    pub objection: Option<Objection<'a>>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    /// The worktree that the files went to.
    pub root: PathBuf,
    pub restored: Vec<PathBuf>,
    /// What was done for stashes, branches and worktrees, each as a phrase.
    pub revived: Vec<String>,
    /// Left alone, because they have changed since.
    pub newer: Vec<PathBuf>,
    /// The objections, each about something left alone.
    pub refused: Vec<String>,
    /// The snapshot of what was overwritten by force.
    pub overwritten: Option<String>,
}

pub fn restore(repo: &Repo, snapshot: &Snapshot, request: &Request<'_>) -> Result<Outcome> {
    let entries = select(snapshot, request.paths)?;
    let mut outcome = Outcome::default();
    let worktree = revive::worktree(repo, snapshot, request, &mut outcome)?;
    outcome.root.clone_from(&worktree.repo.root);
    if request.paths.is_empty() {
        revive::history(&worktree, snapshot, request, &mut outcome)?;
    }
    let mut changes = differences(&worktree, entries)?;
    let mut left = BTreeSet::new();
    for path in changes.iter().map(Change::path) {
        if let Some(objection) = request.objection.and_then(|objection| objection(&outcome.root.join(path))) {
            outcome.refused.push(objection);
            left.insert(path.to_owned());
        }
    }
    let newer: BTreeSet<PathBuf> = newer(&worktree, snapshot, &changes)?.difference(&left).cloned().collect();
    if !request.force {
        outcome.newer.extend(newer.iter().cloned());
        left.extend(newer);
    } else if !newer.is_empty() {
        let (files, label) =
            (changes.iter().map(|change| change.path().to_owned()), format!("gate restore --force {}", snapshot.id));
        outcome.overwritten = Some(take_whole(&worktree, files.collect(), Cause::Restore, &[], &label)?.id);
    }
    // A file cannot come back while something that stays is in its way.
    changes
        .retain(|change| !left.iter().any(|left| left.starts_with(change.path()) || change.path().starts_with(left)));
    apply(&worktree, snapshot, &changes)?;
    outcome.restored.extend(changes.iter().map(|change| change.path().to_owned()));
    if request.paths.is_empty() && left.is_empty() && !changes.is_empty() {
        revive::merge(&worktree, snapshot, &mut outcome)?;
    }
    Ok(outcome)
}

/// A path that is not as it was saved.
pub(super) struct Change {
    wanted: Entry,
    /// What is on disk, if it is a file or a link.
    form: Option<Form>,
    index: Index,
    copy_differs: bool,
}

impl Change {
    fn path(&self) -> &Path {
        &self.wanted.path.0
    }
}

/// The entries at or below `paths`, or all of them.
pub(super) fn select(snapshot: &Snapshot, paths: &[PathBuf]) -> Result<Vec<Entry>> {
    let state = &snapshot.state;
    for path in paths {
        let is_held = state.entries.iter().any(|entry| entry.path.0.starts_with(path));
        if !is_held && !state.scope.iter().any(|top| path.starts_with(&top.0)) {
            match state.unsaved.iter().find(|unsaved| unsaved.path.0.starts_with(path)) {
                Some(unsaved) => bail!("snapshot {} lacks {unsaved}", snapshot.id),
                None => bail!(
                    "snapshot {} does not hold {}; `gate snapshots --json` lists its files",
                    snapshot.id,
                    name(path)
                ),
            }
        }
    }
    let is_wanted = |entry: &&Entry| paths.is_empty() || paths.iter().any(|path| entry.path.0.starts_with(path));
    Ok(state.entries.iter().filter(is_wanted).cloned().collect())
}

/// What must change for `entries` to hold. Whatever is in a file's way counts as an entry that should be missing.
pub(super) fn differences(worktree: &Worktree, entries: Vec<Entry>) -> Result<Vec<Change>> {
    let root = &worktree.repo.root;
    let mut wanted: BTreeMap<PathBuf, Entry> = entries.into_iter().map(|entry| (entry.path.0.clone(), entry)).collect();
    let files = wanted.values().filter(|entry| entry.copy.is_some());
    for path in files.flat_map(|entry| in_the_way(root, &entry.path.0)).collect::<Vec<_>>() {
        wanted.entry(path.clone()).or_insert(Entry { path: Name(path), copy: None, index: Index::default() });
    }
    let mut index = worktree.index(&wanted.keys().cloned().collect::<Vec<_>>())?;
    let compare = |(path, wanted): (PathBuf, Entry)| {
        let form = entry::look(root, &path).as_ref().and_then(Form::of);
        let is_same = |copy: &WorkingCopy| {
            let digest = || entry::read(&root.join(&path), copy.form).map(|bytes| text::digest([bytes]));
            form == Some(copy.form) && digest().is_ok_and(|digest| digest == copy.digest)
        };
        let copy_differs = !wanted.copy.as_ref().map_or(form.is_none(), is_same);
        let index = index.remove(&path).unwrap_or_default();
        (copy_differs || index != wanted.index).then_some(Change { wanted, form, index, copy_differs })
    };
    Ok(wanted.into_iter().filter_map(compare).collect())
}

fn in_the_way(root: &Path, path: &Path) -> Vec<PathBuf> {
    if let Some(parent) = entry::blocking_parent(root, path) {
        return vec![parent.to_owned()];
    }
    let is_dir = |path: &Path| root.join(path).symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
    let (mut folders, mut files) = (Vec::from_iter(is_dir(path).then(|| path.to_owned())), Vec::new());
    while let Some(folder) = folders.pop() {
        let inside = fs::read_dir(root.join(&folder)).into_iter().flatten().flatten();
        for path in inside.filter(|entry| entry.file_name() != ".git").map(|entry| folder.join(entry.file_name())) {
            if is_dir(&path) { folders.push(path) } else { files.push(path) }
        }
    }
    files
}

/// The paths that hold something made since the snapshot: content that was neither committed nor staged then, and
/// that the discard did not put there.
fn newer(worktree: &Worktree, snapshot: &Snapshot, changes: &[Change]) -> Result<BTreeSet<PathBuf>> {
    let bases = snapshot.state.head.iter().chain(&snapshot.state.sources);
    let trees = bases.map(|commit| worktree.tree(commit)).collect::<Result<Vec<_>>>()?;
    let is_old = |change: &Change, object: &str| {
        change.wanted.index.stages.iter().any(|stage| stage.object == object)
            || trees.iter().any(|tree| tree.get(change.path()).is_some_and(|blob| blob == object))
    };
    let edited = worktree.changes(&worktree.repo.root, &[])?.into_iter().filter(|status| status.unstaged != b' ');
    let edited: BTreeSet<PathBuf> = edited.map(|status| status.path).collect();
    let (mut newer, mut to_hash) = (BTreeSet::new(), Vec::new());
    for change in changes {
        let is_as_staged = !change.index.stages.is_empty() && !edited.contains(change.path());
        let is_in_doubt = change.copy_differs && change.form.is_some() && !is_as_staged;
        if !change.index.stages.iter().all(|stage| is_old(change, &stage.object))
            || (is_in_doubt && change.form == Some(Form::Link))
        {
            newer.insert(change.path().to_owned());
        } else if is_in_doubt {
            to_hash.push(change);
        }
    }
    let names: String = to_hash.iter().map(|change| quote(change.path()) + "\n").collect();
    let objects = worktree.converting_git(["hash-object", "--stdin-paths"]).input(names).text()?;
    let hashed = to_hash.into_iter().zip(objects.lines());
    newer.extend(hashed.filter(|(change, object)| !is_old(change, object)).map(|(change, _)| change.path().to_owned()));
    Ok(newer)
}

/// Reads all the content first and writes the index next, so that damage or a locked index stops it before it starts.
pub(super) fn apply(worktree: &Worktree, snapshot: &Snapshot, changes: &[Change]) -> Result<()> {
    let root = &worktree.repo.root;
    let differing = changes.iter().filter(|change| change.copy_differs);
    let writes: Vec<(&Path, &WorkingCopy)> =
        differing.clone().filter_map(|change| Some((change.path(), change.wanted.copy.as_ref()?))).collect();
    let contents =
        contents(worktree, snapshot, &writes).with_context(|| format!("snapshot {} is damaged", snapshot.id))?;
    let restaged: Vec<&Change> = changes.iter().filter(|change| change.index != change.wanted.index).collect();
    write_index(worktree, &restaged)?;
    for path in differing.filter(|change| change.wanted.copy.is_none()).map(Change::path) {
        entry::remove(root, path).with_context(|| format!("cannot remove {}", name(path)))?;
    }
    for ((path, copy), content) in writes.into_iter().zip(contents) {
        ensure!(entry::blocking_parent(root, path).is_none(), "cannot write {}: a file is in its way", name(path));
        // An empty folder may be left where the file was.
        let _ = fs::remove_dir(root.join(path));
        entry::write(&root.join(path), copy.form, &content).with_context(|| format!("cannot write {}", name(path)))?;
    }
    let promised = restaged.iter().filter(|change| change.wanted.index.intent_to_add && change.wanted.copy.is_some());
    let promised: Vec<&Path> = promised.map(|change| change.path()).collect();
    if !promised.is_empty() {
        let add = worktree.git(["add", "--intent-to-add", "--force", "--pathspec-from-file=-", "--pathspec-file-nul"]);
        add.literal().input_paths(promised).run()?;
    }
    if !changes.is_empty() {
        // Its exit code only says whether files differ from the index.
        worktree.converting_git(["update-index", "-q", "--unmerged", "--refresh"]).succeeds()?;
    }
    Ok(())
}

fn write_index(worktree: &Worktree, changes: &[&Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    let removal = worktree.git(["update-index", "-z", "--force-remove", "--stdin"]);
    removal
        .input(changes.iter().flat_map(|change| [spelled(change.path()), vec![0]].concat()).collect::<Vec<u8>>())
        .run()?;
    let mut records = Vec::new();
    for change in changes {
        for stage in &change.wanted.index.stages {
            records.extend(format!("{} {} {}\t", stage.mode, stage.object, stage.number).into_bytes());
            records.extend(spelled(change.path()));
            records.push(0);
        }
    }
    worktree.git(["update-index", "-z", "--index-info"]).input(records).run()
}

fn contents(worktree: &Worktree, snapshot: &Snapshot, copies: &[(&Path, &WorkingCopy)]) -> Result<Vec<Vec<u8>>> {
    let blobs: String = copies.iter().filter_map(|(_, copy)| Some(format!("{}\n", copy.blob.as_ref()?))).collect();
    let batch = worktree.git(["cat-file", "--batch=%(objectsize)"]).input(blobs).bytes()?;
    let (mut batch, shelf) = (batch.as_slice(), Shelf::of(&worktree.repo));
    let mut read = |copy: &WorkingCopy| -> Option<Vec<u8>> {
        if copy.blob.is_none() {
            return fs::read(shelf.file(&snapshot.id, &copy.digest)).ok();
        }
        let (mut size, mut content) = (String::new(), Vec::new());
        batch.read_line(&mut size).ok()?;
        batch.by_ref().take(size.trim_end().parse().ok()?).read_to_end(&mut content).ok()?;
        batch = batch.strip_prefix(b"\n")?;
        Some(content)
    };
    let checked = |(path, copy): &(&Path, &WorkingCopy)| {
        let content = read(copy).filter(|content| text::digest([content]) == copy.digest);
        content.with_context(|| format!("the content of {} is gone", name(path)))
    };
    copies.iter().map(checked).collect()
}
