//! The loop's state machine. The skill, the hooks, the supervisor and the MCP server all drive this one.
//!
//! A transition takes the time as an argument, and either changes the state or refuses with the step to take instead.

mod aside;
mod iteration;
mod lifecycle;
pub mod message;
mod queue;
mod record;
mod review;
mod scope;
mod step;
#[cfg(test)]
mod tests;
pub mod weakening;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::aside::Aside;
pub use self::iteration::{Intent, Iteration};
pub use self::lifecycle::{AtStop, Caller, Outcome, Owner, Status};
pub use self::queue::{Evidence, Parking, Target, TargetState, Wait};
pub use self::record::{Happening, Record};
pub use self::review::{Needs, Opinion, VERIFIER};
pub use self::scope::{Held, Trespass, Whose};
pub use self::step::{Refusal, Step};
pub use crate::domain::loop_limits::Limits;
use crate::domain::time::{Span, Time};
pub use crate::rules::risk::Tier;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    pub id: String,
    #[serde(flatten)]
    pub terms: Terms,
    pub status: Status,
    pub owner: Owner,
    /// The owner's host, where it is known.
    pub host: Option<String>,
    /// Set when the owning session has ended or a person has resumed the loop: another session may then take it.
    pub claimable: bool,
    pub started: Time,
    /// The last commit that the loop has accounted for.
    pub head: Option<String>,
    /// How many iterations have been opened.
    pub iterations: u32,
    pub targets: Vec<Target>,
    pub current: Option<Iteration>,
    /// The checks that failed at the start and have not passed since. They do not block a commit.
    pub failing: BTreeSet<String>,
    #[serde(default)]
    pub failed_at_start: BTreeSet<String>,
    /// The last failure, condensed.
    pub errors: Vec<String>,
    /// What was uncommitted when the iteration opened, by path.
    pub held: BTreeMap<String, Held>,
    /// The files and folders that a person has handed over.
    pub adopted: BTreeSet<String>,
    /// A supervised loop ends once the iteration in hand is closed.
    pub stop_requested: bool,
    #[serde(default)]
    pub aside: Aside,
    /// An agent chose the acceptance command for a person's goal, so that its passing alone proves nothing.
    #[serde(default)]
    pub is_until_agents: bool,
    /// What this loop, and those that an agent starts after it, may use between them.
    pub allowance: Option<Limits>,
    pub log: Vec<Record>,
    /// The running time before `running_since`.
    spent: Span,
    running_since: Option<Time>,
    /// How many iterations had been opened when a person last renewed the limits.
    renewed_at: u32,
    /// The progress at the last stop, and how many stops in a row have found no more.
    last_progress: usize,
    idle_stops: u32,
    /// Whether the owning session has been shown the outcome.
    reported: bool,
    /// Whether a person has stopped it, before it ended or after.
    #[serde(default)]
    dismissed: bool,
}

/// What `start` fixes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub goal: String,
    /// The acceptance command.
    pub until: Option<String>,
    pub limits: Limits,
    /// False leaves committing to a person.
    pub commit: bool,
}

impl Loop {
    pub fn new(id: String, terms: Terms, owner: Owner, now: Time) -> Self {
        Self {
            id,
            terms,
            status: Status::Running,
            claimable: owner == Owner::Nobody,
            owner,
            host: None,
            started: now,
            head: None,
            iterations: 0,
            targets: Vec::new(),
            current: None,
            failing: BTreeSet::new(),
            failed_at_start: BTreeSet::new(),
            errors: Vec::new(),
            held: BTreeMap::new(),
            adopted: BTreeSet::new(),
            stop_requested: false,
            aside: Aside::default(),
            is_until_agents: false,
            allowance: None,
            log: vec![Record {
                time: now,
                iteration: 0,
                happening: Happening::Started,
            }],
            spent: Span(Duration::ZERO),
            running_since: Some(now),
            renewed_at: 0,
            last_progress: 0,
            idle_stops: 0,
            reported: false,
            dismissed: false,
        }
    }

    pub fn iterations_used(&self) -> u32 {
        self.iterations.saturating_sub(self.renewed_at)
    }

    pub fn time_used(&self, now: Time) -> Duration {
        self.spent.0
            + self
                .running_since
                .map_or(Duration::ZERO, |since| now.since(since))
    }

    pub fn record(&mut self, happening: Happening, now: Time) {
        self.log.push(Record {
            time: now,
            iteration: self.iterations,
            happening,
        });
    }
}

/// The first few names, on one line.
pub fn listed<T: AsRef<str>>(names: &[T]) -> String {
    const MOST: usize = 8;
    let shown: Vec<String> = names
        .iter()
        .take(MOST)
        .map(|name| crate::domain::text::clipped(name.as_ref(), 200))
        .collect();
    let more = names
        .len()
        .checked_sub(MOST + 1)
        .map(|more| format!(" and {} more", more + 1));
    shown.join(", ") + &more.unwrap_or_default()
}
