//! How a loop pauses, resumes and ends.

use std::time::Duration;

use super::log::LogEvent;
use super::model::Loop;
use super::status::{Outcome, Status};
use super::step::{Refusal, Step};
use crate::domain::exit::Exit;
use crate::domain::text::counted;
use crate::domain::time::{Span, Time};

impl Loop {
    pub fn require_running(&self) -> Result<(), Refusal> {
        match self.status {
            Status::Running => Ok(()),
            Status::Paused => Err(self.refuse("the loop is paused")),
            Status::Ended(outcome) => {
                Err(self.refuse(format!("the loop has ended as {}", outcome.name())))
            }
        }
    }

    pub fn pause(&mut self, now: Time) {
        if self.status == Status::Running {
            self.stop_clock(now);
            self.status = Status::Paused;
            self.record(LogEvent::Paused, now);
        }
    }

    pub fn end(&mut self, outcome: Outcome, why: impl Into<String>, now: Time) {
        self.stop_clock(now);
        self.status = Status::Ended(outcome);
        self.reported = outcome == Outcome::GoalReached;
        self.stop_requested = false;
        self.stopped_by_person = outcome == Outcome::Stopped;
        let why = why.into();
        self.record(LogEvent::Ended { outcome, why }, now);
    }

    /// A person's stop. A loop that has ended keeps its outcome, and no longer keeps other
    /// sessions from starting one.
    pub fn stop(&mut self, now: Time) {
        if self.is_open() {
            self.end(Outcome::Stopped, "a person stopped it", now);
        }
        self.stopped_by_person = true;
    }

    fn stop_clock(&mut self, now: Time) {
        self.spent = Span(self.time_used(now));
        self.running_since = None;
    }

    pub fn require_resumable(&self, by_person: bool) -> Result<(), Refusal> {
        let Status::Ended(outcome) = self.status else {
            return Ok(());
        };
        if outcome == Outcome::GoalReached {
            return Err(Refusal::new("its goal was reached", Step::Start));
        }
        if by_person {
            return Ok(());
        }
        let ending = if outcome.is_forced() {
            outcome.name().to_owned()
        } else if self.stopped_by_person {
            format!("{} and was then stopped", outcome.name())
        } else {
            return Ok(());
        };
        let why = format!("the loop ended as {ending}, so only a person can restart it");
        Err(Refusal::new(why, Step::AskToRestart))
    }

    /// A person's resume renews limits that are used up.
    pub fn resume(&mut self, by_person: bool, now: Time) -> Result<(), Refusal> {
        self.require_resumable(by_person)?;
        if by_person {
            self.idle_stops = 0;
            self.stop_requested = false;
            self.stopped_by_person = false;
            let needs_iterations =
                !self.is_open() && self.current.is_none() && self.is_out_of_iterations();
            if needs_iterations || self.is_out_of_time(now) {
                self.renew_limits(now);
            }
        }
        if self.status != Status::Running {
            self.status = Status::Running;
            self.running_since = Some(now);
            self.record(LogEvent::Resumed, now);
        }
        Ok(())
    }

    fn renew_limits(&mut self, now: Time) {
        self.renewed_at = self.iterations;
        self.spent = Span(Duration::ZERO);
        if self.running_since.is_some() {
            self.running_since = Some(now);
        }
    }

    /// Ends a loop that needs another iteration and may not have one.
    pub(super) fn enforce_limits(&mut self, now: Time) {
        if self.status != Status::Running {
            return;
        }
        let limits = self.terms.limits;
        if self.stop_requested {
            self.stop(now);
        } else if self.is_out_of_time(now) {
            let why = format!("its time limit of {} is reached", limits.time);
            self.end(Outcome::TimeLimit, why, now);
        } else if self.is_out_of_iterations() {
            let limit = counted(limits.iterations.into(), "iteration");
            let why = format!("its limit of {limit} is reached");
            self.end(Outcome::IterationLimit, why, now);
        }
    }

    /// Refuses to judge the goal while work is left.
    pub fn require_finishable(&self) -> Result<(), Refusal> {
        self.require_running()?;
        if let Some(target) = self.target() {
            return Err(self.refuse(format!("{} is still open", target.name())));
        }
        let queued = self.queued().count() as u64;
        if queued > 0 {
            let targets = counted(queued, "target");
            return Err(self.refuse(format!("the queue still holds {targets}")));
        }
        Ok(())
    }

    /// Judges the goal, given what failed on the final content.
    pub fn finish(&mut self, errors: Vec<String>, now: Time) -> Result<Exit, Refusal> {
        self.require_finishable()?;
        self.errors = errors;
        self.goal_review.reset_requests();
        if self.parked().next().is_some() {
            return Ok(self.end_as_blocked(now));
        }
        if !self.errors.is_empty() {
            self.enforce_limits(now);
            return Ok(Exit::Failed);
        }

        let has_change = self.verified().next().is_some();
        if !has_change && !self.has_persons_until() {
            let why = "nothing was done: no change was verified, and the user gave no --until";
            self.end(Outcome::NothingDone, why, now);
            return Ok(Exit::Failed);
        }
        let why = if self.has_persons_until() {
            "every check and the acceptance command pass"
        } else {
            "every check passes, and the verifier approves the whole diff"
        };
        self.end(Outcome::GoalReached, why, now);
        Ok(Exit::Fine)
    }

    /// Ends a loop whose checks pass, and on whose goal no verdict can be had.
    pub fn end_unverified(&mut self, why: &str, now: Time) -> Result<Exit, Refusal> {
        self.require_finishable()?;
        self.errors.clear();
        self.goal_review.reset_requests();
        let why = format!("the checks pass, but nothing has confirmed the goal: {why}");
        self.end(Outcome::Unverified, why, now);
        Ok(Exit::Failed)
    }

    pub(super) fn has_persons_until(&self) -> bool {
        self.terms.until.is_some() && !self.until_set_by_agent
    }

    fn end_as_blocked(&mut self, now: Time) -> Exit {
        let targets = counted(self.parked().count() as u64, "target");
        self.end(Outcome::Blocked, format!("it has {targets} parked"), now);
        for parking in self.parked() {
            if parking.exit() == Exit::HostLacksCapability {
                return Exit::HostLacksCapability;
            }
        }
        Exit::Failed
    }
}
