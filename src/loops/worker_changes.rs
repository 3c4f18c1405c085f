//! Takes back what a worker may not do to the worktree, so that only an uncommitted change is left.

use anyhow::Result;

use super::Engine;
use super::ignored::Ignored;
use super::live::LiveRun;
use super::worktree::Uncommitted;
use crate::git::history::{self, Commit, Range};
use crate::git::{index, refs};
use crate::loops::state::{Caller, LogEvent, Loop, Refusal, Step, TargetState, listed};
use crate::undo;

/// How many of a worker's earlier commits the squashed one names.
const MAX_SUBJECTS: usize = 20;

/// What a worker left behind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct WorkerChanges {
    /// What is left to verify.
    pub files: Vec<String>,
    /// Made from the messages of its own commits, which are uncommitted again.
    pub commit_message: Option<String>,
    /// The user's files that it changed, which are back as they were.
    pub restored: Vec<String>,
    /// What it did to the branch, for which its whole iteration has been rolled back.
    pub violation: Option<String>,
}

impl Engine {
    /// Call it after each worker, and before `commit`, `abandon` or `finish`.
    pub fn inspect_worker_changes(&self) -> Result<WorkerChanges> {
        let _turn = self.take_turn()?;
        self.reconcile()?;
        self.undo_violations()
    }

    /// A worker's own `commit` or `rollback` must not build on an unverified commit, another branch
    /// or the user's files.
    pub(super) fn check_worker_state(&self) -> Result<()> {
        if self.caller != Caller::Worker {
            return Ok(());
        }
        if let Some(violation) = self.undo_violations()?.violation {
            let why = format!("rolled back, because you {violation}");
            return Err(Refusal::new(why, Step::TellUser).into());
        }
        Ok(())
    }

    /// Rolls back, after a snapshot, whatever is neither verified nor the user's.
    pub fn abandon(&self) -> Result<()> {
        let _turn = self.take_turn()?;
        self.roll_back_everything()
    }

    /// Like [`Self::abandon`], but the iteration stays open, so that a kill does not use one up.
    pub(super) fn start_over(&self) -> Result<()> {
        let _turn = self.take_turn()?;
        self.discard_changes("an unfinished worker's edits")
    }

    fn undo_violations(&self) -> Result<WorkerChanges> {
        let state = self.state()?;
        let mut changes = WorkerChanges {
            violation: self.return_to_branch(&state)?,
            ..WorkerChanges::default()
        };
        self.uncommit(&state, &mut changes)?;
        let uncommitted = self.unstage_ignored(&state)?;
        changes.restored = uncommitted.changed(&state);
        changes.restored.retain(|name| state.is_users(name));
        let label = "a worker's edits to your files";
        self.save_and_restore(&state, &uncommitted, &changes.restored, label)?;

        if changes.violation.is_some() {
            self.roll_back_everything()?;
        } else if changes.restored.is_empty() {
            changes.files = uncommitted.touched(&state);
        } else {
            // A `.gitignore` may be among the restored files.
            changes.files = Uncommitted::read(&self.repo)?.touched(&state);
        }
        Ok(changes)
    }

    /// Returns the violation, if there is one. Only `HEAD` moves, so that whatever the worker left
    /// becomes an uncommitted change and goes into a snapshot.
    fn return_to_branch(&self, state: &Loop) -> Result<Option<String>> {
        let Some(run) = LiveRun::recorded(&self.repo) else {
            return Ok(None);
        };
        let operation = refs::unfinished_operation(&self.repo)?;
        if let Some(operation) = operation {
            refs::quit(&self.repo, operation)?;
        }
        let current = refs::current_branch(&self.repo)?;
        if current == run.branch {
            return Ok(operation.map(|operation| format!("left a {operation} unfinished")));
        }
        if let Some(branch) = &run.branch {
            refs::attach_head(&self.repo, branch)?;
        } else if let Some(head) = &state.head {
            refs::detach_head(&self.repo, head)?;
        }
        let name = match &current {
            Some(branch) => refs::short_name(branch),
            None => "a detached HEAD",
        };
        Ok(Some(format!("switched to {name}")))
    }

    /// Moves the branch back to the last commit that the loop knows.
    fn uncommit(&self, state: &Loop, changes: &mut WorkerChanges) -> Result<()> {
        let head = refs::head(&self.repo)?;
        if head == state.head {
            return Ok(());
        }
        // With no commit at all, the worker has deleted the branch.
        let head = head.unwrap_or_default();
        let is_ahead = match &state.head {
            Some(known) => !head.is_empty() && history::is_ancestor(&self.repo, known, &head)?,
            None => true,
        };
        if is_ahead {
            let range = Range::new([&head]).excluding(&state.head);
            changes.commit_message = squashed_message(&history::commits(&self.repo, &range)?);
        } else if changes.violation.is_none() {
            let violation = format!("rewrote the branch's history (`git reflog` has {head:.10})");
            changes.violation = Some(violation);
        }
        let reason = "gate: take back a worker's own commit";
        refs::move_head(&self.repo, &head, state.head.as_deref(), reason)
    }

    /// Takes force-added files out of the index, and returns what is uncommitted afterwards.
    fn unstage_ignored(&self, state: &Loop) -> Result<Uncommitted> {
        let uncommitted = Uncommitted::read(&self.repo)?;
        let mut added = Vec::new();
        for name in uncommitted.names() {
            if uncommitted.is_new(name) && !state.held.contains_key(name) {
                added.push(name.clone());
            }
        }
        let ignored = Ignored::by_run(&self.repo);
        let mut forced = uncommitted.paths(&added);
        forced.retain(|path| ignored.has(path));
        if forced.is_empty() {
            return Ok(uncommitted);
        }
        index::remove(&self.repo, &forced)?;
        Uncommitted::read(&self.repo)
    }

    fn roll_back_everything(&self) -> Result<()> {
        if self.state()?.current.is_some() {
            self.roll_back(|_| TargetState::Queued)?;
        }
        // No iteration may be open, and restoring a `.gitignore` may uncover more files.
        self.discard_changes("a worker's edits outside an iteration")
    }

    fn discard_changes(&self, label: &str) -> Result<()> {
        let state = self.state()?;
        let uncommitted = Uncommitted::read(&self.repo)?;
        self.save_and_restore(&state, &uncommitted, &uncommitted.touched(&state), label)
    }

    /// Takes a snapshot of these files, and makes them what they were before the iteration.
    fn save_and_restore(
        &self,
        state: &Loop,
        uncommitted: &Uncommitted,
        names: &[String],
        label: &str,
    ) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let snapshot = undo::checkpoint(&self.repo, &uncommitted.paths(names), label)?;
        uncommitted.put_back(&self.repo, state, names)?;
        let event = LogEvent::RolledBack {
            target: format!("{label} ({})", listed(names)),
            snapshot: Some(snapshot),
        };
        self.apply(|state, now| state.record(event, now))
    }
}

/// The last commit's message, followed by the subjects of the others. `commits` is oldest first.
fn squashed_message(commits: &[Commit]) -> Option<String> {
    let (last, earlier) = commits.split_last()?;
    let mut message = last.message.trim_end().to_owned();
    if !earlier.is_empty() {
        message += "\n\nIt includes:";
    }
    for commit in earlier.iter().rev().take(MAX_SUBJECTS) {
        message += &format!("\n- {}", commit.subject());
    }
    Some(message)
}
