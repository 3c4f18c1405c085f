//! What the agent should do next, and whether it may end its turn.

use std::collections::BTreeSet;

use super::log::LogEvent;
use super::model::{Iteration, Loop};
use super::status::{Outcome, Status};
use super::step::{Refusal, Step};
use super::target::TargetState;
use crate::domain::time::Time;

/// The loop has stalled after this many stops in a row with no progress.
const MAX_IDLE_STOPS: u32 = 3;

/// What happens when the owning session ends its turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AtStop {
    Release,
    /// Let it stop, and show the person that the goal was not reached.
    Report,
    Continue(Step),
}

impl Loop {
    /// A refusal that points to the step that the state calls for.
    pub fn refuse(&self, why: impl Into<String>) -> Refusal {
        Refusal::new(why, self.next_step())
    }

    pub fn next_step(&self) -> Step {
        match self.status {
            Status::Ended(Outcome::GoalReached) => Step::ReportSuccess,
            Status::Ended(Outcome::Unverified) => Step::ReportUnverified,
            Status::Ended(outcome) if outcome.is_forced() => Step::AskToRestart,
            Status::Ended(_) if self.parked().next().is_some() => Step::ReportParked,
            Status::Ended(_) => Step::ReportFailure,
            Status::Paused => Step::Resume,
            Status::Running => match &self.current {
                Some(iteration) => self.step_in_iteration(iteration),
                None => self.step_between_iterations(),
            },
        }
    }

    fn step_in_iteration(&self, iteration: &Iteration) -> Step {
        if iteration.review.is_awaited() {
            Step::Verify
        } else if iteration.approved.is_some() || iteration.review.is_answered() {
            Step::CommitAgain
        } else if iteration.failures > 0 {
            Step::Fix
        } else {
            Step::Implement(self.target_path().map(str::to_owned))
        }
    }

    fn step_between_iterations(&self) -> Step {
        if self.queued().next().is_some() {
            Step::Next
        } else if self.goal_review.is_awaited() {
            Step::VerifyGoal
        } else if self.is_out_of_iterations() || self.goal_review.is_answered() {
            Step::Finish
        } else if self.targets.is_empty() {
            Step::Plan
        } else if !self.errors.is_empty() {
            Step::QueueFixes
        } else {
            Step::Finish
        }
    }

    /// `waiting` is set while the session's background agents still run.
    pub fn at_stop(&mut self, waiting: bool, now: Time) -> AtStop {
        if self.status == Status::Running && self.is_out_of_time(now) {
            self.enforce_limits(now);
        }
        if self.status == Status::Running && !waiting {
            self.count_stop();
            if self.idle_stops < MAX_IDLE_STOPS {
                return AtStop::Continue(self.next_step());
            }
            let why = format!("the agent stopped {MAX_IDLE_STOPS} times with no progress");
            self.end(Outcome::Stalled, why, now);
        }
        if self.is_open() || self.reported {
            return AtStop::Release;
        }
        self.reported = true;
        AtStop::Report
    }

    fn count_stop(&mut self) {
        let progress = self.progress();
        if progress > self.last_progress {
            self.last_progress = progress;
            self.idle_stops = 0;
        } else {
            self.idle_stops += 1;
        }
    }

    /// Counts only steps that cannot be repeated for ever.
    fn progress(&self) -> usize {
        let mut steps = 0;
        for record in &self.log {
            match record.event {
                LogEvent::Opened { .. }
                | LogEvent::Failed { .. }
                | LogEvent::Reviewed { .. }
                | LogEvent::Verified { .. }
                | LogEvent::Parked { .. } => steps += 1,
                _ => {}
            }
        }
        // Queueing or skipping a path counts once, however often it is done.
        let mut queued = BTreeSet::new();
        let mut skipped = BTreeSet::new();
        for target in &self.targets {
            queued.insert(&target.path);
            if let TargetState::Skipped { .. } = target.state {
                skipped.insert(&target.path);
            }
        }
        steps + queued.len() + skipped.len()
    }
}
