//! Compares trees, commits and the index.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::command::Git;
use super::repo::Repo;
use super::{diff_parser, objects};
use crate::domain::change::{Change, FileChange};

/// The output that [`diff_parser`] reads.
const FORMAT: [&str; 8] = [
    "--raw",
    "-z",
    "--patch",
    "--unified=0",
    "-M",
    "--no-ext-diff",
    "--no-textconv",
    "--ignore-submodules=none",
];

/// The newer side of a diff.
#[derive(Debug, Clone, Copy)]
pub enum Target<'a> {
    /// The index, which inside a git hook is the one that `GIT_INDEX_FILE` names.
    Staged,
    /// A tree or a commit.
    Tree(&'a str),
}

/// `base` is a tree or a commit, or `None` before the first commit. No file in the working tree is read.
pub fn between(repo: &Repo, base: Option<&str>, target: Target<'_>) -> Result<Change> {
    between_with(repo, Git::at(&repo.root), base, target)
}

fn between_with(repo: &Repo, git: Git, base: Option<&str>, target: Target<'_>) -> Result<Change> {
    let base = match base {
        Some(base) => base.to_owned(),
        None => objects::empty_tree(repo)?,
    };
    let git = match target {
        Target::Staged => git
            .args(["diff-index", "--cached", "--ita-invisible-in-index"])
            .args(FORMAT)
            .arg(&base),
        Target::Tree(tree) => git
            .args(["diff-tree", "-r"])
            .args(FORMAT)
            .args([&base, tree]),
    };
    // Use the base's attributes, so that a new `-diff` line cannot pass text off as binary.
    let output = git.arg("--").env("GIT_ATTR_SOURCE", &base).bytes()?;
    diff_parser::parse(&output).context("cannot make sense of git's diff")
}

/// What the target has that none of `bases` has. In a merge or a rebase, that is the committer's own work.
pub fn beyond(repo: &Repo, bases: &[String], target: Target<'_>) -> Result<Change> {
    beyond_with(repo, &|| Git::at(&repo.root), bases, target)
}

/// `git` has no subcommand yet.
pub(super) fn beyond_with(
    repo: &Repo,
    git: &dyn Fn() -> Git,
    bases: &[String],
    target: Target<'_>,
) -> Result<Change> {
    let Some((first, others)) = bases.split_first() else {
        return between_with(repo, git(), None, target);
    };
    let mut own = between_with(repo, git(), Some(first), target)?;
    for base in others {
        if own.files.is_empty() {
            break;
        }
        own = intersect(own, between_with(repo, git(), Some(base), target)?);
    }
    Ok(own)
}

/// What a commit changed. For a merge, that is what is in neither parent and git would not have merged by itself.
pub fn of_commit(repo: &Repo, id: &str, parents: &[String]) -> Result<Change> {
    let mut bases = Vec::new();
    if let [ours, theirs] = parents {
        bases.extend(automatic_merge(repo, ours, theirs)?);
    }
    bases.extend_from_slice(parents);
    beyond(repo, &bases, Target::Tree(id))
}

/// The staged paths. A rename gives both of its names.
pub fn staged_paths(repo: &Repo) -> Result<Vec<PathBuf>> {
    repo.git(["diff", "--cached", "--name-only", "--no-renames", "-z"])
        .paths()
}

/// The paths that differ between two trees or commits. A rename gives both of its names.
pub fn paths_between(repo: &Repo, old: &str, new: &str) -> Result<Vec<PathBuf>> {
    repo.git(["diff-tree", "-r", "-z", "--name-only", old, new, "--"])
        .paths()
}

/// The paths that any of these commits changed, against any of its parents. A path may be repeated.
pub fn paths_of_commits<'a>(
    repo: &Repo,
    ids: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<PathBuf>> {
    repo.git(["diff-tree", "--stdin", "-r", "-m", "--root"])
        .args(["--no-commit-id", "--name-only", "-z"])
        .input_lines(ids)
        .paths()
}

/// Whether these files are equal in two trees or commits. With no files, whether everything is.
pub fn are_equal_in<T: AsRef<OsStr>>(
    repo: &Repo,
    old: &str,
    new: &str,
    files: &[T],
) -> Result<bool> {
    repo.git(["diff-tree", "-r", "--quiet", old, new, "--"])
        .literal()
        .args(files)
        .succeeds()
}

/// A unified diff for a reader. `base` is as for [`between`].
pub fn patch(repo: &Repo, base: Option<&str>, tree: &str) -> Result<String> {
    let base = match base {
        Some(base) => base.to_owned(),
        None => objects::empty_tree(repo)?,
    };
    repo.git(["diff-tree", "-r", "--patch", "-M"])
        .args(["--no-color", "--no-ext-diff", "--no-textconv"])
        .args([&base, tree, "--"])
        .env("GIT_ATTR_SOURCE", &base)
        .text()
}

/// The tree that git would merge these into, conflict markers included. `None` before git 2.38.
fn automatic_merge(repo: &Repo, ours: &str, theirs: &str) -> Result<Option<String>> {
    let output = repo
        .git(["merge-tree", "--write-tree", "--allow-unrelated-histories"])
        .args([ours, theirs])
        .output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    Ok(printed.lines().next().map(str::to_owned))
}

/// Keeps the files and the added lines that are in both changes, and the shorter list of removed lines.
fn intersect(own: Change, other: Change) -> Change {
    let mut other_files: HashMap<PathBuf, FileChange> = HashMap::new();
    for file in other.files {
        other_files.insert(file.path.clone(), file);
    }
    let mut files = Vec::new();
    for mut file in own.files {
        let Some(mut other) = other_files.remove(&file.path) else {
            continue;
        };
        file.added.retain(|(number, _)| other.adds_line(*number));
        if other.removed.len() < file.removed.len() {
            std::mem::swap(&mut file.removed, &mut other.removed);
        }
        file.removed_from_others.push(other.removed);
        files.push(file);
    }
    Change { files }
}
