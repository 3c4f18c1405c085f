//! What a supervisor needs beyond the ordinary verbs, since its workers may do anything to the worktree.

use anyhow::Result;

use super::reply::{Did, Reply};
use super::worktree::{self, Uncommitted};
use super::{Engine, diff_digest};
use crate::domain::exit::Exit;
use crate::domain::loops::{Caller, Loop, Outcome, Refusal, Step};
use crate::sys::lock::Lock;
use crate::sys::repo::Repo;
use crate::undo;

/// What a worker left behind.
#[derive(Debug, Clone, Default)]
pub struct Stock {
    /// The message of the last commit that it made itself. Its commits are uncommitted changes again.
    pub own_commit: Option<String>,
    /// The user's files that it touched, which are back as they were, and the snapshot of what it made of them.
    pub restored: Option<(Vec<String>, String)>,
    /// What is left to verify.
    pub changed: Vec<String>,
}

impl Engine {
    /// An engine that owns the loop that it starts or resumes. There is one at a time in a worktree.
    pub fn supervise(repo: Repo) -> Result<Self> {
        let lock = supervision(&repo)?;
        let engine = Self::new(repo.clone(), Caller::Supervisor, repo.root);
        Ok(Self { _supervision: Some(lock), ..engine })
    }

    pub(super) fn require_unsupervised(&self) -> Result<()> {
        if self.caller == Caller::Supervisor { Ok(()) } else { supervision(&self.repo).map(drop) }
    }

    pub fn state(&self) -> Result<Loop> {
        Ok(self.load()?.state)
    }

    /// Call it after each worker, and before `commit`, `rollback` or `finish`.
    pub fn take_stock(&self) -> Result<Stock> {
        let _turn = self.take_turn()?;
        self.reconcile()?;
        let state = self.state()?;
        let own_commit = self.uncommit(&state)?;
        let uncommitted = Uncommitted::read(&self.repo)?;
        let mut users = uncommitted.changed(&state);
        users.retain(|name| state.is_users(name));
        let mut restored = None;
        if !users.is_empty() {
            let snapshot = undo::checkpoint(&self.repo, &uncommitted.paths(&users), "a worker's edits to your files")?;
            uncommitted.put_back(&self.repo, &state, &users)?;
            restored = Some((users, snapshot));
        }
        Ok(Stock { own_commit, restored, changed: uncommitted.touched(&state) })
    }

    fn uncommit(&self, state: &Loop) -> Result<Option<String>> {
        let head = worktree::head(&self.repo)?;
        if head == state.head {
            return Ok(None);
        }
        let is_ahead = match (&state.head, &head) {
            (Some(known), Some(head)) => self.repo.git(["merge-base", "--is-ancestor", known, head]).succeeds()?,
            (known, _) => known.is_none(),
        };
        let Some(head) = head.filter(|_| is_ahead) else {
            let known = state.head.as_deref().unwrap_or_default();
            let why = format!("the branch no longer holds {known:.10}, the loop's last commit; see `git reflog`");
            return Err(Exit::NeedsRecovery.because(why));
        };
        let message = self.repo.git(["log", "-1", "--no-show-signature", "--format=%B", &head, "--"]).text()?;
        self.move_head(&head, state.head.as_deref(), "verify a worker's own commit")?;
        Ok(Some(message))
    }

    /// Records the last message of a verifier that the supervisor ran. It counts only if the diff is still the one
    /// that `commit` asked about.
    pub fn verdict(&self, verifier: &str, message: &str) -> Reply {
        self.drive(|saved| {
            let diff = diff_digest(&self.repo, &saved.state)?;
            self.update(|state, now| {
                let is_asked = state.in_hand()?.review.is_wanted_for(&diff);
                let recorded = if is_asked {
                    state.record_verdict(verifier, &diff, message, now)
                } else {
                    Err("the diff changed during the review")
                };
                recorded.map_err(|why| Refusal::new(why, Step::CommitAgain))
            })?;
            Ok(Reply::new(Did::Noted))
        })
    }

    /// Ends the loop for a reason that only the supervisor sees. Success is `finish`'s alone to declare.
    pub fn give_up(&self, outcome: Outcome, why: &str) -> Reply {
        self.drive(|saved| {
            if saved.state.is_open() && outcome != Outcome::GoalReached {
                self.apply(|state, now| state.end(outcome, why, now))?;
            }
            Ok(Reply::new(Did::status(&self.load()?)).with(Exit::Failed))
        })
    }
}

fn supervision(repo: &Repo) -> Result<Lock> {
    let why = "`gate run` is at work in this worktree; `gate loop stop` ends it";
    Lock::try_at(&repo.state_dir().join("supervisor.lock"))?.ok_or_else(|| Refusal::new(why, Step::TellUser).into())
}
