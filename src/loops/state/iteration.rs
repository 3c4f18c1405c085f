//! One iteration: from locking a target to committing, rolling back or parking it.

use std::collections::BTreeSet;

use super::log::LogEvent;
use super::model::{Intent, Iteration, Loop};
use super::review::Review;
use super::step::Refusal;
use super::target::{Evidence, Parking, PendingChange, Target, TargetState};
use crate::domain::time::Time;

impl Loop {
    /// Locks the next target, unless one is locked. With `allow_untargeted`, an empty queue gives
    /// an iteration that is whatever changes. Afterwards there is a current iteration, or nothing
    /// to do, or the loop has ended.
    pub fn open(&mut self, allow_untargeted: bool, now: Time) -> Result<(), Refusal> {
        self.require_running()?;
        if self.current.is_some() {
            return Ok(());
        }
        self.park_users_targets(now);
        if let Some((index, change)) = self.first_approved() {
            // Its iteration was counted when the change was made.
            self.lock_target(index, Some(change), now);
            return Ok(());
        }
        let queued = self.first_queued();
        if queued.is_none() && !allow_untargeted {
            return Ok(());
        }
        self.enforce_limits(now);
        if !self.is_open() {
            return Ok(());
        }

        self.iterations += 1;
        let index = match queued {
            Some(index) => index,
            None => {
                self.targets.push(Target::queued(None, None));
                self.targets.len() - 1
            }
        };
        self.lock_target(index, None, now);
        Ok(())
    }

    fn first_approved(&self) -> Option<(usize, PendingChange)> {
        for (index, target) in self.targets.iter().enumerate() {
            if let TargetState::Approved { change } = &target.state {
                return Some((index, change.clone()));
            }
        }
        None
    }

    fn lock_target(&mut self, index: usize, approved: Option<PendingChange>, now: Time) {
        let mut added = BTreeSet::new();
        let mut intent = None;
        if let Some(change) = &approved {
            added.extend(change.files.iter().cloned());
            intent = Some(Intent::RestoreApproved);
        }
        self.goal_review.cancel_request();
        self.targets[index].state = TargetState::Active;
        self.current = Some(Iteration {
            target: index,
            added,
            failures: 0,
            review: Review::default(),
            approved,
            intent,
        });
        let target = self.target_name();
        self.record(LogEvent::Opened { target }, now);
    }

    /// Whether the current iteration is whatever changes.
    pub(super) fn is_untargeted(&self) -> bool {
        self.target().is_some() && self.target_path().is_none()
    }

    /// Gives back an untouched iteration that has no target, if the queue has one by now.
    pub fn prefer_queue(&mut self) {
        if !self.is_untargeted() || self.queued().next().is_none() {
            return;
        }
        if let Some(iteration) = self.current.take() {
            self.targets.remove(iteration.target);
            self.iterations = self.iterations.saturating_sub(1);
        }
    }

    pub fn require_iteration(&self) -> Result<&Iteration, Refusal> {
        match &self.current {
            Some(iteration) => Ok(iteration),
            None => Err(self.refuse("no target is locked")),
        }
    }

    /// Adds a path to the current iteration.
    pub fn widen(&mut self, path: &str, now: Time) -> Result<(), Refusal> {
        self.require_running()?;
        let is_new = !self.require_iteration()?.added.contains(path);
        if self.is_users(path) {
            return Err(self.refuse(format!("{path} cannot be added: {}", Parking::UserChanges)));
        }
        if is_new && let Some(iteration) = &mut self.current {
            let path = path.to_owned();
            iteration.added.insert(path.clone());
            self.record(LogEvent::Widened { path }, now);
        }
        Ok(())
    }

    /// Counts a failed commit, and returns how many tries are left. At none, the target is to be
    /// parked.
    pub fn fail(&mut self, errors: Vec<String>, now: Time) -> u32 {
        let first_lines: Vec<&str> = errors.iter().take(2).map(|line| line.trim()).collect();
        let failed = LogEvent::Failed {
            target: self.target_name(),
            error: first_lines.join(": "),
        };
        self.record(failed, now);
        self.errors = errors;
        let Some(iteration) = &mut self.current else {
            return 0;
        };
        iteration.failures += 1;
        iteration.approved = None;
        iteration.review.cancel_request();
        let tries = self.terms.limits.retries.saturating_add(1);
        tries.saturating_sub(iteration.failures)
    }

    /// Whether the current iteration has failed for the last time.
    pub fn is_out_of_retries(&self) -> bool {
        match &self.current {
            Some(iteration) => iteration.failures > self.terms.limits.retries,
            None => false,
        }
    }

    /// Whether the current iteration brings back a change with this diff, which a person approved.
    pub fn has_approval_for(&self, diff: &str) -> bool {
        let approved = self.current.as_ref().and_then(|it| it.approved.as_ref());
        approved.is_some_and(|change| change.diff == diff)
    }

    /// Gives up on the approved change that the iteration was to bring back.
    pub fn drop_approved_change(&mut self, error: String) {
        self.errors = vec![error];
        if let Some(iteration) = &mut self.current {
            iteration.approved = None;
        }
    }

    pub fn set_intent(&mut self, intent: Option<Intent>) {
        if let Some(iteration) = &mut self.current {
            iteration.intent = intent;
        }
    }

    /// Closes the iteration with its change verified.
    pub fn close_verified(&mut self, evidence: Evidence, now: Time) {
        for check in &evidence.passed {
            self.failing.remove(check);
        }
        if let Some(replayed) = self.review().replayed.clone() {
            self.proven.extend(replayed.proven);
        }
        self.errors.clear();
        self.close(TargetState::Verified { evidence }, now);
    }

    /// Closes the iteration with its change undone, and leaves its target in the state `then`.
    pub fn close_undone(&mut self, snapshot: Option<String>, then: TargetState, now: Time) {
        let Some(iteration) = &self.current else {
            return;
        };
        let index = iteration.target;
        let is_untargeted = self.is_untargeted();
        if then == TargetState::Queued {
            let target = self.target_name();
            self.record(LogEvent::RolledBack { target, snapshot }, now);
        } else if !is_untargeted {
            self.errors.clear();
        }
        let awaits_approval = then.pending_change().is_some();
        self.close(then, now);
        // With no target there is nothing to come back to, unless a person is to approve it.
        if is_untargeted && !awaits_approval {
            self.targets.remove(index);
        }
    }

    fn close(&mut self, state: TargetState, now: Time) {
        let is_untargeted = self.is_untargeted();
        let Some(iteration) = self.current.take() else {
            return;
        };
        self.set_target_state(iteration.target, state, now);
        let needs_another = !is_untargeted && self.first_queued().is_some();
        if self.stop_requested || needs_another {
            self.enforce_limits(now);
        }
    }
}
