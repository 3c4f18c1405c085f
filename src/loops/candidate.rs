//! The commit that the current iteration would make, and the diff that a verifier judges.

use std::path::PathBuf;

use anyhow::Result;

use super::baseline;
use super::state::Loop;
use super::worktree::Uncommitted;
use crate::domain::change::Change;
use crate::git::commit::Draft;
use crate::git::diff::{self, Target};
use crate::git::{Repo, refs};

pub struct Candidate {
    pub parent: Option<String>,
    pub change: Change,
    pub draft: Draft,
}

/// The current iteration's change, or between iterations the whole loop's.
pub(super) struct Reviewed {
    base: Option<String>,
    pub tree: String,
    pub change: Change,
}

/// Identifies the exact diff that is under review.
pub fn diff_digest(repo: &Repo, state: &Loop) -> Result<String> {
    Ok(Reviewed::of(repo, state)?.digest())
}

impl Reviewed {
    pub fn of(repo: &Repo, state: &Loop) -> Result<Self> {
        if state.current.is_some() {
            let candidate = Candidate::of_iteration(repo, state, &Uncommitted::read(repo)?)?;
            return Ok(Self {
                tree: candidate.draft.tree().to_owned(),
                base: candidate.parent,
                change: candidate.change,
            });
        }
        let base = baseline::of(repo, state)?.commit;
        let tree = baseline::result_tree(repo, state, &[])?;
        let change = diff::between(repo, base.as_deref(), Target::Tree(&tree))?;
        Ok(Self { base, tree, change })
    }

    pub fn digest(&self) -> String {
        self.change.digest()
    }

    pub fn patch(&self, repo: &Repo) -> Result<String> {
        diff::patch(repo, self.base.as_deref(), &self.tree)
    }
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

    pub fn digest(&self) -> String {
        self.change.digest()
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
