//! What the rules decided about one event, and what has to be done about it.

use std::path::PathBuf;

use super::turn::TurnAction;
use crate::domain::agent::Placement;
use crate::domain::grant::Claim;
use crate::domain::journal::Record;
use crate::domain::ledger::Ledger;
use crate::domain::verdict::{Finding, Verdict};

#[derive(Debug, Default)]
pub struct Decision {
    pub verdict: Verdict,
    /// The objections that stand, the strictest first.
    pub findings: Vec<Finding>,
    /// The objections that a grant, an approval or a downgrade answered.
    pub lifted: Vec<Finding>,
    /// The id of the grant or approval that lifted them.
    pub admitted_by: Option<String>,
    pub costs: Costs,
    pub actions: Vec<Action>,
}

/// What the decision uses up. Other processes compete for these, so if one is gone the event is decided again.
#[derive(Debug, Default)]
pub struct Costs {
    /// The session's ledger as it must be afterwards.
    pub ledger: Option<Ledger>,
    /// The calling agent's place in a workflow, as it was found and as it must be afterwards.
    pub placement: Option<(Placement, Placement)>,
    pub grants: Vec<Claim>,
    pub approval: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// Several hooks can see one call. Only the first to claim `key` does these.
    OncePerCall {
        key: String,
        actions: Vec<Action>,
    },
    /// Only the first hook of the session to claim `key` does these.
    OncePerSession {
        key: String,
        actions: Vec<Action>,
    },
    Journal(Record),
    Notify(Notification),
    TellAgent(String),
    TellUser(String),
    /// Lets the terminal's tint show that something was refused.
    ShowDenial,
    /// Puts the call, described so, on the list that `gate approve` shows.
    RequestApproval {
        description: String,
        is_once_only: bool,
    },
    /// Records that a command which gate stopped has now run.
    NoteRan,
    /// Remembers that a person let the agent change this file, so that it may also be committed.
    Permit(PathBuf),
    /// Saves what the command was measured to destroy. The session's own work is saved in silence.
    SaveWork {
        is_announced: bool,
    },
    Checkpoint(Checkpoint),
    /// Sends the agent back to work at a stop, with these words.
    KeepGoing(String),
    /// Runs the commit gate, which may refuse.
    RunCommitGate,
    /// Lists a diff that was refused at the tool call for `gate approve`, or remembers what a person permitted in it.
    RecordUnhookedCommits,
    Turn(TurnAction),
    /// Counts the shell command that has ended as a run of a check, if it is one.
    NoteOwnCheckRun,

    // A session's records
    StartSession,
    NoteAgentStart,
    NoteAgentStop,
    /// Counts the tokens of every agent that a stop event missed.
    CloseAgents,
    /// Marks the workflow of this call as running, or as ended.
    StartWorkflow(String),
    EndWorkflow(String),

    // A running loop
    /// Hands the event to the loop's own state machine.
    TellLoop,
    PauseLoop,
    /// Notes that the calling subagent edits the loop's change, and so cannot verify it.
    NoteLoopAuthor,
}

/// A step in recording what calls change.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Checkpoint {
    Open(NamedPaths),
    NoteQuestion,
    Close,
    /// The background call with this id has ended.
    CloseBackground(String),
    StartTurn,
    EndTurn,
    EndSession,
}

/// The real paths that a call says it changes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NamedPaths {
    pub files: Vec<PathBuf>,
    /// With all that is below them.
    pub folders: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Notification {
    pub is_urgent: bool,
    /// Of the notifications with one key, only one is shown for a while.
    pub throttle: Option<String>,
    pub title: String,
    pub body: String,
}

impl Notification {
    pub fn normal(title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            is_urgent: false,
            throttle: None,
            title: title.into(),
            body: body.into(),
        }
    }

    pub fn urgent(title: impl Into<String>, body: impl Into<String>) -> Self {
        Self {
            is_urgent: true,
            ..Self::normal(title, body)
        }
    }

    pub fn throttled(mut self, key: impl Into<String>) -> Self {
        self.throttle = Some(key.into());
        self
    }
}
