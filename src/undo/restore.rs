//! Brings files back from a snapshot, without overwriting what is newer unless it is told to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::capture::Occasion;
use super::change::{Change, apply, differences};
use super::checkpoint::take_whole;
use super::revive;
use super::shelf::Shelf;
use super::snapshot::{Cause, Snapshot};
use super::worktree::Worktree;
use crate::git::Repo;
use crate::sys::entry::{self, Form};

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
    let entries = snapshot.select(request.paths)?;
    let mut outcome = Outcome::default();
    let worktree = revive::worktree(repo, snapshot, request, &mut outcome)?;
    outcome.root.clone_from(&worktree.repo.root);
    if request.paths.is_empty() {
        revive::history(&worktree, snapshot, request, &mut outcome)?;
    }
    let mut changes = differences(&worktree, entries)?;
    let mut left = BTreeSet::new();
    for path in changes.iter().map(Change::path) {
        if let Some(objection) = request
            .objection
            .and_then(|objection| objection(&outcome.root.join(path)))
        {
            outcome.refused.push(objection);
            left.insert(path.to_owned());
        }
    }
    let newer: BTreeSet<PathBuf> = newer(&worktree, snapshot, &changes)?
        .difference(&left)
        .cloned()
        .collect();
    if !request.force {
        outcome.newer.extend(newer.iter().cloned());
        left.extend(newer);
    } else if !newer.is_empty() {
        let label = format!("gate restore --force {}", snapshot.id);
        let occasion = Occasion {
            cause: Cause::Restore,
            label: &label,
            scope: &[],
            restoring: Some(&snapshot.id),
        };
        let files = changes
            .iter()
            .map(|change| change.path().to_owned())
            .collect();
        outcome.overwritten = Some(take_whole(&worktree, files, &occasion)?.id);
    }
    // A file cannot come back while something that stays is in its way, above it or below it.
    let above_left: BTreeSet<&Path> = left.iter().flat_map(|path| path.ancestors()).collect();
    changes.retain(|change| {
        !above_left.contains(change.path())
            && !change.path().ancestors().any(|it| left.contains(it))
    });
    apply(&worktree, snapshot, &changes)?;
    outcome
        .restored
        .extend(changes.iter().map(|change| change.path().to_owned()));
    if request.paths.is_empty() && left.is_empty() && !changes.is_empty() {
        revive::merge(&worktree, snapshot, &mut outcome)?;
    }
    Ok(outcome)
}

/// The paths that hold something made since the snapshot: content that was neither committed nor staged then, and
/// that the discard did not put there.
fn newer(
    worktree: &Worktree,
    snapshot: &Snapshot,
    changes: &[Change],
) -> Result<BTreeSet<PathBuf>> {
    let bases = snapshot.state.head.iter().chain(&snapshot.state.sources);
    let trees = bases
        .map(|commit| worktree.tree(commit))
        .collect::<Result<Vec<_>>>()?;
    let is_old = |change: &Change, object: &str| {
        change
            .wanted
            .index
            .stages
            .iter()
            .any(|stage| stage.object == object)
            || trees
                .iter()
                .any(|tree| tree.get(change.path()).is_some_and(|blob| blob == object))
    };
    let edited = worktree
        .changes(&worktree.repo.root, &[])?
        .into_iter()
        .filter(|status| status.unstaged != b' ');
    let skipped = worktree.hidden_edits(&worktree.repo.root, &[], b"Ss")?;
    let edited: BTreeSet<PathBuf> = edited.map(|status| status.path).chain(skipped).collect();
    let (mut newer, mut to_hash) = (BTreeSet::new(), Vec::new());
    let as_restored = as_restored(worktree, snapshot)?;
    for change in changes
        .iter()
        .filter(|change| !as_restored.contains(change.path()))
    {
        // Checking out a file from `git add -N` empties it.
        let is_empty =
            || entry::look(&worktree.repo.root, change.path()).is_some_and(|file| file.len() == 0);
        let is_as_promised = change.index.intent_to_add && is_empty();
        let is_as_staged = !change.index.stages.is_empty() && !edited.contains(change.path());
        let is_in_doubt =
            change.copy_differs && change.form.is_some() && !is_as_staged && !is_as_promised;
        if !change
            .index
            .stages
            .iter()
            .all(|stage| is_old(change, &stage.object))
            || (is_in_doubt && change.form == Some(Form::Link))
        {
            newer.insert(change.path().to_owned());
        } else if is_in_doubt {
            to_hash.push(change);
        }
    }
    let objects = worktree.blobs_of(to_hash.iter().map(|change| change.path()))?;
    let hashed = to_hash.into_iter().zip(objects);
    newer.extend(
        hashed
            .filter(|(change, object)| !is_old(change, object))
            .map(|(change, _)| change.path().to_owned()),
    );
    Ok(newer)
}

/// For a snapshot of what a forced restore overwrote: the paths that are still as that restore left them.
fn as_restored(worktree: &Worktree, snapshot: &Snapshot) -> Result<BTreeSet<PathBuf>> {
    let restored = snapshot
        .state
        .restoring
        .as_ref()
        .and_then(|id| Shelf::of(&worktree.repo).find(id).ok());
    let Some(entries) = restored.map(|restored| restored.state.entries) else {
        return Ok(BTreeSet::new());
    };
    let mut paths: BTreeSet<PathBuf> = entries.iter().map(|entry| entry.path.0.clone()).collect();
    for change in differences(worktree, entries)? {
        paths.remove(change.path());
    }
    Ok(paths)
}
