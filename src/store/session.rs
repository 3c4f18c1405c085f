//! One session's state: a ledger for its budgets, a record for each agent, and marks for things to do only once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::document::{self, Document};
use super::mark::{Mark, file_name};
use crate::domain::agent::AgentRecord;
use crate::domain::ledger::Ledger;
use crate::domain::limits::MAX_PAYLOAD;
use crate::domain::usage::PlanWindow;
use crate::sys::lock::Lock;
use crate::sys::{files, places};

pub struct Session(PathBuf);

/// What the host has said about the session's spending outside its transcripts, kept so that every hook agrees.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reported {
    pub transcript: Option<PathBuf>,
    pub cost: Option<f64>,
    pub plan: Vec<PlanWindow>,
    /// What the session had cost when the plan's window reached its cap.
    pub cost_at_plan_cap: Option<f64>,
}

impl Document for Reported {
    const VERSION: u32 = 1;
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

    /// Set from when gate stops the command until it runs.
    pub fn stopped(&self, command: &str) -> Mark {
        self.mark(&format!("stopped {}", command.trim()))
    }

    pub fn ledger(&self) -> Ledger {
        document::load_or_default(&self.ledger_file())
    }

    /// The ledger as it is stored. Comparing this is the cheap way to see whether it has changed.
    pub fn ledger_text(&self) -> Option<String> {
        files::read_text(&self.ledger_file(), MAX_PAYLOAD).ok()?
    }

    pub fn lock_ledger(&self) -> Result<Lock> {
        Lock::guarding(&self.ledger_file())
    }

    /// The caller holds the ledger's lock.
    pub fn save_ledger(&self, ledger: &Ledger) -> Result<()> {
        document::save(&self.ledger_file(), ledger)
    }

    pub fn update_ledger<T>(&self, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        document::update(&self.ledger_file(), change)
    }

    pub fn reported(&self) -> Reported {
        document::load_or_default(&self.0.join("reported.json"))
    }

    pub fn save_reported(&self, reported: &Reported) -> Result<()> {
        document::save(&self.0.join("reported.json"), reported)
    }

    pub fn agent(&self, id: &str) -> Option<AgentRecord> {
        document::load(&self.agent_file(id)).ok()?
    }

    pub fn agents(&self) -> Vec<AgentRecord> {
        let mut agents = Vec::new();
        for file in files::entries(&self.0.join("agents")) {
            if file.extension().is_some_and(|end| end == "json")
                && let Ok(Some(record)) = document::load(&file)
            {
                agents.push(record);
            }
        }
        agents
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

    /// Where to keep something else for as long as the session's state is kept.
    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// It exists only while a turn is open.
    pub fn turns_folder(&self) -> PathBuf {
        self.0.join("turn")
    }

    pub fn turn_file(&self, worktree: &Path) -> PathBuf {
        let name = file_name(worktree.as_os_str().as_encoded_bytes());
        self.turns_folder().join(format!("{name}.json"))
    }

    fn ledger_file(&self) -> PathBuf {
        self.0.join("ledger.json")
    }

    /// Each agent has a file of its own, so that its tool calls do not pay for the size of the fan-out.
    fn agent_file(&self, id: &str) -> PathBuf {
        self.0
            .join("agents")
            .join(format!("{}.json", file_name(id)))
    }
}

pub(super) fn folder() -> PathBuf {
    places::state_dir().join("sessions")
}
