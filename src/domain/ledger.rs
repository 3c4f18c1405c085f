//! A session's ledger: its recent launches, its workflow runs and its agents' tokens.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::grant::Call;
use super::time::Time;

/// A launch is remembered for at least this long, whatever the window, so that a later hook knows it again.
const MEMORY: Duration = Duration::from_secs(600);

const REMEMBERED_RUNS: usize = 64;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    pub launches: Vec<Counted>,
    pub runs: Vec<Run>,
    pub tokens: u64,
}

/// A launch that went ahead.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counted {
    pub time: Time,
    pub call: Option<Call>,
    pub subject: String,
    /// The model that it asked for.
    pub model: Option<String>,
    pub downgraded: bool,
    /// Whether it counts towards `heavy_agents`.
    pub inherits_heavy: bool,
    /// Whether a person let it through, by a grant or the allowlist.
    pub permitted: bool,
    /// Whether the host has said that the agent started.
    pub started: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    /// The id of the Workflow call, or failing that of the run.
    pub call: String,
    pub id: Option<String>,
    pub name: String,
    pub allowlisted: bool,
    /// How many of its agents a grant or an approval covers, once one was spent on it.
    pub covered: Option<u64>,
    /// Whether the module sees its agents before they start.
    pub by_module: bool,
    pub started: u64,
    pub refused: u64,
    /// How many of the refused ones the parent and the person have been told about.
    pub reported: u64,
    /// Why the first of them was refused.
    pub cause: Option<String>,
    /// How many pauses the person has answered.
    pub round: u64,
    pub answer: Option<Answer>,
}

/// What the person chose when the run paused at a cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Stop,
    /// Go on until this many have started.
    Until(u64),
    /// Go on to the end, on the light model.
    Light,
}

impl Ledger {
    pub fn within(&self, window: Duration, now: Time) -> impl Iterator<Item = &Counted> + Clone {
        self.launches
            .iter()
            .filter(move |launch| launch.time.is_within(window, now))
    }

    pub fn count(&mut self, launch: Counted, window: Duration) {
        self.launches
            .retain(|earlier| earlier.time.is_within(window.max(MEMORY), launch.time));
        self.launches.push(launch);
    }

    /// Undoes the count of the agent with this key in the run of `call`.
    pub fn take_back(&mut self, call: &str, key: &str) {
        self.launches
            .retain(|launch| launch.call.as_ref().is_none_or(|call| call.key != key));
        let run = self.run_of(call);
        run.started = run.started.saturating_sub(1);
    }

    /// This call's run, which is begun if there is none.
    pub fn run_of(&mut self, call: &str) -> &mut Run {
        if let Some(index) = self.runs.iter().position(|run| run.call == call) {
            return &mut self.runs[index];
        }
        let forgotten = self.runs.len().saturating_sub(REMEMBERED_RUNS);
        self.runs.drain(..forgotten);
        self.runs.push_mut(Run {
            call: call.to_owned(),
            name: UNNAMED.to_owned(),
            ..Run::default()
        })
    }
}

/// The name of a workflow that gives none.
pub const UNNAMED: &str = "unnamed";
