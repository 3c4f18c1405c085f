//! The engine's verbs that only a supervisor uses.

use anyhow::Result;

use super::live;
use super::reply::{Reply, ReplyKind};
use super::store;
use super::worktree::Uncommitted;
use super::{Engine, diff_digest};
use crate::checks::Check;
use crate::domain::exit::Exit;
use crate::git::Repo;
use crate::loops::state::{Caller, Loop, Outcome, Refusal, Status, Step};
use crate::sys::lock::Lock;

const OCCUPIED: &str = "`gate run` is at work in this worktree; `gate loop stop` ends it";

impl Engine {
    /// An engine that owns the loop that it starts or resumes. A worktree has one at a time.
    pub fn supervise(repo: Repo) -> Result<Self> {
        let file = live::lock_file(&repo.state_dir());
        let lock = match Lock::try_at(&file)? {
            Some(lock) => lock,
            // Whoever asks whether a supervisor is alive holds the lock for a moment, so wait.
            None => Lock::guarding(&file).map_err(|_| Exit::Refused.because(OCCUPIED))?,
        };
        let mut engine = Self::new(repo.clone(), Caller::Supervisor, repo.root);
        engine._supervision = Some(lock);
        engine.release_claims(false)?;
        Ok(engine)
    }

    pub fn require_unsupervised(&self) -> Result<()> {
        if self.caller != Caller::Supervisor && live::is_supervised(&self.repo.state_dir()) {
            return Err(Refusal::new(OCCUPIED, Step::TellUser).into());
        }
        Ok(())
    }

    pub fn state(&self) -> Result<Loop> {
        Ok(self.load()?.state)
    }

    /// The open or last loop, and its checks.
    pub fn last_loop(&self) -> Result<Option<(Loop, Vec<Check>)>> {
        Ok(store::load(&self.repo)?.map(|saved| (saved.state, saved.checks)))
    }

    pub fn uncommitted_files(&self) -> Result<Vec<String>> {
        Ok(Uncommitted::read(&self.repo)?.names().cloned().collect())
    }

    /// A worker's own `finish` judged files that it may have changed since. This reopens the loop
    /// unless the goal still holds.
    pub fn confirm_goal(&self) -> Result<()> {
        let checks = self.load()?.checks_and_acceptance();
        let report = self.run_checks(&checks, None, true)?;
        self.record_generated_files(&report)?;
        if !report.outcomes.iter().any(|result| result.blocks()) {
            return Ok(());
        }
        self.update(|state, now| {
            state.status = Status::Paused;
            state.resume(false, now)
        })
    }

    /// Records the last message of a verifier that the supervisor ran. It counts only if the diff
    /// is still the one that `commit` or `finish` asked about.
    pub fn verdict(&self, verifier: &str, message: &str) -> Reply {
        self.drive(|saved| {
            let diff = diff_digest(&self.repo, &saved.state)?;
            self.update(|state, now| {
                let refuse = |why| Refusal::new(why, Step::CommitAgain);
                if !state.review().is_wanted_for(&diff) {
                    return Err(refuse("the diff changed during the review"));
                }
                state
                    .record_verdict(verifier, &diff, message, now)
                    .map_err(refuse)
            })?;
            Ok(Reply::new(ReplyKind::Noted))
        })
    }

    /// Ends the loop for a reason that only the supervisor sees. Only `finish` can declare success.
    pub fn give_up(&self, outcome: Outcome, why: &str) -> Reply {
        self.drive(|saved| {
            if saved.state.is_open() && outcome != Outcome::GoalReached {
                self.update(|state, now| match outcome {
                    Outcome::Unverified => state.end_unverified(why, now).map(drop),
                    _ => {
                        state.end(outcome, why, now);
                        Ok(())
                    }
                })?;
            }
            Ok(Reply::new(ReplyKind::status(&self.load()?)).with(Exit::Failed))
        })
    }
}

impl Reply {
    /// A failed verb as an error with the same exit code.
    pub fn to_error(&self) -> anyhow::Error {
        match &self.kind {
            ReplyKind::Error { error } => self.exit.because(error.clone()),
            _ => self.exit.because(self.text()),
        }
    }
}
