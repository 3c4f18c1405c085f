//! Measures a discard against the repository that it really targets.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::history;
use super::loss::{Loss, WorktreeLoss, Worth};
use super::removal::{self, Aim};
use crate::domain::discard::{Discard, Head, Selection, Target};
use crate::git::unfiltered::Unfiltered;
use crate::git::{Repo, branches, clean};
use crate::sys::{entry, files, paths};

/// `None` when nothing would be lost. An error means that git could not tell.
pub fn at_risk(discard: &Discard) -> Result<Option<Loss>> {
    let dir = paths::real(&discard.dir);
    let mut parts = match (&discard.target, Repo::around(&dir)) {
        (Target::Files(files), _) => deleted(files)?,
        (target, Some(repo)) if dir.is_dir() => in_repo(&repo, &dir, target)?,
        _ => Vec::new(),
    };
    parts.retain(WorktreeLoss::has_work);
    if parts.is_empty() {
        return Ok(None);
    }
    Ok(Some(Loss(parts)))
}

/// Whether any of `files`, which are real paths, is tracked and differs from its committed text.
pub fn any_edited(repo: &Repo, files: &[PathBuf]) -> Result<bool> {
    let mut edited = BTreeSet::new();
    for edit in Unfiltered::open(repo)?.edits(&repo.root, &[])? {
        edited.insert(repo.root.join(edit.path));
    }
    Ok(files.iter().any(|file| edited.contains(file)))
}

fn in_repo(repo: &Repo, dir: &Path, target: &Target) -> Result<Vec<WorktreeLoss>> {
    let mut loss = WorktreeLoss::new(repo);
    match target {
        Target::Changes {
            paths,
            staged,
            source,
            head,
            spares_edits,
        } => {
            let overwrite = Overwrite {
                git: &Unfiltered::open(repo)?,
                dir,
                pathspecs: match paths {
                    Selection::Only(pathspecs) => pathspecs,
                    Selection::All => &[],
                },
                includes_index: *staged,
                source: source.as_deref(),
                head,
            };
            return overwrite.measure(loss, *spares_edits);
        }
        Target::Clean { args } => return cleaned(repo, dir, args),
        Target::Worktrees(names) => return deleted(&linked_worktrees(repo, dir, names)),
        Target::Files(files) => return deleted(files),
        Target::Stashes(names) => loss.stashes = history::dropped_stashes(repo, names)?,
        Target::Branches(names) => loss.branches = history::deleted_branches(repo, names)?,
    }
    Ok(vec![loss])
}

/// A reset, a checkout or a restore.
struct Overwrite<'a> {
    git: &'a Unfiltered,
    dir: &'a Path,
    pathspecs: &'a [String],
    includes_index: bool,
    source: Option<&'a str>,
    head: &'a Head,
}

impl Overwrite<'_> {
    fn measure(&self, mut loss: WorktreeLoss, spares_edits: bool) -> Result<Vec<WorktreeLoss>> {
        let mut in_the_way = Vec::new();
        if !spares_edits {
            in_the_way.extend(self.add_edits(&mut loss)?);
        }
        in_the_way.extend(self.add_source(&mut loss)?);
        self.add_other_branch(&mut loss)?;
        removal::measure(self.git, loss, &in_the_way, Aim::Sweeping)
    }

    /// Gives what stands in the way of the files' return.
    fn add_edits(&self, loss: &mut WorktreeLoss) -> Result<Vec<PathBuf>> {
        let root = &self.git.repo.root;
        let is_whole_reset = self.includes_index && self.pathspecs.is_empty();
        let mut in_the_way = Vec::new();
        for edit in self.git.edits(self.dir, self.pathspecs)? {
            if entry::look(root, &edit.path).is_some_and(|found| found.is_dir()) {
                in_the_way.push(edit.path.clone());
            } else if let Some(parent) = entry::blocking_parent(root, &edit.path) {
                in_the_way.push(parent.to_owned());
            }
            // People recover a deleted file by checking it out, so a deletion counts only in a reset.
            let is_work = is_whole_reset
                || edit.has_unstaged_content
                || (self.includes_index && edit.has_staged_content);
            let worth = if is_work {
                Worth::Work
            } else {
                Worth::Committed
            };
            loss.add_file(edit.path, worth);
        }
        Ok(in_the_way)
    }

    /// Gives what stands in the way of the files that the source commit brings.
    fn add_source(&self, loss: &mut WorktreeLoss) -> Result<Vec<PathBuf>> {
        let repo = &self.git.repo;
        let commit = match self.source {
            Some(source) => branches::commit(repo, source)?,
            None if self.includes_index => branches::commit(repo, "HEAD")?,
            None => None,
        };
        let mut in_the_way = Vec::new();
        let Some(commit) = commit else {
            return Ok(in_the_way);
        };
        for path in self
            .git
            .missing_from_index(self.dir, &commit, self.pathspecs)?
        {
            if entry::look(&repo.root, &path).is_some() {
                in_the_way.push(path);
            } else if let Some(parent) = entry::blocking_parent(&repo.root, &path) {
                in_the_way.push(parent.to_owned());
            }
        }
        if matches!(self.head, Head::Moves(None) | Head::Switches) {
            let branch = branches::current(repo)?;
            // A switch leaves a branch where it is, but nothing keeps a detached `HEAD`.
            if branch.is_none() || *self.head != Head::Switches {
                let moved = history::moved(repo, branch, Some(&commit))?;
                loss.branches.extend(moved);
            }
        }
        loss.sources.push(commit);
        Ok(in_the_way)
    }

    /// For a command line that checks a branch out and then resets it.
    fn add_other_branch(&self, loss: &mut WorktreeLoss) -> Result<()> {
        let repo = &self.git.repo;
        if let Head::Moves(Some(branch)) = self.head
            && let Some(source) = self.source
            && let Some(commit) = branches::commit(repo, &seen_from(branch, source))?
        {
            let moved = history::moved(repo, Some(branch.clone()), Some(&commit))?;
            loss.branches.extend(moved);
            loss.sources.push(commit);
        }
        Ok(())
    }
}

/// `revision` as it will be read once `branch` is checked out.
fn seen_from(branch: &str, revision: &str) -> String {
    if revision.starts_with("@{") {
        return format!("{branch}{revision}");
    }
    match revision.strip_prefix("HEAD").or(revision.strip_prefix('@')) {
        Some(rest) => format!("{branch}{rest}"),
        None => revision.to_owned(),
    }
}

fn cleaned(repo: &Repo, dir: &Path, args: &[String]) -> Result<Vec<WorktreeLoss>> {
    let git = Unfiltered::open(repo)?;
    let mut removed = Vec::new();
    for path in clean::dry_run(&git, dir, args)? {
        removed.extend(path.strip_prefix(&repo.root).map(Path::to_owned));
    }
    removal::measure_untracked(&git, &removed)
}

fn deleted(files: &[PathBuf]) -> Result<Vec<WorktreeLoss>> {
    let mut by_repo: Vec<(Repo, Vec<PathBuf>)> = Vec::new();
    let mut losses = Vec::new();
    for file in files {
        let file = paths::real_entry(file);
        if file.symlink_metadata().is_err() {
            continue;
        }
        let Some(repo) = file.parent().and_then(Repo::around) else {
            if !file.is_symlink()
                && let Some(repo) = Repo::at(&file)
            {
                losses.extend(removal::measure_worktree(&repo)?);
            }
            continue;
        };
        let inside = file.strip_prefix(&repo.root)?.to_owned();
        match by_repo.iter_mut().find(|(known, _)| *known == repo) {
            Some((_, paths)) => paths.push(inside),
            None => by_repo.push((repo, vec![inside])),
        }
    }
    for (repo, paths) in by_repo {
        let git = Unfiltered::open(&repo)?;
        let loss = WorktreeLoss::new(&repo);
        losses.extend(removal::measure(&git, loss, &paths, Aim::Named)?);
    }
    Ok(losses)
}

/// git takes a worktree's path, or the last parts of it.
fn linked_worktrees(repo: &Repo, dir: &Path, selection: &Selection) -> Vec<PathBuf> {
    let mut tops = Vec::new();
    for record in files::entries(&repo.common_dir.join("worktrees")) {
        let Some(pointer) = files::read_small(&record.join("gitdir")) else {
            continue;
        };
        let dot_git = record.join(pointer.trim_end());
        let top = paths::real(dot_git.parent().unwrap_or(&dot_git));
        let is_selected = match selection {
            Selection::All => true,
            Selection::Only(names) => names
                .iter()
                .any(|name| top.ends_with(name) || top == paths::real(&dir.join(name))),
        };
        if is_selected {
            tops.push(top);
        }
    }
    tops
}
