//! Measures a discard against the repository that it really targets.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::loss::{Held, Loss, Stake};
use super::removal::{self, Aim};
use super::worktree::Worktree;
use super::{history, quoting};
use crate::domain::discard::{Discard, Head, Selection, Target};
use crate::domain::limits::MAX_TEXT;
use crate::git::Repo;
use crate::sys::{entry, files, paths};

/// `None` when nothing would be lost. An error means that git could not tell.
pub fn at_risk(discard: &Discard) -> Result<Option<Loss>> {
    let mut stakes = match &discard.target {
        Target::Files(files) => deleted(files)?,
        target => by_git(&paths::real(&discard.dir), target)?,
    };
    stakes.retain(Stake::holds_work);
    Ok((!stakes.is_empty()).then_some(Loss(stakes)))
}

/// Whether any of `files`, which are real paths, is tracked and differs from its committed text.
pub fn any_edited(repo: &Repo, files: &[PathBuf]) -> Result<bool> {
    let changes = Worktree::open(repo.clone())?.changes(&repo.root, &[])?;
    let edited: BTreeSet<PathBuf> = changes
        .iter()
        .map(|change| repo.root.join(&change.path))
        .collect();
    Ok(files.iter().any(|file| edited.contains(file)))
}

fn by_git(dir: &Path, target: &Target) -> Result<Vec<Stake>> {
    let Some(repo) = Repo::around(dir).filter(|_| dir.is_dir()) else {
        return Ok(Vec::new());
    };
    let (empty, worktree) = (Stake::new(&repo), Worktree::open(repo)?);
    match target {
        Target::Changes {
            paths,
            staged,
            source,
            head,
            spares_edits,
        } => overwritten(
            &worktree,
            dir,
            paths,
            *staged,
            source.as_deref(),
            head,
            *spares_edits,
        ),
        Target::Clean { args } => cleaned(&worktree, dir, args),
        Target::Stashes(names) => Ok(vec![Stake {
            stashes: history::stashes(&worktree, names)?,
            ..empty
        }]),
        Target::Branches(names) => Ok(vec![Stake {
            branches: history::deleted_branches(&worktree, names)?,
            ..empty
        }]),
        Target::Worktrees(names) => deleted(&linked_worktrees(&worktree.repo, dir, names)),
        Target::Files(files) => deleted(files),
    }
}

fn overwritten(
    worktree: &Worktree,
    dir: &Path,
    selection: &Selection,
    staged: bool,
    source: Option<&str>,
    head: &Head,
    spares_edits: bool,
) -> Result<Vec<Stake>> {
    let root = &worktree.repo.root;
    let pathspecs = if let Selection::Only(pathspecs) = selection {
        pathspecs.as_slice()
    } else {
        &[]
    };
    let is_reset = staged && pathspecs.is_empty();
    let mut stake = Stake::new(&worktree.repo);
    let mut in_the_way = Vec::new();
    for change in worktree
        .changes(dir, pathspecs)?
        .into_iter()
        .filter(|_| !spares_edits)
    {
        let is_dir = entry::look(root, &change.path).is_some_and(|metadata| metadata.is_dir());
        in_the_way.extend(
            if is_dir {
                Some(&*change.path)
            } else {
                entry::blocking_parent(root, &change.path)
            }
            .map(PathBuf::from),
        );
        // Checking a deleted file out again is how people recover it, so a deletion counts only in a whole reset.
        let has_content = |letter: u8| letter != b' ' && letter != b'D';
        let is_work =
            is_reset || has_content(change.unstaged) || (staged && has_content(change.staged));
        stake.hold(
            change.path,
            Held {
                is_work,
                is_ignored: false,
            },
        );
    }
    let revision = source.or(staged.then_some("HEAD"));
    if let Some(commit) = revision
        .map(|revision| worktree.commit(revision))
        .transpose()?
        .flatten()
    {
        let arriving = [
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--diff-filter=D",
            &commit,
            "--",
        ];
        for path in worktree
            .git_in(dir)
            .args(arriving)
            .args(pathspecs)
            .paths()?
        {
            let occupied = entry::look(root, &path).map(|_| path.as_path());
            in_the_way.extend(
                occupied
                    .or_else(|| entry::blocking_parent(root, &path))
                    .map(PathBuf::from),
            );
        }
        if *head == Head::Moves(None) || *head == Head::Switches && worktree.branch()?.is_none() {
            stake
                .branches
                .extend(history::moved_head(worktree, Some(&commit))?);
        }
        stake.sources.push(commit);
    }
    if let (Head::Moves(Some(branch)), Some(source)) = (head, source)
        && let Some(commit) = worktree.commit(&seen_from(branch, source))?
    {
        stake.branches.extend(history::moved(
            worktree,
            Some(branch.clone()),
            Some(&commit),
        )?);
        stake.sources.push(commit);
    }
    removal::measure(worktree, stake, &in_the_way, Aim::Sweeping)
}

/// `revision` as it will be read once `branch` is checked out.
fn seen_from(branch: &str, revision: &str) -> String {
    let relative = if revision.starts_with("@{") {
        Some(revision)
    } else {
        revision.strip_prefix("HEAD")
    };
    relative
        .or(revision.strip_prefix('@'))
        .map_or(revision.into(), |rest| format!("{branch}{rest}"))
}

fn cleaned(worktree: &Worktree, dir: &Path, args: &[String]) -> Result<Vec<Stake>> {
    // The arguments come from an agent, and git reads even `--n` as the start of `--no-dry-run`.
    let args = args.iter().filter(|arg| !arg.starts_with("--n"));
    let listing = worktree
        .git_in(dir)
        .args(["clean", "--dry-run"])
        .args(args)
        .bytes()?;
    let named = listing
        .split(|&byte| byte == b'\n')
        .filter_map(|line| line.strip_prefix(b"Would remove "));
    let inside = |name| {
        Some(
            paths::lexical(&dir.join(quoting::unquote(name)))
                .strip_prefix(&worktree.repo.root)
                .ok()?
                .into(),
        )
    };
    let doomed: Vec<PathBuf> = named.filter_map(inside).collect();
    removal::measure_untracked(worktree, &doomed)
}

fn deleted(files: &[PathBuf]) -> Result<Vec<Stake>> {
    let mut groups: Vec<(Repo, Vec<PathBuf>)> = Vec::new();
    let mut stakes = Vec::new();
    for file in files
        .iter()
        .map(|file| paths::real_entry(file))
        .filter(|file| file.symlink_metadata().is_ok())
    {
        let Some(repo) = file.parent().and_then(Repo::around) else {
            stakes.extend(
                Repo::at(&file)
                    .filter(|_| !file.is_symlink())
                    .map(removal::whole)
                    .transpose()?
                    .into_iter()
                    .flatten(),
            );
            continue;
        };
        let inside = file.strip_prefix(&repo.root)?.to_owned();
        match groups.iter_mut().find(|(known, _)| *known == repo) {
            Some((_, paths)) => paths.push(inside),
            None => groups.push((repo, vec![inside])),
        }
    }
    for (repo, paths) in groups {
        let stake = Stake::new(&repo);
        stakes.extend(removal::measure(
            &Worktree::open(repo)?,
            stake,
            &paths,
            Aim::Named,
        )?);
    }
    Ok(stakes)
}

/// git takes a worktree's path, or the last parts of it.
fn linked_worktrees(repo: &Repo, dir: &Path, selection: &Selection) -> Vec<PathBuf> {
    let records = fs::read_dir(repo.common_dir.join("worktrees"))
        .into_iter()
        .flatten()
        .flatten();
    let top = |record: fs::DirEntry| {
        let pointer = files::read_text(&record.path().join("gitdir"), MAX_TEXT).ok()??;
        Some(paths::real(
            record.path().join(pointer.trim_end()).parent()?,
        ))
    };
    let is_named = |top: &PathBuf| match selection {
        Selection::All => true,
        Selection::Only(names) => names
            .iter()
            .any(|name| top.ends_with(name) || *top == paths::real(&dir.join(name))),
    };
    records.filter_map(top).filter(is_named).collect()
}
