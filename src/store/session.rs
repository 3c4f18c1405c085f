//! One session's state: a ledger for its budgets, a record for each agent, and marks for things to do only once.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::document::{self, Document};
use super::mark::{Mark, file_name};
use crate::domain::ledger::Ledger;
use crate::domain::usage::Usage;
use crate::sys::{files, places};

pub struct Session(PathBuf);

/// Each agent has a file of its own, so that its tool calls do not pay for the size of the fan-out.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentRecord {
    pub id: String,
    pub agent_type: String,
    /// The name of its workflow.
    pub workflow: Option<String>,
    /// Whether it is known to be in a workflow or not, and has been counted if it is.
    pub placed: bool,
    /// The call of its run, while it is counted there but its model is still to be judged.
    pub unjudged_in: Option<String>,
    /// Why it is ended at its first tool call.
    pub halt: Option<String>,
    pub running: bool,
    pub transcript: Option<PathBuf>,
    /// The transcript's size when it was last read, and the tokens recorded from it, by model.
    pub read: u64,
    pub usage: BTreeMap<String, Usage>,
}

impl Document for Ledger {
    const VERSION: u32 = 1;
}

impl Document for AgentRecord {
    const VERSION: u32 = 1;
}

impl Session {
    pub fn new(id: &str) -> Self {
        Self(folder().join(file_name(id)))
    }

    pub fn ledger(&self) -> Ledger {
        document::load_or_default(&self.0.join("ledger.json"))
    }

    pub fn update_ledger<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        document::update(&self.0.join("ledger.json"), change)
    }

    pub fn agent(&self, id: &str) -> Option<AgentRecord> {
        document::load(&self.agent_file(id)).ok()?
    }

    pub fn agents(&self) -> impl Iterator<Item = AgentRecord> {
        files::entries(&self.0.join("agents"))
            .filter(|file| file.extension().is_some_and(|end| end == "json"))
            .filter_map(|file| document::load(&file).ok()?)
    }

    pub fn update_agent<T>(
        &self,
        id: &str,
        change: impl FnOnce(&mut AgentRecord) -> T,
    ) -> Result<T> {
        document::update(&self.agent_file(id), |record: &mut AgentRecord| {
            id.clone_into(&mut record.id);
            change(record)
        })
    }

    pub fn mark(&self, name: &str) -> Mark {
        Mark::named(&self.0, name)
    }

    fn agent_file(&self, id: &str) -> PathBuf {
        self.0
            .join("agents")
            .join(format!("{}.json", file_name(id)))
    }
}

pub(super) fn folder() -> PathBuf {
    places::state_dir().join("sessions")
}
