//! One iteration: from locking a target to committing, rolling back or parking it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::review::Review;
use super::{Evidence, Happening, Loop, Parking, Refusal, Target, TargetState, Wait};
use crate::domain::time::Time;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Iteration {
    /// An index into the loop's targets.
    pub target: usize,
    /// The paths that were openly added to it.
    pub added: BTreeSet<String>,
    pub failures: u32,
    pub review: Review,
    /// The parked change that it brings back, which a person has approved.
    pub approved: Option<Wait>,
    /// Written before git or the files are touched, so that a killed command can be finished by the next.
    pub intent: Option<Intent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Intent {
    /// This verified tree is being committed.
    Commit {
        parent: Option<String>,
        tree: String,
        evidence: Evidence,
    },
    /// The change is in this snapshot, and is being undone.
    Undo {
        snapshot: Option<String>,
        then: TargetState,
    },
    /// The approved change is being brought back from its snapshot.
    Revive,
}

impl Loop {
    /// Locks the next target, unless one is in hand. With `or_anything`, an empty queue gives an iteration that is
    /// whatever changes. Afterwards there is an iteration in hand, or nothing to do, or the loop has ended.
    pub fn open(&mut self, or_anything: bool, now: Time) -> Result<(), Refusal> {
        self.require_running()?;
        if self.current.is_some() {
            return Ok(());
        }
        self.sort_out_users_targets(now);
        let approved =
            self.targets
                .iter()
                .enumerate()
                .find_map(|(index, target)| match &target.state {
                    TargetState::Approved { change } => Some((index, change.clone())),
                    _ => None,
                });
        let queued = self
            .targets
            .iter()
            .position(|target| target.state == TargetState::Queued);
        let (target, approved) = match approved {
            // Its iteration was counted when it was made.
            Some((index, change)) => (index, Some(change)),
            None if queued.is_none() && !or_anything => return Ok(()),
            None => {
                self.end_if_spent(now);
                if !self.is_open() {
                    return Ok(());
                }
                self.iterations += 1;
                if queued.is_none() {
                    self.targets.push(Target {
                        path: None,
                        note: None,
                        state: TargetState::Queued,
                    });
                }
                (queued.unwrap_or(self.targets.len() - 1), None)
            }
        };
        self.targets[target].state = TargetState::Active;
        let added = approved
            .iter()
            .flat_map(|change| change.files.iter().cloned())
            .collect();
        let (review, intent) = (Review::default(), approved.as_ref().map(|_| Intent::Revive));
        self.current = Some(Iteration {
            target,
            added,
            failures: 0,
            review,
            approved,
            intent,
        });
        self.record(
            Happening::Opened {
                target: self.target_name(),
            },
            now,
        );
        Ok(())
    }

    /// Gives back an untouched iteration that has no target, if the queue has one by now.
    pub fn prefer_queue(&mut self) {
        let is_anything = self.target().is_some_and(|target| target.path.is_none());
        let has_queue = self.queued().next().is_some();
        if let Some(iteration) = self.current.take_if(|_| is_anything && has_queue) {
            self.targets.remove(iteration.target);
            self.iterations = self.iterations.saturating_sub(1);
        }
    }

    pub fn target_name(&self) -> String {
        self.target().map_or("", Target::name).to_owned()
    }

    pub fn in_hand(&self) -> Result<&Iteration, Refusal> {
        self.current
            .as_ref()
            .ok_or_else(|| self.refuse("no target is locked"))
    }

    /// Adds a path to the iteration in hand.
    pub fn widen(&mut self, path: &str, now: Time) -> Result<(), Refusal> {
        self.require_running()?;
        self.in_hand()?;
        if self.is_users(path) {
            return Err(self.refuse(format!("{path} cannot be added: {}", Parking::UserChanges)));
        }
        if self
            .current
            .as_mut()
            .is_some_and(|iteration| iteration.added.insert(path.to_owned()))
        {
            self.record(
                Happening::Widened {
                    path: path.to_owned(),
                },
                now,
            );
        }
        Ok(())
    }

    /// Counts a failed commit. Gives the number of tries left, where none means that the target is to be parked.
    pub fn fail(&mut self, errors: Vec<String>, now: Time) -> u32 {
        let error = errors
            .iter()
            .take(2)
            .map(|line| line.trim())
            .collect::<Vec<_>>()
            .join(": ");
        self.record(
            Happening::Failed {
                target: self.target_name(),
                error,
            },
            now,
        );
        self.errors = errors;
        let Some(iteration) = &mut self.current else {
            return 0;
        };
        iteration.failures += 1;
        iteration.approved = None;
        iteration.review.withdraw();
        self.terms
            .limits
            .retries
            .saturating_add(1)
            .saturating_sub(iteration.failures)
    }

    /// Whether the iteration in hand has failed for the last time.
    pub fn is_out_of_retries(&self) -> bool {
        self.current
            .as_ref()
            .is_some_and(|iteration| iteration.failures > self.terms.limits.retries)
    }

    /// Gives up on the approved change that the iteration was to bring back.
    pub fn lapse(&mut self, error: String) {
        self.errors = vec![error];
        if let Some(iteration) = &mut self.current {
            iteration.approved = None;
        }
    }

    pub fn intend(&mut self, intent: Option<Intent>) {
        if let Some(iteration) = &mut self.current {
            iteration.intent = intent;
        }
    }

    /// Closes the iteration with its change verified.
    pub fn land(&mut self, evidence: Evidence, now: Time) {
        self.failing
            .retain(|check| !evidence.passed.contains(check));
        self.errors.clear();
        self.close(TargetState::Verified { evidence }, now);
    }

    /// Closes the iteration with its change undone.
    pub fn undo(&mut self, snapshot: Option<String>, then: TargetState, now: Time) {
        let Some(index) = self.current.as_ref().map(|iteration| iteration.target) else {
            return;
        };
        let is_anything = self.target().is_some_and(|target| target.path.is_none());
        if then == TargetState::Queued {
            self.record(
                Happening::RolledBack {
                    target: self.target_name(),
                    snapshot,
                },
                now,
            );
        } else if !is_anything {
            self.errors.clear();
        }
        let is_waiting = then.parking().and_then(Parking::wait).is_some();
        self.close(then, now);
        // An iteration with no target leaves nothing to come back to, unless a person is to approve it.
        if is_anything && !is_waiting {
            self.targets.remove(index);
        }
    }

    fn close(&mut self, state: TargetState, now: Time) {
        let Some(iteration) = self.current.take() else {
            return;
        };
        let is_anything = self
            .targets
            .get(iteration.target)
            .is_some_and(|target| target.path.is_none());
        self.settle(iteration.target, state, now);
        let needs_another = |target: &Target| target.state == TargetState::Queued && !is_anything;
        if self.stop_requested || self.targets.iter().any(needs_another) {
            self.end_if_spent(now);
        }
    }
}
