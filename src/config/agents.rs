//! The `[agents.<name>]` and `[run]` tables. Only `gate run`, which names the agent, ever runs one of these commands.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::domain::time::Span;
use crate::rules::budget::Cap;

pub(super) const DEFAULT_TIMEOUT: Span = Span(Duration::from_mins(20));

pub type Section = BTreeMap<String, Agent>;

#[derive(Debug, Clone, Deserialize)]
#[serde(expecting = "a table with a command, such as command = [\"vibe\", \"--auto-approve\"]")]
pub struct Agent {
    pub command: Vec<String>,
    /// A command that cannot edit. Without one, `command` reviews too.
    pub verifier: Option<Vec<String>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct RunSection {
    pub timeout: Option<Span>,
    pub tokens: Option<Cap>,
    pub cost: Option<Dollars>,
    /// Further commands that a worker may run.
    pub allow: Vec<String>,
    /// A shell command that prepares a new worktree.
    pub setup: Option<String>,
}

/// An amount above zero, in millionths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dollars(u64);

/// What a run may spend, beyond its loop's limits.
#[derive(Debug, Clone, Copy)]
pub struct Allowance {
    /// For each worker.
    pub timeout: Span,
    pub tokens: Cap,
    pub cost: Option<Dollars>,
    /// For all of the day's sessions, the run's among them.
    pub daily_cost: Option<f64>,
}

impl Dollars {
    pub(super) fn of(amount: f64) -> Self {
        Self((amount * 1e6).round() as u64)
    }

    pub fn amount(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl TryFrom<f64> for Dollars {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        if !amount.is_finite() || amount <= 0.0 {
            return Err(format!("a cost limit cannot be {amount}"));
        }
        Ok(Self::of(amount))
    }
}

impl std::str::FromStr for Dollars {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim_start_matches('$').parse::<f64>() {
            Ok(amount) => Self::try_from(amount),
            Err(_) => Err(format!(
                "`{text}` is not an amount of dollars, such as 2.50"
            )),
        }
    }
}
