//! Who may drive a loop, and how it pauses, ends and starts again.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Happening, Limits, Loop, Refusal, Step, TargetState};
use crate::domain::exit::Exit;
use crate::domain::text::counted;
use crate::domain::time::{Span, Time};

/// The session is let go at this many stops in a row with no progress.
const IDLE_STOPS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Paused,
    #[serde(untagged)]
    Ended(Outcome),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The only success.
    GoalReached,
    NothingDone,
    Blocked,
    Stalled,
    IterationLimit,
    TimeLimit,
    TokenLimit,
    /// A supervised worker met a model or login error.
    WorkerError,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Owner {
    Nobody,
    Session(String),
    Supervisor,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    Human,
    /// With its session's id, where the host gives one.
    Agent(Option<String>),
    /// An agent that a supervisor started.
    Worker,
    Supervisor,
}

/// What happens when the owning session ends its turn.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AtStop {
    Release,
    /// Let it go, and show the person that the goal was not reached.
    Report,
    Continue(Step),
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Ended(outcome) => outcome.name(),
        }
    }
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Self::GoalReached => "goal_reached",
            Self::NothingDone => "nothing_done",
            Self::Blocked => "blocked",
            Self::Stalled => "stalled",
            Self::IterationLimit => "iteration_limit",
            Self::TimeLimit => "time_limit",
            Self::TokenLimit => "token_limit",
            Self::WorkerError => "worker_error",
            Self::Stopped => "stopped",
        }
    }

    /// Whether the loop was ended over the agent's head, so that only a person starts it again.
    pub fn is_imposed(self) -> bool {
        !matches!(self, Self::GoalReached | Self::NothingDone | Self::Blocked)
    }
}

impl Owner {
    /// An empty id owns nothing.
    pub fn is(&self, session: &str) -> bool {
        matches!(self, Self::Session(owner) if owner == session && !session.is_empty())
    }
}

impl Loop {
    pub fn is_open(&self) -> bool {
        !matches!(self.status, Status::Ended(_))
    }

    /// Whether a hook could have anything to do for this loop.
    pub fn concerns_hooks(&self) -> bool {
        self.is_open() || (!self.reported && matches!(self.owner, Owner::Session(_)))
    }

    /// Refuses a caller that has no say in this loop.
    pub fn admit(&self, caller: &Caller) -> Result<(), Refusal> {
        let is_admitted = match (caller, &self.owner) {
            (Caller::Human | Caller::Supervisor, _) | (Caller::Worker, Owner::Supervisor) => true,
            (Caller::Worker, _) => false,
            (Caller::Agent(Some(session)), Owner::Session(owner)) => {
                session == owner || self.claimable
            }
            (Caller::Agent(_), Owner::Supervisor) => self.claimable,
            (Caller::Agent(_), _) => true,
        };
        let owner = if self.owner == Owner::Supervisor {
            "`gate run`"
        } else {
            "another session"
        };
        is_admitted
            .then_some(())
            .ok_or_else(|| Refusal::new(format!("this loop belongs to {owner}"), Step::LeaveAlone))
    }

    /// Makes an admitted session the owner.
    pub fn claim(&mut self, session: &str) {
        if !session.is_empty() {
            (self.owner, self.claimable) = (Owner::Session(session.to_owned()), false);
        }
    }

    pub fn require_running(&self) -> Result<(), Refusal> {
        match self.status {
            Status::Running => Ok(()),
            Status::Paused => Err(self.refuse("the loop is paused")),
            Status::Ended(outcome) => {
                Err(self.refuse(format!("the loop has ended as {}", outcome.name())))
            }
        }
    }

    /// The limits for a loop that an agent starts after this one, with no word from a person.
    pub fn leaves_to_successor(
        &self,
        session: Option<&str>,
        most: Limits,
        now: Time,
    ) -> Result<Limits, Refusal> {
        let is_other = session.is_some_and(|session| !self.owner.is(session));
        let allowed = self.allowance.unwrap_or(most);
        let seconds = allowed
            .time
            .0
            .as_secs()
            .saturating_sub(self.time_used(now).as_secs());
        let left = Limits {
            iterations: allowed
                .iterations
                .saturating_sub(self.iterations_used())
                .min(most.iterations),
            time: Span(Duration::from_secs(seconds)).min(most.time),
            ..most
        };
        match self.status {
            Status::Running | Status::Paused => Err(self.refuse("a loop is open here already")),
            Status::Ended(outcome) if is_other && (self.dismissed || !outcome.is_imposed()) => {
                Ok(most)
            }
            Status::Ended(outcome) if outcome.is_imposed() => {
                let why = format!(
                    "the last loop ended as {}, so only a person can start another",
                    outcome.name()
                );
                Err(Refusal::new(why, Step::AskToStart))
            }
            Status::Ended(_) if left.iterations == 0 || left.time.0.is_zero() => Err(Refusal::new(
                "this session's loops have used up the limits",
                Step::AskToStart,
            )),
            Status::Ended(_) => Ok(left),
        }
    }

    pub fn pause(&mut self, now: Time) {
        if self.status == Status::Running {
            self.halt(Status::Paused, now);
            self.record(Happening::Paused, now);
        }
    }

    pub fn end(&mut self, outcome: Outcome, why: impl Into<String>, now: Time) {
        self.halt(Status::Ended(outcome), now);
        (self.reported, self.stop_requested) = (outcome == Outcome::GoalReached, false);
        self.dismissed = outcome == Outcome::Stopped;
        self.record(
            Happening::Ended {
                outcome,
                why: why.into(),
            },
            now,
        );
    }

    /// A person's stop. A loop that has ended keeps its outcome, and no longer stands in another session's way.
    pub fn stop(&mut self, now: Time) {
        if self.is_open() {
            self.end(Outcome::Stopped, "a person stopped it", now);
        }
        self.dismissed = true;
    }

    fn halt(&mut self, status: Status, now: Time) {
        (self.spent, self.running_since, self.status) = (Span(self.time_used(now)), None, status);
    }

    /// Since when the loop has not been running.
    pub fn halted_at(&self) -> Option<Time> {
        let since_running = self
            .log
            .iter()
            .rev()
            .take_while(|record| record.happening != Happening::Resumed);
        let halts = since_running
            .filter(|it| matches!(it.happening, Happening::Paused | Happening::Ended { .. }));
        halts.last().map(|record| record.time)
    }

    /// Why the loop ended, if it has.
    pub fn ending(&self) -> Option<&str> {
        self.log
            .iter()
            .rev()
            .filter(|_| !self.is_open())
            .find_map(|record| match &record.happening {
                Happening::Ended { why, .. } => Some(why.as_str()),
                _ => None,
            })
    }

    /// A person's resume renews limits that are used up.
    pub fn resume(&mut self, by_person: bool, now: Time) -> Result<(), Refusal> {
        match self.status {
            Status::Ended(Outcome::GoalReached) => {
                return Err(Refusal::new("its goal was reached", Step::Start));
            }
            Status::Ended(outcome) if (outcome.is_imposed() || self.dismissed) && !by_person => {
                let stopped = if outcome.is_imposed() {
                    ""
                } else {
                    " and was then stopped"
                };
                let why = format!(
                    "the loop ended as {}{stopped}, so only a person can restart it",
                    outcome.name()
                );
                return Err(Refusal::new(why, Step::AskToRestart));
            }
            _ => {}
        }
        if by_person {
            (self.idle_stops, self.stop_requested, self.dismissed) = (0, false, false);
            let can_go_on =
                self.is_open() || self.current.is_some() || !self.is_out_of_iterations();
            if self.is_out_of_time(now) || !can_go_on {
                (self.renewed_at, self.spent) = (self.iterations, Span(Duration::ZERO));
                self.running_since = self.running_since.and(Some(now));
            }
        }
        if self.status != Status::Running {
            (self.status, self.running_since) = (Status::Running, Some(now));
            self.record(Happening::Resumed, now);
        }
        Ok(())
    }

    pub fn is_out_of_time(&self, now: Time) -> bool {
        self.time_used(now) >= self.terms.limits.time.0
    }

    pub fn is_out_of_iterations(&self) -> bool {
        self.iterations_used() >= self.terms.limits.iterations
    }

    /// Ends a loop that needs another iteration and may not have one.
    pub fn end_if_spent(&mut self, now: Time) {
        let Limits {
            iterations, time, ..
        } = self.terms.limits;
        if self.status != Status::Running {
            return;
        }
        if self.stop_requested {
            self.stop(now);
        } else if self.is_out_of_time(now) {
            self.end(
                Outcome::TimeLimit,
                format!("its time limit of {time} is reached"),
                now,
            );
        } else if self.is_out_of_iterations() {
            let why = format!(
                "its limit of {} is reached",
                counted(iterations.into(), "iteration")
            );
            self.end(Outcome::IterationLimit, why, now);
        }
    }

    /// `waiting` is set while the session's background agents still run.
    pub fn at_stop(&mut self, waiting: bool, now: Time) -> AtStop {
        if self.status == Status::Running && self.is_out_of_time(now) {
            self.end_if_spent(now);
        } else if self.status == Status::Running && !waiting {
            let progress = self.progress();
            let is_idle = progress <= self.last_progress;
            self.last_progress = self.last_progress.max(progress);
            self.idle_stops = if is_idle { self.idle_stops + 1 } else { 0 };
            if self.idle_stops < IDLE_STOPS {
                return AtStop::Continue(self.next_step());
            }
            self.end(
                Outcome::Stalled,
                format!("the agent stopped {IDLE_STOPS} times with no progress"),
                now,
            );
        }
        if self.is_open() || std::mem::replace(&mut self.reported, true) {
            AtStop::Release
        } else {
            AtStop::Report
        }
    }

    /// Counts only steps that cannot be repeated for ever.
    fn progress(&self) -> usize {
        let is_step = |happening: &Happening| {
            use Happening::{Failed, Opened, Parked, Reviewed, Verified};
            matches!(
                happening,
                Opened { .. } | Failed { .. } | Reviewed { .. } | Verified { .. } | Parked { .. }
            )
        };
        let paths = |accept: fn(&TargetState) -> bool| {
            let targets = self.targets.iter().filter(|target| accept(&target.state));
            targets
                .map(|target| &target.path)
                .collect::<BTreeSet<_>>()
                .len()
        };
        self.log
            .iter()
            .filter(|record| is_step(&record.happening))
            .count()
            + paths(|_| true)
            + paths(|state| matches!(state, TargetState::Skipped { .. }))
    }

    /// Refuses to judge the goal while work is left.
    pub fn require_finishable(&self) -> Result<(), Refusal> {
        self.require_running()?;
        match (self.target(), self.queued().count()) {
            (Some(target), _) => Err(self.refuse(format!("{} is still open", target.name()))),
            (None, 0) => Ok(()),
            (None, queued) => Err(self.refuse(format!(
                "the queue still holds {}",
                counted(queued as u64, "target")
            ))),
        }
    }

    /// Judges the goal, given what failed on the final content.
    pub fn finish(&mut self, errors: Vec<String>, now: Time) -> Result<Exit, Refusal> {
        self.require_finishable()?;
        let parked: Vec<_> = self
            .targets
            .iter()
            .filter_map(|target| target.state.parking())
            .collect();
        let exit = parked
            .iter()
            .map(|parking| parking.exit())
            .find(|exit| *exit == Exit::HostLacksCapability);
        let (parked, passed) = (parked.len() as u64, errors.is_empty());
        self.errors = errors;
        let has_change = self.verified().next().is_some();
        if parked > 0 {
            self.end(
                Outcome::Blocked,
                format!("it has {} parked", counted(parked, "target")),
                now,
            );
        } else if !passed {
            self.end_if_spent(now);
        } else if self.terms.until.is_some() && (has_change || !self.is_until_agents) {
            self.end(
                Outcome::GoalReached,
                "every check and the acceptance command pass",
                now,
            );
            return Ok(Exit::Fine);
        } else if has_change {
            self.end(
                Outcome::GoalReached,
                "the queue is empty and every check passes",
                now,
            );
            return Ok(Exit::Fine);
        } else {
            let why = "nothing was done: no change was verified, and the user gave no --until";
            self.end(Outcome::NothingDone, why, now);
        }
        Ok(exit.unwrap_or(Exit::Failed))
    }
}
