//! What the rules find, and what gate answers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::rule::Rule;

/// Ordered: the strictest finding decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Only the commit rules warn.
    #[serde(skip_deserializing)]
    Warn,
    Ask,
    Deny,
}

/// One objection to a call or a commit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    /// What it is about, for the journal: a path, an agent type, `git reset`. Never a prompt or a file's content.
    pub subject: String,
    /// What was stopped and why, in whole sentences.
    pub reason: String,
    /// What the agent can do instead, which must itself be allowed.
    pub way_forward: String,
    pub exception: Exception,
    /// In a commit: the file, from the repository's top, and the line.
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
}

/// How a person can let the call through.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Exception {
    /// They cannot: it is theirs to do, or nobody's.
    None,
    /// By `gate approve`.
    Approval,
    /// By `gate approve`, or by a grant.
    Grant(Subject),
}

/// What a grant has to cover.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    /// A launch of this agent type.
    Agent(String),
    /// A launch of this agent type that is refused only because a budget is spent.
    Budget(String),
    /// `agents` is the size of run to suggest.
    Workflow {
        name: String,
        agents: u64,
    },
    Edit(EditedFile),
    /// What this rule asks about, in this project.
    Rule {
        id: &'static str,
        project: PathBuf,
    },
    /// The command with this digest, in this project.
    Command {
        digest: String,
        project: PathBuf,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EditedFile {
    pub file: PathBuf,
    /// The same file in the main worktree. A grant holds in every worktree of its project.
    pub in_main_worktree: PathBuf,
    /// The top of the session's project.
    pub root: PathBuf,
    pub is_protected: bool,
}

impl Finding {
    /// A finding that `gate approve` can lift.
    pub fn new(
        severity: Severity,
        rule: Rule,
        subject: impl Into<String>,
        reason: impl Into<String>,
        way_forward: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            severity,
            subject: subject.into(),
            reason: reason.into(),
            way_forward: way_forward.into(),
            exception: Exception::Approval,
            file: None,
            line: None,
        }
    }

    pub fn with(self, exception: Exception) -> Self {
        Self { exception, ..self }
    }

    /// What a grant would have to cover to lift it, if one can.
    pub fn grantable(&self) -> Option<&Subject> {
        match &self.exception {
            Exception::Grant(subject) => Some(subject),
            Exception::None | Exception::Approval => None,
        }
    }
}

/// From the mildest to the strictest.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    #[default]
    Pass,
    /// Run the launch on this model.
    Downgrade(String),
    /// Run this workflow script in place of the call's.
    Rewrite(String),
    /// Hold the fan-out and put a question to the person.
    Pause {
        round: u64,
        question: String,
        options: Vec<String>,
    },
    Ask,
    /// Refuse the call, the prompt or the settings change. At a stop: keep the session going.
    Deny,
    /// Refuse the call and end the agent that made it, for this reason.
    Halt(String),
}

impl Verdict {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pass => "allow",
            Self::Downgrade(_) | Self::Rewrite(_) => "downgrade",
            Self::Pause { .. } => "pause",
            Self::Ask => "ask",
            Self::Deny | Self::Halt(_) => "deny",
        }
    }

    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Deny | Self::Halt(_))
    }
}

/// gate's answer to one event. The default is silence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub verdict: Verdict,
    /// The text of a question or a refusal.
    pub reason: String,
    pub for_agent: Vec<String>,
    pub for_user: Vec<String>,
}

impl Reply {
    pub fn denial(reason: impl Into<String>) -> Self {
        let mut reply = Self::default();
        reply.deny(reason);
        reply
    }

    /// Makes it a denial, unless it is a refusal already.
    pub fn deny(&mut self, reason: impl Into<String>) {
        if !self.verdict.is_refusal() {
            self.verdict = Verdict::Deny;
            self.reason = reason.into();
        }
    }
}
