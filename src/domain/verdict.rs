//! What the rules find, and what gate answers.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::rule::Rule;

/// Ordered: the strictest finding decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Ask,
    Deny,
}

/// One objection to a call.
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
    Workflow { name: String, agents: u64 },
    /// `root` is the project that relative patterns start from.
    Edit {
        file: PathBuf,
        root: PathBuf,
        protected: bool,
    },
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
        let (subject, reason, way_forward) = (subject.into(), reason.into(), way_forward.into());
        Self {
            rule,
            severity,
            subject,
            reason,
            way_forward,
            exception: Exception::Approval,
        }
    }

    pub fn grantable(&self) -> Option<&Subject> {
        if let Exception::Grant(subject) = &self.exception {
            Some(subject)
        } else {
            None
        }
    }

    pub fn with(self, exception: Exception) -> Self {
        Self { exception, ..self }
    }
}

/// gate's answer to one event. The default is silence.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub verdict: Verdict,
    /// Lines for the model.
    pub context: Vec<String>,
    /// Lines for the person.
    pub notices: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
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
    Ask(String),
    /// Refuse the call, the prompt or the settings change. At a stop: keep the session going.
    Deny(String),
    /// Refuse the call and end the agent that made it.
    Halt(String),
}

impl From<Verdict> for Reply {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            ..Self::default()
        }
    }
}
