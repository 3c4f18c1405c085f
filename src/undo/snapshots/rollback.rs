//! Snapshots of chosen paths, for a loop to go back to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::capture::{Purpose, take_all};
use super::compare::{apply, differences};
use super::manifest::{Cause, Entry};
use super::pack;
use super::storage::Snapshots;
use crate::git::Repo;
use crate::git::unfiltered::Unfiltered;
use crate::sys::{entry, paths};
use crate::undo::names::name;
use crate::undo::store::is_inside_worktree;

/// Saves the working copy and the index of `paths`, or that they are missing, and gives an id.
///
/// Paths are absolute or from the top. A folder stands for what git tracks or would add in it.
/// It fails rather than leave out a file.
pub fn checkpoint(repo: &Repo, paths: &[PathBuf], label: &str) -> Result<String> {
    let git = Unfiltered::open(repo)?;
    let scope = relative(repo, paths)?;
    let purpose = Purpose {
        cause: Cause::Checkpoint,
        label,
        scope: &scope,
        restoring: None,
    };
    Ok(take_all(&git, files_in(&git, &scope)?, &purpose)?.id)
}

/// Makes `paths` what they were in a checkpoint, and removes files made in them since.
///
/// What it overwrites is not saved: take a checkpoint first to keep that.
pub fn roll_back(repo: &Repo, id: &str, paths: &[PathBuf]) -> Result<()> {
    let git = Unfiltered::open(repo)?;
    let wanted = relative(repo, paths)?;
    let snapshots = Snapshots::open(repo)?;
    let snapshot = snapshots
        .find(id)?
        .with_context(|| format!("there is no snapshot `{id}`; `gate snapshots` lists them"))?;
    if wanted.is_empty() {
        return Ok(());
    }
    let entries = snapshot.select(&wanted)?;
    let saved: BTreeSet<PathBuf> = entries.iter().map(|entry| entry.path.0.clone()).collect();
    pack::unpack(repo, &snapshots.blobs, &snapshot)?;
    apply(repo, &snapshots.blobs, &differences(&git, entries)?)?;

    // Only now, with any `.gitignore` back as it was, does an ignored file not look like a new one.
    let mut new_files = Vec::new();
    for path in files_in(&git, &wanted)? {
        if !saved.contains(&path) && snapshot.has_in_scope(&path) {
            new_files.push(Entry::missing(path));
        }
    }
    if new_files.is_empty() {
        return Ok(());
    }
    apply(repo, &snapshots.blobs, &differences(&git, new_files)?)
}

fn relative(repo: &Repo, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut inside = BTreeSet::new();
    for path in given {
        let full = paths::lexical(&repo.root.join(path));
        let path = full.strip_prefix(&repo.root).unwrap_or(&full);
        ensure!(
            is_inside_worktree(path),
            "{} is not in the worktree {}",
            name(path),
            repo.root.display()
        );
        inside.insert(path.to_owned());
    }
    Ok(inside.into_iter().collect())
}

/// The files that `scope` names, and those that git tracks or would add below it.
fn files_in(git: &Unfiltered, scope: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let named: BTreeSet<&Path> = scope.iter().map(PathBuf::as_path).collect();
    let mut files: BTreeSet<PathBuf> = scope.iter().cloned().collect();
    for file in git.unignored_files(scope)? {
        if file.ancestors().any(|folder| named.contains(folder)) {
            files.insert(file);
        }
    }
    files.retain(|path| !entry::look(&git.repo.root, path).is_some_and(|found| found.is_dir()));
    Ok(files)
}
