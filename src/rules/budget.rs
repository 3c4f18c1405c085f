//! How many agents a session may start, how deep, and on how many tokens.

use std::fmt;
use std::time::Duration;

use serde::{Serialize, Serializer};

use crate::domain::rule::{self, Rule};
use crate::domain::text::counted;
use crate::domain::time::Span;

const DEFAULT_WORKFLOW_AGENTS: u64 = 25;

/// Ordered from the tightest to the loosest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cap {
    AtMost(u64),
    Unlimited,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Budget {
    pub window: Span,
    pub heavy_agents: Cap,
    pub agents: Cap,
    pub workflow_agents: Cap,
    pub depth: Cap,
    pub tokens: Cap,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            window: Span(Duration::from_secs(600)),
            heavy_agents: Cap::AtMost(4),
            agents: Cap::AtMost(50),
            workflow_agents: Cap::AtMost(DEFAULT_WORKFLOW_AGENTS),
            depth: Cap::AtMost(2),
            tokens: Cap::Unlimited,
        }
    }
}

/// Where the counts would stand if a launch went ahead. A count that the launch does not add to is zero.
#[derive(Debug, Clone, Copy, Default)]
pub struct Totals {
    pub heavy_agents: u64,
    pub agents: u64,
    pub workflow_agents: u64,
    pub depth: u64,
    /// The tokens already used, and the first one of the new agent's.
    pub tokens: u64,
}

impl Budget {
    /// How many of a workflow's agents to permit at a time, when the run's size is not known.
    pub fn batch(&self) -> u64 {
        match self.workflow_agents {
            Cap::AtMost(most) if most > 0 => most,
            _ => DEFAULT_WORKFLOW_AGENTS,
        }
    }

    /// Each cap that the totals pass, with that fact in words.
    pub fn passed_by(&self, totals: Totals) -> Vec<(Rule, String)> {
        let window = self.window;
        let mut passed = Vec::new();
        if let Some(most) = self.depth.passed_by(totals.depth) {
            let words = format!("agents may nest only {most} deep (budget.depth)");
            passed.push((rule::BUDGET_DEPTH, words));
        }
        if let Some(most) = self.tokens.passed_by(totals.tokens) {
            let used = totals.tokens - 1;
            let words =
                format!("this session's agents have used {used} tokens of {most} (budget.tokens)");
            passed.push((rule::BUDGET_TOKENS, words));
        }
        if let Some(most) = self.workflow_agents.passed_by(totals.workflow_agents) {
            let agents = counted(most, "agent");
            let words = format!("a workflow run may start {agents} (budget.workflow_agents)");
            passed.push((rule::BUDGET_WORKFLOW_AGENTS, words));
        }
        if let Some(most) = self.agents.passed_by(totals.agents) {
            let agents = counted(most, "agent");
            let words = format!("a session may start {agents} in {window} (budget.agents)");
            passed.push((rule::BUDGET_AGENTS, words));
        }
        if let Some(most) = self.heavy_agents.passed_by(totals.heavy_agents) {
            let agents = counted(most, "heavy agent");
            let words = format!("a session may start {agents} in {window} (budget.heavy_agents)");
            passed.push((rule::BUDGET_HEAVY_AGENTS, words));
        }
        passed
    }
}

impl Cap {
    /// The cap's number, if `count` is more than that.
    pub fn passed_by(self, count: u64) -> Option<u64> {
        match self {
            Self::AtMost(most) if count > most => Some(most),
            _ => None,
        }
    }
}

impl fmt::Display for Cap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtMost(most) => most.fmt(f),
            Self::Unlimited => f.write_str("unlimited"),
        }
    }
}

impl Serialize for Cap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::AtMost(most) => serializer.serialize_u64(*most),
            Self::Unlimited => serializer.collect_str(self),
        }
    }
}
