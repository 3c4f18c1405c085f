//! Records what changes outside the loop: files that no iteration covers, and others' commits.

use std::collections::BTreeSet;

use anyhow::Result;

use super::candidate::Candidate;
use super::engine::Engine;
use super::replay;
use super::scope;
use super::state::{Evidence, Loop};
use super::worktree::Uncommitted;
use crate::domain::role::Role;
use crate::git::diff::{self, Target};
use crate::git::refs;

/// The files that changed outside the loop and are still uncommitted.
pub(super) struct ExternalFiles {
    pub names: BTreeSet<String>,
    pub weakened_tests: Vec<String>,
}

impl Engine {
    /// Records the user's changes, and the commit that the next iteration starts from.
    pub(super) fn record_external_changes(&self, state: &Loop) -> Result<()> {
        self.require_no_git_operation()?;
        let uncommitted = Uncommitted::read(&self.repo)?;
        self.follow_branch(state, &uncommitted)?;
        let external = self.external_files(state, &uncommitted, &[])?;
        let records = uncommitted.record_users_changes(&self.repo, state)?;
        self.apply(|state, now| {
            records.apply_to(state);
            state.set_external_files(external.names, external.weakened_tests, now);
        })
    }

    /// The files in `verified` no longer count as external.
    pub(super) fn external_files(
        &self,
        state: &Loop,
        uncommitted: &Uncommitted,
        verified: &[String],
    ) -> Result<ExternalFiles> {
        let mut names = state.external.files.clone();
        names.extend(scope::out_of_scope(state, uncommitted));
        names.retain(|name| uncommitted.has(name) && !verified.contains(name));

        let mut tracked_code = Vec::new();
        for name in &names {
            if !uncommitted.is_new(name) && matches!(Role::of(name), Role::Test | Role::Source) {
                tracked_code.push(name.clone());
            }
        }
        let mut weakened_tests = Vec::new();
        if !tracked_code.is_empty() {
            let candidate = Candidate::of_files(&self.repo, &uncommitted.paths(&tracked_code))?;
            weakened_tests = replay::weakened_tests(&self.repo, &candidate.change)?;
        }
        Ok(ExternalFiles {
            names,
            weakened_tests,
        })
    }

    /// Accounts for a branch that is no longer at the loop's last commit.
    pub(super) fn follow_branch(&self, state: &Loop, uncommitted: &Uncommitted) -> Result<()> {
        let head = refs::head(&self.repo)?;
        if head == state.head {
            return Ok(());
        }
        let mut weakened_tests = Vec::new();
        // The diff fails if the old commit is gone altogether.
        if let Some(head) = &head
            && let Ok(change) = diff::between(&self.repo, state.head.as_deref(), Target::Tree(head))
        {
            weakened_tests = replay::weakened_tests(&self.repo, &change)?;
        }
        let mut undone = Vec::new();
        for evidence in state.verified() {
            if self.is_undone(state, evidence, uncommitted)? {
                undone.extend(evidence.commit.clone());
            }
        }
        self.apply(|state, now| state.follow_branch(head, &undone, weakened_tests, now))
    }

    /// Whether the branch's move took this change out, as a reset or a revert does. It goes by the
    /// files, because an amended, squashed or rebased commit is gone while its change is not.
    fn is_undone(
        &self,
        state: &Loop,
        evidence: &Evidence,
        uncommitted: &Uncommitted,
    ) -> Result<bool> {
        let (Some(commit), Some(old_head)) = (&evidence.commit, &state.head) else {
            return Ok(false);
        };
        let files = &evidence.files;
        if files.iter().any(|name| uncommitted.has(name)) {
            return Ok(false);
        }
        let parent = format!("{commit}^");
        if !diff::are_equal_in(&self.repo, &parent, "HEAD", files)? {
            return Ok(false);
        }
        let was_undone_already = diff::are_equal_in(&self.repo, &parent, old_head, files)?;
        Ok(!was_undone_already)
    }
}
