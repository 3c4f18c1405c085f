//! What a supervisor is doing now: for `gate loop status`, and for the next supervisor if this one dies.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::time::{Span, Time};
use crate::git::Repo;
use crate::store::document::{self, Document};
use crate::sys::lock::Lock;
use crate::sys::{clock, files};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LiveRun {
    /// In the environment of every process that its workers start.
    pub id: String,
    pub loop_id: String,
    pub pid: u32,
    pub agent: String,
    /// The ref that commits go to. Absent on a detached `HEAD`.
    pub branch: Option<String>,
    pub started: Time,
    pub phase: Phase,
    pub since: Time,
    /// The most that one worker may take.
    pub timeout: Span,
    /// The stream of the latest worker.
    pub log: Option<PathBuf>,
    pub tokens: u64,
    /// In dollars, if any worker has reported one.
    pub cost: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Working,
    Checking,
    Reviewing,
}

impl Document for LiveRun {
    const VERSION: u32 = 1;
}

impl LiveRun {
    /// The record, whether or not its supervisor lives. A run that ends in good order removes it.
    pub fn recorded(repo: &Repo) -> Option<Self> {
        document::load(&file(repo)).ok()?
    }

    pub(super) fn now(repo: &Repo) -> Option<Self> {
        Self::recorded(repo).filter(|_| is_supervised(&repo.state_dir()))
    }

    pub fn save(&self, repo: &Repo) -> Result<()> {
        document::save(&file(repo), self)
    }

    pub fn remove(repo: &Repo) {
        let _ = std::fs::remove_file(file(repo));
    }

    /// Notes that the run with this id is over, and that none of its processes is left.
    pub fn note_end(repo: &Repo, id: &str) -> Result<()> {
        files::write_state(&end_notice(repo), id.as_bytes())
    }

    /// With no notice, as after a power cut, the worker had at most its time limit.
    pub(super) fn ended(&self, repo: &Repo) -> Time {
        let is_noted = std::fs::read(end_notice(repo)).is_ok_and(|id| id == self.id.as_bytes());
        files::modified(&end_notice(repo))
            .filter(|_| is_noted)
            .unwrap_or(self.since + self.timeout.0)
    }

    pub fn spending(&self) -> String {
        format!(
            "{} tokens{}",
            self.tokens,
            self.cost
                .map(|cost| format!(", ${cost:.2}"))
                .unwrap_or_default()
        )
    }
}

impl fmt::Display for LiveRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let phase = match self.phase {
            Phase::Working => "working",
            Phase::Checking => "checking",
            Phase::Reviewing => "reviewing",
        };
        let (Self { agent, pid, .. }, seconds) = (self, clock::now().since(self.since).as_secs());
        write!(
            f,
            "gate run {agent} (pid {pid}), {phase} for {seconds}s, {}",
            self.spending()
        )?;
        self.log
            .iter()
            .try_for_each(|log| write!(f, ", log {}", log.display()))
    }
}

pub(super) fn lock_file(state_dir: &std::path::Path) -> PathBuf {
    state_dir.join("supervisor.lock")
}

pub(super) fn is_supervised(state_dir: &std::path::Path) -> bool {
    let file = lock_file(state_dir);
    file.exists() && matches!(Lock::try_at(&file), Ok(None))
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.json")
}

fn end_notice(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.ended")
}
