//! The commit that the current iteration would make.

use std::path::PathBuf;

use anyhow::Result;

use super::state::Loop;
use super::worktree::Uncommitted;
use crate::domain::change::Change;
use crate::domain::text::digest;
use crate::git::commit::Draft;
use crate::git::diff::{self, Target};
use crate::git::{Repo, refs};

pub struct Candidate {
    pub parent: Option<String>,
    pub change: Change,
    pub draft: Draft,
}

/// Identifies the exact diff of the current iteration.
pub fn diff_digest(repo: &Repo, state: &Loop) -> Result<String> {
    let uncommitted = Uncommitted::read(repo)?;
    Ok(Candidate::of_iteration(repo, state, &uncommitted)?.digest())
}

impl Candidate {
    /// What the iteration changed, and what it names that was uncommitted and is not the user's.
    pub fn of_iteration(repo: &Repo, state: &Loop, uncommitted: &Uncommitted) -> Result<Self> {
        let mut names = uncommitted.touched(state);
        if state.terms.commit {
            names.extend(uncommitted.named(state));
        }
        names.retain(|name| state.scope_violation(name).is_none());
        Self::of_files(repo, &uncommitted.paths(&names))
    }

    /// The last commit, with these files as they are on disk.
    pub fn of_files(repo: &Repo, files: &[PathBuf]) -> Result<Self> {
        let parent = refs::head(repo)?;
        let draft = Draft::new(repo, parent.as_deref(), files)?;
        let change = diff::between(repo, parent.as_deref(), Target::Tree(draft.tree()))?;
        Ok(Self {
            parent,
            change,
            draft,
        })
    }

    pub fn files(&self) -> Vec<String> {
        names_of(&self.change)
    }

    /// It does not depend on the parent, so a verdict still holds after other files are committed.
    pub fn digest(&self) -> String {
        let mut parts = Vec::new();
        for file in &self.change.files {
            for path in file.paths() {
                parts.push(path.as_os_str().as_encoded_bytes());
            }
            parts.push(file.old.id.as_bytes());
            parts.push(file.new.mode.as_bytes());
            parts.push(file.new.id.as_bytes());
        }
        digest(parts)
    }

    pub fn patch(&self, repo: &Repo) -> Result<String> {
        diff::patch(repo, self.parent.as_deref(), self.draft.tree())
    }
}

/// A change's paths, as the state spells them.
pub(super) fn names_of(change: &Change) -> Vec<String> {
    let mut names = Vec::new();
    for path in change.paths() {
        names.push(path.to_string_lossy().into_owned());
    }
    names
}
