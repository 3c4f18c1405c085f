//! Brings files back from a snapshot, without overwriting what is newer unless it is told to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::capture::{Purpose, take_all};
use super::compare::{Difference, apply, differences};
use super::manifest::{Cause, Snapshot};
use super::storage::Snapshots;
use super::{pack, revive};
use crate::git::Repo;
use crate::git::objects::{self, Filters};
use crate::git::unfiltered::{Hidden, Unfiltered};
use crate::undo::request::Request;
use crate::undo::store::Kind;

#[derive(Debug, Default)]
pub struct Restored {
    /// The worktree that the files went to.
    pub root: PathBuf,
    pub files: Vec<PathBuf>,
    /// The stashes, branches and worktrees that came back, each as a phrase.
    pub revived: Vec<String>,
    /// Left alone, because they have changed since.
    pub newer: Vec<PathBuf>,
    /// Why files were left alone for an agent.
    pub refused: Vec<String>,
    /// The snapshot of what was overwritten by force.
    pub overwritten: Option<String>,
}

pub fn restore(here: &Repo, snapshot: &Snapshot, request: &Request<'_>) -> Result<Restored> {
    let entries = snapshot.select(request.paths)?;
    let snapshots = Snapshots::open(here)?;
    pack::unpack(here, &snapshots.blobs, snapshot)?;
    let mut restored = Restored::default();
    let repo = if snapshot.state.worktree == snapshots.worktree {
        here.clone()
    } else {
        revive::worktree(here, snapshot, request, &mut restored.revived)?
    };
    restored.root.clone_from(&repo.root);
    let git = Unfiltered::open(&repo)?;
    if request.paths.is_empty() {
        let revived = revive::branches_and_stashes(&git, snapshot, request)?;
        restored.revived.extend(revived);
    }

    let mut changes = differences(&git, entries)?;
    let mut kept = BTreeSet::new();
    let files: Vec<PathBuf> = changes.iter().map(|it| repo.root.join(it.path())).collect();
    for (file, reason) in request.refusals(&files) {
        kept.insert(file.strip_prefix(&repo.root)?.to_owned());
        restored.refused.push(reason);
    }
    let mut newer = newer_files(&git, &snapshots, snapshot, &changes)?;
    newer.retain(|path| !kept.contains(path));
    if !request.force {
        restored.newer.extend(newer.iter().cloned());
        kept.extend(newer);
    } else if !newer.is_empty() {
        let purpose = Purpose {
            cause: Cause::Restore,
            label: &format!("gate restore --force {}", snapshot.id),
            scope: &[],
            restoring: Some(&snapshot.id),
        };
        let files = changes.iter().map(|change| change.path().to_owned());
        restored.overwritten = Some(take_all(&git, files, &purpose)?.id);
    }

    // A file cannot come back while something that stays is in its way, above it or below it.
    let above_kept: BTreeSet<&Path> = kept.iter().flat_map(|path| path.ancestors()).collect();
    changes.retain(|change| {
        let is_below_kept = change.path().ancestors().any(|path| kept.contains(path));
        !is_below_kept && !above_kept.contains(change.path())
    });
    apply(&repo, &snapshots.blobs, &changes)?;
    restored.files = changes.iter().map(|it| it.path().to_owned()).collect();
    if request.paths.is_empty() && kept.is_empty() && !changes.is_empty() {
        restored.revived.extend(revive::merge(&repo, snapshot)?);
    }
    Ok(restored)
}

/// The paths whose content was neither committed nor staged when the snapshot was taken, and that
/// the discard did not put there.
fn newer_files(
    git: &Unfiltered,
    snapshots: &Snapshots,
    snapshot: &Snapshot,
    changes: &[Difference],
) -> Result<BTreeSet<PathBuf>> {
    let repo = &git.repo;
    let mut trees = Vec::new();
    for commit in snapshot.state.head.iter().chain(&snapshot.state.sources) {
        // If git has deleted the commit since, more files count as newer, which loses nothing.
        trees.extend(objects::files_in(repo, commit));
    }
    let is_old = |change: &Difference, id: &String| {
        let mut committed = trees.iter().filter_map(|tree| tree.get(change.path()));
        let mut staged = change.wanted.index.stages.iter();
        committed.any(|file| file.id == *id) || staged.any(|stage| stage.object == *id)
    };
    let unstaged = unstaged_files(git)?;
    let as_restored = as_restored(git, snapshots, snapshot)?;

    let mut newer = BTreeSet::new();
    let mut to_hash = Vec::new();
    for change in changes {
        let path = change.path();
        let stages = &change.index.stages;
        if as_restored.contains(path) {
            continue;
        }
        if !stages.iter().all(|stage| is_old(change, &stage.object)) {
            newer.insert(path.to_owned());
            continue;
        }
        let Some(found) = change.found else {
            continue;
        };
        let is_as_staged = !stages.is_empty() && !unstaged.contains(path);
        // Checking out a file from `git add -N` empties it.
        let is_as_intended = change.index.intent_to_add && found.size == 0;
        if !change.copy_differs || is_as_staged || is_as_intended {
            continue;
        }
        if found.kind == Kind::Link {
            newer.insert(path.to_owned());
        } else {
            to_hash.push(change);
        }
    }
    let paths: Vec<&Path> = to_hash.iter().map(|change| change.path()).collect();
    let ids = objects::hash_files(repo, &paths, Filters::Apply)?;
    for (change, id) in to_hash.into_iter().zip(ids) {
        if !is_old(change, &id) {
            newer.insert(change.path().to_owned());
        }
    }
    Ok(newer)
}

fn unstaged_files(git: &Unfiltered) -> Result<BTreeSet<PathBuf>> {
    let root = &git.repo.root;
    let mut files = BTreeSet::from_iter(git.hidden_edits(root, &[], Hidden::SkipWorktree)?);
    for edit in git.edits(root, &[])? {
        if edit.is_unstaged {
            files.insert(edit.path);
        }
    }
    Ok(files)
}

/// For a snapshot of what a forced restore overwrote: the paths still as that restore left them.
fn as_restored(
    git: &Unfiltered,
    snapshots: &Snapshots,
    snapshot: &Snapshot,
) -> Result<BTreeSet<PathBuf>> {
    let mut paths = BTreeSet::new();
    if let Some(id) = &snapshot.state.restoring
        && let Ok(Some(restored)) = snapshots.find(id)
    {
        let entries = restored.state.entries;
        paths.extend(entries.iter().map(|entry| entry.path.0.clone()));
        for change in differences(git, entries)? {
            paths.remove(change.path());
        }
    }
    Ok(paths)
}
