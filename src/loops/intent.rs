//! Carries out what the state says is under way: a commit, a rollback, or restoring an approved
//! change.
//!
//! A verb stores its intent and then calls the same code that recovery does, so it can be killed
//! at any point.

use std::path::PathBuf;

use anyhow::Result;

use super::approvals::collect_approvals;
use super::candidate::names_of;
use super::engine::Engine;
use super::state::{
    Evidence, FileOwner, Intent, Loop, Parking, PendingChange, TargetState, message,
};
use super::store;
use super::worktree::Uncommitted;
use crate::git::diff::{self, Target};
use crate::git::history::{self, Range};
use crate::git::{commit, refs};
use crate::undo;

/// What came of `git commit`.
pub(super) enum CommitResult {
    Committed,
    NotCommitted,
    /// A git hook changed these files in the commit after the checks, so it was taken back.
    Altered(Vec<String>),
}

impl Engine {
    /// Finishes whatever a killed command left half done.
    pub(super) fn reconcile(&self) -> Result<()> {
        let Some(saved) = store::load(&self.repo)? else {
            return Ok(());
        };
        let state = saved.state;
        match state.intent().cloned() {
            Some(Intent::Commit {
                parent,
                tree,
                evidence,
            }) => {
                self.complete_commit(&state, parent.as_deref(), &tree, evidence)?;
            }
            Some(Intent::Undo { snapshot, then }) => {
                // Somebody may have edited the files since the kill.
                self.snapshot_iteration(&state)?;
                self.complete_rollback(&state, snapshot, then)?;
            }
            Some(Intent::RestoreApproved) => self.restore_approved(&state)?,
            None if state.is_out_of_retries() => {
                self.roll_back(|snapshot| TargetState::Parked(Parking::Failed { snapshot }))?;
            }
            None => {}
        }
        collect_approvals(&self.repo, &state)
    }

    /// Looks for the commit of `tree` on top of `parent`. If there is none the intent stays, since
    /// a git that outlived a killed gate may still make it.
    pub(super) fn complete_commit(
        &self,
        state: &Loop,
        parent: Option<&str>,
        tree: &str,
        mut evidence: Evidence,
    ) -> Result<CommitResult> {
        let range = Range::new(["HEAD"]).excluding(parent).first_parent();
        let commits = history::commits(&self.repo, &range)?;
        let Some(oldest) = commits.first() else {
            return Ok(CommitResult::NotCommitted);
        };
        if oldest.tree == tree {
            let change = diff::between(&self.repo, parent, Target::Tree(tree))?;
            commit::reset_index(&self.repo, &change.paths())?;
            evidence.commit = Some(oldest.id.clone());
            self.close_verified(state, evidence)?;
            return Ok(CommitResult::Committed);
        }

        let is_own = oldest.parents.first().map(String::as_str) == parent
            && oldest.message.contains(&message::loop_trailer(&state.id));
        if !is_own || commits.len() > 1 {
            return Ok(CommitResult::NotCommitted);
        }
        let altered = diff::between(&self.repo, Some(tree), Target::Tree(&oldest.id))?;
        let reason = "gate loop: a hook changed the verified commit";
        refs::move_head(&self.repo, &oldest.id, parent, reason)?;
        Ok(CommitResult::Altered(names_of(&altered)))
    }

    /// Closes the iteration as verified, and records what it leaves uncommitted.
    pub(super) fn close_verified(&self, state: &Loop, evidence: Evidence) -> Result<()> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        let external = self.external_files(state, &uncommitted, &evidence.files)?;
        let mut new_files = Vec::from_iter(external.names.clone());
        new_files.retain(|name| uncommitted.is_new(name) && !state.held.contains_key(name));
        // What still differs after a commit was written later, by somebody else.
        let owner = match evidence.commit {
            Some(_) => FileOwner::User,
            None => FileOwner::Verified,
        };
        let own_records = uncommitted.record(&self.repo, &evidence.files, owner);
        let new_records = uncommitted.record(&self.repo, &new_files, FileOwner::Nobody);
        self.apply(|state, now| {
            own_records.apply_to(state);
            new_records.apply_to(state);
            state.set_external_files(external.names, external.weakened_tests, now);
            if evidence.commit.is_some() {
                state.head.clone_from(&evidence.commit);
            }
            state.close_verified(evidence, now);
        })
    }

    /// Snapshots the iteration's change, undoes it, and returns the snapshot's id. `next_state`
    /// makes the target's new state from that id.
    pub(super) fn roll_back(
        &self,
        next_state: impl FnOnce(Option<String>) -> TargetState,
    ) -> Result<Option<String>> {
        let state = self.load()?.state;
        let snapshot = self.snapshot_iteration(&state)?;
        let then = next_state(snapshot.clone());
        let intent = Intent::Undo {
            snapshot: snapshot.clone(),
            then: then.clone(),
        };
        self.apply(|state, _| state.set_intent(Some(intent)))?;
        self.complete_rollback(&state, snapshot.clone(), then)?;
        Ok(snapshot)
    }

    fn snapshot_iteration(&self, state: &Loop) -> Result<Option<String>> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        let mut names = uncommitted.touched(state);
        names.extend(uncommitted.named(state));
        if names.is_empty() {
            return Ok(None);
        }
        let target = state.target_name();
        let label = format!("loop iteration {}: {target}", state.iterations);
        let id = undo::checkpoint(&self.repo, &uncommitted.paths(&names), &label)?;
        Ok(Some(id))
    }

    fn complete_rollback(
        &self,
        state: &Loop,
        snapshot: Option<String>,
        then: TargetState,
    ) -> Result<()> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        let touched = uncommitted.touched(state);
        if let Err(error) = uncommitted.put_back(&self.repo, state, &touched) {
            // Otherwise every later command would fail in the same way.
            self.apply(|state, _| state.set_intent(None))?;
            return Err(error.context("cannot roll the iteration back"));
        }
        self.apply(|state, now| state.close_undone(snapshot, then, now))
    }

    /// An approval is for one exact diff, so a change whose files have moved on must be made again.
    fn restore_approved(&self, state: &Loop) -> Result<()> {
        let Some(change) = &state.require_iteration()?.approved else {
            return self.apply(|state, _| state.set_intent(None));
        };
        let files: Vec<PathBuf> = change.files.iter().map(PathBuf::from).collect();
        let mut is_restored = false;
        if self.still_applies(state, change)? {
            is_restored = undo::roll_back(&self.repo, &change.snapshot, &files).is_ok();
        }
        self.apply(|state, _| {
            state.set_intent(None);
            if !is_restored {
                state.drop_approved_change(format!(
                    "the approved change in snapshot {} no longer applies; make it again",
                    change.snapshot
                ));
            }
        })
    }

    fn still_applies(&self, state: &Loop, change: &PendingChange) -> Result<bool> {
        let mut committed_since = Vec::new();
        if let Some(head) = refs::head(&self.repo)? {
            let since = diff::between(&self.repo, change.base.as_deref(), Target::Tree(&head))?;
            committed_since = names_of(&since);
        }
        for name in &change.files {
            let is_verified = state.owner_of(name) == Some(FileOwner::Verified);
            if state.is_users(name) || is_verified || committed_since.contains(name) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
