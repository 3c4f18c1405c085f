//! The `[agents.<name>]` and `[run]` tables. Only `gate run`, which names the agent, ever runs one of these commands.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::Config;
use super::keys::Owner;
use crate::domain::time::Span;
use crate::rules::budget::Cap;

const DEFAULT_TIMEOUT: Span = Span(Duration::from_mins(20));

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
    timeout: Option<Span>,
    tokens: Option<Cap>,
    cost: Option<Dollars>,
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
}

impl Config {
    /// Where both files define a name, the user's wins: a project cannot change what the user has chosen to run.
    pub fn agents(&self) -> BTreeMap<&str, (&Agent, Owner)> {
        let project = self
            .project
            .iter()
            .map(|project| (&project.settings, Owner::Project));
        let layers = project.chain([(&self.user, Owner::User)]);
        layers
            .flat_map(|(layer, by)| {
                layer
                    .agents
                    .iter()
                    .map(move |(name, it)| (name.as_str(), (it, by)))
            })
            .collect()
    }

    /// A project may only lower these. A run is one session to `[budget] tokens`.
    pub fn allowance(&self) -> Allowance {
        let (user, project) = (
            &self.user.run,
            self.project.as_ref().map(|project| &project.settings.run),
        );
        let (timeout, tokens) = (
            user.timeout.unwrap_or(DEFAULT_TIMEOUT),
            user.tokens.unwrap_or(self.budget().tokens),
        );
        Allowance {
            timeout: project
                .and_then(|project| project.timeout)
                .map_or(timeout, |lower| lower.min(timeout)),
            tokens: project
                .and_then(|project| project.tokens)
                .map_or(tokens, |lower| lower.min(tokens)),
            cost: self.layers().filter_map(|layer| layer.run.cost).min(),
        }
    }
}

impl Dollars {
    pub fn amount(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

impl TryFrom<f64> for Dollars {
    type Error = String;

    fn try_from(amount: f64) -> Result<Self, String> {
        let is_valid = amount.is_finite() && amount > 0.0;
        is_valid
            .then(|| Self((amount * 1e6).round() as u64))
            .ok_or_else(|| format!("a cost limit cannot be {amount}"))
    }
}

impl std::str::FromStr for Dollars {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let amount = text.trim_start_matches('$').parse::<f64>();
        amount
            .map_err(|_| format!("`{text}` is not an amount of dollars, such as 2.50"))?
            .try_into()
    }
}
