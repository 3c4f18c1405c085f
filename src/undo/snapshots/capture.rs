//! Takes a snapshot. Bytes are copied from the disk, so nothing converts them.

use std::fmt;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::manifest::{Cause, Entry, Reason, Snapshot, State, Unsaved};
use super::pack;
use super::storage::Snapshots;
use crate::domain::text;
use crate::git::unfiltered::Unfiltered;
use crate::git::{branches, refs};
use crate::sys::{clock, files};
use crate::undo::forecast::{Loss, WorktreeLoss, Worth};
use crate::undo::names::{first_few, name};
use crate::undo::store::{Blobs, Limits, RelativePath, Version, is_inside_worktree};

/// A hook must answer in time. A loop's checkpoint has no such limit.
const MAX_DISCARDED_FILES: usize = 50_000;

/// It is shown as whole sentences.
#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// One for each worktree in which something was saved.
    pub ids: Vec<String>,
    pub unsaved: Vec<Unsaved>,
}

/// Why a snapshot is taken.
pub struct Purpose<'a> {
    pub cause: Cause,
    pub label: &'a str,
    pub scope: &'a [PathBuf],
    pub restoring: Option<&'a str>,
}

/// Saves what the discards of one command would destroy. `label` is the command.
pub fn save(losses: &[Loss], label: &str) -> Result<Saved> {
    let purpose = Purpose {
        cause: Cause::Discard,
        label,
        scope: &[],
        restoring: None,
    };
    let mut saved = Saved::default();
    for loss in Loss::by_worktree(losses) {
        // The snapshot would be deleted with the repository.
        if loss.repositories.contains(&loss.repo.root) {
            saved.unsaved.push(Unsaved {
                path: RelativePath(loss.repo.root),
                reason: Reason::Repository,
            });
            continue;
        }
        let snapshot = take(&Unfiltered::open(&loss.repo)?, loss, &purpose)?;
        if !snapshot.state.is_empty() {
            saved.ids.push(snapshot.id);
        }
        saved.unsaved.extend(snapshot.state.unsaved);
    }
    Ok(saved)
}

/// A snapshot of all of `files`, or an error.
pub fn take_all(
    git: &Unfiltered,
    files: impl IntoIterator<Item = PathBuf>,
    purpose: &Purpose<'_>,
) -> Result<Snapshot> {
    let mut loss = WorktreeLoss::new(&git.repo);
    for file in files {
        loss.add_file(file, Worth::Work);
    }
    let snapshot = take(git, loss, purpose)?;
    let unsaved = &snapshot.state.unsaved;
    if !unsaved.is_empty() {
        bail!(
            "cannot save {}; move, commit or ignore it, or raise `[undo] keep`",
            list(unsaved)
        );
    }
    Ok(snapshot)
}

fn take(git: &Unfiltered, loss: WorktreeLoss, purpose: &Purpose<'_>) -> Result<Snapshot> {
    let repo = &git.repo;
    let snapshots = Snapshots::open(repo)?;
    let limits = Limits::load(&repo.root);
    let merging = files::read_small(&repo.git_dir.join("MERGE_HEAD")).unwrap_or_default();
    let mut state = State {
        cause: purpose.cause,
        worktree: snapshots.worktree.clone(),
        head: refs::head(repo)?,
        branch: branches::current(repo)?,
        merging: merging.lines().map(String::from).collect(),
        sources: loss.sources,
        restoring: purpose.restoring.map(String::from),
        scope: purpose.scope.iter().cloned().map(RelativePath).collect(),
        entries: Vec::new(),
        stashes: loss.stashes,
        branches: loss.branches,
        unsaved: Vec::new(),
    };
    for path in loss.repositories {
        state.unsaved.push(Unsaved {
            path: RelativePath(path),
            reason: Reason::Repository,
        });
    }

    let _lock = snapshots.lock()?;
    let files = loss.files.into_iter().collect();
    let bytes = save_files(git, &snapshots.blobs, files, limits, &mut state)?;
    let snapshot = Snapshot {
        id: text::digest([serde_json::to_vec(&state)?])[..8].to_owned(),
        time: clock::now(),
        label: text::clipped(purpose.label, 200),
        bytes,
        pack: pack::save(repo, &snapshots.blobs, &state, limits.tree())?,
        state,
    };
    if purpose.cause != Cause::Discard || !snapshot.state.is_empty() {
        snapshots.add(&snapshot, limits)?;
    }
    Ok(snapshot)
}

/// Fills in the entries, and gives their size. Work goes first, in case there is no room for all.
fn save_files(
    git: &Unfiltered,
    blobs: &Blobs,
    mut files: Vec<(PathBuf, Worth)>,
    limits: Limits,
    state: &mut State,
) -> Result<u64> {
    files.retain(|(path, _)| is_inside_worktree(path));
    if files.is_empty() {
        return Ok(0);
    }
    files.sort_by_key(|(_, worth)| std::cmp::Reverse(*worth));
    let paths: Vec<PathBuf> = files.iter().map(|(path, _)| path.clone()).collect();
    let mut index = git.index(&paths)?;
    let root = &git.repo.root;
    let mut bytes = 0;
    for (path, worth) in files {
        let mut room = limits.tree().saturating_sub(bytes);
        if state.cause == Cause::Discard {
            room = room.min(limits.file());
            if state.entries.len() >= MAX_DISCARDED_FILES {
                room = 0;
            }
        }
        let found = Version::of_file_in(root, &path);
        let copy = match found {
            None => Ok(None),
            Some(found) if found.size > room => Err(Reason::TooLarge),
            Some(found) => match found.save(&root.join(&path), blobs) {
                Ok(copy) => Ok(Some(copy)),
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    Err(Reason::Unreadable)
                }
                Err(error) => {
                    return Err(error).with_context(|| format!("cannot save {}", name(&path)));
                }
            },
        };
        match copy {
            Ok(copy) => {
                bytes += copy.map_or(0, |copy| copy.size);
                state.entries.push(Entry {
                    index: index.remove(&path).unwrap_or_default(),
                    path: RelativePath(path),
                    copy,
                });
            }
            Err(_) if worth == Worth::Committed => {}
            Err(reason) => state.unsaved.push(Unsaved {
                path: RelativePath(path),
                reason,
            }),
        }
    }
    Ok(bytes)
}

fn list(unsaved: &[Unsaved]) -> String {
    let names: Vec<String> = unsaved.iter().map(Unsaved::to_string).collect();
    first_few(&names)
}

impl fmt::Display for Saved {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut sentences = Vec::new();
        if !self.ids.is_empty() {
            let commands = self.ids.join("` and `gate restore ");
            sentences.push(format!(
                "A snapshot is saved; undo with `gate restore {commands}`."
            ));
        }
        if !self.unsaved.is_empty() {
            sentences.push(format!("Not saved: {}.", list(&self.unsaved)));
        }
        f.write_str(&sentences.join(" "))
    }
}
