//! The trees that replay compares: the one that the loop began with, and those that it has made.

use std::path::PathBuf;

use anyhow::Result;

use super::state::{Baseline, Loop};
use super::worktree::Uncommitted;
use crate::checks::{Check, replay};
use crate::git::commit::Draft;
use crate::git::{Repo, objects, refs, trees};

/// A person's uncommitted tests judge too. In a loop that an agent starts on its own, edits to
/// committed files may be the agent's, so only new files count.
pub(super) fn take(repo: &Repo, checks: &[Check], is_by_person: bool) -> Result<Baseline> {
    let uncommitted = Uncommitted::read(repo)?;
    let mut names: Vec<String> = uncommitted.names().cloned().collect();
    names.retain(|name| is_by_person || uncommitted.is_new(name));
    names.retain(|name| replay::may_judge(name.as_ref(), checks));
    let commit = refs::head(repo)?;
    let draft = Draft::new(repo, commit.as_deref(), &uncommitted.paths(&names))?;
    Ok(Baseline {
        tree: draft.tree().to_owned(),
        commit,
        persons_files: names,
    })
}

/// A loop from an earlier version has none, and git prunes a tree that no commit has after some
/// weeks. The commit that the loop began on then stands in.
pub(super) fn of(repo: &Repo, state: &Loop) -> Result<Baseline> {
    if let Some(baseline) = &state.baseline
        && trees::id_of(repo, &baseline.tree)?.is_some()
    {
        return Ok(baseline.clone());
    }
    let first = state.verified().min_by_key(|evidence| evidence.iteration);
    let revision = match (&state.baseline, first.and_then(|it| it.commit.as_ref())) {
        (Some(baseline), _) => baseline.commit.clone(),
        (None, Some(commit)) => Some(format!("{commit}^")),
        (None, None) => state.head.clone(),
    };
    let commit = match revision {
        Some(revision) => objects::commit_id(repo, &revision)?,
        None => None,
    };
    Ok(Baseline {
        tree: Draft::new(repo, commit.as_deref(), &[])?.tree().to_owned(),
        commit,
        persons_files: Vec::new(),
    })
}

/// What is committed, or under `--no-commit` would be, with the iteration's `files` as they are on
/// disk.
pub(super) fn result_tree(repo: &Repo, state: &Loop, files: &[PathBuf]) -> Result<String> {
    head_with(repo, &[files, &verified_and_uncommitted(state)].concat())
}

/// The same, with the iteration's `files` as the last commit has them.
pub(super) fn tree_before(repo: &Repo, state: &Loop, files: &[PathBuf]) -> Result<String> {
    let mut earlier = verified_and_uncommitted(state);
    earlier.retain(|file| !files.contains(file));
    head_with(repo, &earlier)
}

fn verified_and_uncommitted(state: &Loop) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for evidence in state.verified() {
        if evidence.commit.is_none() {
            files.extend(evidence.files.iter().map(PathBuf::from));
        }
    }
    files
}

fn head_with(repo: &Repo, files: &[PathBuf]) -> Result<String> {
    let draft = Draft::new(repo, refs::head(repo)?.as_deref(), files)?;
    Ok(draft.tree().to_owned())
}

/// `tree`, with the person's uncommitted tests and settings wherever the loop has changed nothing.
pub(super) fn with_persons_files(repo: &Repo, baseline: &Baseline, tree: &str) -> Result<String> {
    if baseline.persons_files.is_empty() {
        return Ok(tree.to_owned());
    }
    let committed = match &baseline.commit {
        Some(commit) => objects::files_in(repo, commit)?,
        None => Default::default(),
    };
    let persons = objects::files_in(repo, &baseline.tree)?;
    let now = objects::files_in(repo, tree)?;
    let mut edits = Vec::new();
    for path in baseline.persons_files.iter().map(PathBuf::from) {
        if now.get(&path) == committed.get(&path) {
            let version = persons.get(&path).cloned();
            edits.push((path, version));
        }
    }
    trees::edited(repo, tree, &edits)
}
