//! What the journal says about a decision.

use serde::{Deserialize, Serialize};

use super::rule::Rule;

/// The part of a journal entry that the rules know. The time, the session and the project are added later.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub kind: Kind,
    pub outcome: Outcome,
    pub subject: String,
    pub rule: Option<Rule>,
    pub model: Option<String>,
    pub workflow: Option<String>,
    /// The id of the grant or approval that admitted the call.
    pub grant: Option<String>,
}

impl Record {
    pub fn new(kind: Kind, outcome: Outcome, subject: &str) -> Self {
        Self {
            kind,
            outcome,
            subject: subject.to_owned(),
            rule: None,
            model: None,
            workflow: None,
            grant: None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One agent's launch, inside a workflow or not.
    Launch,
    /// A workflow's script, judged before it runs.
    Workflow,
    /// A finished agent, with its tokens.
    Agent,
    Edit,
    Read,
    Command,
    Commit,
    Settings,
    /// A person made or revoked a grant or an approval.
    Grant,
    Loop,
    /// A session was stopped at a cap on spending.
    Spend,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Allowed,
    /// Allowed by a grant or an approval.
    Granted,
    Downgraded,
    Asked,
    Denied,
    /// Denied because a budget was spent.
    Capped,
    Started,
    Committed,
    Finished,
    Revoked,
}
