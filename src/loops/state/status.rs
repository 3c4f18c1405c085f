//! Whether a loop runs, how it ended, and who drives it.

use serde::{Deserialize, Serialize};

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
    /// The checks pass, and nothing has measured the goal.
    Unverified,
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
            Self::Unverified => "unverified",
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

    /// Whether the agent had no say in this ending, so that only a person can restart the loop.
    pub fn is_forced(self) -> bool {
        !matches!(
            self,
            Self::GoalReached | Self::Unverified | Self::NothingDone | Self::Blocked
        )
    }
}

impl Owner {
    /// An empty id owns nothing.
    pub fn is(&self, session: &str) -> bool {
        !session.is_empty() && self.session() == Some(session)
    }

    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Session(session) => Some(session),
            Self::Nobody | Self::Supervisor => None,
        }
    }
}

impl Caller {
    /// A supervisor speaks for the person who started it.
    pub fn is_person(&self) -> bool {
        matches!(self, Self::Human | Self::Supervisor)
    }

    pub fn session(&self) -> Option<&str> {
        match self {
            Self::Agent(session) => session.as_deref(),
            Self::Human | Self::Worker | Self::Supervisor => None,
        }
    }
}
