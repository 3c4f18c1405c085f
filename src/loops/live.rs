//! What a supervisor is doing now: for `gate loop status`, and for the next one if it dies.

use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::spent::Spent;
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
    /// When the phase began.
    pub since: Time,
    /// The time limit of one worker.
    pub timeout: Span,
    /// The output of the latest worker.
    pub log: Option<PathBuf>,
    #[serde(flatten)]
    pub spent: Spent,
    /// Set in the phase [`Phase::Waiting`].
    pub waiting: Option<Waiting>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Working,
    Checking,
    Reviewing,
    /// For a usage limit to reset, or for an overloaded model.
    Waiting,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Waiting {
    pub until: Time,
    /// The client's own words.
    pub why: String,
}

impl Document for LiveRun {
    const VERSION: u32 = 1;
}

impl LiveRun {
    /// The record, whether or not its supervisor is alive. A run that ends normally removes it.
    pub fn recorded(repo: &Repo) -> Option<Self> {
        document::load(&record_file(repo)).ok()?
    }

    /// The record, if its supervisor is alive.
    pub(super) fn current(repo: &Repo) -> Option<Self> {
        if !is_supervised(&repo.state_dir()) {
            return None;
        }
        Self::recorded(repo)
    }

    pub fn save(&self, repo: &Repo) -> Result<()> {
        document::save(&record_file(repo), self)
    }

    pub fn remove(repo: &Repo) {
        let _ = fs::remove_file(record_file(repo));
    }

    /// Records that the run with this id is over, and that none of its processes is left.
    pub fn record_end(repo: &Repo, id: &str) -> Result<()> {
        files::write_state(&end_file(repo), id.as_bytes())
    }

    /// When a dead run's last process ended. With no record of that, as after a power cut, its
    /// worker ran for at most its time limit.
    pub(super) fn ended(&self, repo: &Repo) -> Time {
        let file = end_file(repo);
        if let Ok(id) = fs::read_to_string(&file)
            && id == self.id
            && let Some(time) = files::modified(&file)
        {
            return time;
        }
        if self.phase == Phase::Waiting {
            return self.since;
        }
        self.since + self.timeout.0
    }
}

impl Phase {
    /// Whether the worktree may hold a change that its worker did not finish.
    pub fn is_mid_change(self) -> bool {
        matches!(self, Self::Working | Self::Waiting)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Checking => "checking",
            Self::Reviewing => "reviewing",
            Self::Waiting => "waiting",
        }
    }
}

impl fmt::Display for LiveRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "gate run {} (pid {}), ", self.agent, self.pid)?;
        if let Some(waiting) = &self.waiting {
            write!(f, "{waiting}")?;
        } else {
            let seconds = clock::now().since(self.since).as_secs();
            write!(f, "{} for {seconds}s", self.phase.name())?;
        }
        write!(f, ", {}", self.spent)?;
        if let Some(log) = &self.log {
            write!(f, ", log {}", log.display())?;
        }
        Ok(())
    }
}

impl fmt::Display for Waiting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let until = clock::local_text(self.until);
        write!(f, "waiting until {until} to try again ({})", self.why)
    }
}

pub(super) fn lock_file(state_dir: &Path) -> PathBuf {
    state_dir.join("supervisor.lock")
}

pub(super) fn is_supervised(state_dir: &Path) -> bool {
    let file = lock_file(state_dir);
    file.exists() && matches!(Lock::try_at(&file), Ok(None))
}

fn record_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.json")
}

fn end_file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run.ended")
}
