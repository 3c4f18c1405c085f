//! Snapshots of chosen paths, for a loop to go back to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::capture::{Occasion, take};
use super::change::{apply, differences};
use super::loss::{Held, Stake, first_few, name};
use super::shelf::Shelf;
use super::snapshot::{Cause, Entry, Snapshot, Unsaved, is_inside};
use super::worktree::{Worktree, narrowed};
use crate::git::Repo;
use crate::sys::{entry, paths};

/// Saves the working copy and the index of `paths`, or that they are missing, and gives the snapshot's id.
///
/// Paths are relative to the top, or absolute. A folder stands for what git tracks or would add in it; `.` is the top.
/// It fails rather than leave out a file that is too large.
pub fn checkpoint(repo: &Repo, paths: &[PathBuf], label: &str) -> Result<String> {
    let (worktree, scope) = (Worktree::open(repo.clone())?, relative(repo, paths)?);
    let files = files_in(&worktree, &scope)?;
    Ok(take_whole(
        &worktree,
        files,
        &Occasion {
            cause: Cause::Checkpoint,
            label,
            scope: &scope,
            restoring: None,
        },
    )?
    .id)
}

/// Makes `paths` what they were in a checkpoint, whatever they are now, and removes files made in them since.
///
/// What it overwrites is not saved: take a checkpoint first to keep that.
pub fn roll_back(repo: &Repo, id: &str, paths: &[PathBuf]) -> Result<()> {
    let (worktree, wanted) = (Worktree::open(repo.clone())?, relative(repo, paths)?);
    let snapshot = Shelf::of(repo).find(id)?;
    if wanted.is_empty() {
        return Ok(());
    }
    let entries = snapshot.select(&wanted)?;
    let saved: BTreeSet<PathBuf> = entries.iter().map(|entry| entry.path.0.clone()).collect();
    apply(&worktree, &snapshot, &differences(&worktree, entries)?)?;
    // Only now, with any `.gitignore` back as it was, does an ignored file not look like a new one.
    let new = files_in(&worktree, &wanted)?
        .into_iter()
        .filter(|path| !saved.contains(path) && snapshot.has_in_scope(path));
    apply(
        &worktree,
        &snapshot,
        &differences(&worktree, new.map(Entry::missing).collect())?,
    )
}

/// A snapshot of all of `files`, or an error.
pub(super) fn take_whole(
    worktree: &Worktree,
    files: BTreeSet<PathBuf>,
    occasion: &Occasion<'_>,
) -> Result<Snapshot> {
    // `./` keeps a name that starts with a colon from being read as pathspec magic.
    let dotted = files.iter().map(|file| Path::new(".").join(file));
    let present = dotted.filter(|file| entry::look(&worktree.repo.root, file).is_some());
    let listing = worktree
        .git(["check-ignore", "-z", "--stdin"])
        .input_paths(present)
        .output()?
        .stdout;
    let ignored: BTreeSet<PathBuf> = listing
        .split(|&byte| byte == 0)
        .map(|file| paths::lexical(&paths::from_bytes(file)))
        .collect();
    let mut stake = Stake::new(&worktree.repo);
    for file in files {
        let is_ignored = ignored.contains(&file);
        stake.hold(
            file,
            Held {
                is_work: true,
                is_ignored,
            },
        );
    }
    let snapshot = take(worktree, stake, occasion)?;
    if !snapshot.state.unsaved.is_empty() {
        let names: Vec<String> = snapshot
            .state
            .unsaved
            .iter()
            .map(Unsaved::to_string)
            .collect();
        bail!(
            "cannot save {}; move, commit or ignore it first",
            first_few(&names)
        );
    }
    Ok(snapshot)
}

fn relative(repo: &Repo, given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let inside = |path: &PathBuf| {
        let full = paths::lexical(&repo.root.join(path));
        let path = full.strip_prefix(&repo.root).unwrap_or(&full);
        ensure!(
            is_inside(path),
            "{} is not in the worktree {}",
            name(path),
            repo.root.display()
        );
        Ok(path.to_owned())
    };
    Ok(given
        .iter()
        .map(inside)
        .collect::<Result<BTreeSet<_>>>()?
        .into_iter()
        .collect())
}

/// The files that `scope` names, and those that git tracks or would add below it.
fn files_in(worktree: &Worktree, scope: &[PathBuf]) -> Result<BTreeSet<PathBuf>> {
    let is_dir = |path: &Path| {
        entry::look(&worktree.repo.root, path).is_some_and(|metadata| metadata.is_dir())
    };
    let named: BTreeSet<&Path> = scope.iter().map(PathBuf::as_path).collect();
    let listed = narrowed(
        worktree.git([
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ]),
        scope,
    )
    .paths()?;
    let below = listed
        .into_iter()
        .filter(|file| file.ancestors().any(|above| named.contains(above)));
    Ok(below
        .chain(scope.iter().cloned())
        .filter(|path| !is_dir(path))
        .collect())
}
