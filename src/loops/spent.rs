//! What workers have spent.

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::domain::text::counted;
use crate::git::Repo;
use crate::store::document::{self, Document};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Spent {
    pub tokens: u64,
    /// In dollars, if that is known for any worker.
    pub cost: Option<f64>,
}

/// The total of all the runs of a worktree's last loop.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LoopSpending {
    loop_id: String,
    /// Of its latest run.
    pub agent: String,
    pub spent: Spent,
}

impl Spent {
    pub fn add(&mut self, more: Self) {
        self.tokens = self.tokens.saturating_add(more.tokens);
        if let Some(cost) = more.cost {
            *self.cost.get_or_insert(0.0) += cost;
        }
    }
}

impl fmt::Display for Spent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&counted(self.tokens, "token"))?;
        if let Some(cost) = self.cost {
            write!(f, ", ${cost:.2}")?;
        }
        Ok(())
    }
}

impl Document for LoopSpending {
    const VERSION: u32 = 1;
}

impl LoopSpending {
    /// `None` if no worker has run for this loop.
    pub fn of(repo: &Repo, loop_id: &str) -> Option<Self> {
        let saved: Self = document::load(&file(repo)).ok()??;
        if saved.loop_id == loop_id {
            Some(saved)
        } else {
            None
        }
    }

    /// Only the worktree's one supervisor calls this, so it takes no lock.
    pub fn add(repo: &Repo, loop_id: &str, agent: &str, more: Spent) -> Result<()> {
        let mut total = Self::of(repo, loop_id).unwrap_or_default();
        loop_id.clone_into(&mut total.loop_id);
        agent.clone_into(&mut total.agent);
        total.spent.add(more);
        document::save(&file(repo), &total)
    }
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("run-spent.json")
}
