//! The one next step with which every reply ends, and refusals, which have one too.

use std::fmt;

use serde::{Serialize, Serializer};

use super::review::VERIFIER;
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
    /// The whole diff waits for the verifier.
    VerifyGoal,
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
    ReportUnverified,
    ReportFailure,
    /// A person has to fix something.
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

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const COMMIT: &str = "`gate loop commit -m \"type(scope): what changed\"`";
        let text = match self {
            Self::Start => {
                "a new loop begins with `/loopgoal GOAL` in chat, or `gate loop start GOAL`."
            }
            Self::Plan => {
                "find the files that must change (`gate scan`) and run `gate loop add PATH...`."
            }
            Self::Next => "run `gate loop next`.",
            Self::Implement(Some(path)) => &format!(
                "change {}, review the diff, and run {COMMIT}.",
                one_line(path)
            ),
            Self::Implement(None) => {
                &format!("make one small change toward the goal, and run {COMMIT}.")
            }
            Self::Fix => &format!("fix the errors, and run {COMMIT} again."),
            Self::Verify => &format!(
                "launch the `{VERIFIER}` agent, edit nothing until it has finished, and run \
                 {COMMIT} again."
            ),
            Self::VerifyGoal => &format!(
                "launch the `{VERIFIER}` agent, edit nothing until it has finished, and run \
                 `gate loop finish` again."
            ),
            Self::AwaitSupervisor => "end your turn; the supervisor has the change reviewed.",
            Self::Review => "judge this diff against the goal, and change nothing while you do.",
            Self::CommitAgain => &format!("run {COMMIT}."),
            Self::QueueFixes => {
                "queue the files that the errors point to with `gate loop add PATH...`."
            }
            Self::Finish => {
                "run `gate loop finish`, unless the goal needs more (`gate loop add PATH...`)."
            }
            Self::Resume => "when the user wants the loop to go on, run `gate loop resume`.",
            Self::Retry => "fix that, and run the command again.",
            Self::LeaveAlone => {
                "leave the loop alone; the user can move it here by typing `/loopgoal`."
            }
            Self::AskToRestart => {
                "tell the user that the goal is not reached; they can go on by running \
                 `gate loop resume` in a terminal and then typing `/loopgoal`."
            }
            Self::AskToStart => {
                "tell the user; they can run `gate loop start GOAL` in a terminal and then type \
                 `/loopgoal`."
            }
            Self::ReportParked => {
                "tell the user that the goal is not reached, and what each parked target needs; \
                 once they have seen to that, `/loopgoal` goes on."
            }
            Self::ReportSuccess => "give the user this summary.",
            Self::ReportUnverified => {
                "tell the user that the work passes the checks, but that nothing has confirmed the \
                 goal, so they should review it."
            }
            Self::ReportFailure => "tell the user that the goal is not reached, and why.",
            Self::TellUser => "tell the user, and end your turn.",
        };
        f.write_str(text)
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
