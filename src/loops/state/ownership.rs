//! Who may drive a loop, and what an agent may use for its next one.

use std::time::Duration;

use super::model::Loop;
use super::status::{Caller, Owner, Status};
use super::step::{Refusal, Step};
use crate::domain::loop_limits::Limits;
use crate::domain::time::{Span, Time};

impl Loop {
    /// Refuses a caller that has no say in this loop.
    pub fn admit(&self, caller: &Caller) -> Result<(), Refusal> {
        let is_admitted = match (caller, &self.owner) {
            (Caller::Human | Caller::Supervisor, _) => true,
            (Caller::Worker, _) => self.is_supervised(),
            (Caller::Agent(Some(session)), Owner::Session(owner)) => {
                session == owner || self.claimable
            }
            (Caller::Agent(_), Owner::Supervisor) => self.claimable,
            (Caller::Agent(_), _) => true,
        };
        if is_admitted {
            return Ok(());
        }
        let why = if self.is_supervised() {
            "this loop belongs to `gate run`"
        } else {
            "this loop belongs to another session"
        };
        Err(Refusal::new(why, Step::LeaveAlone))
    }

    /// Makes an admitted session the owner.
    pub fn claim(&mut self, session: &str) {
        if !session.is_empty() {
            self.owner = Owner::Session(session.to_owned());
            self.claimable = false;
        }
    }

    /// The limits for a loop that an agent starts after this one, with no word from a person. An
    /// agent cannot reset its limits by starting a new loop.
    pub fn limits_for_next_loop(
        &self,
        session: Option<&str>,
        configured: Limits,
        now: Time,
    ) -> Result<Limits, Refusal> {
        let Status::Ended(outcome) = self.status else {
            return Err(self.refuse("a loop is open here already"));
        };
        if let Some(session) = session
            && !self.owner.is(session)
            && (self.stopped_by_person || !outcome.is_forced())
        {
            return Ok(configured);
        }
        if outcome.is_forced() {
            let why = format!(
                "the last loop ended as {}, so only a person can start another",
                outcome.name()
            );
            return Err(Refusal::new(why, Step::AskToStart));
        }

        let total = self.shared_limits.unwrap_or(configured);
        let iterations = total.iterations.saturating_sub(self.iterations_used());
        let seconds_used = self.time_used(now).as_secs();
        let seconds = total.time.0.as_secs().saturating_sub(seconds_used);
        let left = Limits {
            iterations: iterations.min(configured.iterations),
            time: Span(Duration::from_secs(seconds)).min(configured.time),
            retries: configured.retries,
        };
        if left.iterations == 0 || left.time.0.is_zero() {
            let why = "this session's loops have used up the limits";
            return Err(Refusal::new(why, Step::AskToStart));
        }
        Ok(left)
    }
}
