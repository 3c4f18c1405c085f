//! Queueing, skipping, parking and approving targets.

use super::log::LogEvent;
use super::model::Loop;
use super::step::Refusal;
use super::target::{Parking, Target, TargetState};
use crate::domain::time::Time;

/// More than any bounded loop gets through, and few enough for a hook to read at once.
const MAX_TARGETS: usize = 1000;

impl Loop {
    /// A path that is open already keeps its place. One that was parked for failing gets another
    /// turn.
    pub fn add(&mut self, path: &str, note: Option<&str>) -> Result<(), Refusal> {
        self.require_running()?;
        if let Some(index) = self.find_open_target(path) {
            let target = &mut self.targets[index];
            if let Some(note) = note {
                target.note = Some(note.to_owned());
            }
            if let TargetState::Parked(Parking::Failed { .. }) = target.state {
                target.state = TargetState::Queued;
            }
            return Ok(());
        }
        if self.targets.len() >= MAX_TARGETS {
            let why = format!("a loop holds at most {MAX_TARGETS} targets; queue folders instead");
            return Err(self.refuse(why));
        }
        self.targets.push(Target::queued(Some(path), note));
        Ok(())
    }

    /// Closes a target other than the current one: the one at `path`, or the first in the queue.
    /// Returns its name.
    pub fn skip_waiting(
        &mut self,
        path: Option<&str>,
        why: &str,
        now: Time,
    ) -> Result<String, Refusal> {
        self.require_running()?;
        let found = match path {
            Some(path) => self.find_open_target(path),
            None => self.first_queued(),
        };
        let index = match found {
            Some(index) if self.targets[index].state != TargetState::Active => index,
            _ if path.is_some() => {
                return Err(self.refuse("no such target is waiting in the queue"));
            }
            _ => return Err(self.refuse("nothing is waiting in the queue")),
        };
        let why = why.to_owned();
        self.set_target_state(index, TargetState::Skipped { why }, now);
        Ok(self.targets[index].name().to_owned())
    }

    /// Puts the parked change that has this diff back in the queue.
    pub fn approve(&mut self, diff: &str, now: Time) {
        for index in 0..self.targets.len() {
            if let Some(change) = self.targets[index].state.pending_change()
                && change.diff == diff
            {
                let change = change.clone();
                self.set_target_state(index, TargetState::Approved { change }, now);
            }
        }
    }

    /// Parks the queued targets that have the user's changes, and queues those that no longer do.
    pub fn park_users_targets(&mut self, now: Time) {
        let parked = TargetState::Parked(Parking::UserChanges);
        for index in 0..self.targets.len() {
            let target = &self.targets[index];
            let Some(path) = &target.path else {
                continue;
            };
            let is_users = self.is_users(path);
            if is_users && target.state == TargetState::Queued {
                self.set_target_state(index, parked.clone(), now);
            } else if !is_users && target.state == parked {
                self.set_target_state(index, TargetState::Queued, now);
            }
        }
    }

    pub(super) fn parked(&self) -> impl Iterator<Item = &Parking> {
        self.targets
            .iter()
            .filter_map(|target| target.state.parking())
    }

    pub(super) fn first_queued(&self) -> Option<usize> {
        self.targets
            .iter()
            .position(|target| target.state == TargetState::Queued)
    }

    fn find_open_target(&self, path: &str) -> Option<usize> {
        self.targets
            .iter()
            .position(|target| target.path.as_deref() == Some(path) && !target.state.is_closed())
    }

    /// Gives a target its new state, and logs that.
    pub(super) fn set_target_state(&mut self, index: usize, state: TargetState, now: Time) {
        let Some(target) = self.targets.get_mut(index) else {
            return;
        };
        target.state = state.clone();
        let target = target.name().to_owned();
        let event = match state {
            TargetState::Queued | TargetState::Active => return,
            TargetState::Verified { evidence } => LogEvent::Verified {
                target,
                subject: evidence.subject,
                commit: evidence.commit,
            },
            TargetState::Skipped { why } => LogEvent::Skipped { target, why },
            TargetState::Parked(parking) => LogEvent::Parked {
                target,
                why: parking.to_string(),
            },
            TargetState::Approved { .. } => LogEvent::Approved { target },
        };
        self.record(event, now);
    }
}
