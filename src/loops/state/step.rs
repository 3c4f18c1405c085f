//! The one next step with which every reply ends, and refusals, which have one too.

use std::fmt;

use serde::{Serialize, Serializer};

use super::{Loop, Outcome, Status, VERIFIER};
use crate::domain::exit::Exit;
use crate::domain::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    Start,
    Plan,
    Next,
    /// With the target's path, if it has one.
    Implement(Option<String>),
    Fix,
    Verify,
    /// A worker's change waits for the verifier that its supervisor starts.
    AwaitSupervisor,
    /// For the verifier itself.
    Review,
    CommitAgain,
    QueueFixes,
    Finish,
    Resume,
    Retry,
    LeaveAlone,
    AskToRestart,
    AskToStart,
    /// The loop has ended with targets that a person can free.
    ReportParked,
    ReportSuccess,
    ReportFailure,
    /// A person has to put something right.
    TellUser,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal {
    pub why: String,
    pub next: Step,
    pub exit: Exit,
}

impl Refusal {
    pub fn new(why: impl Into<String>, next: Step) -> Self {
        Self {
            why: why.into(),
            next,
            exit: Exit::Refused,
        }
    }

    pub fn with(self, exit: Exit) -> Self {
        Self { exit, ..self }
    }
}

impl Loop {
    pub fn refuse(&self, why: impl Into<String>) -> Refusal {
        Refusal::new(why, self.next_step())
    }

    /// The step that the state calls for.
    pub fn next_step(&self) -> Step {
        match (self.status, &self.current) {
            (Status::Ended(Outcome::GoalReached), _) => Step::ReportSuccess,
            (Status::Ended(outcome), _) if outcome.is_imposed() => Step::AskToRestart,
            (Status::Ended(_), _) if self.targets.iter().any(|it| it.state.parking().is_some()) => {
                Step::ReportParked
            }
            (Status::Ended(_), _) => Step::ReportFailure,
            (Status::Paused, _) => Step::Resume,
            (_, Some(iteration)) if iteration.review.is_awaited() => Step::Verify,
            (_, Some(iteration))
                if iteration.approved.is_some() || iteration.review.is_answered() =>
            {
                Step::CommitAgain
            }
            (_, Some(iteration)) if iteration.failures > 0 => Step::Fix,
            (_, Some(_)) => Step::Implement(self.target().and_then(|target| target.path.clone())),
            (_, None) if self.queued().next().is_some() => Step::Next,
            (_, None) if self.is_out_of_iterations() => Step::Finish,
            (_, None) if self.targets.is_empty() => Step::Plan,
            (_, None) if !self.errors.is_empty() => Step::QueueFixes,
            (_, None) => Step::Finish,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const COMMIT: &str = "`gate loop commit -m \"type(scope): what changed\"`";
        match self {
            Self::Start => f.write_str("a new loop begins with `/loopgoal GOAL` in chat, or `gate loop start GOAL`."),
            Self::Plan => f.write_str("find the files that must change (`gate scan`) and run `gate loop add PATH...`."),
            Self::Next => f.write_str("run `gate loop next`."),
            Self::Implement(Some(path)) => write!(f, "change {}, review the diff, and run {COMMIT}.", one_line(path)),
            Self::Implement(None) => write!(f, "make one small change toward the goal, and run {COMMIT}."),
            Self::Fix => write!(f, "fix the errors, and run {COMMIT} again."),
            Self::Verify => {
                write!(f, "launch the `{VERIFIER}` agent, edit nothing until it has finished, and run {COMMIT} again.")
            }
            Self::AwaitSupervisor => f.write_str("end your turn; the supervisor has the change reviewed."),
            Self::Review => f.write_str("judge this diff against the goal, and change nothing while you do."),
            Self::CommitAgain => write!(f, "run {COMMIT}."),
            Self::QueueFixes => f.write_str("queue the files that the errors point to with `gate loop add PATH...`."),
            Self::Finish => {
                f.write_str("run `gate loop finish`, unless the goal needs more (`gate loop add PATH...`).")
            }
            Self::Resume => f.write_str("when the user wants the loop to go on, run `gate loop resume`."),
            Self::Retry => f.write_str("put that right, and run the command again."),
            Self::LeaveAlone => f.write_str("leave the loop alone; the user can move it here by typing `/loopgoal`."),
            Self::AskToRestart => f.write_str(
                "tell the user that the goal is not reached; they can go on with `gate loop resume` in a terminal, \
                 or by typing `/loopgoal` in Claude Code.",
            ),
            Self::AskToStart => f.write_str(
                "tell the user; they can run `gate loop start GOAL` in a terminal and then type `/loopgoal`, or in \
                 Claude Code type `/loopgoal GOAL`.",
            ),
            Self::ReportParked => f.write_str(
                "tell the user that the goal is not reached, and what each parked target needs; once they have seen \
                 to that, `/loopgoal` goes on.",
            ),
            Self::ReportSuccess => f.write_str("give the user this summary."),
            Self::ReportFailure => f.write_str("tell the user that the goal is not reached, and why."),
            Self::TellUser => f.write_str("tell the user, and end your turn."),
        }
    }
}

impl Serialize for Step {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.why)
    }
}

impl std::error::Error for Refusal {}
