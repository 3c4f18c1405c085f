//! What deleting files and folders would destroy, and how work is told from build output.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::history;
use super::loss::{WorktreeLoss, Worth};
use crate::domain::patterns::PathPatterns;
use crate::domain::role;
use crate::domain::secrets::SECRETS;
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, branches, ignore};
use crate::sys::{entry, files};
use crate::undo::store::{Kind, Limits, Version};

/// With the secrets, the ignored files that people write by hand and cannot make again.
const LOCAL_SETTINGS: &str =
    ".envrc *.env *.local *.local.* local.* local_settings.py *.tfvars *.tfstate";

/// How far into one ignored folder a forecast looks. The call's checkpoint has the rest.
const MAX_IGNORED_ENTRIES: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Aim {
    /// The command names what it deletes, so of ignored files only secrets and settings are work.
    Named,
    /// It takes whatever it finds, so any loose ignored file is, unless it looks generated.
    Sweeping,
}

/// Adds to `loss` all that is at or below `removed`. A linked worktree there gets a loss of its own.
pub fn measure(
    git: &Unfiltered,
    loss: WorktreeLoss,
    removed: &[PathBuf],
    aim: Aim,
) -> Result<Vec<WorktreeLoss>> {
    if removed.is_empty() {
        return Ok(vec![loss]);
    }
    let mut removal = Removal::new(git, loss, removed, aim);
    removal.add_uncommitted(true)?;
    if removal.loss.has_work() || git.repo.root.join(".gitmodules").exists() {
        for path in git.index(removed)?.into_keys() {
            removal.add(path, Worth::Committed)?;
        }
    }
    Ok(removal.finish())
}

/// As [`measure`], for `git clean`, which leaves tracked files alone.
pub fn measure_untracked(git: &Unfiltered, removed: &[PathBuf]) -> Result<Vec<WorktreeLoss>> {
    if removed.is_empty() {
        return Ok(Vec::new());
    }
    let mut removal = Removal::new(git, WorktreeLoss::new(&git.repo), removed, Aim::Sweeping);
    removal.add_uncommitted(false)?;
    Ok(removal.finish())
}

/// For a worktree that goes altogether. The first loss is its own.
pub fn measure_worktree(repo: &Repo) -> Result<Vec<WorktreeLoss>> {
    let git = Unfiltered::open(repo)?;
    let top = [PathBuf::new()];
    let mut removal = Removal::new(&git, WorktreeLoss::new(repo), &top, Aim::Named);
    removal.add_uncommitted(true)?;
    let loss = &mut removal.loss;
    if repo.common_dir.starts_with(&repo.root) {
        if loss.has_work() || branches::has_unpushed(repo)? {
            loss.repositories.push(repo.root.clone());
        }
    } else if repo.git_dir != repo.common_dir && branches::current(repo)?.is_none() {
        loss.branches.extend(history::moved(repo, None, None)?);
    }
    Ok(removal.finish())
}

struct Removal<'a> {
    git: &'a Unfiltered,
    removed: &'a [PathBuf],
    removed_set: BTreeSet<&'a Path>,
    aim: Aim,
    loss: WorktreeLoss,
    other_worktrees: Vec<WorktreeLoss>,
    handwritten: PathPatterns,
    limits: OnceCell<Limits>,
}

impl<'a> Removal<'a> {
    fn new(git: &'a Unfiltered, loss: WorktreeLoss, removed: &'a [PathBuf], aim: Aim) -> Self {
        let handwritten = SECRETS.iter().copied().chain(LOCAL_SETTINGS.split(' '));
        Self {
            git,
            removed,
            removed_set: removed.iter().map(PathBuf::as_path).collect(),
            aim,
            loss,
            other_worktrees: Vec::new(),
            handwritten: PathPatterns::new(handwritten),
            limits: OnceCell::new(),
        }
    }

    fn finish(self) -> Vec<WorktreeLoss> {
        let mut losses = vec![self.loss];
        losses.extend(self.other_worktrees);
        losses
    }

    fn is_removed(&self, path: &Path) -> bool {
        path.ancestors().any(|it| self.removed_set.contains(it))
    }

    fn add_uncommitted(&mut self, with_tracked: bool) -> Result<()> {
        for entry in self.git.status_with_ignored(self.removed)? {
            if entry.is_ignored() && self.is_removed(&entry.path) {
                self.add_ignored(&entry.path)?;
            } else if entry.is_ignored() {
                // git names the ignored folder even when only a part of it goes.
                for part in self.removed {
                    if part.starts_with(&entry.path) {
                        self.add_ignored(part)?;
                    }
                }
            } else if entry.is_untracked() {
                if !role::is_never_work(&entry.path) {
                    self.add(entry.path, Worth::Work)?;
                }
            } else if with_tracked {
                self.add(entry.path, Worth::Work)?;
            }
        }
        Ok(())
    }

    /// git lists a folder only if it is a repository.
    fn add(&mut self, path: PathBuf, worth: Worth) -> Result<()> {
        if !self.is_removed(&path) {
            return Ok(());
        }
        let root = &self.git.repo.root;
        let Some(metadata) = entry::look(root, &path) else {
            return Ok(());
        };
        if !metadata.is_dir() {
            self.loss.add_file(path, worth);
        } else if let Some(repo) = Repo::at(&root.join(&path)) {
            self.add_nested(&path, &repo)?;
        }
        Ok(())
    }

    fn add_ignored(&mut self, top: &Path) -> Result<()> {
        let root = &self.git.repo.root;
        let parent = top.parent().unwrap_or(top);
        // A `.env` is no less precious for living in a tracked folder called `build`.
        if role::looks_generated(parent) && !ignore::ignored(self.git.git(), [parent])?.is_empty() {
            return Ok(());
        }
        let limits = *self.limits.get_or_init(|| Limits::load(root));
        let mut waiting = vec![top.to_owned()];
        for _ in 0..MAX_IGNORED_ENTRIES {
            let Some(path) = waiting.pop() else {
                break;
            };
            let full = root.join(&path);
            let Some(found) = Version::at(&full) else {
                continue;
            };
            if role::looks_generated(path.strip_prefix(parent)?) {
                continue;
            }
            if !found.is_folder() {
                let is_document = found.kind == Kind::File && found.mode & 0o100 == 0;
                let is_loose = self.aim == Aim::Sweeping && path == top && is_document;
                let is_unsavable = found.size > limits.file();
                if is_loose || is_unsavable || self.handwritten.covers(&path) {
                    self.loss.add_file(path, Worth::Work);
                } else {
                    self.loss.add_file(path, Worth::Ignored);
                }
            } else if let Some(repo) = Repo::at(&full) {
                self.add_nested(&path, &repo)?;
            } else if !has_generated_marker(&full) {
                for inside in files::entries(&full).take(MAX_IGNORED_ENTRIES) {
                    waiting.push(inside.strip_prefix(root)?.to_owned());
                }
            }
        }
        Ok(())
    }

    fn add_nested(&mut self, path: &Path, repo: &Repo) -> Result<()> {
        let mut losses = measure_worktree(repo)?;
        if repo.git_dir == repo.common_dir {
            // Its own snapshots go with it, so its files are saved with this repository's.
            let own = losses.remove(0);
            for (file, worth) in own.files {
                self.loss.add_file(path.join(file), worth);
            }
            if !own.repositories.is_empty() {
                self.loss.repositories.push(path.to_owned());
            }
        }
        self.other_worktrees.extend(losses);
        Ok(())
    }
}

pub fn has_generated_marker(folder: &Path) -> bool {
    let mut markers = role::GENERATED_FOLDER_MARKERS.iter();
    markers.any(|marker| folder.join(marker).exists())
}
